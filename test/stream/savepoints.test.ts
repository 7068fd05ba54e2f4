import test from 'ava';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CheckpointError, TumblingEventTimeWindows, Types, WatermarkStrategy } from 'drey';
import { block, collect, environment, feed, range, sorted, take, temporaryDirectory } from './helpers.js';
import { KEYS, LAST, takeSavepoint, totalAfter, totalsJob } from './totals-job.js';

const FIXTURE = fileURLToPath(new URL('../fixtures/stream/savepoint-1', import.meta.url));

const restore = (path, { configuration = {}, ...changes } = {}) =>
  collect(
    totalsJob({
      parallelism: 3,
      total: totalAfter(),
      configuration: { 'execution.state-recovery.path': path, ...configuration },
      ...changes,
    }),
  );

function assertExact(t, records) {
  const expected = range(0, KEYS - 1).flatMap((key) => {
    const numbers = range(1, LAST).filter((n) => n % KEYS === key);
    const total = { count: numbers.length, sum: numbers.reduce((a, b) => a + b), highest: null };
    return [
      ['total', `key-${key}`, total],
      ['session', key, numbers.length],
    ];
  });
  const byKindAndKey = (list) => new Map(sorted(list).map(([kind, key, value]) => [`${kind} ${key}`, value]));
  const results = records.filter(([kind]) => kind !== 'progress');
  t.is(results.length, expected.length);
  t.deepEqual(byKindAndKey(results), byKindAndKey(expected));
  t.true(records.length - results.length < LAST / 100, 'the input was not read from its start');
}

test('a savepoint from parallelism 2 in generic mode restores at 3 in POJO mode, with evolved state', async (t) => {
  assertExact(t, await restore(await takeSavepoint(temporaryDirectory(t))));
});

test('a stored savepoint of format version 1 restores, in POJO and in Avro mode', async (t) => {
  assertExact(t, await restore(FIXTURE));
  assertExact(t, await restore(FIXTURE, { parallelism: 1, configuration: { 'pipeline.force-avro': true } }));
});

test('state that cannot be restored is refused, naming the operator, state and field', async (t) => {
  const stored = readFileSync(join(FIXTURE, 'checkpoint.drey'));
  const refuses = (changes, message) =>
    t.throwsAsync(restore(FIXTURE, { parallelism: 1, ...changes }), { instanceOf: CheckpointError, message });
  const [Total, fields, initial] = totalAfter();
  await refuses(
    { total: [Total, { ...fields, sum: Types.DATE }, initial] },
    /^Cannot restore the state "total" of the operator "process" \(uid "totals"\)\. Total\.sum/,
  );
  await refuses({ stateName: 'renamed' }, /the state "total" of .* now declares "renamed"/);
  await refuses({ uid: 'other' }, /with the uid "totals", and the job has no such operator/);
  t.deepEqual(readFileSync(join(FIXTURE, 'checkpoint.drey')), stored);
  t.deepEqual(readdirSync(FIXTURE), ['checkpoint.drey']);
});

test('unclaimed state is dropped when asked', async (t) => {
  const configuration = { 'execution.state-recovery.ignore-unclaimed-state': true };
  const records = await restore(FIXTURE, { parallelism: 1, uid: 'other', configuration });
  t.true(records.filter(([kind]) => kind === 'total').every(([, , { count }]) => count < LAST / KEYS));
});

test('a missing savepoint, or one used as the checkpoint directory, is refused', async (t) => {
  await t.throwsAsync(restore(join(FIXTURE, 'missing'), { parallelism: 1 }), {
    message: /^Cannot read a checkpoint or savepoint at /,
  });
  const copy = temporaryDirectory(t);
  writeFileSync(join(copy, 'checkpoint.drey'), readFileSync(join(FIXTURE, 'checkpoint.drey')));
  await t.throwsAsync(collect(environment(1, { 'execution.checkpointing.dir': copy }).fromElements(1)), {
    message: /is a savepoint/,
  });
});

function counts(input, parallelism, configuration) {
  return environment(parallelism, configuration).fromAsyncIterable(input).keyBy(0).sum(1);
}

test('a job goes on after triggerSavepoint or a savepoint that failed, and rescales only to its max parallelism', async (t) => {
  const directory = temporaryDirectory(t);
  const input = feed();
  const results = counts(input, 1, {
    'pipeline.max-parallelism': 2,
    'execution.checkpointing.savepoint-dir': directory,
  }).executeAndCollect();
  const client = await results.client;
  input.push(['a', 1]);
  await results.next();
  const path = await client.triggerSavepoint();
  await t.throwsAsync(client.stopWithSavepoint(join(path, 'checkpoint.drey')), {
    message: /^Cannot write a savepoint/,
  });
  input.push(['a', 10]);
  input.end();
  t.deepEqual(await results.toArray(), [['a', 11]]);
  await t.throwsAsync(client.triggerSavepoint(), { message: /the job is not running \(FINISHED\)/ });

  const configuration = { 'execution.state-recovery.path': path };
  t.deepEqual(await collect(counts([['a', 100]], 2, configuration)), [['a', 101]]);
  await t.throwsAsync(collect(counts([], 3, configuration)), {
    message: /max parallelism of 2, and the job has a parallelism of 3/,
  });
});

test('a restored job that ended before its first checkpoint does not start afresh', async (t) => {
  const numbers = (configuration) =>
    environment(1, configuration)
      .fromSequence(1, 1e12)
      .filter((n) => (block(1), n));
  const first = numbers().executeAndCollect();
  await first.next();
  const path = await (await first.client).stopWithSavepoint(temporaryDirectory(t));
  const directory = { 'execution.checkpointing.dir': temporaryDirectory(t) };
  const firstRecords = [];
  for (const configuration of [{ ...directory, 'execution.state-recovery.path': path }, directory]) {
    const results = numbers(configuration).executeAndCollect();
    firstRecords.push(...(await take(results, 1)));
    await results.close();
  }
  t.true(firstRecords[0] > 1);
  t.is(firstRecords[1], firstRecords[0]);
});

function windowSums(input, configuration) {
  return environment(1, configuration)
    .fromAsyncIterable(input)
    .assignTimestampsAndWatermarks(
      WatermarkStrategy.forMonotonousTimestamps().withTimestampAssigner((time) => time),
    )
    .windowAll(TumblingEventTimeWindows.of(10))
    .reduce((a, b) => a + b);
}

test('a stop keeps open windows open and fired ones closed, and a drain fires them all', async (t) => {
  const stop = async (drain) => {
    const input = feed();
    const results = windowSums(input).executeAndCollect();
    input.push(1, 2, 15);
    t.deepEqual(await take(results, 1), [3]);
    const path = await (await results.client).stopWithSavepoint(drain, temporaryDirectory(t));
    return { rest: await results.toArray(), configuration: { 'execution.state-recovery.path': path } };
  };
  t.deepEqual((await stop(true)).rest, [15]);
  const { rest, configuration } = await stop(false);
  t.deepEqual(rest, []);
  t.deepEqual(await collect(windowSums([16], configuration)), [31]);
  await t.throwsAsync(collect(windowSums([4], configuration)), { message: /late record/ });
});

test('a savepoint completes while the reader, who waits for it, is behind', async (t) => {
  const results = environment().fromSequence(1, 1e12).rebalance().filter(Boolean).executeAndCollect();
  await results.next();
  const path = await (await results.client).stopWithSavepoint(temporaryDirectory(t));
  const last = (await results.toArray()).at(-1) ?? 1;
  const resumed = environment(1, { 'execution.state-recovery.path': path })
    .fromSequence(1, 1e12)
    .executeAndCollect();
  t.deepEqual(await take(resumed, 1), [last + 1]);
  await resumed.close();
});
