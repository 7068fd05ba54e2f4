import { readFileSync } from 'node:fs';
import test from 'ava';
import { Types } from 'drey';
import { message, order, plain, record, sources } from './schemas.js';

const serializerOf = (fields, syntax) => Types.PROTOBUF(message(fields, syntax)).createSerializer();

const reads = test.macro({
  title: (_, before, after, verdict) => `{ ${before} } to { ${after} } is ${verdict}`,
  exec(t, before, after, verdict, stored, expected) {
    const [old, today] = [serializerOf(before), serializerOf(after)];
    const compatibility = today.resolveCompatibility(old.snapshot());
    t.is(compatibility.verdict, verdict);
    t.deepEqual(plain((compatibility.reader ?? today).decode(old.encode(stored))), expected);
  },
});

test(reads, 'int32 a = 1;', 'string b = 2; int64 c = 1;', 'as-is', { a: -1 }, { b: '', c: -1n });
test(reads, 'bool a = 1;', '', 'as-is', { a: true }, { $unknowns: [Uint8Array.of(8, 1)] });
test(
  reads,
  'optional string a = 1;',
  'repeated bytes a = 1;',
  'as-is',
  { a: 'A' },
  { a: [Uint8Array.of(65)] },
);
test(reads, 'repeated float a = 1;', 'repeated double a = 1;', 'after-migration', { a: [0.5] }, { a: [0.5] });
test(
  reads,
  'map<int32, fixed32> a = 1;',
  'map<sint64, uint64> a = 1;',
  'after-migration',
  { a: { '-1': 2 } },
  { a: { '-1': 2n } },
);
test(
  reads,
  'M m = 1; int32 a = 2;',
  'M m = 1; sint32 a = 2;',
  'after-migration',
  { m: { a: -3 } },
  { a: 0, m: { a: -3 } },
);

const incompatible = test.macro({
  title: (_, before, after) => `{ ${before} } to { ${after} } is incompatible`,
  exec(t, before, after, path, reason, syntax) {
    const compatibility = serializerOf(after, syntax).resolveCompatibility(
      serializerOf(before, syntax).snapshot(),
    );
    t.like(compatibility, { verdict: 'incompatible', path });
    t.regex(compatibility.reason, reason);
  },
});

test(
  incompatible,
  'int64 a = 1;',
  'int32 a = 1;',
  'M.a',
  /^stored as int64, but today it is int32. Keep the old field/,
);
test(
  incompatible,
  'int32 a = 1; int32 b = 2;',
  'int32 a = 2; int32 b = 1;',
  'M.a',
  /^stored as field 1, but today it is 2/,
);
test(
  incompatible,
  'N n = 1; message N { int32 a = 1; }',
  'N n = 1; message N { uint32 a = 1; }',
  'M.n.a',
  /uint32/,
);
test(incompatible, 'string a = 1;', 'M a = 1;', 'M.a', /today it is a message/);
test(incompatible, 'repeated int32 a = 1;', 'int32 a = 1;', 'M.a', /^stored as a repeated field/);
test(
  incompatible,
  'bool a = 1; bool b = 2;',
  'oneof o { bool a = 1; bool b = 2; }',
  'M.b',
  /the oneof o holds only one/,
);
test(
  incompatible,
  'E e = 1; enum E { A = 0; B = 1; }',
  'E e = 1; enum E { A = 0; }',
  'M.e',
  /the member B may be stored/,
);
test(
  incompatible,
  'E e = 1; enum E { A = 0; B = 1; }',
  'E e = 1; enum E { B = 0; A = 1; }',
  'M.e',
  /the member A is stored as 0/,
);
test(incompatible, '', 'required bool a = 1;', 'M.a', /is required today/, 'proto2');

test('a field that held messages can be removed', (t) => {
  const old = Types.POJO('P', {
    a: Types.PROTOBUF(message('int32 n = 1;')),
    b: Types.INT,
  }).createSerializer();
  const { reader } = Types.POJO('P', { b: Types.INT })
    .createSerializer()
    .resolveCompatibility(old.snapshot());
  t.deepEqual(reader.decode(old.encode({ a: { n: 1 }, b: 2 })), { b: 2 });
});

test('what version 0.1 stored is still read', (t) => {
  const stored = JSON.parse(
    readFileSync(new URL('../fixtures/protobuf/stored-0.1.json', import.meta.url), 'utf8'),
  );
  for (const [name, value] of Object.entries({ Order: order, Record: record })) {
    const serializer = Types.PROTOBUF(sources['a .proto file'][name]).createSerializer();
    t.is(serializer.resolveCompatibility(Buffer.from(stored[name].snapshot, 'base64')).verdict, 'as-is');
    t.deepEqual(plain(serializer.decode(Buffer.from(stored[name].bytes, 'base64'))), value);
  }
});

test('a message that the generic serializer stored is read as its type', (t) => {
  const today = serializerOf('message Part { bytes b = 1; } int64 a = 1; repeated Part parts = 2;');
  const value = today.copy({ a: 5n, parts: [{ b: Uint8Array.of(1) }] });
  const before = Types.GENERIC().createSerializer();
  const bytes = before.encode(value);
  t.deepEqual(today.resolveCompatibility(before.snapshot()).reader.decode(bytes), value);
});
