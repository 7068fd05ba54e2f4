import { parse } from 'node:querystring';
import Ajv from 'ajv/dist/2020.js';
import test from 'ava';
import { JsonConverter, jsonSchemaOf, StreamExecutionEnvironment, Types } from 'drey';
import { z } from 'zod';
import { configFor, MODES, roundTrip } from '../serializers/modes.js';

const id = { type: 'string' };

const carried = test.macro((t, type, values, refused) => {
  const json = new JsonConverter(type);
  const carriers = MODES.map(configFor).flatMap((config) => [
    type.createCodec({ config }),
    type.createSerializer(config),
  ]);
  const isValid = new Ajv({ strict: false }).compile(jsonSchemaOf(type));
  for (const value of values) {
    for (const carrier of carriers) {
      t.deepEqual(roundTrip(carrier, value), value);
      t.deepEqual(carrier.copy(value), value);
    }
    t.deepEqual(json.parse(json.stringify(value)), value);
    t.true(isValid(JSON.parse(json.stringify(value))));
  }
  t.throws(() => type.createCodec().encode(refused), { name: 'SerializationError' });
  t.throws(() => json.stringify(refused), { name: 'SerializationError' });
  t.throws(() => json.parse(JSON.stringify(refused)), { name: 'DeserializationError' });
});

const odd = JSON.parse('{"id":"a","__proto__":1,"constructor":2,"7":3,"$class":4,"__rest":5,"$$value":6}');

test(
  'z.looseObject',
  carried,
  Types.from(z.looseObject({ id: z.string() })),
  [{ id: 'a' }, odd, { id: 'a', at: new Date(0), gone: undefined }],
  { id: 1 },
);
test(
  'catchall',
  carried,
  Types.from(z.object({ id: z.string(), __rest: z.int().optional() }).catchall(z.int())),
  [odd],
  { id: 'a', more: true },
);
test(
  'additionalProperties',
  carried,
  Types.from({ properties: { id }, additionalProperties: { type: 'integer' } }),
  [odd, {}],
  { more: 0.5 },
);
test(
  'patternProperties',
  carried,
  Types.from({ properties: { id }, patternProperties: { '^x-': id }, additionalProperties: false }),
  [{ 'x-a': '7' }],
  { 'x-a': 7 },
);
test(
  'open: true, at any depth',
  carried,
  Types.from(
    {
      properties: {
        inner: { type: 'object', properties: { id } },
        shut: { properties: { id }, additionalProperties: false },
      },
    },
    { open: true },
  ),
  [{ inner: odd, more: [1] }],
  { shut: { more: 1 } },
);
test(
  'a union of open objects',
  carried,
  Types.from(
    z.union([
      z.looseObject({ id: z.int() }),
      z.looseObject({ id: z.string(), name: z.string() }),
      z.object({ name: z.string() }),
    ]),
  ),
  [{ id: 1, name: 2 }, { id: '1', name: 'a', more: null }, { name: 'a' }],
  { id: true },
);
test(
  'an intersection with a record',
  carried,
  Types.from(z.object({ id: z.string() }).and(z.record(z.string(), z.string()))),
  [{ id: 'a', b: 'c' }],
  { id: 'a', b: 1 },
);
test('a tuple with a rest', carried, Types.from(z.tuple([z.string()], z.int())), [['a'], ['a', 1, 2]], []);
test(
  'prefixItems',
  carried,
  Types.from({ type: 'array', prefixItems: [id, { type: 'integer' }], items: { type: 'boolean' } }),
  [[], ['a'], ['a', 1], ['a', 1, true]],
  ['a', 1, 2],
);

const Tree = z.looseObject({
  get parent() {
    return Tree.and(z.object({ depth: z.int() })).optional();
  },
});
test(
  'an intersection with an enclosing schema',
  carried,
  Types.from(Tree),
  [{ parent: { depth: 1, more: 'a', parent: { depth: 0 } } }],
  { parent: {} },
);

test('an error in the rest names its key', (t) => {
  const type = Types.from(z.object({ id: z.string() }).catchall(z.int()), { name: 'Row' });
  t.is(t.throws(() => type.createCodec().encode({ id: 'a', size: 'big' })).path, "Row['size']");
  t.is(String(Types.from(z.tuple([z.string()], z.int()))), 'TUPLE(STRING, ...LIST(LONG))');
});

test('a JSON Schema that says nothing of other keys stays closed, and the error names the option', (t) => {
  t.throws(() => new JsonConverter(Types.from({ properties: { id } })).parse('{"more":1}'), {
    message: /^Object\.more: .* Pass { open: true } to Types\.from/,
  });
  t.throws(() => Types.from({ properties: { id } }).createCodec().encode({ more: 1 }), {
    message: /pass { open: true } to Types\.from/,
  });
});

test('bytes whose rest repeats a field are refused', (t) => {
  const codec = Types.from(z.object({ id: z.int() }).catchall(z.string())).createCodec();
  const bytes = Buffer.from(codec.encode({ id: 1, ix: 'a' }));
  bytes.write('id', bytes.indexOf('ix'));
  t.throws(() => codec.decode(bytes), { name: 'DeserializationError', message: /each property once/ });
});

test('a key moves from the rest to a field, and back', (t) => {
  const before = Types.from(z.looseObject({ id: z.int() }));
  const today = Types.from(z.looseObject({ id: z.int(), region: z.string().default('eu') }));
  const values = [{ id: 1, region: 'us', more: 2 }, { id: 2 }];
  const migrated = today.createCodec().decodeAll(before.createCodec().encodeAll(values));
  t.deepEqual(migrated, [values[0], { id: 2, region: 'eu' }]);
  t.deepEqual(before.createCodec().decodeAll(today.createCodec().encodeAll(migrated)), migrated);
});

test('open objects are the keys of a job, whatever the order of their properties', async (t) => {
  const type = Types.from(z.looseObject({ id: z.int() }));
  const env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(2);
  const values = [
    { id: 1, a: 1, b: 2 },
    { b: 2, a: 1, id: 1 },
    { id: 1, a: 2 },
  ];
  const merged = env
    .fromCollection(values, type)
    .keyBy((each) => each, type)
    .reduce((first) => ({ ...first, isRepeated: true }));
  const results = await merged.executeAndCollect().toArray();
  t.deepEqual(
    results.filter(({ isRepeated }) => isRepeated),
    [{ id: 1, a: 1, b: 2, isRepeated: true }],
  );
});

test('an object without a prototype comes back as a plain object', (t) => {
  const { STRING, POJO, RECORD, UNION, INT } = Types;
  const row = POJO('Row', { id: STRING });
  for (const type of [
    row,
    RECORD(STRING),
    UNION(INT, row),
    Types.from(z.looseObject({ size: z.int().optional() })),
  ]) {
    for (const mode of MODES)
      t.deepEqual(
        roundTrip(type.createCodec({ config: configFor(mode) }), parse('id=a')),
        { id: 'a' },
        `${type} ${mode}`,
      );
    t.is(new JsonConverter(type).stringify(parse('id=a')), '{"id":"a"}');
  }
});
