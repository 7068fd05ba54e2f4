import { deepStrictEqual } from 'node:assert';
import { EventEmitter, on } from 'node:events';
import { createReadStream, readFileSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setImmediate as tick } from 'node:timers/promises';
import test from 'ava';
import { DeserializationError, SerializationError, Types } from 'drey/serializers';
import fc from 'fast-check';
import { configFor, MODES } from './modes.js';
import { pojoWithSamples, typeWithSamples } from './random-types.js';

const { ENUM, INT, INT64, OPTIONAL, POJO, STRING } = Types;
const orders = POJO('Order', { id: INT, item: STRING }).createCodec();
const order = (id) => ({ id, item: `item ${id}` });
const ordersUpTo = (count) => Array.from({ length: count }, (_, id) => order(id));

/** All that the iterable gives, and what it then throws. */
async function drain(iterable) {
  const items = [];
  try {
    for await (const item of iterable) items.push(item);
    return { items, error: undefined };
  } catch (error) {
    return { items, error };
  }
}

async function collect(iterable) {
  const { items, error } = await drain(iterable);
  if (error) throw error;
  return items;
}

function* chunksOf(bytes, size) {
  // One buffer for all the chunks, as a loop around fs.read has.
  const reused = new Uint8Array(size);
  for (let start = 0; start < bytes.length; start += size) {
    const piece = bytes.subarray(start, start + size);
    reused.set(piece);
    yield reused.subarray(0, piece.length);
  }
}

async function* asynchronously(values) {
  for (const value of values) yield await value;
}

/** As Safari's is: it has a reader, and is not iterable. */
function webStreamOf(values, cancel = undefined) {
  const iterator = values[Symbol.iterator]();
  const pull = (controller) => {
    const { done, value } = iterator.next();
    return done ? controller.close() : controller.enqueue(value);
  };
  const stream = new ReadableStream({ pull, cancel });
  return { getReader: () => stream.getReader() };
}

test('values of random types come back through text, and through a stream that is cut anywhere', async (t) => {
  const property = fc.asyncProperty(
    fc.oneof(pojoWithSamples, typeWithSamples),
    fc.constantFrom(...MODES),
    fc.integer({ min: 1, max: 200 }),
    async ({ type, samples }, mode, size) => {
      const codec = type.createCodec({ config: configFor(mode) });
      const expected = samples.map((sample) => codec.copy(sample));
      deepStrictEqual(
        samples.map((sample) => codec.decodeText(codec.encodeText(sample))),
        expected,
      );
      const batches = await collect(codec.encodeStream(asynchronously(samples)));
      const bytes = Buffer.concat([...batches, codec.encodeAll([]), codec.encodeAll(samples)]);
      deepStrictEqual(await collect(codec.decodeStream(chunksOf(bytes, size))), [...expected, ...expected]);
    },
  );
  await t.notThrowsAsync(fc.assert(property, { seed: 1, numRuns: 150, includeErrorInReport: true }));
});

test("text is a message's base64, and any other text is refused without being shown", (t) => {
  const text = orders.encodeText(order(1));
  t.is(text, orders.encode(order(1)).toString('base64'));
  for (const other of [
    '{"secret":1}',
    `${text}\n`,
    text.slice(1),
    `Ł${text.slice(1)}`,
    `====${text}`,
    '',
    null,
  ])
    t.throws(() => orders.decodeText(other), { instanceOf: DeserializationError, message: /^(?!.*secret)/ });
  for (let index = 0; index < text.length; index++) {
    for (const other of ['!', ' ', '\n', 'é', '\0'])
      t.throws(() => orders.decodeText(text.slice(0, index) + other + text.slice(index + 1)), {
        instanceOf: DeserializationError,
      });
  }
  const long = order(2);
  long.item = 'x'.repeat(20_000_000);
  t.true(orders.decodeText(orders.encodeText(long)).item === long.item);
});

test('arrays, generators, Node streams and web streams are all sources', async (t) => {
  const values = ordersUpTo(10_000);
  for (const sourceOf of [(all) => all, asynchronously, Readable.from, webStreamOf]) {
    const batches = await collect(orders.encodeStream(sourceOf(values)));
    t.true(batches.length > 1 && batches.every((batch) => batch.buffer.byteLength === batch.length));
    deepStrictEqual(await collect(orders.decodeStream(sourceOf(batches))), values);
  }
  t.deepEqual(await collect(orders.decodeStream(orders.encodeAll([order(1)]))), [order(1)]);
  t.deepEqual(await collect(orders.decodeStream(orders.encodeStream([]))), []);
});

test('what is no source is refused', async (t) => {
  await t.throwsAsync(collect(orders.encodeStream(order(1))), { message: /Use encode for one value/ });
  for (const source of ['orders.log', ['text'], [new ArrayBuffer(9)], undefined])
    await t.throwsAsync(collect(orders.decodeStream(source)), { message: /no text encoding/ });
  const released = readFileSync('test/fixtures/codec/v1-pojo.batch');
  await t.throwsAsync(collect(orders.decodeStream(released)), { message: /Read it with decodeAll/ });
});

test('a source may reuse its object', async (t) => {
  function* reusing() {
    const value = order(0);
    for (let id = 0; id < 3; id++) yield Object.assign(value, order(id));
  }
  t.deepEqual(await collect(orders.decodeStream(orders.encodeStream(reusing()))), ordersUpTo(3));
});

test('values that take no bytes are cut into batches too', async (t) => {
  const codec = Types.LITERAL(1).createCodec();
  t.is((await collect(codec.decodeStream(codec.encodeStream(Array(20_000).fill(1))))).length, 20_000);
});

test('a quiet source has its values sent, and is closed when the reader leaves', async (t) => {
  const emitter = new EventEmitter();
  const events = Types.TUPLE(INT).createCodec();
  const batches = events.encodeStream(on(emitter, 'event'));
  for (const ids of [[1], [2, 3]]) {
    const batch = batches.next();
    for (const id of ids) emitter.emit('event', id);
    t.deepEqual(events.decodeAll((await batch).value).flat(), ids);
  }
  await batches.return();
  t.is(emitter.listenerCount('event'), 0);
});

test('a blocked destination stops an endless source, and a failed one closes it', async (t) => {
  for (const sourceOf of [(all) => all, asynchronously]) {
    let [made, isClosed] = [0, false];
    const endless = (function* () {
      try {
        for (;;) yield order(made++);
      } finally {
        isClosed = true;
      }
    })();
    const blocked = new Writable({ write() {} });
    const piping = pipeline(orders.encodeStream(sourceOf(endless)), blocked);
    for (let turn = 0; turn < 20; turn++) await tick();
    t.true(made > 0 && made < 15_000, `${made} values were read`);
    blocked.destroy(new Error('disk full'));
    await t.throwsAsync(piping, { message: 'disk full' });
    await tick();
    t.true(isClosed);
  }
});

test('a reader takes a batch only when its values are wanted, and cancels its source on leaving', async (t) => {
  let [taken, isCancelled] = [0, false];
  function* endless() {
    for (;;) yield orders.encodeAll([order(taken++), order(0)]);
  }
  for await (const { id } of orders.decodeStream(webStreamOf(endless(), () => (isCancelled = true))))
    if (id === 2) break;
  t.true(taken <= 4 && isCancelled);
});

test('calls of next that overlap get the values in order', async (t) => {
  const values = orders.decodeStream([0, 2].map((id) => orders.encodeAll([order(id), order(id + 1)])));
  const results = await Promise.all(Array.from({ length: 5 }, () => values.next()));
  t.deepEqual(
    results.map(({ value }) => value?.id),
    [0, 1, 2, 3, undefined],
  );
});

test('the values before a bad one, or before the source fails, are sent', async (t) => {
  function* failing() {
    yield* ordersUpTo(2);
    throw new RangeError('the source failed');
  }
  for (const sourceOf of [(all) => all, asynchronously]) {
    for (const [source, Kind] of [
      [[...ordersUpTo(2), { id: 2, item: 5 }, order(3)], SerializationError],
      [failing(), RangeError],
    ]) {
      const { items, error } = await drain(orders.decodeStream(orders.encodeStream(sourceOf(source))));
      t.deepEqual(items, ordersUpTo(2));
      t.true(error instanceof Kind);
    }
  }
});

const BATCHES = [0, 1, 2].map((id) => orders.encodeAll([order(id)]));
const STREAM = Buffer.concat(BATCHES);
const wholeBatchesBefore = (position) => Math.floor(position / BATCHES[0].length);

test('a stream that is torn anywhere gives each whole batch, and then the offset', async (t) => {
  for (let end = 0; end <= STREAM.length; end++) {
    const { items, error } = await drain(orders.decodeStream(chunksOf(STREAM.subarray(0, end), 7)));
    const offset = wholeBatchesBefore(end) * BATCHES[0].length;
    t.deepEqual(items, ordersUpTo(wholeBatchesBefore(end)));
    if (offset === end) t.is(error, undefined);
    else t.like(error, { name: 'DeserializationError', offset, isTornEnd: true });
  }
});

test('any flipped bit does the same, and never looks like a torn end', async (t) => {
  for (let bit = 0; bit < 8 * STREAM.length; bit++) {
    const damaged = Buffer.from(STREAM);
    damaged[bit >> 3] ^= 1 << (bit & 7);
    const { items, error } = await drain(orders.decodeStream([damaged]));
    const offset = wholeBatchesBefore(bit >> 3) * BATCHES[0].length;
    t.deepEqual(items, ordersUpTo(wholeBatchesBefore(bit >> 3)));
    t.like(error, { name: 'DeserializationError', offset, isTornEnd: undefined });
    t.true(error.message.includes(`at offset ${offset} of the stream`));
  }
});

test('later versions append to a stream, and each version reads what it can', async (t) => {
  const later = POJO('Order', { id: INT, item: STRING, gift: OPTIONAL(ENUM(['box'])) }).createCodec();
  const widened = POJO('Order', { id: INT64, item: STRING, gift: OPTIONAL(ENUM(['box'])) }).createCodec();
  const batches = [
    orders.encodeAll([order(0)]),
    later.encodeAll([{ ...order(1), gift: 'box' }]),
    widened.encodeAll([{ id: 2n ** 60n, item: 'tea' }]),
  ];
  const all = await collect(widened.decodeStream(batches));
  t.deepEqual(
    all.map(({ id, gift }) => [id, gift]),
    [
      [0n, undefined],
      [1n, 'box'],
      [2n ** 60n, undefined],
    ],
  );
  const { items, error } = await drain(orders.decodeStream(batches));
  t.deepEqual(items, ordersUpTo(2));
  const offset = batches[0].length + batches[1].length;
  t.like(error, { path: 'values[0].id', fingerprint: widened.fingerprint, offset });
});

test('a stored stream, which two versions have appended to, opens', async (t) => {
  const later = POJO('Order', { id: INT64, title: STRING }, { aliases: { title: ['item'] } }).createCodec();
  t.deepEqual(await collect(later.decodeStream(createReadStream('test/fixtures/codec/v2.stream'))), [
    { id: 0n, title: 'item 0' },
    { id: 1n, title: 'item 1' },
    { id: 2n, title: '茶' },
  ]);
});
