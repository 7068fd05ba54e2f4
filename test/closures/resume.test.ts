import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import test from 'ava';
import { secret, StreamExecutionEnvironment } from 'drey';
import { pack } from '../../src/closures/send/pack.js';
import { comparedParameters } from '../../src/closures/resume.js';
import { ship } from './ship.js';

test.serial(
  'a changed variable or value blocks a resume until it is allowed, and a secret never does',
  async (t) => {
    const directory = mkdtempSync(join(tmpdir(), 'drey-'));
    t.teardown(() => rmSync(directory, { recursive: true }));
    const run = (rate: string, startedAt: number, password: string, allowed?: string) => {
      process.env.DREY_RATE = rate;
      const token = secret(password);
      const env = StreamExecutionEnvironment.getExecutionEnvironment({
        'parallelism.default': '1',
        'execution.checkpointing.dir': directory,
        ...(allowed && { 'drey.resume.allowed-changes': allowed }),
      });
      env.fromElements(1).addSink(() => [process.env.DREY_RATE, startedAt, token.value]);
      return env.execute();
    };
    await run('1', 1, 'first');
    await t.notThrowsAsync(run('1', 1, 'second'));
    await t.throwsAsync(run('2', 2, 'first'), {
      message:
        /process.env.DREY_RATE has changed.* set drey.resume.allowed-changes to "startedAt, process.env.DREY_RATE"/,
    });
    await t.throwsAsync(run('2', 2, 'first', 'startedAt'), { message: /process.env.DREY_RATE has changed/ });
    await t.notThrowsAsync(run('2', 2, 'first', 'startedAt, process.env.DREY_RATE'));
  },
);

test.serial('variables are found however they are named, and never kept in clear', async (t) => {
  Object.assign(process.env, { DREY_A: 'clear', DREY_B: 'clear', DREY_FOR_C: 'clear', DREY_UNREAD: 'clear' });
  const lookUp = (name: string) => process.env[name];
  const names = ['DREY_B'];
  const value = (key: string) => [lookUp('DREY_A'), names.map(lookUp), lookUp(`DREY_FOR_${key}`)];
  const { parameters } = await pack([{ path: 'map', value }], { level: 'RECURSIVE', describe: true });
  t.deepEqual([...parameters.keys()].filter((path) => path.startsWith('process.env.')).sort(), [
    'process.env.DREY_A',
    'process.env.DREY_B',
    'process.env.DREY_FOR_C',
  ]);
  t.notRegex([...parameters.values()].join(), /clear/);
});

test('a checkpoint that did not record the environment resumes in any', (t) => {
  const now = ['process.env', 'process.env.RATE'].map(
    (path) => [`the code or value at ${path}`, 'a'] as const,
  );
  t.deepEqual(comparedParameters([], now), [[], []]);
  t.deepEqual(comparedParameters([now[0]], now), [[], [now[1]]]);
});

test('a secret does not show when it is printed', (t) => {
  const token = secret('hunter');
  t.notRegex(`${inspect(token, { showHidden: true })} ${JSON.stringify(token)} ${String(token)}`, /hunter/);
});

test.serial('a secret reaches the worker', async (t) => {
  t.is((await ship(secret('hunter'))).value.value, 'hunter');
});
