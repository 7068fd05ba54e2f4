import test from 'ava';
import { DeserializationError, SerializationError, TypeSerializer, Types } from 'drey';
import { avroMode, everything, everyValue, fromHex, hex, Point, points, SAMPLES } from './samples.js';

const holding = (type, config = avroMode()) => Types.POJO('Box', { value: type }).createSerializer(config);

for (const [name, [type, ...values]] of Object.entries(SAMPLES)) {
  test(`${name} comes back exactly`, (t) => {
    const serializer = holding(type);
    for (const value of values) {
      t.deepEqual(serializer.decode(serializer.encode({ value })), { value });
      t.deepEqual(serializer.copy({ value }), { value });
    }
  });
}

test('records of every type come back from a batch', (t) => {
  const serializer = everything.createSerializer(avroMode());
  t.is(serializer.kind, 'avro');
  t.deepEqual(serializer.decodeAll(serializer.encodeAll(everyValue)), everyValue);
});

test("the bytes are those of the specification's examples", (t) => {
  const record = Types.POJO('test', { a: Types.LONG, b: Types.STRING }).createSerializer(avroMode());
  t.is(hex(record.encode({ a: 27, b: 'foo' })), '3606666f6f');
  t.is(hex(holding(Types.LIST(Types.LONG)).encode({ value: [3, 27] })), '04063600');
  t.is(hex(holding(Types.NULLABLE(Types.STRING)).encode({ value: 'a' })), '020261');
});

test('collections are read from several blocks, with or without sizes', (t) => {
  const bytes = fromHex('020203040406020800');
  t.deepEqual(holding(Types.LIST(Types.INT)).decode(bytes).value, [1, 2, 3, 4]);
  t.deepEqual(holding(Types.PRIMITIVE_ARRAY(Types.INT)).decode(bytes).value, new Int32Array([1, 2, 3, 4]));
});

test('a long beyond the safe integers is exact as INT64, and an error as LONG', (t) => {
  const bytes = fromHex('8280808080808020');
  t.is(holding(Types.INT64).decode(bytes).value, 9007199254740993n);
  t.throws(() => holding(Types.LONG).decode(bytes), {
    instanceOf: DeserializationError,
    message:
      "Box.value: expected a safe integer, got 9007199254740993. Read it as a bigint: with Types.INT64, or without longs: 'number'.",
  });
});

test('a lone surrogate is an error, in a value or a key, at any length', (t) => {
  for (const text of ['\ud800', `${'x'.repeat(100)}\udc00`]) {
    t.throws(() => holding(Types.STRING).encode({ value: text }), {
      instanceOf: SerializationError,
      message: /^Box\.value: expected a string with no lone surrogate, which UTF-8 cannot carry, got /,
    });
    t.throws(() => holding(Types.MAP(Types.STRING, Types.INT)).encode({ value: new Map([[text, 1]]) }), {
      message: /<key>: expected a string with no lone surrogate/,
    });
  }
});

test('damaged bytes name the field', (t) => {
  const cases = [
    [Types.STRING, '02ff', 'text in UTF-8, got other bytes'],
    [Types.STRING, '01', 'a length, got -1'],
    [Types.BYTE, '8002', 'an integer from -128 to 127, got 128'],
    [Types.INT, '8080808010', 'a 32-bit integer, got 2147483648'],
    [Types.INT64, 'ffffffffffffffffff02', 'a long, got more than 64 bits'],
    [Types.BOOLEAN, '02', 'a boolean (0 or 1), got 2'],
    [Types.NULLABLE(Types.INT), '04', 'a branch below 2, got 2'],
    [Types.ENUM(['A']), '02', 'an ordinal below 1, got 1'],
    [Types.SET(Types.INT), '04020200', 'keys that JavaScript tells apart, got a repeated key'],
    [Types.LIST(Types.DOUBLE), 'feffffff0f', 'at least 17179869181 bytes, got 5'],
  ];
  for (const [type, bytes, expected] of cases) {
    const error = t.throws(() => holding(type).decode(fromHex(bytes)), { instanceOf: DeserializationError });
    t.is(error.message.split('. ')[0], `Box.value: expected ${expected}`);
  }
});

test('a wrong value names its path', (t) => {
  const address = Types.POJO('Address', { zip: Types.INT });
  const people = Types.POJO('Person', { address }).createSerializer(avroMode());
  t.is(t.throws(() => people.encode({ address: { zip: 'x' } })).path, 'Person.address.zip');
  t.is(t.throws(() => people.encode({ address: { zip: 1, city: 'x' } })).path, 'Person.address.city');
});

test('nesting and elements without bytes are limited', (t) => {
  const chain = SAMPLES.chain[0].createSerializer(avroMode());
  const cycle = { next: null };
  cycle.next = cycle;
  t.throws(() => chain.encode(cycle), { instanceOf: SerializationError, message: /at most 1000 levels/ });
  t.throws(() => chain.decode(new Uint8Array(5000).fill(2)), { message: /at most 1000 levels/ });
  t.throws(() => holding(Types.LIST(Types.POJO('Empty', {}))).decode(fromHex('feffffff0f00')), {
    instanceOf: DeserializationError,
    message: /at most 1000000 elements that take no bytes/,
  });
});

class Point3 extends Point {
  z = 3;
}
const withSubclass = Types.POJO(
  Point,
  { x: Types.INT, y: Types.INT },
  { subclasses: () => [Types.POJO(Point3, { z: Types.INT }, { extends: points })] },
);

test('a registered subclass is a branch, and another gets the remedy', (t) => {
  const registered = withSubclass.createSerializer(avroMode((config) => config.registerPojoType(Point3)));
  const values = [new Point(1, 2), new Point3(1, 2)];
  t.deepEqual(registered.decodeAll(registered.encodeAll(values)), values);
  t.throws(() => withSubclass.createSerializer(avroMode()).encode(values[1]), {
    message:
      'Point: expected an instance of Point itself, got an instance of Point3. An Avro schema lists every class: register the subclass with registerPojoType.',
  });
});

test('a registered serializer fills Avro bytes, and may call an Avro serializer meanwhile', (t) => {
  const inner = Types.POJO('Padded', { x: Types.INT, pad: Types.STRING }).createSerializer(avroMode());
  class PointSerializer extends TypeSerializer {
    serialize(point, output) {
      const bytes = inner.encode({ x: point.x, pad: 'p'.repeat(point.y) });
      output.writeInt(bytes.length);
      output.writeBytes(bytes);
    }
    deserialize(input) {
      const { x, pad } = inner.decode(input.readBytes(input.readInt()));
      return new Point(x, pad.length);
    }
  }
  const config = avroMode((config) => config.registerTypeWithKryoSerializer(Point, PointSerializer));
  t.is(hex(holding(points, config).encode({ value: new Point(1, 0) })), '0c000000020200');
  const serializer = holding(Types.TUPLE(Types.STRING, Types.LIST(points), Types.STRING), config);
  const value = ['before', [0, 57, 58, 59, 9000, 100_000].map((y) => new Point(7, y)), 'after'];
  t.deepEqual(serializer.decode(serializer.encode({ value })), { value });
});

test('stored data is resolved by name after fields were reordered', (t) => {
  const before = points.createSerializer(avroMode());
  const after = Types.POJO(Point, { y: Types.INT, x: Types.INT }).createSerializer(avroMode());
  const { reader } = after.resolveCompatibility(before.snapshot());
  t.deepEqual(reader.decode(before.encode(new Point(1, 2))), new Point(1, 2));
});

test('records of every type migrate from Avro mode to POJO mode', (t) => {
  const before = everything.createSerializer(avroMode());
  const { reader } = everything.createSerializer().resolveCompatibility(before.snapshot());
  t.deepEqual(reader.decodeAll(before.encodeAll(everyValue)), everyValue);
});
