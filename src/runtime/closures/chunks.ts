/** One file of drey's bundle, as register-chunks.js lists it. */
export interface Chunk {
  readonly url: string;
  bindings(): Record<string, unknown>;
}

/** The files of drey that this thread has loaded so far. */
export function loadedChunks(): readonly Chunk[] {
  return (Reflect.get(globalThis, Symbol.for('drey.chunks')) as Chunk[] | undefined) ?? [];
}
