// Random types go through chains of random changes, and each version reads what each other one stored.
import { deepStrictEqual, ok } from 'node:assert';
import test from 'ava';
import { DeserializationError, readAvroContainer, writeAvroContainer } from 'drey';
import fc from 'fast-check';
import { bytesOf } from '../avro/samples.js';
import {
  changed,
  describe,
  NO_VALUE,
  randomMeaning,
  randomObject,
  randomSource,
  valueOf,
} from './changing-types.js';
import { configFor, MODES } from './modes.js';

const REFUSED = Symbol('refused');

async function outcomeOf(read) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof DeserializationError) return REFUSED;
    throw error;
  }
}

function randomChain(random) {
  const chain = [{ type: randomObject(random, 3), name: 'first' }];
  while (chain.length < 5) chain.push(changed(chain.at(-1).type, random));
  return chain.map((version) => ({
    ...version,
    described: describe(version.type),
    config: configFor(random.pick(MODES)),
  }));
}

async function checkPair(writer, reader, isDeclared, random, counts) {
  const [writing, reading] = [writer, reader].map(({ described, config }) => ({
    codec: described.createCodec({ config }),
    // State keeps a serializer's bytes beside its snapshot.
    state: described.createSerializer(config),
  }));
  const {
    verdict,
    reason,
    reader: restore = reading.state,
  } = reading.state.resolveCompatibility(writing.state.snapshot());
  const isReadable = verdict !== 'incompatible';
  ok(isReadable || !isDeclared, reason);
  deepStrictEqual(
    reading.codec.resolveCompatibility(writing.codec.snapshot()).verdict !== 'incompatible',
    isReadable,
  );
  for (let sample = 0; sample < 3; sample++) {
    const meaning = randomMeaning(writer.type, random);
    const [value, expected] = [valueOf(writer.type, meaning), valueOf(reader.type, meaning)];
    const fromCodec = await outcomeOf(() => reading.codec.decode(writing.codec.encode(value)));
    if (fromCodec !== REFUSED || isReadable) deepStrictEqual(fromCodec, expected);
    if (isReadable) deepStrictEqual(restore.decode(writing.state.encode(value)), expected);
    const file = await bytesOf(writeAvroContainer([value], writer.described));
    const fromFile = await outcomeOf(
      async () => (await readAvroContainer(file, reader.described).toArray())[0],
    );
    deepStrictEqual(fromFile, fromCodec);
    counts[
      fromCodec !== REFUSED
        ? isReadable
          ? 'whole'
          : 'byValue'
        : expected === NO_VALUE
          ? 'impossible'
          : 'undeclared'
    ]++;
  }
}

test('a codec, state and an Avro file agree, and give the value with the stored meaning or a refusal', async (t) => {
  t.timeout(300_000);
  const counts = { whole: 0, byValue: 0, impossible: 0, undeclared: 0 };
  const property = fc.asyncProperty(fc.noShrink(fc.nat()), async (seed) => {
    const random = randomSource(seed);
    const chain = randomChain(random);
    for (let pair = 0; pair < 3; pair++) {
      const from = random.below(chain.length - 1);
      const to = from + 1 + random.below(chain.length - from - 1);
      const isDeclared = chain.slice(0, to + 1).every(({ name }) => !name.startsWith('careless'));
      await checkPair(chain[from], chain[to], isDeclared, random, counts);
      await checkPair(chain[to], chain[from], false, random, counts);
    }
  });
  await fc.assert(property, { seed: 22, numRuns: 60, includeErrorInReport: true });
  t.log(counts);
  t.true(Object.values(counts).every((count) => count > 10));
});
