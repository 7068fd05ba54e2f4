import test from 'ava';
import avsc from 'avsc';
import { Transform } from 'class-transformer';
import protobuf from 'protobufjs';
import { avroSchemaOf, Types } from 'drey';
import { collect, environment } from '../stream/helpers.js';
import { bytesOf, hex, loadShop, plain, PROTO_FILES, startRegistry } from './samples.js';

class Order {
  id = 0n;
  item = '';
}
const orders = Types.POJO(Order, { id: Types.INT64, item: Types.STRING });
const order = Object.assign(new Order(), { id: 2n ** 53n + 1n, item: 'tea' });
const record = (name, fields) => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
});
const framed = (id, payload) => Buffer.concat([Buffer.of(0, 0, 0, 0, id), payload]);
const protoType = (text, name) =>
  Types.PROTOBUF(protobuf.parse(`syntax = "proto3"; ${text}`).root.lookupType(name));

test('a described type is registered as Avro, and comes back with its class and an exact long', async (t) => {
  const { fake, registry } = await startRegistry(t);
  const serde = await registry.serde(orders, { topic: 'orders' });
  t.deepEqual(JSON.parse(fake.subjects.get('orders-value')[0].schema), avroSchemaOf(orders));
  t.is(hex(serde.encode(order)), hex(bytesOf('00 00000001 8280808080808020 06746561')));
  t.deepEqual(await serde.decode(serde.encode(order)), order);
  t.deepEqual(await registry.deserializer().decode(serde.encode(order)), { ...order });
  t.throws(() => serde.encode({ id: 'x' }), { name: 'SerializationError' });
});

test('a tombstone is null both ways, and asks the registry nothing', async (t) => {
  const { fake, registry } = await startRegistry(t);
  const serde = await registry.serde(orders, { topic: 'orders' });
  t.is(serde.encode(null), null);
  t.deepEqual(await serde.decodeAll([null, undefined]), [null, null]);
  t.is(fake.requests.length, 1);
});

test("another writer's version is resolved, with its references", async (t) => {
  const { fake, registry } = await startRegistry(t);
  const [unit, money] = [
    { type: 'enum', name: 'm.Unit', symbols: ['EUR'] },
    record('m.Money', { unit: 'Unit' }),
  ];
  const reference = (name) => [{ name, subject: `types/${name}`, version: 1 }];
  fake.add('types/m.Unit', { schema: unit });
  fake.add('types/m.Money', { schema: money, references: reference('m.Unit') });
  const schema = record('Order', { price: 'm.Money', item: 'string', id: 'int' });
  const { id } = fake.add('orders-value', { schema, references: reference('m.Money') });
  const whole = avsc.Type.forSchema(
    record('Order', { price: record('m.Money', { unit }), item: 'string', id: 'int' }),
  );
  const value = { price: { unit: 'EUR' }, item: 'tea', id: 7 };
  const bytes = framed(id, whole.toBuffer(value));
  t.deepEqual(
    await registry.deserializer(orders).decode(bytes),
    Object.assign(new Order(), { id: 7n, item: 'tea' }),
  );
  t.deepEqual(await registry.deserializer().decode(bytes), value);
  t.deepEqual((await registry.serde(undefined, { topic: 'orders' })).encode(value), bytes);

  const given = Types.AVRO(schema, { references: [unit, money] });
  const serde = await registry.serde(given, {
    topic: 'orders',
    register: false,
    references: reference('m.Money'),
  });
  t.deepEqual(serde.encode(value), bytes);
});

test('a schema of bytes alone has no length', async (t) => {
  const { registry } = await startRegistry(t);
  const serde = await registry.serde(Types.BYTES, { topic: 'blobs' });
  for (const length of [0, 3, 300]) {
    const value = new Uint8Array(length).fill(200);
    t.deepEqual(serde.encode(value), framed(1, value));
    t.deepEqual(await serde.decode(framed(1, value)), value);
  }
});

test('the id may be a GUID, in a header of any client or before the payload', async (t) => {
  const { fake, registry } = await startRegistry(t);
  const serde = await registry.serde(Types.STRING, { topic: 'orders', part: 'key', schemaIdIn: 'header' });
  const frame = bytesOf(`01${fake.schemas[0].guid.replaceAll('-', '')}`);
  const bytes = serde.encode('a');
  t.deepEqual([hex(bytes), serde.headers], ['0261', { __key_schema_id: frame }]);
  const [name, other] = ['__key_schema_id', bytesOf('0000000009')];
  const forms = [
    serde.headers,
    { [name]: [other, frame] },
    new Map([[Buffer.from(name), frame]]),
    [
      [name, other],
      [name, bytesOf('0000000001')],
      ['__value_schema_id', other],
    ],
  ];
  for (const headers of forms) t.is(await serde.decode(bytes, headers), 'a');
  t.is(
    await serde.decode(Buffer.concat([frame, bytes]), [
      [name, other],
      [name, null],
    ]),
    'a',
  );
});

test('subjects follow the three strategies', async (t) => {
  const { registry } = await startRegistry(t);
  const type = Types.AVRO(record('shop.Order', {}));
  const subjectOf = async (options, of = type) => (await registry.serde(of, options)).subject;
  t.is(await subjectOf({ topic: 'a', part: 'key' }), 'a-key');
  t.is(await subjectOf({ subjectStrategy: 'record' }), 'shop.Order');
  t.is(await subjectOf({ topic: 'a', subjectStrategy: 'topic-record' }), 'a-shop.Order');
  t.is(await subjectOf({ subjectStrategy: 'record' }, protoType('package p; message M {}', 'M')), 'p.M');
  await t.throwsAsync(subjectOf({ subjectStrategy: 'record' }, Types.INT), {
    message: /a type with a full name/,
  });
  await t.throwsAsync(subjectOf({}), { message: /expected a topic/ });
  await t.throwsAsync(subjectOf({ topik: 'a' }), { message: /got "topik"/ });
});

test('looking up and pinning register nothing, and refuse a schema that the bytes would not follow', async (t) => {
  const { fake, registry } = await startRegistry(t);
  await t.throwsAsync(registry.serde(orders, { topic: 'a', register: false }), {
    code: 40401,
    message: /^Subject a-value: .*Register the schema first/,
  });
  fake.add('a-value', { schema: { ...avroSchemaOf(orders), doc: 'By another team' } });
  fake.add('a-value', { schema: record('Order', { item: 'string', id: 'long' }) });
  t.is((await registry.serde(orders, { topic: 'a', version: 1 })).id, 1);
  await t.throwsAsync(registry.serde(orders, { topic: 'a', version: 'latest' }), {
    name: 'SchemaRegistryError',
    message: /^Subject a-value, version 2: expected a schema that Order can write/,
  });
  t.is(fake.schemas.length, 2);
});

test('bad messages say what is wrong', async (t) => {
  const { fake, registry } = await startRegistry(t);
  const serde = await registry.serde(orders, { topic: 'a' });
  fake.add('b', { schema: record('Order', { id: 'string', item: 'string' }) });
  fake.add('c', { schemaType: 'PROTOBUF', schema: 'message Order {}' });
  const cases = [
    [Buffer.from('{"id":1}'), /got the byte 7b\. It was not written for a schema registry/],
    [bytesOf('000000'), /got 3 bytes/],
    [bytesOf(''), /got 0 bytes/],
    [bytesOf('00 00000063'), /the id of a schema in the registry, got 99/],
    [bytesOf('00 00000001 02 06 74'), /Order\.item/],
    [bytesOf('00 00000001 02 00 00'), /1 more/],
    [bytesOf('00 00000002 00 00'), /got schema 2\. Order\.id/],
    [bytesOf('00 00000003 00'), /got schema 3\. It is PROTOBUF/],
  ];
  for (const [bytes, message] of cases)
    await t.throwsAsync(serde.decode(bytes), { name: 'DeserializationError', message });
  await t.throwsAsync(serde.decodeAll([null, bytesOf('07')]), { message: /^messages\[1\]: / });
});

test('Protobuf has message indexes, and its imports become references', async (t) => {
  const { fake, registry } = await startRegistry(t);
  const root = loadShop(t);
  const serdeOf = (name) => registry.serde(Types.PROTOBUF(root.lookupType(name)), { topic: 'a' });
  const [ping, whole, line] = [await serdeOf('Ping'), await serdeOf('Order'), await serdeOf('Line')];
  t.deepEqual(
    [ping, whole, line].map((serde) => hex(serde.encode({}))),
    ['000000000200', '00000000020202', '0000000002040200'],
  );
  t.deepEqual(fake.schemas[1].references, [
    { name: 'common/money.proto', subject: 'common/money.proto', version: 1 },
  ]);
  const value = {
    stockByShop: { a: 1 },
    orderId: 2n ** 62n,
    total: { cents: 5n, currency: 1 },
    lines: [{ productName: 'tea', sizes: [-1] }],
    card: 'x',
    placedAt: { seconds: 1n, nanos: 2 },
  };
  for (const reader of [whole, registry.deserializer()])
    t.deepEqual(plain(await reader.decode(whole.encode(value))), value);
  t.true((await whole.decode(whole.encode(value))) instanceof root.lookupType('Order').ctor);
  t.deepEqual(plain(await ping.decode(bytesOf('0000000002 0200 0a0161'))), { note: 'a' });
  await t.throwsAsync(ping.decode(line.encode({ productName: 'tea' })), {
    message: /the message is a shop\.Order\.Line/,
  });
  await t.throwsAsync(ping.decode(bytesOf('0000000002 0208')), { message: /got \[4\]/ });
  await t.throwsAsync(ping.decode(bytesOf('0000000002 0a0161')), { name: 'DeserializationError' });
});

test("a pinned Protobuf version gives the indexes, which do not count a map's entries", async (t) => {
  const { fake, registry } = await startRegistry(t);
  fake.add('money', { schemaType: 'PROTOBUF', schema: PROTO_FILES['common/money.proto'] });
  const references = [{ name: 'common/money.proto', subject: 'money', version: 1 }];
  fake.add('a-value', { schemaType: 'PROTOBUF', schema: PROTO_FILES['shop/order.proto'], references });
  const pinned = (fields) =>
    registry.serde(protoType(`message Line { ${fields} }`, 'Line'), { topic: 'a', version: 1 });
  t.is(hex((await pinned('string product_name = 1;')).encode({})), '0000000002040200');
  await t.throwsAsync(pinned('double product_name = 1;'), { message: /Line\.productName/ });
});

test("Protobuf as Java registers it is read: maps as entries, services, options and the registry's own imports", async (t) => {
  const { fake, registry } = await startRegistry(t);
  const schema = `syntax = "proto3"; package p;
    import "google/type/date.proto"; import "google/protobuf/descriptor.proto";
    extend google.protobuf.FieldOptions { string tag = 5000; }
    service S { rpc Get (elsewhere.Request) returns (M); }
    message M {
      repeated CountsEntry counts = 1 [(tag) = "x"];
      google.type.Date day = 2;
      message CountsEntry { option map_entry = true; string key = 1; int32 value = 2; }
    }`;
  fake.add('a', { schemaType: 'PROTOBUF', schema });
  const bytes = bytesOf('0000000001 00 0a050a01611002 12020807');
  const type = protoType(
    'message M { map<string, int64> counts = 1; Date day = 2; } message Date { int32 year = 1; }',
    'M',
  );
  t.deepEqual(plain(await registry.deserializer(type).decode(bytes)), {
    counts: { a: 2n },
    day: { year: 7 },
  });
  t.deepEqual(plain(await registry.deserializer().decode(bytes)), {
    counts: { a: 2 },
    day: { year: 7, month: 0, day: 0 },
  });
  fake.add('b', { schemaType: 'PROTOBUF', schema: schema.replace('google/type/date', 'elsewhere') });
  await t.throwsAsync(registry.deserializer().decode(bytesOf('0000000002 00')), {
    message: /uses google\.type\.Date without a reference/,
  });
});

test('a JSON subject has the JSON Schema of the type, and text after the id', async (t) => {
  const { fake, registry } = await startRegistry(t);
  const serde = await registry.serde(orders, { topic: 'a', format: 'json' });
  t.like(fake.schemas[0], { schemaType: 'JSON' });
  t.deepEqual(JSON.parse(fake.schemas[0].schema).required, ['id', 'item']);
  t.deepEqual(await serde.decode(serde.encode(order)), order);
  const newer = framed(1, Buffer.from('{"id":9007199254740993,"item":"tea","more":1}'));
  t.deepEqual(await serde.decode(newer), order);
  t.deepEqual(await registry.deserializer().decode(newer), { ...order, more: 1 });
  await t.throwsAsync(serde.decode(framed(1, bytesOf('22ff22'))), { message: /UTF-8/ });
});

test("serdes work in a job's functions", async (t) => {
  const { registry } = await startRegistry(t);
  const serde = await registry.serde(orders, { topic: 'a' });
  const proto = await registry.serde(protoType('message M { int64 id = 1; }', 'M'), { topic: 'b' });
  const stream = environment()
    .fromCollection([order], orders)
    .map((each) => [serde.encode(each), proto.encode({ id: each.id })].map(hex));
  t.deepEqual(await collect(stream), [[hex(serde.encode(order)), hex(proto.encode({ id: order.id }))]]);
});

test("a serde writes a DTO's masked values masked", async (t) => {
  class Card {
    number = '4111111111111111';
  }
  Transform(({ value }) => `****${value.slice(-4)}`, { toPlainOnly: true })(Card.prototype, 'number');
  const { registry } = await startRegistry(t);
  const payments = Types.POJO('Payment', { typed: Types.JSON(Card), untyped: Types.GENERIC(Card) });
  for (const format of ['avro', 'json'] as const) {
    const serde = await registry.serde(payments, { topic: format, format });
    const bytes = serde.encode({ typed: new Card(), untyped: new Card() });
    t.false(bytes.includes('41111111'));
    const { typed, untyped } = await serde.decode(bytes);
    t.deepEqual([typed.number, untyped.number], ['****1111', '****1111']);
  }
});
