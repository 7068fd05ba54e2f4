import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { crc32 } from 'node:zlib';
import test from 'ava';
import { DeserializationError, TypeSerializer, Types } from 'drey';
import fc from 'fast-check';
import { visitFields, visits } from './batch-samples.js';
import { codecSample, codecSampleType } from './codec-samples.js';
import { configFor, MODES } from './modes.js';

const { INT, LIST, NULLABLE, POJO, STRING } = Types;
const visit = POJO('Visit', visitFields);
const fixture = (name) => readFileSync(`test/fixtures/codec/${name}`);

/** Gives changed bytes a right checksum, so that a reader gets past it. */
function resealed(bytes) {
  bytes.writeUInt32LE(crc32(bytes.subarray(13)), 9);
  return bytes;
}

test('a batch starts with its length, the complement of that, and the CRC-32 of the rest', (t) => {
  const batch = visit.createCodec().encodeAll(visits);
  t.is(batch[0], 0xd5);
  t.is(batch.readInt32LE(1), batch.length);
  t.is(batch.readInt32LE(5), ~batch.length);
  t.is(batch.readUInt32LE(9), crc32(batch.subarray(13)));
  t.is(batch.buffer.byteLength, batch.length);
});

test('every flipped bit of a batch is an error', (t) => {
  const codec = visit.createCodec();
  const batch = codec.encodeAll(visits.slice(0, 3));
  for (let bit = 0; bit < 8 * batch.length; bit++) {
    const damaged = Buffer.from(batch);
    damaged[bit >> 3] ^= 1 << (bit & 7);
    t.throws(() => codec.decodeAll(damaged), { instanceOf: DeserializationError });
  }
});

test('a damaged, short or doubled batch says which it is', (t) => {
  const codec = INT.createCodec();
  const batch = codec.encodeAll([1, 2]);
  t.throws(() => codec.decodeAll(Buffer.from(batch).fill(7, batch.length - 1)), {
    message:
      'value: expected a batch that matches its checksum, got other bytes. The batch was damaged after it was written. Restore it from a copy.',
  });
  t.throws(() => codec.decodeAll(batch.subarray(0, -1)), { message: /The input is cut short/ });
  t.throws(() => codec.decodeAll(Buffer.concat([batch, batch])), { message: /with decodeStream\.$/ });
});

for (const mode of MODES) {
  test(`version 2 of a codec's bytes in ${mode} mode reads, with no history`, (t) => {
    const evolved = codecSampleType({ added: NULLABLE(INT) }).createCodec({ config: configFor(mode) });
    t.deepEqual(evolved.decodeAll(fixture(`v2-${mode}.batch`)), [{ ...codecSample, added: null }]);
    t.deepEqual(evolved.decode(fixture(`v2-${mode}.described`)), { ...codecSample, added: null });
  });
}

test('a stored batch with a dictionary reads', (t) => {
  t.deepEqual(visit.createCodec().decodeAll(fixture('v2-text.batch')), visits);
});

test('a batch that was put together from docs/formats.md reads', (t) => {
  const codec = STRING.createCodec();
  const [define, refer] = [0b0001_0111, 0b0000_0111];
  const values = [0, 0, 0, 4, define, 7, 4, 0x61, 0x62, 5, 0x2d, 0x4e, refer, 7, 2, 0x7a];
  const batch = Buffer.from([...codec.encodeAll([]).subarray(0, -4), ...values]);
  batch.writeInt32LE(batch.length, 1);
  batch.writeInt32LE(~batch.length, 5);
  t.deepEqual(codec.decodeAll(resealed(batch)), ['ab', '中', 'ab', 'z']);
});

test('a repeated string is written once, and the same values give the same bytes', (t) => {
  const codec = STRING.createCodec();
  const values = Array.from(
    { length: 5000 },
    (_, index) => ['a rather long value', 'another one'][index % 2],
  );
  const batch = codec.encodeAll(values);
  t.true(batch.length < 2.5 * values.length);
  t.deepEqual(codec.encodeAll(values), batch);
});

const unit = fc.oneof(fc.constantFrom(...'abc'), fc.nat(0xff).map(String.fromCharCode));
const text = fc.oneof(
  fc.constantFrom('', 'a', 'ab', 'acb', 'aab', '中文', 'x'.repeat(255)),
  fc.string({ unit, maxLength: 45, size: 'max' }),
  fc.string({ unit, maxLength: 270, size: 'max' }),
  fc.string({ unit: fc.nat(0xffff).map(String.fromCharCode), maxLength: 45, size: 'max' }),
);

test('any strings come back from a batch, whichever fields its reader drops', (t) => {
  const fields = { a: STRING, b: LIST(STRING), c: NULLABLE(STRING) };
  const writer = POJO('Texts', fields).createCodec();
  const readers = [['a'], ['b'], ['c'], ['a', 'c'], ['a', 'b', 'c']].map((names) => {
    const pick = (object) => Object.fromEntries(names.map((name) => [name, object[name]]));
    return { pick, codec: POJO('Texts', pick(fields)).createCodec() };
  });
  const record = fc.record({ a: text, b: fc.array(text, { maxLength: 3 }), c: fc.option(text) });
  for (const values of fc.sample(fc.array(record, { maxLength: 300, size: 'max' }), {
    seed: 1,
    numRuns: 25,
  })) {
    const batch = writer.encodeAll(values.map((value) => ({ ...value })));
    for (const { pick, codec } of readers)
      t.true(isDeepStrictEqual(codec.decodeAll(batch), values.map(pick)));
  }
});

test('changed values behind a right checksum give values or a DeserializationError', (t) => {
  const batch = visit.createCodec().encodeAll(visits.slice(0, 120));
  const bodyStart = visit.createCodec().encodeAll([]).length - 4;
  const change = fc.tuple(fc.nat(batch.length - bodyStart - 1), fc.nat(255));
  const outcomes = new Set();
  for (const codec of [visit.createCodec(), POJO('Visit', { user: STRING }).createCodec()]) {
    for (const changes of fc.sample(fc.array(change, { minLength: 1, maxLength: 3 }), {
      seed: 4,
      numRuns: 1500,
    })) {
      const bytes = Buffer.from(batch);
      for (const [place, byte] of changes) bytes[bodyStart + place] = byte;
      try {
        outcomes.add(codec.decodeAll(resealed(bytes)).every(({ user }) => typeof user === 'string'));
      } catch (error) {
        outcomes.add(error.cause ?? error.name);
      }
    }
  }
  t.deepEqual([...outcomes].sort(), ['DeserializationError', true]);
});

test("a custom serializer's bytes stay in one piece, even where it calls a codec", (t) => {
  const names = STRING.createCodec();
  class NameSerializer extends TypeSerializer {
    serialize(name, output) {
      output.writeByte(names.encode(name).length);
      names.serialize(name, output);
    }
    deserialize(input) {
      return names.decode(input.readBytes(input.readByte()));
    }
  }
  const values = visits.map(({ user, city }) => [user, city]);
  const pairs = Types.TUPLE(Types.CUSTOM(NameSerializer), STRING).createCodec();
  t.deepEqual(pairs.decodeAll(pairs.encodeAll(values)), values);
  const alone = Types.CUSTOM(NameSerializer).createCodec();
  t.deepEqual(alone.decodeAll(alone.encodeAll(values.flat())), values.flat());
});

test('a value that fails leaves nothing in the next batch, nor in a stream', async (t) => {
  const codec = visit.createCodec();
  const before = codec.encodeAll(visits);
  const bad = {
    ...visits[0],
    city: 'a secret',
    tags: Array(300)
      .fill(0)
      .map((_, index) => `secret${index}`),
    user: 7,
  };
  t.throws(() => codec.encodeAll([...visits, bad]), { message: /^values\[400\]\.user: expected a string/ });
  t.deepEqual(codec.encodeAll(visits), before);
  const batches = [];
  await t.throwsAsync(async () => {
    for await (const batch of codec.encodeStream([...visits, bad])) batches.push(batch);
  });
  t.deepEqual(Buffer.concat(batches), before);
});
