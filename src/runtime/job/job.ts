import type { Class } from '../../../serializers/core/index.js';
import type { Source } from '../api/source.js';
import type { Entries } from '../checkpoints/checkpoint.js';
import type { JobGraph } from './graph.js';
import type { Program } from './program.js';

/** A job as the caller's thread holds it. */
export interface Job {
  readonly name: string;
  readonly graph: JobGraph;
  readonly program: Program;
  /** Every source by operator id, including those that the program has only a stand-in for. */
  readonly sources: ReadonlyMap<number, Source<unknown>>;
  /** Classes that the job's input holds, which its functions may not name. */
  readonly inputClasses: readonly Class[];
  /** Set by the web view. For each worker, the shared memory in which its tasks report their activity. */
  readonly gauges?: readonly Float64Array[];
  /** Ends the wait for a checkpoint directory's lock. The executor then rejects with the signal's reason. */
  readonly startSignal?: AbortSignal;
}

/** A service is a job that never ends and can replay its input from a checkpoint, so it can be redeployed. */
export function isService({ sources }: Job): boolean {
  const all = [...sources.values()];
  return all.some((source) => !source.bounded) && all.every((source) => source.replayable !== false);
}

/** The stored state that a job has started from. */
export interface Resumption {
  /** The path of a checkpoint directory or a savepoint. */
  readonly from: string;
  readonly checkpointId: number;
  /** How the job differs from the one that last ran in its checkpoint directory. */
  readonly changes: readonly string[];
}

/** Runs jobs somewhere. It rejects a job that cannot start; later failures go to the job's result. */
export type Executor = (job: Job) => Promise<RunningJob>;

/** Where a job is in its life. */
export type JobStatus = 'RUNNING' | 'RESTARTING' | 'CANCELLING' | 'CANCELED' | 'FAILED' | 'FINISHED';

/** What an executor gives back. `JobClient` is its public face. */
export interface RunningJob {
  readonly id: string;
  /** Settles once nothing of the job is left running. */
  readonly result: Promise<JobOutcome>;
  /** The records of the edge to the caller, in batches. It ends, without an error, when the job does. */
  readonly collected: AsyncIterable<readonly unknown[]> & { isGathered?: boolean };
  status(): JobStatus | Promise<JobStatus>;
  /** Makes `result` reject with the reason, unless the job ends first. */
  cancel(reason: Error): void;
  /**
   * As `cancel`, but commits the output for the input that has been read. If some input cannot be read again, windows
   * and timers fire first. A service takes a last checkpoint instead. Absent for other jobs.
   */
  readonly drain?: (reason: Error) => void;
  /** Gives the savepoint's path. */
  savepoint(request: SavepointRequest): Promise<string>;
  /** Absent where the executor has a view of its own. */
  progress?(): JobProgress;
  /** Asks the workers what has been counted so far. It may reject, or never settle, when an attempt ends meanwhile. */
  counters?(): Promise<Entries<number>>;
  /** Asks the workers about their operators, with the same limits as `counters`. Undefined between attempts. */
  reports?(): Promise<readonly OperatorReport[] | undefined>;
}

/** What one subtask of an operator tells whoever watches the job. */
export interface OperatorReport {
  readonly operator: number;
  /** The keys that have state or timers. */
  readonly keys?: number;
  /** The unread records of a source's splits, by the splits' names. */
  readonly lags?: Entries<number>;
  /** Of an operator that assigns timestamps: the split that holds its watermark back. */
  readonly slowestSplit?: { readonly name: string | undefined; readonly watermark: number };
}

export interface SavepointRequest {
  readonly directory: string;
  /** `drain` fires every event-time timer first, and then stops. */
  readonly then: 'continue' | 'stop' | 'drain';
}

/** The counter of late records that were dropped. Flink's metric has the same name. */
export const LATE_RECORDS_DROPPED = 'numLateRecordsDropped';

export interface JobOutcome {
  readonly counters: ReadonlyMap<string, number>;
  readonly restarts: number;
  readonly alreadyFinished: boolean;
  /** By edge id. */
  readonly traffic: readonly Traffic[];
}

export interface Traffic {
  records: number;
  bytes: number;
}

export interface JobProgress {
  readonly status: JobStatus;
  /** By edge id: the totals so far, of every attempt. */
  readonly traffic: readonly Traffic[];
  /** By operator id: what each source has emitted so far, in every attempt; 0 for other operators. */
  readonly recordsRead: readonly number[];
  /** Present if the job started from stored state. */
  readonly resumed?: Resumption;
  readonly completedCheckpoints: number;
  /** The latest few, oldest first. */
  readonly checkpoints: readonly CheckpointSummary[];
  readonly restarts: number;
  /** The latest few that led to a restart, oldest first. */
  readonly failures: readonly Restart[];
}

export interface Restart {
  readonly time: number;
  readonly error: Error;
  /** The id of the checkpoint that the job goes on from. 0 is where the job began. */
  readonly restored: number;
  /** How long the job waits before it restarts. */
  readonly delay: number;
  /** The number of restarts before this failure. */
  readonly attempt: number;
}

export interface CheckpointSummary {
  readonly id: number;
  readonly time: number;
  readonly duration: number;
  readonly bytes: number;
  /** Absent when it is kept in memory only. */
  readonly path: string | undefined;
  /** The bytes by operator id. Empty if the checkpoint only commits, and leaves keyed state out. */
  readonly operators: readonly number[];
  /** Set once the checkpoint has been written as a savepoint. */
  savepointPath?: string;
}
