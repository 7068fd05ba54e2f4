// The codec's contract, properties and mutated inputs, for a browser, which lacks drey/testing and node:assert.
import { DeserializationError, Types } from 'drey';
import fc from 'fast-check';
import storedBatch from '../../fixtures/codec/v1-pojo.batch';
import storedMessage from '../../fixtures/codec/v1-pojo.message';
import { codecSample, codecSampleType } from '../../serializers/codec-samples.js';
import { configFor, MODES } from '../../serializers/modes.js';
import { pojoWithSamples, typeWithSamples } from '../../serializers/random-types.js';

function contentsOf(value) {
  if (value instanceof URL) return [value.href];
  if (value instanceof Date) return [value.getTime()];
  return Symbol.iterator in value ? [...value] : Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
}

function isSame(actual, expected) {
  if (Object(actual) !== actual || Object(expected) !== expected) return Object.is(actual, expected);
  if (Object.getPrototypeOf(actual) !== Object.getPrototypeOf(expected)) return false;
  const [left, right] = [contentsOf(actual), contentsOf(expected)];
  return left.length === right.length && left.every((part, index) => isSame(part, right[index]));
}

function isRefused(decode) {
  try {
    decode();
    return false;
  } catch (error) {
    if (error instanceof DeserializationError) return true;
    throw error;
  }
}

const holds = (...property) =>
  fc.assert(fc.property(...property), { seed: 1, numRuns: 200, includeErrorInReport: true });
const modes = fc.constantFrom(...MODES);

holds(
  fc.oneof(pojoWithSamples, typeWithSamples),
  modes,
  fc.boolean(),
  ({ type, samples }, mode, selfDescribing) => {
    const codec = type.createCodec({ config: configFor(mode), selfDescribing });
    const meetsContract = (sample) => {
      const bytes = codec.encode(sample);
      return (
        isSame(codec.decode(bytes), sample) &&
        isSame(codec.copy(sample), sample) &&
        isRefused(() => codec.decode(bytes.subarray(0, -1))) &&
        isRefused(() => codec.decode(Uint8Array.from([...bytes, 0])))
      );
    };
    return samples.every(meetsContract) && isSame(codec.decodeAll(codec.encodeAll(samples)), samples);
  },
);
console.log('contract');

holds(typeWithSamples, modes, modes, ({ type, samples: [kept] }, from, to) => {
  const writer = Types.POJO('Box', { kept: type, count: Types.INT }).createCodec({ config: configFor(from) });
  const changed = Types.POJO('Box', { count: Types.INT64, kept: type, added: Types.NULLABLE(Types.INT) });
  const reader = changed.createCodec({ config: configFor(to), history: [writer.snapshot()] });
  const expected = changed.createSerializer().copy({ count: 1n, kept, added: null });
  return isSame(reader.decode(writer.encode({ kept, count: 1 })), expected);
});
console.log('migration');

const texts = ['a', 'é', '\u0100', '中', '\ud800', '\0'].flatMap((unit) =>
  [...Array(130).keys(), 70_000].flatMap((length) => [unit.repeat(length), 'x'.repeat(length) + unit]),
);
const textCodec = Types.LIST(Types.STRING).createCodec();
console.log('texts', isSame(textCodec.decode(textCodec.encode(texts)), texts));

const sampleCodec = codecSampleType().createCodec();
console.log(
  'stored',
  isSame(sampleCodec.encode(codecSample), storedMessage) &&
    isSame(sampleCodec.decodeAll(storedBatch), [codecSample]),
);

const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
holds(pojoWithSamples, fc.array(changes, { minLength: 30 }), ({ type, samples }, mutations) => {
  const codec = type.createCodec();
  for (const mutation of mutations) {
    const [message, batch] = [codec.encode(samples[0]), codec.encodeAll(samples)];
    for (const [place, byte] of mutation)
      message[place % message.length] = batch[place % batch.length] = byte;
    isRefused(() => codec.decode(message));
    isRefused(() => codec.decodeAll(batch));
  }
});
console.log('mutations');
