// Follows docs/deploying.md, with a real broker, and stops each release in both ways.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { project, start } from '../../cli/project.js';
import { blocksIn } from '../../docs/pages.js';
import { range, until } from '../../stream/helpers.js';
import { TestBroker } from './broker.js';

const broker = new TestBroker(test);
const [FIRST, SERVICE, NEW_STATE] = blocksIn('docs/deploying.md')
  .filter(({ file }) => file)
  .map(({ source }) => source);
const NEW_FUNCTION = FIRST.replace('${cents}`', '${cents} cents`');
const SHOPS = ['north', 'south', 'east', 'west', 'centre'];

async function deployment(t) {
  const [input, output] = [await broker.topic(3), await broker.topic(2)];
  const service = SERVICE.replace("['sales']", `['${input}']`).replace(
    "topic: 'totals'",
    `topic: '${output}'`,
  );
  const { folder } = project(t);
  const expected = [];
  const totals = {};
  return {
    folder,
    release(functions, edit = (text) => text, address = broker.brokers) {
      writeFileSync(join(folder, 'totals.ts'), functions);
      writeFileSync(join(folder, 'service.ts'), edit(service));
      const options = { cwd: folder, env: { ...process.env, BROKERS: address } };
      const running = start(
        t,
        process.execPath,
        ['--import', import.meta.resolve('tsx'), 'service.ts'],
        options,
      );
      return { ...running, stop: (signal) => (running.child.kill(signal), running.ended) };
    },
    async send(count) {
      const sales = range(1, count).map((n) => ({ shop: SHOPS[n % SHOPS.length], cents: n }));
      for (const { shop, cents } of sales)
        expected.push(`${shop} ${(totals[shop] = (totals[shop] ?? 0) + cents)}`);
      await broker.produce(
        input,
        sales.map((sale) => ({ key: sale.shop, value: JSON.stringify(sale) })),
      );
    },
    /** An open transaction that nothing ends would hold Kafka's consumer back for 15 minutes. */
    async expectEachResultOnce(running) {
      let found = [];
      let stderr;
      void running.ended.then((outcome) => (stderr = outcome.stderr));
      for (
        const deadline = Date.now() + 90_000;
        found.length < expected.length && Date.now() < deadline;
        await sleep(200)
      ) {
        t.is(stderr, undefined);
        found = await broker.values(output);
      }
      const results = found.map((line) => line.split(' ').slice(0, 2).join(' '));
      t.deepEqual(results.sort(), expected.toSorted());
      return found;
    },
  };
}

/** With checkpoints this far apart, a release has a transaction open once it has written enough. */
const rarely = (text) => text.replace("'1 s'", "'10 min'");

async function leaveTransactionOpen({ send }) {
  await send(30_000);
  await until(async () => (await broker.java('open')).length > 0);
}

for (const signal of ['SIGTERM', 'SIGKILL']) {
  test.serial(
    `a keyed job writes each result once through releases that are stopped by ${signal}`,
    async (t) => {
      const service = await deployment(t);
      const { release, send, expectEachResultOnce } = service;
      let running = release(FIRST);
      await send(100);
      await expectEachResultOnce(running);
      await running.stop(signal);

      running = release(FIRST, rarely);
      await leaveTransactionOpen(service);
      await running.stop(signal);
      t.is((await broker.java('open')).length > 0, signal === 'SIGKILL');

      // A changed function, another address of the broker, and a filter that moves the sink in the graph.
      const filtered = (text) => text.replace(".keyBy('shop')", ".filter(Boolean).keyBy('shop')");
      running = release(NEW_FUNCTION, filtered, `${broker.brokers},${broker.brokers}`);
      await running.sees('stderr', /has changed, and continues from checkpoint \d+ .*at map has changed/);
      await send(100);
      t.true((await expectEachResultOnce(running)).some((line) => line.endsWith(' cents')));

      // A changed state type, in a release that starts while the last one still runs.
      const next = release(NEW_STATE);
      await next.sees('stderr', /is in use by process/);
      await send(100);
      await running.stop(signal);
      await send(100);
      t.true((await expectEachResultOnce((running = next))).some((line) => line.endsWith(' sales')));

      await send(100);
      await running.stop(signal);
      running = release(FIRST);
      await send(100);
      await expectEachResultOnce(running);
      await running.stop('SIGTERM');
      await expectEachResultOnce({ ended: new Promise(() => {}) });
      t.deepEqual(await broker.java('open'), []);
    },
  );
}

test.serial('a job in a new directory takes over a killed one, which then cannot start again', async (t) => {
  const service = await deployment(t);
  const first = service.release(FIRST, rarely);
  await leaveTransactionOpen(service);
  await first.stop('SIGKILL');

  const moved = (text) =>
    text.replace("'checkpoints',", "'moved', 'execution.state-recovery.path': 'checkpoints',");
  const prefixed = (text) => moved(text).replace("value: 'text'", "$&, transactionalIdPrefix: 'shop'");
  const second = service.release(NEW_FUNCTION, prefixed);
  await service.send(100);
  await service.expectEachResultOnce(second);
  await second.stop('SIGTERM');
  t.regex((await service.release(FIRST).ended).stderr, /was taken over by the job in .*moved/);
  t.deepEqual(await broker.java('open'), []);
});
