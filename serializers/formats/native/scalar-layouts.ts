import {
  type Code,
  constructed,
  FIELD_NUMBERS,
  js,
  LATEST_DATE,
  MAX_VAR_UINT_BYTES,
  NATIVE_STRING,
  type Path,
  putFieldString,
  putVarUint,
  skipFieldString,
  StringCache,
  takeFieldString,
  takeVarUint,
} from '../../core/index.js';
import {
  BOOLEAN_BYTE,
  hashString,
  type Layout,
  NUMBER_WIDTHS,
  numberLayout,
  type ReadEmitter,
  type FormatLayouts,
} from '../../model/index.js';
import { SCALAR_LAYOUTS as FLINK_LAYOUTS } from '../flink/index.js';

/** Reads as -1 where there is no whole number. */
export const VARINT: Layout = {
  minSize: 1,
  write(value, _path, emit) {
    emit.allow(MAX_VAR_UINT_BYTES);
    return js`position = ${emit.constant(putVarUint)}(view, position, ${value});`;
  },
  read: (target, _path, emit) => js`let ${target} = bytes[position];
    if (${target} < 0x80) position++;
    else {
      ${target} = ${emit.constant(takeVarUint)}(input, position);
      position = ${target} < 0 ? position + 1 : input.position;
    }`,
};

const DOUBLE = numberLayout('Float64', true);

/** An integer as V8 holds it, which needs no conversion. */
function integerAsDouble(
  most: number,
  expected: string,
  open = (value: Code) => value,
  build = open,
): Layout {
  return {
    ...DOUBLE,
    write(value, path, emit) {
      const integer = emit.name('integer');
      return js`const ${integer} = ${open(value)}; ${DOUBLE.write(integer, path, emit)}`;
    },
    read(target, path, emit) {
      const integer = emit.name('integer');
      const isValid = js`Math.abs(${integer}) <= ${most} && Math.floor(${integer}) === ${integer}`;
      // Adding 0 turns -0 into 0.
      return js`${DOUBLE.read(integer, path, emit)} ${emit.expect(isValid, expected, integer, path)}
        const ${target} = ${build(js`(${integer} + 0)`)};`;
    },
  };
}

const refuseString = (path: Path): Code =>
  js`throw input.unexpected(position + 1, 'a string', 'no whole one', ${path.arguments});`;

const STRING: Layout = {
  minSize: 1,
  write: (value, path, emit) =>
    emit.putWith(
      putFieldString,
      value,
      (hashString(path.root) + emit.nextStringField()) & (FIELD_NUMBERS - 1),
    ),
  read(target, path, emit) {
    const cache = emit.constant(constructed(StringCache, NATIVE_STRING), 'strings');
    return js`const ${target} = ${emit.constant(takeFieldString)}(input, position, ${cache});
      if (${target} === undefined) ${refuseString(path)}
      position = input.position;`;
  },
  // Most strings have one byte of header, and stepping over those needs no call.
  skip: (
    path,
    emit,
  ) => js`if ((bytes[position] & 0x81) === 0) position = (position + 1 + (bytes[position] >> 1)) | 0;
    else if (${emit.constant(skipFieldString)}(input, position)) position = input.position;
    else ${refuseString(path)}`,
};

const BYTES: Layout = {
  minSize: 1,
  write: (value, path, emit) => js`${VARINT.write(js`${value}.length`, path, emit)}
    ${emit.reserve(js`${value}.length`)}
    output.bytes.set(${value}, position);
    position += ${value}.length;`,
  read(target, path, emit) {
    const size = emit.name('size');
    return js`${takeSize(size, path, emit)} const ${target} = bytes.slice(position, (position += ${size}));`;
  },
  skip(path, emit) {
    const size = emit.name('size');
    return js`${takeSize(size, path, emit)} position += ${size};`;
  },
};

function takeSize(size: Code, path: Path, emit: ReadEmitter): Code {
  return js`${VARINT.read(size, path, emit)} ${emit.expect(js`${size} >= 0`, 'a length', size, path)} ${emit.need(size, path)}`;
}

/** Big numbers and Java's times, for which V8 has no form of its own, keep Flink's bytes. */
export const SCALAR_LAYOUTS: FormatLayouts['scalars'] = {
  ...FLINK_LAYOUTS,
  ...Object.fromEntries(
    Object.entries(NUMBER_WIDTHS).map(([name, width]) => [name, numberLayout(width, true)]),
  ),
  BOOLEAN: BOOLEAN_BYTE,
  LONG: integerAsDouble(Number.MAX_SAFE_INTEGER, 'a safe integer'),
  DATE: integerAsDouble(
    LATEST_DATE,
    'milliseconds within the range of a Date',
    (date) => js`${date}.getTime()`,
    (millis) => js`new Date(${millis})`,
  ),
  STRING,
  BYTES,
};
