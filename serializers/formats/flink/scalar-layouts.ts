import {
  type Code,
  constructed,
  js,
  LATEST_DATE,
  type Path,
  putString,
  StringCache,
} from '../../core/index.js';
import {
  type BasicName,
  BOOLEAN_BYTE,
  type Layout,
  NUMBER_WIDTHS,
  numberLayout,
  type ReadEmitter,
  type FormatLayouts,
  type WriteEmitter,
} from '../../model/index.js';
import {
  BIG_DEC,
  BIG_INT,
  BYTES,
  INSTANT,
  LOCAL_DATE,
  LOCAL_DATE_TIME,
  LOCAL_TIME,
  type StreamedForm,
} from './streamed-forms.js';

const fixed = (name: BasicName): Layout => numberLayout(NUMBER_WIDTHS[name]!);

const putLong = (value: Code, emit: WriteEmitter): Code =>
  js`${emit.put('Int32', js`Math.floor(${value} / ${2 ** 32})`)} ${emit.put('Int32', js`${value} | 0`)}`;

const takeLong = (target: Code, path: Path, emit: ReadEmitter): Code =>
  js`${emit.need(8, path)} const ${target} = ${emit.peek('Int32', 0)} * ${2 ** 32} + ${emit.peek('Uint32', 4)}; ${emit.skip(8)}`;

const streamed = <T>({ minSize, write, read }: StreamedForm<T>): Layout => ({
  minSize,
  write: (value, path, emit) => emit.throughOutput(js`${emit.constant(write)}(${value}, output);`, path),
  read: (target, path, emit) =>
    js`let ${target}; ${emit.throughInput(js`${target} = ${emit.constant(read)}(input);`, path)}`,
});

const LONG: Layout = {
  minSize: 8,
  write: (value, _path, emit) => putLong(value, emit),
  read: (target, path, emit) => js`${takeLong(target, path, emit)}
    if (Math.abs(${target}) > ${Number.MAX_SAFE_INTEGER}) throw input.unsafeLong(position - 8, ${path.arguments});`,
};

const CHAR: Layout = {
  minSize: 2,
  write: (value, _path, emit) => emit.put('Uint16', js`${value}.charCodeAt(0)`),
  read(target, path, emit) {
    const unit = emit.name('unit');
    return js`${emit.take(unit, 'Uint16', path)} const ${target} = String.fromCharCode(${unit});`;
  },
};

const STRING: Layout = {
  minSize: 1,
  write: (value, _path, emit) => emit.putWith(putString, value),
  read: (
    target,
    path,
    emit,
  ) => js`const ${target} = ${emit.constant(constructed(StringCache), 'strings')}.take(input, position);
    if (${target} === undefined) throw input.badString(position, ${path.arguments});
    position = input.position;`,
};

const DATE: Layout = {
  minSize: 8,
  write(value, _path, emit) {
    const millis = emit.name('millis');
    return js`const ${millis} = ${value}.getTime(); ${putLong(millis, emit)}`;
  },
  read(target, path, emit) {
    const millis = emit.name('millis');
    return js`${takeLong(millis, path, emit)}
      ${emit.expect(js`Math.abs(${millis}) <= ${LATEST_DATE}`, 'milliseconds within the range of a Date', millis, path)}
      const ${target} = new Date(${millis});`;
  },
};

export const SCALAR_LAYOUTS: FormatLayouts['scalars'] = {
  BOOLEAN: BOOLEAN_BYTE,
  BYTE: fixed('BYTE'),
  SHORT: fixed('SHORT'),
  INT: fixed('INT'),
  LONG,
  INT64: fixed('INT64'),
  FLOAT: fixed('FLOAT'),
  DOUBLE: fixed('DOUBLE'),
  CHAR,
  STRING,
  DATE,
  BIG_INT: streamed(BIG_INT),
  BIG_DEC: streamed(BIG_DEC),
  BYTES: streamed(BYTES),
  INSTANT: streamed(INSTANT),
  LOCAL_DATE: streamed(LOCAL_DATE),
  LOCAL_TIME: streamed(LOCAL_TIME),
  LOCAL_DATE_TIME: streamed(LOCAL_DATE_TIME),
};
