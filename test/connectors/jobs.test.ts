import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { FileSink, FileSource, OutputTag, RestartStrategies, StreamExecutionEnvironment, Types } from 'drey';
import { readAll, scratchFile, scratchFolder } from './scratch.js';

const numbered = Types.POJO('Numbered', { n: Types.INT, text: Types.STRING });
const environment = (options = {}) =>
  StreamExecutionEnvironment.getExecutionEnvironment({ 'parallelism.default': 2, ...options });
const range = (count) => Array.from({ length: count }, (_, n) => n);
const csvOf = (numbers) => `n,text\n${numbers.map((n) => `${n},"row, ${n}"\n`).join('')}`;
const numbersIn = async (source) =>
  (await readAll(source))
    .map(({ n }) => n)
    .sort((a, b) => a - b)
    .join();

test('a job reads a folder and writes each format', async (t) => {
  const input = scratchFolder(t, { 'a.csv': csvOf([0, 1]), 'b.csv.gz': gzipSync(csvOf([2])) });
  const output = scratchFolder(t);
  const env = environment();
  const records = env.fromSource(FileSource.csv(input, numbered));
  const formats = ['csv', 'jsonLines', 'avro'];
  for (const format of formats) records.sinkTo(FileSink[format](join(output, format)));
  await env.execute();
  for (const format of formats)
    t.is(await numbersIn(FileSource[format](join(output, format), numbered)), '0,1,2');
});

test('after a failure, the output has each record once', async (t) => {
  const count = 60_000;
  const input = scratchFile(t, 'in.csv', csvOf(range(count)));
  const output = scratchFolder(t);
  const failed = join(scratchFolder(t), 'failed');
  const env = environment({ 'execution.checkpointing.interval': 10 });
  env.getConfig().setRestartStrategy(RestartStrategies.fixedDelayRestart(1, 0));
  env
    .fromSource(FileSource.csv(input, numbered))
    .filter(({ n }) => {
      if (n % 1000 !== 0 || existsSync(failed)) return true;
      // Waits for checkpoints, and fails once some output is committed.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
      if (n < 10_000 || !readdirSync(output).some((name) => name.startsWith('part-'))) return true;
      writeFileSync(failed, '');
      throw new Error('planned');
    })
    .rebalance()
    .sinkTo(FileSink.csv(output));
  await env.execute();
  t.true(existsSync(failed));
  t.true((await numbersIn(FileSource.csv(output, numbered))) === range(count).join());
  t.deepEqual(
    readdirSync(output).filter((name) => !name.startsWith('part-')),
    [],
  );
});

test('a bad record fails the job without a restart, or goes to its side output', async (t) => {
  const file = scratchFile(t, 'in.csv', 'n,text\n1,a\nx,b\n');
  const failing = environment({ 'execution.checkpointing.interval': '1 s' });
  await t.throwsAsync(failing.fromSource(FileSource.csv(file, numbered)).executeAndCollect().toArray(), {
    message: /in\.csv, line 3, column 1: expected a number under "n", got 'x'/,
  });

  const badRecords = new OutputTag('bad');
  const aside = environment()
    .fromSource(FileSource.csv(file, numbered, { badRecords }))
    .getSideOutput(badRecords);
  t.like(await aside.executeAndCollect().toArray(), [{ file, line: 3, column: 1, text: 'x,b' }]);
});

test('a sink that cannot take its stream fails the job without a restart', async (t) => {
  const env = environment({ 'execution.checkpointing.interval': '1 s' });
  env
    .fromElements(1)
    .map((n) => ({ n }))
    .sinkTo(FileSink.csv(scratchFolder(t)));
  await t.throwsAsync(env.execute(), { message: /give a stream that type with returns\(\)/ });
});

test('a job reads gzipped standard input', (t) => {
  const job = `
    import { FileSource, StreamExecutionEnvironment, Types } from 'drey';
    const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'parallelism.default': 1 });
    env.fromSource(FileSource.csv('-', Types.INT, { columns: ['n'] })).print();
    await env.execute();`;
  const options = {
    input: gzipSync(csvOf([7, 8])),
    encoding: 'utf8',
    env: { ...process.env, NODE_OPTIONS: '' },
  };
  t.like(spawnSync(process.execPath, ['--input-type=module', '--eval', job], options), {
    stdout: '7\n8\n',
    stderr: '',
    status: 0,
  });
});
