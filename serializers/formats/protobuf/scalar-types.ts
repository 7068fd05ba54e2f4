// Protobuf's scalar types, and the values that each accepts.
import {
  type Code,
  CORRECT_IT,
  describeValue,
  fitsFloat,
  isBytes,
  isIntegerBetween,
  js,
  SerializationError,
} from '../../core/index.js';
import { oneOf } from '../../model/index.js';
import { type Encoding, ENCODINGS } from './encodings.js';

/** Scalars of one range hold the same values, however they spell them. */
export type RangeName =
  'int32' | 'uint32' | 'int64' | 'uint64' | 'float' | 'double' | 'bool' | 'string' | 'bytes';

export interface Scalar extends Encoding {
  readonly range: RangeName;
  /** The value as reading gives it. Throws for one that is not in the range. */
  accept(this: void, value: unknown): unknown;
  /** A quick test that `accept` would return the value as it is. */
  readonly isUsual?: (value: Code) => Code;
}

export function refuse(expected: string, value: unknown, remedy = CORRECT_IT): never {
  throw new SerializationError({ expected, received: describeValue(value), remedy });
}

/** As the long package makes it, and with it protobufjs's own decoder. */
interface Long {
  readonly low: number;
  readonly high: number;
  readonly unsigned: boolean;
}

function isLong(value: unknown): value is Long {
  const { low, high, unsigned } = (value ?? {}) as Partial<Long>;
  return Number.isInteger(low) && Number.isInteger(high) && typeof unsigned === 'boolean';
}

function toBigInt(value: unknown): bigint | undefined {
  if (typeof value === 'number')
    return Number.isSafeInteger(value) && !Object.is(value, -0) ? BigInt(value) : undefined;
  if (typeof value === 'string') return /^-?\d{1,20}$/.test(value) ? BigInt(value) : undefined;
  if (!isLong(value)) return undefined;
  return (BigInt(value.unsigned ? value.high >>> 0 : value.high | 0) << 32n) + BigInt(value.low >>> 0);
}

const LONG_REMEDY = 'Pass a bigint, a safe integer, a Long or decimal digits within that range.';

function acceptInt64(value: unknown): bigint {
  const integer = typeof value === 'bigint' ? value : toBigInt(value);
  if (integer !== undefined && BigInt.asIntN(64, integer) === integer) return integer;
  return refuse('a signed 64-bit integer', value, LONG_REMEDY);
}

function acceptUint64(value: unknown): bigint {
  const integer = typeof value === 'bigint' ? value : toBigInt(value);
  if (integer !== undefined && BigInt.asUintN(64, integer) === integer) return integer;
  return refuse('an unsigned 64-bit integer', value, LONG_REMEDY);
}

const RANGES: Record<RangeName, Scalar['accept']> = {
  int32: (value) =>
    isIntegerBetween(value as number, -(2 ** 31), 2 ** 31 - 1) ? value : refuse('a 32-bit integer', value),
  uint32: (value) =>
    isIntegerBetween(value as number, 0, 2 ** 32 - 1)
      ? value
      : refuse('an integer from 0 to 4294967295', value),
  int64: acceptInt64,
  uint64: acceptUint64,
  float: (value) =>
    fitsFloat(value as number)
      ? Math.fround(value as number)
      : refuse('a number within the range of a 32-bit float', value),
  double: (value) => (typeof value === 'number' ? value : refuse('a number', value)),
  bool: (value) => (typeof value === 'boolean' ? value : refuse('a boolean', value)),
  string: (value) => (typeof value === 'string' ? value : refuse('a string', value)),
  bytes: (value) => (isBytes(value) ? value : refuse('a Uint8Array', value)),
};

const USUAL: Partial<Record<RangeName, Scalar['isUsual']>> = {
  int32: (value) =>
    js`typeof ${value} === 'number' && (${value} | 0) === ${value} && !Object.is(${value}, -0)`,
  uint32: (value) =>
    js`typeof ${value} === 'number' && ${value} >>> 0 === ${value} && !Object.is(${value}, -0)`,
  double: (value) => js`typeof ${value} === 'number'`,
  bool: (value) => js`typeof ${value} === 'boolean'`,
  string: (value) => js`typeof ${value} === 'string'`,
};

export type ScalarName = keyof typeof ENCODINGS;

export function scalarNamed(name: ScalarName): Scalar {
  const range = name.replace(/^(?:sint|sfixed)/, 'int').replace(/^fixed/, 'uint') as RangeName;
  return { ...ENCODINGS[name], range, accept: RANGES[range], isUsual: USUAL[range] };
}

/** An int32 that may be given by its member's name. A number without a member is kept, as a newer writer may have one. */
export function enumScalar(members: Readonly<Record<string, number>>): Scalar {
  const numbers = new Map<unknown, number>(Object.entries(members));
  const expected = `a 32-bit integer or ${oneOf(Object.keys(members)).expected}`;
  return {
    ...scalarNamed('int32'),
    accept: (value) =>
      typeof value === 'number' ? RANGES.int32(value) : (numbers.get(value) ?? refuse(expected, value)),
  };
}
