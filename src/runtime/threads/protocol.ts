// What the caller's thread and the workers say to each other.
import type { MessagePort } from 'node:worker_threads';
import type { Entries, SubtaskState } from '../checkpoints/checkpoint.js';
import type { ErrorDescription } from '../closures/errors.js';
import type { EncodedBatch } from '../job/caller-batches.js';
import type { JobGraph } from '../job/graph.js';
import type { KeyedSnapshot } from '../state/keyed-snapshot.js';
import type { Meters } from './meters.js';

/** Worker i runs subtask i of every chain that has one. */
export interface Deployment {
  readonly jobId: string;
  readonly attempt: number;
  readonly index: number;
  readonly graph: JobGraph;
  readonly program: Uint8Array;
  /** By worker index; none to the worker itself, or in a job that needs none. */
  readonly peers: readonly (MessagePort | undefined)[];
  /** Where the exchanges of a batch job go. */
  readonly spillDirectory: string | undefined;
  /** By operator id. */
  readonly states: ReadonlyMap<number, RestoredState>;
}

export interface RestoredState {
  /** Of every earlier subtask. */
  readonly unkeyed: readonly (Uint8Array | undefined)[];
  /** Of those that had some of this subtask's key groups. */
  readonly keyed: readonly KeyedSnapshot[];
}

export interface Barrier {
  readonly checkpointId: number;
  /** `end` comes when every task has finished; it is sent to each, since no record is under way. */
  readonly then: 'continue' | 'stop' | 'drain' | 'end';
}

export interface Snapshot {
  /** By operator id. */
  readonly states: ReadonlyMap<number, SubtaskState>;
  readonly counters: Entries<number>;
}

export interface Failure {
  readonly error: ErrorDescription;
  readonly isRecoverable: boolean;
  readonly operator: string | undefined;
}

/** A call that fails is never answered: the worker reports the failure instead. */
export interface WorkerApi {
  /** Opens the user's functions and restores their state, with no other effect. */
  deploy(deployment: Deployment): Promise<void>;
  start(): Promise<void>;
  /** Resolves when the chains have finished. */
  run(chains: readonly number[]): Promise<void>;
  /** One for each of the worker's tasks. */
  checkpoint(barrier: Barrier): Promise<Snapshot[]>;
  commit(checkpointId: number): Promise<void>;
  /** Takes back a barrier's `stop`. */
  resume(): void;
  /** Shows that the worker is not stuck in a function. */
  ping(): void;
  close(): Promise<Entries<number>>;
  receive(message: ChannelMessage): void;
}

export interface CallerApi {
  fail(failure: Failure): void;
  /** What has been counted since the last report. */
  report(meters: Meters): void;
  /** Opens a split, and gives the number by which `readBatch` knows it. */
  openSplit(operator: number, split: Uint8Array): number;
  /** Undefined at the split's end. */
  readBatch(reader: number): Promise<EncodedBatch | undefined>;
  receive(message: ChannelMessage): void;
}

/** A channel joins one producing subtask with one consuming subtask. */
export interface ChannelAddress {
  readonly edge: number;
  readonly from: number;
  readonly to: number;
}

export type Frame =
  RecordsFrame | { readonly kind: 'barrier'; readonly barrier: Barrier } | { readonly kind: 'end' };

export interface RecordsFrame {
  readonly kind: 'records';
  /** One sequential message. On an edge with timestamps, `writeTime` precedes each record. */
  readonly bytes: Uint8Array;
  readonly count: number;
  /** After the records. */
  readonly watermark: number;
  readonly idle: boolean;
}

/** Answers a `RecordsFrame` that has been dealt with. */
export interface Credit {
  readonly kind: 'credit';
  /** The frame's buffer, to be filled again. */
  readonly buffer: ArrayBuffer;
  /** The most records that the consumer wants in a frame. */
  readonly recordLimit: number;
}

export interface ChannelMessage extends ChannelAddress {
  readonly content: Frame | Credit;
}

/** Moves frames one way and credits the other. Each method gives the function that sends. */
export interface Transport {
  connectProducer(address: ChannelAddress, onCredit: (credit: Credit) => void): (frame: Frame) => void;
  connectConsumer(address: ChannelAddress, onFrame: (frame: Frame) => void): (credit: Credit) => void;
}

/** What a message gives away. */
export function transferOf({ content }: ChannelMessage): ArrayBuffer[] {
  if (content.kind === 'credit') return [content.buffer];
  return content.kind === 'records' ? [content.bytes.buffer as ArrayBuffer] : [];
}
