// Follows the guides that need a real Redis server.
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { Redis } from 'ioredis';
import { CHECKOUT, project, start } from '../cli/project.js';
import { blocksIn, commandsIn } from '../docs/pages.js';
import { startRedis } from './redis-server.js';

const TSX = fileURLToPath(import.meta.resolve('tsx/cli'));

async function follow(t, page) {
  const { folder } = project(t);
  for (const name of ['zod', 'ioredis', 'bullmq'])
    symlinkSync(join(CHECKOUT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
  const socket = await startRedis(t, folder);
  const env = { ...process.env, REDIS_URL: socket };
  const run = (file) => start(t, process.execPath, [TSX, file], { cwd: folder, env }).ended;
  for (const block of blocksIn(page)) {
    if (block.file) writeFileSync(join(folder, block.file), block.source);
    if (!block.runBy) continue;
    for (const { command, output } of commandsIn(block))
      t.deepEqual(
        await run(command.replace('npx tsx ', '')),
        { code: 0, stdout: output, stderr: '' },
        command,
      );
  }
  return { run, socket };
}

test('the BullMQ recipe prints what it shows', (t) => follow(t, 'docs/transports.md'));

test('so does the cache guide, whose cache replaces any entry that it cannot read', async (t) => {
  const { run, socket } = await follow(t, 'docs/cache.md');
  const redis = new Redis({ path: socket });
  t.teardown(() => redis.disconnect());
  for (const entries of [
    ['{"name":5}', 'null'],
    ['{', ''],
  ]) {
    await redis.mset('demo:user:1', entries[0], 'demo:user:2', entries[1]);
    const { code, stdout } = await run('main.ts');
    t.deepEqual([code, stdout.match(/asking the database/g).length], [0, 2]);
  }
  t.notRegex((await run('main.ts')).stdout, /asking the database/);
});
