import {
  AvroMessages,
  DataInput,
  DeserializationError,
  readAvroContainer,
  Types,
  writeAvroContainer,
} from 'drey';
import {
  avroMode,
  bytesOf,
  everything,
  everyValue,
  logicals,
  logicalValue,
  points,
  SAMPLES,
} from './samples.js';

function seeded(seed) {
  let state = seed;
  return (below) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % below;
}

function mutate(original, random) {
  const bytes = Uint8Array.from(original);
  for (let edits = 1 + random(3); edits > 0; edits--) {
    const at = random(bytes.length);
    const kind = random(8);
    if (kind === 0) return bytes.subarray(0, at);
    if (kind === 1) bytes.fill(0xff, at, at + random(10));
    else if (kind === 2) bytes.copyWithin(at, random(bytes.length));
    else bytes[at] = kind === 3 ? random(256) : bytes[at] ^ (1 << random(8));
  }
  return bytes;
}

/** Feeds mutated inputs to the readers in turn, and counts the outcomes. Any other error is thrown. */
async function outcomes(targets, runs) {
  const random = seeded(7);
  const counts = { values: 0, errors: 0 };
  for (let run = 0; run < runs; run++) {
    const { bytes, read } = targets[run % targets.length];
    try {
      await read(mutate(bytes, random));
      counts.values++;
    } catch (error) {
      if (!(error instanceof DeserializationError)) throw error;
      counts.errors++;
    }
  }
  return counts;
}

/** Through `deserialize`, as `decode` would hide an error of another class. */
export function mutateValues(runs) {
  const target = (serializer, value) => ({
    bytes: serializer.encodeOwned(value),
    read: (bytes) => serializer.deserialize(new DataInput(bytes)),
  });
  const small = Object.values(SAMPLES).map(([type, value]) =>
    target(Types.POJO('Box', { value: type }).createSerializer(avroMode()), { value }),
  );
  const whole = everyValue.map((value) => target(everything.createSerializer(avroMode()), value));
  const given = [logicals.createSerializer(), new AvroMessages(logicals)].map((serializer) =>
    target(serializer, logicalValue),
  );
  return outcomes([...small, ...whole, ...given, ...given], runs);
}

export async function mutateFiles(runs) {
  const type = Types.POJO('R', {
    points: Types.LIST(Types.NULLABLE(points)),
    text: Types.STRING,
    any: Types.GENERIC(),
  });
  const values = Array.from({ length: 60 }, (_, index) => ({
    points: SAMPLES.list[1],
    text: `${index ** 9}`,
    any: index,
  }));
  const targets = [];
  for (const codec of ['null', 'deflate', 'snappy', 'zstandard']) {
    const bytes = await bytesOf(writeAvroContainer(values, type, { codec }));
    for (const wanted of [type, undefined])
      targets.push({ bytes, read: (file) => readAvroContainer(file, wanted).toArray() });
  }
  return outcomes(targets, runs);
}
