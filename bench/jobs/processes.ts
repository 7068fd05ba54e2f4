// Every measurement has a process of its own.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';

export interface Measurement {
  readonly millis: number;
  readonly peakKilobytes: number;
  readonly count?: number;
  readonly checksum?: number;
}

const ROOT = join(import.meta.dirname, '../..');
const COMPILED = join(ROOT, '.cache/bench-jobs');

export const FLINK_LIB = join(process.env.FLINK_HOME ?? join(ROOT, '.cache/flink/pyflink'), 'lib');

/** Turns the programs into JavaScript, so that no TypeScript loader counts towards their time or memory. */
export async function compilePrograms(): Promise<void> {
  await build({
    input: ['bench/jobs/job-process.ts', 'examples/reference-job.ts'].map((file) => join(ROOT, file)),
    platform: 'node',
    external: ['drey'],
    output: { dir: COMPILED, format: 'esm' },
  });
}

function measure(command: string, parameters: readonly string[]): Measurement {
  const output = execFileSync(command, parameters, { encoding: 'utf8', stdio: 'pipe' });
  return JSON.parse(output.trim().split('\n').at(-1)!) as Measurement;
}

export function runDrey(name: string, records: number): Measurement {
  return measure(process.execPath, [join(COMPILED, 'job-process.js'), name, String(records)]);
}

export function hasFlink(): boolean {
  return existsSync(FLINK_LIB);
}

export function runFlink(name: string, records: number): Measurement {
  return measure('java', [
    '-cp',
    join(FLINK_LIB, '*'),
    join(import.meta.dirname, 'FlinkBaseline.java'),
    name,
    String(records),
  ]);
}

function millisOfNode(...parameters: string[]): number {
  const start = performance.now();
  execFileSync(process.execPath, parameters, { cwd: ROOT });
  return performance.now() - start;
}

export function timeReferenceJob(): number {
  return millisOfNode(join(COMPILED, 'reference-job.js'));
}

/** What importing drey adds to a process that imports nothing. */
export function timeImport(): number {
  const evaluate = (code: string): number => millisOfNode('--input-type=module', '--eval', code);
  return evaluate('import "drey"') - evaluate('');
}
