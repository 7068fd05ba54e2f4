import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { Command, Option } from 'commander';
import { MODES, PEERS } from './contestants.js';
import { measure } from './measure.js';
import type { Result } from './protocol.js';
import { chartOf, targetsTable, timesTable } from './report.js';
import { outcomesOf } from './targets.js';
import { WORKLOADS } from './workloads.js';

const choice = (flags: string, description: string, names: string[]): Option =>
  new Option(flags, description).choices(names).default(names, 'all');

const options = new Command('npm run bench --')
  .addOption(choice('-w, --workloads <names...>', 'the records to time', Object.keys(WORKLOADS)))
  .addOption(
    choice(
      '-c, --contestants <names...>',
      'the modes and peers to time',
      Object.keys({ ...MODES, ...PEERS }),
    ),
  )
  .addOption(
    choice('-p, --processes <kinds...>', 'busy ones have handled every workload first', ['fresh', 'busy']),
  )
  .option('-r, --rounds <count>', 'timed rounds', Number, 9)
  .option('--json <file>', 'also write the results there')
  .option('--chart <file>', 'also draw the round trips there, as SVG')
  .parse()
  .opts<{
    workloads: string[];
    contestants: string[];
    processes: ('fresh' | 'busy')[];
    rounds: number;
    json?: string;
    chart?: string;
  }>();

const machine = `Node ${process.version}, ${process.arch}, ${cpus().length} cores`;
console.log(`${machine}. Nanoseconds of CPU time and bytes, per record.`);

const runs: Record<string, Result[]> = {};
for (const history of options.processes) {
  const results: Result[] = (runs[history] = []);
  for (const workload of options.workloads) {
    const measured = await measure({
      workload,
      contestants: options.contestants,
      rounds: options.rounds,
      history,
    });
    results.push(...measured);
    console.log(`\n${timesTable(`${workload}, ${history} process`, measured)}`);
  }
}
for (const [history, results] of Object.entries(runs)) {
  console.log(
    `\nTargets in a ${history} process: the peer's time over ours, as a geometric mean and by workload.`,
  );
  console.log(targetsTable(outcomesOf(results), options.workloads));
}
if (options.chart) writeFileSync(options.chart, chartOf(Object.values(runs)[0], machine));
if (options.json) writeFileSync(options.json, JSON.stringify({ machine, runs }, undefined, 2));
