import { isDeepStrictEqual } from 'node:util';
import type { ExecutionConfig } from '../config/index.js';
import { CollectionSource } from '../runtime/built-in/collection-source.js';
import { findClasses } from '../runtime/closures/find-classes.js';
import { JobError } from '../runtime/api/job-error.js';
import type { Job } from '../runtime/job/job.js';
import type { OperatorProgram, OperatorSpec } from '../runtime/job/program.js';
import type { Source } from '../runtime/api/source.js';
import { Types, type TypeInformation } from '../types/index.js';
import { buildGraph } from './build-graph.js';
import type { Input, Transformation } from './transformation.js';

type Type = TypeInformation<unknown>;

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

function programsOf(transformations: readonly Transformation[]): OperatorProgram[] {
  const programs = new Map<Transformation, OperatorProgram & { sideTypes: Map<string, Type> }>();
  const typeOfInput = ({ from, sideOutput }: Input): Type => {
    const { spec, inputType, outputType, sideTypes } = programs.get(from)!;
    if (sideOutput === undefined) return outputType;
    const lateTag =
      spec.kind === 'window' && typeof spec.lateRecords === 'object'
        ? spec.lateRecords.sideOutput
        : undefined;
    const type =
      sideTypes.get(sideOutput.id) ??
      sideOutput.type ??
      (sideOutput.id === lateTag ? inputType : Types.GENERIC());
    sideTypes.set(sideOutput.id, type);
    return type;
  };
  for (const transformation of transformations) {
    const { spec, key, parameters, type } = transformation;
    const inputType = commonType(transformation.inputs.map(typeOfInput));
    const outputType = type ?? (keepsType(spec) ? inputType : Types.GENERIC());
    programs.set(transformation, {
      spec: forWorkers(spec),
      inputType,
      outputType,
      sideTypes: new Map(),
      key,
      parameters: parameters?.clone(),
    });
  }
  return [...programs.values()];
}

/** A union of different types is generic. */
function commonType([first, ...others]: readonly Type[]): Type {
  const agree =
    first !== undefined && others.every((other) => isDeepStrictEqual(other.descriptor, first.descriptor));
  return agree ? first : Types.GENERIC();
}

function keepsType(spec: OperatorSpec): boolean {
  if (spec.kind === 'window') return spec.reduce !== undefined && spec.fn === undefined;
  return ['filter', 'reduce', 'timestamps', 'pass'].includes(spec.kind);
}

function forWorkers(spec: OperatorSpec): OperatorSpec {
  if (spec.kind !== 'source' || !(spec.source as Source<unknown>).onCallerThread) return spec;
  return { kind: 'source', source: { bounded: spec.source.bounded, replayable: spec.source.replayable } };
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
