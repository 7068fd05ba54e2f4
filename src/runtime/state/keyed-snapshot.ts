import { DataInput, DataOutput } from '../../../serializers/core/index.js';
import {
  EntryReader,
  type KeyedSchema,
  schemaOf,
  type UndeclaredStatePolicy,
  writeEntry,
} from './entry-codec.js';
import type { KeyedStore } from './keyed-store.js';

const CHUNK_SIZE = 1 << 20;

/** All of one subtask's keys. */
export interface KeyedSnapshot {
  readonly schema: KeyedSchema;
  readonly keyCount: number;
  /** Set for a restore under another key type. Every subtask then gets the snapshot. */
  readonly mayMove?: true;
  /** Each holds whole entries, and is one sequential message. */
  readonly chunks: readonly Uint8Array[];
}

export function snapshotKeys(store: KeyedStore): KeyedSnapshot {
  const chunks: Uint8Array[] = [];
  const output = new DataOutput({ sequential: true });
  const endChunk = (): void => {
    chunks.push(new Uint8Array(output.toBytes()));
    output.clear();
  };
  for (const entry of store.entries.values()) {
    writeEntry(store, entry, output);
    if (output.length >= CHUNK_SIZE) endChunk();
  }
  if (output.length > 0) endChunk();
  // A generic serializer's snapshot describes what it has written, so it is taken last.
  return { schema: schemaOf(store), keyCount: store.entries.size, chunks };
}

/** Adds those of the snapshot's keys that belong to the store's subtask. */
export function restoreKeys(
  store: KeyedStore,
  { schema, chunks, mayMove }: KeyedSnapshot,
  operatorName: string,
  undeclared: UndeclaredStatePolicy,
): void {
  const reader = new EntryReader(store, schema, operatorName, mayMove === true, undeclared);
  for (const chunk of chunks) {
    for (const input = new DataInput(chunk); input.remaining > 0;) reader.read(input);
  }
}
