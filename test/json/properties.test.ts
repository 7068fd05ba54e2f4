import { isDeepStrictEqual } from 'node:util';
import test from 'ava';
import { BigDecimal, Instant, JsonConverter, LocalDate, Row, Types } from 'drey';
import fc from 'fast-check';
import { instance } from './dtos.js';
import { decodeMutations } from './mutations.js';

const key = fc.oneof(
  fc.string(),
  fc.constantFrom(
    '0',
    '1',
    '__proto__',
    '$type',
    '$value',
    '$class',
    '$$class',
    '$undefined',
    'left',
    'kind',
  ),
);
const text = fc.oneof(
  key,
  fc.string({ unit: 'binary' }),
  fc.constantFrom('NaN', 'undefined', 'INT', 'a', '2020-01-01', '\ud800'),
);
const date = fc.date({ noInvalidDate: true });
const int64 = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
const anything = fc.anything({
  key,
  values: [text, fc.double(), fc.bigInt(), date, fc.uint8Array(), fc.constantFrom(null, undefined, true)],
  withMap: true,
  withSet: true,
  maxDepth: 2,
});
const few = (values) => fc.array(values, { maxLength: 3 });

const leaves = [
  [Types.BOOLEAN, fc.boolean()],
  [Types.INT, fc.integer()],
  [Types.LONG, fc.maxSafeInteger()],
  [Types.INT64, int64],
  [Types.BIG_INT, fc.bigInt()],
  [Types.FLOAT, fc.float()],
  [Types.DOUBLE, fc.double()],
  [Types.STRING, text],
  [Types.DATE, date],
  [Types.BYTES, fc.uint8Array()],
  [Types.BIG_DEC, fc.tuple(fc.bigInt(), fc.integer()).map((parts) => new BigDecimal(...parts))],
  [Types.INSTANT, date.map(Instant.fromDate)],
  [Types.LOCAL_DATE, fc.integer().map(LocalDate.ofEpochDay)],
  [Types.ENUM(['a', 'NaN']), fc.constantFrom('a', 'NaN')],
  [Types.PRIMITIVE_ARRAY(Types.DOUBLE), fc.float64Array()],
  [Types.GENERIC(), anything],
];

const composites = [
  ([a, as]) => [Types.LIST(a), few(as)],
  ([a, as]) => [Types.SET(a), few(as).map((items) => new Set(items))],
  ([a, as]) => [Types.NULLABLE(a), fc.option(as, { freq: 2 })],
  ([a, as]) => [Types.OPTIONAL(a), fc.option(as, { freq: 2, nil: undefined })],
  ([a, as]) => [Types.MAP(Types.STRING, a), few(fc.tuple(key, as)).map((pairs) => new Map(pairs))],
  ([a, as]) => [
    Types.ROW(a),
    fc.tuple(as, fc.constantFrom('INSERT', 'DELETE')).map(([field, kind]) => new Row([field], kind)),
  ],
  ([a, as], [b, bs]) => [Types.MAP(a, b), few(fc.tuple(as, bs)).map((pairs) => new Map(pairs))],
  ([a, as], [b, bs]) => [Types.TUPLE(a, b), fc.tuple(as, bs)],
  ([a, as], [b, bs]) => [
    Types.EITHER(a, b),
    fc.oneof(
      as.map((left) => ({ left })),
      bs.map((right) => ({ right })),
    ),
  ],
  ([a, as], [b, bs]) => [Types.UNION(a, b), fc.oneof(as, bs)],
  ([a, as], [b, bs]) => [Types.UNION(b, a), fc.oneof(as, bs)],
  ([a, as], [b, bs]) => {
    class Pair {}
    return [
      Types.POJO(Pair, { $type: a, $value: b }),
      fc.tuple(as, bs).map(([$type, $value]) => instance(Pair, { $type, $value })),
    ];
  },
];

const described = (depth) =>
  depth === 0
    ? fc.constantFrom(...leaves)
    : fc.oneof(
        { weight: 1, arbitrary: described(0) },
        {
          weight: 4,
          arbitrary: fc
            .tuple(fc.constantFrom(...composites), described(depth - 1), described(depth - 1))
            .map(([make, a, b]) => make(a, b)),
        },
      );

test('random values of random types come back, from valid JSON', (t) => {
  const cases = described(2).chain(([type, values]) =>
    fc.tuple(fc.constant(type), fc.array(values, { minLength: 5 })),
  );
  t.notThrows(() =>
    fc.assert(
      fc.property(cases, ([type, values]) => {
        const json = new JsonConverter(type);
        return values.every((value) => {
          const written = json.stringify(value);
          JSON.parse(written);
          return isDeepStrictEqual(json.parse(written), value);
        });
      }),
      { seed: 1, numRuns: 1000, endOnFailure: true },
    ),
  );
});

test('dates are spelled as toISOString does', (t) => {
  const json = new JsonConverter(Types.DATE);
  const usual = fc.date({ min: new Date('0900-01-01'), max: new Date('+010100-01-01'), noInvalidDate: true });
  fc.assert(
    fc.property(usual, (value) => {
      t.is(json.stringify(value), JSON.stringify(value));
      t.deepEqual(json.parse(JSON.stringify(value)), value);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('damaged text gives a value or a DeserializationError', (t) => {
  const json = new JsonConverter(
    Types.POJO('All', {
      a: Types.MAP(Types.STRING, Types.UNION(Types.LONG, Types.INT64, Types.LIST(Types.BIG_DEC))),
      b: Types.ROW(Types.DATE, Types.BYTES),
      c: Types.GENERIC(),
    }),
  );
  const written = json.stringify({
    a: new Map([
      ['2', 1n],
      ['1', [BigDecimal.parse('1.5e3')]],
    ]),
    b: new Row([new Date(0), Uint8Array.of(1)], 'DELETE'),
    c: { d: new Map([[2n ** 70n, undefined]]), e: undefined },
  });
  const { read, refused } = decodeMutations(Buffer.from(written), (bytes) =>
    json.parse(Buffer.from(bytes).toString()),
  );
  t.true(read > 100 && refused > 1000);
});
