// Damages messages, batches, streams and compact snapshots, and prints how often each gave a value or an error. Any other
// outcome ends the process. Usage: mutate-codec-bytes.ts SEED TYPES
import { crc32 } from 'node:zlib';
import { DeserializationError, Types } from 'drey/serializers';
import fc from 'fast-check';
import { codecSample, codecSampleType } from './codec-samples.js';
import { configFor, MODES } from './modes.js';
import { pojoWithSamples } from './random-types.js';

const [seed, typeCount] = process.argv.slice(2).map(Number);
const MUTATIONS_PER_TYPE = 40;
const SNAPSHOT_START = 9;
const BATCH_CHECKSUM_END = 13;

const insertions = fc.oneof(
  fc.uint8Array({ maxLength: 3 }),
  // Counts of millions and billions.
  fc.constantFrom([0xff, 0xff, 0x7f], [0xff, 0xff, 0xff, 0xff, 0x07], [0x7f, 0xff, 0xff, 0xff]),
);
const edits = fc.record({
  place: fc.noBias(fc.nat()),
  bit: fc.option(fc.nat(7), { freq: 2 }),
  removed: fc.nat(3),
  inserted: insertions,
});
const mutations = fc.array(edits, { minLength: 1, maxLength: 2 });

function mutate(original, mutation) {
  const bytes = [...original];
  for (const { place, bit, removed, inserted } of mutation) {
    if (bit === null) bytes.splice(place % bytes.length, removed, ...inserted);
    else bytes[place % bytes.length] ^= 1 << bit;
  }
  return Buffer.from(bytes);
}

/** Gives a damaged batch the right length and checksum, as someone who crafts one would. */
function reseal(batch) {
  if (batch.length <= BATCH_CHECKSUM_END) return batch;
  batch.writeInt32LE(batch.length, 1);
  batch.writeInt32LE(~batch.length, 5);
  batch.writeUint32LE(crc32(batch.subarray(BATCH_CHECKSUM_END)), 9);
  return batch;
}

/** The same message with a damaged snapshot, under the fingerprint that a reader computes for that snapshot. */
function withForgedSnapshot(message, valueLength, mutation) {
  const lengthEnd = message.findIndex((byte, index) => index >= SNAPSHOT_START && byte < 0x80) + 1;
  const snapshot = mutate(message.subarray(lengthEnd, message.length - valueLength), mutation);
  const length = Buffer.of((snapshot.length & 0x7f) | 0x80, snapshot.length >> 7);
  const under = (fingerprint) =>
    Buffer.concat([Buffer.from(`d4${fingerprint}`, 'hex'), length, snapshot, message.subarray(-valueLength)]);
  try {
    anything.decode(under('0'.repeat(16)));
  } catch (error) {
    if (!(error instanceof DeserializationError)) throw error;
    return under(/got that of (\w+)/.exec(error.message)?.[1] ?? '0'.repeat(16));
  }
}

const outcomes = {};
async function attempt(kind, read) {
  outcomes[kind] ??= { values: 0, errors: 0 };
  try {
    await read();
    outcomes[kind].values++;
  } catch (error) {
    if (!(error instanceof DeserializationError)) throw error;
    outcomes[kind].errors++;
  }
}

const anything = Types.GENERIC().createCodec();
const subjects = [
  ...MODES.map(() => ({ type: codecSampleType(), samples: [codecSample] })),
  ...fc.sample(pojoWithSamples, { seed, numRuns: typeCount }),
];
for (const [index, { type: kept, samples }] of subjects.entries()) {
  const config = configFor(MODES[index % MODES.length]);
  const type = Types.POJO('Box', { id: Types.INT, kept });
  const values = samples.map((sample) => ({ id: 1, kept: sample }));
  const [plain, describing] = [false, true].map((selfDescribing) =>
    type.createCodec({ config, selfDescribing }),
  );
  const narrower = Types.POJO('Box', { id: Types.INT64 }).createCodec({ history: [plain] });
  const [message, described, batch] = [
    plain.encode(values[0]),
    describing.encode(values[0]),
    plain.encodeAll(values),
  ];
  for (const mutation of fc.sample(mutations, { seed: seed + index, numRuns: MUTATIONS_PER_TYPE })) {
    const forged = withForgedSnapshot(described, message.length - SNAPSHOT_START, mutation);
    for (const reader of [plain, narrower, anything]) {
      await attempt('message', () => reader.decode(mutate(message, mutation)));
      await attempt('text', () => reader.decodeText(mutate(described, mutation).toString('base64')));
      await attempt('snapshot', () => reader.decode(forged));
      await attempt('batch', () => reader.decodeAll(reseal(mutate(batch, mutation))));
      await attempt('stream', async () => {
        const damaged = mutate(batch, mutation);
        for await (const value of reader.decodeStream([batch, index % 2 ? damaged : reseal(damaged), batch]))
          void value;
      });
    }
  }
}
console.log(JSON.stringify(outcomes));
