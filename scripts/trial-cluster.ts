// Usage: npm run cluster -- start|stop
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { LocalCluster, type ClusterSize } from './local-cluster.js';

const cluster = new LocalCluster(join(import.meta.dirname, '../.cache/cluster'), { detached: true });

function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected a whole number.');
}

const command = new Command('npm run cluster --').description('A Flink cluster on this machine, for trials.');
command
  .command('start')
  .option('--port <number>', 'of the REST API and the web UI; 0 for any', wholeNumber, 8081)
  .option('--task-managers <count>', 'how many to start', wholeNumber, 2)
  .option('--slots <count>', 'on each TaskManager', wholeNumber, 2)
  .action(async (options: ClusterSize & { port: number }) => {
    const port = await cluster.start(options, options.port);
    console.log(
      `Flink is at http://127.0.0.1:${port}. What jobs print goes to ${cluster.directory}/log/*.out.`,
    );
  });
command.command('stop').action(async () => {
  console.log((await cluster.stop()) ? 'The cluster has stopped.' : 'No cluster was running.');
});

await command.parseAsync().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
