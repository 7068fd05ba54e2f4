// The code for the bytes of each scalar type. It works on the variables `output` or `input`, `view` and `position`,
// which a reader has with `bytes` and `end`. A writer keeps `HEADROOM` bytes reserved for all but strings and bytes.
import {
  Code,
  int64Halves,
  js,
  putVarint64,
  putVarUint,
  putZigzag64,
  type Scope,
  StringCache,
} from '../../core/index.js';
import {
  DELIMITED,
  FIXED32,
  FIXED64,
  putBytes,
  putString,
  takeBytes,
  takeInt32,
  takeString,
  takeWide,
  VARINT,
} from './wire.js';

export interface Encoding {
  /** Scalars of one family spell a value alike. */
  readonly family: 'varint' | 'zigzag' | 'fixed32' | 'fixed64' | 'float' | 'double' | 'delimited';
  readonly wireType: number;
  /** For a variable with an accepted value. */
  put(this: void, value: Code, scope: Scope): Code;
  /** Assigns the variable. It may leave `position` past the end, which the message's code reports. */
  take(this: void, target: Code, scope: Scope): Code;
}

/** The size of each value of the wire type, if they all have one. */
export function fixedSizeOf(wireType: number): number | undefined {
  return wireType === FIXED32 ? 4 : wireType === FIXED64 ? 8 : undefined;
}

/** Assigns what `take(input, position)` returns. */
function takeWith(take: Code, target: Code): Code {
  return js`${target} = ${take}(input, position); position = input.position;`;
}

/** As `takeWith`, but without a call for a number of one or two bytes. */
export function takeVarintWith(take: Code, target: Code): Code {
  return js`${target} = bytes[position]; 
    if (${target} < 0x80) position++;
    else if (bytes[position + 1] < 0x80) { ${target} = (${target} & 0x7f) | (bytes[position + 1] << 7); position += 2; }
    else { ${takeWith(take, target)} }`;
}

function varint32(family: Encoding['family'], put: Encoding['put'], cast: (bits: Code) => Code): Encoding {
  return {
    family,
    wireType: VARINT,
    put,
    take(target, scope) {
      const bits = scope.name('bits');
      return js`let ${bits}; ${takeVarintWith(scope.constant(takeInt32), bits)} ${target} = ${cast(bits)};`;
    },
  };
}

export function putUnsigned(value: Code, scope: Scope): Code {
  return js`if (${value} < 0x80) view.setUint8(position++, ${value});
    else position = ${scope.constant(putVarUint)}(view, position, ${value});`;
}

function varint64(
  family: Encoding['family'],
  put: typeof putZigzag64,
  cast: (bits: DataView) => bigint,
): Encoding {
  return {
    family,
    wireType: VARINT,
    put: (value, scope) => js`position = ${scope.constant(put)}(view, position, ${value});`,
    take: (target, scope) =>
      js`${target} = ${scope.constant(cast)}(${scope.constant(takeWide)}(input, position)); position = input.position;`,
  };
}

function putInt64(view: DataView, position: number, value: bigint): number {
  int64Halves.setBigInt64(0, value, true);
  return putVarint64(view, position, int64Halves.getInt32(0, true), int64Halves.getInt32(4, true));
}

function fromZigzag64(bits: DataView): bigint {
  const [low, high] = [bits.getInt32(0, true), bits.getInt32(4, true)];
  bits.setInt32(0, ((low >>> 1) | (high << 31)) ^ -(low & 1), true);
  bits.setInt32(4, (high >>> 1) ^ -(low & 1), true);
  return bits.getBigInt64(0, true);
}

/** `width` is how `DataView` names the number. */
function fixed(family: Encoding['family'], width: string): Encoding {
  const size = width.endsWith('64') ? 8 : 4;
  return {
    family,
    wireType: size === 8 ? FIXED64 : FIXED32,
    put: (value) => js`view.set${new Code(width)}(position, ${value}, true); position += ${size};`,
    take: (target) => js`if (position + ${size} > end) throw input.cutShort(position, ${size});
      ${target} = view.get${new Code(width)}(position, true); position += ${size};`,
  };
}

function delimited(put: typeof putString | typeof putBytes, taker: (scope: Scope) => Code): Encoding {
  return {
    family: 'delimited',
    wireType: DELIMITED,
    put: (value, scope) =>
      js`position = ${scope.constant(put)}(output, position, ${value}, HEADROOM); view = output.view;`,
    take: (target, scope) => takeWith(taker(scope), target),
  };
}

export const ENCODINGS = {
  int32: varint32(
    'varint',
    (
      value,
      scope,
    ) => js`if (${value} < 0) position = ${scope.constant(putVarint64)}(view, position, ${value}, -1);
      else ${putUnsigned(value, scope)}`,
    (bits) => bits,
  ),
  uint32: varint32('varint', putUnsigned, (bits) => js`${bits} >>> 0`),
  sint32: varint32(
    'zigzag',
    (value, scope) => putUnsigned(js`(((${value} << 1) ^ (${value} >> 31)) >>> 0)`, scope),
    (bits) => js`(${bits} >>> 1) ^ -(${bits} & 1)`,
  ),
  fixed32: fixed('fixed32', 'Uint32'),
  sfixed32: fixed('fixed32', 'Int32'),
  int64: varint64('varint', putInt64, (bits) => bits.getBigInt64(0, true)),
  uint64: varint64('varint', putInt64, (bits) => bits.getBigUint64(0, true)),
  sint64: varint64('zigzag', putZigzag64, fromZigzag64),
  fixed64: fixed('fixed64', 'BigUint64'),
  sfixed64: fixed('fixed64', 'BigInt64'),
  float: fixed('float', 'Float32'),
  double: fixed('double', 'Float64'),
  bool: {
    family: 'varint',
    wireType: VARINT,
    put: (value) => js`view.setUint8(position++, ${value} ? 1 : 0);`,
    take: (target, scope) => js`if (bytes[position] < 0x80) ${target} = bytes[position++] !== 0;
      else { ${target} = ${scope.constant(takeWide)}(input, position).getBigInt64(0) !== 0n; position = input.position; }`,
  },
  string: delimited(
    putString,
    (scope) =>
      js`${scope.constant(new StringCache({ shift: 0, extra: 1, take: takeString }), 'strings')}.take`,
  ),
  bytes: delimited(putBytes, (scope) => scope.constant(takeBytes)),
} satisfies Record<string, Encoding>;
