import { deepStrictEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import test from 'ava';
import {
  DeserializationError,
  ExecutionConfig,
  StreamExecutionEnvironment,
  typeInfo,
  TypeSerializer,
  Types,
} from 'drey';
import { verifySerializer } from 'drey/testing';
import fc from 'fast-check';
import { codecSample, codecSampleType } from './codec-samples.js';
import { configFor, hexOf, MODES } from './modes.js';
import { pojoWithSamples, typeWithSamples } from './random-types.js';

const { DOUBLE, ENUM, INT, INT64, LIST, LONG, NULLABLE, POJO, STRING } = Types;

const holds = (t, numRuns, ...property) =>
  t.notThrows(() => fc.assert(fc.property(...property), { seed: 1, numRuns, includeErrorInReport: true }));

const before = POJO('User', { id: INT, nick: STRING, role: ENUM(['user', 'admin']) });
const today = POJO(
  'User',
  { id: INT64, name: STRING, role: ENUM(['admin', 'user']), tags: LIST(STRING) },
  { aliases: { name: ['nick'] }, defaults: { tags: [] } },
);
const stored = { id: 7, nick: 'ann', role: 'user' };
const migrated = { id: 7n, name: 'ann', role: 'user', tags: [] };

for (const mode of MODES) {
  test(`codecs of random types meet the contract in ${mode} mode`, (t) => {
    holds(
      t,
      150,
      fc.oneof(pojoWithSamples, typeWithSamples),
      fc.boolean(),
      ({ type, samples }, selfDescribing) =>
        verifySerializer(type.createCodec({ config: configFor(mode), selfDescribing }), samples),
    );
  });
}

test('a random type is read as a field of a changed record, from every mode in every other', (t) => {
  const mode = fc.constantFrom(...MODES);
  holds(t, 300, typeWithSamples, mode, mode, ({ type, samples }, from, to) => {
    const writer = POJO('Box', { gone: type, kept: type, count: INT }).createCodec({
      config: configFor(from),
    });
    const changed = POJO('Box', { count: INT64, kept: type, added: NULLABLE(INT) }, { removed: ['gone'] });
    const reader = changed.createCodec({
      config: configFor(to),
      history: [writer.snapshot()],
    });
    const values = samples.map((kept) => ({ gone: type.createSerializer().copy(kept), kept, count: 1 }));
    const expected = samples.map((kept) => changed.createSerializer().copy({ count: 1n, kept, added: null }));
    deepStrictEqual(reader.decodeAll(writer.encodeAll(values)), expected);
    deepStrictEqual(reader.decode(writer.encode(values[0])), expected[0]);
  });
});

test('a message is a Buffer: nine bytes, and then the value', (t) => {
  const codec = before.createCodec();
  const bytes = codec.encode(stored);
  t.true([bytes, codec.encodeOwned(stored), codec.encodeAll([stored])].every(Buffer.isBuffer));
  t.is(hexOf(bytes), `d1${codec.fingerprint}07000000` + '06616e6e' + '00');
});

test('an unknown version is an error with its fingerprint and the remedy', (t) => {
  const [writer, reader] = [before.createCodec(), today.createCodec()];
  const error = t.throws(() => reader.decode(writer.encode(stored)), { instanceOf: DeserializationError });
  t.is(error.fingerprint, writer.fingerprint);
  t.is(
    error.message,
    `User: expected version ${reader.fingerprint}, or one in the codec's history, got ${writer.fingerprint}. Run drey lock, and pass drey.lock.json as history. If a newer deploy wrote the message, pass that codec's snapshot() to this codec's learn().`,
  );
});

test('history is a snapshot, a codec, a type or a lock file', (t) => {
  const writer = before.createCodec();
  const snapshot = JSON.parse(Buffer.from(writer.snapshot().subarray(9)));
  const lock = { lockVersion: 1, types: { User: [{ fingerprint: writer.fingerprint, snapshot }] } };
  for (const history of [
    [writer.snapshot()],
    [before.createSerializer().snapshot()],
    [writer],
    [before],
    lock,
  ])
    t.deepEqual(today.createCodec({ history }).decode(writer.encode(stored)), migrated);
  t.throws(() => today.createCodec({ history: 'drey.lock.json' }), { message: /Parse drey.lock.json first/ });
  t.throws(() => today.createCodec(new ExecutionConfig()), { message: /Pass \{ config, history/ });
});

test('batches and self-describing messages need no history, and teach nothing', (t) => {
  const reader = today.createCodec();
  t.deepEqual(reader.decodeAll(before.createCodec().encodeAll([stored])), [migrated]);
  t.deepEqual(reader.decode(before.createCodec({ selfDescribing: true }).encode(stored)), migrated);
  t.throws(() => reader.decode(before.createCodec().encode(stored)), { message: /codec's history/ });
  t.throws(() => reader.decode(reader.encodeAll([])), { message: /got a batch. Read it with decodeAll/ });
  t.throws(() => reader.decodeAll(reader.encode(migrated)), { message: /Read it with decode\./ });
  t.throws(() => reader.decode(today.createSerializer().encode(migrated)), { message: /createSerializer/ });
});

test("old code learns a newer deploy's version, or names the field that it cannot read", (t) => {
  const old = POJO('Price', { cents: LONG }).createCodec();
  const added = POJO('Price', { cents: LONG, note: STRING }).createCodec();
  const widened = POJO('Price', { cents: DOUBLE }).createCodec();
  for (const newer of [added, widened]) old.learn(newer.snapshot());
  t.deepEqual(old.decode(added.encode({ cents: 1999, note: 'x' })), { cents: 1999 });
  const error = t.throws(() => old.decode(widened.encode({ cents: 0.5 })), { message: /stored as DOUBLE/ });
  t.like(error, { path: 'Price.cents', fingerprint: widened.fingerprint });
});

test("a custom serializer's version is part of the fingerprint", (t) => {
  const versionOf = (version) =>
    Types.CUSTOM(
      new (class Cents extends TypeSerializer {
        version = version;
        serialize = (cents, output) => output.writeInt(cents * version);
        deserialize = (input) => input.readInt() / version;
        deserializeVersion = (input, earlier) => input.readInt() / earlier;
      })(),
    );
  const bytes = versionOf(1).createCodec().encode(50);
  t.throws(() => versionOf(2).createCodec().decode(bytes), { instanceOf: DeserializationError });
  t.is(
    versionOf(2)
      .createCodec({ history: [versionOf(1)] })
      .decode(bytes),
    50,
  );
});

test('a fingerprint ignores the order of fields and the sharing of parts, and nothing else', (t) => {
  const fingerprintOf = (fields, config) => POJO('A', fields).createCodec({ config }).fingerprint;
  const shared = LIST(INT);
  const same = [
    { a: shared, b: shared },
    { b: LIST(INT), a: Types.LAZY(() => LIST(INT)) },
  ];
  t.is(new Set(same.map((fields) => fingerprintOf(fields))).size, 1);
  const others = [
    { a: shared, c: shared },
    { a: shared, b: LIST(LONG) },
    { a: shared, b: NULLABLE(shared) },
  ];
  const all = [
    ...others.map((fields) => fingerprintOf(fields)),
    ...MODES.map((mode) => fingerprintOf(same[0], configFor(mode))),
  ];
  t.is(new Set(all).size, all.length);
});

test('a subclass that the fingerprint does not cover is refused', (t) => {
  class Animal {}
  class Dog extends Animal {}
  t.throws(() => POJO(Animal, {}).createCodec().encode(new Dog()), {
    message: /List it in the subclasses option/,
  });
  const config = new ExecutionConfig();
  config.registerPojoType(Dog);
  const codec = POJO(Animal, {}).createCodec({ config });
  t.true(codec.decode(codec.encode(new Dog())) instanceof Dog);
});

test('text of every width and length comes back, as do long typed arrays', (t) => {
  const codec = LIST(STRING).createCodec();
  const texts = ['a', 'é', '\u0100', '中', '\ud800', '\0'].flatMap((unit) =>
    [...Array(130).keys(), 70_000].flatMap((length) => [unit.repeat(length), 'x'.repeat(length) + unit]),
  );
  t.deepEqual(codec.decode(codec.encode(texts)), texts);
  const arrays = Types.PRIMITIVE_ARRAY(DOUBLE).createCodec();
  const all = Float64Array.from({ length: 20_000 }, (_, index) => index / 3);
  for (const length of [0, 32, 33, 19_000]) verifySerializer(arrays, [all.subarray(5, 5 + length).slice()]);
  t.deepEqual(arrays.decode(arrays.encode(all.subarray(5, 500))), all.slice(5, 500));
});

test('a codec travels to the workers with what it has learned', async (t) => {
  const codec = today.createCodec();
  codec.learn(before.createCodec().snapshot());
  const bytes = new Uint8Array(before.createCodec().encode(stored));
  const env = StreamExecutionEnvironment.getExecutionEnvironment();
  const values = env.fromElements(bytes).map((message) => codec.decode(message));
  t.deepEqual(await values.executeAndCollect().toArray(), [migrated]);
});

for (const mode of MODES) {
  test(`version 1 of a codec's bytes in ${mode} mode keeps its fingerprint and reads`, (t) => {
    const [message, batch] = ['message', 'batch'].map((part) =>
      readFileSync(`test/fixtures/codec/v1-${mode}.${part}`),
    );
    const codec = codecSampleType().createCodec({ config: configFor(mode) });
    t.is(hexOf(codec.encode(codecSample)), hexOf(message));
    t.deepEqual(codec.decode(message), codecSample);
    const evolved = codecSampleType({ added: NULLABLE(INT) }).createCodec();
    t.deepEqual(evolved.decodeAll(batch), [{ ...codecSample, added: null }]);
  });
}

test('mutated messages and batches each give a value or a DeserializationError', (t) => {
  const change = fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff)));
  const mutations = fc.sample(fc.array(change, { minLength: 1, maxLength: 3 }), { seed: 2, numRuns: 200 });
  const outcomes = { values: 0, errors: 0 };
  for (const { type, samples } of fc.sample(pojoWithSamples, { seed: 3, numRuns: 100 })) {
    const codec = type.createCodec();
    for (const [method, original] of [
      ['decode', codec.encode(samples[0])],
      ['decodeAll', codec.encodeAll(samples)],
    ]) {
      for (const changes of mutations) {
        const bytes = Uint8Array.from(original);
        for (const [place, byte] of changes) bytes[place % bytes.length] = byte;
        try {
          codec[method](bytes);
          outcomes.values++;
        } catch (error) {
          if (!(error instanceof DeserializationError)) throw error;
          outcomes.errors++;
        }
      }
    }
  }
  t.true(outcomes.values > 1000 && outcomes.errors > 1000);
});

function sealed(nodes) {
  const body = Buffer.from(JSON.stringify({ nodes, classes: [] }));
  const snapshot = Buffer.concat([Buffer.from('DREY\x01\0\0\0\0'), body]);
  snapshot.writeUint32BE(crc32(body), 5);
  return snapshot;
}

/** A self-describing message with these nodes, under the fingerprint that a reader works out for them. */
function forged(nodes, value = []) {
  const snapshot = sealed(nodes);
  const length = [0, 7, 14].map((shift) => ((snapshot.length >> shift) & 0x7f) | (shift < 14 ? 0x80 : 0));
  const under = (fingerprint) =>
    Buffer.concat([
      Buffer.from(`d2${fingerprint}`, 'hex'),
      Buffer.from(length),
      snapshot,
      Buffer.from(value),
    ]);
  try {
    INT.createCodec().decode(under('0'.repeat(16)));
  } catch (error) {
    return under(/got that of (\w+)/.exec(error.message)?.[1] ?? '0'.repeat(16));
  }
}

test('a snapshot inside a message is bounded, and builds no unknown class', (t) => {
  const reader = Types.GENERIC().createCodec();
  const int = { kind: 'basic', name: 'INT' };
  t.is(reader.decode(forged([int], [5, 0, 0, 0])), 5);
  const doubling = Array.from({ length: 40 }, (_, at) => ({
    kind: 'map',
    layout: 'MAP',
    key: at + 1,
    value: at + 1,
  }));
  const nested = Array.from({ length: 100 }, (_, at) => ({ kind: 'list', layout: 'LIST', element: at + 1 }));
  const stranger = {
    kind: 'pojo',
    carrier: 'flink',
    name: 'Function',
    isPlain: false,
    fields: [],
    subclasses: [],
  };
  const refusals = [
    [[...doubling, int], /at most 20000 uses/],
    [[...nested, int], /at most 64 levels/],
    [[{ kind: 'enum', members: [{ name: 'x'.repeat(300_000), value: 1 }] }], /at most 262144 bytes/],
    [
      [
        { kind: 'tuple', elements: Array(100).fill(1) },
        { kind: 'literal', value: 1 },
      ],
      /64 literals and objects for each byte that a type stores/,
    ],
    [
      [
        {
          kind: 'custom',
          name: 'Wrapper',
          version: 1,
          snapshot: sealed([...doubling, int]).toString('base64'),
        },
      ],
      /20000 uses/,
    ],
    [[stranger], /knows no class of that name/],
    [[{ kind: 'nullable', absent: 'null', inner: 0 }], /./],
    [[{ kind: 'tuple', elements: [0, 0] }], /./],
    [[{ kind: 'list', layout: 'LIST', element: 9 }], /./],
    [[{ kind: 'basic', name: 'constructor' }], /./],
    [[{ kind: 'toString' }], /./],
    [[], /./],
  ];
  for (const [nodes, message] of refusals)
    t.throws(() => reader.decode(forged(nodes, [2])), { instanceOf: DeserializationError, message });
});

test('ever new versions do not fill the reader', (t) => {
  const reader = POJO('Row', { id: INT }).createCodec();
  for (let index = 0; index < 100; index++) {
    const writer = POJO('Row', { id: INT, [`other${index}`]: INT }).createCodec({ selfDescribing: true });
    t.deepEqual(reader.decode(writer.encode({ id: index, [`other${index}`]: 0 })), { id: index });
  }
  t.is(reader.carriedReaders.size, 32);
});

test('a class inside a generic value is never read by another mapping or serializer than wrote it', (t) => {
  const deploy = () =>
    class Money {
      count = 1999;
    };
  const mappedTo = (base) => {
    const Money = deploy();
    const from = (count) => Object.assign(new Money(), { count });
    typeInfo(() => Types.MAPPED(Money, base, { to: (money) => money.count, from }))(Money);
    return Money;
  };
  const [Old, New] = [LONG, DOUBLE].map(mappedTo);
  const declared = Types.GENERIC(Old).createCodec().encodeAll([new Old()]);
  t.is(Types.GENERIC(New).createCodec().decodeAll(declared)[0].count, 1999);
  t.throws(() => Types.GENERIC().createCodec().encode([new Old()]), {
    message: /register Money with registerKryoType/,
  });
  const writer = Types.GENERIC().createSerializer();
  const bytes = writer.encode(new Old());
  const { reader } = Types.GENERIC(New).createSerializer().resolveCompatibility(writer.snapshot());
  t.is(reader.decode(bytes).count, 1999);

  const carriedAs = (width) => {
    const Money = deploy();
    class Counts extends TypeSerializer {
      snapshotName = `${width}Counts`;
      serialize = (money, output) => output[`write${width}`](money.count);
      deserialize = (input) => Object.assign(new Money(), { count: input[`read${width}`]() });
    }
    const config = new ExecutionConfig().addDefaultKryoSerializer(Money, new Counts());
    return { Money, codec: Types.GENERIC().createCodec({ config }) };
  };
  const [longs, doubles] = ['Long', 'Double'].map(carriedAs);
  t.throws(() => doubles.codec.decodeAll(longs.codec.encodeAll([new longs.Money()])), {
    message: /by LongCounts/,
  });
});
