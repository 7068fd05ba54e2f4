import test from 'ava';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  ClosureError,
  JobError,
  KeyedProcessFunction,
  RichMapFunction,
  SerializationError,
  TumblingEventTimeWindows,
  Types,
  ValueStateDescriptor,
  WatermarkStrategy,
} from 'drey';
import { collect, environment, temporaryDirectory, onThreads } from './helpers.js';

const fails = (t, stream, message) => t.throwsAsync(collect(stream), { instanceOf: JobError, message });

test("a function's error arrives with its class, fields, operator and line", async (t) => {
  class QuotaError extends Error {
    code = 'E_QUOTA';
  }
  const stream = environment(2)
    .fromSequence(1, 1e9)
    .map((n) => n + 1)
    .map((n) => {
      if (n === 5000) throw new QuotaError('over quota', { cause: n });
      return n;
    })
    .name('billing')
    .filter(() => false);
  const error = await t.throwsAsync(collect(stream), { instanceOf: QuotaError, message: 'over quota' });
  t.like(error, { code: 'E_QUOTA', cause: 5000, operator: 'billing' });
  t.regex(error.stack, /errors\.test\.ts:27:/);
  t.regex(error.stack, /in the operator "billing"/);
});

test('functions are closed after a failure, and an error in close fails the job', async (t) => {
  const marker = join(temporaryDirectory(t), 'closed');
  class Closing extends RichMapFunction {
    map(n) {
      if (n === 2) throw new Error('in map');
      return n;
    }
    close() {
      writeFileSync(marker, '');
      throw new Error('in close');
    }
  }
  await t.throwsAsync(collect(environment().fromElements(2).map(new Closing())), { message: 'in map' });
  t.true(existsSync(marker));
  await t.throwsAsync(collect(environment().fromElements(1).map(new Closing())), { message: 'in close' });
});

test("an iterable's error fails the job", async (t) => {
  async function* broken() {
    yield 1;
    throw new RangeError('no more');
  }
  const error = await t.throwsAsync(collect(environment().fromAsyncIterable(broken())), {
    instanceOf: RangeError,
  });
  t.is(error.operator, 'iterable');
});

test('a promise where a value is expected is an error', async (t) => {
  const message = (name) =>
    `The ${name} function of "${name}" returned a promise, where a value was expected. ` +
    'Make it synchronous, and wait for I/O in mapAsync() or a sink.';
  await fails(
    t,
    environment()
      .fromElements(1)
      .map(async (n) => n),
    message('map'),
  );
  await fails(
    t,
    environment()
      .fromElements(1)
      .filter(() => Promise.reject(new Error('unseen'))),
    message('filter'),
  );
});

test('a reduce function that returns nothing is an error', async (t) => {
  const stream = environment()
    .fromElements(1, 1)
    .keyBy((n) => n)
    .reduce(() => {});
  await fails(t, stream, 'The reduce function of "reduce" returned nothing. Return its result.');
});

test('flatMap refuses to take a string apart', async (t) => {
  await fails(
    t,
    environment()
      .fromElements('ab')
      .flatMap((text) => text),
    /returned 'ab'\. Return an array/,
  );
});

onThreads(test)('emitting after the function has returned is an error', async (t) => {
  const stream = environment()
    .fromElements(1)
    .flatMap((n, out) => void queueMicrotask(() => out.collect(n)));
  await fails(t, stream, /emitted a record after it had returned/);
});

test('a record that does not fit its type names the field and its producer', async (t) => {
  const stream = environment()
    .fromElements(1)
    .map((n) => ({ x: String(n) }))
    .returns(Types.POJO('Point', { x: Types.INT }))
    .filter(() => true);
  const error = await t.throwsAsync(collect(stream), { instanceOf: SerializationError });
  t.like(error, { path: 'Point.x', operator: 'map' });
});

onThreads(test)('a write to a captured variable is not lost silently', async (t) => {
  const results = [];
  const env = environment();
  env.fromSequence(1, 3000).addSink((n) => n === 3000 && results.push(n));
  await t.throwsAsync(env.execute(), {
    instanceOf: ClosureError,
    message: /changed the captured value sink → results/,
  });
});

test('a record without a key is refused', async (t) => {
  const keyedBy = (selector) =>
    environment()
      .fromElements({})
      .keyBy(selector)
      .reduce((a) => a);
  await fails(
    t,
    keyedBy((record) => record.typo),
    /^A record's key is undefined\. Check the field or the function that you gave to keyBy/,
  );
});

test('state needs a keyed stream, and is declared in open', async (t) => {
  const descriptor = new ValueStateDescriptor('seen');
  class Unkeyed extends RichMapFunction {
    open() {
      this.getRuntimeContext().getState(descriptor);
    }
    map() {}
  }
  class Tardy extends KeyedProcessFunction {
    processElement() {
      this.getRuntimeContext().getState(descriptor);
    }
  }
  await fails(t, environment().fromElements(1).map(new Unkeyed()), /directly follows keyBy/);
  await fails(
    t,
    environment()
      .fromElements(1)
      .keyBy((n) => n)
      .process(new Tardy()),
    /Declare it in open\(\)/,
  );
});

test('a timestamp that is no time is an error', async (t) => {
  const strategy = WatermarkStrategy.forMonotonousTimestamps().withTimestampAssigner((text) => text);
  await fails(t, environment().fromElements('noon').assignTimestampsAndWatermarks(strategy), /got 'noon'/);
});

test('mistakes in a job are refused before it starts', async (t) => {
  const numbers = () => environment().fromSequence(1, 2);
  const refuses = (build, message) => t.throws(build, { instanceOf: JobError, message });
  refuses(() => numbers().map(5), 'map: expected a function, or an object with a map method, got 5.');
  refuses(
    () =>
      numbers().map(
        class Double {
          map() {}
        },
      ),
    /got the class Double\. Pass new Double\(\)/,
  );
  refuses(() => numbers().returns('string'), /^returns: expected a type/);
  refuses(() => numbers().union(numbers()), /different environments/);
  refuses(() => numbers().mapAsync((n) => n, { capacity: 1 }), /got 'capacity'/);
  refuses(() => environment().fromSequence(2, 1), /the lower first; got 2 and 1/);
  refuses(() => environment().fromElements(1).setParallelism(2), /cannot run in parallel/);
  refuses(() => TumblingEventTimeWindows.of(0), /^window size: expected a whole number/);
  await t.throwsAsync(environment().execute(), { message: /no operators/ });
  await fails(
    t,
    numbers()
      .uid('a')
      .map((n) => n)
      .uid('a'),
    'Two operators have the uid "a". Give each its own.',
  );
  await fails(
    t,
    numbers()
      .windowAll(TumblingEventTimeWindows.of(5))
      .reduce((a) => a),
    /its input has no timestamps/,
  );
});
