// Follows docs/compile.md from the packed package, into Chromium and workerd. It needs the npm registry.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { Types } from 'drey/serializers';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { freePort } from '../../scripts/ports.js';
import { start } from '../cli/project.js';
import { blocksIn, commandsIn } from '../docs/pages.js';
import { install, pack, run, scratch } from './environments/project.js';

const ROOT = scratch();
const PROJECT = join(ROOT, 'project');
const TOOLS = ['ts-morph@29', 'tsx@4', 'vite@8.4.6', 'workerd@1.20261217.1'];

const WORKERD_CONFIG = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "main", worker = (modules = [(name = "worker", esModule = embed "worker.js")], compatibilityDate = "2026-01-01"))],
  sockets = [(name = "http", http = (), service = "main")]
);`;

const npx = (...args) => run(PROJECT, 'npx', '--no', '--', ...args);

test.before(async () => {
  await install(PROJECT, { type: 'module', allowScripts: { workerd: true } }, await pack(ROOT), ...TOOLS);
  for (const block of blocksIn('docs/compile.md')) {
    if (block.file) writeFileSync(join(PROJECT, block.file), block.source);
    for (const { command } of commandsIn(block)) await npx(...command.split(' ').slice(1));
  }
});

test.after.always(() => rmSync(ROOT, { recursive: true, force: true }));

async function openPage(t, url) {
  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  t.teardown(() => browser.close());
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.goto(url, { waitUntil: 'networkidle' });
  return { text: await page.textContent('body'), errors };
}

async function buildAndOpen(t) {
  await npx('vite', 'build');
  const env = { ...process.env, PORT: String(await freePort()) };
  const server = start(t, process.execPath, ['--import=tsx', 'server.ts'], { cwd: PROJECT, env });
  const [url] = await server.sees('stdout', /http:\S+/);
  return openPage(t, url);
}

test.serial("a page that Vite built decodes the server's bytes under a strict policy", async (t) => {
  t.deepEqual(await buildAndOpen(t), { text: 'Order 9007199254740993 of 2024: gift', errors: [] });
  const [script] = readdirSync(join(PROJECT, 'dist/assets'));
  t.log(`${gzipSync(readFileSync(join(PROJECT, 'dist/assets', script))).length} bytes, gzipped`);
});

test.serial('workerd decodes and encodes, with the bytes of createCodec', async (t) => {
  const options = { bundle: true, format: 'esm', conditions: ['workerd', 'worker', 'browser'] };
  await build({ ...options, entryPoints: [join(PROJECT, 'worker.ts')], outfile: join(PROJECT, 'worker.js') });
  writeFileSync(join(PROJECT, 'workerd.capnp'), WORKERD_CONFIG);
  const args = ['serve', 'workerd.capnp', '--socket-addr=http=127.0.0.1:0', '--control-fd=1'];
  const workerd = start(t, join(PROJECT, 'node_modules/.bin/workerd'), args, { cwd: PROJECT });
  const [, port] = await workerd.sees('stdout', /"port":(\d+)/);

  const fields = { id: Types.BIG_INT, placedAt: Types.DATE, tags: Types.SET(Types.STRING) };
  const orders = Types.POJO('Order', fields).createCodec();
  const order = { id: 2n ** 70n, placedAt: new Date(0), tags: new Set(['é', '中']) };
  const response = await fetch(`http://127.0.0.1:${port}`, { method: 'POST', body: orders.encode(order) });
  order.tags.add('checked');
  t.deepEqual(Buffer.from(await response.arrayBuffer()), orders.encode(order));
});

test.serial(
  'minified classes, generic values and functions of the source work under the policy too',
  async (t) => {
    writeFileSync(
      join(PROJECT, 'codecs.ts'),
      `import { ExecutionConfig, Types } from 'drey/serializers';
    export class Parcel { weight = 2; }
    export class Receipt { text = 'paid'; }
    const link = Types.MAPPED('Link', Types.STRING, { to: (url: URL) => url.href, from: (text) => new URL(text) });
    export const orders = Types.POJO('Order', { parcel: Types.POJO(Parcel, { weight: Types.INT }), link, extra: Types.GENERIC() })
      .createCodec({ config: new ExecutionConfig().registerKryoType(Receipt) });
    export const order = { parcel: new Parcel(), link: new URL('https://example.com/a'), extra: [new Receipt()] };`,
    );
    writeFileSync(
      join(PROJECT, 'page.ts'),
      `import { orders } from './codecs.compiled.js';
    import { Parcel, Receipt } from './codecs.js';
    const bytes = new Uint8Array(await (await fetch('/order')).arrayBuffer());
    const order = orders.decode(bytes);
    const facts = [order.parcel instanceof Parcel, order.extra[0] instanceof Receipt, order.link.pathname, orders.encode(order).join() === bytes.join()];
    document.body.textContent = facts.join(' ');`,
    );
    const server = readFileSync(join(PROJECT, 'server.ts'), 'utf8');
    writeFileSync(
      join(PROJECT, 'server.ts'),
      server.replace('{ orders }', '{ order, orders }').replace(/^const order =.*/m, ''),
    );
    await npx('drey', 'compile', 'codecs.ts');
    t.deepEqual(await buildAndOpen(t), { text: 'true true /a true', errors: [] });
  },
);
