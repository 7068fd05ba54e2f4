// Measures compiled codecs: the size of a bundle, the time to the first round trip, and the speed beside createCodec's.
// Usage: npm run bench:compiled -- [size] [start] [speed]
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { Codec } from 'drey/serializers';
import { build } from 'esbuild';
import { compiledProcess } from '../compiled.js';
import type * as Codecs from './codecs-process.js';

const PLAIN = compiledProcess('plain-codec-process');
const CODECS = compiledProcess('codecs-process');
const FOLDER = dirname(PLAIN);
const CLI = join(import.meta.dirname, '../../dist/cli.js');

const STARTS = 21;
const PROCESSES = 3;
const RECORDS = 4000;
const TIMING_MILLIS = 250;

const node = (...args: string[]): string => execFileSync(process.execPath, args, { encoding: 'utf8' });
const compiledFormOf = (path: string): string => path.replace(/\.js$/, '.compiled.js');
const median = (values: number[]): number => values.toSorted((one, other) => one - other)[values.length >> 1];
const rounded = (value: number): number => Number(value.toFixed(2));

/** For each contestant, the module that it imports, and the round trip that it then makes. */
const CONTESTANTS: Record<string, { specifier: string; names: string; roundTrip: string }> = {
  compiled: {
    specifier: compiledFormOf(PLAIN),
    names: 'users',
    roundTrip: 'users.decode(users.encode(user))',
  },
  createCodec: { specifier: PLAIN, names: 'users', roundTrip: 'users.decode(users.encode(user))' },
  msgpackr: { specifier: 'msgpackr', names: 'pack, unpack', roundTrip: 'unpack(pack(user))' },
};

async function sizeRows(): Promise<object[]> {
  const rows = [];
  for (const [contestant, { specifier, names }] of Object.entries(CONTESTANTS)) {
    const stdin = { contents: `export { ${names} } from ${JSON.stringify(specifier)};`, resolveDir: FOLDER };
    const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: 'esm', write: false });
    const [{ contents }] = outputFiles;
    rows.push({
      contestant,
      'minified, bytes': contents.length,
      'gzipped, bytes': gzipSync(contents).length,
    });
  }
  return rows;
}

function startRows(): object[] {
  const programs = Object.entries(CONTESTANTS).map(([contestant, { specifier, names, roundTrip }]) => {
    const path = join(FOLDER, `start-${contestant}.js`);
    const url = specifier === 'msgpackr' ? specifier : pathToFileURL(specifier).href;
    const source = `const user = { id: 7, name: 'Ann', joined: new Date(0), tags: ['new'] };
      const start = performance.now();
      const { ${names} } = await import(${JSON.stringify(url)});
      const back = ${roundTrip};
      const millis = performance.now() - start;
      console.log(back.tags[0] === 'new' ? millis : NaN);`;
    writeFileSync(path, source);
    return { contestant, path, times: [] as number[] };
  });
  for (let round = 0; round < STARTS; round++)
    for (const { path, times } of programs) times.push(Number(node(path)));
  const peer = median(programs.at(-1)!.times);
  return programs.map(({ contestant, times }) => ({
    contestant,
    'import to first round trip, ms': rounded(median(times)),
    'speed against msgpackr': rounded(peer / median(times)),
  }));
}

/** Each codec gets processes of its own, as V8 would otherwise optimise one for the other's data. */
function speedRows(): object[] {
  return ['tiny', 'event', 'order', 'log'].map((workload) => {
    const rounds = Array.from({ length: PROCESSES }, () =>
      [compiledFormOf(CODECS), CODECS].map((path) => Number(node(process.argv[1], '--time', path, workload))),
    );
    const [compiled, created] = [0, 1].map((index) => Math.min(...rounds.map((round) => round[index])));
    return {
      workload,
      'compiled, ns': Math.round(compiled),
      'createCodec, ns': Math.round(created),
      speed: rounded(created / compiled),
    };
  });
}

async function nanosPerRoundTrip(path: string, workload: string): Promise<number> {
  const { WORKLOADS } = (await import(pathToFileURL(CODECS).href)) as typeof Codecs;
  const codec = (await import(pathToFileURL(path).href))[workload] as Codec<unknown>;
  const records = WORKLOADS[workload].records(RECORDS);
  let [least, last]: [number, unknown] = [Infinity, undefined];
  for (const deadline = performance.now() + TIMING_MILLIS; performance.now() < deadline;) {
    const start = performance.now();
    for (const record of records) last = codec.decode(codec.encode(record));
    least = Math.min(least, performance.now() - start);
  }
  deepStrictEqual(last, records.at(-1));
  return (least * 1e6) / RECORDS;
}

const TABLES: Record<string, () => object[] | Promise<object[]>> = {
  size: sizeRows,
  start: startRows,
  speed: speedRows,
};

const args = process.argv.slice(2);
if (args[0] === '--time') console.log(await nanosPerRoundTrip(args[1], args[2]));
else {
  for (const source of [PLAIN, CODECS]) node(CLI, 'compile', source);
  for (const table of args.length > 0 ? args : Object.keys(TABLES)) console.table(await TABLES[table]());
}
