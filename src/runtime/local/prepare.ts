import { IterableSource } from '../built-in/iterable-source.js';
import { CheckpointStore } from '../checkpoints/checkpoint-store.js';
import type { StoredCheckpoint } from '../checkpoints/checkpoint.js';
import { findClasses } from '../../closures/index.js';
import { CollectedResults } from '../exchange/collected-results.js';
import { createMeters } from '../exchange/meters.js';
import type { Job } from '../job/job.js';
import { typeOf } from '../job/program.js';
import type { JobCode } from '../job/shipping.js';
import type { AttemptContext } from './attempt.js';

/** Opens the job's checkpoint store, and makes what its attempts share. */
export async function prepare(
  job: Job,
  code: JobCode,
  startWorkers: AttemptContext['startWorkers'],
  savepoint?: StoredCheckpoint,
): Promise<[AttemptContext, CheckpointStore]> {
  const { graph, program } = job;
  const { serializers } = code;
  const store = await CheckpointStore.open(job, code, savepoint);
  const results = new CollectedResults(
    () => serializers.of(typeOf(program, graph.edges.find((edge) => edge.to === 'caller')!.from)),
    program.config.getRestartStrategy().type !== 'none',
    store.directory === undefined ? undefined : store,
  );
  return [{ job, serializers, results, meters: createMeters(graph), startWorkers }, store];
}

/** An iterable without a type shows its classes only in its values. */
export async function withIterablesClasses(job: Job): Promise<Job> {
  const untyped = [...job.sources].flatMap(([id, source]) =>
    source instanceof IterableSource && job.program.operators[id].outputType.descriptor.kind === 'generic'
      ? [source]
      : [],
  );
  const values = await Promise.all(untyped.map((source) => source.peek()));
  return { ...job, inputClasses: [...job.inputClasses, ...findClasses(values.flat())] };
}
