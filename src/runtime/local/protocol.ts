// What a local job's coordinator and its workers say to each other.
import type { ExecutionConfig } from '../../config/index.js';
import type { Culprit } from '../api/job-error.js';
import type { Entries, Predecessor } from '../checkpoints/checkpoint.js';
import type { Barrier, ChannelMessage, RestoredState, Snapshot } from '../exchange/messages.js';
import type { Meters } from '../exchange/meters.js';
import type { EncodedBatch } from '../job/caller-batches.js';
import type { JobGraph } from '../job/graph.js';
import type { OperatorReport } from '../job/job.js';
import type { Rpc } from './rpc.js';

/** The caller's handle on one worker, for one attempt. */
export interface WorkerHandle {
  /** Gives the reason when the worker has ended. */
  readonly exited: Promise<Error>;
  connect(caller: CallerApi, onError: (error: unknown) => void): Rpc<WorkerApi>;
  /** Ends the worker by force if it does not close in the time that the configuration gives. */
  enforceCancellation(config: ExecutionConfig): void;
  /** Resolves when nothing of the worker is left. */
  terminate(): Promise<void>;
}

/** Worker i runs subtask i of every chain that has one. */
export interface Deployment {
  readonly jobId: string;
  readonly attempt: number;
  readonly index: number;
  readonly graph: JobGraph;
  /** Where the exchanges of a batch job go. */
  readonly spillDirectory: string | undefined;
  readonly gauges: Float64Array | undefined;
  /** By operator id. */
  readonly states: ReadonlyMap<number, RestoredState>;
}

/** A call that fails is never answered: the worker reports the failure instead. */
export interface WorkerApi {
  /** Opens the user's functions and restores their state, with no other effect. */
  deploy(deployment: Deployment): Promise<void>;
  discardUncommitted(predecessors: readonly Predecessor[]): Promise<void>;
  start(): Promise<void>;
  /** Resolves when the chains have finished. */
  run(chains: readonly number[]): Promise<void>;
  /** One for each of the worker's tasks. */
  checkpoint(barrier: Barrier): Promise<Snapshot[]>;
  commit(checkpointId: number): Promise<void>;
  /** Stops input that cannot be read again, and resolves when all that was read of it has been emitted. */
  stopInput(): Promise<void>;
  /** Takes back a barrier's `stop`. */
  resume(): void;
  /** Shows that the worker is not stuck in a function. */
  ping(): void;
  counters(): Entries<number>;
  reports(): OperatorReport[];
  close(): Promise<Entries<number>>;
  receive(message: ChannelMessage): void;
}

export interface CallerApi {
  fail(error: unknown, details: { culprit: Culprit | undefined; isRecoverable: boolean }): void;
  /** What has been counted since the last report. */
  report(meters: Meters): void;
  /** Opens a split, and gives the number by which `readBatch` knows it. */
  openSplit(operator: number, split: Uint8Array): number;
  /** Undefined at the split's end. */
  readBatch(reader: number): Promise<EncodedBatch | undefined>;
  receive(message: ChannelMessage): void;
}

/** The buffers that `postMessage` should transfer instead of copying. */
export function transferOf({ content }: ChannelMessage): ArrayBuffer[] {
  if (content.kind === 'credit') return [content.buffer];
  return content.kind === 'records' ? [content.bytes.buffer as ArrayBuffer] : [];
}
