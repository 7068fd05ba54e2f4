import test from 'ava';
import { stat } from 'node:fs/promises';
import { mock } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  RestartStrategies,
  RichMapFunction,
  RichSinkFunction,
  TumblingProcessingTimeWindows,
  ValueStateDescriptor,
} from 'drey';
import {
  block,
  collect,
  collectSorted,
  environment,
  feed,
  range,
  sorted,
  take,
  temporaryDirectory,
  captureWarnings,
} from '../stream/helpers.js';

const inline = (parallelism) => environment(parallelism, { 'execution.target': 'inline' });

test.serial(
  "functions work on the caller's own values, and errors and classes are the caller's",
  async (t) => {
    class Unregistered {}
    const seen = new WeakSet();
    const calls = [];
    const made = inline(3)
      .fromSequence(1, 5)
      .map((n) => (calls.push(n), seen.add({}), new Unregistered()))
      .rebalance();
    t.true((await collect(made)).every((value) => value instanceof Unregistered));
    t.deepEqual(sorted(calls), range(1, 5));
    const error = new Error('mine');
    await t.throwsAsync(
      collect(
        inline(2)
          .fromElements(1)
          .mapAsync(() => Promise.reject(error)),
      ),
      { is: error },
    );
  },
);

test.serial('runs give one order, however long reads, calls and checkpoints take', async (t) => {
  const run = async (checkpoints) => {
    const source = {
      bounded: true,
      createSplits: () => range(0, 3),
      async *read(split) {
        for (let start = 1000 * split; start < 1000 * split + 900; start += 300)
          yield { records: await sleep(Math.random() * 4, range(start, start + 299)) };
      },
    };
    const env = inline(3);
    if (checkpoints) env.enableCheckpointing(2).configure({ 'restart-strategy.type': 'none' });
    const effects = [];
    const sums = env
      .fromSource(source)
      .mapAsync((n) => (n % 100 === 0 ? sleep(Math.random() * 3, n) : n))
      .keyBy((n) => n % 7)
      .reduce((a, b) => (Math.random() < 0.002 && block(6), a + b))
      .rebalance()
      .map((n) => (effects.push(n), n));
    return [await collect(sums), effects].join(';');
  };
  const first = await run(false);
  for (const checkpoints of [false, true, true]) t.true((await run(checkpoints)) === first);
});

test.serial(
  'each subtask has the fields that its function made, and shares those that it was handed',
  async (t) => {
    class Batching extends RichSinkFunction {
      batch = { values: [] };
      constructor(batches) {
        super();
        this.batches = batches;
      }
      invoke(n) {
        this.batch.values.push(n);
      }
      close() {
        this.batches.push(this.batch.values);
      }
    }
    const batches = [];
    const env = inline(2);
    env.fromSequence(1, 4).addSink(new Batching(batches));
    await env.execute();
    t.deepEqual(sorted(batches), [
      [1, 2],
      [3, 4],
    ]);
  },
);

test.serial(
  'a function with private fields or arrows is made anew, or refused if that needs arguments',
  async (t) => {
    class Private extends RichMapFunction {
      #count;
      open() {
        this.#count = this.getRuntimeContext().getState(new ValueStateDescriptor('count'));
      }
      map() {
        this.#count.update((this.#count.value() ?? 0) + 1);
        return this.#count.value();
      }
    }
    class Arrow extends RichMapFunction {
      map = () => this.getRuntimeContext().getIndexOfThisSubtask();
    }
    class Configured extends Private {
      constructor(name) {
        super();
        this.name = name;
      }
    }
    const counts = (parallelism, fn) =>
      collectSorted(
        inline(parallelism)
          .fromSequence(1, 8)
          .keyBy((n) => n % 4)
          .map(fn),
      );
    t.deepEqual(await counts(3, new Private()), [1, 1, 1, 1, 2, 2, 2, 2]);
    t.deepEqual(await collectSorted(inline(2).fromSequence(1, 2).map(new Arrow())), [0, 1]);
    t.deepEqual(await counts(1, new Configured('a')), [1, 1, 1, 1, 2, 2, 2, 2]);
    await t.throwsAsync(counts(2, new Configured('a')), {
      message: /cannot copy the function of "map".*a parallelism of 1/,
    });
  },
);

test.serial(
  'subtasks share no field that a function made, however it made it, just as on threads',
  async (t) => {
    const createSeen = () => ({ values: [] });
    class Holder {
      constructor(values) {
        this.values = values;
      }
    }
    class Hidden {
      #values = [];
      get values() {
        return this.#values;
      }
    }
    const map = function (n) {
      return this.seen.values.push(n);
    };
    const functions = [
      class {
        seen = createSeen();
      },
      class {
        seen = Object.assign(Object.create(null), { values: [] });
      },
      class {
        constructor() {
          const values = [];
          this.seen = new Holder(values);
        }
      },
      class {
        seen = new Hidden();
      },
    ].map((Class) => Object.assign(new Class(), { map }));
    const literal = {
      seen: createSeen(),
      map(n) {
        return this.seen.values.push(n);
      },
    };
    for (const fn of [...functions, literal]) {
      for (const env of [inline(2), environment(2)])
        t.deepEqual(await collectSorted(env.fromSequence(1, 4).map(fn)), [1, 1, 2, 2]);
    }
  },
);

test.serial('fake timers drive processing time, and hold nothing else back', async (t) => {
  mock.timers.enable({ apis: ['setTimeout', 'setInterval', 'setImmediate', 'Date'] });
  try {
    t.is((await collect(inline(2).fromSequence(1, 1e5).rebalance())).length, 1e5);
    const input = feed();
    const add = mock.fn((a, b) => a + b);
    const windows = inline(2).fromAsyncIterable(input).windowAll(TumblingProcessingTimeWindows.of('1 h'));
    const results = windows.reduce(add).executeAndCollect();
    input.push(1, 2);
    while (add.mock.callCount() === 0) await stat('.');
    let fired;
    void take(results, 1).then((values) => (fired = values));
    for (; fired === undefined; await stat('.')) mock.timers.tick(3_600_000);
    t.deepEqual(fired, [3]);
    await results.close();
  } finally {
    mock.timers.reset();
  }
});

test.serial('subtasks that wait for each other still finish', async (t) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const waiting = inline(2)
    .fromSequence(1, 2)
    .mapAsync((n) => (n === 1 ? released : (release(1), 2)));
  t.deepEqual(await collectSorted(waiting), [1, 2]);
});

test.serial('a savepoint moves between the executors', async (t) => {
  const directory = temporaryDirectory(t);
  const totals = [];
  let restoring = {};
  for (const target of ['inline', 'local', 'inline']) {
    const input = feed();
    const env = environment(2, { 'execution.target': target, ...restoring });
    const results = env
      .fromAsyncIterable(input)
      .keyBy(() => 'all')
      .reduce((a, b) => a + b)
      .executeAndCollect();
    input.push(1);
    totals.push(...(await take(results, 1)));
    restoring = {
      'execution.state-recovery.path': await (await results.client).stopWithSavepoint(directory),
    };
  }
  t.deepEqual(totals, [1, 2, 3]);
});

test.serial('a restart restores instances of a class that nothing registered', async (t) => {
  captureWarnings();
  class Total {
    constructor(sum) {
      this.sum = sum;
    }
  }
  let hasFailed = false;
  const env = inline(2).enableCheckpointing(1).setRestartStrategy(RestartStrategies.fixedDelayRestart(1, 0));
  const results = env
    .fromSequence(1, 1e9)
    .mapAsync((n) => (n % 100 === 0 ? sleep(1, new Total(1)) : new Total(1)))
    .keyBy(() => 'all')
    .reduce((a, b) => {
      if (a.sum === 5000 && !hasFailed && (hasFailed = true)) throw new Error('once');
      return new Total(a.sum + b.sum);
    })
    .executeAndCollect();
  t.deepEqual(
    await take(results, 6000),
    range(1, 6000).map((sum) => new Total(sum)),
  );
  await results.close();
});
