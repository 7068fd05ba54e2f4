import { cpSync } from 'node:fs';
import { createServer as createTlsServer } from 'node:tls';
import test from 'ava';
import { KafkaSink, KafkaSource } from 'drey/kafka';
import { makeCertificate } from '../integration/kafka/certificate.js';
import { collect, environment, range, take, temporaryDirectory, until } from '../stream/helpers.js';
import { FakeBroker, listen } from './fake-broker.js';

const [
  UNKNOWN_SERVER_ERROR,
  REQUEST_TIMED_OUT,
  MESSAGE_TOO_LARGE,
  TOPIC_AUTHORIZATION_FAILED,
  INVALID_REQUEST,
] = [-1, 7, 10, 29, 42];

const inline = (configuration = {}) => environment(1, { 'execution.target': 'inline', ...configuration });
const sourceOf = ({ address }, options) =>
  KafkaSource.of({ brokers: address, topics: 't', value: 'text', ...options });
const read = (broker, options = {}) =>
  collect(inline().fromSource(sourceOf(broker, { stopAt: 'latest', ...options })));

async function write({ address }, records, options = {}) {
  const env = inline();
  const sink = KafkaSink.of({
    brokers: address,
    topic: 't',
    value: 'text',
    guarantee: 'at-least-once',
    ...options,
  });
  env.fromCollection(records).sinkTo(sink);
  await env.execute();
}

/** Gives the codes one after another, and then none. */
const failing =
  (...codes) =>
  () =>
    codes.shift() ?? 0;

test('bootstrap brokers that hang or close the connection do not hide a healthy one', async (t) => {
  const broker = await FakeBroker.start(t, ['a']);
  const hung = await listen(t, (socket) => socket.resume());
  const closing = await listen(t, (socket) => socket.on('data', () => socket.end()));
  const brokers = [hung, closing, broker.address];
  t.deepEqual(await read(broker, { brokers }), ['a']);
  await write(broker, ['b'], { brokers });
  t.like(broker.written, [{ value: 'b' }]);
});

test('a handshake that is cut off is tried again, and a refused certificate is not', async (t) => {
  const { key, cert } = makeCertificate();
  let connections = 0;
  const broker = await FakeBroker.start(t, ['a'], (socket, serve) => {
    if (++connections % 3 === 0) createTlsServer({ key, cert }, serve).emit('connection', socket);
    else socket.on('data', () => socket.end());
  });
  t.deepEqual(await read(broker, { tls: { ca: cert } }), ['a']);
  t.like(await t.throwsAsync(read(broker, { tls: true }), { message: /self-signed/ }), {
    recoverable: false,
  });
});

test('a token function that fails is asked again, and a refused token ends the job', async (t) => {
  const broker = await FakeBroker.start(t, ['a']);
  let calls = 0;
  const token = async () => (++calls % 3 === 0 ? 'made-up' : Promise.reject(new Error('503')));
  t.deepEqual(await read(broker, { sasl: { mechanism: 'OAUTHBEARER', token } }), ['a']);
  broker.tokenRefusal = '{"status":"invalid_token"}';
  const error = await t.throwsAsync(read(broker, { sasl: { mechanism: 'OAUTHBEARER', token: 'old' } }));
  t.like(error, { code: 'SASL_AUTHENTICATION_FAILED', recoverable: false });
});

test("a broker's error is retried, left to a restart, or fatal, by its kind", async (t) => {
  const broker = await FakeBroker.start(t, ['a']);
  broker.onFetch = failing(UNKNOWN_SERVER_ERROR, REQUEST_TIMED_OUT);
  t.deepEqual(await read(broker), ['a']);
  broker.onFetch = failing(INVALID_REQUEST);
  t.like(await t.throwsAsync(read(broker)), { code: 'INVALID_REQUEST', recoverable: true });
  broker.onFetch = failing(TOPIC_AUTHORIZATION_FAILED);
  t.like(await t.throwsAsync(read(broker)), { code: 'TOPIC_AUTHORIZATION_FAILED', recoverable: false });
});

test('an election that loses nothing is passed over, and one that cuts the log back fails the job', async (t) => {
  const broker = await FakeBroker.start(t, ['a', 'b']);
  const records = inline().fromSource(sourceOf(broker)).executeAndCollect();
  t.deepEqual(await take(records, 2), ['a', 'b']);
  broker.elect(2);
  broker.append(['c']);
  t.deepEqual(await take(records, 1), ['c']);
  broker.elect(1);
  broker.append(['x', 'y', 'z']);
  await t.throwsAsync(take(records, 1), {
    message: /^Topic t, partition 0, offset 3: .* cut back to offset 1, .* lostOffsets: 'warn'\.$/,
  });
});

test("a log that was cut back while the job was down is noticed, and lostOffsets: 'warn' goes on from the cut", async (t) => {
  const broker = await FakeBroker.start(t, ['a', 'b', 'c']);
  const directory = temporaryDirectory(t);
  const seen = [];
  let checkpoints = 0;
  const start = (options) => {
    const env = inline({ 'execution.checkpointing.dir': directory, 'restart-strategy.type': 'none' });
    const source = sourceOf(broker, options);
    globalThis[directory] = { see: (value) => seen.push(value), commit: () => checkpoints++ };
    env
      .enableCheckpointing(20)
      .fromSource(source)
      .sinkTo({
        createWriter: () => ({
          write: (value) => void globalThis[directory].see(value),
          prepareCommit: () => [1],
        }),
        commit: () => void globalThis[directory].commit(),
      });
    return env.executeAsync();
  };
  const first = await start();
  await until(() => seen.length === 3);
  checkpoints = 0;
  await until(() => checkpoints >= 2);
  await first.cancel();
  broker.elect(1);
  broker.append(['x', 'y', 'z']);
  await t.throwsAsync((await start()).getJobExecutionResult(), { message: /cut back to offset 1/ });
  const last = await start({ lostOffsets: 'warn' });
  await until(() => seen.length === 6);
  await last.cancel();
  t.deepEqual(seen, ['a', 'b', 'c', 'x', 'y', 'z']);
});

test('a checkpoint of drey 0.2, which has no topic ids or epochs, is resumed at its offset', async (t) => {
  const broker = await FakeBroker.start(t, ['a', 'b', 'c']);
  const directory = temporaryDirectory(t);
  cpSync('test/fixtures/kafka/0.2.0', directory, { recursive: true });
  const env = inline({ 'execution.checkpointing.dir': directory }).enableCheckpointing(20);
  const records = env.fromSource(sourceOf(broker)).uid('orders').executeAndCollect();
  t.deepEqual(await take(records, 1), ['c']);
  await records.return();
});

test('a record that makes a function throw is named by its partition and offset', async (t) => {
  const broker = await FakeBroker.start(t, ['1', 'one']);
  const error = await t.throwsAsync(
    collect(
      inline()
        .fromSource(sourceOf(broker))
        .map((text) => BigInt(text)),
    ),
  );
  t.regex(error.stack, /read from topic t, partition 0, offset 1$/);
});

test('transactions that would expire between two checkpoints are refused', async (t) => {
  const { address: brokers } = await FakeBroker.start(t);
  const env = inline().enableCheckpointing('20 min');
  env.fromElements('a').sinkTo(KafkaSink.of({ brokers, topic: 't', value: 'text' }));
  await t.throwsAsync(env.execute(), {
    message: /transactionTimeout: expected more than the checkpoint interval/,
  });
});

test('an old message format is named, with its offset and remedy', async (t) => {
  const broker = await FakeBroker.start(t, ['a', 'b']);
  broker.log[1][16] = 1;
  await t.throwsAsync(read(broker), {
    message:
      /^Topic t, partition 0, offset 1: expected message format 2, .* got format 1\. Copy the old messages/,
  });
});

test('batches are split to fit the topic, and each message arrives once and in order', async (t) => {
  const broker = await FakeBroker.start(t);
  broker.online = [true, true, true];
  const limits = [20_000, 900, 100_000];
  let requests = 0;
  broker.onProduce = (bytes, partition) =>
    ++requests % 50 === 0 ? REQUEST_TIMED_OUT : bytes.length > limits[partition] ? MESSAGE_TOO_LARGE : 0;
  const values = range(1, 3000).map((n) => `${n % 7}:${n}:${'x'.repeat(n % 200)}`);
  await write(broker, values, { key: 'text', keyOf: (value) => value[0] });
  const byKey = (list) => list.toSorted((a, b) => a[0] - b[0]);
  t.deepEqual(byKey(broker.written.map(({ value }) => value)), byKey(values));
});

test('a message that is too large by itself is named by its key and size', async (t) => {
  const broker = await FakeBroker.start(t);
  broker.onProduce = (bytes) => (bytes.length > 1000 ? MESSAGE_TOO_LARGE : 0);
  await t.throwsAsync(
    write(broker, ['a', 'b'.repeat(2000), 'c'], { key: 'text', keyOf: (value) => value[0] }),
    {
      message:
        /^Topic t: expected a message within the topic's max.message.bytes, got one of 2001 bytes with the key 'b'\./,
    },
  );
});

test('messages without a key go only to partitions that have a leader', async (t) => {
  const broker = await FakeBroker.start(t);
  broker.online = [false, true, false, true];
  await write(
    broker,
    range(1, 8).map(() => 'x'.repeat(200_000)),
  );
  t.deepEqual(broker.written.map(({ partition }) => partition).sort(), [1, 1, 1, 1, 3, 3, 3, 3]);
});

test('timestampOf chooses the time of a message', async (t) => {
  const broker = await FakeBroker.start(t);
  const times = [5, 1_700_000_000_000, 0];
  await write(broker, times.map(String), { timestampOf: (text) => new Date(Number(text)) });
  t.deepEqual(
    broker.written.map(({ timestamp }) => timestamp),
    times,
  );
  await t.throwsAsync(write(broker, ['a'], { timestampOf: () => undefined }), {
    message: /got undefined\. Correct timestampOf/,
  });
});
