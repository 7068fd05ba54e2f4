// The stored fixture holds these values under these names: add new ones, and change none.
import { BigDecimal, Instant, LocalDate, LocalDateTime, LocalTime, Row } from 'drey';

class Point {
  constructor(
    public x,
    public y,
  ) {}
}
class Registry extends Map {
  label = 'mine';
  set() {
    throw new Error('read-only');
  }
}
class Tags extends Set {}
class Stack extends Array {
  limit = 3;
}
class Pixels extends Uint8Array {
  width = 2;
}
class Deadline extends Date {}
class HttpError extends RangeError {
  code = 'E_HTTP';
}
class Guarded {
  set size(_size) {
    throw new Error('the setter ran');
  }
}

export const CLASSES = [Point, Registry, Tags, Stack, Pixels, Deadline, HttpError, Guarded];

const withStack = (error) => Object.assign(error, { stack: `${error}\n    at main (main.js:1:1)` });
const withProperties = Object.assign;
const hidden = (object, key, value) =>
  Object.defineProperty(object, key, { value, writable: true, configurable: true });
const sparse = (length, entries) => Object.assign(new Array(length), entries);

function cyclic() {
  const point = new Point(1, null);
  const map = new Map();
  const list: unknown[] = [point, map];
  point.y = { point, list, set: new Set([list]) };
  map.set(map, list).set(point, map);
  return list;
}

function shared() {
  const parts = [new Date(5), /a/, new Uint8Array(2), [1, 2, 3, 4], Object(1), new LocalDate(2020, 1, 2), {}];
  return [...parts, ...parts];
}

export const SAMPLES = {
  primitives: [undefined, null, true, false, 0, -0, 63, 64, -1, 2 ** 31, -(2 ** 31), 0.1, NaN, -Infinity],
  bigints: [0n, -1n, 2n ** 63n - 1n, 2n ** 63n, -(2n ** 63n), -(2n ** 63n) - 1n, 7n ** 400n],
  strings: ['', 'a', 'x'.repeat(63), 'x'.repeat(64), 'café', 'é'.repeat(50), '検索😀', '\ud800', 'a\0b'],
  'key order': [{ a: 1, b: 2 }, { b: 2, a: 1 }, { 2: 'x', 1: 'y', z: 0 }, { '': 1, 'a"b\n${c}': 2 }, {}],
  'keys that Object.prototype has': [JSON.parse('{"__proto__":{"polluted":1},"constructor":2,"toString":3}')],
  'a key behind a setter': [Object.defineProperty(new Guarded(), 'size', { value: 1, enumerable: true })],
  'objects without a prototype': [withProperties(Object.create(null), { a: 1, ['__proto__']: 2 })],
  'hidden properties': [new Point(1, 2), hidden(new Point(1, 2), 'secret', [3])],
  dictionaries: [
    Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`k${i}`, i])),
    { ['k'.repeat(200)]: 1 },
  ],
  arrays: [[], [undefined], [1, 2, 3, 4], [1, 2, 3, -0], [1.5, NaN, 2, 3], [1, 2, 3, 4, 'five'], [[[]]]],
  'runs of doubles': [
    [0.5, 1, 2, 3, 4, NaN, Infinity],
    [0.5, 1, 2, 3, 'mixed', 5],
    Array.from({ length: 1027 }, (_, index) => index / 3),
  ],
  'holes among numbers': [200, 2 ** 30].flatMap((length) => [
    sparse(length, { 0: 1, [length - 1]: 2 }),
    sparse(length, { 0: 1, instead: 2 }),
  ]),
  'sparse arrays': [
    new Array(3),
    sparse(5, { 1: undefined, 3: 1 }),
    sparse(2 ** 32 - 1, { 7: 1, name: 'x' }),
  ],
  'arrays with properties': [
    /(?<word>a)/.exec('banana'),
    sparse(2, { 0: 1, instead: 2 }),
    withProperties(
      Array.from({ length: 500 }, (_, index) => index / 7),
      { unit: 'm' },
    ),
  ],
  collections: [new Map([[{ a: 1 }, new Set([NaN, undefined])]]), withProperties(new Map(), { note: 1 })],
  dates: [new Date(0), new Date(NaN), withProperties(new Date(-1), { zone: 'UTC' })],
  patterns: [/a\/b/giu, new RegExp(''), withProperties(/x/y, { lastIndex: 3, note: 1 })],
  'boxed primitives': [Object(false), Object(-0), Object(1n), withProperties(Object('ab'), { note: 1 })],
  urls: [new URL('https://user@example.com/a?b=c#d'), new URLSearchParams('a=1&a=2+3')],
  'binary data': [
    Buffer.from('pooled'),
    new Uint8Array([1, 2, 3]).subarray(1),
    new ArrayBuffer(3),
    new DataView(Uint8Array.of(1, 2, 3).buffer, 1),
    ...[
      Int8Array,
      Uint8ClampedArray,
      Int16Array,
      Uint16Array,
      Int32Array,
      Uint32Array,
      Float32Array,
      Float64Array,
    ].map((array) => array.of(1, -2, 3.5)),
    BigInt64Array.of(-1n),
    BigUint64Array.of(1n),
    withProperties(Buffer.alloc(200), { name: 'file' }),
  ],
  errors: [
    new Error('plain', { cause: withStack(new TypeError('inner')) }),
    new HttpError('with a code', { cause: { status: 500 } }),
    new AggregateError([withStack(new SyntaxError('a'))], 'many'),
  ].map(withStack),
  subclasses: [
    Map.prototype.set.call(new Registry(), 1, 2),
    new Tags(['a']),
    Stack.of(1, 2, 3, 4),
    new Pixels(4),
    new Deadline(9),
  ],
  "drey's own classes": [
    BigDecimal.parse('-1.50'),
    new Instant(1n, 2),
    new LocalDate(2024, 2, 29),
    new LocalTime(23, 59, 1, 5),
    new LocalDateTime(new LocalDate(1, 2, 3), new LocalTime(4, 5)),
    new Row([1, 'a'], 'DELETE'),
  ],
  cycles: [cyclic()],
  'shared references': [shared()],
};
