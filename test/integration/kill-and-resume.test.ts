import test from 'ava';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { randomIntegers, range, temporaryDirectory, until } from '../stream/helpers.js';

const JOB = fileURLToPath(new URL('../fixtures/stream/windowed-job.mjs', import.meta.url));
const KILLS = 50;

function start(input, directory, parallelism) {
  const child = spawn(process.execPath, [JOB, input, directory, String(parallelism)], { stdio: 'inherit' });
  return { child, exited: once(child, 'exit') };
}

function checkpointTime(directory) {
  return statSync(join(directory, 'checkpoints/checkpoint.drey'), { throwIfNoEntry: false })?.mtimeMs;
}

function committedLines(directory) {
  const output = join(directory, 'output');
  const parts = existsSync(output) ? readdirSync(output).filter((name) => name.startsWith('part-')) : [];
  return parts.flatMap((name) => readFileSync(join(output, name), 'utf8').trimEnd().split('\n')).sort();
}

test(`a windowed job that is killed ${KILLS} times commits what an undisturbed one does`, async (t) => {
  const random = randomIntegers(5);
  const [calm, disturbed] = [temporaryDirectory(t), temporaryDirectory(t)];
  const input = temporaryDirectory(t);
  const events = range(1, 600_000).map((amount) => ({
    key: `key-${random(20)}`,
    time: 100 + amount - random(100),
    amount,
  }));
  for (const file of range(0, 2)) {
    const lines = events.filter((_event, index) => index % 3 === file).map((event) => JSON.stringify(event));
    writeFileSync(join(input, `${file}.jsonl`), lines.join('\n'));
  }
  t.deepEqual(await start(input, calm, 2).exited, [0, null]);
  const expected = committedLines(calm);
  const total = (records) => records.reduce((sum, { amount }) => sum + amount, 0);
  t.is(total(expected.map((line) => JSON.parse(line))), total(events));

  writeFileSync(join(disturbed, 'slow'), '');
  const progress = new Set();
  for (let kill = 0; kill < KILLS; kill++) {
    // Some kills fall in the start-up and recovery, and some runs have another parallelism.
    const { child, exited } = start(input, disturbed, kill % 7 === 6 ? 3 : 2);
    const before = checkpointTime(disturbed);
    if (kill % 4 !== 0) await until(() => checkpointTime(disturbed) !== before || child.exitCode !== null);
    await sleep(random(350));
    child.kill('SIGKILL');
    t.deepEqual(await exited, [null, 'SIGKILL']);
    progress.add(committedLines(disturbed).length);
  }
  t.true(progress.size > KILLS / 4, `only ${progress.size} runs committed anything`);

  rmSync(join(disturbed, 'slow'));
  for (let run = 0; run < 2; run++) {
    t.deepEqual(await start(input, disturbed, 2).exited, [0, null]);
    t.deepEqual(committedLines(disturbed), expected);
  }
  t.deepEqual(
    readdirSync(join(disturbed, 'output')).filter((name) => !name.startsWith('part-')),
    [],
  );
  t.log(`${progress.size} of the runs committed output`);
});
