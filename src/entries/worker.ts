import { parentPort } from 'node:worker_threads';
import { WorkerHost } from '../runtime/threads/worker-host.js';

new WorkerHost(parentPort!);
