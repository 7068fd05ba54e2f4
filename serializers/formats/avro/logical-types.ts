// The JavaScript values of Avro's primitives and logical types.
import {
  bytesToText,
  concatBytes,
  CORRECT_IT,
  type DataInput,
  decode,
  isIntegerBetween,
  madeBy,
  textToBytes,
  withWorkspace,
} from '../../core/index.js';
import {
  type BasicName,
  basicType,
  BigDecimal,
  fromTwosComplement,
  Instant,
  LocalDate,
  LocalDateTime,
  LocalTime,
  type PojoType,
  SCALARS,
  toTwosComplement,
  validDate,
} from '../../model/index.js';
import type { Conversion, LogicalType, Primitive, ScalarSchema } from './schema.js';
import { readBytes, readLong, writeBytes, writeLong } from './wire.js';

function scalar<Value, Raw>(
  kind: Primitive,
  name: BasicName,
  conversion?: Conversion<Value, Raw>,
): ScalarSchema {
  return { kind, type: basicType(name), conversion };
}

export const PRIMITIVES: Record<Primitive, ScalarSchema> = {
  boolean: scalar('boolean', 'BOOLEAN'),
  int: scalar('int', 'INT'),
  long: { ...scalar('long', 'INT64'), isBigint: true },
  float: scalar('float', 'FLOAT'),
  double: scalar('double', 'DOUBLE'),
  string: scalar('string', 'STRING'),
  bytes: scalar('bytes', 'BYTES'),
};

export const SAFE_LONG: ScalarSchema = scalar('long', 'LONG');

/** Lets `drey compile` write the functions of a conversion that has parameters. */
function conversionBy<Parameters extends unknown[], Value, Raw>(
  factory: (...parameters: Parameters) => Conversion<Value, Raw>,
  ...parameters: Parameters
): Conversion<Value, Raw> {
  const conversion = madeBy(factory, ...parameters);
  for (const key of ['toRaw', 'fromRaw']) madeBy(Reflect.get, conversion, key);
  return conversion;
}

export function fixedBytes(size: number): Conversion<Uint8Array, Uint8Array> {
  return conversionBy(fixedConversion, size);
}

export function fixedConversion(size: number): Conversion<Uint8Array, Uint8Array> {
  return {
    expectation: { expected: `a Uint8Array of ${size} bytes`, remedy: CORRECT_IT },
    toRaw: (bytes) => (bytes.length === size ? bytes : undefined),
    fromRaw: (bytes) => bytes,
  };
}

const SECONDS_PER_DAY = 86_400;
const PER_SECOND = { millis: 1e3, micros: 1e6, nanos: 1e9 };
type Unit = keyof typeof PER_SECOND;

const ROUND_IT = 'Correct the value, or use a logical type that holds it.';

const TIMESTAMP_MILLIS = scalar<Date, number>('long', 'DATE', {
  expectation: { expected: 'a moment within the range of a Date', remedy: CORRECT_IT },
  toRaw: (date) => date.getTime(),
  fromRaw: validDate,
});

const DATE = scalar<LocalDate, number>('int', 'LOCAL_DATE', {
  expectation: { expected: 'a LocalDate within 2³¹ days of 1970', remedy: ROUND_IT },
  toRaw(date) {
    const day = date.toEpochDay();
    return (day | 0) === day ? day : undefined;
  },
  fromRaw: (day) => LocalDate.ofEpochDay(day),
});

function time(kind: Primitive, unit: Unit): ScalarSchema {
  const perSecond = PER_SECOND[unit];
  const nanos = 1e9 / perSecond;
  return scalar<LocalTime, number>(kind, 'LOCAL_TIME', {
    expectation: { expected: `a LocalTime in whole ${unit}`, remedy: ROUND_IT },
    toRaw: (value) =>
      value.nano % nanos === 0 ? value.toSecondOfDay() * perSecond + value.nano / nanos : undefined,
    fromRaw: (ticks) =>
      ticks >= 0 && ticks < SECONDS_PER_DAY * perSecond
        ? LocalTime.ofSecondOfDay(Math.floor(ticks / perSecond), (ticks % perSecond) * nanos)
        : undefined,
  });
}

function toTicks(seconds: bigint, nanos: number, unit: Unit): bigint | undefined {
  const fraction = nanos / (1e9 / PER_SECOND[unit]);
  if (!Number.isInteger(fraction)) return undefined;
  const ticks = seconds * BigInt(PER_SECOND[unit]) + BigInt(fraction);
  return BigInt.asIntN(64, ticks) === ticks ? ticks : undefined;
}

function fromTicks(ticks: bigint, unit: Unit): [seconds: bigint, nanos: number] {
  const perSecond = BigInt(PER_SECOND[unit]);
  const fraction = ((ticks % perSecond) + perSecond) % perSecond;
  return [(ticks - fraction) / perSecond, Number(fraction) * (1e9 / PER_SECOND[unit])];
}

function timestamp(unit: Unit): ScalarSchema {
  const schema = scalar<Instant, bigint>('long', 'INSTANT', {
    expectation: { expected: `an Instant in whole ${unit} that fit 64 bits`, remedy: ROUND_IT },
    toRaw: ({ seconds, nanos }) => toTicks(seconds, nanos, unit),
    fromRaw: (ticks) => new Instant(...fromTicks(ticks, unit)),
  });
  return { ...schema, isBigint: true };
}

function localTimestamp(unit: Unit): ScalarSchema {
  const schema = scalar<LocalDateTime, bigint>('long', 'LOCAL_DATE_TIME', {
    expectation: { expected: `a LocalDateTime in whole ${unit} that fit 64 bits`, remedy: ROUND_IT },
    toRaw: ({ date, time }) =>
      toTicks(BigInt(date.toEpochDay() * SECONDS_PER_DAY + time.toSecondOfDay()), time.nano, unit),
    fromRaw(ticks) {
      const [seconds, nanos] = fromTicks(ticks, unit);
      const perDay = BigInt(SECONDS_PER_DAY);
      const second = ((seconds % perDay) + perDay) % perDay;
      return new LocalDateTime(
        LocalDate.ofEpochDay(Number((seconds - second) / perDay)),
        LocalTime.ofSecondOfDay(Number(second), nanos),
      );
    },
  });
  return { ...schema, isBigint: true };
}

export function decimalConversion(
  precision: number,
  scale: number,
  size: number | undefined,
): Conversion<BigDecimal, Uint8Array> {
  const fits = (unscaled: bigint): boolean =>
    String(unscaled < 0n ? -unscaled : unscaled).length <= precision;
  return {
    expectation: {
      expected: `a BigDecimal of at most ${precision} digits, exactly ${scale} of them after the point`,
      remedy: 'Nothing is rounded or padded for you: correct the value, or the schema.',
    },
    toRaw(value) {
      if (value.scale !== scale || !fits(value.unscaled)) return undefined;
      const bytes = toTwosComplement(value.unscaled);
      if (size === undefined) return bytes;
      return concatBytes([new Uint8Array(size - bytes.length).fill(value.unscaled < 0n ? 0xff : 0), bytes]);
    },
    fromRaw: (bytes) => new BigDecimal(bytes.length > 0 ? fromTwosComplement(bytes) : 0n, scale),
  };
}

const BIG_DECIMAL_READER = {
  deserialize: (input: DataInput) => new BigDecimal(fromTwosComplement(readBytes(input)), readLong(input)),
};

/** The digits as Avro's bytes, then the scale as its int. */
export const BIG_DECIMAL: Conversion<BigDecimal, Uint8Array> = {
  expectation: SCALARS.BIG_DEC.expectation,
  toRaw: (value) =>
    withWorkspace((output) => {
      writeBytes(output, toTwosComplement(value.unscaled));
      writeLong(output, value.scale);
      return output.toBytes().slice();
    }),
  fromRaw: (bytes) => decode(BIG_DECIMAL_READER, bytes),
};

function uuidText(fieldDefault?: unknown): ScalarSchema {
  return scalar('string', 'STRING', conversionBy(uuidConversion, fieldDefault));
}

/**
 * The field's default is accepted even if it is no UUID, such as '', so that a record that was read can be written
 * again.
 */
export function uuidConversion(fieldDefault: unknown): Conversion<string, string> {
  return {
    expectation: { expected: 'a UUID', remedy: 'Make one with crypto.randomUUID().' },
    toRaw: (text) => (SCALARS.UUID.text!.parse(text) || text === fieldDefault ? text : undefined),
    fromRaw: (text) => text,
  };
}

const UUID_BYTES = scalar<string, Uint8Array>('bytes', 'UUID', {
  expectation: { expected: 'a UUID in lower case', remedy: 'Make one with crypto.randomUUID().' },
  toRaw: (text) => (text === text.toLowerCase() ? textToBytes(text.replaceAll('-', ''), 'hex') : undefined),
  fromRaw: (bytes) => bytesToText(bytes, 'hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
});

const DURATION_PARTS = ['months', 'days', 'milliseconds'];

const DURATION_TYPE: PojoType = {
  kind: 'pojo',
  name: 'Duration',
  aliases: [],
  transients: [],
  fields: DURATION_PARTS.map((name) => ({ name, type: basicType('LONG'), aliases: [] })),
};

const DURATION: Conversion<Record<string, number>, Uint8Array> = {
  expectation: {
    expected: '{ months, days, milliseconds }, each an integer from 0 to 4294967295',
    remedy: CORRECT_IT,
  },
  toRaw(value) {
    if (Object.keys(value).length !== DURATION_PARTS.length) return undefined;
    if (!DURATION_PARTS.every((part) => isIntegerBetween(value[part], 0, 2 ** 32 - 1))) return undefined;
    const view = new DataView(new ArrayBuffer(12));
    DURATION_PARTS.forEach((part, index) => view.setUint32(4 * index, value[part], true));
    return new Uint8Array(view.buffer);
  },
  fromRaw(bytes) {
    const view = new DataView(bytes.buffer, bytes.byteOffset);
    return Object.fromEntries(DURATION_PARTS.map((part, index) => [part, view.getUint32(4 * index, true)]));
  },
};

/** By the underlying type, then the logical one. */
export const LOGICAL_TYPES = {
  'bytes big-decimal': scalar('bytes', 'BIG_DEC', BIG_DECIMAL),
  'string uuid': uuidText(),
  'fixed(16) uuid': UUID_BYTES,
  'fixed(12) duration': { kind: 'bytes', type: DURATION_TYPE, conversion: DURATION } as ScalarSchema,
  'int date': DATE,
  'int time-millis': time('int', 'millis'),
  'long time-micros': time('long', 'micros'),
  'long timestamp-millis': TIMESTAMP_MILLIS,
  'long timestamp-micros': timestamp('micros'),
  'long timestamp-nanos': timestamp('nanos'),
  'long local-timestamp-millis': localTimestamp('millis'),
  'long local-timestamp-micros': localTimestamp('micros'),
  'long local-timestamp-nanos': localTimestamp('nanos'),
};

export function logical(key: keyof typeof LOGICAL_TYPES): ScalarSchema {
  return { ...LOGICAL_TYPES[key], logical: { logicalType: key.split(' ')[1] } };
}

/** As the specification asks, a logical type that is unknown or invalid leaves the underlying type as it is. */
export function withLogicalType(
  underlying: ScalarSchema,
  attributes: Partial<LogicalType>,
  fieldDefault?: unknown,
): ScalarSchema {
  const { kind, fixed } = underlying;
  const { logicalType, precision = 0, scale = 0 } = attributes;
  if (logicalType === 'decimal' && kind === 'bytes') {
    const mostDigits = fixed ? Math.floor(Math.log10(2) * (8 * fixed.size - 1)) : Infinity;
    if (!isIntegerBetween(precision, 1, mostDigits) || !isIntegerBetween(scale, 0, precision))
      return underlying;
    const conversion = conversionBy(decimalConversion, precision, scale, fixed?.size);
    return { ...scalar('bytes', 'BIG_DEC', conversion), fixed, logical: { logicalType, precision, scale } };
  }
  const key = `${fixed ? `fixed(${fixed.size})` : kind} ${logicalType}`;
  if (key === 'string uuid') return { ...logical(key), ...uuidText(fieldDefault) };
  return key in LOGICAL_TYPES ? { ...logical(key as keyof typeof LOGICAL_TYPES), fixed } : underlying;
}

/** Each unit can hold every value of the units before it. */
const FINER_UNITS = [
  ['time-millis', 'time-micros'],
  ['timestamp-millis', 'timestamp-micros', 'timestamp-nanos'],
  ['local-timestamp-millis', 'local-timestamp-micros', 'local-timestamp-nanos'],
  ['decimal', 'big-decimal'],
];

/** Whether values of one logical type mean the same, and lose nothing, in another. */
export function isWidening(from: LogicalType, to: LogicalType): boolean {
  if (from.logicalType === to.logicalType)
    return from.scale === to.scale && (from.precision ?? 0) <= (to.precision ?? 0);
  return FINER_UNITS.some(
    (units) =>
      units.includes(from.logicalType) && units.indexOf(from.logicalType) < units.indexOf(to.logicalType),
  );
}
