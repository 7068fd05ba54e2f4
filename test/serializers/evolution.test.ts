import test from 'ava';
import {
  BigDecimal,
  DeserializationError,
  ExecutionConfig,
  Instant,
  Row,
  TypeInformation,
  Types,
} from 'drey';
import protobuf from 'protobufjs';
import { configFor, MODES } from './modes.js';
import { Money, MoneySerializer } from './money.js';

const { BYTE, DOUBLE, ENUM, FLOAT, INT, INT64, LIST, LONG, MAP, NULLABLE, OPTIONAL, POJO, STRING, UNION } =
  Types;

const serializerOf = (typeOrSerializer) => typeOrSerializer.createSerializer?.() ?? typeOrSerializer;

/** The verdict, with the value as today's code reads it or else the path and the reason. */
function evolve(before, today, value) {
  const [writer, reader] = [before, today].map(serializerOf);
  const bytes = writer.encode(value);
  const result = reader.resolveCompatibility(writer.snapshot());
  return result.verdict === 'incompatible'
    ? [result.path, result.reason]
    : [result.verdict, (result.reader ?? reader).decode(bytes)];
}

/** A release's own class of that name. */
const classNamed = (name, Parent = class {}) =>
  Object.defineProperty(class extends Parent {}, 'name', { value: name });
const instance = (Class, fields) => Object.assign(new Class(), fields);

for (const from of MODES) {
  for (const to of MODES) {
    test(`fields are added, removed, renamed, widened and reordered from ${from} to ${to} mode`, (t) => {
      const [OldUser, Gone, User] = ['User', 'Gone', 'Customer'].map((name) => classNamed(name));
      const before = POJO(OldUser, {
        id: INT,
        nick: STRING,
        gone: LIST(POJO(Gone, { x: INT })),
        homes: MAP(STRING, POJO('Home', { zip: INT })),
      });
      const today = POJO(
        User,
        {
          homes: MAP(STRING, POJO('Home', { city: NULLABLE(STRING), zip: LONG })),
          name: STRING,
          id: INT64,
          tags: LIST(STRING),
        },
        {
          formerNames: ['User'],
          aliases: { name: ['nick'] },
          defaults: { tags: ['new'] },
          removed: ['gone'],
        },
      );
      const value = instance(OldUser, {
        id: 7,
        nick: 'ann',
        gone: [instance(Gone, { x: 1 })],
        homes: new Map([['main', { zip: 1 }]]),
      });
      t.deepEqual(
        evolve(before.createSerializer(configFor(from)), today.createSerializer(configFor(to)), value),
        [
          'after-migration',
          instance(User, {
            homes: new Map([['main', { city: null, zip: 1 }]]),
            name: 'ann',
            id: 7n,
            tags: ['new'],
          }),
        ],
      );
    });
  }
}

test('some changes leave the bytes as they are', (t) => {
  t.deepEqual(
    evolve(POJO('P', { a: INT, b: STRING }), POJO('P', { b: STRING, a: NULLABLE(INT) }), { a: 1, b: 'x' }),
    ['as-is', { a: 1, b: 'x' }],
  );
  t.deepEqual(evolve(ENUM(['A', 'B']), ENUM(['A', 'B', 'C']), 'B'), ['as-is', 'B']);
  t.deepEqual(evolve(UNION(INT, STRING), UNION(INT, STRING, Types.DATE), 'x'), ['as-is', 'x']);
});

const MIGRATIONS = {
  'reordered enum': [ENUM(['A', 'B']), ENUM(['B', 'A']), 'B', 'B'],
  'renumbered enum': [ENUM({ Low: 1, High: 2 }), ENUM({ Low: 2, High: 3 }), 1, 2],
  'BYTE to DOUBLE': [BYTE, DOUBLE, -3, -3],
  'LONG to BIG_DEC': [LONG, Types.BIG_DEC, 5, new BigDecimal(5n)],
  'DATE to INSTANT': [Types.DATE, Types.INSTANT, new Date(-1), new Instant(-1n, 999_000_000)],
  'typed array': [
    Types.PRIMITIVE_ARRAY(INT),
    Types.PRIMITIVE_ARRAY(LONG),
    Int32Array.of(1),
    BigInt64Array.of(1n),
  ],
  'list layout': [LIST(INT), Types.NULLABLE_LIST(NULLABLE(INT)), [1], [1]],
  'null to undefined': [NULLABLE(INT), OPTIONAL(INT), null, undefined],
  'into a union': [INT, UNION(STRING, INT64), 1, 1n],
  'reordered union': [UNION(INT, STRING), UNION(STRING, INT64), 1, 1n],
  row: [Types.ROW(INT), Types.ROW(INT64), new Row([1], 'DELETE'), new Row([1n], 'DELETE')],
  either: [Types.EITHER(INT, INT), Types.EITHER(INT, INT64), { right: 1 }, { right: 1n }],
  'into generic': [LIST(POJO('P', { a: INT })), Types.GENERIC(), [{ a: 1 }], [{ a: 1 }]],
};

for (const [name, [before, today, value, expected]] of Object.entries(MIGRATIONS)) {
  test(`migrates: ${name}`, (t) => t.deepEqual(evolve(before, today, value), ['after-migration', expected]));
}

test('an incompatible change gives the path and the reason', (t) => {
  const change = (before, today, value) =>
    evolve(POJO('P', { list: LIST(before) }), POJO('P', { list: LIST(today) }), { list: [value] });
  t.deepEqual(change(INT, FLOAT, 1), [
    'P.list[]',
    'stored as INT, but today it is FLOAT, and drey does not convert one to the other by itself. Keep the type, or convert the values with migratedFrom.',
  ]);
  t.deepEqual(change(ENUM(['A', 'B']), ENUM(['A']), 'A'), [
    'P.list[]',
    "stored data may hold the member B, which today's type lacks. Add it to the enum, or give the enum an otherwise.",
  ]);
  t.deepEqual(change(NULLABLE(INT), INT, 1), [
    'P.list[]',
    'stored data may hold null, which INT does not admit. Keep it NULLABLE, or convert it with migratedFrom.',
  ]);
  t.deepEqual(change(Types.TUPLE(INT), Types.TUPLE(INT, INT), [1]), [
    'P.list[]',
    'stored with 1 fields, but today it has 2. Keep its length, or convert it with migratedFrom.',
  ]);
  t.deepEqual(change(POJO('A', {}), POJO('B', {}), {}), [
    'P.list[]',
    "stored as A, but today it is B. If it was renamed, give it the former name 'A'.",
  ]);
  t.deepEqual(change(POJO('A', {}), POJO('A', { n: INT }), {}), [
    'P.list[].n',
    "stored data has no such field. Give the field a default, as in @field(type, { default: 0 }), the defaults option of Types.POJO, zod's .default(0) or a @default tag. You can also make it nullable, list its old name as an alias, or compute it with migratedFrom.",
  ]);
});

test('each record gets its own copy of a default', (t) => {
  const before = POJO('P', {}).createSerializer();
  const { reader } = POJO('P', { tags: LIST(STRING) }, { defaults: { tags: [] } })
    .createSerializer()
    .resolveCompatibility(before.snapshot());
  const [first, second] = reader.decodeAll(before.encodeAll([{}, {}]));
  t.not(first.tags, second.tags);
});

test('a recursive type migrates at every level', (t) => {
  const before = POJO('Tree', { n: INT, kids: LIST(Types.LAZY(() => before)) });
  const today = POJO('Tree', { n: INT64, kids: LIST(Types.LAZY(() => today)) });
  t.deepEqual(evolve(before, today, { n: 1, kids: [{ n: 2, kids: [] }] })[1], {
    n: 1n,
    kids: [{ n: 2n, kids: [] }],
  });
});

test('undescribed generic data is fitted to a POJO, or refused value by value', (t) => {
  const [Old, Today] = [classNamed('Cost'), classNamed('Cost')];
  const today = POJO(Today, { total: INT64, count: INT }, { defaults: { count: 0 }, removed: ['gone'] });
  t.deepEqual(evolve(Types.GENERIC(), today, instance(Old, { total: 5, gone: new (classNamed('Gone'))() })), [
    'after-migration',
    instance(Today, { total: 5n, count: 0 }),
  ]);
  t.throws(() => evolve(Types.GENERIC(), today, instance(Old, { total: 'five' })), {
    instanceOf: DeserializationError,
    message: /^Cost\.total: expected a bigint/,
  });
  t.throws(() => evolve(Types.GENERIC(), today, instance(Old, {})), {
    message: /^Cost\.total: .* stored data has no such field/,
  });
  t.throws(() => evolve(Types.GENERIC(), today, instance(classNamed('Other'), { total: 5 })), {
    message: /expected a stored Cost, got an instance of Other/,
  });
});

test('a POJO becomes generic only if its class is known', (t) => {
  const Cost = classNamed('Cost');
  const value = instance(Cost, { total: 5 });
  t.deepEqual(evolve(POJO(Cost, { total: INT }), Types.GENERIC(Cost), value), ['after-migration', value]);
  t.regex(evolve(POJO(Cost, { total: INT }), Types.GENERIC(), value)[1], /knows no class of that name/);
});

for (const mode of MODES) {
  test(`subclasses registered in another order give the same values in ${mode} mode`, (t) => {
    const Animal = classNamed('Animal');
    const [Dog, Cat] = ['Dog', 'Cat'].map((name) => classNamed(name, Animal));
    const registering = (...classes) => {
      const config = configFor(mode);
      for (const Class of classes) config.registerPojoType(Class);
      return LIST(POJO(Animal, { age: INT })).createSerializer(config);
    };
    const pets = [Dog, Cat, Animal].map((Class, age) => instance(Class, { age }));
    t.deepEqual(evolve(registering(Dog, Cat), registering(Cat, Dog), pets)[1], pets);
    t.deepEqual(evolve(registering(Dog), registering(Dog, Cat), [pets[0]])[1], [pets[0]]);
    t.is(evolve(registering(Dog, Cat), registering(Dog), pets)[0], 'LIST(Animal)[]<Cat>');
  });
}

class WideMoneySerializer extends MoneySerializer {
  override snapshotName = 'MoneySerializer';
  override version = 2;
  override serialize(value, output) {
    output.writeLong(value.cents);
  }
  override deserialize(input) {
    return new Money(input.readLong());
  }
  override deserializeVersion(input) {
    return super.deserialize(input);
  }
}

function withMoney(type, Serializer, mode = 'pojo') {
  const config = configFor(mode);
  config.registerTypeWithKryoSerializer(Money, Serializer);
  return type.createSerializer(config);
}

for (const mode of MODES) {
  test(`a custom serializer reads its earlier versions inside ${mode} mode`, (t) => {
    const bill = (Serializer) =>
      withMoney(
        POJO('Bill', {
          registered: TypeInformation.of(Money),
          explicit: Types.CUSTOM(Serializer),
          any: Types.GENERIC(),
        }),
        Serializer,
        mode,
      );
    const [verdict, value] = evolve(bill(MoneySerializer), bill(WideMoneySerializer), {
      registered: new Money(1),
      explicit: new Money(2),
      any: [new Money(3)],
    });
    t.deepEqual(
      [verdict, value.registered.cents, value.explicit.cents, value.any[0].cents],
      ['after-migration', 1, 2, 3],
    );
  });
}

test('a custom serializer alone has versions too', (t) => {
  class Forgetful extends WideMoneySerializer {
    override deserializeVersion = undefined;
  }
  t.is(evolve(new MoneySerializer(), new WideMoneySerializer(), new Money(4))[1].cents, 4);
  t.regex(evolve(new MoneySerializer(), new Forgetful(), new Money(4))[1], /Implement deserializeVersion/);
  t.regex(
    evolve(new WideMoneySerializer(), new MoneySerializer(), new Money(4))[1],
    /stored by version 2 of MoneySerializer, but today's is 1/,
  );
});

test('data needs the custom serializer that wrote it', (t) => {
  for (const type of [TypeInformation.of(Money), Types.GENERIC()]) {
    t.regex(
      evolve(withMoney(type, MoneySerializer), type.createSerializer(new ExecutionConfig()), new Money(1))[1],
      /stored by MoneySerializer, which alone can read it/,
    );
  }
});

test('a damaged snapshot is an error, never a verdict', (t) => {
  const serializer = POJO('P', { a: INT }).createSerializer();
  const snapshot = serializer.snapshot();
  for (let place = 0; place < snapshot.length; place++) {
    for (const damaged of [snapshot.with(place, snapshot[place] ^ 1), snapshot.subarray(0, place)]) {
      t.throws(() => serializer.resolveCompatibility(damaged), {
        instanceOf: DeserializationError,
        message: /^snapshot: /,
      });
    }
  }
});

test('a member with a registered serializer keeps its place in a union', (t) => {
  const config = new ExecutionConfig().registerTypeWithKryoSerializer(Money, MoneySerializer);
  const [money, value] = [TypeInformation.of(Money), new Money(1, 'EUR')];
  const before = UNION(STRING, money).createSerializer(config);
  t.deepEqual(evolve(before, before, value), ['as-is', value]);
  t.deepEqual(evolve(before, UNION(INT, STRING, money).createSerializer(config), value), [
    'after-migration',
    value,
  ]);
});

test('a generic member keeps its place in a union', (t) => {
  class Label {
    text = 'a';
  }
  const type = UNION(POJO('Point', { x: INT }), Types.GENERIC(Label));
  t.deepEqual(evolve(type, type, new Label()), ['as-is', new Label()]);
});

test('Protobuf messages in a union are not taken for each other', (t) => {
  const load = (fields = '') => {
    const { root } = protobuf.parse(
      `syntax = "proto3"; message Paid { int32 cents = 1; ${fields} } message Sent { int32 parcel = 1; ${fields} }`,
    );
    return ['Paid', 'Sent'].map((name) => Types.PROTOBUF(root.lookupType(name)));
  };
  const spread = ([verdict, message]) => [verdict, { ...message }];
  const [paid, sent] = load();
  const before = UNION(paid, sent);
  t.deepEqual(spread(evolve(before, before, { parcel: 7 })), ['as-is', { parcel: 7 }]);
  const reordered = UNION(...load('bool late = 2;').reverse());
  t.deepEqual(spread(evolve(before, reordered, { parcel: 7 })), [
    'after-migration',
    { parcel: 7, late: false },
  ]);
  t.regex(evolve(before, UNION(paid), { parcel: 7 })[1], /no member of today's union can hold/);
});

test('DTOs in a union are not taken for each other', (t) => {
  class Paid {}
  class Sent {}
  const type = UNION(Types.JSON(Paid), Types.JSON(Sent));
  t.deepEqual(evolve(type, type, new Sent()), ['as-is', new Sent()]);
});

test('a stored value that does not fit keeps its path in a batch', (t) => {
  const before = Types.GENERIC().createSerializer();
  const bytes = before.encodeAll([{ x: 'one' }]);
  const { reader } = POJO('Point', { x: INT }).createSerializer().resolveCompatibility(before.snapshot());
  t.is(t.throws(() => reader.decodeAll(bytes), { instanceOf: DeserializationError }).path, 'values[0].x');
});
