import test from 'ava';
import { DeserializationError, SerializationError, TypeSerializer, Types } from 'drey';
import { configFor, MODES, roundTrip } from './modes.js';

const refuses = (t, type, hex, message) =>
  t.throws(() => type.createSerializer().decode(Buffer.from(hex, 'hex')), {
    instanceOf: DeserializationError,
    message,
  });

const person = Types.POJO('Person', { age: Types.INT, name: Types.STRING });
const link = Types.POJO('Link', { next: Types.NULLABLE(Types.LAZY(() => link)) });
const chainOf = (length) => Array.from({ length }).reduce((next) => ({ next }), null);

test('bad bytes name the field and what was wrong', (t) => {
  refuses(
    t,
    person,
    '02000000',
    'Person.age: expected at least 6 bytes, got 4. The input is cut short, or was written with another type or config.',
  );
  refuses(
    t,
    person,
    '0201000261',
    'Person.age: expected a value, got null. Describe it with Types.NULLABLE.',
  );
  refuses(
    t,
    person,
    '020700000001',
    'Person.age: expected a null flag (0 or 1), got 7. The bytes are damaged, or were written with another type or config.',
  );
  refuses(
    t,
    person,
    '020000000001000961',
    /^Person\.name: expected a string, got bytes that do not hold the 8 characters announced/,
  );
  refuses(t, Types.INT, '0000000100', /^value: expected the input to end after 4 bytes, got 1 more/);
});

test('values that JavaScript cannot hold are refused', (t) => {
  refuses(
    t,
    Types.LONG,
    '0020000000000001',
    'LONG: expected a safe integer, got 9007199254740993. Read it as Types.INT64, which gives a bigint.',
  );
  refuses(t, Types.DATE, '7000000000000000', /within the range of a Date/);
  refuses(t, Types.STRING, '02ffff7f', /expected a string/);
  refuses(t, Types.LOCAL_DATE, '000007e7021e', /LocalDate\.day/);
});

test('a huge count allocates nothing', (t) => {
  const types = [
    Types.BYTES,
    Types.BIG_INT,
    Types.LIST(Types.DOUBLE),
    Types.LIST(person),
    Types.SET(Types.INT),
    Types.PRIMITIVE_ARRAY(Types.INT),
  ];
  for (const type of types) refuses(t, type, '7fffffff00', /expected at least \d+ bytes, got 5/);
  t.throws(() => person.createSerializer().decodeAll(Buffer.from('7fffffff', 'hex')), {
    instanceOf: DeserializationError,
  });
});

test('elements that take no bytes are limited alike on both sides', (t) => {
  class Nothing extends TypeSerializer<null> {
    serialize() {}
    deserialize() {
      return null;
    }
  }
  const type = Types.LIST(Types.CUSTOM(Nothing));
  t.deepEqual(roundTrip(type.createSerializer(), [null, null]), [null, null]);
  refuses(t, type, '7fffffff', /at most 1000000 elements that take no bytes/);
  t.throws(() => type.createSerializer().encode(new Array(1_000_001).fill(null)), {
    instanceOf: SerializationError,
  });
});

test('nesting works up to its limit, and is refused past it', (t) => {
  const serializer = link.createSerializer();
  t.is(JSON.stringify(serializer.copy(roundTrip(serializer, chainOf(1000)))), JSON.stringify(chainOf(1000)));
  const cycle = { next: null };
  cycle.next = cycle;
  for (const method of ['encode', 'copy'])
    t.throws(() => serializer[method](cycle), {
      instanceOf: SerializationError,
      message: /at most 1000 levels/,
    });
  refuses(t, link, '0200'.repeat(100_000), /at most 1000 levels/);
});

test('what is not bytes is refused', (t) => {
  t.throws(() => person.createSerializer().decode(new ArrayBuffer(4)), {
    instanceOf: DeserializationError,
    message: /Wrap an ArrayBuffer/,
  });
});

for (const mode of MODES) {
  test(`a value of 100 MB works in ${mode} mode`, (t) => {
    const serializer = Types.POJO('Big', {
      text: Types.STRING,
      wide: Types.STRING,
      bytes: Types.BYTES,
    }).createSerializer(configFor(mode));
    const value = { text: 'x'.repeat(40e6), wide: '中é'.repeat(2e6), bytes: new Uint8Array(50e6).fill(7) };
    const { text, wide, bytes } = roundTrip(serializer, value);
    t.true(text === value.text && wide === value.wide && Buffer.compare(bytes, value.bytes) === 0);
  });
}
