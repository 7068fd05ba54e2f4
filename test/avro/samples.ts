import { BigDecimal, ExecutionConfig, Instant, LocalDate, LocalDateTime, LocalTime, Row, Types } from 'drey';

export const hex = (bytes) => Buffer.from(bytes).toString('hex');
export const fromHex = (text) => new Uint8Array(Buffer.from(text, 'hex'));

export function avroMode(configure = (_config) => {}) {
  const config = new ExecutionConfig();
  config.enableForceAvro();
  configure(config);
  return config;
}

export class Point {
  constructor(
    public x: number,
    public y: number,
  ) {}
}
export const points = Types.POJO(Point, { x: Types.INT, y: Types.INT });

const tree = Types.UNION(Types.STRING, Types.LIST(Types.LAZY(() => tree)));
const chain = Types.POJO('Chain', { next: Types.NULLABLE(Types.LAZY(() => chain)) });

/** A type of each kind, with values at its edges. The upgrade fixtures hold them: add to the end only. */
export const SAMPLES = {
  boolean: [Types.BOOLEAN, true, false],
  byte: [Types.BYTE, -128, 127],
  short: [Types.SHORT, -32768, 32767],
  int: [Types.INT, -(2 ** 31), 2 ** 31 - 1, 0, 64],
  long: [Types.LONG, -4503599627370497, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER, 2 ** 27, -1],
  int64: [Types.INT64, -(2n ** 63n), 2n ** 63n - 1n, 0n, 2n ** 31n],
  float: [Types.FLOAT, 0.5, -0, Infinity],
  double: [Types.DOUBLE, 0.1, -0, NaN],
  char: [Types.CHAR, 'a', '\ud800'],
  string: [Types.STRING, '', 'plain', 'é'.repeat(40), '\ufeff鳥🐦\ufffd', 'x'.repeat(200)],
  bigInt: [Types.BIG_INT, -(10n ** 40n), 0n],
  bigDec: [Types.BIG_DEC, BigDecimal.parse('1.50'), BigDecimal.parse('-7e30')],
  date: [Types.DATE, new Date(-8.64e15), new Date('2024-02-29T13:14:15.016Z')],
  bytes: [Types.BYTES, new Uint8Array([0, 255]), new Uint8Array()],
  instant: [
    Types.INSTANT,
    Instant.parse('1969-12-31T23:59:59.000000001Z'),
    Instant.parse('9999-12-31T00:00:00Z'),
  ],
  localDate: [Types.LOCAL_DATE, LocalDate.parse('2024-02-29'), new LocalDate(999_999_999, 12, 31)],
  localTime: [Types.LOCAL_TIME, LocalTime.parse('13:14:15.000016'), LocalTime.parse('23:59:59.999999999')],
  localDateTime: [
    Types.LOCAL_DATE_TIME,
    LocalDateTime.parse('1900-01-01T01:02:03.5'),
    LocalDateTime.parse('0001-01-01T00:00'),
  ],
  enum: [Types.ENUM(['in stock', 'SOLD', '1']), 'in stock', 'SOLD', '1'],
  int8Array: [Types.PRIMITIVE_ARRAY(Types.BYTE), new Int8Array([-1, 1])],
  uint16Array: [Types.PRIMITIVE_ARRAY(Types.CHAR), new Uint16Array([0, 65535])],
  float64Array: [Types.PRIMITIVE_ARRAY(Types.DOUBLE), new Float64Array([0.1, 2]), new Float64Array()],
  bigInt64Array: [Types.PRIMITIVE_ARRAY(Types.INT64), new BigInt64Array([-1n])],
  list: [Types.LIST(Types.NULLABLE(points)), [new Point(1, 2), null], []],
  set: [Types.SET(Types.STRING), new Set(['b', 'a'])],
  map: [
    Types.MAP(Types.STRING, Types.INT),
    new Map([
      ['__proto__', 1],
      ['2', 2],
      ['1', 3],
    ]),
  ],
  entries: [Types.MAP(points, Types.OPTIONAL(Types.INT)), new Map([[new Point(1, 2), undefined]])],
  tuple: [Types.TUPLE(Types.INT, Types.STRING), [1, 'a']],
  row: [Types.ROW(Types.NULLABLE(Types.INT), points), new Row([null, new Point(3, 4)], 'DELETE')],
  either: [Types.NULLABLE(Types.EITHER(Types.INT, Types.INT)), { left: 1 }, { right: 1 }, null],
  absent: [Types.LIST(Types.NULLABLE(Types.OPTIONAL(Types.INT))), [null, undefined, 1]],
  union: [
    Types.UNION(
      Types.INT,
      Types.DATE,
      Types.INT64,
      Types.LOCAL_DATE,
      Types.STRING,
      Types.UNION(points, Types.DOUBLE),
    ),
    ...[1, new Date(5), 5n, new LocalDate(999_999_999, 1, 1), '2024-02-29', new Point(1, 2), 0.5],
  ],
  tree: [tree, ['a', ['b', []]]],
  chain: [chain, { next: { next: null } }],
  'odd name $': [
    Types.POJO('string', { 'a-b': Types.INT, a_x2d_b: Types.INT, '': Types.INT }),
    { 'a-b': 1, a_x2d_b: 2, '': 3 },
  ],
};

/** One record type with every sample as a field, and records that go through all the values. */
export const everything = Types.POJO(
  'Everything',
  Object.fromEntries(Object.entries(SAMPLES).map(([name, [type]]) => [name, type])),
);
export const everyValue = Array.from({ length: 7 }, (_, turn) =>
  Object.fromEntries(
    Object.entries(SAMPLES).map(([name, [, ...values]]) => [name, values[turn % values.length]]),
  ),
);

export const record = (name, fields, more = {}) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) =>
    type.field ? { name: field, ...type.field } : { name: field, type },
  ),
  ...more,
});
/** For a field of `record` with more attributes than its type. */
export const field = (type, more) => ({ field: { type, ...more } });
export const logical = (type, logicalType, more = {}) => ({ type, logicalType, ...more });
const fixed = (size, logicalType, more) =>
  logical('fixed', logicalType, { name: `Fixed${size}`, size, ...more });

const UUID = '00112233-4455-6677-8899-aabbccddeeff';

/** A schema, a value and its bytes. Python agrees on those of the logical types that it knows. */
export const LOGICAL_SAMPLES = {
  decimal: [logical('bytes', 'decimal', { precision: 5, scale: 2 }), BigDecimal.parse('123.45'), '043039'],
  fixedDecimal: [fixed(4, 'decimal', { precision: 9, scale: 1 }), BigDecimal.parse('-0.2'), 'fffffffe'],
  bigDecimal: [logical('bytes', 'big-decimal'), BigDecimal.parse('123.45'), '0804303904'],
  uuid: [logical('string', 'uuid'), UUID, `48${hex(Buffer.from(UUID))}`],
  fixedUuid: [fixed(16, 'uuid'), UUID, UUID.replaceAll('-', '')],
  duration: [
    fixed(12, 'duration'),
    { months: 1, days: 2, milliseconds: 2 ** 32 - 1 },
    '0100000002000000ffffffff',
  ],
  date: [logical('int', 'date'), LocalDate.parse('1969-12-31'), '01'],
  timeMillis: [logical('int', 'time-millis'), LocalTime.parse('00:00:01.001'), 'd20f'],
  timeMicros: [logical('long', 'time-micros'), LocalTime.parse('00:00:00.001001'), 'd20f'],
  millis: [logical('long', 'timestamp-millis'), new Date(-1), '01'],
  micros: [logical('long', 'timestamp-micros'), Instant.parse('1969-12-31T23:59:59.999999Z'), '01'],
  nanos: [
    logical('long', 'timestamp-nanos'),
    Instant.parse('2262-04-11T23:47:16.854775807Z'),
    'feffffffffffffffff01',
  ],
  localMillis: [
    logical('long', 'local-timestamp-millis'),
    LocalDateTime.parse('1969-12-31T23:59:59.999'),
    '01',
  ],
  localMicros: [
    logical('long', 'local-timestamp-micros'),
    LocalDateTime.parse('1970-01-01T00:00:00.000001'),
    '02',
  ],
  localNanos: [
    logical('long', 'local-timestamp-nanos'),
    LocalDateTime.parse('1969-12-31T23:59:59.999999999'),
    '01',
  ],
};

const logicalColumn = (column) =>
  Object.fromEntries(Object.entries(LOGICAL_SAMPLES).map(([name, sample]) => [name, sample[column]]));
export const logicals = Types.AVRO(record('Logicals', logicalColumn(0)));
export const logicalValue = logicalColumn(1);

export async function bytesOf(chunks) {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}
