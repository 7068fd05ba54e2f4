import type { DataInput } from './io/data-input.js';
import { decode, decodeAll } from './io/decoding.js';

/** Reads bytes that an earlier serializer wrote, and gives today's values. */
export interface MigrationReader<T> {
  /** Reads the next value from the input. */
  deserialize(input: DataInput): T;
  /** Reads the bytes that the earlier serializer's `encode` wrote. */
  decode(bytes: Uint8Array): T;
  /** Reads the bytes that the earlier serializer's `encodeAll` wrote. */
  decodeAll(bytes: Uint8Array): T[];
}

/** Whether today's serializer can read stored data. */
export type Compatibility<T> =
  | {
      /** Today's serializer reads the old bytes. */
      readonly verdict: 'as-is';
    }
  | {
      /** The old bytes need `reader`. */
      readonly verdict: 'after-migration';
      /** Reads the old bytes as today's values. */
      readonly reader: MigrationReader<T>;
    }
  | {
      /** Nothing reads the old bytes without loss. */
      readonly verdict: 'incompatible';
      /** The field at fault. */
      readonly path: string;
      /** What changed, and the remedy. */
      readonly reason: string;
    };

/** Thrown to end a comparison from any depth. `resolveVerdict` catches it, so users never see it. */
export class Incompatibility extends Error {
  constructor(
    readonly path: string,
    readonly reason: string,
  ) {
    super(`${path}: ${reason}`);
  }
}

/** Reads one stored value as today's. */
export type StoredRead = (input: DataInput) => unknown;

/** Turns a comparison into a verdict. `compare` returns a reader if the stored bytes need migration. */
export function resolveVerdict<T>(compare: () => StoredRead | undefined): Compatibility<T> {
  try {
    const read = compare();
    return read
      ? { verdict: 'after-migration', reader: migrationReader(read as (input: DataInput) => T) }
      : { verdict: 'as-is' };
  } catch (error) {
    if (!(error instanceof Incompatibility)) throw error;
    return { verdict: 'incompatible', path: error.path, reason: error.reason };
  }
}

function migrationReader<T>(deserialize: (input: DataInput) => T): MigrationReader<T> {
  const reader: MigrationReader<T> = {
    deserialize,
    decode: (bytes) => decode(reader, bytes),
    decodeAll: (bytes) => decodeAll(reader, bytes),
  };
  return reader;
}
