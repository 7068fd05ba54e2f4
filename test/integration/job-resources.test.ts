import test from 'ava';
import { execFile } from 'node:child_process';
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { range, temporaryDirectory } from '../stream/helpers.js';

const JOBS = fileURLToPath(new URL('../fixtures/stream/large-jobs.mjs', import.meta.url));

async function run(t, parameters, flags = []) {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [
    ...flags,
    JOBS,
    ...parameters.map(String),
  ]);
  t.log(stdout.trim());
  return { ...JSON.parse(stdout), stderr };
}

test.serial('a fast source in front of a slow sink holds flat memory over 10 million records', async (t) => {
  const [short, long] = [await run(t, ['slowSink', 2e6]), await run(t, ['slowSink', 1e7])];
  t.is(long.count, 1e7);
  t.true(long.peak < short.peak + 50);
});

test.serial(
  'an input of 1 GB runs in under 300 MB, also through windows that keep their records',
  async (t) => {
    const directory = temporaryDirectory(t);
    const input = join(directory, 'large.csv');
    appendFileSync(input, 'key,amount,time,text\n');
    let rows = 0;
    for (const text = 'some text '.repeat(20); statSync(input).size < 1e9; rows += 1000) {
      appendFileSync(
        input,
        range(1, 1000)
          .map((n) => `key-${n},1,${rows / 1000},${text}\n`)
          .join(''),
      );
    }
    for (const job of ['largeFile', 'largeWindows']) {
      const { count, peak } = await run(t, [job, input, directory]);
      t.is(count, rows);
      t.true(peak < 300);
    }
  },
);

test.serial('a million keys are stored and restored, with work in proportion to their number', async (t) => {
  const directory = temporaryDirectory(t);
  const [few, many] = [
    await run(t, ['manyKeys', 1e5, directory]),
    await run(t, ['manyKeys', 1e6, directory]),
  ];
  t.deepEqual([few.count, many.count], [1e5, 1e6]);
  t.true(many.cpuMicros < 20 * few.cpuMicros);
});

test.serial('200 jobs that finish, fail or are cancelled leak no thread, handle or memory', async (t) => {
  const { before, after, stderr } = await run(t, ['manyJobs'], ['--expose-gc']);
  t.deepEqual(after.counts, before.counts);
  t.true(after.heap <= before.heap + 3);
  t.true(after.rss <= before.rss + 50);
  t.is(stderr, '');
});

test.serial('a worker that runs out of memory counts as a failure', async (t) => {
  const { records, stderr } = await run(t, ['outOfMemory'], ['--max-old-space-size=100']);
  t.deepEqual(records, [1]);
  t.regex(stderr, /restarts in 0 ms: .*ERR_WORKER_OUT_OF_MEMORY/);
});
