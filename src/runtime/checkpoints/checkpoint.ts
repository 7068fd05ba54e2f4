// These shapes are stored: see docs/state.md before changing one.
import type { OperatorNode } from '../job/graph.js';
import type { KeyedSnapshot } from '../state/keyed-snapshot.js';

export type Entries<Value = string> = readonly (readonly [name: string, value: Value])[];

/** A job's state at one consistent moment. */
export interface Checkpoint {
  /** `finished` holds no state: it records that the job ran to its end. */
  readonly kind: 'checkpoint' | 'savepoint' | 'finished';
  readonly jobId: string;
  readonly jobName: string;
  /** Counts from 0, which is the state before the job has read anything. */
  readonly id: number;
  readonly time: number;
  /** The job and id of the checkpoint or savepoint that the job was restored from. */
  readonly origin?: string;
  readonly maxParallelism: number;
  readonly counters: Entries<number>;
  readonly operators: readonly OperatorState[];
  /** Collected records from before the checkpoint that the program had not finished processing. A savepoint has none. */
  readonly unread?: readonly UnreadBatch[];
  /** Earlier jobs whose uncommitted output this job must discard. Present until it takes a checkpoint of its own. */
  readonly predecessors?: readonly Predecessor[];
}

export interface Predecessor {
  readonly jobId: string;
  /** The `operatorId` that each of its sinks had. */
  readonly sinkIds: readonly number[];
}

export interface UnreadBatch {
  /** Of the serializer that wrote the bytes. */
  readonly snapshot: Uint8Array;
  readonly bytes: Uint8Array;
  readonly count: number;
}

/** A checkpoint on disk also says what job it belongs to. */
export interface StoredCheckpoint extends Checkpoint {
  readonly manifest: Manifest;
}

export interface OperatorState {
  readonly uid: string;
  readonly name: string;
  readonly kind: OperatorNode['kind'];
  readonly subtasks: readonly SubtaskState[];
}

export interface SubtaskState {
  readonly unkeyed?: Uint8Array;
  readonly keyed?: KeyedSnapshot;
}

/** Describes a job, so that a later run can tell what has changed. */
export interface Manifest {
  readonly graph: Entries;
  /** Digests, since a parameter may be a secret. */
  readonly parameters: Entries;
  /** By the uid of each source that can replay. */
  readonly inputs: Entries<Entries>;
  /** By uid: what tells apart operators that have no uid of their own. Version 0.1 stored none. */
  readonly marks?: Entries<readonly string[]>;
  /** By operator id. Stored since version 0.3, as are the fields after it. */
  readonly operators?: readonly OperatorManifest[];
  readonly isBounded?: boolean;
  /** The names of the parameters that hold drey's own objects. Only one release of drey can compare them. */
  readonly internalParameters?: readonly string[];
  /** Raised by each release of drey that changes those objects. */
  readonly internalsVersion?: number;
}

export interface OperatorManifest {
  readonly uid: string;
  readonly hasDeclaredUid: boolean;
  readonly isSink: boolean;
  /** A digest of the source text of its functions, their methods and the helpers that they call. */
  readonly code: string;
}

export function identityOf({ jobId, id }: Checkpoint): string {
  return `${jobId}/${id}`;
}

export function sizeOf({ unkeyed, keyed }: SubtaskState): number {
  return (keyed?.chunks ?? []).reduce((total, chunk) => total + chunk.length, unkeyed?.length ?? 0);
}

export function addCounters(...lists: Entries<number>[]): Entries<number> {
  const totals = new Map<string, number>();
  for (const [name, count] of lists.flat()) totals.set(name, (totals.get(name) ?? 0) + count);
  return [...totals];
}
