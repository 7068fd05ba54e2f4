import 'reflect-metadata';
import test from 'ava';
import { Transform, Type } from 'class-transformer';
import { JsonConverter, SerializationError, Types, TypeSerializer } from 'drey';
import { configFor, roundTrip } from './modes.js';

const { BYTES, DATE, DOUBLE, FLOAT, GENERIC, INT, MAP, NULLABLE, POJO, SET, STRING, UNION } = Types;

/** Each way to carry a described object, after it has carried a good one. */
function refusedEverywhere(t, fields, good, bad, message) {
  const type = POJO('Box', fields);
  const [pojo, avro] = ['pojo', 'avro'].map((mode) => type.createSerializer(configFor(mode)));
  const ways = [
    (value) => pojo.encode(value),
    (value) => pojo.copy(value),
    (value) => avro.encode(value),
    new JsonConverter(type).stringify,
  ];
  for (const carry of ways) {
    carry(good);
    t.throws(() => carry(bad), { instanceOf: SerializationError, message });
  }
}

test('an undescribed field cannot hide behind a missing generic one', (t) => {
  for (const type of [GENERIC(), NULLABLE(GENERIC()), UNION(INT, GENERIC())])
    refusedEverywhere(
      t,
      { a: type },
      { a: 1 },
      { b: 1 },
      /^Box\.b: expected only the fields that Box describes/,
    );
});

test('keys that FLOAT would merge are refused', (t) => {
  const message =
    'Box.a: expected keys that differ as 32-bit floats, got 0.10000000001, which rounds to an earlier one. Use Types.DOUBLE, or round the keys with Math.fround.';
  const keys = [0.1, 0.10000000001];
  refusedEverywhere(t, { a: SET(FLOAT) }, { a: new Set([0.1, 0.2]) }, { a: new Set(keys) }, message);
  const entries = new Map(keys.map((key) => [key, 1]));
  refusedEverywhere(
    t,
    { a: MAP(NULLABLE(FLOAT), INT) },
    { a: new Map([[null, 1]]) },
    { a: entries },
    message,
  );
  t.deepEqual(roundTrip(SET(UNION(FLOAT, DOUBLE)).createSerializer(), new Set(keys)), new Set(keys));
});

test('a property added to a Date, a Set or a Map is refused', (t) => {
  for (const [type, Class] of [
    [DATE, Date],
    [SET(INT), Set],
    [MAP(INT, INT), Map],
  ]) {
    const message = new RegExp(`^Box.a: .* got an instance of ${Class.name} with the added property 'zone'`);
    refusedEverywhere(
      t,
      { a: type },
      { a: new Class() },
      { a: Object.assign(new Class(), { zone: 1 }) },
      message,
    );
  }
});

test('a subclass of Uint8Array other than Buffer is refused', (t) => {
  class Key extends Uint8Array {}
  refusedEverywhere(t, { a: BYTES }, { a: Buffer.of(1) }, { a: new Key(1) }, /got an instance of Key/);
});

test('an immutable custom member does not claim every value of a union', (t) => {
  class Cents extends TypeSerializer {
    isImmutable = true;
    serialize(cents, output) {
      output.writeInt(cents);
    }
    deserialize(input) {
      return input.readInt();
    }
  }
  t.is(roundTrip(UNION(Types.CUSTOM(Cents), STRING).createSerializer(), 'free'), 'free');
});

test('a Map that looks like the JSON tag of undefined stays a Map', (t) => {
  const json = new JsonConverter(Types.OPTIONAL(NULLABLE(MAP(STRING, STRING))));
  const map = new Map([
    ['$type', 'undefined'],
    ['$value', ''],
  ]);
  t.deepEqual(json.parse(json.stringify(map)), map);
});

test('a property added to the Date of a DTO is refused, whatever its decorators', (t) => {
  for (const decorate of [Type(() => Date), Transform(({ value }) => value)]) {
    class Visit {
      at = Object.assign(new Date(0), { zone: 'CET' });
    }
    decorate(Visit.prototype, 'at');
    t.throws(() => Types.JSON(Visit).createSerializer().encode(new Visit()), {
      message: /^Visit.at: .* the added property 'zone'/,
    });
  }
});

test('a migration does not merge keys', (t) => {
  const before = GENERIC().createSerializer();
  const bytes = before.encode(new Set([1, 1n]));
  const { reader } = SET(Types.INT64).createSerializer().resolveCompatibility(before.snapshot());
  t.throws(() => reader.decode(bytes), { name: 'DeserializationError', message: /two that become one/ });
});
