import { readFileSync } from 'node:fs';
import test from 'ava';
import { ExecutionConfig, Types } from 'drey';
import { assertSameGraph, everyWay } from './same-graph.js';
import { CLASSES, SAMPLES } from './samples.js';

for (const [name, values] of Object.entries(SAMPLES)) {
  test(`keeps ${name}`, (t) => {
    const serializer = Types.GENERIC().createSerializer();
    // Often enough for each shape to be compiled.
    for (let round = 0; round < 6; round++) {
      for (const value of [...values, values])
        for (const result of everyWay(serializer, value)) t.notThrows(() => assertSameGraph(result, value));
    }
  });
}

test('reads what version 1 stored, with classes by name and by tag', (t) => {
  const stored = JSON.parse(
    readFileSync(new URL('../fixtures/generic/version-1.json', import.meta.url), 'utf8'),
  );
  const config = new ExecutionConfig();
  for (const target of CLASSES.toReversed()) config.registerKryoType(target);
  const serializer = Types.GENERIC().createSerializer(config);
  t.is(serializer.resolveCompatibility(Buffer.from(stored.snapshot, 'base64')).verdict, 'as-is');
  for (const [name, { named, taggedBatch }] of Object.entries(stored.samples)) {
    assertSameGraph(serializer.decode(Buffer.from(named, 'base64')), SAMPLES[name]);
    const batch = serializer.decodeAll(Buffer.from(taggedBatch, 'base64'));
    t.is(batch.length, SAMPLES[name].length);
    batch.forEach((value, index) => assertSameGraph(value, SAMPLES[name][index]));
  }
});

test('carries what a reactive Proxy shows', (t) => {
  const reactive = (target) =>
    new Proxy(target, {
      get: (_, key) =>
        typeof target[key] === 'function' && key !== 'constructor' ? target[key].bind(target) : target[key],
    });
  const serializer = Types.GENERIC().createSerializer();
  for (const value of [new Set([1]), new Map([['a', 1]]), new Date(5), /a/g, Uint8Array.of(1), [1, 'a']]) {
    t.deepEqual(serializer.decode(serializer.encode(reactive(value))), value);
    t.deepEqual(serializer.copy(reactive(value)), value);
  }
  t.throws(() => serializer.encode({ tags: new Proxy(new Set(), {}) }), {
    message: /^value\.tags: expected a built-in object, or a Proxy whose methods work/,
  });
});
