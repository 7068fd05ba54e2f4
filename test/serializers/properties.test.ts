import { deepStrictEqual } from 'node:assert';
import test from 'ava';
import { DeserializationError } from 'drey';
import { verifySerializer } from 'drey/testing';
import fc from 'fast-check';
import { configFor, MODES } from './modes.js';
import { pojoWithSamples, typeWithSamples } from './random-types.js';

const holds = (t, numRuns, ...property) =>
  t.notThrows(() => fc.assert(fc.property(...property), { seed: 1, numRuns, includeErrorInReport: true }));

for (const mode of MODES) {
  test(`random types meet the contract in ${mode} mode`, (t) => {
    holds(t, 200, fc.oneof(pojoWithSamples, typeWithSamples), ({ type, samples }) =>
      verifySerializer(type.createSerializer(configFor(mode)), samples),
    );
  });
}

test('data of a random type migrates from every mode to every other', (t) => {
  const mode = fc.constantFrom(...MODES);
  holds(t, 400, pojoWithSamples, mode, mode, ({ type, samples }, from, to) => {
    const [before, today] = [from, to].map((name) => type.createSerializer(configFor(name)));
    const bytes = before.encodeAll(samples);
    const compatibility = today.resolveCompatibility(before.snapshot());
    deepStrictEqual(compatibility.verdict, from === to ? 'as-is' : 'after-migration', compatibility.reason);
    deepStrictEqual((compatibility.reader ?? today).decodeAll(bytes), samples);
  });
});

test('100,000 mutated inputs each give a value or a DeserializationError', (t) => {
  const mutations = fc.sample(
    fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff))), {
      minLength: 1,
      maxLength: 3,
    }),
    { seed: 2, numRuns: 500 },
  );
  const outcomes = { values: 0, errors: 0 };
  Error.stackTraceLimit = 0;
  t.teardown(() => (Error.stackTraceLimit = 10));
  for (const { type, samples } of fc.sample(pojoWithSamples, { seed: 3, numRuns: 200 })) {
    const serializer = type.createSerializer();
    const original = serializer.encodeAll(samples);
    for (const changes of mutations) {
      const bytes = original.slice();
      for (const [place, byte] of changes) bytes[place % bytes.length] = byte;
      try {
        serializer.decodeAll(bytes);
        outcomes.values++;
      } catch (error) {
        if (!(error instanceof DeserializationError)) throw error;
        outcomes.errors++;
      }
    }
  }
  t.is(outcomes.values + outcomes.errors, 100_000);
  t.true(outcomes.values > 0 && outcomes.errors > 0);
  t.true(process.resourceUsage().maxRSS < 1024 * 1024, 'under 1 GB');
});
