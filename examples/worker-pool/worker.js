import { parentPort } from 'node:worker_threads';
import { routes } from './route.js';

parentPort.on('message', (bytes) => {
  const route = routes.decode(bytes);
  route.measure();
  const reply = routes.encodeOwned(route);
  parentPort.postMessage(reply, [reply.buffer]);
});
