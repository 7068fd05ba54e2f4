// Every measurement has a process of its own.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { compileJar } from '../../scripts/compile-jar.js';
import { compiledProcess } from '../compiled.js';

export interface Measurement {
  readonly millis: number;
  readonly peakKilobytes: number;
  readonly count?: number;
  readonly checksum?: number;
}

const ROOT = join(import.meta.dirname, '../..');
const FLINK_LIB = join(process.env.FLINK_HOME ?? join(ROOT, '.cache/flink/pyflink'), 'lib');

let jar: string | undefined;

/** Flink's side, compiled ahead, so that no compiler counts towards its memory. */
export function baselineJar(): string {
  if (jar !== undefined) return jar;
  if (!existsSync(FLINK_LIB))
    throw new Error(
      `Flink's jars are not in ${FLINK_LIB}. Set FLINK_HOME, or run scripts/install-test-tools.sh.`,
    );
  const sources = ['FlinkBaseline.java', 'ClusterBaseline.java'].map((name) =>
    join(import.meta.dirname, name),
  );
  compileJar(sources, 17, (jar = join(ROOT, '.bench/baseline.jar')));
  return jar;
}

function measure<Result>(command: string, parameters: readonly unknown[], timeout?: number): Result {
  const output = execFileSync(command, parameters.map(String), {
    encoding: 'utf8',
    stdio: 'pipe',
    timeout,
    killSignal: 'SIGKILL',
  });
  return JSON.parse(output.trim().split('\n').at(-1)!) as Result;
}

export function runDrey(name: string, records: number, reusesObjects = false): Measurement {
  return measure(process.execPath, [compiledProcess('job-process'), name, records, reusesObjects]);
}

/** With a limit, it throws if the heap is too small, or the time too short. */
export function runFlink(
  name: string,
  records: number,
  reusesObjects: boolean,
  limit?: { heapMegabytes: number; millis: number },
): Measurement {
  const heap = limit === undefined ? [] : [`-Xmx${limit.heapMegabytes}m`, '-XX:+ExitOnOutOfMemoryError'];
  const classPath = [join(FLINK_LIB, '*'), baselineJar()].join(delimiter);
  return measure(
    'java',
    [...heap, '-cp', classPath, 'FlinkBaseline', name, records, reusesObjects],
    limit?.millis,
  );
}

/** The milliseconds of each of that many runs, one straight after another, in a new process. */
export function timeSmallRuns(kind: 'empty workers' | 'local' | 'inline', count: number): number[] {
  return measure(process.execPath, [compiledProcess('small-job-process'), kind, count]);
}

/** The peak kilobytes of a process with a large Map, and of a job over it unless the parallelism is 0. */
export function peakWithMap(parallelism: number): number {
  return measure(process.execPath, [compiledProcess('captured-map-process'), parallelism]);
}

function millisOfNode(...parameters: string[]): number {
  const start = performance.now();
  execFileSync(process.execPath, parameters, { cwd: ROOT });
  return performance.now() - start;
}

export function timeReferenceJob(): number {
  return millisOfNode(compiledProcess('reference-job-process'));
}

/** What importing drey adds to a process that imports nothing. */
export function timeImport(): number {
  const evaluate = (code: string): number => millisOfNode('--input-type=module', '--eval', code);
  return evaluate('import "drey"') - evaluate('');
}
