import type { ExecutionConfig } from '../config/index.js';
import { findClasses } from '../closures/index.js';
import { CollectionSource, type Job, JobError, type Source } from '../runtime/index.js';
import { buildGraph } from './build-graph.js';
import { programsOf } from './build-programs.js';
import type { Transformation } from './transformation.js';

export interface JobDraft {
  readonly name: string;
  readonly config: ExecutionConfig;
  readonly workerSetup: readonly (() => unknown)[];
  readonly transformations: readonly Transformation[];
  /** The operator whose output goes to the caller. */
  readonly collected: Transformation | undefined;
}

export function buildJob({ name, config, workerSetup, transformations, collected }: JobDraft): Job {
  if (transformations.length === 0)
    throw new JobError('The job has no operators. Add a source before calling execute().');
  const graph = buildGraph(transformations, config, collected);
  const sources = new Map<number, Source<unknown>>();
  transformations.forEach(({ spec }, id) => {
    if (spec.kind === 'source') sources.set(id, spec.source as Source<unknown>);
  });
  const collections = [...sources.values()].filter((source) => source instanceof CollectionSource);
  const job = {
    name,
    graph,
    program: { config, workerSetup, operators: programsOf(transformations) },
    sources,
    inputClasses: collections.flatMap((collection) => findClasses(collection.elements)),
  };
  checkUnboundedSources(job);
  return job;
}

function checkUnboundedSources({ graph, program: { config }, sources }: Job): void {
  const node = graph.operators.find(({ id }) => sources.get(id)?.bounded === false);
  if (node === undefined) return;
  if (config.getExecutionMode() === 'BATCH') {
    throw new JobError(
      `BATCH mode needs bounded input, but the source "${node.name}" is unbounded. Use PIPELINED mode.`,
    );
  }
  const isCollected = graph.edges.some((edge) => edge.to === 'caller');
  if (
    isCollected &&
    config.getRestartStrategy().type !== 'none' &&
    !config.hasOption('execution.checkpointing.interval')
  ) {
    const remedy =
      sources.get(node.id)!.replayable === false
        ? 'It also cannot replay its records, so no restart could succeed: turn restarts off.'
        : 'Call enableCheckpointing, or turn restarts off.';
    throw new JobError(
      'With restarts on, collected results wait for a checkpoint or for the end of the job, but the job takes no ' +
        `checkpoints and the source "${node.name}" is unbounded. ${remedy}`,
    );
  }
}
