import { deepStrictEqual } from 'node:assert';
import test from 'ava';
import { verifySerializer } from 'drey/testing';
import fc from 'fast-check';
import { hexOf } from '../serializers/modes.js';
import { compileProject, outcomeOf, withoutCodeGeneration } from './compiled.js';
import { CASES } from './random-codecs.js';

const SOURCE = `import { CASES } from ${JSON.stringify(import.meta.resolve('./random-codecs.js'))};
${CASES.map((_, index) => `export const codec${index} = CASES[${index}].codec;`).join('\n')}`;

const WRONG_VALUES = [undefined, null, 0.5, 'text', [], [{}], {}, { a: 1 }, new Map([[1, 2]]), new Date(NaN)];

function checkAgainstOriginal(compiled, { codec, samples, earlier, stored }, mutations) {
  const agree = (use) =>
    deepStrictEqual(
      withoutCodeGeneration(() => outcomeOf(() => use(compiled))),
      outcomeOf(() => use(codec)),
    );
  withoutCodeGeneration(() => verifySerializer(compiled, samples));
  agree((each) => [each.fingerprint, each.snapshot(), each.kind, each.isImmutable, each.snapshotName]);
  agree((each) => hexOf(each.encodeAll(samples)));
  for (const value of [...samples, ...WRONG_VALUES]) {
    agree((each) => hexOf(each.encode(value)));
    agree((each) => each.copy(value));
  }
  // The header stays whole: the two codecs word an unknown version differently.
  const bytes = codec.encode(samples[0]);
  const headerSize = bytes[0] === 0xd1 ? 9 : bytes.length;
  for (const [place, byte] of bytes.length > headerSize ? mutations : []) {
    const mutated = Uint8Array.from(bytes);
    mutated[headerSize + (place % (bytes.length - headerSize))] = byte;
    agree((each) => each.decode(mutated));
  }
  if (earlier === undefined) return;
  const [message, batch] = [earlier.encode(stored[0]), earlier.encodeAll(stored)];
  withoutCodeGeneration(() => {
    deepStrictEqual(compiled.decode(message), samples[0]);
    deepStrictEqual(compiled.decodeAll(batch), samples);
  });
}

test('compiled codecs of random types meet the contract, with the same bytes, errors and migrations', async (t) => {
  const { load } = await compileProject(t, { 'codecs.ts': SOURCE });
  const compiled = await load('codecs.compiled.js');
  const mutations = fc.sample(fc.tuple(fc.nat(), fc.nat(255)), { seed: 1, numRuns: 10 });
  CASES.forEach((each, index) =>
    t.notThrows(
      () => checkAgainstOriginal(compiled[`codec${index}`], each, mutations),
      `codec${index}, ${each.codec.snapshotName}`,
    ),
  );
});
