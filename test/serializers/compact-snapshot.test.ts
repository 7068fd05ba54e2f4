import { readFileSync } from 'node:fs';
import test from 'ava';
import { Types } from 'drey/serializers';
import fc from 'fast-check';
import { z } from 'zod';
import { writeCompactSnapshot } from '../../serializers/evolution/compact-snapshot.js';
import { SymbolReader, SymbolWriter } from '../../serializers/evolution/five-bit-code.js';
import { readSnapshot } from '../../serializers/evolution/snapshot.js';
import { readUntrustedSnapshot } from '../../serializers/evolution/untrusted-snapshot.js';
import { codecSample, codecSampleType } from './codec-samples.js';
import { configFor, hexOf, MODES } from './modes.js';
import { pojoWithSamples, typeWithSamples } from './random-types.js';

const { BOOLEAN, DATE, DOUBLE, ENUM, INT, LIST, LONG, OPTIONAL, POJO, STRING } = Types;
const RUNS = { seed: 1, numRuns: 300, includeErrorInReport: true };

const throughCompactForm = (snapshot) => readUntrustedSnapshot(writeCompactSnapshot(snapshot), true);

/** The text decides the fingerprint, so the order of keys counts too. */
function keepsItsJson(t, type, mode = 'pojo') {
  const snapshot = readSnapshot(type.createCodec({ config: configFor(mode) }).snapshot());
  t.is(JSON.stringify(throughCompactForm(snapshot)), JSON.stringify(snapshot));
}

test('the compact form of a random type, in any mode, gives back the same JSON', (t) => {
  const types = fc.oneof(pojoWithSamples, typeWithSamples);
  fc.assert(
    fc.property(types, fc.constantFrom(...MODES), ({ type }, mode) => keepsItsJson(t, type, mode)),
    RUNS,
  );
});

test('so does that of subclasses, schemas, recursion, open objects and migrated types', (t) => {
  const tree = POJO('Tree', { children: LIST(Types.LAZY(() => tree)) });
  const open = POJO('Open', { id: INT }, { rest: DOUBLE });
  const cents = INT.migratedFrom(INT, (dollars) => 100 * dollars);
  const types = [
    codecSampleType(),
    tree,
    POJO('New', { b: INT, tree }, { aliases: { b: ['a', 'z'] }, removed: ['c'], formerNames: ['Old'] }),
    POJO('Both', { a: open, b: Types.TUPLE_WITH_REST([INT], STRING), c: open }),
    POJO('Price', { a: cents, b: INT, c: cents, d: open.migratedFrom(open, (same) => same), e: LIST(LONG) }),
    Types.AVRO({
      type: 'record',
      name: 'a.B',
      fields: [{ name: 'c', type: ['null', 'long'], default: null }],
    }),
    Types.UNION(...[-0.5, 1e21, 7n, null, true, ''].map(Types.LITERAL)),
    ENUM({ Low: 1, High: 'high' }),
  ];
  for (const mode of MODES) for (const type of types) keepsItsJson(t, type, mode);
});

test('keys that no template has are carried too', (t) => {
  const check = (value, key) => {
    const json = JSON.parse(JSON.stringify(value));
    const snapshot = {
      classes: [],
      layouts: 'native',
      nodes: [{ definition: { [key]: json }, kind: 'avro' }],
    };
    t.is(JSON.stringify(throughCompactForm(snapshot)), JSON.stringify(snapshot));
    const later = { ...snapshot, nodes: [{ kind: 'basic', name: 'INT', unit: json }], writer: json };
    t.deepEqual(throughCompactForm(later), later);
  };
  fc.assert(fc.property(fc.jsonValue(), fc.oneof(fc.string(), fc.constant('__proto__')), check), RUNS);
});

test('any numbers and texts come back from five-bit symbols', (t) => {
  const pieces = fc.constantFrom(
    'a',
    'Z',
    '_',
    'ID',
    'name',
    'created',
    '7',
    'é',
    'İ',
    'K',
    '\ud800',
    '\uffff',
  );
  const texts = fc.oneof(fc.string({ unit: pieces }), fc.string({ unit: 'binary' }));
  const check = (items) => {
    const writer = new SymbolWriter();
    for (const item of items) writer[typeof item === 'string' ? 'writeText' : 'writeNumber'](item);
    const reader = new SymbolReader(writer.toBytes());
    t.deepEqual(
      items.map((item) => (typeof item === 'string' ? reader.readText() : reader.readNumber())),
      items,
    );
    t.true(reader.isAtEnd);
  };
  fc.assert(fc.property(fc.array(fc.oneof(texts, fc.nat(1_000_000)), { maxLength: 40 }), check), RUNS);
});

test('the bytes are those that docs/formats.md works out', (t) => {
  const symbols = [15, 28, 20, 18, 4, 17, 27, 1, 8, 3, 27, 3];
  const bits = symbols.map((symbol) => symbol.toString(2).padStart(5, '0')).join('');
  const expected = bits.match(/.{1,8}/g).map((byte) => parseInt(byte.padEnd(8, '0'), 2));
  const codec = POJO('User', { id: INT }).createCodec({ selfDescribing: true });
  t.is(hexOf(codec.encode({ id: 7 })), `d4${codec.fingerprint}08${hexOf(Uint8Array.from(expected))}07000000`);
});

test('a self-describing message of ten fields is no larger than its JSON', (t) => {
  const order = POJO('Order', {
    id: LONG,
    customerId: INT,
    email: STRING,
    status: ENUM(['NEW', 'PAID', 'SHIPPED', 'CANCELLED']),
    total: DOUBLE,
    currency: STRING,
    createdAt: DATE,
    gift: BOOLEAN,
    note: OPTIONAL(STRING),
    tags: LIST(STRING),
  });
  const names = Array.from({ length: 10 }, (_, index) => `field${index}`);
  const address = { street: '1 Main St', city: 'Oslo', zip: '0150' };
  const user = { id: 7, name: 'Ann', age: 31, admin: false, score: 4.5, locale: 'nb', address };
  const text = z.string();
  const userSchema = z.object({
    ...{ id: z.int(), name: text, age: z.int(), admin: z.boolean(), score: z.number(), locale: text },
    address: z.object({ street: text, city: text, zip: text }),
  });
  const anOrder = { id: 7, customerId: 12, email: 'a@b.c', status: 'NEW', total: 19.99, currency: 'EUR' };
  for (const [type, value] of [
    [order, { ...anOrder, createdAt: new Date(0), gift: false, tags: [] }],
    [
      POJO('Row', Object.fromEntries(names.map((name) => [name, INT]))),
      Object.fromEntries(names.map((name) => [name, 0])),
    ],
    [Types.from(userSchema), user],
  ]) {
    const { length } = type.createCodec({ selfDescribing: true }).encode(value);
    t.true(length <= JSON.stringify(value).length, `${length} bytes for ${JSON.stringify(value)}`);
  }
});

test('a short compact snapshot cannot stand for a huge or a malformed one', (t) => {
  const int = { kind: 'basic', name: 'INT' };
  const long = 'x'.repeat(50_000);
  const chain = Array.from({ length: 1100 }, (_, index) => ({
    kind: 'list',
    layout: 'LIST',
    element: index + 1,
  }));
  const pojo = { kind: 'pojo', carrier: 'flink', name: 'A', isPlain: true, fields: [], subclasses: [] };
  for (const [nodes, message] of [
    [[{ kind: 'enum', members: Array(100).fill({ name: long, value: long }) }], /at most 262144 bytes/],
    [[{ kind: 'avro', definition: Array(100_000).fill(null) }], /at most 262144 bytes/],
    [[...chain, int], /at most 1000 levels/],
    [[{ ...int, revision: -1 }], /a revision that is a positive integer/],
    [[{ ...pojo, rest: 1 }, int], /a RECORD as a plain object's rest/],
  ])
    t.throws(() => throughCompactForm({ nodes, classes: [] }), { name: 'DeserializationError', message });
});

for (const mode of MODES) {
  test(`stored self-describing messages of ${mode} mode open, with either form of snapshot`, (t) => {
    const [json, compact] = ['v1', 'v2'].map((version) =>
      readFileSync(`test/fixtures/codec/${version}-${mode}.described`),
    );
    const codec = codecSampleType().createCodec({ config: configFor(mode), selfDescribing: true });
    t.is(hexOf(codec.encode(codecSample)), hexOf(compact));
    for (const stored of [json, compact]) {
      const later = codecSampleType({ added: Types.NULLABLE(INT) }).createCodec();
      t.deepEqual(codec.decode(stored), codecSample);
      t.deepEqual(later.decode(stored), { ...codecSample, added: null });
    }
  });
}
