// Class instances go through a plain pool of worker threads and keep their methods, with no stream job.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Route, routes } from './route.js';

const POOL_SIZE = 2;

const waiting = [1, 2, 3, 4].map((scale) => {
  const stops = new Map([
    ['depot', [0, 0]],
    ['mill', [3 * scale, 4 * scale]],
    ['harbour', [3 * scale, 0]],
  ]);
  return new Route(`Route ${scale}`, new Date('2026-03-01'), stops);
});
const measured = [];

async function work() {
  const worker = new Worker(new URL('worker.js', import.meta.url));
  while (waiting.length > 0) {
    // Unlike `encode`, `encodeOwned` gives a buffer that can be transferred without a copy.
    const bytes = routes.encodeOwned(waiting.shift());
    worker.postMessage(bytes, [bytes.buffer]);
    const [reply] = await once(worker, 'message');
    measured.push(routes.decode(reply));
  }
  await worker.terminate();
}

await Promise.all(Array.from({ length: POOL_SIZE }, work));
for (const route of measured.sort((a, b) => a.length - b.length)) console.log(String(route));
