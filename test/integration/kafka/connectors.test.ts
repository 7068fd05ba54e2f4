import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import test from 'ava';
import {
  ExecutionConfig,
  JsonConverter,
  OutputTag,
  TumblingEventTimeWindows,
  Types,
  WatermarkStrategy,
} from 'drey';
import { KafkaSink, KafkaSource } from 'drey/kafka';
import { freePort } from '../../../scripts/ports.js';
import { startRegistry } from '../../kafka/samples.js';
import { collect, environment, range, take, temporaryDirectory, until } from '../../stream/helpers.js';
import { watch } from '../../web/watched.js';
import { TestBroker } from './broker.js';
import { makeCertificate } from './certificate.js';

const { key, cert } = makeCertificate();
const securePort = await freePort();
const broker = new TestBroker(test, async () => {
  writeFileSync(join(broker.directory, 'broker.pem'), key + cert);
  const jaas = (mechanism) => `listener.name.sasl_ssl.${mechanism}.sasl.jaas.config`;
  const security = 'org.apache.kafka.common.security';
  return {
    listeners: { SASL_SSL: securePort },
    format: ['--add-scram', 'SCRAM-SHA-512=[name=ann,password=hunter2]'],
    settings: {
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': join(broker.directory, 'broker.pem'),
      'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-512,OAUTHBEARER',
      [jaas('plain')]: `${security}.plain.PlainLoginModule required user_ann="hunter2" user_bob="hunter3";`,
      [jaas('scram-sha-512')]: `${security}.scram.ScramLoginModule required;`,
      [jaas('oauthbearer')]:
        `${security}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
      'transaction.abort.timed.out.transaction.cleanup.interval.ms': 200,
      'transaction.remove.expired.transaction.cleanup.interval.ms': 200,
      'transactional.id.expiration.ms': 3000,
    },
  };
});

/** Starting threads takes longer than most of these jobs. */
const inline = (configuration = {}) => environment(2, { 'execution.target': 'inline', ...configuration });
const sourceOf = (topics, options = {}, method = 'of') =>
  KafkaSource[method]({ brokers: broker.brokers, topics, value: 'text', stopAt: 'latest', ...options });
const sinkOf = (topic, options = {}, method = 'of') =>
  KafkaSink[method]({ brokers: broker.brokers, topic, value: 'text', ...options });
const read = (topics, options, method) => collect(inline().fromSource(sourceOf(topics, options, method)));
const texts = (count) => range(1, count).map((n) => `message ${n}`);
const bytes = (text) => new TextEncoder().encode(text);

async function write(records, sink) {
  const env = inline().setParallelism(1);
  env.fromCollection(records).sinkTo(sink);
  await env.execute();
}

test.serial('only committed records are read, and none beyond an open transaction', async (t) => {
  const topic = await broker.topic(1, ['plain']);
  await broker.produce(topic, ['aborted 1'], { transaction: 'a' });
  await broker.produce(topic, ['committed'], { transaction: 'b', then: 'commit' });
  await broker.produce(topic, ['aborted 2'], { transaction: 'a', then: 'abort' });
  await broker.produce(topic, ['same producer'], { transaction: 'a', then: 'commit' });
  await broker.produce(topic, ['open'], { transaction: 'c' });
  await broker.produce(topic, ['behind']);
  t.deepEqual(await read(topic), ['plain', 'committed', 'same producer']);
  await broker.produce(topic, [], { transaction: 'c', then: 'abort' });
  t.deepEqual(await broker.values(topic), await read(topic));
});

test.serial(
  "keys, headers, times and tombstones pass through, into the partitions of Java's producer",
  async (t) => {
    const start = Date.now();
    const messages = range(0, 60).map((n) => ({
      key: 'k\xff\x80'.repeat(n).slice(0, n),
      value: [null, '', 'v'][n % 3],
      timestamp: n % 4 === 0 ? 1_000_000 - n : start + n,
      headers:
        n % 2
          ? [
              ['a', '1'],
              ['a', ''],
              ['b', null],
            ]
          : [],
    }));
    const [input, output] = [await broker.topic(7, messages), await broker.topic(7)];
    const env = environment(2);
    env
      .fromSource(sourceOf(input, {}, 'messages'))
      .rebalance()
      .sinkTo(sinkOf(output, {}, 'messages'));
    await env.execute();
    const inOrder = async (topic) => (await broker.consume(topic)).sort((a, b) => a.timestamp - b.timestamp);
    t.deepEqual(await inOrder(output), await inOrder(input));
    t.is((await read(input)).length, 40);

    const stamped = await broker.topic(
      1,
      ['a', { key: 'k', value: 'b', timestamp: 5, headers: [['h', 'x']] }],
      { timestamps: 'LogAppendTime' },
    );
    const [, { timestamp }] = await broker.consume(stamped);
    const [, message] = await read(stamped, { key: 'text' }, 'messages');
    t.deepEqual(message, {
      topic: stamped,
      partition: 0,
      offset: 1,
      timestamp,
      key: 'k',
      value: 'b',
      headers: [['h', bytes('x')]],
    });
  },
);

test.serial('each compression is read from Java, and by it', async (t) => {
  for (const compression of ['gzip', 'snappy', 'lz4', 'zstd']) {
    const values = [...texts(20_000), 'x'.repeat(900_000)];
    t.true(
      (await read(await broker.topic(1, values, { compression }))).join() === values.join(),
      compression,
    );
    const topic = await broker.topic();
    await write(
      values,
      sinkOf(topic, { compression, guarantee: compression === 'lz4' ? 'at-least-once' : 'exactly-once' }),
    );
    t.true((await broker.values(topic)).join() === values.join(), compression);
  }
});

test.serial("it starts and stops at a time, and at a group's offsets, which it commits", async (t) => {
  const start = Date.now();
  const topic = await broker.topic(
    1,
    ['a', 'b', 'c', 'd'].map((value, index) => ({ value, timestamp: start + index })),
  );
  t.deepEqual(await read(topic, { startAt: new Date(start + 1), stopAt: start + 3 }), ['b', 'c']);
  t.deepEqual(await read(topic, { startAt: start + 9 }), []);
  t.deepEqual(await read(topic, { startAt: 'latest' }), []);
  t.deepEqual(await read(topic, { startAt: 'committed', groupId: 'g', stopAt: start + 2 }), ['a', 'b']);
  t.deepEqual(await broker.java('offsets', { group: 'g' }), { [`${topic}-0`]: 2 });
  t.deepEqual(await read(topic, { startAt: 'committed', groupId: 'g' }), ['c', 'd']);
});

test.serial('removed offsets, a missing topic and a message that is too large are errors', async (t) => {
  const topic = await broker.topic(1, texts(2));
  await read(topic, { groupId: 'slow' });
  await broker.produce(topic, texts(5));
  await broker.java('trim', { topic, offset: 5 });
  await t.throwsAsync(read(topic, { startAt: 'committed', groupId: 'slow' }), {
    message: new RegExp(
      `^Topic ${topic}, partition 0, offset 2: the partition now starts at 5, so 3 offsets were removed`,
    ),
  });
  await t.throwsAsync(read('ordres'), { message: /^Topic ordres: expected it to exist/ });
  await t.throwsAsync(write(['a', 'x'.repeat(2 ** 21)], sinkOf(topic)), { message: /MESSAGE_TOO_LARGE/ });
  t.deepEqual(await broker.values(topic), texts(5).slice(3));
});

test.serial('a topic that takes only small batches gets every message once, in order', async (t) => {
  const topic = await broker.topic(1, [], { maxBytes: 5000 });
  await write(texts(20_000), sinkOf(topic));
  t.true((await broker.values(topic)).join() === texts(20_000).join());
});

test.serial('a topic that was deleted and created again is not read from the old offset', async (t) => {
  const topic = await broker.topic(
    2,
    [0, 1].map((partition) => ({ partition, value: 'old' })),
  );
  const directory = temporaryDirectory(t);
  const output = await broker.topic();
  const start = (options) => {
    const env = inline({ 'execution.checkpointing.dir': directory }).enableCheckpointing(50);
    env.fromSource(sourceOf(topic, { stopAt: undefined, ...options })).sinkTo(sinkOf(output));
    return env.executeAsync();
  };
  const message = new RegExp(
    `^Topic ${topic}, partition [01], offset 1: .* deleted and created again.* lostOffsets: 'warn'`,
  );
  const running = t.throwsAsync((await start()).getJobExecutionResult(), { message });
  await until(async () => (await broker.values(output)).length === 2);
  await broker.java('delete', { topic });
  await until(() =>
    broker.java('create', { topic, partitions: 1 }).then(
      () => true,
      () => false,
    ),
  );
  await broker.produce(topic, texts(3));
  await running;
  await t.throwsAsync((await start()).getJobExecutionResult(), { message });

  const resumed = await start({ lostOffsets: 'warn' });
  await until(async () => (await broker.values(output)).length >= 5);
  await resumed.cancel();
  t.deepEqual(await broker.values(output), ['old', 'old', ...texts(3)]);
});

test.serial('a bad message fails the job with its place, or is set aside', async (t) => {
  const topic = await broker.topic(1, ['1', 'one', '\xff', '2']);
  const value = new JsonConverter(Types.INT);
  await t.throwsAsync(read(topic, { value }), {
    message: new RegExp(`^Topic ${topic}, partition 0, offset 1: .*badRecords`),
  });
  const badRecords = new OutputTag('bad');
  const stream = inline().fromSource(sourceOf(topic, { value, badRecords }));
  const bad = stream
    .getSideOutput(badRecords)
    .map((each) => -each.offset * each.value.length)
    .returns(Types.INT);
  t.deepEqual((await collect(stream.union(bad))).sort(), [-2, -3, 1, 2]);
});

test.serial(
  "a registry's serdes and a codec reach the threads, and an outage is no bad message",
  async (t) => {
    const { fake, registry } = await startRegistry(t);
    const orders = Types.POJO('Order', { id: Types.INT64, shop: Types.STRING });
    const values = range(1, 9).map((n) => ({ id: 2n ** 60n + BigInt(n), shop: `shop-${n % 2}` }));
    const [first, second] = [await broker.topic(2), await broker.topic(2)];
    const key = await registry.serde(Types.STRING, { topic: first, part: 'key' });
    const value = await registry.serde(orders, { topic: first, schemaIdIn: 'header' });
    await write(
      values,
      sinkOf(first, { key, value, keyOf: (order) => order.shop, headersOf: () => ({ by: 'é' }) }),
    );
    const env = environment(2);
    const codec = orders.createCodec();
    env
      .fromSource(sourceOf(first, { key, value }, 'messages'))
      .sinkTo(sinkOf(second, { key: 'text', value: codec }, 'messages'));
    await env.execute();
    const found = (await read(second, { key: 'text', value: codec }, 'messages')).sort((a, b) =>
      Number(a.value.id - b.value.id),
    );
    t.deepEqual(
      found.map((each) => [each.key, each.value, each.headers]),
      values.map((order) => [order.shop, order, [['by', bytes('é')]]]),
    );
    fake.intercept = () => [503, 'down'];
    await t.throwsAsync(read(first, { value: registry.deserializer(), badRecords: new OutputTag('bad') }), {
      message: /answered 503/,
    });
  },
);

test.serial("each partition has a watermark of its own, from Kafka's timestamps", async (t) => {
  const start = Date.now() - (Date.now() % 1000);
  const messages = [0, 1].flatMap((partition) =>
    range(0, 2999).map((n) => ({ partition, value: 'v', timestamp: start + n })),
  );
  const counts = inline()
    .setParallelism(1)
    .fromSource(
      sourceOf(await broker.topic(2, messages), { stopAt: undefined }),
      WatermarkStrategy.forMonotonousTimestamps(),
    )
    .map(() => 1)
    .keyBy(() => 0)
    .window(TumblingEventTimeWindows.of(1000))
    .reduce((a, b) => a + b)
    .executeAndCollect();
  t.deepEqual(await take(counts, 2), [2000, 2000]);
  await counts.return();
});

test.serial("metrics give each partition's lag, also while a slow sink holds the job back", async (t) => {
  const topic = await broker.topic(2, [{ partition: 1, value: 'a' }]);
  const env = inline({ 'drey.web.enabled': true }).setParallelism(1);
  const never = (signal) => new Promise((resolve) => signal.addEventListener('abort', resolve));
  env
    .fromSource(sourceOf(topic, { stopAt: undefined }))
    .sinkTo({ createWriter: ({ signal }) => ({ write: () => never(signal) }) });
  const { url } = await watch(t, env);
  const lags = async () =>
    Array.from(
      (await (await fetch(`${url}metrics`)).text()).matchAll(
        /^drey_source_lag_records.*split="(.*)"} (\d+)$/gm,
      ),
      ([, split, lag]) => `${split}: ${lag}`,
    ).sort();
  await until(async () => (await lags()).length === 2);
  await broker.produce(
    topic,
    texts(7).map((value) => ({ partition: 1, value })),
  );
  await until(async () => (await lags())[1].endsWith(': 7'));
  t.deepEqual(await lags(), [`topic ${topic}, partition 0: 0`, `topic ${topic}, partition 1: 7`]);
});

test.serial('a running job finds a new partition, and reads it from its start', async (t) => {
  const topic = await broker.topic(1, ['old']);
  const source = sourceOf(topic, {
    startAt: 'latest',
    stopAt: undefined,
    discoveryInterval: 100,
    groupId: 'live',
  });
  const records = environment(2).enableCheckpointing(50).fromSource(source).executeAndCollect();
  const found = take(records, 2);
  await until(async () => (await broker.java('offsets', { group: 'live' }))[`${topic}-0`] === 1);
  await broker.java('grow', { topic, partitions: 2 });
  await broker.produce(
    topic,
    [0, 1].map((partition) => ({ partition, value: `new ${partition}` })),
  );
  t.deepEqual((await found).sort(), ['new 0', 'new 1']);
  await records.return();
});

test.serial(
  'a commit may be repeated, and an expired transaction says what was lost, also once Kafka forgot it',
  async (t) => {
    const topic = await broker.topic();
    const prepare = async (values, options) => {
      const context = {
        jobId: 'ab',
        operatorId: 1,
        subtaskIndex: 0,
        parallelism: 1,
        signal: new AbortController().signal,
      };
      const writer = await sinkOf(topic, options).createWriter({ ...context, config: new ExecutionConfig() });
      for (const value of values) writer.write(value);
      return writer.prepareCommit().finally(() => writer.close());
    };
    const kept = await prepare(['kept']);
    await sinkOf(topic).commit(kept);
    await sinkOf(topic).commit(kept);
    const lost = await prepare(['a', 'b'], { transactionTimeout: '1 s' });
    t.deepEqual(await broker.values(topic), ['kept']);
    const message = new RegExp(
      `expired before it was committed, so 2 messages for the topic ${topic} are lost: 2 in partition 0 from offset 2`,
    );
    await t.throwsAsync(sinkOf(topic).commit(lost), { message });
    await until(async () => !(await broker.java('known')).includes(lost[0].transactionalId));
    await sinkOf(topic).commit(kept);
    await t.throwsAsync(sinkOf(topic).commit(lost), { message });
    await t.notThrowsAsync(sinkOf(topic, { lostTransactions: 'warn' }).commit(lost));
    await broker.java('trim', { topic, offset: 1 });
    await t.throwsAsync(sinkOf(topic).commit(kept), { message: /too old for Kafka to say/ });
    await t.throwsAsync(prepare(['a'], { transactionTimeout: '1 h' }), {
      message: /Lower transactionTimeout/,
    });
  },
);

const secure = (sasl) => ({ brokers: `127.0.0.1:${securePort}`, tls: { ca: cert }, sasl });
const login = (username, password, mechanism = 'PLAIN') => secure({ mechanism, username, password });

test.serial('SASL over TLS works, and a wrong password or certificate is named', async (t) => {
  const topic = await broker.topic();
  await write(['a'], sinkOf(topic, login('ann', 'hunter2', 'SCRAM-SHA-512')));
  const part = (json) => Buffer.from(JSON.stringify(json)).toString('base64url');
  const token = () => `${part({ alg: 'none' })}.${part({ sub: 'ann', exp: Date.now() / 1000 + 600 })}.`;
  t.deepEqual(await read(topic, secure({ mechanism: 'OAUTHBEARER', token })), ['a']);
  const error = await t.throwsAsync(read(topic, login('ann', 'hunter9')), {
    message: /SASL authentication failed/,
  });
  t.notRegex(inspect([error, sourceOf(topic, login('ann', 'hunter9'))], { depth: null }), /hunter/);
  await t.throwsAsync(read(topic, { ...login('ann', 'hunter2'), tls: true }), {
    message: /self-signed certificate/,
  });
});

test.serial('a job resumes with another password, and its checkpoint holds none', async (t) => {
  const [input, output] = [await broker.topic(1, ['a']), await broker.topic()];
  const directory = temporaryDirectory(t);
  const runUntil = async (offset, access) => {
    const env = environment(1, { 'execution.checkpointing.dir': directory }).enableCheckpointing(50);
    env
      .fromSource(sourceOf(input, { ...access, stopAt: undefined, groupId: 'moved' }))
      .sinkTo(sinkOf(output, access));
    const client = await env.executeAsync();
    await until(async () => (await broker.java('offsets', { group: 'moved' }))[`${input}-0`] === offset);
    await until(async () => (await broker.java('open')).length === 0);
    await client.cancel();
  };
  await runUntil(1, login('ann', 'hunter2'));
  await broker.produce(input, ['b']);
  await runUntil(2, login('bob', 'hunter3'));
  t.deepEqual(await broker.values(output), ['a', 'b']);
  for (const name of readdirSync(directory)) t.false(readFileSync(join(directory, name)).includes('hunter'));
});

test.serial('the example runs', (t) => {
  const example = ['--import=tsx', 'examples/kafka.ts', broker.brokers];
  t.deepEqual(execFileSync(process.execPath, example, { encoding: 'utf8' }).trim().split('\n').sort(), [
    'Order 9007199254740995 from Leeds: 12900 cents',
    'Order 9007199254740996 from York: 45000 cents',
  ]);
});
