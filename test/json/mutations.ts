import { DeserializationError } from 'drey';

/** Decodes 100,000 damaged copies of the bytes. Any error but a DeserializationError escapes. */
export function decodeMutations(original, decode) {
  let state = 1;
  const below = (limit) => (state = (state * 48_271) % 0x7fff_ffff) % limit;
  const counts = { read: 0, refused: 0 };
  const { stackTraceLimit } = Error;
  // Stack traces would take most of the time.
  Error.stackTraceLimit = 0;
  try {
    for (let round = 0; round < 100_000; round++) {
      const bytes = Uint8Array.from(
        original.subarray(0, below(10) === 0 ? below(original.length) : undefined),
      );
      for (let edits = 1 + below(3); edits > 0; edits--)
        bytes[below(original.length)] = below(2) === 0 ? below(256) : original[below(original.length)];
      try {
        decode(bytes);
        counts.read++;
      } catch (error) {
        if (!(error instanceof DeserializationError)) throw error;
        counts.refused++;
      }
    }
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
  return counts;
}
