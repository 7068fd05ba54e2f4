import test from 'ava';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CheckpointError, JobCancelledError, JobError, MapStateDescriptor, Types } from 'drey';
import { captureWarnings, environment, TARGET, temporaryDirectory, until } from './helpers.js';
import { Count, createService, logSource, LoudCount, transactionalSink } from './service.js';

const warnings = captureWarnings();
const RARELY = { 'execution.checkpointing.interval': '1 h' };

function deployment(t) {
  const root = temporaryDirectory(t);
  const service = createService(root, TARGET);
  /** Runs a release until it has committed the results of the words. */
  const run = async (options, ...words) => {
    const expected = service.committed().length + service.uncommitted().length + words.length;
    const client = await service.release(options).executeAsync();
    service.send(...words);
    await Promise.race([until(() => service.committed().length >= expected), client.getJobExecutionResult()]);
    await client.cancel();
  };
  /** Ends a release while it has a transaction open. */
  const kill = async (options, word) => {
    const client = await service.release({ ...options, ...RARELY }).executeAsync();
    service.send(word);
    await until(() => service.uncommitted().length > 0);
    await client.cancel();
  };
  const refuses = (options, message) =>
    t.throwsAsync(service.release(options).execute(), { instanceOf: CheckpointError, message });
  const said = (text) => warnings.filter((each) => each.includes(root) && each.includes(text));
  return { ...service, root, run, kill, refuses, said };
}

test('a changed service continues in its directory, says what changed, and can be rolled back', async (t) => {
  const { run, kill, committed, uncommitted, said } = deployment(t);
  await run({}, 'a', 'b');
  await kill({}, 'a');
  t.deepEqual(said('has changed'), []);

  // The filter moves the sink to another place in the graph.
  const second = {
    count: new LoudCount(Types.DOUBLE),
    before: (words) => words.filter(Boolean),
    parallelism: 2,
  };
  await run(second, 'b');
  t.deepEqual([committed(), uncommitted()], [['A2', 'B2', 'a1', 'b1'], []]);
  t.regex(
    said('has changed')[0],
    /^The job "drey job" has changed, and continues from checkpoint \d+ in .*: the operator "filter" was added; .*the code or value at map has changed/,
  );

  await kill(second, 'a');
  await run({ count: new Count(Types.DOUBLE) }, 'b');
  t.deepEqual([committed(), uncommitted()], [['A2', 'B2', 'a1', 'a3', 'b1', 'b3'], []]);
});

test('open transactions are discarded even if a release ends before its first checkpoint', async (t) => {
  const { run, kill, release, committed, uncommitted } = deployment(t);
  await run({}, 'a');
  await kill({}, 'a');
  await (await release({ count: new LoudCount(), ...RARELY }).executeAsync()).cancel();
  await run({ before: (words) => words.filter(Boolean) }, 'b');
  await until(() => committed().length === 3);
  t.deepEqual([committed(), uncommitted()], [['a1', 'a2', 'b1'], []]);
});

test('a release whose state does not fit is refused, and leaves the directory as it was', async (t) => {
  const { run, refuses, checkpoints, committed } = deployment(t);
  await run({}, 'a');
  const stored = readFileSync(join(checkpoints, 'checkpoint.drey'));
  await refuses(
    { count: new Count(Types.BOOLEAN) },
    /^Cannot restore the state "count" of the operator "map"/,
  );
  await refuses({ uid: 'renamed' }, /with the uid "count", and the job has no such operator/);
  t.deepEqual(readFileSync(join(checkpoints, 'checkpoint.drey')), stored);
  await run({}, 'a');
  t.deepEqual(committed(), ['a1', 'a2']);
});

test('a release that added a state can be rolled back, if that state may be dropped', async (t) => {
  const { run, refuses, committed } = deployment(t);
  class Remembering extends Count {
    open() {
      const descriptor = new MapStateDescriptor('seen', Types.STRING, Types.GENERIC()).enableTimeToLive(
        '1 h',
      );
      this.seen = this.getRuntimeContext().getMapState(descriptor);
      super.open();
    }
    map(word) {
      if (word === 'a') this.seen.put(word, { at: new Date() });
      return super.map(word);
    }
  }
  await run({ count: new Remembering() }, 'a', 'b');
  await refuses(
    {},
    /^Cannot restore the state "seen" .* or set execution.state-recovery.ignore-unclaimed-state to drop it/,
  );
  await run({ 'execution.state-recovery.ignore-unclaimed-state': true }, 'a', 'b');
  await run({}, 'a');
  t.deepEqual(committed(), ['a1', 'a2', 'a3', 'b1', 'b2']);
});

test('an operator with state and no uid may get new values, and new code only with a uid', async (t) => {
  const { run, refuses, committed } = deployment(t);
  await run({ uid: null }, 'a');
  await run(
    { uid: null, count: new Count(Types.INT, 'another pod'), before: (words) => words.filter(Boolean) },
    'a',
  );
  await refuses(
    { uid: null, count: new LoudCount() },
    /^The operator "map" has changed since .* it has state but no uid\. To keep its state, add \.uid\('keyed-map-1-of-1'\)/,
  );
  await run({ uid: 'keyed-map-1-of-1', count: new LoudCount() }, 'a');
  await run({ uid: null }, 'a');
  t.deepEqual(committed(), ['A3', 'a1', 'a2', 'a4']);
});

test("restoring from another job's directory takes that job over", async (t) => {
  const { root, run, kill, refuses, checkpoints, committed, uncommitted } = deployment(t);
  await run({}, 'a');
  await kill({}, 'a');
  const from = (name) => ({
    'execution.checkpointing.dir': join(root, name),
    'execution.state-recovery.path': checkpoints,
  });
  await refuses({ ...from('second'), count: new Count(Types.BOOLEAN) }, /^Cannot restore the state/);
  t.deepEqual(readdirSync(checkpoints), ['checkpoint.drey']);

  await run({ ...from('second'), count: new LoudCount() }, 'a');
  await run(from('second'), 'a');
  t.deepEqual([committed(), uncommitted()], [['A2', 'A3', 'a1', 'a4'], []]);
  const message = /was taken over by the job in .*second, so starting from this checkpoint would repeat/;
  await refuses({}, message);
  await refuses(from('third'), message);
  await refuses(
    { ...from('third'), 'execution.state-recovery.path': join(checkpoints, 'checkpoint.drey') },
    message,
  );
});

test('a savepoint is a copy, which leaves its job alone', async (t) => {
  const { root, release, run, send, committed } = deployment(t);
  const first = await release().executeAsync();
  send('a');
  await until(() => committed().length === 1);
  const path = await first.triggerSavepoint(root);
  for (const name of ['one', 'other'])
    await (
      await release({
        'execution.checkpointing.dir': join(root, name),
        'execution.state-recovery.path': path,
      }).executeAsync()
    ).cancel();
  await first.cancel();
  await run({}, 'a');
  t.deepEqual(committed(), ['a1', 'a2']);
});

for (const way of ['in the same directory', 'by taking it over']) {
  test(`a release that starts while the old one runs waits for it, ${way}`, async (t) => {
    const { root, release, send, said, checkpoints, committed } = deployment(t);
    const first = await release().executeAsync();
    await until(() => existsSync(join(checkpoints, 'checkpoint.drey')));
    const options = way.includes('same') || {
      'execution.checkpointing.dir': join(root, 'second'),
      'execution.state-recovery.path': checkpoints,
    };
    const starting = release({ count: new LoudCount(), ...options }).executeAsync();
    await until(() => said('Waiting for that process').length > 0);
    send('a');
    await until(() => committed().length === 1);
    await first.cancel();
    const second = await starting;
    send('a');
    await until(() => committed().length === 2);
    await second.cancel();
    t.deepEqual(committed(), ['A2', 'a1']);
  });
}

test('the lock of a dead host is waited out, and a signal ends the wait', async (t) => {
  const { run, release, said, checkpoints, committed } = deployment(t);
  const lock = join(checkpoints, '.lock-otherhost-1-1-abc');
  mkdirSync(checkpoints);
  writeFileSync(lock, '');
  const impatient = new AbortController();
  const abandoned = release().execute({ signal: impatient.signal });
  await until(() => said('process 1 on another host').length === 1);
  impatient.abort();
  await t.throwsAsync(abandoned, { instanceOf: JobCancelledError });

  const running = run({}, 'a');
  await until(() => said('process 1 on another host').length === 2);
  utimesSync(lock, 0, 0);
  await running;
  t.deepEqual(committed(), ['a1']);
  t.false(existsSync(lock));
});

test('a job that has lost its lock stops, and writes no checkpoint', async (t) => {
  const { release, checkpoints } = deployment(t);
  const client = await release().executeAsync();
  rmSync(
    join(
      checkpoints,
      readdirSync(checkpoints).find((name) => name.startsWith('.lock')),
    ),
  );
  await t.throwsAsync(client.getJobExecutionResult(), { message: /^The job has lost its lock/ });
});

test('a service whose sink could never commit is refused', async (t) => {
  const { root, input } = deployment(t);
  const start = (sink) => {
    const env = environment();
    env.fromSource(logSource(input)).sinkTo(sink).name('orders');
    return env.executeAsync();
  };
  await t.throwsAsync(start(transactionalSink(root)), {
    instanceOf: JobError,
    message: /^The sink "orders" would never commit its output\..* Call env\.enableCheckpointing/,
  });
  await (await start({ ...transactionalSink(root), needsCommit: false })).cancel();
});

const FAILING_STEPS = {
  map: (lines) =>
    lines
      .map((line) => JSON.parse(line))
      .map(({ a }) => a.b)
      .print(),
  mapAsync: (lines) =>
    lines
      .map((line) => JSON.parse(line))
      .mapAsync(async ({ a }) => a.b)
      .print(),
  'an async sink': (lines) => lines.map((line) => JSON.parse(line)).addSink(async ({ a }) => a.b),
};
for (const [name, build] of Object.entries(FAILING_STEPS)) {
  test(`an error in ${name} names the record and where it was read`, async (t) => {
    const { input, send } = deployment(t);
    send('{"c":"x","password":"hunter2"}', '{"a":{}}');
    const env = environment();
    build(env.fromSource(logSource(input)));
    const { stack } = await t.throwsAsync(env.execute());
    t.regex(stack, /\n {4}on the record \{ c: 'x', password: .* \}\n {4}read from line 1$/);
    t.notRegex(stack, /hunter2/);
  });
}

test('a record that has crossed an exchange or a mapAsync is named without a place', async (t) => {
  const { input, send } = deployment(t);
  send('fine', 'poison', 'fine');
  for (const delay of [
    (lines) => lines.keyBy((line) => line),
    (lines) => lines.mapAsync(async (line) => line),
  ]) {
    const env = environment();
    delay(env.fromSource(logSource(input))).filter((line) => line === 'fine' || line.no.such);
    t.regex(
      (await t.throwsAsync(env.execute())).stack,
      /in the operator "filter"\n {4}on the record 'poison'$/,
    );
  }
});
