// Stores a value with one type and reads it with another, in every place that keeps values.
import { inspect } from 'node:util';
import { DeserializationError, readAvroContainer, Types, writeAvroContainer } from 'drey';
import { bytesOf } from '../avro/samples.js';
import { configFor, MODES } from './modes.js';

const boxed = (type) => Types.POJO('Box', { value: type });

/** `configure` gets the config, and whether it is the reader's. */
function* readings(before, today, value, configure = () => {}) {
  const configOf = (mode, isReader) => {
    const config = configFor(mode);
    configure(config, isReader);
    return config;
  };
  // A mode applies only to what is inside a POJO.
  for (const [box, wrap, unwrap] of [
    [(type) => type, (item) => item, (item) => item],
    [boxed, (item) => ({ value: item }), (item) => item.value],
  ]) {
    const [writer, reader] = [box(before), box(today)];
    for (const from of MODES) {
      for (const to of new Set([from, 'pojo'])) {
        const [writing, reading] = [configOf(from, false), configOf(to, true)];
        const title = `${writer}, from ${from} to ${to} mode`;
        const codec = writer.createCodec({ config: writing, selfDescribing: true });
        yield {
          title: `codec of ${title}`,
          read: () => unwrap(reader.createCodec({ config: reading }).decode(codec.encode(wrap(value)))),
        };
        const [stored, serializer] = [writer.createSerializer(writing), reader.createSerializer(reading)];
        const bytes = stored.encode(wrap(value));
        const result = serializer.resolveCompatibility(stored.snapshot());
        yield {
          title: `state of ${title}`,
          refusal: result.reason,
          read: () => unwrap((result.reader ?? serializer).decode(bytes)),
        };
      }
    }
    const read = async () => {
      const file = await bytesOf(
        writeAvroContainer([wrap(value)], writer, { config: configOf('pojo', false) }),
      );
      return unwrap((await readAvroContainer(file, reader, { config: configOf('pojo', true) }).toArray())[0]);
    };
    yield { title: `Avro file of ${writer}`, read };
  }
}

async function check(t, { title, read }, expected) {
  const outcome = await Promise.resolve()
    .then(read)
    .catch((error) => error);
  if (!(expected instanceof RegExp)) return t.deepEqual(outcome, expected, title);
  t.true(outcome instanceof DeserializationError, `${title}: ${inspect(outcome)}`);
  return t.regex(outcome.message, new RegExp(expected, 'i'), title);
}

/** The whole version is compatible. The value is read as `expected`, or refused with a message that matches it. */
export async function reads(t, before, today, value, expected, configure = undefined) {
  for (const reading of readings(before, today, value, configure)) {
    t.is(reading.refusal, undefined, reading.title);
    await check(t, reading, expected);
  }
}

/** State refuses the whole version for the reason. Codecs and files read the value as `expected`, if that is given. */
export async function refuses(
  t,
  before,
  today,
  value,
  reason,
  { expected = reason, configure = undefined } = {},
) {
  for (const reading of readings(before, today, value, configure)) {
    if ('refusal' in reading) t.regex(String(reading.refusal), reason, reading.title);
    else await check(t, reading, expected);
  }
}
