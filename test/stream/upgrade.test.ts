// What version 0.2 stored is restored by the same program, although drey's own objects have changed since.
import test from 'ava';
import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { totals } from '../fixtures/stream/releases-job.mjs';
import { captureWarnings, take, temporaryDirectory } from './helpers.js';

const warnings = captureWarnings();
const CASES = [
  ['service', 'execution.checkpointing.dir', false],
  ['bounded', 'execution.checkpointing.dir', true],
  ['savepoint', 'execution.state-recovery.path', true],
];

for (const [name, option, bounded] of CASES) {
  test(`the ${name} fixture of version 0.2 continues where it stopped`, async (t) => {
    const directory = temporaryDirectory(t);
    cpSync(fileURLToPath(new URL(`../fixtures/stream/releases-0.2/${name}`, import.meta.url)), directory, {
      recursive: true,
    });
    const results = totals({ [option]: directory, 'execution.checkpointing.interval': 20 }, bounded);
    t.deepEqual((await take(results, 2)).sort(), ['a 10', 'b 10']);
    await results.close();
    t.deepEqual(warnings, []);
  });
}
