// How collected results travel from a subtask to the submitter, in the form of `v8.serialize`.

export type ResultEvent =
  | { readonly kind: 'records'; readonly bytes: Uint8Array; readonly count: number }
  /** `start` opens an attempt, and names the checkpoint that it restored. */
  | { readonly kind: 'start' | 'barrier' | 'complete'; readonly checkpointId: number };

/** Carries a part of a serialized list of events. It may come twice. */
export interface ResultPacket {
  readonly subtask: number;
  /** Tells the subtask's attempts apart. */
  readonly sender: string;
  readonly sequence: number;
  readonly part: Uint8Array;
  readonly isLastPart: boolean;
}
