import { cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { printTargets, type Target } from './report.js';
import { SECTIONS, type Settings } from './sections.js';

const names = Object.keys(SECTIONS);
const usual = names.filter((name) => name !== 'variants' && name !== 'features');
const command = new Command('npm run bench:jobs --')
  .addArgument(new Argument('[sections...]', 'what to measure').choices(names).default(usual))
  .option('-s, --scale <factor>', 'multiplies every number of records', Number, 1)
  .option('-r, --rounds <count>', 'runs of each job, of which the median counts', Number, 1)
  .option('--heap <jobs...>', "for which to search Flink's smallest heap that keeps its speed", ['keyed'])
  .parse();

console.log(
  `Node ${process.version}, ${process.arch}, ${cpus().length} cores. Parallelism 2; records per second and peak memory.`,
);
const targets: Target[] = [];
for (const name of command.processedArgs[0] as string[])
  targets.push(...(await SECTIONS[name](command.opts<Settings>())));
printTargets(targets);
