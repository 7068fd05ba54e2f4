// What goes into and comes out of a subtask, under either executor.
import type { Culprit } from '../api/job-error.js';
import type { Entries, SubtaskState } from '../checkpoints/checkpoint.js';
import type { ErrorDescription } from '../../closures/index.js';
import type { KeyedSnapshot } from '../state/keyed-snapshot.js';
import type { KindsByInput } from '../task/key-kinds.js';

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

/** Moves frames one way and credits the other. Each method returns the function that sends. */
export interface Transport {
  connectProducer(address: ChannelAddress, onCredit: (credit: Credit) => void): (frame: Frame) => void;
  connectConsumer(address: ChannelAddress, onFrame: (frame: Frame) => void): (credit: Credit) => void;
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
  /** Whether it is only there for sinks to commit, in a job that nothing will restore. */
  readonly skipsKeys?: boolean;
}

export interface Snapshot {
  /** By operator id. */
  readonly states: ReadonlyMap<number, SubtaskState>;
  readonly counters: Entries<number>;
  /** Present if the chain's head has two inputs whose keys have no type. */
  readonly keyKinds?: { readonly operator: string; readonly seen: KindsByInput };
}

export interface Failure {
  readonly error: ErrorDescription;
  readonly isRecoverable: boolean;
  readonly culprit: Culprit | undefined;
}

export function nameOf({ edge, from, to }: ChannelAddress): string {
  return `${edge}-${from}-${to}`;
}

/** Hands a frame's buffer back, with no limit on the records of the next. */
export function creditFor(sent: Uint8Array): Credit {
  return { kind: 'credit', buffer: sent.buffer as ArrayBuffer, recordLimit: Infinity };
}
