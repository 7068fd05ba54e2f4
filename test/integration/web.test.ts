import { execFileSync } from 'node:child_process';
import test from 'ava';
import { Configuration } from 'drey';
import { chromium } from 'playwright-core';
import { CLI, project, start } from '../cli/project.js';
import { branchingJob, fourSources, LONG_NAMES, slowJob, Ticks, viewed, waitingJob } from '../web/jobs.js';
import { temporaryDirectory } from '../stream/helpers.js';
import { MARKUP, until, watch, watchedJob } from '../web/watched.js';

const [WIDE, NARROW] = [1280, 420];

const CRASH = `import { StreamExecutionEnvironment } from 'drey';
import { setTimeout as sleep } from 'node:timers/promises';
import { existsSync } from 'node:fs';
async function* numbers() {
  for (let n: number = 0; ; await sleep(10)) yield existsSync('crash') ? -1 : n++;
}
function price(n: number): number {
  if (n < 0) throw new RangeError('A price cannot be negative');
  return n;
}
const env = StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
env.fromAsyncIterable(numbers()).map(price).name('price').addSink(() => {});
const first = env.execute('Prices');
if (process.argv.includes('again')) {
  await first.catch(() => {});
  env.fromAsyncIterable(numbers()).addSink(() => {});
  await env.execute('Second');
}
await first;`;

let browser;
test.before(async () => {
  browser = await chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
});
test.after.always(() => browser.close());

async function open(t, url) {
  const page = await browser.newPage({ viewport: { width: WIDE, height: 800 } });
  page.setDefaultTimeout(60_000);
  t.teardown(() => page.close());
  const seen = { requests: [], problems: [] };
  page.on('request', (request) => seen.requests.push(request.url()));
  page.on('console', (message) => seen.problems.push(message.text()));
  page.on('pageerror', (error) => seen.problems.push(error.message));
  await Promise.all([page.waitForResponse(/events/), page.goto(url)]);
  const texts = (selector) => page.locator(selector).filter({ visible: true }).allTextContents();
  const sees = (selector, hasText) =>
    page.locator(selector, { hasText }).filter({ visible: true }).first().waitFor();
  return { page, texts, sees, ...seen };
}

/** Saves the page, wide and narrow, light and dark. In each, nothing may be out of sight or too small to read. */
async function look(t, page, name) {
  for (const width of [NARROW, WIDE]) {
    await page.setViewportSize({ width, height: 800 });
    for (const colorScheme of ['dark', 'light']) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `.cache/web-view/${name}-${width}-${colorScheme}.png`, fullPage: true });
    }
    const fit = await page.evaluate(`({
      outside: [...document.querySelectorAll('main :is(td, .step, .label, article)')]
        .filter((part) => part.getBoundingClientRect().right > innerWidth).length,
      scales: [...document.querySelectorAll('.graph')].map((graph) => graph.clientWidth / graph.viewBox.baseVal.width),
    })`);
    t.is(fit.outside, 0);
    t.true(Math.max(...fit.scales) >= 0.85);
  }
}

async function crashing(t, { onTerminal = false, args = [] } = {}) {
  const { folder, start: drey } = project(t, { 'job.ts': CRASH });
  const command = `exec '${process.execPath}' '${CLI}' run job.ts --ui`;
  const program = onTerminal
    ? start(t, 'script', ['--quiet', '--return', '--command', command, '/dev/null'], { cwd: folder })
    : drey('run', 'job.ts', '--ui', ...args);
  const [, url] = await program.sees(onTerminal ? 'stdout' : 'stderr', /is shown at (\S+)\s/);
  const crash = () => execFileSync('touch', ['crash'], { cwd: folder });
  return { program, url, crash, ...(await open(t, url)) };
}

test.serial('a fatal failure shows its operator and line, also when the program exits at once', async (t) => {
  const { program, crash, page, texts, sees } = await crashing(t);
  t.is(await page.title(), 'RUNNING · Prices · drey');
  crash();
  t.like(await program.ended, { code: 1 });
  await sees('#notice', 'The program has ended, with exit code 1.');
  t.is(await page.title(), 'FAILED · Prices · drey');
  t.deepEqual(await texts('.message'), ['RangeError: A price cannot be negative']);
  t.regex((await texts('.place'))[0], /^In the operator price · job\.ts:8:\d+ · [\d:]+ · ended the job$/);
  t.deepEqual(await texts('.step.failed .name'), ['price']);
  await look(t, page, 'failure');
});

test.serial('on a terminal the view stays open after a failure', async (t) => {
  const { program, crash, page } = await crashing(t, { onTerminal: true });
  crash();
  await program.sees('stdout', /A price cannot be negative[^]*stays open/);
  await page.reload();
  t.is(await page.title(), 'FAILED · Prices · drey');
  program.child.stdin.write('\x03');
  t.like(await program.ended, { code: 1 });
});

test.serial(
  'the page stays with a failed job, and does not take a lost connection for the end',
  async (t) => {
    const { program, crash, page, texts, sees } = await crashing(t, { args: ['again'] });
    crash();
    await sees('nav a', 'Second');
    t.deepEqual(await texts('h1'), ['Prices']);
    t.regex((await texts('nav a')).join(), /^Second RUNNING [\d:]{8},Prices FAILED [\d:]{8}$/);
    await page.reload();
    t.deepEqual(await texts('h1'), ['Prices']);
    await page.getByRole('link', { name: 'Second' }).click();
    await sees('h1', 'Second');
    program.child.kill('SIGKILL');
    await sees('#notice', 'The connection is lost');
    t.is(await page.title(), 'No connection · Second · drey');
    t.deepEqual(await texts('header .status'), ['UNKNOWN']);
    await look(t, page, 'lost');
  },
);

test.serial(
  'a restart stands among the checkpoints; markup is text, and nothing comes from outside',
  async (t) => {
    const { client, url, warnings } = await watchedJob(t, {}, 20_000);
    const { page, texts, sees, requests, problems } = await open(t, url);
    await sees('#checkpoints .restored');
    await page.locator('summary').click();
    await page.locator('#checkpoints tbody tr').nth(6).waitFor();
    const [restart, restored] = (await texts('#checkpoints tbody tr')).slice(-2);
    const [, id] = /Restart from checkpoint (\d+)$/.exec(restart);
    t.regex(restored, new RegExp(`^${id} restored`));
    t.regex(warnings.at(-1), /is jammed\n {4}at .*watched\.ts:\d+:\d+\n {4}in the operator "label"$/m);
    t.regex((await texts('pre'))[0], /^Error: The <i>till<\/i> is jammed\n +at /);
    await look(t, page, 'restart');

    t.is(await page.title(), 'RUNNING · Shop <takings> · drey');
    t.true((await texts('#parameters td')).includes(MARKUP));
    t.is(await page.locator('main :is(img, script, b, i)').count(), 0);
    t.true((await texts('.name')).includes('<b>sales</b>'));
    t.deepEqual(await texts('.label :is(.pojo, .generic)'), ['hash · pojo', 'rebalance · generic']);
    await client.cancel();
    await sees('header .status', 'CANCELED');
    t.deepEqual(problems, []);
    t.deepEqual(
      requests.filter((request) => !request.startsWith(url)),
      [],
    );
  },
);

for (const [slow, enrichState] of [
  ['store', 'held'],
  ['enrich', 'busy'],
]) {
  test.serial(`a slow ${slow} is marked, and what feeds it is held back`, async (t) => {
    const { url } = await watch(t, slowJob(viewed(), slow, true), 'Orders');
    const { page, texts, sees } = await open(t, url);
    await sees('.step.bottleneck', slow);
    await sees('.step', new RegExp(`enrich[^]*${enrichState} (100|[6-9]\\d)%`));
    await sees('.step', /orders[^]*held (100|[6-9]\d)%/);
    t.deepEqual(await texts('#operators th:has(.bottleneck)'), [`${slow} bottleneck`]);
    await look(t, page, `slow-${slow}`);
  });
}

test.serial('branches and side outputs are drawn, with watermarks, late records and counters', async (t) => {
  const { url } = await watch(
    t,
    branchingJob(viewed({ 'execution.checkpointing.interval': '1 s' })),
    'Payments',
  );
  const { page, texts, sees } = await open(t, url);
  await sees('.step.bottleneck', 'score fraud');
  await sees('#counters', /large payments[1-9]/);
  await sees('#operators [data-heading=Late]', /[1-9]/);
  await sees('#operators [data-heading=Watermark]', / UTC$/);
  t.deepEqual((await page.locator('.spread .route title').allTextContents()).sort(), [
    'parse → dead letters',
    'parse → score fraud',
    'payments → parse',
    'score fraud → timestamps',
    'takings → dashboard',
    'timestamps → archive',
    'timestamps → takings',
  ]);
  await page.locator('#checkpoints tbody tr').nth(3).waitFor();
  t.deepEqual(await texts('.label .side'), ['side: invalid']);
  await look(t, page, 'branches');
});

test.serial('four sources, long names and keys, a slow source, and no secret', async (t) => {
  const env = fourSources(viewed({ 's3.access_key': 'hidden-1' }));
  const longKey = 'a.very.long.name'.padEnd(60, '_x');
  const secrets = {
    API_KEY: 'hidden-2',
    'db.pwd': 'hidden-3',
    'db.url': 'postgres://app:hidden-4@db',
    'azure.url': 'postgres://app@server:hidden-5 hidden-6@db/shop',
    STRIPE_KEY_LIVE: 'hidden-7',
    max_tokens: 256,
  };
  env.getConfig().setGlobalJobParameters(new Configuration({ ...secrets, [longKey]: 'in sight' }));
  const { url, jobUrl } = await watch(t, env, 'Warehouses');
  const { page, texts, sees } = await open(t, url);
  await sees('.step', /north[^]*0\.\d+\/s/);
  t.deepEqual(await texts('.source .name'), LONG_NAMES);
  t.deepEqual(await texts('#parameters td + td'), [
    '******',
    '******',
    'postgres://app:******@db',
    'postgres://app@server:******@db/shop',
    '******',
    '256',
    'in sight',
  ]);
  for (const address of [url, jobUrl, `${jobUrl}/config`, `${url}metrics`])
    t.notRegex(await (await fetch(address)).text(), /hidden-\d/);
  await look(t, page, 'sources');
});

test.serial('a window names the silent split that it waits for, and growing state is seen', async (t) => {
  const env = viewed({ 'execution.checkpointing.interval': '300 ms', 'parallelism.default': 2 });
  const { url } = await watch(t, waitingJob(env, { north: Infinity, south: 0, east: Infinity }), 'Takings');
  const { page, texts, sees } = await open(t, url);
  await sees('#waits .stalled', 'takings waits for shop orders (south), which has no watermark yet.');
  t.deepEqual(await texts('#operators th:has(.waiting)'), ['takings waiting']);
  await sees('#state tr', /^seen before[\d,]{3,}[\d.]+ kB\+[\d.]+ kB/);
  await sees('#state tr', /^takings1\d/);
  await sees('#state .sparkline');
  await look(t, page, 'waiting');

  const metrics = await (await fetch(`${url}metrics`)).text();
  for (const family of [
    'source_lag_records',
    'operator_watermark_seconds',
    'job_last_checkpoint_age_seconds',
  ])
    t.regex(metrics, new RegExp(`^drey_${family}{`, 'm'));
  t.notThrows(() =>
    execFileSync('.cache/prometheus/usr/bin/promtool', ['check', 'metrics'], { input: metrics }),
  );
});

test.serial("a job that waits to restart says so, with an AggregateError's causes", async (t) => {
  const env = viewed({
    'restart-strategy.type': 'fixed-delay',
    'restart-strategy.fixed-delay.delay': '10 min',
  });
  env
    .fromSource(new Ticks('orders', 1, 10))
    .addSink(() => {
      throw new AggregateError([
        new Error('connect ECONNREFUSED ::1:5432'),
        new Error('connect ECONNREFUSED 127.0.0.1:5432'),
      ]);
    })
    .name('database');
  const { client, url } = await watch(t, env, 'Orders');
  const { page, texts, sees } = await open(t, url);
  await sees('.place', /restarts from the start in \d+ min \d+ s$/);
  t.deepEqual(await texts('.causes li'), [
    'Error: connect ECONNREFUSED ::1:5432',
    'Error: connect ECONNREFUSED 127.0.0.1:5432',
  ]);
  t.deepEqual(await texts('.restart'), []);
  await look(t, page, 'restarting');
  await client.cancel();
  await sees('.place', /the job ended before it restarted$/);
});

test.serial('a savepoint, a job that resumed from it, and an overdue checkpoint are named', async (t) => {
  const start = (configuration, hangs) => {
    const env = viewed({ 'execution.checkpointing.interval': '200 ms', ...configuration });
    const never = (signal) => new Promise((resolve) => signal.addEventListener('abort', () => resolve([])));
    env.fromSource(new Ticks('orders', 1, 10)).sinkTo({
      createWriter: ({ signal }) => ({ write() {}, prepareCommit: () => (hangs ? never(signal) : []) }),
    });
    return watch(t, env, 'Orders');
  };
  const first = await start({}, false);
  await until(`${first.jobUrl}/checkpoints`, ({ counts }) => counts.completed > 0);
  const savepoint = await first.client.stopWithSavepoint(temporaryDirectory(t));
  const { page, texts, sees } = await open(t, first.url);
  await sees('header .status', 'FINISHED');
  t.deepEqual((await texts('#checkpoints td:last-child')).slice(0, 2), ['savepoint', 'in memory']);

  await start({ 'execution.state-recovery.path': savepoint }, true);
  await sees('.resumed', new RegExp(`^Resumed from checkpoint \\d+ in ${savepoint}`));
  await sees('.overdue', /A checkpoint is overdue\. None has completed for .*, and the interval is 200 ms\./);
  await look(t, page, 'overdue');
});

test.serial('after SIGTERM the page gives the exit code that the process has', async (t) => {
  const { program, texts, sees } = await crashing(t);
  program.child.kill('SIGTERM');
  t.like(await program.ended, { code: 143 });
  await sees('#notice', 'The program has ended, with exit code 143.');
  t.deepEqual(await texts('header .status'), ['CANCELED']);
});
