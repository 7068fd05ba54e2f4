import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ExecutionConfig } from 'drey';

/** A folder that holds `files`, and is removed when the test ends. */
export function scratchFolder(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'drey-test-'));
  t.teardown(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function scratchFile(t, name, content) {
  return join(scratchFolder(t, { [name]: content }), name);
}

export async function readAll(source) {
  const records = [];
  for await (const record of source) records.push(record);
  return records;
}

/** Reads each split in turn, as a job would side by side. */
export async function readBatches(source, parallelism = 1) {
  const batches = [];
  for (const split of await source.createSplits(parallelism)) {
    for await (const batch of source.read(split)) batches.push({ ...batch, split });
  }
  return batches;
}

export function sinkContext(type, overrides = {}) {
  return {
    type,
    config: new ExecutionConfig(),
    jobId: 'ab',
    operatorId: 1,
    subtaskIndex: 0,
    parallelism: 1,
    ...overrides,
  };
}

/** Writes and commits the records, as a job would. */
export async function writeAll(sink, type, records) {
  const writer = await sink.createWriter(sinkContext(type));
  try {
    for (const record of records) await writer.write(record);
    const paths = await writer.prepareCommit();
    sink.commit(paths);
    return paths;
  } finally {
    writer.close();
  }
}
