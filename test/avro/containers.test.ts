import { Readable } from 'node:stream';
import { deflateRawSync } from 'node:zlib';
import test from 'ava';
import {
  DeserializationError,
  ExecutionConfig,
  Instant,
  LocalDate,
  readAvroContainer,
  Types,
  writeAvroContainer,
} from 'drey';
import {
  bytesOf,
  everything,
  everyValue,
  field,
  fromHex,
  logical,
  Point,
  points,
  record,
} from './samples.js';

const write = (...parameters) => bytesOf(writeAvroContainer(...parameters));
const read = (...parameters) => readAvroContainer(...parameters).toArray();
const manyPoints = Array.from({ length: 50_000 }, (_, index) => new Point(index, -index - 1));

const header = Types.AVRO(record('Header', { meta: { type: 'map', values: 'string' } })).createSerializer();
const block = Types.AVRO(record('Block', { count: 'int', data: 'bytes' })).createSerializer();

/** A file of one block, put together without the writer's checks. */
function fileOf(schema, codec, count, data) {
  const meta = new Map(Object.entries({ 'avro.schema': JSON.stringify(schema), 'avro.codec': codec }));
  const sync = new Uint8Array(16);
  return Buffer.concat([
    Buffer.from('Obj\x01'),
    header.encode({ meta }),
    sync,
    block.encode({ count, data }),
    sync,
  ]);
}

for (const codec of ['null', 'deflate', 'snappy', 'zstandard']) {
  test(`${codec}: records come back, from one block or many`, async (t) => {
    t.deepEqual(await read(await write(everyValue, everything, { codec }), everything), everyValue);
    const bytes = await write(Readable.from(manyPoints), points, { codec });
    const back = await read(bytes, points);
    t.is(JSON.stringify(back), JSON.stringify(manyPoints));
    const long = 'x'.repeat(5_000_000);
    t.true((await read(await write([long], Types.STRING, { codec })))[0] === long);
    t.deepEqual(await read(await write([null, null], Types.AVRO('null'), { codec })), [null, null]);
  });
}

test('chunks may have any size, and share one buffer', async (t) => {
  const bytes = await write(everyValue, everything);
  function* byteByByte() {
    const chunk = new Uint8Array(1);
    for (const byte of bytes) yield chunk.fill(byte);
  }
  t.deepEqual(await read(byteByByte(), everything), everyValue);
  t.deepEqual(await read(new Blob([bytes]).stream(), everything), everyValue);
});

test('the header has the schema, the codec and the metadata, even with no records', async (t) => {
  const file = readAvroContainer(await write([], Types.INT, { codec: 'deflate', metadata: { by: 'me' } }));
  const { schema, codec, metadata } = await file.header();
  t.deepEqual([schema, codec, Buffer.from(metadata.get('by')).toString()], ['int', 'deflate', 'me']);
  t.deepEqual(await file.toArray(), []);
  await t.throwsAsync(file.toArray(), { message: /has been read or closed/ });
});

test('leaving the loop, failing and closing each release the source', async (t) => {
  const bytes = await write(manyPoints, points);
  const streams = [bytes, Buffer.from('text'), bytes].map((chunk) => Readable.from([chunk, chunk]));
  for await (const point of readAvroContainer(streams[0])) if (point.x === 1) break;
  await t.throwsAsync(readAvroContainer(streams[1]).header());
  await readAvroContainer(streams[2]).close();
  t.deepEqual(
    streams.map((stream) => stream.destroyed),
    [true, true, true],
  );
});

test('a file that is cut anywhere but between blocks is an error', async (t) => {
  const bytes = await write([new Point(1, 2)], points);
  const headerLength = (await write([], points)).length;
  for (let length = 0; length < bytes.length; length++) {
    if (length === headerLength) continue;
    await t.throwsAsync(read(bytes.subarray(0, length)), {
      instanceOf: DeserializationError,
      message: /The file is cut short/,
    });
  }
});

test('what is wrong with a file is named', async (t) => {
  const snappy = await write(['some text'], Types.STRING, { codec: 'snappy' });
  const flipped = (bytes, index) => bytes.map((byte, at) => (at === bytes.length + index ? byte ^ 1 : byte));
  const cases = [
    [
      fileOf('int', 'bzip2', 0, new Uint8Array()),
      "expected one of the codecs null, deflate, snappy, zstandard, got 'bzip2'.",
    ],
    [fileOf('nothing', 'null', 0, new Uint8Array()), 'got an invalid one (undefined type name: nothing).'],
    [
      fileOf('int', 'null', 1, new Uint8Array(2)),
      'expected a block that ends after its 1 records, got 1 more bytes.',
    ],
    [fileOf('null', 'null', 2 ** 31 - 1, new Uint8Array()), 'at most 1000000 elements that take no bytes'],
    [flipped(snappy, -1), 'expected the sync marker after a block'],
    [flipped(snappy, -22), 'its checksum does not match'],
    [
      fileOf('int', 'snappy', 1, fromHex('01fcfaffffff0000000000')),
      'it announces 1 bytes and holds 4294967291',
    ],
    [fileOf('int', 'snappy', 1, fromHex('ffffffff07000000000000')), 'it announces 2147483647 bytes'],
    [fileOf('int', 'zstandard', 1, fromHex('28b52ffda0ffffff7f010000')), 'it is not valid'],
    [fromHex('1f8b0800'), 'It is compressed with gzip'],
    ['points.avro', "expected bytes, got 'points.avro'. Pass createReadStream(path)"],
  ];
  for (const [bytes, message] of cases) {
    const error = await t.throwsAsync(read(bytes), { instanceOf: DeserializationError });
    t.true(error.message.includes(message), error.message);
  }
});

test('a block may not expand beyond the limit', async (t) => {
  const megabyte = deflateRawSync(new Uint8Array(2 ** 20), { finishFlush: 3 });
  const bomb = fileOf('int', 'deflate', 1, Buffer.concat(Array(4000).fill(megabyte)));
  await t.throwsAsync(read(bomb), { message: /a deflate block that expands to at most 268435456 bytes/ });
});

test("another writer's file is resolved against a described type by name", async (t) => {
  const schema = record('com.Outer$.Row', {
    at: logical('long', 'timestamp-micros'),
    skipped: logical('long', 'timestamp-millis'),
    'user id': ['int', 'null'],
    day: logical('int', 'date'),
    old_name: field('string', { default: 5 }),
  });
  const file = fileOf(schema, 'null', 1, fromHex('02feffffffffffffffff01000e020261'));
  const visits = Types.POJO(
    'Visit',
    {
      name: Types.STRING,
      'user id': Types.INT64,
      day: Types.LOCAL_DATE,
      at: Types.INSTANT,
      tags: Types.LIST(Types.STRING),
      note: Types.OPTIONAL(Types.STRING),
    },
    { aliases: { name: ['old_name'] }, defaults: { tags: [] } },
  );
  t.deepEqual(await read(file, visits), [
    { name: 'a', 'user id': 7n, day: new LocalDate(1970, 1, 2), at: new Instant(0n, 1000), tags: [] },
  ]);
});

test('a type that does not fit the file names the field', async (t) => {
  const file = await write([{ n: 1 }, { n: null }], Types.POJO('R', { n: Types.NULLABLE(Types.LONG) }));
  const cases = [
    [{ n: Types.LONG }, 'R.n', 'stored data may hold null, which LONG does not admit'],
    [
      { n: Types.NULLABLE(Types.DATE) },
      'R.n',
      'stored as LONG, but today it is DATE, and drey does not convert one to the other by itself',
    ],
    [{ n: Types.NULLABLE(Types.LONG), m: Types.LONG }, 'R.m', 'stored data has no such field'],
  ];
  for (const [fields, path, reason] of cases) {
    const error = await t.throwsAsync(read(file, Types.POJO('R', fields)), {
      instanceOf: DeserializationError,
    });
    t.true(
      error.message.startsWith(`${path}: expected data that the type can read, got a mismatch: ${reason}. `),
      error.message,
    );
  }
});

test('a subclass in a file is never read as its parent', async (t) => {
  class Marked extends Point {}
  const config = new ExecutionConfig().registerPojoType(Marked);
  const values = [new Point(1, 2), new Marked(3, 4)];
  const file = await write(values, points, { config });
  t.deepEqual(await read(file, points, { config }), values);
  await t.throwsAsync(read(file, points), { message: /<Marked>: .* may hold the subclass Marked/ });
});

test('the fields of other serializers are skipped, read and migrated', async (t) => {
  const type = (inner, more) =>
    Types.POJO('R', { ...more, any: Types.GENERIC(), inner: Types.AVRO(record('I', inner)) });
  const values = [1, 2].map((n) => ({ dropped: { shape: n }, any: { shape: [n] }, inner: { a: n, b: 0 } }));
  const file = await write(values, type({ a: 'int', b: 'int' }, { dropped: Types.GENERIC() }));
  t.deepEqual(
    await read(file, type({ b: 'int', a: 'long' })),
    [1, 2].map((n) => ({ any: { shape: [n] }, inner: { b: 0, a: BigInt(n) } })),
  );
});

test('wrong options and values are refused', async (t) => {
  t.throws(() => writeAvroContainer(new Point(1, 2), points), { message: /expected an iterable of values/ });
  await t.throwsAsync(read(new ArrayBuffer(1)), {
    message: /expected bytes, got an instance of ArrayBuffer/,
  });
  t.throws(() => writeAvroContainer([], points, { codec: 'zstd' }), {
    message:
      "writeAvroContainer, codec: expected one of null, deflate, snappy, zstandard, got 'zstd'. Choose one of those.",
  });
  t.throws(() => writeAvroContainer([], points, { metadata: { 'avro.codec': 'x' } }), {
    message: /does not reserve/,
  });
  await t.throwsAsync(write([new Point(1, 0.5)], points), {
    message: /^Point\.y: expected a 32-bit integer/,
  });
});
