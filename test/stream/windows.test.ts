import test from 'ava';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  EventTimeSessionWindows,
  JobError,
  OutputTag,
  ProcessingTimeSessionWindows,
  SlidingEventTimeWindows,
  SlidingProcessingTimeWindows,
  TumblingEventTimeWindows,
  TumblingProcessingTimeWindows,
  WatermarkStrategy,
} from 'drey';
import {
  collect,
  collectSorted,
  collectWithResult,
  environment,
  feed,
  randomIntegers,
  range,
  sorted,
  take,
} from './helpers.js';

const byTime = (disorder) =>
  WatermarkStrategy.forBoundedOutOfOrderness(disorder).withTimestampAssigner((event) => event.time);

function randomEvents(seed, count, disorder) {
  const random = randomIntegers(seed);
  let now = -200;
  return range(1, count).map((id) => ({
    id,
    key: random(4),
    time: (now += random(5)) - random(disorder + 1),
  }));
}

/** Flink's rules, and ours for closed sessions, with plain lists: the watermark moves after each record, and every window is looked at each time. */
function model(events, { size, slide, offset = 0, gap, disorder, lateness }) {
  const lines = [];
  let windows = [];
  let watermark = -Infinity;
  const closed = [];
  const fire = (w) => lines.push(`${w.key} [${w.start}, ${w.end}) ${sorted(w.ids)}`);
  const advance = (to) => {
    for (const w of windows) if (w.end - 1 > watermark && w.end - 1 <= to) fire(w);
    watermark = Math.max(watermark, to);
    closed.push(...windows.filter((w) => w.end - 1 + lateness <= watermark));
    windows = windows.filter((w) => !closed.includes(w));
  };
  for (const { id, key, time } of events) {
    const starts = gap
      ? [time]
      : range(time - size + 1, time).filter((start) => (start - offset) % slide === 0);
    let isLate = starts.length > 0;
    for (const start of starts) {
      const end = start + (gap ?? size);
      const joined = windows.filter(
        (w) => w.key === key && (gap ? w.start <= end && start <= w.end : w.start === start),
      );
      const merged = {
        key,
        start: Math.min(start, ...joined.map((w) => w.start)),
        end: Math.max(end, ...joined.map((w) => w.end)),
        ids: [id, ...joined.flatMap((w) => w.ids)],
      };
      if (merged.end - 1 + lateness <= watermark) continue;
      if (gap && closed.some((w) => w.key === key && w.start <= end && start < w.end)) continue;
      isLate = false;
      windows = [...windows.filter((w) => !joined.includes(w)), merged];
      if (merged.end - 1 <= watermark) fire(merged);
    }
    if (isLate) lines.push(`late ${id}`);
    advance(time - disorder - 1);
  }
  advance(Infinity);
  return lines;
}

const describe = (key, context, ids, out) =>
  out.collect(`${key} [${context.window().start}, ${context.window().end}) ${sorted(ids.flat())}`);

// Each changes its arguments, which shows any record that two windows share.
const FOLDS = {
  process: (windowed) =>
    windowed.process((key, context, events, out) =>
      describe(
        key,
        context,
        events.map((e) => e.ids),
        out,
      ),
    ),
  reduce: (windowed) =>
    windowed.reduce(
      (a, b) => (a.ids.push(...b.ids.splice(0)), a),
      (key, context, [event], out) => describe(key, context, event.ids, out),
    ),
  aggregate: (windowed) =>
    windowed.aggregate(
      {
        createAccumulator: () => [],
        add: (event, ids) => ids.concat(event.ids.splice(0)),
        getResult: (ids) => ids,
        merge: (a, b) => a.concat(b),
      },
      describe,
    ),
};

function randomRules(seed) {
  const random = randomIntegers(seed);
  const size = 1 + random(30);
  const shapes = [
    { size, slide: size, offset: random(size) },
    { size, slide: 1 + random(40), offset: -random(9) },
    { gap: 1 + random(12) },
  ];
  return shapes.flatMap((shape) => [0, 1 + random(15)].map((lateness) => ({ ...shape, lateness })));
}

function assignerOf({ size, slide, offset, gap }) {
  if (gap) return EventTimeSessionWindows.withGap(gap);
  return size === slide
    ? TumblingEventTimeWindows.of(size, offset)
    : SlidingEventTimeWindows.of(size, slide, offset);
}

/** One job with every kind of window and of function. Gives each one's lines beside the model's. */
async function compareWithModel(t, seed, events, disorder, inputOf) {
  const late = new OutputTag('late');
  const keyed = inputOf(events.map((event) => ({ ...event, ids: [event.id] })))
    .assignTimestampsAndWatermarks(byTime(disorder))
    .keyBy('key');
  const cases = randomRules(seed).flatMap((rules) => Object.values(FOLDS).map((fold) => ({ rules, fold })));
  const [first, ...others] = cases.flatMap(({ rules, fold }, index) => {
    const results = fold(
      keyed.window(assignerOf(rules)).allowedLateness(rules.lateness).sideOutputLateData(late),
    );
    return [
      results.map((line) => [index, line]),
      results.getSideOutput(late).map(({ id }) => [index, `late ${id}`]),
    ];
  });
  const lines = await collect(first.union(...others));
  for (const [index, { rules }] of cases.entries()) {
    const actual = lines.filter(([of]) => of === index).map(([, line]) => line);
    t.deepEqual(actual.sort(), model(events, { ...rules, disorder }).sort(), JSON.stringify({ seed, rules }));
  }
  return lines.filter(([, line]) => line.startsWith('late')).length;
}

for (const seed of [1, 2, 3]) {
  test(`windows agree with a model on input with late records, seed ${seed}`, async (t) => {
    const lateCount = await compareWithModel(t, seed, randomEvents(seed, 400, 40), 10, (events) =>
      environment(2).fromCollection(events),
    );
    t.true(lateCount > 0);
  });
}

test('windows agree with a model when subtasks share input that is out of order within bounds', async (t) => {
  const lateCount = await compareWithModel(t, 4, randomEvents(4, 400, 25), 26, (events) =>
    environment(3).fromCollection(events).rebalance(),
  );
  t.is(lateCount, 0);
});

const count = (windowed) =>
  windowed.process((_key, context, events, out) => out.collect([context.window().start, events.length]));
const windowsOf = (times, assigner = TumblingEventTimeWindows.of(10)) =>
  environment()
    .fromCollection(times.map((time) => ({ time })))
    .assignTimestampsAndWatermarks(byTime(0))
    .windowAll(assigner);

test('a late record fails the job, also beyond the allowed lateness or for only some of its windows', async (t) => {
  await t.throwsAsync(collect(count(windowsOf([1, 25, 3]))), {
    instanceOf: JobError,
    message:
      '"windowAll" got a late record: its timestamp is 3, and its window, ending at 10, has closed with the watermark at 24. ' +
      'Allow more disorder with forBoundedOutOfOrderness, or choose allowedLateness, sideOutputLateData or dropLateData on the window.',
  });
  await t.throwsAsync(collect(count(windowsOf([1, 25, 3]).allowedLateness(5))), { message: /late record/ });
  await t.throwsAsync(collect(count(windowsOf([1, 12, 8], SlidingEventTimeWindows.of(10, 5)))), {
    message: /late record/,
  });
});

test('dropped records are counted', async (t) => {
  const { records, result } = await collectWithResult(count(windowsOf([1, 25, 3, 4]).dropLateData()));
  t.deepEqual(records, [
    [0, 1],
    [20, 1],
  ]);
  t.is(result.lateRecordsDropped, 2);
});

test("a window's results keep their time, for the next window", async (t) => {
  const perTen = count(windowsOf(range(0, 59)));
  t.deepEqual(await collect(count(perTen.windowAll(TumblingEventTimeWindows.of(30)))), [
    [0, 3],
    [30, 3],
  ]);
});

test('each split has its own watermark, so files in any order of time make no record late', async (t) => {
  const files = {
    bounded: true,
    createSplits: () => [200, 0, 100],
    read: (start) => [{ records: range(start, start + 99).map((time) => ({ time })) }],
  };
  const stream = environment()
    .fromSource(files)
    .map((event) => event)
    .assignTimestampsAndWatermarks(byTime(0));
  t.deepEqual(await collect(count(stream.windowAll(TumblingEventTimeWindows.of(100)))), [
    [0, 100],
    [100, 100],
    [200, 100],
  ]);
});

test('bounded splits are read in order of time, so windows fire before the input ends', async (t) => {
  const files = {
    bounded: true,
    createSplits: () => [2e9, 0, 1e9],
    *read(start) {
      for (let time = start; ; time++) yield { records: [{ time }] };
    },
  };
  const results = count(
    environment().fromSource(files, byTime(0)).windowAll(TumblingEventTimeWindows.of(10)),
  ).executeAndCollect();
  t.deepEqual(await take(results, 2), [
    [0, 10],
    [10, 10],
  ]);
  await results.close();
});

test('a silent split holds windows back until it counts as idle', async (t) => {
  const partitions = {
    bounded: false,
    createSplits: () => ['busy', 'silent', 'silent'],
    async *read(split) {
      for (let time = 0; ; time += 5) yield await sleep(5, { records: split === 'busy' ? [{ time }] : [] });
    },
  };
  const start = (strategy) =>
    count(
      environment(2).fromSource(partitions, strategy).windowAll(TumblingEventTimeWindows.of(10)),
    ).executeAndCollect();
  const [held, idling] = [start(byTime(0)), start(byTime(0).withIdleness(100))];
  const first = held.next();
  t.deepEqual(await take(idling, 2), [
    [0, 2],
    [10, 2],
  ]);
  await Promise.all([held.close(), idling.close()]);
  t.true((await first).done);
});

test('an input that has ended does not close the windows of one that is idle', async (t) => {
  const env = environment();
  const input = feed();
  const live = env.fromAsyncIterable(input).assignTimestampsAndWatermarks(byTime(0).withIdleness(10));
  const ended = env.fromElements({ time: 1 }).assignTimestampsAndWatermarks(byTime(0));
  const results = count(live.union(ended).windowAll(TumblingEventTimeWindows.of(10))).executeAndCollect();
  input.push({ time: 12 });
  t.deepEqual(await take(results, 1), [[0, 1]]);
  await sleep(100);
  input.push({ time: 13 });
  input.end();
  t.deepEqual(await results.toArray(), [[10, 2]]);
});

test('processing-time windows fire by the clock', async (t) => {
  const input = feed();
  const keyed = environment().fromAsyncIterable(input).keyBy(0);
  const assigners = [
    TumblingProcessingTimeWindows.of(20),
    SlidingProcessingTimeWindows.of(20, 10),
    ProcessingTimeSessionWindows.withGap(20),
  ];
  const [first, ...others] = assigners.map((assigner, index) =>
    keyed
      .window(assigner)
      .sum(1)
      .map(() => index),
  );
  const results = first.union(...others).executeAndCollect();
  input.push(['key', 1]);
  t.deepEqual(sorted(await take(results, 4)), [0, 1, 1, 2]);
  await results.close();
});

test('the end of the input fires processing-time windows', async (t) => {
  const stream = environment()
    .fromElements(['a', 1], ['a', 2], ['b', 4])
    .keyBy(0)
    .window(ProcessingTimeSessionWindows.withGap('1 d'));
  t.deepEqual(await collectSorted(stream.sum(1)), [
    ['a', 3],
    ['b', 4],
  ]);
});

test('the error for a late record shows dates as dates', async (t) => {
  const noon = Date.parse('2026-03-01T12:00Z');
  await t.throwsAsync(collect(count(windowsOf([noon + 25, noon]))), {
    message: /timestamp is 2026-03-01T12:00:00\.000Z, and its window, ending at 2026-03-01T12:00:00\.010Z/,
  });
});

const sessionsOf = (times, gap) => windowsOf(times, EventTimeSessionWindows.withGap(gap));

test('a record that belongs to a closed session is late, also once that session is forgotten', async (t) => {
  await t.throwsAsync(collect(count(sessionsOf([0, 12, 5], 10))), {
    message: /its timestamp is 5, and its window, ending at 10/,
  });
  t.deepEqual(await collect(count(sessionsOf([20, 28, 36, 12], 10))), [[12, 4]]);
  const chain = environment()
    .fromCollection([0, 100, 95, 85, 75, 65, 55, 45, 35, 25, 15, 5].map((time) => ({ time })))
    .assignTimestampsAndWatermarks(byTime(0))
    .keyBy(({ time }) => time === 100)
    .window(EventTimeSessionWindows.withGap(10));
  await t.throwsAsync(collect(count(chain)), { message: /late record/ });
});

test('sessions that absorb one another keep their records in order', async (t) => {
  const times = range(0, 39_999).map((index) => (40_000 - (index ^ 1)) * 10);
  const stream = environment()
    .fromCollection(times)
    .assignTimestampsAndWatermarks(WatermarkStrategy.noWatermarks().withTimestampAssigner((time) => time))
    .windowAll(EventTimeSessionWindows.withGap(15))
    .process((_key, _context, elements) => [[elements.length, elements[0], elements.at(-1)]]);
  t.deepEqual(await collect(stream), [[40_000, 10, 400_000]]);
});

test('an offset may be negative text', (t) => {
  t.is(TumblingEventTimeWindows.of('1 d', '-8 h').offset, -8 * 3_600_000);
  t.is(SlidingEventTimeWindows.of('1 d', '1 h', '-PT30M').offset, -1_800_000);
});
