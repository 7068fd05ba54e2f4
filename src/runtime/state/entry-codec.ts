// One key's state and timers as bytes, and back into a store whose types may have evolved. This is a stored format.
import type { DataInput, DataOutput, TypeSerializer } from '../../../serializers/index.js';
import { CheckpointError, JobError, messageOf } from '../api/job-error.js';
import type { DeclaredState, KeyEntry, KeyedStore } from './keyed-store.js';
import { identityOf } from './keys.js';
import type { Reader } from './layouts.js';

/** Says how the entries stored beside it were written. */
export interface KeyedSchema {
  readonly key: Uint8Array;
  readonly states: readonly StoredState[];
}

export interface StoredState {
  readonly name: string;
  readonly kind: string;
  /** One for each of its types: a map has two. */
  readonly serializers: readonly { readonly kind: string; readonly snapshot: Uint8Array }[];
}

const DOMAINS = ['EVENT_TIME', 'PROCESSING_TIME'] as const;

export function schemaOf(store: KeyedStore): KeyedSchema {
  // A snapshot may be a view of a pool, which must not travel with it.
  const snapshotOf = (serializer: TypeSerializer<unknown>): Uint8Array =>
    new Uint8Array(serializer.snapshot());
  return {
    key: snapshotOf(store.keys.serializer),
    states: store.states.map(({ name, layout, serializers }) => ({
      name,
      kind: layout.kind,
      serializers: serializers.map((serializer) => ({
        kind: serializer.kind,
        snapshot: snapshotOf(serializer),
      })),
    })),
  };
}

export function writeEntry(store: KeyedStore, entry: KeyEntry, output: DataOutput): void {
  output.writeInt(entry.hash);
  store.keys.serializer.serialize(entry.key, output);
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

function writeState({ name, layout, serializers }: DeclaredState, held: unknown, output: DataOutput): void {
  try {
    layout.write(held, serializers, output);
  } catch (cause) {
    throw new JobError(`The state "${name}" holds a value that its type cannot carry. ${messageOf(cause)}`, {
      cause,
    });
  }
}

interface StateReader {
  readonly slot: number;
  readonly state: DeclaredState;
  readonly readers: readonly Reader[];
}

/** Reads entries that were written under a schema. Making one refuses a schema that does not fit the store. */
export class EntryReader {
  private readonly keyReader: Reader;
  private readonly states: readonly StateReader[];

  constructor(
    private readonly store: KeyedStore,
    schema: KeyedSchema,
    private readonly operatorName: string,
  ) {
    this.keyReader = this.readerFor('the keys', store.keys.serializer, schema.key);
    this.states = schema.states.map((stored) => this.stateReaderFor(stored));
  }

  /** Adds the next entry to the store, unless its key belongs to another subtask. */
  read(input: DataInput): void {
    const { store } = this;
    const hash = input.readInt();
    const key = this.readKey(input, hash);
    const entry = store.keys.owns(hash) ? store.insert(key, identityOf(key), hash) : undefined;
    for (const reader of this.states) {
      const held = input.readByte() === 0 ? undefined : this.readState(reader, input);
      entry?.set(reader.slot, held);
    }
    for (const domain of DOMAINS) {
      for (let left = input.readVarUint(); left > 0; left--) {
        const time = input.readDouble();
        if (entry !== undefined) store.addTimer(domain, entry, time);
      }
    }
  }

  private readKey(input: DataInput, hash: number): unknown {
    let key: unknown;
    try {
      key = this.keyReader.deserialize(input);
    } catch (cause) {
      throw this.refusal('the keys', messageOf(cause), cause);
    }
    if (this.store.keys.hash(key) === hash) return key;
    throw this.refusal(
      'the keys',
      'Their type has changed, and keys cannot evolve. Give keyBy the type that it had.',
    );
  }

  private readState({ state, readers }: StateReader, input: DataInput): unknown {
    try {
      return state.layout.read(readers, input);
    } catch (cause) {
      throw this.refusal(`the state "${state.name}"`, messageOf(cause), cause);
    }
  }

  private stateReaderFor({ name, kind, serializers }: StoredState): StateReader {
    const subject = `the state "${name}"`;
    const { states } = this.store;
    const slot = states.findIndex((state) => state.name === name);
    if (slot < 0) {
      const declared = states.map((state) => `"${state.name}"`).join(', ') || 'no state';
      throw this.refusal(subject, `The operator now declares ${declared}. Keep the stored state declared.`);
    }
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
    return { slot, state, readers };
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
