import test from 'ava';
import { JobError, TumblingEventTimeWindows, Types, WatermarkStrategy } from 'drey';
import { collect, collectSorted, environment, feed, take } from './helpers.js';

const byTime = (strategy = WatermarkStrategy.noWatermarks()) =>
  strategy.withTimestampAssigner(({ at }) => at);
const inputs = (env, ...lists) =>
  lists.map((records) => env.fromCollection(records).assignTimestampsAndWatermarks(byTime()));
const WINDOWS = TumblingEventTimeWindows.of(10);
const keyOf = ({ key }) => key;

const PAIRINGS = {
  join: (left, right, fn, type) =>
    left.join(right).where(keyOf, type).equalTo(keyOf).window(WINDOWS).apply(fn),
  intervalJoin: (left, right, fn, type) =>
    left
      .keyBy(keyOf, type)
      .intervalJoin(right.keyBy(keyOf))
      .between(-10, 10)
      .process((one, other) => [fn(one, other)]),
};

for (const [name, pair] of Object.entries(PAIRINGS)) {
  test(`${name}: what a function does to a record does not reach the record's other pairs`, async (t) => {
    const records = [1, 2].map((at) => ({ key: 1, at, seen: [] }));
    const pairs = pair(...inputs(environment(), records, records), (left, right) => [
      left.seen.push(0),
      right.seen.push(0),
    ]);
    t.deepEqual(await collect(pairs), Array(4).fill([1, 1]));
  });

  test(`${name}: keys of kinds that can never meet are refused, whichever subtasks get them`, async (t) => {
    const cases = [
      [7, 7n, 'number', 'bigint'],
      [7, 'seven', 'number', 'string'],
      [{ id: 7 }, { id: '7' }, '{ id: number }', '{ id: string }'],
    ];
    for (const [index, [left, right, first, second]] of cases.entries()) {
      const streams = inputs(environment(index + 1), [{ key: left, at: 1 }], [{ key: right, at: 1 }]);
      const error = await t.throwsAsync(collect(pair(...streams, () => 'met')), { instanceOf: JobError });
      t.true(
        error.message.includes(
          `never be equal: its first input gives ${first}, and its second gives ${second}.`,
        ),
      );
    }
  });

  test(`${name}: keys of several kinds are fine if both inputs share one, or if their type says so`, async (t) => {
    const keyed = (...keys) => keys.map((key) => ({ key, at: 1 }));
    const mixed = inputs(environment(2), keyed(1, 2, 'a'), keyed('b', 'c', 'a'));
    t.deepEqual(await collectSorted(pair(...mixed, keyOf)), ['a']);
    t.deepEqual(
      await collect(pair(...inputs(environment(), keyed(1), keyed('a')), keyOf, Types.GENERIC())),
      [],
    );
  });
}

test('an unbounded join of keys that never meet fails when its first window closes', async (t) => {
  const env = environment();
  const streams = [7, '7'].map((key) => {
    const input = feed();
    input.push({ key, at: 1 }, { key, at: 20 });
    return env
      .fromAsyncIterable(input)
      .assignTimestampsAndWatermarks(byTime(WatermarkStrategy.forMonotonousTimestamps()));
  });
  await t.throwsAsync(collect(PAIRINGS.join(...streams, keyOf)), { message: /can never be equal/ });
});

test('a window that fires again does not see what its function did to the records before', async (t) => {
  const counts = environment()
    .fromCollection([1, 12, 2].map((at) => ({ at, visits: 0 })))
    .assignTimestampsAndWatermarks(byTime(WatermarkStrategy.forMonotonousTimestamps()))
    .keyBy(() => 0)
    .window(WINDOWS)
    .allowedLateness(100)
    .process((_key, _context, records) => [records.map((record) => ++record.visits)]);
  t.deepEqual(await collect(counts), [[1], [1, 1], [1]]);
});

for (const parallelism of [1, 2, 3]) {
  test(`windows that are due fire when all splits go idle together, at parallelism ${parallelism}`, async (t) => {
    const source = {
      bounded: false,
      createSplits: () => [0, 1, 2],
      async *read(split, _position, { signal }) {
        if (split === 0) yield { records: [1, 11, 21].map((at) => ({ at })) };
        await new Promise((resolve) => signal.addEventListener('abort', resolve));
      },
    };
    const results = environment(parallelism)
      .fromSource(source, byTime(WatermarkStrategy.forMonotonousTimestamps().withIdleness(100)))
      .windowAll(WINDOWS)
      .dropLateData()
      .reduce((first) => first)
      .executeAndCollect();
    t.deepEqual(await take(results, 2), [{ at: 1 }, { at: 11 }]);
    await results.close();
  });
}
