// A page in Chromium exchanges streams and text with a Node server over HTTP.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import test from 'ava';
import { Types } from 'drey/serializers';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { CHECKOUT } from '../cli/project.js';

const COUNT = 30_000;
const orders = Types.POJO('Order', { id: Types.INT64, item: Types.STRING }).createCodec({
  selfDescribing: true,
});

/** The page has a later version of the type than the server. */
const PAGE = `import { Types } from 'drey/serializers';
  const fields = { id: Types.INT64, item: Types.STRING, gift: Types.BOOLEAN };
  const orders = Types.POJO('Order', fields, { defaults: { gift: false } }).createCodec({ selfDescribing: true });
  const post = async (path, body) => (await fetch(path, { method: 'POST', body })).text();

  globalThis.exchange = async () => {
    const received = [];
    for await (const order of orders.decodeStream((await fetch('/download')).body)) {
      // The server sends the rest only once the first order has arrived.
      if (received.push(order) === 1) await post('/continue');
    }
    const source = new ReadableStream({
      start(controller) {
        for (const order of received) controller.enqueue(order);
        controller.close();
      },
    });
    const batches = [];
    for await (const batch of orders.encodeStream(source)) batches.push(batch);
    const whole = new Blob(batches);
    const torn = await Array.fromAsync(orders.decodeStream(whole.slice(0, -1).stream())).catch((error) => error);
    let refusal;
    try {
      orders.decodeText('not!');
    } catch (error) {
      refusal = error.name;
    }
    return {
      uploaded: await post('/upload', whole),
      echoed: orders.decodeText(await post('/echo', orders.encodeText({ ...received.at(-1), gift: true }))),
      isTornAtLastBatch: torn.isTornEnd && torn.offset === whole.size - batches.at(-1).length,
      refusal,
    };
  };`;

test('streams and text work between a browser and Node', async (t) => {
  const bundle = await build({ stdin: { contents: PAGE, resolveDir: CHECKOUT }, bundle: true, write: false });
  let resume;
  const resumed = new Promise((resolve) => (resume = resolve));
  async function* source() {
    for (let id = 0; id < COUNT; id++) {
      yield { id: 2n ** 60n + BigInt(id), item: `茶 ${id}` };
      await resumed;
    }
  }
  const answers = {
    '/': () => '<!doctype html><meta charset="utf-8"><script src="/page.js"></script>',
    '/page.js': () => bundle.outputFiles[0].text,
    '/continue': () => resume(),
    '/echo': async (request) => orders.encodeText(orders.decodeText(await text(request))),
    async '/upload'(request) {
      let count = 0;
      for await (const { item } of orders.decodeStream(request)) if (item === `茶 ${count}`) count++;
      return String(count);
    },
  };
  const server = createServer(async (request, response) => {
    if (request.url !== '/download') return response.end(await answers[request.url]?.(request));
    response.setHeader('content-type', 'application/octet-stream');
    await pipeline(orders.encodeStream(source()), response);
  }).listen(0, '127.0.0.1');
  t.teardown(() => server.close());
  await once(server, 'listening');

  const executablePath = execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  t.teardown(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  t.deepEqual(await page.evaluate('exchange()'), {
    uploaded: String(COUNT),
    echoed: { id: 2n ** 60n + BigInt(COUNT - 1), item: `茶 ${COUNT - 1}`, gift: false },
    isTornAtLastBatch: true,
    refusal: 'DeserializationError',
  });
});
