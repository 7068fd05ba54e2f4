import test from 'ava';
import { JsonConverter, Types } from 'drey';
import { KafkaSink, KafkaSource } from 'drey/kafka';
import { collect, environment, range, take, until } from '../../stream/helpers.js';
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

test.serial(
  'a keyed job goes on while each of three brokers is frozen in turn, and writes each result once',
  async (t) => {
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
        await until(async () =>
          (await cluster.java('inSync', { topic })).every((replicas) => replicas === 3),
        );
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
  },
);

test.serial(
  "after an unclean election the source fails, or with lostOffsets: 'warn' reads what is new",
  async (t) => {
    const [, leader, follower] = cluster.members;
    const topic = await cluster.topic(1, ['kept'], { uncleanOn: [2, 3] });
    const [strict, lenient] = ['fail', 'warn'].map((lostOffsets) => {
      const source = KafkaSource.of({ brokers: cluster.brokers, topics: topic, value: 'text', lostOffsets });
      const records = inline().fromSource(source).executeAndCollect();
      t.teardown(() => records.return());
      return records;
    });
    await follower.stop('SIGKILL');
    await until(async () => (await cluster.java('inSync', { topic }))[0] === 1);
    await cluster.produce(topic, ['lost 1', 'lost 2']);
    for (const records of [strict, lenient])
      t.deepEqual(await take(records, 3), ['kept', 'lost 1', 'lost 2']);
    await leader.stop('SIGKILL');
    await follower.resume();
    await cluster.produce(topic, ['new 1', 'new 2', 'new 3']);
    await t.throwsAsync(take(strict, 1), { message: /offset 3: .* cut back to offset 1,/ });
    t.deepEqual(await take(lenient, 3), ['new 1', 'new 2', 'new 3']);
  },
);
