import type { DataInput } from './io/data-input.js';
import type { DataOutput } from './io/data-output.js';

/** What a family of serializers implements for one type. */
export interface Codec {
  write(value: unknown, output: DataOutput): void;
  /** `reuse` is an instance that the codec may overwrite and return. */
  read(input: DataInput, reuse?: unknown): unknown;
  /** `depth` counts the recursive levels above the value. */
  copy(value: unknown, depth: number): unknown;
}

/**
 * Builds each function on its first call. Types can then refer to each other before either is compiled, and a
 * thread that only reads never compiles a writer.
 */
export function lazyCodec(build: { [Name in keyof Codec]: () => Codec[Name] }): Codec {
  const codec: Codec = {
    write: (value, output) => (codec.write = build.write())(value, output),
    read: (input, reuse) => (codec.read = build.read())(input, reuse),
    copy: (value, depth) => (codec.copy = build.copy())(value, depth),
  };
  return codec;
}
