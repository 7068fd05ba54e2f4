/** One file of drey's bundle, as register-chunks.js lists it. */
export interface Chunk {
  readonly url: string;
  bindings(): Record<string, unknown>;
}

const chunks: Chunk[] = [];

/** The files of drey that this thread has loaded so far. Each adds itself. In a user's bundle there are none. */
export function loadedChunks(): Chunk[] {
  return chunks;
}
