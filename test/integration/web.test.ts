import { execFileSync } from 'node:child_process';
import test from 'ava';
import { chromium } from 'playwright-core';
import { project } from '../cli/project.js';
import { MARKUP, watchedJob } from '../web/watched.js';

const SCREENSHOT = '.cache/web-view.png';

async function open(t, url) {
  const browser = await chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  t.teardown(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const seen = { requests: [], problems: [] };
  page.on('request', (request) => seen.requests.push(request.url()));
  page.on('console', (message) => seen.problems.push(message.text()));
  page.on('pageerror', (error) => seen.problems.push(error.message));
  await page.goto(url);
  return { page, ...seen };
}

test.serial('Chromium shows a live job, with markup as text and no outside request', async (t) => {
  const { client, url } = await watchedJob(t);
  const { page, requests, problems } = await open(t, url);
  const texts = (selector) => page.locator(selector).allTextContents();
  const parameter = (key) =>
    page.locator('#parameters tr', { hasText: key }).locator('td').last().textContent();

  await page.locator('#checkpoints tbody tr').nth(4).waitFor();
  await page
    .getByText(/^[1-9][\d.]*K records\/s · [\d.]+ kB\/s$/)
    .first()
    .waitFor();
  const before = await texts('.figures small');
  await page.getByText(before[0], { exact: true }).waitFor({ state: 'detached' });
  await page.screenshot({ path: SCREENSHOT, fullPage: true });

  t.is(await page.title(), 'Shop <takings> · drey');
  t.is(await parameter('note'), MARKUP);
  t.is(await parameter('DB.Password'), '******');
  t.is(await page.locator('main :is(img, script, b, i)').count(), 0);
  t.true((await texts('.chain text')).includes('<b>sales</b>'));
  t.deepEqual(await texts('.parallelism'), ['× 2', '× 2', '× 1']);
  t.deepEqual(await texts('.serializer'), ['pojo', 'generic']);
  t.is((await texts('#failures td'))[1], 'Error: The <i>till</i> is jammed');
  t.is(await page.locator('.figures section', { hasText: 'Restarts' }).locator('strong').textContent(), '1');

  await client.cancel();
  await page.locator('.status', { hasText: 'CANCELED' }).waitFor();
  t.deepEqual(problems, []);
  t.deepEqual(
    requests.filter((request) => !request.startsWith(url)),
    [],
  );
});

test.serial('the page says when the program has gone, and keeps what it showed', async (t) => {
  const { child, sees } = project(t, {
    'job.js': `import { StreamExecutionEnvironment } from 'drey';
const env = StreamExecutionEnvironment.getExecutionEnvironment();
for (const name of ['First', 'Second']) await env.fromElements(1).executeAndCollect(name).toArray();
setInterval(() => {}, 1000);`,
  }).start('run', 'job.js', '--ui');
  const [, url] = await sees('stderr', /"Second" is shown at (.*)/);
  const { page } = await open(t, url);
  t.is(await page.locator('h1').textContent(), 'Second');
  await page.getByRole('link', { name: 'First' }).click();
  await page.waitForURL(/job=/);
  child.kill();
  await page.locator('#offline').waitFor();
  t.is(await page.locator('h1').textContent(), 'First');
});
