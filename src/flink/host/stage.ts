import type { Culprit, Entries } from '../../runtime/index.js';
import type { MessageType } from './messages.js';

/** What Flink has restored for a subtask. */
export interface Restored {
  readonly states: [operator: number, bytes: Uint8Array][];
  readonly keyChunks: Buffer[];
}

/** What a Node process on the cluster runs: a subtask of a chain, or the commit stage. */
export interface Stage {
  /** Sends `DONE` itself, ahead of any output. */
  start(restored: Restored): Promise<void>;
  receive(type: MessageType, bytes: Buffer): void | Promise<void>;
  endInput(ending: { isComplete: boolean }): Promise<void>;
  /** Gives the counters. */
  close(): Promise<Entries<number>>;
  /** Where an error came from. */
  culpritOf(error: unknown): Culprit | undefined;
}
