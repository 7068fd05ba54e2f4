import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import avsc from 'avsc';
import { FileSink, FileSource, Types } from 'drey';
import { readAll, readBatches, scratchFile, scratchFolder, writeAll } from './scratch.js';

class Reading {
  constructor(id, note) {
    Object.assign(this, { id, note });
  }
}
const readings = Types.POJO(Reading, { id: Types.INT, note: Types.STRING });
const many = (count, note = 'x') => Array.from({ length: count }, (_, id) => new Reading(id, note));
const write = async (t, records, options) =>
  (await writeAll(FileSink.avro(scratchFolder(t), options), readings, records))[0];
const idsOf = (batches) => batches.flatMap((batch) => batch.records.map(({ id }) => id)).join();

for (const codec of ['null', 'deflate', 'snappy', 'zstandard']) {
  test(`class instances survive a file with the codec ${codec}`, async (t) => {
    t.deepEqual(await readAll(FileSource.avro(await write(t, many(3), { codec }), readings)), many(3));
  });
}

test('avsc reads what the sink wrote', async (t) => {
  const records = await readAll(avsc.createFileDecoder(await write(t, many(20_000), { codec: 'deflate' })));
  t.deepEqual([records.length, { ...records.at(-1) }], [20_000, { id: 19_999, note: 'x' }]);
});

test('without a type, a file keeps its own schema through a sink', async (t) => {
  const file = await write(t, many(2));
  const source = FileSource.avro(file);
  const [copy] = await writeAll(FileSink.avro(scratchFolder(t)), source.type, await readAll(source));
  t.deepEqual(await readAll(FileSource.avro(copy, readings)), many(2));
  t.like(await readAll(FileSource.avro(scratchFile(t, 'in.avro.gz', gzipSync(readFileSync(file))))), [
    { id: 0 },
    { id: 1 },
  ]);
});

test('files of two schemas resolve to a type, and keep all their fields without one', async (t) => {
  const [old] = await writeAll(FileSink.avro(scratchFolder(t)), Types.POJO('Reading', { id: Types.INT }), [
    { id: 7 },
  ]);
  const files = [old, await write(t, many(1))];
  t.deepEqual(await FileSource.avro(files, Types.POJO('Reading', { id: Types.LONG })).toArray(), [
    { id: 7 },
    { id: 0 },
  ]);
  t.deepEqual(await FileSource.avro(files).toArray(), [{ id: 7 }, { id: 0, note: 'x' }]);
});

test('a file that is cut short, or is not Avro, is an error that names it', async (t) => {
  const half = scratchFile(t, 'half.avro', readFileSync(await write(t, many(50_000))).subarray(0, 100_000));
  await t.throwsAsync(readAll(FileSource.avro(half)), {
    name: 'FileInputError',
    message: /half\.avro: .*cut short/,
  });
  await t.throwsAsync(readAll(FileSource.avro(scratchFile(t, 'a.csv', 'a,b\n'))), {
    message: /a\.csv: .*not an Avro container/,
  });
});

test('a large file is cut at its blocks, and resumes at them', async (t) => {
  const source = FileSource.avro(await write(t, many(18_000, 'x'.repeat(1000))), readings);
  const batches = await readBatches(source, 2);
  t.is(new Set(batches.map((batch) => batch.split)).size, 2);
  t.is(idsOf(batches), idsOf([{ records: many(18_000) }]));

  const { split, position } = batches.at(-3);
  t.is(idsOf(await readAll(source.read(split, position))), idsOf(batches.slice(-2)));
});

test('a generic stream is refused, as no other program could read its file', async (t) => {
  await t.throwsAsync(writeAll(FileSink.avro(scratchFolder(t)), Types.GENERIC(), [1]), {
    message: /Give it a type with returns\(\)/,
  });
});
