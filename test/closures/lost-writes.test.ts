import test from 'ava';
import { Document } from 'yaml';
import { ship } from './ship.js';

const REMEDY =
  'but each worker has its own copy, so the caller would never see the write. Return results with ' +
  'executeAndCollect(), keep running values in keyed state, or wrap per-worker state such as a cache in ' +
  'perWorker(() => ...).';
const OWN_STATE = "If that is the function's own working state, make it in the class, not in a parameter.";

test("an assignment in an operator's function is refused before it ships", async (t) => {
  let total = 0;
  await t.throwsAsync(
    ship((value: number) => (total += value)),
    {
      message: `A function assigns to the captured value filter → total, ${REMEDY}`,
    },
  );
});

test("a helper's assignment fails when it runs, even if that is caught or undone", async (t) => {
  let depth = 0;
  const enter = () => ({ depth } = { depth: 1 });
  const { value, assertNoLostWrites } = await ship(() => enter());
  t.notThrows(assertNoLostWrites);
  const expected = { message: `A function assigns to the captured value filter → enter → depth, ${REMEDY}` };
  t.throws(value, expected);
  t.throws(assertNoLostWrites, expected);
  t.is(depth, 0);
});

test('a lazy value that the caller has made already is no write', async (t) => {
  let table: number[] | undefined;
  const getTable = () => (table ??= [1, 2]);
  getTable();
  const { value, assertNoLostWrites } = await ship(() => getTable());
  t.deepEqual(value(), [1, 2]);
  t.notThrows(assertNoLostWrites);
});

const notices = test.macro(
  async (t, captured: unknown, change: (captured: never) => unknown, path: string = '') => {
    const { value, assertNoLostWrites } = await ship(() => change(captured as never));
    t.notThrows(assertNoLostWrites);
    value();
    t.throws(assertNoLostWrites, {
      message: `A function changed the captured value filter → captured${path}, ${REMEDY}`,
    });
  },
);

class Counter {
  static total = 0;
  #count = 0;
  add() {
    return ++this.#count;
  }
}

test('a push', notices, [], (list: number[]) => list.push(1));
test('a pop', notices, [1], (list: number[]) => list.pop());
test('a sort', notices, [2, 1], (list: number[]) => list.sort());
test('a new key', notices, {}, (counts: Record<string, number>) => (counts.a = 1));
test('a deleted key', notices, { a: 1 }, (counts: { a?: number }) => delete counts.a);
test(
  'a nested field',
  notices,
  { a: [{ n: 1 }] },
  (tree: { a: { n: number }[] }) => tree.a[0].n++,
  ' → a[0]',
);
test("a map's value", notices, new Map([[1, 1]]), (map: Map<number, number>) => map.set(1, 2));
test("a set's member", notices, new Set(), (set: Set<number>) => set.add(1));
test("an array's named property", notices, [1], (list: Record<string, number>) => (list.a = 1));
test('a query string', notices, new URLSearchParams(), (query: URLSearchParams) => query.append('a', '1'));
test('a URL', notices, new URL('file:///a'), (url: URL) => (url.hash = 'b'));
test('a date', notices, new Date(0), (date: Date) => date.setTime(1));
test('a typed array', notices, new Int32Array(4), (cells: Int32Array) => cells[3]++);
test('a private field', notices, new Counter(), (counter: Counter) => counter.add());
test('a static field', notices, Counter, (owner: typeof Counter) => owner.total++);

test('the receiver of a bound function', async (t) => {
  const results: number[] = [];
  const { value, assertNoLostWrites } = await ship(results.push.bind(results));
  value(1);
  t.throws(assertNoLostWrites, { message: /^A function changed the captured value filter → this,/ });
});

test("a function object's own fields, a regular expression and a library's object may change", async (t) => {
  const word = /\w+/g;
  const document = new Document({});
  class Tally {
    count = 0;
    add = this.increment.bind(this);
    increment() {
      this.count++;
    }
  }
  class Stateful {
    seen: string[] = [];
    tally = new Tally();
    #calls = 0;
    map(text: string) {
      this.seen.push(text);
      this.tally.add();
      document.set(text, ++this.#calls);
      return word.test(text);
    }
  }
  const { value, assertNoLostWrites } = await ship(new Stateful());
  t.true(value.map('a b'));
  t.notThrows(assertNoLostWrites);
});

class Collecting {
  #hidden: number[];
  readonly state;
  readonly copy;
  readonly batch: number[] = [];
  readonly buckets;
  constructor(
    readonly results: number[],
    options: { hidden: number[]; nested: number[]; size: number },
  ) {
    this.#hidden = options.hidden;
    this.state = { nested: options.nested, own: [] as number[] };
    this.copy = [...results];
    this.buckets = Array.from({ length: options.size }, (): number[] => []);
  }
  invoke(pick: (lists: Record<string, number[]>) => number[]) {
    const { results, copy, batch, buckets } = this;
    pick({ results, copy, batch, bucket: buckets[0], hidden: this.#hidden, ...this.state }).push(1);
  }
}

const collecting = () => new Collecting([], { hidden: [], nested: [], size: 1 });

for (const [name, path] of Object.entries({
  results: 'this.results',
  hidden: 'this.#hidden',
  nested: 'this.state → nested',
})) {
  test(`what a constructor was handed is the caller's: ${path}`, async (t) => {
    const { value, assertNoLostWrites } = await ship(collecting());
    value.invoke((lists) => lists[name]);
    t.throws(assertNoLostWrites, {
      message: `A function changed the captured value filter → ${path}, ${REMEDY} ${OWN_STATE}`,
    });
  });
}

test('what a constructor made is its own, also inside a function that delegates to it', async (t) => {
  class Delegating {
    constructor(readonly inner: Collecting) {}
  }
  const { value, assertNoLostWrites } = await ship(new Delegating(collecting()));
  for (const name of ['copy', 'batch', 'bucket', 'own']) value.inner.invoke((lists) => lists[name]);
  t.notThrows(assertNoLostWrites);
  value.inner.invoke((lists) => lists.results);
  t.throws(assertNoLostWrites, { message: /changed the captured value filter → this.inner → results,/ });
});

test('an object literal owns only what it spells out', async (t) => {
  const results: number[] = [];
  const { value, assertNoLostWrites } = await ship({
    results,
    batch: [] as number[],
    invoke(name: 'results' | 'batch') {
      this[name].push(1);
    },
  });
  value.invoke('batch');
  t.notThrows(assertNoLostWrites);
  value.invoke('results');
  t.throws(assertNoLostWrites, { message: /changed the captured value filter → this.results,/ });
});

test("a field that was set from outside is the caller's", async (t) => {
  class Open {
    results?: number[];
  }
  const { value, assertNoLostWrites } = await ship(Object.assign(new Open(), { results: [0] }));
  value.results.push(1);
  t.throws(assertNoLostWrites, { message: /changed the captured value filter → this.results,/ });
});

test('a map that one helper keeps to itself may gain entries, but not change them', async (t) => {
  const counts = new Map<string, number>();
  const count = (key: string) => counts.set(key, (counts.get(key) ?? 0) + 1).size;
  const { value, assertNoLostWrites } = await ship((key: string) => count(key));
  t.is(value('a') + value('b'), 3);
  t.notThrows(assertNoLostWrites);
  t.throws(() => value('a'), { message: /changed the captured value filter → count → counts,/ });
});

test('a map that the caller can read is no memo', async (t) => {
  const first = new Map<string, number>();
  const note = (key: string) => first.get(key) ?? first.set(key, 1);
  const { value, assertNoLostWrites } = await ship((key: string) => note(key));
  value('a');
  t.throws(assertNoLostWrites, { message: /changed the captured value filter → note → first,/ });
  t.is(first.size, 0);
});

test('the object of an arrow field is the caller’s', async (t) => {
  class Tally {
    seen = 0;
    keep = () => ++this.seen > 0;
  }
  const { value, assertNoLostWrites } = await ship(new Tally().keep);
  t.true(value());
  t.throws(assertNoLostWrites, { message: /changed the captured value filter → this,/ });
});

test("Istanbul's counters may change", async (t) => {
  const coverage = { s: { 0: 0 }, f: { 0: 0 }, b: { 0: [0, 0] } };
  const cov_1a2b = () => coverage;
  const { value, assertNoLostWrites } = await ship(
    (n: number) => (cov_1a2b().s[0]++, cov_1a2b().b[0][1]++, n),
  );
  t.is(value(3), 3);
  t.notThrows(assertNoLostWrites);
});

test('what a constructor merges into an object of its own is still what it was handed', async (t) => {
  class Merging {
    options;
    constructor(options: { results: number[] }) {
      this.options = Object.assign({ seen: [] as number[] }, options);
    }
    map(list: 'seen' | 'results') {
      this.options[list].push(1);
    }
  }
  const { value, assertNoLostWrites } = await ship(new Merging({ results: [] }));
  value.map('seen');
  t.notThrows(assertNoLostWrites);
  value.map('results');
  t.throws(assertNoLostWrites, {
    message: `A function changed the captured value filter → this.options → results, ${REMEDY} ${OWN_STATE}`,
  });
});
