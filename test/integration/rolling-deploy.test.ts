// Two versions of a service, each in processes of its own, share one queue on a real Redis through a deploy and a rollback.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { Redis } from 'ioredis';
import { CHECKOUT, lines, project, start } from '../cli/project.js';
import { startRedis } from './redis-server.js';

const VERSIONS = {
  'v1.js': `import { Types } from 'drey/serializers';
    export const orderType = Types.POJO('Order', {
      id: Types.INT,
      status: Types.ENUM(['NEW', 'PAID']),
      channel: Types.ENUM(['WEB', 'OTHER'], { otherwise: 'OTHER' }),
    });`,
  'v2.js': `import { Types } from 'drey/serializers';
    export const orderType = Types.POJO(
      'Order',
      {
        id: Types.INT,
        status: Types.ENUM(['REFUNDED', 'NEW', 'PAID']),
        channel: Types.ENUM(['APP', 'WEB', 'OTHER'], { otherwise: 'OTHER' }),
        currency: Types.STRING,
      },
      { defaults: { currency: 'EUR' } },
    );`,
};

/** It produces the orders that it is given, or else consumes until it is told to stop. */
const SERVICE = `import { DeserializationError } from 'drey/serializers';
  import { Redis } from 'ioredis';
  const [socket, version, toProduce] = process.argv.slice(2);
  const orders = (await import('./' + version + '.js')).orderType.createCodec({ selfDescribing: true });
  const redis = new Redis({ path: socket });
  if (toProduce) for (const order of JSON.parse(toProduce)) await redis.rpush('orders', orders.encode(order));
  else {
    console.log('ready');
    for (;;) {
      const [list, bytes] = await redis.blpopBuffer('orders', 'stop:' + version, 0);
      if (String(list) !== 'orders') break;
      try {
        console.log(JSON.stringify(orders.decode(bytes)));
      } catch (error) {
        if (!(error instanceof DeserializationError)) throw error;
        console.error(error.path);
        await redis.rpush('refused', bytes);
      }
    }
  }
  redis.disconnect();`;

const idsFrom = (first) => Array.from({ length: 200 }, (_, index) => first + index);
const oldOrders = (first) =>
  idsFrom(first).map((id) => ({ id, status: id % 2 ? 'NEW' : 'PAID', channel: 'WEB' }));
const newOrders = (first) =>
  idsFrom(first).map((id) => ({
    id,
    status: id % 10 ? 'PAID' : 'REFUNDED',
    channel: id % 3 ? 'WEB' : 'APP',
    currency: 'USD',
  }));

const AS_READ_BY = {
  v1: ({ id, status, channel }) => ({ id, status, channel: channel === 'APP' ? 'OTHER' : channel }),
  v2: (order) => ({ currency: 'EUR', ...order }),
};

test('each order is read once with its meaning, and only those that old code cannot hold wait for new code', async (t) => {
  const { folder } = project(t, { ...VERSIONS, 'service.js': SERVICE });
  symlinkSync(join(CHECKOUT, 'node_modules/ioredis'), join(folder, 'node_modules/ioredis'), 'junction');
  const socket = await startRedis(t, folder);
  const redis = new Redis({ path: socket });
  t.teardown(() => redis.disconnect());
  const service = (...args) => start(t, process.execPath, ['service.js', socket, ...args], { cwd: folder });

  const waiting = new Map();
  async function produce(version, orders) {
    for (const order of orders) waiting.set(order.id, order);
    t.like(await service(version, JSON.stringify(orders)).ended, { code: 0, stderr: '' });
  }
  /** Gives a function that lets the consumer empty the queue, checks what it read, and counts what it refused. */
  async function consume(version) {
    const consumer = service(version);
    await consumer.sees('stdout', /ready/);
    return async () => {
      await redis.rpush(`stop:${version}`, 'now');
      const { code, stdout, stderr } = await consumer.ended;
      t.is(code, 0, stderr);
      const read = lines(stdout).slice(1).map(JSON.parse);
      t.true(read.length > 0);
      for (const order of read) {
        t.deepEqual(order, AS_READ_BY[version](waiting.get(order.id)));
        waiting.delete(order.id);
      }
      t.regex(stderr, /^(Order\.status\n)*$/);
      return stderr.split('\n').length - 1;
    };
  }

  // The deploy: both versions produce and consume at once.
  const stopOld = await consume('v1');
  await produce('v1', oldOrders(0));
  const stopNew = await consume('v2');
  await Promise.all([produce('v1', oldOrders(200)), produce('v2', newOrders(400))]);
  await stopOld();
  await produce('v2', newOrders(600));
  t.is(await stopNew(), 0);

  // The rollback: old code finds a backlog that new code wrote.
  await produce('v2', newOrders(800));
  const stopRolledBack = await consume('v1');
  await produce('v1', oldOrders(1000));
  t.is(await stopRolledBack(), 20);
  t.deepEqual(new Set(Array.from(waiting.values(), ({ status }) => status)), new Set(['REFUNDED']));

  // The next deploy takes up what was refused.
  await redis.rename('refused', 'orders');
  t.is(await (await consume('v2'))(), 0);
  t.is(waiting.size, 0);
});
