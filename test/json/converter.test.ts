import { runInNewContext, runInThisContext } from 'node:vm';
import test from 'ava';
import {
  BigDecimal,
  DeserializationError,
  ExecutionConfig,
  Instant,
  JsonConverter,
  LocalDate,
  LocalDateTime,
  LocalTime,
  Row,
  SerializationError,
  Types,
  TypeSerializer,
} from 'drey';

const { INT, LONG, INT64, DOUBLE, STRING, DATE, LIST, MAP, NULLABLE, OPTIONAL, POJO, UNION } = Types;

const spelled = test.macro({
  title: (_, type, _value, text) => `${type} is spelled ${text}`,
  exec(t, type, value, text) {
    t.is(new JsonConverter(type).stringify(value), text);
    t.deepEqual(new JsonConverter(type).parse(text), value);
  },
});

enum Level {
  Low = 10,
  High = 20,
}

class Cents {
  constructor(readonly count: bigint | null) {}
}
const cents = (base) =>
  Types.MAPPED(Cents, base, { to: ({ count }) => count, from: (count) => new Cents(count) });
const figure = (name) => POJO(name, { kind: Types.LITERAL(name), size: INT });

test(spelled, Types.RECORD(INT), JSON.parse('{"b":1,"__proto__":2}'), '{"b":1,"__proto__":2}');
test(
  spelled,
  OPTIONAL(Types.RECORD(STRING)),
  { $type: 'undefined', $value: '' },
  '[["$type","undefined"],["$value",""]]',
);
test(spelled, Types.UUID, '123E4567-e89b-12d3-a456-426614174000', '"123E4567-e89b-12d3-a456-426614174000"');
test(
  spelled,
  UNION(figure('circle'), figure('square')),
  { kind: 'square', size: 1 },
  '{"kind":"square","size":1}',
);
test(
  spelled,
  LIST(OPTIONAL(Types.LITERAL(null))),
  [null, undefined],
  '[null,{"$type":"undefined","$value":null}]',
);
test(spelled, LIST(cents(NULLABLE(INT64))), [new Cents(5n), new Cents(null)], '[5,null]');

test('a mapped value that would be read as an absent one is refused', (t) => {
  t.throws(() => new JsonConverter(NULLABLE(cents(NULLABLE(INT64)))).stringify(new Cents(null)), {
    instanceOf: SerializationError,
    message: /not spelled as an absent one/,
  });
});

test("a class's constant comes back as itself", (t) => {
  class Currency {
    static EUR = new Currency('EUR');
    constructor(readonly code: string) {}
  }
  for (const type of [POJO(Currency, { code: STRING }), Types.GENERIC(Currency)]) {
    const json = new JsonConverter(type);
    t.is(json.parse(json.stringify(Currency.EUR)), Currency.EUR);
  }
});

test(spelled, INT64, 9007199254740993n, '9007199254740993');
test(spelled, LIST(Types.BIG_INT), [10n ** 400n, -1n], `[1${'0'.repeat(400)},-1]`);
test(spelled, LIST(DOUBLE), [NaN, -0, -Infinity, 0.1, 1e21], '["NaN",-0.0,"-Infinity",0.1,1e+21]');
test(spelled, STRING, 'a"\n\ud800é', '"a\\"\\n\\ud800é"');
test(
  spelled,
  LIST(DATE),
  [new Date(-1), new Date(8.64e15)],
  '["1969-12-31T23:59:59.999Z","+275760-09-13T00:00:00.000Z"]',
);
test(spelled, Types.BIG_DEC, BigDecimal.parse('1.50'), '"1.50"');
test(spelled, Types.BYTES, Uint8Array.of(255, 0), '"/wA="');
test(spelled, Types.INSTANT, new Instant(0n, 1), '"1970-01-01T00:00:00.000000001Z"');
test(
  spelled,
  Types.LOCAL_DATE_TIME,
  new LocalDateTime(new LocalDate(2024, 2, 29), new LocalTime(1, 2)),
  '"2024-02-29T01:02:00"',
);
test(spelled, Types.ENUM(Level), Level.High, '"High"');
test(spelled, Types.PRIMITIVE_ARRAY(INT64), BigInt64Array.of(2n ** 63n - 1n), '[9223372036854775807]');
test(spelled, Types.SET(STRING), new Set(['b', 'a']), '["b","a"]');
test(spelled, MAP(STRING, INT), new Map([['__proto__', 1]]), '{"__proto__":1}');
test(spelled, MAP(INT, STRING), new Map([[1, 'a']]), '[[1,"a"]]');
test(spelled, Types.ROW(INT), Row.of(1), '[1]');
test(spelled, Types.ROW(INT), new Row([1], 'DELETE'), '{"kind":"DELETE","fields":[1]}');
test(spelled, Types.EITHER(INT, STRING), { right: 'x' }, '{"right":"x"}');
test(spelled, POJO('P', { a: OPTIONAL(INT), b: NULLABLE(INT) }), { b: null }, '{"b":null}');
test(spelled, POJO('P', { $class: INT, toString: OPTIONAL(INT) }), { $class: 1 }, '{"$class":1}');
test(
  spelled,
  POJO('Both', { $class: INT, $$class: INT }),
  { $class: 1, $$class: 2 },
  '{"$$class":1,"$$$class":2}',
);
test(spelled, LIST(OPTIONAL(INT)), [undefined], '[null]');
test(spelled, LIST(NULLABLE(OPTIONAL(INT))), [null, undefined], '[null,{"$type":"undefined","$value":null}]');
test(
  spelled,
  LIST(UNION(INT, DOUBLE, STRING)),
  [1, 1.5, 'NaN', NaN],
  '[1,1.5,"NaN",{"$type":"DOUBLE","$value":"NaN"}]',
);
test(
  spelled,
  LIST(UNION(LONG, INT64)),
  [1, 1n, 2n ** 60n],
  '[1,{"$type":"INT64","$value":1},1152921504606846976]',
);
test(
  spelled,
  LIST(
    UNION(POJO('A', { kind: Types.ENUM(['a']), n: INT }), POJO('B', { kind: Types.ENUM(['b']), n: INT64 })),
  ),
  [{ kind: 'b', n: 1n }],
  '[{"kind":"b","n":1}]',
);
test(spelled, Types.GENERIC(), { a: [1, null, 'x', { $type: true }] }, '{"a":[1,null,"x",{"$type":true}]}');
test(spelled, Types.GENERIC(), [2n ** 60n, 2 ** 60], '[1152921504606846976,1.152921504606847e+18]');
test(spelled, Types.GENERIC(), { a: undefined, $value: 1 }, '{"$value":1,"$undefined":["a"]}');
test(spelled, Types.GENERIC(), { $type: 'color', $value: '#fff' }, '{"$type":"color","$value":"#fff"}');
test(spelled, Types.GENERIC(), { $type: 'SET', $value: [] }, '{"$type":"SET","$$value":[]}');
test(
  spelled,
  OPTIONAL(NULLABLE(POJO('Token', { $type: STRING, $value: INT }))),
  { $type: 'undefined', $value: 1 },
  '{"$type":"undefined","$$value":1}',
);
test(
  spelled,
  Types.GENERIC(),
  new Map([[1n, new Set([new Date(0)])]]),
  '{"$type":"MAP","$value":[[{"$type":"BIG_INT","$value":1},{"$type":"SET","$value":[{"$type":"DATE","$value":"1970-01-01T00:00:00.000Z"}]}]]}',
);

const read = test.macro({
  title: (_, type, text) => `${type} reads ${text}`,
  exec: (t, type, text, value) => void t.deepEqual(new JsonConverter(type).parse(text), value),
});

test(read, POJO('P', { $class: INT, $value: INT }), '{"$$class":1,"$$value":2}', { $class: 1, $value: 2 });
test(read, Types.GENERIC(), '{"$$value":1}', { $value: 1 });
test(read, LIST(INT), '[12.0, -0, 1e2]', [12, 0, 100]);
test(read, LIST(INT64), '["9007199254740993", 9007199254740993.0, 1e18]', [
  9007199254740993n,
  9007199254740993n,
  10n ** 18n,
]);
test(read, LIST(Types.BIG_DEC), '[1.50, 12, 0.1]', ['1.50', '12', '0.1'].map(BigDecimal.parse));
test(read, Types.TUPLE(STRING, INT64, DOUBLE), '["1\\" 9007199254740993\\\\", 9007199254740993, 1.0]', [
  '1" 9007199254740993\\',
  9007199254740993n,
  1,
]);
test(
  read,
  LIST(DATE),
  '["1970-01-02 05:30:00+05:30", "1970-01-02T01:00+0100", "1970-01-02T00:00:00", "1970-01-02"]',
  Array(4).fill(new Date(86_400_000)),
);
test(read, MAP(INT64, INT), '{"9007199254740993": 1}', new Map([[9007199254740993n, 1]]));
test(read, Types.ENUM(Level), '20', Level.High);
test(read, POJO('P', { a: NULLABLE(INT), b: OPTIONAL(INT) }), '{"b":null}', { a: null });

const refused = test.macro({
  title: (_, type, text) => `${type} refuses ${text}`,
  exec: (t, type, text, message) =>
    void t.throws(() => new JsonConverter(type).parse(text), { instanceOf: DeserializationError, message }),
});

const order = POJO('Order', { items: LIST(POJO('Item', { count: INT })) });

test(
  refused,
  order,
  '{"items":[{"count":"1"}]}',
  "Order.items[0].count: expected a 32-bit integer, got '1'. Correct the JSON, or the field's type.",
);
test(
  refused,
  order,
  '{"items":[{}]}',
  'Order.items[0].count: expected a 32-bit integer, got no such key. Correct the JSON, or describe the field with Types.NULLABLE.',
);
test(
  refused,
  order,
  '{"items":[],"__proto__":{}}',
  "Order.__proto__: expected only the fields that Order describes, got another field. Describe the field, or pass unknownKeys: 'ignore'.",
);
test(refused, order, '{"items":', /^Order: expected JSON, got a syntax error/);
test(refused, LONG, '9007199254740993', /expected a safe integer/);
test(refused, INT64, '9223372036854775808', /at most 64 bits, got 9223372036854775808/);
test(refused, Types.BIG_INT, '1e999999999', /expected an integer/);
test(refused, DOUBLE, '1e999', /expected a number/);
test(refused, DATE, '"2023-02-29T00:00:00.000Z"', /expected a moment/);
test(refused, DATE, '"2023-02-28T00:00:00.000001Z"', /Types.INSTANT/);
test(refused, Types.BYTES, '"a b"', /base64/);
test(refused, Types.SET(INT), '[1,1]', /one twice/);
test(
  refused,
  Types.GENERIC(),
  '{"$class":"Function"}',
  /expected the name of one known class, got 'Function'/,
);

test('a Map keeps the order of keys that are integers', (t) => {
  const json = new JsonConverter(MAP(STRING, INT));
  t.deepEqual([...json.parse('{"b":1, "2" :2,"1":3}').keys()], ['b', '2', '1']);
});

test('unknown keys can be ignored', (t) => {
  t.deepEqual(new JsonConverter(order, { unknownKeys: 'ignore' }).parse('{"note":1,"items":[]}'), {
    items: [],
  });
});

test('a bad value names its field', (t) => {
  const error = t.throws(() => new JsonConverter(order).stringify({ items: [{ count: 1.5 }] }), {
    instanceOf: SerializationError,
  });
  t.is(error.path, 'Order.items[0].count');
});

test('a subclass is named, and read where it is registered', (t) => {
  class Animal {
    name = 'Rex';
  }
  class Dog extends Animal {}
  const animals = POJO(Animal, { name: STRING });
  const text = new JsonConverter(animals).stringify(new Dog());
  t.is(text, '{"$class":"Dog","name":"Rex"}');
  t.throws(() => new JsonConverter(animals).parse(text), {
    message: /one known subclass of Animal, got 'Dog'/,
  });
  const config = new ExecutionConfig();
  config.registerPojoType(Dog);
  t.deepEqual(new JsonConverter(animals, { config }).parse(text), new Dog());
});

test('a generic instance is named', (t) => {
  class Point {
    x = 1;
  }
  const json = new JsonConverter(Types.GENERIC());
  t.is(json.stringify([new Point()]), '[{"$class":"Point","x":1}]');
  t.deepEqual(json.parse('[{"$class":"Point","x":1}]'), [new Point()]);
  t.deepEqual(new JsonConverter(Types.GENERIC(Point)).parse('{"x":1}'), new Point());
});

test('what JSON cannot show of a generic value is its bytes', (t) => {
  const json = new JsonConverter(Types.GENERIC());
  const cyclic = { name: 'a', list: [] };
  cyclic.list.push(cyclic);
  for (const value of [cyclic, [/a/g, Object.create(null), new Array(2), new RangeError('x')]])
    t.deepEqual(json.parse(json.stringify(value)), value);
  t.regex(json.stringify({ name: 'a', pattern: /a/ }), /^\{"name":"a","pattern":\{"\$type":"GENERIC_BYTES"/);
  const error = t.throws(() => json.stringify({ a: [() => 1] }), { instanceOf: SerializationError });
  t.regex(error.path, /\.a\[0\]$/);
});

test('an Avro value is natural JSON', (t) => {
  const fields = [
    { name: 'id', type: 'long' },
    { name: 'note', type: ['null', 'string'] },
    { name: 'at', type: { type: 'long', logicalType: 'timestamp-millis' } },
  ];
  const json = new JsonConverter(Types.AVRO({ type: 'record', name: 'R', fields }));
  const text = '{"id":1,"note":null,"at":"1970-01-01T00:00:00.000Z"}';
  t.is(json.stringify({ id: 1n, note: null, at: new Date(0) }), text);
  t.deepEqual(json.parse(text), { id: 1n, note: null, at: new Date(0) });
});

test('an object that fits no member of a union is read as the nearest', (t) => {
  const member = (kind) => POJO(kind, { kind: Types.ENUM([kind]), n: INT, [kind]: OPTIONAL(INT) });
  const json = new JsonConverter(UNION(member('a'), member('b')), { unknownKeys: 'ignore' });
  t.deepEqual(json.parse('{"kind":"b","n":1,"other":2}'), { kind: 'b', n: 1 });
  t.throws(() => json.parse('{"kind":"b","n":"1"}'), { message: /\.n: expected a 32-bit integer/ });
});

test('fields take their aliases and defaults', (t) => {
  const json = new JsonConverter(
    POJO('P', { a: INT, b: OPTIONAL(INT) }, { aliases: { a: ['old'] }, defaults: { b: 2 } }),
  );
  t.deepEqual(json.parse('{"old":1}'), { a: 1, b: 2 });
  t.deepEqual(json.parse(json.stringify({ a: 1 })), { a: 1 });
  t.throws(() => json.parse('{"a":1,"old":2}'), { message: /^P.old: expected only the fields/ });
});

test('a custom value is its bytes', (t) => {
  class Shorts extends TypeSerializer<number> {
    serialize(value, output) {
      output.writeShort(value);
    }
    deserialize(input) {
      return input.readShort();
    }
  }
  const json = new JsonConverter(LIST(Types.CUSTOM(Shorts)));
  t.is(json.stringify([1]), '["AAE="]');
  t.deepEqual(json.parse('["AAE="]'), [1]);
});

test('nesting has a limit', (t) => {
  const nested = LIST(Types.LAZY(() => nested));
  for (const type of [nested, Types.GENERIC()]) {
    t.throws(() => new JsonConverter(type).parse('['.repeat(100_000) + ']'.repeat(100_000)), {
      instanceOf: DeserializationError,
      message: /at most (1000|500) levels/,
    });
  }
});

test("another realm's values are written as this one's", (t) => {
  const source =
    '({ at: new Date(0), list: [new Set([1]), new Map([[1, Uint8Array.of(1)]]), new Float64Array(1)] })';
  const json = new JsonConverter(Types.GENERIC());
  t.is(json.stringify(runInNewContext(source)), json.stringify(runInThisContext(source)));
});
