import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { countingJob } from './counting-job.js';
import { lines, project } from './project.js';

const RESUMED = 'first\nsums [ 1001000, 1000000 ] from the middle\ncleaned up\n';

/** Signals the job once it has given a result, and lets the next run go at full speed. */
async function interrupt(t, signal, options, before = '') {
  const { start, drey, folder } = project(t, { 'job.js': countingJob({ before }), slow: '' });
  const command = ['run', 'job.js', '-p', '1', ...options];
  const { child, sees, ended } = start(...command);
  await sees('stdout', /first/);
  child.kill(signal);
  const result = await ended;
  rmSync(join(folder, 'slow'));
  return { ...result, again: (...more) => drey(...command, ...more) };
}

test('Ctrl-C says how to resume from the checkpoint, and that gives exact totals', async (t) => {
  const options = ['-Dexecution.checkpointing.interval=20', '-Dexecution.checkpointing.dir=state'];
  const { code, stdout, stderr, again } = await interrupt(t, 'SIGINT', options);
  t.deepEqual([code, stdout], [130, 'first\ncleaned up\n']);
  t.deepEqual(lines(stderr.replace(/checkpoint \d+/, 'checkpoint N')), [
    'Stopping. Press Ctrl-C again to quit at once.',
    'The job "Counting" has stopped. To resume it from checkpoint N in state, run the same command again.',
  ]);
  t.like(await again(), { code: 0, stdout: RESUMED });
});

test('with a savepoint directory it stops with a savepoint, which the program does not take for the end', async (t) => {
  const options = ['-Dexecution.checkpointing.savepoint-dir=my savepoints'];
  const { code, stdout, stderr, again } = await interrupt(t, 'SIGTERM', options);
  t.deepEqual([code, stdout], [143, 'first\ncleaned up\n']);
  const [, path] = /To resume it, run the same command with --from-savepoint '(.*)'\n$/.exec(stderr);
  t.like(await again('--from-savepoint', path), { code: 0, stdout: RESUMED });
});

test('without a checkpoint it promises nothing, and ends a program that would stay alive', async (t) => {
  const stubborn = `setInterval(() => {}, 1000); process.on('uncaughtException', () => {});`;
  const { code, stderr } = await interrupt(t, 'SIGINT', [], stubborn);
  t.deepEqual(
    [code, lines(stderr)[1]],
    [130, 'The job "Counting" has stopped. It has no checkpoint to resume from.'],
  );
});

test('a program that handles the signal is left to it', async (t) => {
  const handler = `process.once('SIGINT', () => totals.close());`;
  const { code, stderr } = await interrupt(t, 'SIGINT', [], handler);
  t.deepEqual([code, stderr], [0, '']);
});

test('a second Ctrl-C does not wait for a stuck function', async (t) => {
  const { child, sees, ended } = project(t, {
    'job.js': `import { writeSync } from 'node:fs';
import { StreamExecutionEnvironment } from 'drey';
const env = StreamExecutionEnvironment.getExecutionEnvironment();
env.fromElements(1).addSink(() => { writeSync(1, 'stuck'); Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); });
await env.execute();`,
  }).start('run', 'job.js', '-p', '1');
  await sees('stdout', /stuck/);
  child.kill('SIGINT');
  await sees('stderr', /Stopping/);
  await sleep(400);
  child.kill('SIGINT');
  t.like(await ended, { code: 130, stderr: 'Stopping. Press Ctrl-C again to quit at once.\n' });
});
