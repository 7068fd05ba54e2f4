import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import { uncompress } from 'snappyjs';
import { Scalar } from 'yaml';
import { REBUILD } from '../../serializers/core/shipping.js';
import { findClasses } from '../../src/closures/find-classes.js';
import { unpack } from '../../src/closures/index.js';
import { pack } from '../../src/closures/send/pack.js';
import { ship } from './ship.js';

const RECURSIVE = { level: 'RECURSIVE' } as const;

test('any data comes back as structuredClone would give it', async (t) => {
  const anything = fc.anything({
    withBigInt: true,
    withBoxedValues: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withSparseArray: true,
    withTypedArray: true,
    withUnicodeString: true,
  });
  const property = fc.asyncProperty(anything, async (data) => {
    t.deepEqual((await ship(() => data)).value(), structuredClone(data));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('depth costs no stack', async (t) => {
  type Link = { next: Link } | null;
  let list: Link = null;
  for (let count = 0; count < 100_000; count++) list = { next: list };
  let length = 0;
  for (let link = (await ship({ list })).value.list; link !== null; link = link.next) length++;
  t.is(length, 100_000);
});

test('identity is kept across roots, and classes come in one order', async (t) => {
  class Animal {}
  class Dog extends Animal {}
  const pets = [new Dog(), new Scalar(1), new Date()];
  const packed = await pack(
    [
      { path: 'a', value: () => pets },
      { path: 'b', value: pets },
    ],
    RECURSIVE,
  );
  const { values, classes } = await unpack(packed.bytes);
  t.is((values[0] as () => unknown)(), values[1]);
  t.deepEqual(packed.classes.map(({ name }) => name).sort(), ['Animal', 'Dog', 'Scalar']);
  t.deepEqual(
    classes.map(({ name }) => name),
    packed.classes.map(({ name }) => name),
  );
  t.true((values[1] as unknown[])[0] instanceof classes[packed.classes.indexOf(Animal)]);
});

test('packages are reported, and found below packageRoot', async (t) => {
  const { bytes, packages } = await pack(
    [{ path: 'map', value: [uncompress, () => import('fflate')] }],
    RECURSIVE,
  );
  t.deepEqual(packages.map(({ name }) => name).sort(), ['fflate', 'snappyjs']);

  const packageRoot = mkdtempSync(join(tmpdir(), 'drey-'));
  t.teardown(() => rmSync(packageRoot, { recursive: true }));
  for (const { name, directory } of packages) {
    cpSync(directory, join(packageRoot, 'node_modules', name), { recursive: true });
  }
  rmSync(join(packageRoot, 'node_modules/fflate/esm/index.mjs'));
  writeFileSync(join(packageRoot, 'node_modules/fflate/esm/index.mjs'), 'export const isCopy = true;');
  const [copy, importFflate] = (await unpack(bytes, { packageRoot })).values[0] as [
    unknown,
    () => Promise<object>,
  ];
  t.not(copy, uncompress);
  t.is(String(copy), String(uncompress));
  t.like(await importFflate(), { isCopy: true });
});

test('a recipe runs on finished values, even when its own class holds the result', async (t) => {
  class Compiled {
    readonly run: () => string;
    constructor(readonly source: { text: string; inner?: Compiled }) {
      const text = source.text + (source.inner?.run() ?? '');
      this.run = () => text;
    }
    static of(source: { text: string }) {
      return new Compiled(source);
    }
    [REBUILD]() {
      return { target: Compiled, method: 'of', parameters: [this.source] };
    }
  }
  const inner = new Compiled({ text: 'inner' });
  class Owner {
    static text = 'outer ';
    static inner = inner;
    static compiled = new Compiled(Owner);
  }
  const table = Object.freeze([new Map([['key', Owner.compiled]]), inner]);
  const { value } = await ship(() => [inner.run(), Owner.compiled.run(), table]);
  const [first, second, [map]] = value() as [string, string, Map<string, Compiled>[]];
  t.deepEqual([first, second, map.get('key')!.run()], ['inner', 'outer inner', 'outer inner']);
});

test('copyOf gives a function object fields of its own, and shares what is captured', async (t) => {
  const shared = [1];
  class Buffering {
    items: number[] = [];
    table = shared;
    #count = 0;
    add = (item: number) => this.items.push(item) + ++this.#count + shared.length;
  }
  const { value, copyOf } = await ship(new Buffering());
  value.add(1);
  const copy = copyOf(0) as Buffering;
  t.is(copy.add(2), 3);
  t.deepEqual([value.items, copy.items], [[1], [2]]);
  t.is(copy.table, value.table);
  t.is(copy.constructor, value.constructor);
});

test('parameters name the data that functions carry, and change only with it', async (t) => {
  const describe = async (limit: number, words: string[], unrelated: unknown) => {
    const isListed = (word: string) => words.includes(word);
    class Over {
      minimum = limit;
    }
    const values = [unrelated, (word: string) => word.length > limit && isListed(word), new Over()];
    const roots = values.map((value, index) => ({ path: index === 0 ? 'source' : 'filter', value }));
    return Object.fromEntries((await pack(roots, { ...RECURSIVE, describe: true })).parameters);
  };
  const first = await describe(16, ['a'], []);
  t.like(first, { 'filter → limit': '16', 'filter #2 → this.minimum': '16' });
  t.deepEqual(await describe(16, ['a'], [{}, {}]), first);
  const changed = await describe(16, ['b'], []);
  t.deepEqual(
    Object.keys(first).filter((path) => first[path] !== changed[path]),
    ['filter → isListed → words'],
  );
});

test('findClasses looks through containers and cycles', (t) => {
  class Order {
    self = this;
    constructor(readonly contents: unknown) {}
  }
  class Item {}
  class Key {}
  const values = [1, null, new Order([new Map([[new Key(), new Set([new Item(), new Date()])]])])];
  t.deepEqual(new Set(findClasses(values)), new Set([Order, Item, Key]));
});

test('an instance in a static field is the same one wherever it is held', async (t) => {
  class Currency {
    static readonly EUR = new Currency();
  }
  const rates = new Map([[Currency.EUR, 1.08]]);
  t.is((await ship(() => rates.get(Currency.EUR))).value(), 1.08);
});

test('Intl objects give the same text', async (t) => {
  const dates = new Intl.DateTimeFormat('en-US', { timeStyle: 'short', hourCycle: 'h23', timeZone: 'UTC' });
  const formats = [
    dates,
    new Intl.NumberFormat('en', { notation: 'compact' }),
    new Intl.NumberFormat('hi-IN'),
  ];
  const show = () => formats.map((format) => format.format(123456.7));
  t.deepEqual((await ship(show)).value(), show());
});
