import { Type } from '@sinclair/typebox';
import { type } from 'arktype';
import test from 'ava';
import { jsonSchemaOf, Types } from 'drey';
import { z } from 'zod';
import { configFor, MODES, roundTrip } from '../serializers/modes.js';

function carries(t, schema, values, refused) {
  const described = Types.from(schema);
  for (const mode of MODES)
    for (const value of values)
      t.deepEqual(roundTrip(described.createCodec({ config: configFor(mode) }), value), value);
  t.throws(() => described.createCodec().encode(refused), { name: 'SerializationError' });
}

test('TypeBox', (t) => {
  const node = Type.Recursive((self) => Type.Object({ id: Type.Integer(), children: Type.Array(self) }));
  const schema = Type.Intersect([
    Type.Object({
      tree: node,
      at: Type.Date(),
      note: Type.Optional(Type.Union([Type.String(), Type.Null()])),
    }),
    Type.Object({
      pair: Type.Tuple([Type.BigInt(), Type.Literal('a')]),
      counts: Type.Record(Type.String(), Type.Number()),
      role: Type.Union([Type.Literal('user'), Type.Literal('admin')]),
    }),
  ]);
  const value = {
    tree: { id: 1, children: [{ id: 2, children: [] }] },
    at: new Date(5),
    pair: [1n, 'a'],
    counts: { x: 0.5 },
    role: 'admin',
  };
  carries(t, schema, [value, { ...value, note: null }], { ...value, role: 'root' });
});

test('a Standard JSON Schema', (t) => {
  const schema = type({ name: 'string', 'tags?': 'string[]', size: "number.integer | 'auto'" });
  carries(
    t,
    schema,
    [
      { name: 'a', size: 'auto' },
      { name: 'b', tags: ['c'], size: 1 },
    ],
    { name: 'a', size: 0.5 },
  );
  const without = { '~standard': { version: 1, vendor: 'other', validate: (value) => ({ value }) } };
  t.throws(() => Types.from(without), { message: /one of other that has no JSON Schema/ });
  const valibot = { '~standard': { ...without['~standard'], vendor: 'valibot' } };
  t.throws(() => Types.from(valibot), { message: /toJsonSchema\(schema\).*@valibot\/to-json-schema/ });
});

test('plain JSON Schema, as zod and drey write it', (t) => {
  const shape = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('dot') }),
    z.object({
      kind: z.literal('group'),
      get parts() {
        return z.array(shape);
      },
    }),
  ]);
  const value = { shape: { kind: 'group', parts: [{ kind: 'dot' }] }, name: null };
  const json = JSON.parse(JSON.stringify(z.toJSONSchema(z.object({ shape, name: z.string().nullable() }))));
  carries(t, json, [value], { ...value, more: 1 });
  carries(t, jsonSchemaOf(Types.POJO('User', { name: Types.NULLABLE(Types.STRING) })), [{ name: 'a' }], {
    name: 1,
  });
  const { mistakes } = t.throws(() =>
    Types.from({ properties: { a: { $ref: 'other.json' }, b: { type: 'text' } } }),
  );
  t.regex(mistakes.join('\n'), /^Object\.a: .*other\.json.*\nObject\.b: .*the type 'text'/);
});

test('every type is a Standard Schema', (t) => {
  const orders = Types.POJO('shop.Order', { 'line items': Types.LIST(Types.RECORD(Types.INT)) });
  const { version, vendor, validate } = orders['~standard'];
  t.deepEqual([version, vendor], [1, 'drey']);
  const value = { 'line items': [{ a: 1 }] };
  t.is(validate(value).value, value);
  t.deepEqual(validate({ 'line items': [{}, { a: 0.5 }] }), {
    issues: [{ message: 'Expected a 32-bit integer, got 0.5.', path: ['line items', 1, 'a'] }],
  });
  t.is(Types.from(orders), orders);
});

test('inheritance as OpenAPI writes it', (t) => {
  const pet = {
    $anchor: 'pet',
    properties: { kind: { type: 'string' }, name: { type: 'string' } },
    required: ['kind'],
  };
  const kindOfPet = (kind, properties) => ({
    allOf: [
      { $ref: '#pet' },
      { properties: { kind: { const: kind }, ...properties } },
      { type: 'object', required: ['kind'] },
    ],
  });
  const schema = {
    $defs: { pet },
    oneOf: [kindOfPet('cat', { lives: { type: 'integer' } }), kindOfPet('dog')],
  };
  carries(t, schema, [{ kind: 'cat', name: 'Tom', lives: 9 }, { kind: 'dog' }], { kind: 'dog', lives: 1 });
  for (const broken of [null, { properties: {}, required: true }])
    t.throws(() => Types.from({ properties: { a: broken } }), {
      name: 'TypeDeclarationError',
      message: /^Object\.a: /,
    });
});
