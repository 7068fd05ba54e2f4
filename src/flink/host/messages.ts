/**
 * What the bridge and a Node process say to each other, in the order of Message.java. On the connection, a message is
 * its place in this list (1 byte), a length (4 bytes) and that many bytes. A number is a double, ahead of the rest.
 */
export const MESSAGE_TYPES = [
  /** From the bridge: an operator id, and what one earlier subtask stored for it. */
  'RESTORED_STATE',
  /** From the bridge: a chunk of keyed entries. */
  'RESTORED_KEYS',
  /** From the bridge: a `Placement` as JSON. `DONE` answers. */
  'START',
  /** Either way: a frame. `FRAME_TAKEN` answers. */
  'FRAME',
  'FRAME_TAKEN',
  /** From the bridge: a checkpoint id. The chain's output, its state and `DONE` answer. It then waits for `RESUME`. */
  'BARRIER',
  /** From the bridge: 1 if the job's input is complete, or 0 if a savepoint drains it. Answered as `BARRIER` is. */
  'END_OF_INPUT',
  'RESUME',
  /** From the bridge: the id of a complete checkpoint. `DONE` answers. */
  'COMMIT',
  /** From the bridge. `CLOSING` answers at once, and then the counters and `CLOSED`. */
  'CLOSE',
  /** An operator id, and its unkeyed state, if any. */
  'STATE',
  /** Drops every keyed entry. */
  'FORGET_KEYS',
  /** A chunk of changes to keyed entries. */
  'CHANGED_KEYS',
  /** This source has emitted all its records. */
  'EXHAUSTED',
  /** A packet for the submitter. `RESULTS_TAKEN` answers. */
  'RESULTS',
  'RESULTS_TAKEN',
  'CLOSING',
  /** A total, and its name. */
  'COUNTER',
  'CLOSED',
  'DONE',
  /** The text of an error that a restart may get past. */
  'FAILURE',
  /** The text of an error that a restart cannot get past. */
  'FINAL_FAILURE',
] as const;

export type MessageType = (typeof MESSAGE_TYPES)[number];

export type Send = (type: MessageType, ...parts: readonly Uint8Array[]) => void;

export interface Placement {
  readonly chain: number;
  readonly subtask: number;
  readonly parallelism: number;
  readonly attempt: number;
  /** 0 for none. */
  readonly restoredCheckpoint: number;
}

export const NUMBER_SIZE = 8;

export function numberBytes(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(NUMBER_SIZE);
  bytes.writeDoubleBE(value);
  return bytes;
}
