import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import test from 'ava';
import { StreamExecutionEnvironment } from 'drey';
import { BIRD_STRIKES_FILE, MODES, StateTotal, totalByState } from '../../examples/bird-strikes/strikes.js';
import { scratchFile } from './scratch.js';

const lines = readFileSync(BIRD_STRIKES_FILE, 'utf8').trimEnd().split(/\r?\n/);

function plainLoop() {
  const totals = {};
  for (const cells of lines.slice(1).map((line) => line.split(','))) {
    const total = (totals[cells[5]] ??= { strikes: 0, cost: 0 });
    total.strikes++;
    total.cost += Number(cells[12]);
  }
  return totals;
}

for (const [mode, configuration] of Object.entries(MODES)) {
  test(`${mode} mode gives the totals of a plain loop`, async (t) => {
    const env = StreamExecutionEnvironment.getExecutionEnvironment({
      ...configuration,
      'parallelism.default': 2,
    });
    const totals = await totalByState(env, BIRD_STRIKES_FILE);
    const byState = Object.fromEntries(totals.map(({ state, strikes, cost }) => [state, { strikes, cost }]));
    const sum = (part) => totals.reduce((all, total) => all + total[part], 0);
    t.deepEqual(byState, plainLoop());
    t.deepEqual([sum('strikes'), totals.length, sum('cost')], [10_000, 29, 40_545_276]);
    t.deepEqual(byState.Texas, { strikes: 1495, cost: 7_798_739 });
    t.true(totals.every((total) => total instanceof StateTotal));
  });
}

const main = fileURLToPath(new URL('../../examples/bird-strikes/main.ts', import.meta.url));
const start = (file) => spawnSync(process.execPath, ['--import=tsx', main, file], { encoding: 'utf8' });

test("the program prints another file's totals, and each mode's serializer, size and time", (t) => {
  const { stdout, status } = start(
    scratchFile(t, 'few.csv', lines.slice(0, 3).join('\r\n').replaceAll(',', ';')),
  );
  t.is(status, 0);
  t.regex(stdout, /^Louisiana +2 +0$/m);
  t.regex(
    stdout,
    /^POJO +pojo +[\d.]+ +[\d,]+ ms\nAvro +avro +[\d.]+ +[\d,]+ ms\ngeneric +generic +[\d.]+ +[\d,]+ ms$/m,
  );
});

test('the program reports a bad file in one line', (t) => {
  const { stderr, status } = start(
    scratchFile(t, 'bad.csv', `${lines[0]}\n${lines[1].replace(/300$/, 'fast')}`),
  );
  t.is(status, 1);
  t.regex(
    stderr,
    /^\S+bad\.csv, line 2, column 14: expected a number under "Speed IAS in knots", got 'fast'\. .*\n$/,
  );
});
