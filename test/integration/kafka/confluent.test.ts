// Against Confluent's own library, through the fake registry, with protoc to parse what drey registers.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import protobuf from 'protobufjs';
import { Types } from 'drey';
import { requirePeer } from '../../../scripts/kafka-tools.js';
import { builtInText } from '../../../src/connectors/kafka/registry/built-in-protos.js';
import { loadShop, plain, PROTO_FILES, startRegistry, writeFiles } from '../../kafka/samples.js';

const confluent = requirePeer('@confluentinc/schemaregistry');
const { create, createFileRegistry, createMutableRegistry, fromBinary, toBinary } =
  requirePeer('@bufbuild/protobuf');
const { FileDescriptorProtoSchema, FileDescriptorSetSchema } = requirePeer('@bufbuild/protobuf/wkt');
const { VALUE } = confluent.SerdeType;

/** The last file is the one that was asked for. */
function protoc(t, files, main) {
  const options = ['-I.', '-I/usr/include', '--include_imports', '-oset.bin', main];
  const cwd = writeFiles(t, files);
  execFileSync('protoc', options, { cwd, stdio: 'pipe' });
  return fromBinary(FileDescriptorSetSchema, readFileSync(join(cwd, 'set.bin')));
}

async function start(t) {
  const { fake, registry } = await startRegistry(t);
  fake.serialize = (entry) => {
    if (!entry.schema.includes(';')) return entry.schema;
    const files = Object.fromEntries([...fake.subjects].map(([subject, [{ schema }]]) => [subject, schema]));
    const { file } = protoc(t, { ...files, 'main.proto': entry.schema }, 'main.proto');
    return Buffer.from(toBinary(FileDescriptorProtoSchema, file.at(-1))).toString('base64');
  };
  return { fake, registry, client: new confluent.SchemaRegistryClient({ baseURLs: [fake.url] }) };
}

test('Avro frames are the same bytes, with the id before the payload or in a header', async (t) => {
  const { registry, client } = await start(t);
  const orders = Types.POJO('Order', {
    id: Types.LONG,
    items: Types.LIST(Types.STRING),
    note: Types.NULLABLE(Types.STRING),
  });
  const order = { id: 2 ** 40, items: ['tea', 'é'], note: null };
  for (const schemaIdIn of ['prefix', 'header']) {
    const ours = await registry.serde(orders, { topic: 'orders', schemaIdIn });
    const schemaIdSerializer = schemaIdIn === 'header' ? confluent.HeaderSchemaIdSerializer : undefined;
    const headers = {};
    const theirs = await new confluent.AvroSerializer(client, VALUE, {
      useLatestVersion: true,
      schemaIdSerializer,
    }).serialize('orders', order, headers);
    t.deepEqual([ours.encode(order), ours.headers], [theirs, headers]);
    t.deepEqual(await ours.decode(theirs, headers), order);
    t.deepEqual(
      {
        ...(await new confluent.AvroDeserializer(client, VALUE, {}).deserialize(
          'orders',
          ours.encode(order),
          ours.headers,
        )),
      },
      order,
    );
  }
  const blobs = await registry.serde(Types.BYTES, { topic: 'blobs' });
  const theirs = await new confluent.AvroSerializer(client, VALUE, { useLatestVersion: true }).serialize(
    'blobs',
    Buffer.of(1, 2),
  );
  t.deepEqual(blobs.encode(Uint8Array.of(1, 2)), theirs);
});

test('Protobuf frames are read both ways, for the first, a later and a nested message', async (t) => {
  const { registry, client } = await start(t);
  const root = loadShop(t);
  const generated = createFileRegistry(protoc(t, PROTO_FILES, 'shop/order.proto'));
  const samples = {
    'shop.Ping': { note: 'a' },
    'shop.Order.Line': { productName: 'tea', sizes: [-1, 2] },
    'shop.Order': {
      stockByShop: { a: 1 },
      orderId: 2n ** 62n,
      total: { cents: 5n, currency: 1 },
      lines: [],
      couponCode: '',
      placedAt: { seconds: 1n, nanos: 2 },
    },
  };
  const serializer = new confluent.ProtobufSerializer(client, VALUE, {
    autoRegisterSchemas: true,
    registry: createMutableRegistry(generated),
  });
  for (const [name, value] of Object.entries(samples)) {
    const ours = await registry.serde(Types.PROTOBUF(root.lookupType(name)), { topic: 'ours' });
    const message = create(generated.getMessage(name), value);
    t.deepEqual(
      await new confluent.ProtobufDeserializer(client, VALUE, {}).deserialize('ours', ours.encode(value)),
      message,
    );
    const theirs = await serializer.serialize('theirs', message);
    t.deepEqual(ours.encode(value).subarray(5), theirs.subarray(5));
    for (const reader of [ours, registry.deserializer()])
      t.deepEqual(plain(await reader.decode(theirs)), value);
  }
});

test("Confluent's library reads a JSON subject, and validates it", async (t) => {
  const { registry, client } = await start(t);
  const ours = await registry.serde(Types.POJO('Note', { text: Types.STRING }), {
    topic: 'notes',
    format: 'json',
  });
  const theirs = new confluent.JsonDeserializer(client, VALUE, { validate: true });
  t.deepEqual(await theirs.deserialize('notes', ours.encode({ text: 'é' })), { text: 'é' });
});

const PROTO2 = `syntax = "proto2"; package a.b; option optimize_for = SPEED;
message M {
  enum E { option allow_alias = true; A = 0; B = 0; reserved 5; }
  required int64 big_one = 1 [default = -5, deprecated = true];
  optional string text = 2 [default = "a\\"\\\\\\n"];
  optional E choice = 3 [default = A];
  optional double limit = 4 [default = -inf];
  repeated group Part = 5 { optional int32 size = 6; }
  repeated int32 packed = 7 [packed = true, json_name = "p"];
  map<int64, M> by_id = 8;
  extensions 100 to 200;
}`;

test('protoc makes the same descriptor of what is registered as of the original file', async (t) => {
  const shop = loadShop(t).lookupType('Order');
  const cases = [
    [shop, PROTO_FILES, 'shop/order.proto'],
    [protobuf.parse(PROTO2).root.lookupType('M'), { 'm.proto': PROTO2 }, 'm.proto'],
  ];
  const byName = (_key, value) =>
    Array.isArray(value) && value[0]?.name ? value.toSorted((a, b) => a.name.localeCompare(b.name)) : value;
  for (const [type, files, main] of cases) {
    const { fake, registry } = await start(t);
    await registry.serde(Types.PROTOBUF(type), { subject: main });
    const registered = Object.fromEntries(
      [...fake.subjects].map(([subject, [{ schema }]]) => [subject, schema]),
    );
    const [ours, original] = [registered, files].map((each) =>
      JSON.parse(JSON.stringify(protoc(t, each, main), byName)),
    );
    t.deepEqual(ours, original);
  }
});

test("the registry's built-in files have the fields that Confluent's library gives them", (t) => {
  const messagesOf = (messages) =>
    messages.map(({ name, field, nestedType }) => ({
      name,
      fields: field.map((each) => [
        each.name,
        each.number,
        each.label,
        each.type,
        each.typeName,
        Object.hasOwn(each, 'oneofIndex'),
      ]),
      nested: messagesOf(nestedType),
    }));
  const definitionsOf = ({ package: name, messageType, enumType }) => ({
    name,
    messages: messagesOf(messageType),
    enums: enumType.map((each) => [each.name, each.value.map((value) => [value.name, value.number])]),
  });
  const googles =
    `calendar_period color date datetime dayofweek decimal expr fraction interval latlng money month
    phone_number postal_address quaternion timeofday`.split(/\s+/);
  for (const path of [
    'confluent/meta',
    'confluent/type/decimal',
    ...googles.map((name) => `google/type/${name}`),
  ]) {
    const module = requirePeer(
      `@confluentinc/schemaregistry/dist/${path.replace('confluent/type', 'confluent/types')}_pb.js`,
    );
    const theirs = Object.values(module).find(({ kind }) => kind === 'file').proto;
    const ours = protoc(t, { 'main.proto': builtInText(`${path}.proto`) }, 'main.proto').file.at(-1);
    t.deepEqual(definitionsOf(ours), definitionsOf(theirs), path);
  }
});
