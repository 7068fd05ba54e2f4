// Keyed state on its way to and from KeyedEntries.java. Each entry stands alone, so that Flink can move it anywhere.
import { DataOutput } from '../../../serializers/core/index.js';
import {
  type KeyedSchema,
  type KeyedSnapshot,
  type KeyedStore,
  type KeyEntry,
  schemaOf,
  subtaskOfHash,
  writeEntry,
} from '../../runtime/index.js';
import type { Send } from './messages.js';

const CHUNK_SIZE = 1 << 18;
const LENGTH_SIZE = 4;

/** Brings Flink's copy of a store up to date. */
export class KeyedEntrySender {
  /** Whether Flink's copy is up to date. A restored copy is not, because it may have an earlier schema. */
  private isCopyCurrent = false;

  constructor(
    private readonly send: Send,
    /** Changes are remembered until the next snapshot, so they are tracked only if the job takes snapshots. */
    private readonly isIncremental: boolean,
  ) {}

  /** The entries go to Flink, and not into the result. */
  snapshot(store: KeyedStore): KeyedSnapshot {
    if (this.isCopyCurrent) {
      this.sendChanges(store, store.takeChanges());
    } else {
      this.forgetAll(store);
      this.sendChanges(store, store.entries.values());
      if (this.isIncremental) store.trackChanges();
      this.isCopyCurrent = this.isIncremental;
    }
    return { schema: schemaOf(store), keyCount: store.entries.size, chunks: [] };
  }

  forgetAll(store: KeyedStore): void {
    store.takeChanges();
    this.send('FORGET_KEYS');
  }

  /** A change is the key's hash, a name for the key, and the entry with its length. An empty entry is removed. */
  private sendChanges(store: KeyedStore, entries: Iterable<KeyEntry>): void {
    const chunk = new DataOutput();
    const content = new DataOutput();
    const sendChunk = (): void => {
      this.send('CHANGED_KEYS', chunk.toBytes().slice());
      chunk.clear();
    };
    for (const entry of entries) {
      content.clear();
      if (!entry.isEmpty) writeEntry(store, entry, content);
      chunk.writeInt(entry.hash);
      chunk.writeString(`${typeof entry.identity} ${entry.identity}`);
      chunk.writeInt(content.length);
      chunk.writeBytes(content.toBytes());
      if (chunk.length >= CHUNK_SIZE) sendChunk();
    }
    if (chunk.length > 0) sendChunk();
  }
}

/**
 * Pairs restored entries with the schemas of the earlier subtasks that wrote them. In a chunk each entry follows its
 * length, and it starts with its key's hash.
 */
export function restoredSnapshots(
  chunks: readonly Buffer[],
  schemas: readonly (KeyedSchema | undefined)[],
  maxParallelism: number,
): KeyedSnapshot[] {
  const entries = schemas.map((): Uint8Array[] => []);
  for (const chunk of chunks) {
    for (let start = LENGTH_SIZE; start < chunk.length;) {
      const end = start + chunk.readInt32BE(start - LENGTH_SIZE);
      entries[subtaskOfHash(chunk.readInt32BE(start), schemas.length, maxParallelism)].push(
        chunk.subarray(start, end),
      );
      start = end + LENGTH_SIZE;
    }
  }
  // One schema is checked even without entries, so that whether a savepoint fits does not depend on its keys.
  const firstWriter = schemas.findIndex((schema) => schema !== undefined);
  return entries.flatMap((own, writer) =>
    own.length > 0 || writer === firstWriter
      ? { schema: schemas[writer]!, keyCount: own.length, chunks: own }
      : [],
  );
}
