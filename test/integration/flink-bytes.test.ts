import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import test from 'ava';
import { fromNotation } from '../serializers/flink-notation.js';

const COUNT = 3000;
const jars = join(process.env.FLINK_HOME ?? '.cache/flink/pyflink', 'lib', '*');

test('reads random values that real Flink wrote, and writes them back unchanged', (t) => {
  const seed = process.env.SEED ?? String(Date.now() % 1e9);
  t.log(`SEED=${seed}`);
  const folder = mkdtempSync(join(tmpdir(), 'drey-vectors-'));
  t.teardown(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'vectors.json');
  execFileSync(
    'java',
    ['-cp', jars, '../shared/flink/WireVectors.java', 'random', file, seed, String(COUNT)],
    { stdio: 'pipe' },
  );

  const { flink, cases } = JSON.parse(readFileSync(file, 'utf8'));
  t.regex(flink, /^2\.2\./);
  t.is(cases.length, COUNT);
  for (const { name, type, value, hex } of cases) {
    const { serializer, valueOf } = fromNotation(type);
    const decoded = serializer.decode(Buffer.from(hex, 'hex'));
    t.deepEqual(decoded, valueOf(value), name);
    t.is(Buffer.from(serializer.encode(decoded)).toString('hex'), hex, name);
  }
});
