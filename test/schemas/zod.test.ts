import { deepStrictEqual } from 'node:assert';
import test from 'ava';
import { Decimal } from 'decimal.js';
import { ExecutionConfig, explain, JsonConverter, StreamExecutionEnvironment, Types } from 'drey';
import fc from 'fast-check';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod/v3';
import { configFor, MODES, roundTrip } from '../serializers/modes.js';

const pair = (schema, values) => ({ schema, values });
const text = fc.string({ unit: 'grapheme', maxLength: 8 });
const few = (values) => fc.array(values, { maxLength: 3 });
const key = fc.constantFrom('a', 'b', 'type', 'constructor2', 'a b', '0');

const KEYS = [pair(z.string(), text), pair(z.int32(), fc.integer()), pair(z.bigint(), fc.bigInt())];
const LEAVES = [
  ...KEYS,
  pair(z.number(), fc.double({ noNaN: true, noDefaultInfinity: true })),
  pair(z.float32(), fc.constantFrom(0.1, 1)),
  pair(z.number().int(), fc.maxSafeInteger()),
  pair(z.uint32(), fc.constantFrom(0, 2 ** 32 - 1)),
  pair(z.int64(), fc.constantFrom(-(2n ** 63n), 1n)),
  pair(z.uint64(), fc.constant(2n ** 64n - 1n)),
  pair(z.boolean(), fc.boolean()),
  pair(z.date(), fc.date({ noInvalidDate: true })),
  pair(
    z.uuid(),
    fc.oneof(
      fc.uuid(),
      fc.uuid().map((uuid) => uuid.toUpperCase()),
    ),
  ),
  pair(z.email().brand('Email'), fc.constant('a@example.com')),
  pair(z.enum(['b', '1', 'a b']), fc.constantFrom('b', '1', 'a b')),
  pair(z.enum({ 0: 'Low', 1: 'High', Low: 0, High: 1 }), fc.nat(1)),
  pair(z.literal(['x', 1, '1', 2n, true, null]), fc.constantFrom('x', 1, '1', 2n, true, null)),
  pair(z.null(), fc.constant(null)),
  pair(z.nan(), fc.constant(NaN)),
  pair(z.instanceof(Uint8Array), fc.uint8Array()),
  pair(z.unknown(), fc.oneof(text, fc.array(fc.integer()))),
  pair(z.json(), fc.constantFrom(null, 1.5, { a: [true, { b: null }] }, [[], {}])),
];

function object(fields) {
  const values = fc.tuple(...fields.map(([, part]) => part.values)).map((items) => {
    const entries = fields.map(([name], index) => [name, items[index]]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  });
  const mayBeMissing = (schema) => (schema.safeParse(undefined).success ? schema.optional() : schema);
  return pair(
    z.object(Object.fromEntries(fields.map(([name, part]) => [name, mayBeMissing(part.schema)]))),
    values,
  );
}

const { objects } = fc.letrec((tie) => {
  const part = tie('schemas');
  const fields = fc.uniqueArray(fc.tuple(key, part), { selector: ([name]) => name, maxLength: 4 });
  const tagged = (kind, own) => object([['kind', pair(z.literal(kind), fc.constant(kind))], ...own]);
  const either = (first, second) => fc.oneof(first.values, second.values);
  return {
    objects: fields.map(object),
    schemas: fc.oneof(
      { maxDepth: 3 },
      { weight: 6, arbitrary: fc.constantFrom(...LEAVES) },
      tie('objects'),
      part.map(({ schema, values }) => pair(z.array(schema), few(values))),
      part.map(({ schema, values }) => pair(schema.nullable(), fc.option(values))),
      part.map(({ schema, values }) => pair(schema.optional(), fc.option(values, { nil: undefined }))),
      part.map(({ schema, values }) =>
        pair(
          z.lazy(() => schema),
          values,
        ),
      ),
      part.map(({ schema, values }) =>
        pair(z.record(z.string(), schema), few(fc.tuple(key, values)).map(Object.fromEntries)),
      ),
      fc.constantFrom(...KEYS).map(({ schema, values }) =>
        pair(
          z.set(schema),
          few(values).map((items) => new Set(items)),
        ),
      ),
      fc.tuple(fc.constantFrom(...KEYS), part).map(([keys, items]) =>
        pair(
          z.map(keys.schema, items.schema),
          few(fc.tuple(keys.values, items.values)).map((entries) => new Map(entries)),
        ),
      ),
      fc
        .tuple(part, part)
        .map((two) => pair(z.tuple(two.map(({ schema }) => schema)), fc.tuple(two[0].values, two[1].values))),
      fc.tuple(part, part).map((two) => pair(z.union(two.map(({ schema }) => schema)), either(...two))),
      fc.tuple(fields, fields).map(([first, second]) => {
        const two = [tagged('one', first), tagged('two', second)];
        return pair(
          z.discriminatedUnion(
            'kind',
            two.map(({ schema }) => schema),
          ),
          either(...two),
        );
      }),
    ),
  };
});

test('a value of a random schema comes back exactly in every mode and in JSON, and still passes', (t) => {
  const samples = objects.chain(({ schema, values }) => values.map((value) => ({ schema, value })));
  const property = fc.property(samples, ({ schema, value }) => {
    const type = Types.from(schema);
    const json = new JsonConverter(type);
    const carriers = [type.createCodec(), ...MODES.map((mode) => type.createSerializer(configFor(mode)))];
    for (const back of [
      ...carriers.map((carrier) => roundTrip(carrier, value)),
      json.parse(json.stringify(value)),
    ]) {
      deepStrictEqual(back, value);
      schema.parse(back);
    }
  });
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 300, includeErrorInReport: true }));
});

test('schemas become the types that people would write', (t) => {
  const cases = [
    [z.string().uuid(), 'UUID'],
    [z.number().min(0).int(), 'LONG'],
    [z.string().optional().nullable(), 'OPTIONAL(NULLABLE(STRING))'],
    [z.union([z.string(), z.null()]), 'NULLABLE(STRING)'],
    [z.union([z.literal('a'), z.literal('b')]), 'ENUM'],
    [z.string().optional().default('a'), 'STRING'],
    [z.string().transform(Number).pipe(z.int32()), 'INT'],
    [z.codec(z.iso.datetime(), z.date(), { decode: (iso) => new Date(iso), encode: String }), 'DATE'],
    [z.tuple([z.int32(), z.date().optional()]), 'UNION(TUPLE(INT), TUPLE(INT, OPTIONAL(DATE)))'],
    [z.object({}).catchall(z.int32()), 'RECORD(INT)'],
    [z.instanceof(Buffer), 'BUFFER'],
    [z.object({}).meta({ id: 'Account' }), 'Account'],
    [mini.array(mini.readonly(mini.date())), 'LIST(DATE)'],
  ];
  for (const [schema, name] of cases) t.is(String(Types.from(schema)), name);
  const both = Types.from(z.object({ a: z.string() }).and(z.object({ a: z.string(), b: z.date() })), {
    name: 'Both',
  });
  t.deepEqual(
    explain(both).parts.map(({ path }) => path),
    ['Both.a', 'Both.b'],
  );
});

test('what has no description is generic, unless it is given a type', (t) => {
  const price = z.custom();
  const schema = z.object({
    size: z.string().transform(Number),
    items: z.array(z.object({ price })),
    rest: z.looseObject({ a: z.null() }),
  });
  const order = Types.from(schema, { name: 'Order' });
  const value = { size: 1, items: [{ price: new Map([[1n, /a/]]) }], rest: { a: null, b: new Date(0) } };
  t.deepEqual(roundTrip(order.createCodec(), value), value);
  t.like(explain(order).parts[0], {
    serializer: 'generic',
    reason: 'its schema is a transform with no .pipe(schema) after it',
  });
  const config = new ExecutionConfig();
  config.disableGenericTypes();
  const { mistakes } = t.throws(() => order.createCodec({ config }));
  t.deepEqual(
    mistakes.map((mistake) => mistake.split(':')[0]),
    ['Order.size', 'Order.items[].price', 'Order.rest<rest>[]'],
  );
  t.regex(mistakes[0], /generic types are disabled, but its schema is a transform/);
  const decimals = Types.MAPPED(Decimal, Types.STRING, { to: String, from: (digits) => new Decimal(digits) });
  const codec = Types.from(z.object({ price }), { overrides: [[price, decimals]] }).createCodec();
  t.true(roundTrip(codec, { price: new Decimal('19.99') }).price.equals('19.99'));
  t.throws(() => Types.from(z3.string()), { message: /got one of zod 3/ });
  t.throws(() => Types.from({ id: z.string() }), { message: /Pass the schema itself/ });
  const endless = () => z.lazy(() => z.array(endless()));
  t.throws(() => Types.from(endless()), { message: /must refer to itself/ });
});

test('a changed schema reads old bytes, with its defaults and aliases', (t) => {
  const before = Types.from(z.object({ nick: z.string(), age: z.int32() }));
  let serial = 0;
  const schema = z.object({
    name: z.string().meta({ aliases: ['nick'] }),
    age: z.bigint(),
    tags: z.array(z.string()).default([]),
    serial: z.int().default(() => ++serial),
  });
  const codec = Types.from(schema, { name: 'User' }).createCodec({ history: [before] });
  const bytes = before.createCodec().encode({ nick: 'ann', age: 7 });
  const [first, second] = [codec.decode(bytes), codec.decode(bytes)];
  t.deepEqual(first, { name: 'ann', age: 7n, tags: [], serial: second.serial - 1 });
});

test('an optional field that gains a default takes it where it was missing', (t) => {
  const [before, today] = [z.int32().optional(), z.bigint().default(5n)].map((size) =>
    Types.from(z.object({ size })),
  );
  for (const config of MODES.map(configFor)) {
    const bytes = before.createCodec({ config }).encodeAll([{}, { size: 1 }]);
    t.deepEqual(today.createCodec().decodeAll(bytes), [{ size: 5n }, { size: 1n }]);
  }
});

test('a recursive schema with defaults is a record and a key of a job', async (t) => {
  const category = z.object({
    name: z.string().default('none'),
    at: z.date().default(() => new Date(0)),
    get children() {
      return z.array(category);
    },
  });
  const type = Types.from(category, { name: 'Category' });
  const tree = category.parse({ children: [{ name: 'leaf', children: [] }] });
  const env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(2);
  const trees = env.fromCollection([tree, tree], type).keyBy((each) => each, type);
  const merged = trees.reduce((first, second) => ({ ...first, name: first.name + second.name }));
  t.deepEqual(await merged.executeAndCollect().toArray(), [tree, { ...tree, name: 'nonenone' }]);
});

const { object: fields, literal } = z;

const migrated = (before, today, value) =>
  Types.from(today)
    .createCodec()
    .decodeAll(Types.from(before).createCodec().encodeAll([value]))[0];

test('aliases and defaults count wherever they stand among the wrappers', (t) => {
  const renamed = z.string().meta({ aliases: ['nick'] });
  const inMini = mini.optional(mini.string().check(mini.meta({ aliases: ['nick'] })));
  for (const name of [
    renamed.optional(),
    renamed.nullable().default('?'),
    renamed.pipe(z.string()).optional(),
    inMini,
  ])
    t.deepEqual(migrated(fields({ nick: z.string() }), fields({ name }), { nick: 'ann' }), { name: 'ann' });
  t.deepEqual(migrated(fields({}), fields({ role: z.string().default('user') }).partial(), {}), {
    role: 'user',
  });
});

test('an unnamed member that is gone does not pass for another', (t) => {
  const tagged = (key, ...tags) => z.union(tags.map((tag) => fields({ [key]: literal(tag), id: z.int() })));
  const [card, iban, paypal] = ['card', 'iban', 'paypal'].map((key) =>
    fields({ [key]: z.string().optional() }),
  );
  const refusals = [
    [
      tagged('type', 'a', 'b'),
      tagged('kind', 'b', 'a'),
      { type: 'a', id: 1 },
      /as { id: LONG, type: LITERAL\('a'\) }, which no/,
    ],
    [tagged('type', 'a', 'b'), tagged('type', 'b', 'c'), { type: 'a', id: 1 }, /which no member/],
    [card.or(iban), card.or(paypal), { iban: 'x' }, /{ iban: OPTIONAL }, which no member/],
    [card.or(iban), card, { iban: 'x' }, /which no member/],
    [fields({ id: z.int() }), tagged('type', 'a', 'b'), { id: 1 }, /which several members/],
  ];
  for (const [before, today, value, message] of refusals)
    t.throws(() => migrated(before, today, value), { message });
  const kinds = z.union(['b', 'a'].map((tag) => fields({ kind: literal(tag).meta({ aliases: ['type'] }) })));
  t.deepEqual(migrated(tagged('type', 'a', 'b'), kinds, { type: 'a', id: 1 }), { kind: 'a' });
});

test('a list of values may grow', (t) => {
  t.is(migrated(literal(['a', 'b']), literal(['b', true, 'a']), 'b'), 'b');
  t.is(migrated(literal([1, 2]), z.enum({ Two: 2, One: 1 }), 2), 2);
  t.is(migrated(z.null(), z.string().nullable(), null), null);
  t.is(migrated(z.enum(['a', 'b']), literal('b'), 'b'), 'b');
  t.throws(() => migrated(z.enum(['a', 'b']), literal('b'), 'a'), {
    message: /the member a, which today's type lacks/,
  });
});

test('an intersection reaches into unions and shared fields', (t) => {
  const base = fields({
    id: z.int(),
    kind: z.string(),
    note: z.string().optional(),
    at: fields({ x: z.int() }),
  });
  const schema = base.and(
    z.discriminatedUnion('kind', [
      fields({ kind: literal('a'), note: z.string() }),
      fields({ kind: literal('b'), at: fields({ y: z.int() }) }),
    ]),
  );
  const codec = Types.from(schema).createCodec();
  const values = [
    { id: 1, kind: 'a', note: '', at: { x: 1 } },
    { id: 2, kind: 'b', at: { x: 1, y: 2 } },
  ];
  for (const value of values) t.deepEqual(roundTrip(codec, schema.parse(value)), value);
  t.is(
    t
      .throws(() => codec.encode({ id: 1, kind: 'a', at: { x: 1 } }))
      .path.split('.')
      .at(-1),
    'note',
  );
});

test('a nullable schema that contains itself as an optional field has JSON', (t) => {
  const list = z.lazy(() => fields({ next: list.optional() }).nullable());
  const json = new JsonConverter(Types.from(list));
  for (const value of [null, { next: { next: null } }, { next: {} }])
    t.deepEqual(json.parse(json.stringify(value)), value);
});
