import { createServer } from 'node:net';
import test from 'ava';
import {
  ClosureCleanerLevel,
  ClosureError,
  perWorker,
  RichFilterFunction,
  StreamExecutionEnvironment,
  type DataStream,
} from 'drey';

type Build = (numbers: DataStream<number>) => DataStream<unknown>;

async function run(build: Build, level: ClosureCleanerLevel = ClosureCleanerLevel.RECURSIVE) {
  const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'parallelism.default': '1' });
  env.getConfig().setClosureCleanerLevel(level);
  return build(env.fromElements(1, 2, 3))
    .executeAndCollect()
    .toArray();
}

/** The predicate shares a scope with a closure that holds a server. */
function predicateBesideServer(limit: number) {
  const server = createServer();
  return { predicate: (value: number) => value > limit, close: () => server.close() }.predicate;
}

const uncleaned = (path: string, level: string) => ({
  instanceOf: ClosureError,
  message:
    `Cannot send ${path} to the workers: it is a live Server. The function does not use it, but the closure ` +
    `cleaner level is ${level}: call setClosureCleanerLevel(ClosureCleanerLevel.RECURSIVE).`,
});

test('a function beside something live fails only at NONE', async (t) => {
  const build: Build = (numbers) => numbers.filter(predicateBesideServer(1));
  await t.throwsAsync(run(build, ClosureCleanerLevel.NONE), uncleaned('filter → server', 'NONE'));
  t.deepEqual(await run(build, ClosureCleanerLevel.TOP_LEVEL), [2, 3]);
  t.deepEqual(await run(build, ClosureCleanerLevel.RECURSIVE), [2, 3]);
});

class Delegating extends RichFilterFunction<number> {
  constructor(private readonly predicate: (value: number) => boolean) {
    super();
  }
  filter(value: number) {
    return this.predicate(value);
  }
}

test('the same function in a field passes only at RECURSIVE', async (t) => {
  const build: Build = (numbers) => numbers.filter(new Delegating(predicateBesideServer(1)));
  for (const level of [ClosureCleanerLevel.NONE, ClosureCleanerLevel.TOP_LEVEL]) {
    await t.throwsAsync(run(build, level), uncleaned('filter → this.predicate → server', level));
  }
  t.deepEqual(await run(build, ClosureCleanerLevel.RECURSIVE), [2, 3]);
});

const serverOfModule = createServer();
test.after(() => void serverOfModule.close());
const isOdd = (value: number) => value % 2 === 1;

test('module scope is cleaned even at NONE', async (t) => {
  t.deepEqual(await run((numbers) => numbers.filter(isOdd), ClosureCleanerLevel.NONE), [1, 3]);
});

test('a write to a captured array fails the job', async (t) => {
  const results: number[] = [];
  const error = await t.throwsAsync(run((numbers) => numbers.map((value) => results.push(value))));
  t.regex(
    error.message,
    /A function changed the captured value map → results, but each worker has its own copy/,
  );
});

test('two classes of one name come back as themselves', async (t) => {
  const [First, Second] = [
    class Row {
      static kind = 1;
    },
    class Row {
      static kind = 2;
    },
  ];
  const rows = await run((numbers) => numbers.map((value) => (value === 1 ? new First() : new Second())));
  t.deepEqual(
    rows.map((row) => row!.constructor),
    [First, Second, Second],
  );
});

test('perWorker holds what cannot travel, and may change', async (t) => {
  const format = perWorker(() => new Intl.NumberFormat('en', { minimumFractionDigits: 1 }));
  const seen = perWorker(() => new Set<number>());
  seen.value.add(0);
  const build: Build = (numbers) => numbers.map((value) => format.value.format(seen.value.add(value).size));
  t.deepEqual(await run(build), ['1.0', '2.0', '3.0']);
  t.deepEqual([...seen.value], [0]);
});

test('perWorker refuses a value in place of a function', (t) => {
  t.throws(() => perWorker(new Map() as never), {
    message: 'perWorker: expected a function, got object. Write perWorker(() => new Map()), for example.',
  });
});

test('perWorker gives each worker a function whose own data may change', async (t) => {
  const seen: number[] = [];
  const note = (value: number) => seen.push(value);
  const own = perWorker(() => note);
  t.deepEqual(await run((numbers) => numbers.map((value) => own.value(value))), [1, 2, 3]);
});
