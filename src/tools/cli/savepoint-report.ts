import { once } from 'node:events';
import {
  CheckpointError,
  describeSavepoint,
  type Job,
  type OperatorContents,
  readCheckpoint,
  type SavepointContents,
} from '../../runtime/index.js';
import { checkSavepoint } from '../../stream/index.js';
import { table } from '../explain/index.js';
import { entriesOf, jsonLine } from '../savepoint/index.js';
import { asBytes } from '../web/index.js';
import { exit, FAILURE } from './exit.js';
import type { Report } from './output.js';

const TITLES = { savepoint: 'Savepoint', checkpoint: 'Checkpoint', finished: 'The end' };
const OUTPUT_CHUNK = 1 << 16;

// Taken before a command redirects the stream.
const writeToStdout = process.stdout.write.bind(process.stdout);

/** Prints a line of JSON for each key of each operator, no faster than they are taken. */
export async function printState(path: string, job: Job | undefined, limit = Infinity): Promise<void> {
  let text = '';
  let count = 0;
  for (const entry of await entriesOf(await readCheckpoint(path), job)) {
    if (count++ === limit) break;
    text += jsonLine(entry);
    if (text.length < OUTPUT_CHUNK) continue;
    if (!writeToStdout(text)) await once(process.stdout, 'drain');
    text = '';
  }
  if (count === 0) console.warn(`${path} holds no keyed state.`);
  exit(0, text);
}

/** With a job, it also says whether that job can restore the savepoint. */
export async function reportOnSavepoint(path: string, job: Job | undefined): Promise<Report> {
  const contents = await describeSavepoint(path);
  const text = contentsAsText(contents);
  if (job === undefined) return { data: contents, text };
  const reason = await restoreErrorOf(job, path);
  if (reason === undefined)
    return { data: { ...contents, fits: true }, text: `${text}\n\nIt fits the job "${job.name}".` };
  return {
    data: { ...contents, fits: false, reason },
    text: `${text}\n\nIt does not fit the job "${job.name}". ${reason}`,
    exitCode: FAILURE,
  };
}

async function restoreErrorOf(job: Job, path: string): Promise<string | undefined> {
  try {
    await checkSavepoint(job, path);
    return undefined;
  } catch (error) {
    if (error instanceof CheckpointError) return error.message;
    throw error;
  }
}

function contentsAsText({
  kind,
  jobName,
  jobId,
  time,
  maxParallelism,
  operators,
}: SavepointContents): string {
  const heading = `${TITLES[kind]} of the job "${jobName}" (${jobId})\nWritten at ${new Date(time).toISOString()}`;
  if (kind === 'finished') return `${heading}. A job that has finished keeps no state.`;
  const columns = ['Operator', 'Uid', 'Parallelism', 'Keys', 'Size', 'State'];
  return `${heading}, with a max parallelism of ${maxParallelism}\n\n${table([columns, ...operators.flatMap(rowsOf)])}`;
}

function rowsOf({ name, uid, kind, parallelism, keys, bytes, states }: OperatorContents): string[][] {
  const [first = kind === 'source' ? 'positions' : '', ...others] = states.map(
    (state) => `${state.name}: ${state.kind} (${state.serializers.join(', ')})`,
  );
  const cells = [name, uid, String(parallelism), keys.toLocaleString('en'), asBytes(bytes)];
  return [[...cells, first], ...others.map((state) => [...cells.map(() => ''), state])];
}
