import test from 'ava';
import { JsonConverter, Types } from 'drey';
import { KafkaSink, KafkaSource } from 'drey/kafka';
import { collect, environment, range, until } from '../../stream/helpers.js';
import { TestBroker } from './broker.js';

const SALES_IN_A_ROUND = 300;
const settings = {
  'offsets.topic.replication.factor': 3,
  'transaction.state.log.replication.factor': 3,
  'transaction.state.log.num.partitions': 3,
  'transaction.state.log.min.isr': 2,
  'min.insync.replicas': 2,
  // So that the cluster gives up on a frozen broker, and on a frozen controller, within seconds.
  'broker.heartbeat.interval.ms': 500,
  'broker.session.timeout.ms': 4000,
  'request.timeout.ms': 5000,
  'replica.socket.timeout.ms': 5000,
};
const cluster = new TestBroker(test, async () => ({ settings }), 3);

const sales = Types.POJO('Sale', { shop: Types.STRING, id: Types.INT, total: Types.LONG });
const value = new JsonConverter(sales);
const inline = () => environment(2, { 'execution.target': 'inline' });

test('a keyed job goes on while each of three brokers is frozen in turn, and writes each result once', async (t) => {
  const [input, output] = [
    await cluster.topic(3, [], { replicas: 3 }),
    await cluster.topic(3, [], { replicas: 3 }),
  ];
  // A request gets a quarter of this time.
  const access = { brokers: cluster.brokers, retryTimeout: '40 s' };
  const sinkOf = (topic) =>
    KafkaSink.of({ ...access, topic, value, key: 'text', keyOf: (sale) => sale.shop });
  const sent = [];
  /** Jobs that start while a broker is frozen send the sales and count the results, so they must pass it by too. */
  const sell = async () => {
    const round = range(sent.length + 1, sent.length + SALES_IN_A_ROUND).map((id) => ({
      shop: `shop-${id % 20}`,
      id,
      total: id,
    }));
    sent.push(...round);
    const env = inline().setParallelism(1);
    env.fromCollection(round, sales).sinkTo(sinkOf(input));
    await env.execute();
    const results = () =>
      collect(inline().fromSource(KafkaSource.of({ ...access, topics: output, value, stopAt: 'latest' })));
    await until(async () => (await results()).length >= sent.length);
  };

  const env = inline().enableCheckpointing(200);
  env
    .fromSource(KafkaSource.of({ ...access, topics: input, value }))
    .keyBy('shop')
    .reduce((sum, sale) => ({ ...sale, total: sum.total + sale.total }))
    .sinkTo(sinkOf(output));
  const job = await env.executeAsync();
  t.teardown(() => job.cancel());
  await sell();
  for (const member of cluster.members) {
    await member.whileFrozen(sell);
    for (const topic of [input, output])
      await until(async () => (await cluster.java('inSync', { topic })).every((replicas) => replicas === 3));
  }
  await sell();

  const totals = {};
  const expected = sent.map((sale) => ({
    ...sale,
    total: (totals[sale.shop] = (totals[sale.shop] ?? 0) + sale.total),
  }));
  const found = (await cluster.values(output)).map((text) => JSON.parse(text));
  t.deepEqual(
    found.sort((a, b) => a.id - b.id),
    expected,
  );
});
