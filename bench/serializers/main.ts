import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { Command, Option } from 'commander';
import { MODES, PEERS } from './contestants.js';
import { measure } from './measure.js';
import { OPERATIONS, type Result } from './protocol.js';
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
  .parse()
  .opts<{
    workloads: string[];
    contestants: string[];
    processes: ('fresh' | 'busy')[];
    rounds: number;
    json?: string;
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
    const columns = [...OPERATIONS, 'bytes', 'batchBytes'] as const;
    console.log(`\n${workload} (${history})`.padEnd(20), ...columns);
    for (const result of measured)
      console.log(
        result.contestant.padEnd(19),
        ...columns.map((column) => (result[column]?.toFixed(0) ?? '').padStart(column.length)),
      );
  }
  for (const { mode, against, operation, ratio, goal, byWorkload } of outcomesOf(results)) {
    console.log(
      `${mode} ${operation} against ${against}: ${ratio.toFixed(2)}x (goal ${goal})`,
      Object.values(byWorkload)
        .map((each) => each.toFixed(2))
        .join(' '),
    );
  }
}
if (options.json) writeFileSync(options.json, JSON.stringify({ machine, runs }, undefined, 2));
