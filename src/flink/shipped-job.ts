import type { EncodedBatch, Entries, JobGraph } from '../runtime/index.js';

/** What each Node process on the cluster is told of the job. */
export interface ShippedJob {
  readonly id: string;
  readonly graph: JobGraph;
  /** For `loadProgram`. */
  readonly program: Uint8Array;
  /** By operator id. */
  readonly sources: ReadonlyMap<number, ShippedSource>;
  /** Whether a last stage commits for the sinks. A batch job has no checkpoint to wait for. */
  readonly hasCommitStage: boolean;
}

export interface ShippedSource {
  /** Its splits, unread. */
  readonly initialState: Uint8Array;
  readonly fingerprint: Entries;
}

/** The batches of a source that was read on the submitter's thread, by split. */
export type ShippedInput = readonly (readonly EncodedBatch[])[];

// The files lie beside node_modules, in the form of `v8.serialize`.
export const JOB_FILE = 'job.bin';

/** The bare key with which errors are encrypted for the submitter. */
export const FAILURE_KEY_FILE = 'failure-key.bin';

export function inputFileOf(operator: number): string {
  return `input-${operator}.bin`;
}

/** The commit stage is a chain after the graph's own, with an edge from each of those. */
export function commitStageOf(graph: JobGraph): number {
  return graph.chains.length;
}

export function commitEdgeOf(graph: JobGraph, chain: number): number {
  return graph.edges.length + chain;
}
