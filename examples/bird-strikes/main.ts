// Totals bird strikes and their cost by state, once with each serializer. Usage: npm start [-- FILE]
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { StreamExecutionEnvironment, type TypeSerializer } from 'drey';
import {
  BIRD_STRIKES_FILE,
  MODES,
  strikesIn,
  totalByState,
  type StateTotal,
  type Strike,
} from './strikes.js';

const SAMPLE_SIZE = 10_000;

const count = (value: number): string => value.toLocaleString('en-US');

function printTable(rows: string[][], textColumns: number): void {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const align = (cell: string, column: number): string =>
    column < textColumns ? cell.padEnd(widths[column]) : cell.padStart(widths[column]);
  console.log(rows.map((row) => row.map(align).join('  ')).join('\n'));
}

function printTotals(totals: StateTotal[]): void {
  const sum = (part: 'strikes' | 'cost'): number => totals.reduce((all, total) => all + total[part], 0);
  const rows = totals.map(({ state, strikes, cost }) => [state, count(strikes), count(cost)]);
  const all = [`All ${totals.length} states`, count(sum('strikes')), count(sum('cost'))];
  printTable([['State', 'Strikes', 'Cost ($)'], ...rows, all], 1);
}

async function sampleOf(file: string | URL): Promise<Strike[]> {
  const sample: Strike[] = [];
  for await (const strike of strikesIn(file)) if (sample.push(strike) === SAMPLE_SIZE) break;
  return sample;
}

function bytesPerRecord(serializer: TypeSerializer<Strike>, sample: Strike[]): string {
  if (sample.length === 0) return '-';
  return (
    sample.reduce((bytes, strike) => bytes + serializer.encode(strike).length, 0) / sample.length
  ).toFixed(1);
}

async function main(file: string | URL): Promise<void> {
  const sample = await sampleOf(file);
  const modeRows = [];
  let result: StateTotal[] | undefined;
  for (const [mode, configuration] of Object.entries(MODES)) {
    const env = StreamExecutionEnvironment.getExecutionEnvironment(configuration);
    env.setParallelism(2);
    const start = performance.now();
    const totals = await totalByState(env, file);
    const millis = Math.round(performance.now() - start);

    result ??= totals;
    if (!isDeepStrictEqual(totals, result)) throw new Error(`${mode} mode gave other totals than POJO mode`);
    const serializer = strikesIn(file).type.createSerializer(env.getConfig());
    modeRows.push([mode, serializer.kind, bytesPerRecord(serializer, sample), `${count(millis)} ms`]);
  }
  printTotals(result!);
  console.log('\nEach mode gave these totals, on two worker threads:\n');
  printTable([['Mode', 'Serializer', 'Bytes per record', 'Time'], ...modeRows], 2);
}

// npm runs scripts in the package's folder, and says in INIT_CWD where the user was.
const argument = process.argv.at(2);
try {
  await main(argument === undefined ? BIRD_STRIKES_FILE : resolve(process.env.INIT_CWD ?? '.', argument));
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
