import test from 'ava';
import { DeserializationError, ExecutionConfig, Types } from 'drey';
import fc from 'fast-check';
import { assertSameGraph, everyWay } from './same-graph.js';
import { CLASSES, SAMPLES } from './samples.js';

class Vertex {}
class Edges extends Array {}
class Index extends Map {}

function generic() {
  const config = new ExecutionConfig();
  for (const target of [Vertex, Edges, Index, ...CLASSES]) config.registerKryoType(target);
  return Types.GENERIC().createSerializer(config);
}

const text = fc.oneof(
  fc.string(),
  fc.string({ unit: fc.nat(0xffff).map((unit) => String.fromCharCode(unit)), maxLength: 80, size: 'max' }),
);
const leaf = fc.oneof(
  fc.constantFrom(null, undefined, true, false),
  fc.integer({ min: -2, max: 70 }),
  fc.integer(),
  fc.double(),
  fc.bigInt(),
  text,
  fc.date(),
  fc.uint8Array(),
  fc.float64Array(),
  fc.array(fc.double()),
  fc.array(fc.integer()),
);
const key = fc.oneof(
  { weight: 9, arbitrary: fc.constantFrom('a', 'b', 'c') },
  { weight: 1, arbitrary: fc.constantFrom('0', '9', '__proto__', 'constructor', 'é') },
);
const blanks = [
  () => ({}),
  () => new Vertex(),
  () => Object.create(null),
  () => [],
  () => new Edges(),
  () => new Map(),
  () => new Index(),
  () => new Set(),
  () => new Error('e'),
];
const target = fc.oneof(fc.record({ leaf }), fc.record({ link: fc.nat(7) }));

/** Up to eight objects that point at each other at random. */
const graph = fc
  .array(
    fc.record({
      blank: fc.constantFrom(...blanks),
      contents: fc.array(target, { maxLength: 4 }),
      properties: fc.array(fc.tuple(key, target), { maxLength: 3 }),
    }),
    { minLength: 1, maxLength: 8 },
  )
  .map((plans) => {
    const objects = plans.map(({ blank }) => blank());
    const valueOf = (end) => ('link' in end ? objects[end.link % objects.length] : end.leaf);
    objects.forEach((object, index) => {
      const contents = plans[index].contents.map(valueOf);
      if (Array.isArray(object)) object.push(...contents);
      if (object instanceof Set) contents.forEach((item) => object.add(item));
      if (object instanceof Map) contents.forEach((item, at) => object.set(item, contents.at(at - 1)));
      for (const [name, end] of plans[index].properties)
        Object.defineProperty(object, name, {
          value: valueOf(end),
          enumerable: true,
          writable: true,
          configurable: true,
        });
    });
    return objects[0];
  });

test('any graph comes back the same, in bytes that do not depend on what the serializer has seen', (t) => {
  const seasoned = generic();
  const property = fc.property(graph, (value) => {
    for (const result of everyWay(seasoned, value)) assertSameGraph(result, value);
    const bytes = seasoned.encode(value);
    assertSameGraph(generic().decode(bytes), value);
    return Buffer.compare(generic().encode(value), bytes) === 0;
  });
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 600 }));
});

test('100,000 mutated inputs give a value or a DeserializationError', (t) => {
  const serializer = generic();
  const messages = [...Object.values(SAMPLES).flat(), ...fc.sample(graph, { seed: 2, numRuns: 200 })].map(
    (value) => serializer.encode(value),
  );
  let state = 1;
  const below = (limit) => (state = (state * 48271) % 0x7fffffff) % limit;
  const mutations = [
    (bytes) => bytes.with(below(bytes.length), below(256)),
    (bytes) => bytes.with(below(bytes.length), 0xc0 + below(48)),
    (bytes) => bytes.subarray(0, 1 + below(bytes.length)),
    (bytes, at = below(bytes.length)) => bytes.slice().fill(0xff, at, at + 4),
    (bytes) =>
      new Uint8Array(
        Buffer.concat([bytes.subarray(0, below(bytes.length)), messages[below(messages.length)]]),
      ),
  ];
  const before = Reflect.ownKeys(Object.prototype);
  let refused = 0;
  // Capturing stacks would take most of the time.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  t.teardown(() => (Error.stackTraceLimit = stackTraceLimit));
  for (let run = 0; run < 100_000; run++) {
    let bytes = messages[run % messages.length];
    for (let left = below(3); left >= 0; left--) bytes = mutations[below(mutations.length)](bytes);
    try {
      serializer.decode(bytes);
    } catch (error) {
      if (!(error instanceof DeserializationError)) throw error;
      refused++;
    }
  }
  t.true(refused > 50_000, `${refused} refused`);
  t.deepEqual(Reflect.ownKeys(Object.prototype), before);
});

test('every message that is cut short is refused', (t) => {
  const serializer = generic();
  for (const value of Object.values(SAMPLES).flat()) {
    const bytes = serializer.encode(value);
    for (let length = 0; length < Math.min(bytes.length, 300); length++)
      t.throws(() => serializer.decode(bytes.subarray(0, length)), { instanceOf: DeserializationError });
  }
});

test('lengths that the bytes only claim take no memory', (t) => {
  const serializer = generic();
  const before = process.memoryUsage().heapUsed;
  const hollow = serializer.decode(
    serializer.encode(Array.from({ length: 200 }, () => Object.assign([], { 30_000_000: 1 }))),
  );
  t.is(hollow[199].length, 30_000_001);
  t.true(process.memoryUsage().heapUsed - before < 50 * 2 ** 20);
});
