// One key's state and timers as bytes, and back into a store whose types may have evolved. This is a stored format.
import {
  type DataInput,
  type DataOutput,
  describeValue,
  type TypeSerializer,
} from '../../../serializers/core/index.js';
import { CheckpointError, JobError, messageOf } from '../api/job-error.js';
import type { DeclaredState, KeyedStore, KeyEntry } from './keyed-store.js';
import { keysMerged, type Reader, type Stamped, type Writer } from './layouts.js';
import { plainStateReader, snapshotReader } from './undeclared-state.js';

/** Says how the entries stored beside it were written. */
export interface KeyedSchema {
  readonly key: Uint8Array;
  /** The last job whose key selector is known to produce keys of this kind. Version 0.1 stored none. */
  readonly jobId?: string;
  readonly states: readonly StoredState[];
}

export interface StoredState {
  readonly name: string;
  readonly kind: string;
  /** Whether the time of its last touch precedes each value. */
  readonly isStamped?: boolean;
  /** One for each of its types: a map has two. */
  readonly serializers: readonly { readonly kind: string; readonly snapshot: Uint8Array }[];
}

/**
 * What to do with a stored state that is no longer declared. The states of a window or a join are `fixed`: they belong
 * together.
 */
export type UndeclaredStatePolicy = 'drop' | 'refuse' | 'fixed';

const DOMAINS = ['EVENT_TIME', 'PROCESSING_TIME'] as const;

export function schemaOf(store: KeyedStore): KeyedSchema {
  // A snapshot may be a view of a pool, which must not travel with it.
  const snapshotOf = (serializer: TypeSerializer<unknown>): Uint8Array =>
    new Uint8Array(serializer.snapshot());
  return {
    key: snapshotOf(store.keys.identity.serializer),
    jobId: store.keysJobId,
    states: store.states.map(({ name, layout, serializers, timeToLive }) => ({
      name,
      kind: layout.kind,
      isStamped: timeToLive !== undefined,
      serializers: serializers.map((serializer) => ({
        kind: serializer.kind,
        snapshot: snapshotOf(serializer),
      })),
    })),
  };
}

export function writeEntry(store: KeyedStore, entry: KeyEntry, output: DataOutput): void {
  output.writeInt(entry.hash);
  store.keys.identity.serializer.serialize(entry.key, output);
  for (let slot = 0; slot < store.states.length; slot++) {
    const held = entry.get(slot);
    output.writeByte(held === undefined ? 0 : 1);
    if (held !== undefined) writeState(store.states[slot], held, output);
  }
  for (const domain of DOMAINS) {
    const times = entry.timerTimes(domain);
    output.writeVarUint(times.length);
    for (const time of times) output.writeDouble(time);
  }
}

function writeState(
  { name, layout, serializers, timeToLive }: DeclaredState,
  held: unknown,
  output: DataOutput,
): void {
  try {
    const writers = timeToLive === undefined ? serializers : withValues<Writer>(serializers, stampedWriter);
    layout.write(held, writers, output);
  } catch (cause) {
    throw new JobError(`The state "${name}" holds a value that its type cannot carry. ${messageOf(cause)}`, {
      cause,
    });
  }
}

/** A state's values are of its last type. */
function withValues<Part>(parts: readonly Part[], adapt: (part: Part) => Part): Part[] {
  return [...parts.slice(0, -1), adapt(parts.at(-1)!)];
}

function stampedWriter(writer: Writer): Writer {
  return {
    serialize({ time, value }: Stamped, output) {
      output.writeDouble(time);
      writer.serialize(value, output);
    },
  };
}

/** Values that were stored without a time to live start theirs now. */
function stampedReader(reader: Reader, wasStamped: boolean, isStamped: boolean, now: number): Reader {
  return {
    deserialize(input) {
      const time = wasStamped ? input.readDouble() : now;
      const value = reader.deserialize(input);
      return isStamped ? { value, time } : value;
    },
  };
}

/** A stored state that is being dropped. Its bytes still have to be read past. */
interface DroppedState {
  readonly skip: (input: DataInput) => unknown;
}

interface StateReader {
  readonly slot: number;
  readonly state: DeclaredState;
  readonly readers: readonly Reader[];
}

/** Reads entries that were written under a schema. Making one refuses a schema that does not fit the store. */
export class EntryReader {
  private readonly keyReader: Reader;
  private readonly states: readonly (StateReader | DroppedState)[];

  constructor(
    private readonly store: KeyedStore,
    schema: KeyedSchema,
    private readonly operatorName: string,
    /** Whether every subtask reads these entries, so that a key may move to any of them. */
    private readonly mayMove: boolean,
    private readonly undeclared: UndeclaredStatePolicy,
  ) {
    this.keyReader = this.keyReaderFor(schema);
    if (store.keys.isUnknown && schema.jobId !== store.jobId) store.keysJobId = schema.jobId ?? '';
    this.states = schema.states.map((stored) => this.stateReaderFor(stored));
  }

  /** Adds the next entry to the store, unless its key belongs to another subtask. */
  read(input: DataInput): void {
    const { store } = this;
    const entry = this.readKey(input);
    for (const reader of this.states) {
      const isPresent = input.readByte() !== 0;
      if ('skip' in reader) {
        if (isPresent) reader.skip(input);
        continue;
      }
      const held = isPresent ? this.readState(reader, input) : undefined;
      entry?.set(reader.slot, held);
      if (entry !== undefined && reader.state.timeToLive !== undefined) store.expireBy(entry, 0);
    }
    for (const domain of DOMAINS) {
      for (let left = input.readVarUint(); left > 0; left--) {
        const time = input.readDouble();
        if (entry !== undefined) store.addTimer(domain, entry, time);
      }
    }
  }

  /** A key is hashed anew, since its type may have evolved. */
  private readKey(input: DataInput): KeyEntry | undefined {
    const { store } = this;
    const storedHash = input.readInt();
    try {
      const key = this.keyReader.deserialize(input);
      const hash = store.keys.hash(key);
      if (!store.owns(hash)) {
        if (this.mayMove || !store.owns(storedHash)) return undefined;
        throw new Error(
          `The key ${describeValue(key)} now belongs to another subtask. ` +
            'Restore with a parallelism of 1, take a savepoint, and restore that at any parallelism.',
        );
      }
      const identity = store.keys.identity.of(key);
      if (store.entries.has(identity)) throw new Error(keysMerged(key));
      return store.insert(key, identity, hash);
    } catch (cause) {
      throw this.refusal('the keys', messageOf(cause), cause);
    }
  }

  private readState({ state, readers }: StateReader, input: DataInput): unknown {
    try {
      return state.layout.read(readers, input);
    } catch (cause) {
      throw this.refusal(`the state "${state.name}"`, messageOf(cause), cause);
    }
  }

  /** Version 0.1 stored every key as a generic value, also where a serializer of the user's was to carry it. */
  private keyReaderFor({ key, jobId }: KeyedSchema): Reader {
    const { identity, serializers } = this.store.keys;
    if (jobId !== undefined || identity.serializer.resolveCompatibility(key).verdict !== 'incompatible')
      return this.readerFor('the keys', identity.serializer, key);
    const generic = this.readerFor('the keys', serializers.plain, key);
    return { deserialize: (input) => identity.normalize(generic.deserialize(input)) };
  }

  private stateReaderFor(stored: StoredState): StateReader | DroppedState {
    const { name, kind, serializers, isStamped: wasStamped = false } = stored;
    const subject = `the state "${name}"`;
    const { states } = this.store;
    const slot = states.findIndex((state) => state.name === name);
    if (slot < 0) return this.droppedState(stored, subject);
    const state = states[slot];
    if (state.layout.kind !== kind) {
      throw this.refusal(
        subject,
        `It was stored as a ${kind}, and is now a ${state.layout.kind}. Keep its kind.`,
      );
    }
    const readers = serializers.map(({ snapshot }, index) =>
      this.readerFor(subject, state.serializers[index], snapshot),
    );
    const isStamped = state.timeToLive !== undefined;
    if (!wasStamped && !isStamped) return { slot, state, readers };
    return {
      slot,
      state,
      readers: withValues(readers, (reader) =>
        stampedReader(reader, wasStamped, isStamped, this.store.now()),
      ),
    };
  }

  private droppedState(stored: StoredState, subject: string): DroppedState {
    const declared = this.store.states.map((state) => `"${state.name}"`).join(', ') || 'no state';
    const refusal = `The operator now declares ${declared}. Keep the stored state declared`;
    if (this.undeclared === 'fixed') throw this.refusal(subject, `${refusal}.`);
    if (this.undeclared === 'refuse')
      throw this.refusal(
        subject,
        `${refusal}, or set execution.state-recovery.ignore-unclaimed-state to drop it.`,
      );
    const readers = stored.serializers.map(({ snapshot }) =>
      snapshotReader(snapshot, (serializerName) => {
        throw this.refusal(subject, `${refusal}, because only ${serializerName} can read it.`);
      }),
    );
    return { skip: plainStateReader(stored, readers) };
  }

  private readerFor(subject: string, serializer: TypeSerializer<unknown>, snapshot: Uint8Array): Reader {
    const compatibility = serializer.resolveCompatibility(snapshot);
    if (compatibility.verdict === 'as-is') return serializer;
    if (compatibility.verdict === 'after-migration') return compatibility.reader;
    throw this.refusal(subject, `${compatibility.path}: ${compatibility.reason}`);
  }

  private refusal(subject: string, reason: string, cause?: unknown): CheckpointError {
    const message = `Cannot restore ${subject} of the operator ${this.operatorName}. ${reason}`;
    return new CheckpointError(message, cause === undefined ? undefined : { cause });
  }
}
