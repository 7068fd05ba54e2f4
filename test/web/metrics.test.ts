import test from 'ava';
import { GlobalJobParameters, secret, Types } from 'drey';
import { Meter } from '../../src/tools/web/meter.js';
import { roughly } from '../../src/tools/web/units.js';
import { branchingJob, slowJob, Ticks, viewed } from './jobs.js';
import { json, until, watch } from './watched.js';

const byName = ({ operators }) => Object.fromEntries(operators.map((operator) => [operator.name, operator]));

for (const target of ['local', 'inline']) {
  const options = { 'execution.target': target };

  for (const slow of ['enrich', 'store']) {
    for (const isChained of [true, false]) {
      test.serial(
        `${target}: a slow ${slow} ${isChained ? 'inside a chain' : 'between exchanges'} is the bottleneck`,
        async (t) => {
          const { jobUrl } = await watch(t, slowJob(viewed(options), slow, isChained));
          const steps = byName(
            await until(
              jobUrl,
              (job) => byName(job)[slow].busy > 0.6 && byName(job).orders['held-back'] > 0.6,
            ),
          );
          t.deepEqual(
            Object.keys(steps).filter((name) => steps[name].bottleneck),
            [slow],
          );
          t.is(steps.enrich['held-back'] > 0.4, slow === 'store');
          t.true(steps[slow === 'store' ? 'enrich' : 'store'].busy < 0.4);
        },
      );
    }
  }

  test.serial(`${target}: records are counted exactly, at any parallelism`, async (t) => {
    const env = viewed({ ...options, 'parallelism.default': 2 });
    const evens = env.fromSequence(1, 1000).filter((n) => n % 2 === 0);
    evens.addSink(() => {});
    evens
      .keyBy((n) => n % 7)
      .flatMap((n) => [n, n, n])
      .addSink(() => {});
    const { client, jobUrl } = await watch(t, env);
    await client.getJobExecutionResult();
    t.deepEqual(
      (await json(jobUrl)).operators.map((step) => [step['records-in'], step['records-out']]),
      [
        [0, 1000],
        [1000, 500],
        [500, 0],
        [500, 1500],
        [1500, 0],
      ],
    );
  });

  test.serial(`${target}: watermarks, late records and counters are live, also for Prometheus`, async (t) => {
    const start = Date.now();
    const { client, url, jobUrl } = await watch(t, branchingJob(viewed(options)), 'A "quoted"\\\nname');
    const job = await until(
      jobUrl,
      (job) => byName(job).takings['late-records'] > 0 && job.counters['large payments'] > 0,
    );
    t.true(byName(job).takings.watermark > start);
    t.deepEqual(byName(job)['dead letters'].inputs, [{ id: 1, 'side-output': 'invalid' }]);

    await client.cancel();
    const { counters, ...ended } = await json(jobUrl);
    t.is(byName(ended).takings['late-records'], counters.numLateRecordsDropped);
    const response = await fetch(`${url}metrics`);
    t.is(response.headers.get('content-type'), 'text/plain; version=0.0.4; charset=utf-8');
    const lines = (await response.text()).trimEnd().split('\n');
    const wellFormed = /^(# (HELP|TYPE) \w+ .+|\w+\{(\w+="(\\["\\n]|[^"\\])*",?)+\} -?[\d.e+-]+)$/;
    t.deepEqual(
      lines.filter((line) => !wellFormed.test(line)),
      [],
    );
    const labels = String.raw`job_id="${client.getJobID()}",job_name="A \"quoted\"\\\nname"`;
    for (const line of [
      `drey_job_status{${labels},status="CANCELED"} 1`,
      `drey_job_accumulator{${labels},name="large payments"} ${counters['large payments']}`,
      `drey_operator_records_in_total{${labels},operator="parse",operator_id="1"} ${byName(ended).parse['records-in']}`,
    ])
      t.true(lines.includes(line), line);
  });
}

test.serial(
  'a caller that takes no results is the bottleneck, and a job with time to spare has none',
  async (t) => {
    const idle = viewed();
    idle.fromSource(new Ticks('rare', 1, 200)).addSink(() => {});
    const { url, jobUrl } = await watch(t, idle);
    await until(jobUrl, ({ operators }) => operators.every((step) => step.busy < 0.2 && !step.bottleneck));

    const results = viewed().fromSequence(1, 1e12).executeAndCollect();
    t.teardown(() => results.close());
    await results.next();
    const job = await until(
      `${url}jobs/${(await results.client).getJobID()}`,
      (job) => job.operators.at(-1).bottleneck,
    );
    t.is(job.operators.at(-1).name, 'executeAndCollect');
  },
);

test.serial('nested parameters are spelled out, and secrets stay out of errors', async (t) => {
  const env = viewed({ 'execution.checkpointing.interval': '2 min', 'restart-strategy.type': 'none' });
  const db = {
    url: 'postgres://app:s3cr3t@db/shop',
    pool: { size: 4 },
    hosts: ['a', 'b'],
    login: secret('wrapped'),
  };
  const parameters = new GlobalJobParameters();
  parameters.toMap = () => ({ db, API_KEY: 'k-123456' });
  env.getConfig().setGlobalJobParameters(parameters);
  env
    .configure({ 'execution.target': 'inline' })
    .fromElements(1)
    .addSink(() => {
      throw new Error('Neither k-123456 nor s3cr3t works at redis://:other@cache');
    });
  const { client, jobUrl } = await watch(t, env);
  await t.throwsAsync(client.getJobExecutionResult());
  const config = await json(`${jobUrl}/config`);
  t.deepEqual(config['execution-config']['user-config'], {
    'db.url': 'postgres://app:******@db/shop',
    'db.pool.size': '4',
    'db.hosts': 'a,b',
    'db.login': '{}',
    API_KEY: '******',
  });
  t.is(config.options['execution.checkpointing.interval'], '2 min');
  const [failure] = (await json(`${jobUrl}/exceptions`)).exceptionHistory.entries;
  t.regex(failure.stacktrace, /^Error: Neither \*{6} nor \*{6} works at redis:\/\/:\*{6}@cache\n/);
  t.regex(failure.line, /metrics\.test\.ts:\d+:\d+$/);
});

test.serial('a toMap() that returns nothing is named, and the job runs', async (t) => {
  class Settings extends GlobalJobParameters {
    toMap() {}
  }
  const env = viewed();
  env.getConfig().setGlobalJobParameters(new Settings());
  env.fromCollection([1], Types.INT).addSink(() => {});
  const { client, warnings } = await watch(t, env);
  await client.getJobExecutionResult();
  t.is(
    warnings[0],
    'The web view cannot show the parameters. Settings.toMap() of the global job parameters must return a Map, ' +
      'got undefined. Return the parameters to show, or an empty Map.',
  );
});

test('a trickle has a rate between its records, and a source that has stopped has none', (t) => {
  const ratesOf = (totals) => {
    const meter = new Meter();
    const start = performance.now();
    return totals.map(
      (total, second) => (meter.read(total, start + 1000 * (second + 1)), roughly(meter.perSecond)),
    );
  };
  t.deepEqual(ratesOf([0, 0, 0, 1, 1, 1, 1, 2, 2]).slice(3), Array(6).fill('0.25'));
  t.deepEqual(ratesOf([600, 1200, 1200, 1200, 1200, 1200]).slice(1), ['600', '600', '300', '0', '0']);
});
