// Times each file format, in and out, as a whole drey job beside its bare library.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { loadSample, writeWithDrey, type Format } from './data.js';
import { READERS } from './readers.js';
import { WRITERS } from './writers.js';

const FORMATS = Object.keys(READERS);

const options = new Command('npm run bench:files --')
  .addOption(
    new Option('-f, --formats <names...>', 'the formats to time').choices(FORMATS).default(FORMATS, 'all'),
  )
  .option('-n, --records <counts...>', 'the sizes of the files', ['10000', '1000000'])
  .option('-r, --rounds <count>', 'timed rounds, of which the median counts', Number, 3)
  .parse()
  .opts<{ formats: Format[]; records: string[]; rounds: number }>();

/** The median milliseconds of each contestant, who take turns. `verify` is not timed. */
async function race<Contestant, Result>(
  contestants: Record<string, Contestant>,
  run: (contestant: Contestant) => Promise<Result>,
  verify: (result: Result) => Promise<boolean> | boolean,
): Promise<[name: string, millis: number][]> {
  const entries = Object.entries(contestants).map(([name, contestant]) => ({
    name,
    contestant,
    times: [] as number[],
  }));
  for (let round = 0; round < options.rounds; round++) {
    for (const { name, contestant, times } of entries) {
      const start = performance.now();
      const result = await run(contestant);
      times.push(performance.now() - start);
      if (round === 0 && !(await verify(result))) throw new Error(`${name} gave a wrong result`);
    }
  }
  return entries.map(({ name, times }) => [name, times.sort((a, b) => a - b)[times.length >> 1]]);
}

function report(title: string, [[, ours], ...peers]: [name: string, millis: number][]): void {
  const others = peers.map(
    ([name, millis]) => `${name} ${millis.toFixed(0)} ms (${(millis / ours).toFixed(2)}×)`,
  );
  console.log(`${title.padEnd(28)}drey ${ours.toFixed(0).padStart(5)} ms   ${others.join('   ')}`);
}

console.log(
  `Node ${process.version}, ${process.arch}, ${cpus().length} cores. Bird-strike records, one thread each.`,
);
console.log("drey's time includes starting its job. A ratio above 1 means that drey is faster.\n");

const sample = await loadSample();
for (const count of options.records.map(Number)) {
  for (const format of options.formats) {
    const scratch = mkdtempSync(join(tmpdir(), 'drey-bench-'));
    const newFolder = (): string => mkdtempSync(join(scratch, 'out-'));
    try {
      const file = await writeWithDrey(format, sample, count, newFolder());
      const [, peerReader] = Object.values(READERS[format]);
      const checksum = await peerReader(file);
      const size = count.toLocaleString('en-US');
      report(
        `${format} in, ${size}`,
        await race(
          READERS[format],
          (read) => read(file),
          (sum) => sum === checksum,
        ),
      );
      const writeTimes = await race(
        WRITERS[format],
        (write) => write(sample, count, newFolder()),
        async (written) => (await peerReader(written)) === checksum,
      );
      report(`${format} out, ${size}`, writeTimes);
    } finally {
      rmSync(scratch, { recursive: true });
    }
  }
}
