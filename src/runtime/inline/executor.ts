import type { StoredCheckpoint } from '../checkpoints/checkpoint.js';
import type { Meters } from '../exchange/meters.js';
import { widthOf } from '../job/graph.js';
import type { Job, RunningJob } from '../job/job.js';
import { type OperatorProgram, selectorsOf, userCodeOf } from '../job/program.js';
import { LocalJob } from '../local/local-job.js';
import { prepare, withIterablesClasses } from '../local/prepare.js';
import { beginInlineJob } from '../../closures/index.js';
import { classesOf } from './copy-function.js';
import { InlineHandle, type InlineHost } from './inline-worker.js';
import { loadInline } from './load-inline.js';
import { Scheduler } from './scheduler.js';

/** What a test harness decides in place of the executor. */
export interface InlineControls {
  readonly createScheduler: () => Scheduler;
  readonly now?: () => number;
  readonly savepoint?: StoredCheckpoint;
}

/** Runs the job's workers on the caller's thread. */
export async function executeInline(job: Job): Promise<RunningJob> {
  const isBounded = [...job.sources.values()].every((source) => source.bounded);
  const createScheduler = (): Scheduler => new Scheduler(isBounded);
  const onEnded = beginInlineJob();
  try {
    const running = new LocalJob(
      ...(await prepareInline(await withIterablesClasses(job), { createScheduler })),
    );
    running.result.then(onEnded, onEnded);
    return running;
  } catch (error) {
    onEnded();
    throw error;
  }
}

export async function prepareInline(
  job: Job,
  { createScheduler, now, savepoint }: InlineControls,
): ReturnType<typeof prepare> {
  const { serializers, programFor } = await loadInline(job);
  const startWorkers = (meters: Meters): InlineHandle[] => {
    const scheduler = createScheduler();
    const schedule = scheduler.add.bind(scheduler);
    const hosts: InlineHost[] = [];
    return Array.from(
      { length: widthOf(job.graph) },
      (_, index) => new InlineHandle(hosts, () => ({ loaded: programFor(index), meters, schedule, now })),
    );
  };
  const parameters = sourceTextsOf(job);
  // The text of a function object includes that of drey's base classes.
  const hasObject = (operator: OperatorProgram): boolean =>
    [...userCodeOf(operator.spec), ...selectorsOf(operator)].some((fn) => typeof fn !== 'function');
  const internalPaths = new Set(
    job.graph.operators.filter(({ id }) => hasObject(job.program.operators[id])).map(({ name }) => name),
  );
  const code = parameters.map(([, text]) => [text]);
  return prepare(job, { serializers, parameters, internalPaths, code }, startWorkers, savepoint);
}

/** What must not change before a resume, as far as it shows without opening closures. */
function sourceTextsOf({ graph, program }: Job): [path: string, text: string][] {
  return program.operators.map((operator, id) => {
    const { spec } = operator;
    const functions = spec.kind === 'source' || spec.kind === 'sink' ? [] : userCodeOf(spec);
    const texts = [...functions, ...selectorsOf(operator)].map((fn) =>
      typeof fn === 'function' ? String(fn) : classesOf(fn).join(''),
    );
    return [graph.operators[id].name, texts.join('\n')];
  });
}
