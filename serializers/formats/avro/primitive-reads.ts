// Code that reads one Avro scalar. Each function's code declares the variable `target`.
import {
  type Code,
  constructed,
  js,
  NOTHING,
  type Path,
  StringCache,
  takeVarUint,
  takeZigzag64,
} from '../../core/index.js';
import {
  type BasicType,
  type ReadEmitter,
  SCALARS,
  TYPED_ARRAYS,
  type TypedArrayType,
} from '../../model/index.js';
import { PRIMITIVES } from './logical-types.js';
import type { ScalarSchema } from './schema.js';
import { badInteger, badString, takeLong, takeString } from './wire.js';

/** Reads the stored value, and gives it the form of today's wider type. */
export function readWidened(
  stored: ScalarSchema,
  type: BasicType | TypedArrayType,
  target: Code,
  path: Path,
  emit: ReadEmitter,
): Code {
  const narrow = emit.name('narrow');
  const { adopt } = SCALARS[type.kind === 'basic' ? type.name : type.element];
  const widened =
    type.kind === 'basic'
      ? js`${adopt ? emit.constant(adopt) : NOTHING}(${narrow})`
      : js`${emit.constant(TYPED_ARRAYS[type.element])}.from(${narrow}, ${emit.constant(adopt)})`;
  return js`${readScalar(stored, stored, narrow, path, emit)} const ${target} = ${widened};`;
}

/** Reads the primitive that `stored` wrote as a value of `today`. */
export function readScalar(
  stored: ScalarSchema,
  today: ScalarSchema,
  target: Code,
  path: Path,
  emit: ReadEmitter,
): Code {
  const raw = emit.name('raw');
  const { conversion } = today;
  if (!conversion) return readPrimitive(stored, today, target, path, emit);
  return js`${readPrimitive(stored, today, raw, path, emit)}
    let ${target};
    ${emit.locate(js`${target} = ${emit.constant(conversion.fromRaw)}(${raw});`, path)}
    ${emit.expect(js`${target} !== undefined`, conversion.expectation.expected, today.kind === 'bytes' ? js`'other bytes'` : raw, path)}`;
}

/** Without its logical type, whose range need not matter. */
export function skipScalar(stored: ScalarSchema, target: Code, path: Path, emit: ReadEmitter): Code {
  if (stored.kind === 'string' || stored.kind === 'bytes') return passBytes(stored, target, path, emit);
  return readPrimitive(stored, PRIMITIVES[stored.kind], target, path, emit);
}

function readPrimitive(
  stored: ScalarSchema,
  today: ScalarSchema,
  target: Code,
  path: Path,
  emit: ReadEmitter,
): Code {
  switch (stored.kind) {
    case 'boolean':
      return emit.takeBoolean(target, path);
    case 'float':
      return emit.take(target, 'Float32', path, true);
    case 'double':
      return emit.take(target, 'Float64', path, true);
    case 'int':
    case 'long':
      if (today.kind === 'int') return readInt(target, path, emit);
      if (today.kind !== 'long') return readPromoted(today, target, path, emit);
      if (today.isBigint) return readBigLong(target, path, emit);
      return today.conversion
        ? readLong(
            target,
            today.conversion.expectation.expected,
            path,
            emit,
            'Read it as a long, without its logical type.',
          )
        : readLong(
            target,
            'a safe integer',
            path,
            emit,
            "Read it as a bigint: with Types.INT64, or without longs: 'number'.",
          );
    default:
      return today.kind === 'string' ? readString(target, path, emit) : readBytes(stored, target, path, emit);
  }
}

export function readInt(target: Code, path: Path, emit: ReadEmitter, expected = 'a 32-bit integer'): Code {
  const zigzag = emit.name('zigzag');
  return js`let ${zigzag} = bytes[position];
    if (${zigzag} < 0x80) position++;
    else {
      ${zigzag} = ${emit.constant(takeVarUint)}(input, position);
      ${afterTake(js`${zigzag} < 0`, expected, path, emit)}
    }
    const ${target} = (${zigzag} >>> 1) ^ -(${zigzag} & 1);`;
}

/** `remedy` is for one beyond the safe integers. */
function readLong(target: Code, expected: string, path: Path, emit: ReadEmitter, remedy?: string): Code {
  return js`const ${target} = ${emit.constant(takeLong)}(input, position);
    ${afterTake(js`${target} !== ${target}`, expected, path, emit, remedy)}`;
}

function readBigLong(target: Code, path: Path, emit: ReadEmitter): Code {
  return js`const ${target} = ${emit.constant(takeZigzag64)}(input, position);
    ${afterTake(js`${target} === undefined`, 'a long', path, emit)}`;
}

function afterTake(hasFailed: Code, expected: string, path: Path, emit: ReadEmitter, remedy?: string): Code {
  return js`if (${hasFailed}) throw ${emit.constant(badInteger)}(input, position, ${expected}, ${path.arguments}, ${remedy ?? NOTHING});
    position = input.position;`;
}

/** The specification lets an integer become a float or a double, but not every one fits. */
function readPromoted({ kind }: ScalarSchema, target: Code, path: Path, emit: ReadEmitter): Code {
  const integer = emit.name('integer');
  return js`${readBigLong(integer, path, emit)}
    const ${target} = ${kind === 'float' ? js`Math.fround` : NOTHING}(Number(${integer}));
    ${emit.expect(js`BigInt(${target}) === ${integer}`, `an integer that a ${kind} holds exactly`, integer, path)}`;
}

function readString(target: Code, path: Path, emit: ReadEmitter): Code {
  return js`const ${target} = ${emit.constant(constructed(StringCache, { shift: 1, take: takeString }), 'strings')}.take(input, position);
    if (${target} === undefined) throw ${emit.constant(badString)}(input, position, ${path.arguments});
    position = input.position;`;
}

function readBytes(stored: ScalarSchema, target: Code, path: Path, emit: ReadEmitter): Code {
  const length = emit.name('length');
  return js`${passBytes(stored, length, path, emit)} const ${target} = bytes.slice(position - ${length}, position);`;
}

/** Moves past the bytes, and declares how many they were. */
function passBytes({ fixed }: ScalarSchema, length: Code, path: Path, emit: ReadEmitter): Code {
  return js`${fixed ? js`const ${length} = ${fixed.size};` : readInt(length, path, emit, 'a length')}
    ${emit.expect(js`${length} >= 0`, 'a length', length, path)}
    ${emit.need(length, path)}
    position += ${length};`;
}

/** The count of a block of items, if that many can follow. A negative count is followed by the block's size. */
export function readBlockCount(target: Code, itemSize: number, path: Path, emit: ReadEmitter): Code {
  const signed = emit.name('signed');
  return js`${readInt(signed, path, emit, 'a count')}
    if (${signed} < 0) { ${readLong(emit.name('size'), 'the size of a block', path, emit)} }
    const ${target} = Math.abs(${signed});
    ${emit.need(js`${target} * ${itemSize}`, path)}`;
}
