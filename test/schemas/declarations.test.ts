import { type } from 'arktype';
import test from 'ava';
import { JsonConverter, Types } from 'drey';
import { z } from 'zod';

const text = { type: 'string' };
const migrated = (before, today, value) =>
  Types.from(today)
    .createCodec()
    .decodeAll(Types.from(before).createCodec().encodeAll([value]))[0];
const asJsonSchema = (schema) => JSON.parse(JSON.stringify(z.toJSONSchema(schema, { reused: 'ref' })));
const inBothForms = (schema) => [schema, asJsonSchema(schema)];

test('an alias is found inside unions, references and lazy schemas', (t) => {
  const renamed = z.string().meta({ aliases: ['nick'] });
  const names = [
    renamed.nullable(),
    renamed.or(z.int()),
    z.lazy(() => renamed).optional(),
    renamed.and(z.string()),
    renamed.min(1).describe('A name'),
  ];
  const referred = {
    properties: { name: { $ref: '#/$defs/name' } },
    $defs: { name: { allOf: [{ ...text, aliases: ['nick'] }] } },
  };
  for (const today of [...names.flatMap((name) => inBothForms(z.object({ name }))), referred])
    t.deepEqual(migrated(z.object({ nick: z.string() }), today, { nick: 'ann' }), { name: 'ann' });
});

test('a default is found wherever the schema applies it', (t) => {
  const limit = z.number().nullable();
  const limits = [
    limit.prefault(3),
    z.string().default('3').transform(Number).pipe(limit),
    z.lazy(() => limit.default(3)),
    z.union([limit.default(3), z.string()]),
  ];
  const schemas = [
    ...limits.map((each) => z.object({ limit: each })),
    type({ limit: 'number | null = 3' }),
    {
      properties: { limit: { $ref: '#/$defs/limit' } },
      required: ['limit'],
      $defs: { limit: { type: ['number', 'null'], default: 3 } },
    },
  ];
  for (const today of schemas) t.deepEqual(migrated(z.object({}), today, {}), { limit: 3 });
});

test('removed is found on an object and on its wrappers', (t) => {
  const before = z.object({ user: z.object({ nick: z.string() }) });
  const user = z.object({ email: z.string().optional() });
  t.throws(() => migrated(before, z.object({ user }), { user: { nick: 'ann' } }), { message: /removed/ });
  for (const each of [
    user.meta({ removed: ['nick'] }).nullable(),
    user.optional().meta({ removed: ['nick'] }),
  ]) {
    for (const today of inBothForms(z.object({ user: each })))
      t.deepEqual(migrated(before, today, { user: { nick: 'ann' } }), { user: {} });
  }
});

test('JSON that has a removed field is still read', (t) => {
  const user = z.object({ id: z.int() }).meta({ removed: ['nick'] });
  for (const schema of [user, z.union([z.object({ name: z.string() }), user])])
    t.deepEqual(new JsonConverter(Types.from(schema)).parse('{"id":1,"nick":"ann"}'), { id: 1 });
});

test('otherwise is found on an enum and on its wrappers, and holds in JSON', (t) => {
  const status = z.enum(['NEW', 'OTHER']);
  const declared = [status, status.nullable(), z.literal(['NEW', 'OTHER']), z.literal('OTHER')].map((each) =>
    each.meta({ otherwise: 'OTHER' }),
  );
  for (const today of declared.flatMap(inBothForms)) {
    t.is(migrated(z.enum(['PAID', 'OTHER']), today, 'PAID'), 'OTHER');
    t.is(new JsonConverter(Types.from(today)).parse('"PAID"'), 'OTHER');
    t.throws(() => new JsonConverter(Types.from(today)).parse('true'), { name: 'DeserializationError' });
  }
});

test("an enum's otherwise does not take what another member of its union holds", (t) => {
  const json = new JsonConverter(Types.UNION(Types.ENUM(['A', 'OTHER'], { otherwise: 'OTHER' }), Types.DATE));
  t.deepEqual(['"1970-01-01T00:00:00.000Z"', '"1970-01-01"', '"B"'].map(json.parse), [
    new Date(0),
    new Date(0),
    'OTHER',
  ]);
});

test('migratedFrom works at any depth of a zod schema', (t) => {
  const cents = z.int();
  const dollars = z.number().meta({ migratedFrom: [cents, (count) => count / 100] });
  const codec = Types.from(z.object({ prices: z.array(dollars.nullable()) })).createCodec();
  const bytes = Types.from(z.object({ prices: z.array(cents.nullable()) }))
    .createCodec()
    .encode({ prices: [150, null] });
  t.deepEqual(codec.decode(bytes), { prices: [1.5, null] });
});

test('declarations are checked as Types.POJO checks them', (t) => {
  const cases = [
    [
      z.object({ name: z.string().meta({ aliases: 'nick' }) }),
      /^Object\.name, aliases: expected an array of names, got 'nick'/,
    ],
    [
      z.object({ name: z.string().meta({ aliases: ['nick'] }), nick: z.string() }),
      /its alias 'nick' also stands for the field nick/,
    ],
    [z.object({ name: z.string() }).meta({ removed: ['name'] }), /'name' is listed as removed/],
    [z.object({ name: z.string() }).meta({ removed: 'nick' }), /removed: expected an array of names/],
    [z.object({ name: z.string().meta({ removed: ['nick'] }) }), /Move removed to the object/],
    [z.enum(['A', 'B']).meta({ otherwise: 'C' }), /otherwise: expected a member of the enum, got 'C'/],
    [z.string().meta({ otherwise: 'C' }), /Move otherwise to the enum/],
  ];
  for (const [schema, message] of cases)
    for (const each of inBothForms(schema))
      t.throws(() => Types.from(each), { name: 'TypeDeclarationError', message });
});

test('z.instanceof keeps its class through refinements and descriptions', (t) => {
  const bytes = z.instanceof(Uint8Array);
  for (const schema of [bytes.refine(Boolean), bytes.describe('A photo').meta({ aliases: ['image'] })])
    t.is(String(Types.from(schema)), 'BYTES');
});
