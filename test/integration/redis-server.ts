import { join } from 'node:path';
import { start } from '../cli/project.js';

/** Starts a Redis server that lasts as long as the test, and returns the path of its socket. */
export async function startRedis(t, folder) {
  const socket = join(folder, 'redis.sock');
  const options = ['--port', '0', '--unixsocket', socket, '--save', ''];
  await start(t, 'redis-server', options, { cwd: folder }).sees('stdout', /ready to accept connections/i);
  return socket;
}
