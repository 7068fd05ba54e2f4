import test from 'ava';
import { StreamExecutionEnvironment, WatermarkStrategy } from 'drey';
import { createFailureKey, errorIn, failureText } from '../../src/flink/failures.js';
import { describeError } from '../../src/closures/index.js';
import { until as untilTrue } from '../stream/helpers.js';
import { Ticks, viewed, waitingJob } from './jobs.js';
import { until, watch } from './watched.js';

const named = ({ operators }, name) => operators.find((operator) => operator.name === name);

for (const target of ['local', 'inline']) {
  test.serial(`${target}: the split that holds a window back, state and lag are reported`, async (t) => {
    const env = viewed({
      'execution.target': target,
      'parallelism.default': 2,
      'execution.checkpointing.interval': 100,
    });
    const { jobUrl } = await watch(t, waitingJob(env, { north: Infinity, east: Infinity, far: 1 }));
    const job = await until(
      jobUrl,
      (job) =>
        named(job, 'takings').watermark !== undefined &&
        named(job, 'takings')['waits-for'].split === 'far' &&
        Object.keys(named(job, 'shop orders').lag ?? {}).length === 3 &&
        named(job, 'seen before').keys > 20 &&
        named(job, 'seen before')['state-size'] > 200,
    );
    t.like(named(job, 'takings'), { keys: 1, 'waits-for': { name: 'shop orders', split: 'far' } });
    t.deepEqual(named(job, 'shop orders').lag, { north: 5, east: 4, far: 3 });
    t.is(named(job, 'seen before')['waits-for'], undefined);
  });
}

test.serial('an idle split holds nothing back', async (t) => {
  const strategy = WatermarkStrategy.forMonotonousTimestamps().withIdleness(2000);
  const { jobUrl } = await watch(t, waitingJob(viewed(), { south: 0 }, strategy));
  const job = await until(jobUrl, (job) => named(job, 'takings')['waits-for']?.split === 'web');
  t.like(named(job, 'takings')['waits-for'], { name: 'web orders' });
});

test.serial(
  'drey.metrics.address serves /metrics alone, to any host name and without the view',
  async (t) => {
    const warnings = [];
    const { warn } = console;
    console.warn = (text) => warnings.push(text);
    t.teardown(() => (console.warn = warn));
    const environmentAt = (address) => {
      const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'drey.metrics.address': address });
      env
        .setParallelism(1)
        .fromSource(new Ticks('orders', 1, 10))
        .addSink(() => {});
      return env;
    };
    const client = await environmentAt('127.0.0.1:0').executeAsync('Orders');
    t.teardown(() => client.cancel());
    t.is(warnings.length, 1);
    const url = new URL(/^Metrics are served at (.*)/.exec(warnings[0])[1]);
    await untilTrue(async () =>
      /^drey_operator_records_out_total{.*"orders".*} [1-9]/m.test(await (await fetch(url)).text()),
    );
    const { get } = process.getBuiltinModule('node:http');
    const asPod = await new Promise((resolve) =>
      get(url, { headers: { host: 'orders-0.pods.test' } }, resolve),
    );
    t.is(asPod.resume().statusCode, 200);
    for (const path of ['/', '/events', '/jobs', `/jobs/${client.getJobID()}/config`])
      t.is((await fetch(new URL(path, url))).status, 404);

    await t.throwsAsync(environmentAt(url.host).executeAsync(), {
      message: /^Cannot serve metrics: .*EADDRINUSE/,
    });
    for (const address of ['9249', ':9249', 'host:99999', 'http://host:1'])
      t.throws(() => environmentAt(address), { message: /a host and a port/ });
  },
);

test("Flink's UI shows no secret of an error, and the submitter gets it whole", (t) => {
  const error = Object.assign(new Error('No login at postgres://app:hidden-1@db for hidden-2'), {
    token: 'hidden-3',
  });
  const key = createFailureKey();
  const text = failureText({ error: describeError(error), isRecoverable: true }, key, ['hidden-2']);
  const [, sealed] = /submitter: (.*)\]$/.exec(text);
  t.notRegex(text + Buffer.from(sealed, 'base64').toString('latin1'), /hidden/);
  t.like(errorIn(text, [], key), { message: error.message, token: 'hidden-3' });
});
