import test from 'ava';
import {
  AvroMessages,
  field,
  migratedFrom,
  pojo,
  readAvroContainer,
  TypeInformation,
  Types,
  writeAvroContainer,
} from 'drey';
import { z } from 'zod';
import { bytesOf, record } from '../avro/samples.js';
import { reads, refuses } from './everywhere.js';
import { configFor, MODES } from './modes.js';
import { Money, MoneySerializer } from './money.js';

const { DOUBLE, INT, INT64, LAZY, LIST, MAP, NULLABLE, OPTIONAL, POJO, STRING, UNION } = Types;

const userV1 = POJO('User', { name: STRING, cents: INT });
const userV2 = POJO('User', { first: STRING, last: STRING, dollars: DOUBLE }).migratedFrom(
  userV1,
  ({ name, cents }) => {
    const [first, last] = name.split(' ');
    return { first, last, dollars: cents / 100 };
  },
);
const [storedAnn, ann] = [
  { name: 'Ann Lee', cents: 250 },
  { first: 'Ann', last: 'Lee', dollars: 2.5 },
];
const dollars = DOUBLE.migratedFrom(DOUBLE, (cents) => cents / 100);

test('whatever the earlier type could read goes through the function', async (t) => {
  await reads(t, userV1, userV2, storedAnn, ann);
  await reads(
    t,
    POJO('User', { name: STRING, cents: Types.SHORT, gone: INT }),
    userV2,
    { ...storedAnn, gone: 1 },
    ann,
  );
  await reads(t, Types.GENERIC(), userV2, storedAnn, ann);
  await reads(t, Types.GENERIC(), LIST(UNION(userV2, INT)), [storedAnn, 1], [ann, 1]);
  await reads(t, userV2, userV2, ann, ann);
  await refuses(t, POJO('User', { name: STRING }), userV2, { name: 'Ann Lee' }, /no such field/);
});

test('it chains', async (t) => {
  const userV3 = POJO('Customer', { initials: STRING }).migratedFrom(userV2, ({ first, last }) => ({
    initials: first[0] + last[0],
  }));
  await reads(t, userV1, userV3, storedAnn, { initials: 'AL' });
  await reads(t, userV2, userV3, ann, { initials: 'AL' });
});

const PLACES = {
  root: [(type) => type, (value) => value],
  list: [LIST, (value) => [value]],
  nullable: [NULLABLE, (value) => value],
  key: [(type) => MAP(type, INT), (value) => new Map([[value, 1]])],
  member: [(type) => UNION(STRING, type), (value) => value],
  lazy: [(type) => LAZY(() => type), (value) => value],
  mapped: [
    (type) => Types.MAPPED('Wrapped', type, { to: ([item]) => item, from: (item) => [item] }),
    (value) => [value],
  ],
};

for (const [place, [around, wrap]] of Object.entries(PLACES)) {
  test(`a change of meaning is a new version, and is converted once: ${place}`, async (t) => {
    t.not(around(dollars).createCodec().fingerprint, around(DOUBLE).createCodec().fingerprint);
    await reads(t, around(DOUBLE), around(dollars), wrap(250), wrap(2.5));
    const widened = (type, n) => POJO('Sale', { price: around(type), n });
    await reads(
      t,
      widened(dollars, INT),
      widened(dollars, INT64),
      { price: wrap(2.5), n: 1 },
      { price: wrap(2.5), n: 1n },
    );
    await refuses(t, around(dollars), around(DOUBLE), wrap(2.5), /migratedFrom/);
  });
}

test('a migrated type may be wrapped later, and changed by the rules', async (t) => {
  await reads(t, dollars, NULLABLE(dollars), 2.5, 2.5);
  await reads(t, dollars, UNION(STRING, dollars), 2.5, 2.5);
  await reads(
    t,
    dollars,
    NULLABLE(DOUBLE).migratedFrom(DOUBLE, (cents) => cents / 100),
    2.5,
    2.5,
  );
  await refuses(t, NULLABLE(dollars), dollars, 2.5, /may hold null/, { expected: 2.5 });
  const orZero = DOUBLE.migratedFrom(NULLABLE(dollars), (value) => value ?? 0);
  await reads(t, NULLABLE(dollars), orZero, null, 0);
  await reads(t, NULLABLE(DOUBLE), orZero, 250, 2.5);
  await reads(t, orZero, orZero, 2.5, 2.5);
  const doubled = NULLABLE(dollars).migratedFrom(NULLABLE(dollars), (value) => value && value * 2);
  await reads(t, dollars, doubled, 2.5, 5);
  await reads(t, doubled, doubled, 2.5, 2.5);
  const sale = (price, options = {}) => POJO('Sale', { price }, options);
  await reads(t, sale(OPTIONAL(DOUBLE)), sale(dollars, { defaults: { price: 9 } }), {}, { price: 9 });
  await reads(
    t,
    sale(OPTIONAL(DOUBLE)),
    sale(
      DOUBLE.migratedFrom(OPTIONAL(DOUBLE), (cents) => cents ?? -1),
      { defaults: { price: 9 } },
    ),
    {},
    { price: -1 },
  );
});

test('a recursive type migrates as a whole, or at each level', async (t) => {
  const before = POJO('Tree', { n: INT, kids: LIST(LAZY(() => before)) });
  const stored = { n: 1, kids: [{ n: 2, kids: [] }] };
  const expected = { n: 10, kids: [{ n: 20, kids: [] }] };
  const scale = ({ n, kids }) => ({ n: n * 10, kids: kids.map(scale) });
  const whole = POJO('Tree', { n: INT, kids: LIST(LAZY(() => whole)) }).migratedFrom(before, scale);
  await reads(t, before, whole, stored, expected);
  const level = POJO('Tree', { n: INT, kids: LIST(LAZY(() => each)) });
  const each = POJO('Tree', { n: INT, kids: LIST(LAZY(() => each)) }).migratedFrom(level, (tree) => ({
    ...tree,
    n: tree.n * 10,
  }));
  await reads(t, before, each, stored, expected);
});

test('the result is checked, and a failure names the place', async (t) => {
  const migrating = (migrate) => LIST(POJO('User', { id: INT }).migratedFrom(STRING, migrate));
  await reads(
    t,
    LIST(STRING),
    migrating((id) => ({ id })),
    ['7'],
    /\.id: expected .*, got '7'\. Correct the function that migratedFrom/,
  );
  await reads(
    t,
    LIST(STRING),
    migrating(async () => ({ id: 7 })),
    ['7'],
    /got an instance of Promise/,
  );
  await reads(
    t,
    LIST(STRING),
    migrating(JSON.parse),
    ['{'],
    /\[0\]: expected a value from migratedFrom, got SyntaxError/,
  );
});

test('a codec needs no history for the earlier types, at any depth', (t) => {
  const order = (user, price) => POJO('Order', { user, prices: LIST(price) });
  for (const config of MODES.map(configFor)) {
    const today = order(userV2, dollars).createCodec({ config });
    for (const [user, storedUser] of [
      [userV1, storedAnn],
      [userV2, ann],
    ]) {
      for (const [price, storedPrice] of [
        [DOUBLE, 250],
        [dollars, 2.5],
      ]) {
        const bytes = order(user, price)
          .createCodec({ config })
          .encode({ user: storedUser, prices: [storedPrice] });
        t.deepEqual(today.decode(bytes), { user: ann, prices: [2.5] });
      }
    }
  }
});

test('a decorated class says the same', async (t) => {
  const Before = class Price {
    cents = 250;
  };
  const before = POJO(Before, { cents: INT });
  @migratedFrom(POJO('Price', { cents: INT }), ({ cents }) =>
    Object.assign(new Price(), { dollars: cents / 100 }),
  )
  @pojo({ removed: ['note'] })
  class Price {
    @field(DOUBLE) dollars = 2.5;
  }
  const today = TypeInformation.of(Price);
  await reads(t, before, today, new Before(), new Price());
  await reads(t, today, today, new Price(), new Price());
  for (const config of MODES.map(configFor))
    t.deepEqual(
      today.createCodec({ config }).decode(before.createCodec({ config }).encode(new Before())),
      new Price(),
    );
});

test('each subclass migrates by its own function, and must have one', async (t) => {
  const release = (factor, dogMigrates = true) => {
    class Animal {
      weight = factor;
    }
    class Dog extends Animal {}
    const migrated = (type, Class) =>
      factor === 1
        ? type
        : type.migratedFrom(POJO(Class.name, { weight: INT }), ({ weight }) =>
            Object.assign(new Class(), { weight: weight * factor }),
          );
    const animals = migrated(POJO(Animal, { weight: INT }, { subclasses: () => [dogs] }), Animal);
    const plainDogs = POJO(Dog, {}, { extends: animals });
    const dogs = dogMigrates ? migrated(plainDogs, Dog) : plainDogs;
    return { type: LIST(animals), plainDogs, Dog, pets: [new Animal(), new Dog()] };
  };
  const [before, today, forgetful] = [release(1), release(1000), release(1000, false)];
  const registering = (reader) => (config, isReader) =>
    config.registerPojoType((isReader ? reader : before).Dog);
  await reads(t, before.type, today.type, before.pets, today.pets, registering(today));
  await refuses(t, before.type, forgetful.type, before.pets, /Give Dog a migratedFrom of its own/, {
    configure: registering(forgetful),
  });
  t.throws(() => forgetful.plainDogs.createCodec(), { message: /expected a migratedFrom of its own/ });
});

test('zod types and custom serializers have earlier versions too', async (t) => {
  const before = Types.from(z.object({ status: z.string() }));
  const today = Types.from(z.object({ status: z.enum(['new', 'paid']) })).migratedFrom(
    before,
    ({ status }) => ({ status: status.toLowerCase() }),
  );
  await reads(t, before, today, { status: 'PAID' }, { status: 'paid' });
  const money = Types.CUSTOM(MoneySerializer);
  await reads(
    t,
    INT,
    money.migratedFrom(INT, (cents) => new Money(cents)),
    5,
    new Money(5),
  );
  await reads(
    t,
    money,
    INT.migratedFrom(money, ({ cents }) => cents),
    new Money(5),
    5,
  );
});

test("another program's Avro file predates every migration, unless its schema came from today's type", async (t) => {
  const sales = POJO('Sale', { price: dollars });
  const read = async (type) =>
    readAvroContainer(await bytesOf(writeAvroContainer([{ price: 250 }], type)), sales).toArray();
  t.deepEqual(await read(Types.AVRO(record('Sale', { price: 'double' }))), [{ price: 2.5 }]);
  const { schema } = await readAvroContainer(await bytesOf(writeAvroContainer([], sales))).header();
  t.deepEqual(await read(Types.AVRO(schema)), [{ price: 250 }]);
});

test('Avro messages know the earlier type, refuse one that they cannot tell from it, and cut no tuple short', (t) => {
  t.deepEqual(new AvroMessages(userV2).decode(new AvroMessages(userV1).encode(storedAnn)), ann);
  t.deepEqual(new AvroMessages(LIST(userV2)).decode(new AvroMessages(LIST(userV1)).encode([storedAnn])), [
    ann,
  ]);
  t.throws(() => new AvroMessages(POJO('Sale', { price: dollars })), { message: /one fingerprint/ });
  t.throws(() => new AvroMessages(Types.TUPLE(INT), { writtenWith: [Types.TUPLE(INT, INT)] }), {
    message: /stored with 2 fields/,
  });
});
