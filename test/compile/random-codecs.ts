// The same random codecs in each process that loads this file.
import { Types } from 'drey';
import fc from 'fast-check';
import { configFor } from '../serializers/modes.js';
import { pojoWithSamples, typeWithSamples } from '../serializers/random-types.js';

const { INT, INT64, NULLABLE, POJO } = Types;
const random = (seed, numRuns) => fc.sample(fc.oneof(pojoWithSamples, typeWithSamples), { seed, numRuns });

const withCodec =
  (mode) =>
  ({ type, samples }, index) => ({
    codec: type.createCodec({ config: configFor(mode), selfDescribing: index % 3 === 0 }),
    samples,
  });

function migrated({ type, samples }, index) {
  const [from, to] = [index % 3 === 1, index % 2 === 1].map((isAvro) => configFor(isAvro ? 'avro' : 'pojo'));
  const earlier = POJO('Box', { gone: type, kept: type, count: INT }).createCodec({ config: from });
  const today = POJO('Box', { count: INT64, kept: type, added: NULLABLE(INT) }, { removed: ['gone'] });
  return {
    codec: today.createCodec({ config: to, history: [earlier] }),
    samples: samples.map((kept) => today.createSerializer().copy({ count: 1n, kept, added: null })),
    earlier,
    stored: samples.map((kept) => ({ gone: type.createSerializer().copy(kept), kept, count: 1 })),
  };
}

export const CASES = [
  ...random(1, 150).map(withCodec('pojo')),
  ...random(2, 60).map(withCodec('generic')),
  ...random(4, 80).map(withCodec('avro')),
  ...random(3, 80).map(migrated),
];
