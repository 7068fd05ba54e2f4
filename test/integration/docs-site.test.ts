// The documentation site, in a browser.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import test from 'ava';
import { chromium } from 'playwright-core';
import { CHECKOUT } from '../cli/project.js';
import { textOf } from '../docs/pages.js';

const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true };

const site = mkdtempSync(join(tmpdir(), 'drey-site-'));
const urlOf = (path) => pathToFileURL(join(site, path)).href;
const titleOf = (page) => /^# (.*)/.exec(textOf(`docs/${page}.md`))[1];

let browser;
test.before(async () => {
  execFileSync('npx', ['typedoc', '--out', site], { cwd: CHECKOUT, stdio: 'ignore' });
  browser = await chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
});
test.after.always(async () => {
  await browser?.close();
  rmSync(site, { recursive: true });
});

test.serial('search puts the right guide first', async (t) => {
  const page = await browser.newPage();
  const guides = {
    benchmark: 'comparing-modes',
    'schema evolution': 'evolution',
    'drey lock': 'lock',
    'getting started': 'tutorial',
    redis: 'cache',
  };
  for (const [query, guide] of Object.entries(guides)) {
    await page.goto(urlOf('index.html'), { waitUntil: 'networkidle' });
    await page.click('#tsd-search-trigger');
    await page.fill('#tsd-search-input', query);
    t.is((await page.locator('#tsd-search-results li').first().innerText()).trim(), titleOf(guide), query);
  }
});

test.serial('on a phone, no page scrolls sideways, and the menu opens on the screen', async (t) => {
  const page = await browser.newPage(PHONE);
  const paths = ['documents', 'classes'].flatMap((folder) =>
    readdirSync(join(site, folder)).map((name) => join(folder, name)),
  );
  const tooWide = [];
  for (const path of ['index.html', ...paths]) {
    await page.goto(urlOf(path));
    if ((await page.evaluate('document.documentElement.scrollWidth')) > PHONE.viewport.width)
      tooWide.push(path);
  }
  t.deepEqual(tooWide, []);
  await page.goto(urlOf('documents/API_reference.html'));
  await page.click('#tsd-toolbar-menu-trigger');
  await page.waitForFunction(
    `Math.round(document.querySelector('.col-sidebar').getBoundingClientRect().right) === 390`,
  );
});

test.serial('the API page leads to the API, and a method to its guide', async (t) => {
  const page = await browser.newPage();
  await page.goto(urlOf('documents/API_reference.html'));
  await page.locator('.col-content').getByRole('link', { name: 'KeyedStream' }).click();
  const entry = await page.locator('section.tsd-member', { has: page.locator('#intervaljoin') }).innerText();
  t.true(entry.includes('Example') && entry.includes(titleOf('joins')), entry);
});
