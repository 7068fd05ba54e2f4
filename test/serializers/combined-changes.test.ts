// Declarations of change, combined with wrappers, open objects and schemas.
import test from 'ava';
import { JsonConverter, SerializationError, Types } from 'drey';
import { z } from 'zod';
import { reads } from './everywhere.js';

const { DOUBLE, ENUM, INT, MAPPED, NULLABLE, OPTIONAL, POJO, STRING, UNION } = Types;
const dollars = DOUBLE.migratedFrom(DOUBLE, (cents) => cents / 100);
const open = (fields, rest, options = {}) => POJO('Open', { id: INT, ...fields }, { rest, ...options });

test('a chain of migratedFrom goes on through a nullable, a union and a mapped type', async (t) => {
  const wrappers = [
    NULLABLE(dollars),
    UNION(dollars, STRING),
    MAPPED('Amount', dollars, { to: Number, from: String }),
  ];
  for (const wrapper of wrappers) {
    const withTip = DOUBLE.migratedFrom(wrapper as never, (amount) => Number(amount) + 1);
    t.not(withTip.createCodec().fingerprint, dollars.createCodec().fingerprint);
    await reads(t, DOUBLE, withTip, 250, 3.5);
    await reads(t, dollars, withTip, 2.5, 3.5);
    await reads(t, withTip, NULLABLE(withTip), 3.5, 3.5);
  }
  const withTip = DOUBLE.migratedFrom(NULLABLE(dollars), (amount) => amount! + 1);
  await reads(t, NULLABLE(dollars), NULLABLE(withTip), 2.5, 3.5);
});

test('a type that is migrated from itself says so', (t) => {
  const itself = DOUBLE.migratedFrom(
    Types.LAZY(() => itself),
    Number,
  );
  t.throws(() => itself.createCodec().encode(1), {
    message: /expected an earlier type, got the type itself/,
  });
});

test('a property that becomes a field is converted exactly once', async (t) => {
  const today = open({ tip: OPTIONAL(dollars) }, dollars);
  const converted = { id: 1, tip: 2.5, tax: 1 };
  await reads(t, open({}, DOUBLE), today, { id: 1, tip: 250, tax: 100 }, converted);
  await reads(t, open({}, dollars), today, converted, converted);
});

test("a property that becomes a field is refused if today's rest would alter it", async (t) => {
  const pair = POJO('Pair', { a: INT, b: OPTIONAL(INT) });
  const changes = [
    [DOUBLE, dollars, 250],
    [ENUM(['a', 'b']), ENUM(['a'], { otherwise: 'a' }), 'b'],
    [pair, POJO('Pair', { a: INT }, { removed: ['b'] }), { a: 1, b: 2 }],
  ] as const;
  for (const [stored, rest, value] of changes) {
    const [before, today] = [open({}, stored), open({ taken: OPTIONAL(stored as never) }, rest)];
    await reads(t, before, today, { id: 1, taken: value }, /Convert the whole object with migratedFrom/);
    await reads(t, before, today, { id: 1 }, { id: 1 });
  }
});

test('a property does not become a field of another named type', async (t) => {
  const [order, user] = ['Order', 'User'].map((name) => POJO(name, { id: INT }));
  const today = open({ owner: OPTIONAL(user) }, order);
  await reads(
    t,
    open({}, order),
    today,
    { id: 1, owner: { id: 2 } },
    /stored as Order, but today it is User/,
  );
});

test("a renamed field does not overwrite a stored property that has the field's new name", async (t) => {
  const before = open({ nick: STRING }, STRING);
  const today = open({ name: STRING }, STRING, { aliases: { name: ['nick'] } });
  const both = { id: 1, nick: 'ann', name: 'Ann Lee' };
  await reads(t, before, today, both, /also a property name/);
  await reads(t, today, before, both, /also a property nick/);
  await reads(t, before, today, { id: 1, nick: 'ann' }, { id: 1, name: 'ann' });
});

test('JSON refuses to write a property that it would read back as a field', (t) => {
  const json = new JsonConverter(open({ name: OPTIONAL(STRING) }, STRING, { aliases: { name: ['nick'] } }));
  t.throws(() => json.stringify({ id: 1, nick: 'ann' } as never), {
    instanceOf: SerializationError,
    message: /the property nick, which would be read as the missing field name/,
  });
  for (const value of [{ id: 1 }, { id: 1, name: 'Ann', nick: 'ann' }])
    t.deepEqual(json.parse(json.stringify(value as never)), value);
});

test("the name of a schema's type also holds for its earlier versions", async (t) => {
  const first = z.object({ price: z.number() });
  const second = first.meta({ migratedFrom: [first, ({ price }) => ({ price: price / 100 })] });
  const [before, today] = [first, second].map((schema) => Types.from(schema, { name: 'Order' }));
  await reads(t, before, today, { price: 250 }, { price: 2.5 });
  t.deepEqual(today.createCodec().decode(before.createCodec().encode({ price: 250 })), { price: 2.5 });
});
