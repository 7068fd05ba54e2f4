import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { project, start } from '../../cli/project.js';
import { blocksIn, commandsIn } from '../../docs/pages.js';
import { FakeRegistry } from '../../kafka/fake-registry.js';
import { TestBroker } from './broker.js';

const TSX = fileURLToPath(import.meta.resolve('tsx/cli'));
const broker = new TestBroker(test);

async function follow(t, page, variables) {
  const { folder } = project(t);
  const options = { cwd: folder, env: { ...process.env, ...variables } };
  for (const block of blocksIn(page)) {
    if (block.file) writeFileSync(join(folder, block.file), block.source);
    for (const { command, output } of block.runBy ? commandsIn(block) : []) {
      const { ended } = start(t, process.execPath, [TSX, command.replace('npx tsx ', '')], options);
      t.deepEqual(await ended, { code: 0, stdout: output, stderr: '' }, command);
    }
  }
}

test.serial('the guide to Kafka prints what it shows, and writes the large order', async (t) => {
  await follow(t, 'docs/kafka.md', { KAFKA_BROKERS: broker.brokers });
  t.deepEqual(await broker.values('large-orders'), ['{"shop":"York","cents":45000}']);
});

test.serial('the guide to Schema Registry prints what it shows', async (t) => {
  await follow(t, 'docs/schema-registry.md', { SCHEMA_REGISTRY_URL: (await FakeRegistry.start(t)).url });
});
