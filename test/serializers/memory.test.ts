import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import test from 'ava';
import { TypeSerializer, Types } from 'drey';
import fc from 'fast-check';
import { configFor } from './modes.js';
import { pojoWithSamples } from './random-types.js';

/** Runs the statements under a small heap, and gives what they print. */
async function withSmallHeap(statements) {
  const source = `import { ExecutionConfig, Types } from 'drey/serializers';
    const { BYTES, INT, LIST, MAP, POJO, RECORD, SET, STRING } = Types;
    const avro = new ExecutionConfig().enableForceAvro();
    ${statements}`;
  const options = [
    '--max-old-space-size=128',
    '--max-semi-space-size=4',
    '--input-type=module',
    '-e',
    source,
  ];
  return (await promisify(execFile)(process.execPath, options)).stdout.trim().split('\n');
}

test('records with numeric keys take memory by their entries, when read and when copied', async (t) => {
  const printed = await withSmallHeap(`
    const values = JSON.parse(JSON.stringify({ carts: Array(30_000).fill({ 1001: 2, 2002: 3 }) }));
    const open = POJO('Cart', {}, { rest: INT });
    const named = POJO('Cart', { 1001: Types.OPTIONAL(INT), 2002: INT });
    for (const cart of [RECORD(INT), open, named]) {
      const type = POJO('Carts', { carts: LIST(cart) });
      for (const serializer of [type.createCodec(), type.createSerializer()])
        console.log(JSON.stringify([serializer.decode(serializer.encode(values)).carts[29_999], serializer.copy(values).carts[0]]));
    }`);
  t.deepEqual(printed, Array(6).fill('[{"1001":2,"2002":3},{"1001":2,"2002":3}]'));
});

test('a record keeps every numeric key, the largest index included', (t) => {
  const codec = Types.RECORD(Types.INT).createCodec();
  const value = { 0: 1, 9: 2, 10: 3, 1001: 4, 4294967294: 5, 4294967295: 6, '1e3': 7, '012': 8 };
  t.deepEqual(Object.entries(codec.decode(codec.encode(value))), Object.entries(value));
  t.deepEqual(Object.keys(codec.copy({ 1001: 1 })), ['1001']);
});

test('a dropped field is never built, and a kept one that would fill the heap is refused', async (t) => {
  const printed = await withSmallHeap(`
    for (const config of [undefined, avro]) {
      for (const [element, empty] of [[MAP(STRING, INT), new Map()], [SET(INT), new Set()], [BYTES, new Uint8Array()]]) {
        const codec = POJO('User', { id: INT, extra: LIST(element) }).createCodec({ config, selfDescribing: true });
        const bytes = codec.encode({ id: 1, extra: Array(1_000_000).fill(empty) });
        console.log(JSON.stringify(POJO('User', { id: INT }).createCodec().decode(bytes)));
        try { codec.decode(bytes); } catch (error) { console.log(error.name, error.message.replace(/\\d+ MiB/, 'N MiB')); }
      }
    }`);
  const refusal =
    'DeserializationError User: expected a value that takes at most half of the heap, N MiB, got a larger one. If you trust the writer, raise --max-old-space-size. Otherwise send smaller messages.';
  t.deepEqual(printed, Array(6).fill(['{"id":1}', refusal]).flat());
});

test('records that are read one by one have no limit together', async (t) => {
  const printed = await withSmallHeap(`
    const { DataInput } = await import('drey/serializers');
    const lists = LIST(MAP(STRING, INT)).createSerializer();
    const input = new DataInput(Buffer.concat(Array(1000).fill(lists.encode(Array(1000).fill(new Map())))));
    let count = 0;
    while (input.remaining > 0) count += lists.deserialize(input).length;
    console.log(count);`);
  t.deepEqual(printed, ['1000000']);
});

/** Undefined for values that Avro cannot carry, such as a lone surrogate. */
function avroBatchOf(type, values) {
  try {
    return type.createCodec({ config: configFor('avro') }).encodeAll(values);
  } catch (error) {
    if (error.name !== 'SerializationError') throw error;
  }
}

test('a dropped field of any type is stepped over exactly, and a message that is cut inside it is refused', (t) => {
  for (const { type, samples } of fc.sample(pojoWithSamples, { seed: 11, numRuns: 150 })) {
    const wide = Types.POJO('Holder', { a: Types.STRING, dropped: type, z: Types.INT });
    const narrow = Types.POJO('Holder', { a: Types.STRING, z: Types.INT });
    const values = samples.map((dropped, z) => ({ a: 'kept', dropped, z }));
    const expected = values.map(({ a, z }) => ({ a, z }));
    const [codec, serializer] = [wide.createCodec(), wide.createSerializer(configFor('pojo'))];
    const { reader } = narrow.createSerializer().resolveCompatibility(serializer.snapshot());
    t.deepEqual(reader.decodeAll(serializer.encodeAll(values)), expected);
    t.deepEqual(narrow.createCodec().decodeAll(codec.encodeAll(values)), expected);
    const inAvro = avroBatchOf(wide, values);
    if (inAvro) t.deepEqual(narrow.createCodec().decodeAll(inAvro), expected);
    const first = Types.POJO('Holder', { a: Types.STRING }).createCodec({ history: [codec] });
    const message = codec.encode(values[0]);
    for (let length = 0; length < message.length; length += 1 + (length >> 3))
      t.throws(() => first.decode(message.subarray(0, length)), { name: 'DeserializationError' });
  }
});

test('encoding goes on after a byte stream has been given a message', (t) => {
  const texts = Types.STRING.createCodec();
  for (let round = 0; round < 3; round++) {
    for (let count = 0; count < 200; count++) texts.encode('shares a pool');
    const sent = texts.encode('sent');
    try {
      new ReadableStream({ type: 'bytes', start: (controller) => controller.enqueue(sent) });
    } catch (error) {
      // From Node 24, the stream refuses a pool.
      t.is(error.name, 'TypeError');
    }
    t.is(texts.decode(texts.encode('later')), 'later');
  }
});

test('a serializer may encode, decode and fail while its own message is being written', (t) => {
  const numbers = Types.LIST(Types.INT).createCodec();
  class NestingSerializer extends TypeSerializer {
    serialize(list, output) {
      t.throws(() => numbers.encode(['wrong']));
      const inner = numbers.encode(list);
      output.writeInt(inner.length);
      output.writeBytes(inner);
    }
    deserialize(input) {
      t.throws(() => numbers.decode(Uint8Array.of(1)));
      return numbers.decode(input.readBytes(input.readInt()));
    }
  }
  const codec = Types.TUPLE(Types.STRING, Types.CUSTOM(NestingSerializer), Types.STRING).createCodec();
  const values = Array.from({ length: 300 }, (_, index) => [
    'a',
    Array(index % 7 ? 3 : 9000).fill(index),
    'z',
  ]);
  const messages = values.map((value) => codec.encode(value));
  t.is(JSON.stringify(messages.map((bytes) => codec.decode(bytes))), JSON.stringify(values));
});
