// Schema contexts, rules, and the imports that a registry has built in.
import test from 'ava';
import { Types } from 'drey';
import { collect, environment } from '../stream/helpers.js';
import { bytesOf, hex, loadShop, plain, startRegistry } from './samples.js';

const recordOf = (name, fields) =>
  JSON.stringify({
    type: 'record',
    name,
    fields: Object.entries(fields).map(([field, type]) => ({ name: field, type })),
  });
const protoOf = (text) => ({ schemaType: 'PROTOBUF', schema: `syntax = "proto3"; ${text}` });

test("ids and references are looked up in the subject's context", async (t) => {
  const { fake, registry } = await startRegistry(t);
  const references = [{ name: 'Route', subject: 'route', version: 1 }];
  fake.add('route', { schema: recordOf('Route', { to: 'string', from: 'string' }) });
  fake.add(':.staging:route', { schema: recordOf('Route', { from: 'string', to: 'string' }) });
  const subject = ':.staging:transfers-value';
  const staged = fake.add(subject, { schema: recordOf('Transfer', { route: 'Route' }), references });
  fake.intercept = ({ url }) => {
    const { pathname, searchParams } = new URL(url, fake.url);
    if (!pathname.startsWith('/schemas/ids/')) return undefined;
    const isStaged = searchParams.get('subject')?.startsWith(':.staging:');
    return [200, isStaged ? { schema: staged.schema, references } : { schema: '"bytes"' }];
  };
  const value = { route: { from: 'a', to: 'b' } };
  const serde = await registry.serde(undefined, { subject });
  const bytes = serde.encode(value);
  t.is(hex(bytes), '000000000302610262');
  t.deepEqual(await serde.decode(bytes), value);
  t.deepEqual(await registry.deserializer(undefined, { subject }).decode(bytes), value);
  t.is(hex(await registry.deserializer().decode(bytes)), '02610262');
});

test("Protobuf imports are registered in the subject's context", async (t) => {
  const { fake, registry } = await startRegistry(t);
  const serde = await registry.serde(Types.PROTOBUF(loadShop(t).lookupType('Order')), {
    subject: ':.eu:orders',
  });
  t.deepEqual([...fake.subjects.keys()], [':.eu:common/money.proto', ':.eu:orders']);
  t.is((await serde.decode(serde.encode({ total: { cents: 5n } }))).total.cents, 5n);
});

const ENCRYPT = { name: 'pii', kind: 'TRANSFORM', type: 'ENCRYPT', mode: 'WRITEREAD' };

for (const [what, ruleSet, writes, reads] of [
  ['a domain rule', { domainRules: [ENCRYPT] }, false, false],
  ['an encoding rule', { encodingRules: [{ ...ENCRYPT, type: 'ENCRYPT_PAYLOAD' }] }, false, false],
  [
    'a condition for writers',
    { domainRules: [{ ...ENCRYPT, kind: 'CONDITION', type: 'CEL', mode: 'WRITE' }] },
    false,
    true,
  ],
  ['a rule for readers', { domainRules: [{ ...ENCRYPT, mode: 'READ', onFailure: 'DLQ' }] }, true, false],
  ['a rule that readers may fail', { domainRules: [{ ...ENCRYPT, onFailure: 'ERROR,NONE' }] }, false, true],
  ['a disabled rule', { domainRules: [{ ...ENCRYPT, disabled: true }] }, true, true],
  ['a rule that a gateway runs', { domainRules: [ENCRYPT], enableAt: 'GATEWAY' }, true, true],
  [
    'a migration rule',
    { migrationRules: [{ ...ENCRYPT, type: 'JSONATA', mode: 'UPGRADE' }], domainRules: null },
    true,
    true,
  ],
]) {
  test(`${what} ${writes ? 'allows' : 'stops'} writing, and ${reads ? 'allows' : 'stops'} reading`, async (t) => {
    const { fake, registry } = await startRegistry(t);
    const version = { id: 1, version: 1, schema: '"int"', ruleSet };
    fake.intercept = ({ url }) => [200, url.includes('/versions?') ? { id: 1 } : version];
    const outcome = (allowed, promise) =>
      allowed
        ? t.notThrowsAsync(promise)
        : t.throwsAsync(promise, {
            name: 'SchemaRegistryError',
            message: /got one with pii \(.*ignoreRules: \['pii'\]/,
          });
    const seven = bytesOf('00 00000001 0e');
    for (const options of [{}, { register: false }, { version: 'latest' }])
      await outcome(writes, registry.serde(Types.INT, { topic: 'a', ...options }));
    await outcome(reads, registry.deserializer().decode(seven));
    const waived = await registry.serde(Types.INT, { topic: 'a', ignoreRules: ['pii'] });
    t.is(await waived.decode(waived.encode(7)), 7);
  });
}

test("the registry's built-in files need no reference, and a reference takes a file's place", async (t) => {
  const { fake, registry } = await startRegistry(t);
  const imports = ['confluent/meta', 'confluent/type/decimal', 'google/type/datetime', 'google/protobuf/api'];
  fake.add(
    'a-value',
    protoOf(`${imports.map((path) => `import "${path}.proto";`).join(' ')}
    message M {
      confluent.type.Decimal price = 1 [(confluent.field_meta) = { params: [{ key: "scale", value: "2" }] }];
      google.type.DateTime at = 2;
      google.protobuf.Mixin mixin = 3;
    }`),
  );
  const bytes = bytesOf('0000000001 00 0a060a0230391802 1204 42020805 1a030a0161');
  const value = await registry.deserializer().decode(bytes);
  t.like(plain(value), { price: { scale: 2 }, at: { utcOffset: { seconds: 5n } }, mixin: { name: 'a' } });
  t.is(hex((await registry.serde(undefined, { topic: 'a' })).encode(value)), hex(bytes));

  fake.add('own', protoOf('package google.type; message Date { string text = 1; }'));
  const references = [{ name: 'google/type/date.proto', subject: 'own', version: 1 }];
  fake.add('b', {
    ...protoOf('import "google/type/date.proto"; message M { google.type.Date day = 1; }'),
    references,
  });
  t.deepEqual(plain(await registry.deserializer().decode(bytesOf('0000000003 00 0a030a0161'))), {
    day: { text: 'a' },
  });
});

test('a Protobuf serde without a type writes what it has read, also of an older version and in a job', async (t) => {
  const { fake, registry } = await startRegistry(t);
  const versionWith = (more) =>
    protoOf(
      `message M { repeated Part parts = 1; map<string, Part> named = 2; ${more} } message Part { int32 x = 1; }`,
    );
  fake.add('a-value', versionWith(''));
  fake.add('a-value', versionWith('string note = 3;'));
  const serde = await registry.serde(undefined, { topic: 'a' });
  const payload = '00 0a020801 12070a016112020802';
  const expected = hex(bytesOf(`0000000002 ${payload}`));
  for (const id of ['01', '02']) {
    const value = await serde.decode(bytesOf(`00000000${id} ${payload}`));
    t.deepEqual(
      [value, { ...value }].map((each) => hex(serde.encode(each))),
      [expected, expected],
    );
  }
  const part = await serde.decode(bytesOf('0000000002 0202 0801'));
  t.throws(() => serde.encode(part), { name: 'SerializationError' });
  const stream = environment()
    .fromElements(expected)
    .mapAsync((digits) => serde.decode(bytesOf(digits)))
    .rebalance()
    .map((value) => hex(serde.encode(value)));
  t.deepEqual(await collect(stream), [expected]);
});

test("another program's JSON has no tags, and drey's own keeps them", async (t) => {
  const { fake, registry } = await startRegistry(t);
  fake.add('foreign-value', { schemaType: 'JSON', schema: { type: 'object' } });
  const events = Types.POJO('Event', { details: Types.GENERIC() });
  const foreign = { details: { $class: 'org.acme.Order', $$value: 2, at: { $type: 'DATE', $value: 'x' } } };
  const framed = (id) => Buffer.concat([Buffer.of(0, 0, 0, 0, id), Buffer.from(JSON.stringify(foreign))]);
  for (const type of [undefined, events]) {
    const serde = await registry.serde(type, { topic: 'foreign', version: 1 });
    t.deepEqual(await serde.decode(framed(1)), foreign);
    t.deepEqual(serde.encode(foreign), framed(1));
    t.throws(() => serde.encode({ details: new Map() }), { name: 'SerializationError' });
  }
  const own = await registry.serde(events, { topic: 'own', format: 'json' });
  const value = { details: { $class: 'x', at: new Date(0) } };
  t.deepEqual(await own.decode(own.encode(value)), value);
  t.deepEqual(await registry.deserializer(undefined, { tags: true }).decode(own.encode(value)), value);
  t.deepEqual(await registry.deserializer(events, { tags: false }).decode(framed(own.id)), foreign);
});

test('a schema that declares an optional custom option is read', async (t) => {
  const { fake, registry } = await startRegistry(t);
  fake.add(
    'a',
    protoOf(`import "google/protobuf/descriptor.proto";
    extend google.protobuf.FieldOptions { optional bool personal = 50001; }
    message M { string name = 1 [(personal) = true]; }`),
  );
  t.deepEqual(plain(await registry.deserializer().decode(bytesOf('0000000001 00 0a0161'))), { name: 'a' });
});

test('a token function that fails is asked again', async (t) => {
  let calls = 0;
  const token = async () => (++calls < 3 ? Promise.reject(new Error('503')) : 'made-up');
  const { registry } = await startRegistry(t, { auth: { token } });
  t.is((await registry.serde(Types.INT, { topic: 'a' })).id, 1);
});
