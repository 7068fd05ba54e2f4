import { deepStrictEqual } from 'node:assert';
import test from 'ava';
import { JsonConverter, Types } from 'drey';
import fc from 'fast-check';
import { typeWithValues } from './random-types.js';

const { DATE, DOUBLE, GENERIC, INT, INT64, LIST, MAP, POJO, STRING, UNION } = Types;

test('random values survive a host that stringifies them, and the JSON value is left as it was', (t) => {
  const property = fc.property(typeWithValues, ([type, values]) => {
    const json = new JsonConverter(type);
    for (const value of values) {
      const sent = json.toJsonValue(value);
      const received = JSON.parse(JSON.stringify(sent));
      deepStrictEqual(json.fromJsonValue(received), value);
      deepStrictEqual(received, sent);
    }
  });
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 500, includeErrorInReport: true }));
});

test('what JSON.parse would change is spelled otherwise', (t) => {
  const cases = [
    [
      POJO('Payment', { id: INT64, at: DATE }),
      { id: 2n ** 53n + 1n, at: new Date(0) },
      { id: '9007199254740993', at: '1970-01-01T00:00:00.000Z' },
    ],
    [LIST(UNION(INT64, STRING)), [7n, '7'], [{ $type: 'INT64', $value: '7' }, '7']],
    [LIST(DOUBLE), [-0, 0.5, 1e21], [{ $number: '-0.0' }, 0.5, 1e21]],
    [
      GENERIC(),
      [2n ** 60n, 2 ** 60, { $number: '1' }],
      [{ $number: '1152921504606846976' }, 2 ** 60, { $$number: '1' }],
    ],
    [
      MAP(STRING, INT),
      new Map([
        ['2', 1],
        ['1', 2],
      ]),
      [
        ['2', 1],
        ['1', 2],
      ],
    ],
  ];
  for (const [type, value, plain] of cases) {
    t.deepEqual(new JsonConverter(type).toJsonValue(value), plain);
    t.deepEqual(new JsonConverter(type).fromJsonValue(plain), value);
  }
});

test('fromJsonValue refuses rounded digits, and what is not JSON', (t) => {
  const { fromJsonValue } = new JsonConverter(POJO('Payment', { id: INT64 }));
  const cyclic = { id: [] };
  cyclic.id.push(cyclic);
  t.deepEqual(fromJsonValue({ id: 7, gone: undefined }), { id: 7n });
  for (const [json, message] of [
    [{ id: 2 ** 60 }, /^Payment\.id: expected an integer/],
    [{ id: 7n }, /^Payment\.id: expected a JSON value, got 7n/],
    [cyclic, /levels/],
    [undefined, /got undefined/],
  ])
    t.throws(() => fromJsonValue(json), { name: 'DeserializationError', message });
});

test("with tags: false, another program's keys are data", (t) => {
  const text =
    '{"$class":"org.acme.Order","$$value":{"$type":"SET","$value":[9007199254740993]},"$undefined":1}';
  const expected = {
    $class: 'org.acme.Order',
    $$value: { $type: 'SET', $value: [9007199254740993n] },
    $undefined: 1,
  };
  for (const type of [GENERIC(), POJO('Order', { $class: STRING }, { rest: GENERIC() })]) {
    const json = new JsonConverter(type, { tags: false });
    t.deepEqual(json.parse(text), expected);
    t.is(json.stringify(expected), text);
  }
});

test('with tags: false, a value that needs a tag is refused', (t) => {
  const cases = [
    [GENERIC(), { at: new Date(0) }],
    [UNION(INT, INT64), 1n],
    [LIST(Types.OPTIONAL(Types.NULLABLE(INT))), [undefined]],
  ];
  for (const [type, value] of cases)
    t.throws(() => new JsonConverter(type, { tags: false }).stringify(value), {
      name: 'SerializationError',
      message: /JSON holds without a tag/,
    });
});

test('a union gives JSON to the member that holds it exactly', (t) => {
  const cases = [
    [UNION(DOUBLE, INT64), '9007199254740993', 9007199254740993n],
    [UNION(Types.FLOAT, DOUBLE), '0.1', 0.1],
    [UNION(DATE, STRING), '"2020-01-01"', '2020-01-01'],
    [UNION(LIST(INT64), LIST(STRING)), '["7"]', ['7']],
  ];
  for (const [type, text, value] of cases) {
    t.deepEqual(new JsonConverter(type).parse(text), value);
    t.is(new JsonConverter(type).stringify(value), text);
  }
});

test('nested unions are read in linear time, up to the limit of nesting', (t) => {
  const link = (name, last) => POJO(name, { next: Types.OPTIONAL(Types.LAZY(() => chain)), last });
  const chain = UNION(link('A', INT), link('B', STRING));
  const nested = (levels) => `${'{"next":'.repeat(levels)}{"last":"a"}${',"last":"a"}'.repeat(levels)}`;
  const json = new JsonConverter(chain);
  t.is(JSON.stringify(json.parse(nested(990))), nested(990));
  t.is(json.stringify(json.parse(nested(200))), nested(200));
  t.throws(() => json.parse(nested(100_000)), {
    name: 'DeserializationError',
    message: /at most 1000 levels/,
  });
});
