// A savepoint's keys with their state, read without the job that wrote them.
import { DataInput, type TypeSerializer } from '../../../serializers/core/index.js';
import {
  type Checkpoint,
  CheckpointError,
  type Job,
  type KeyedSchema,
  type KeyedStore,
  LIST,
  type OperatorState,
  plainStateReader,
  type Reader,
  snapshotReader,
} from '../../runtime/index.js';
import { declaredState } from './declared-state.js';

export interface Entry {
  readonly operator: string;
  readonly uid: string;
  readonly key: unknown;
  /** By name. A state that holds nothing for the key is left out. */
  readonly state: Record<string, unknown>;
  readonly timers?: { readonly eventTime: number[]; readonly processingTime: number[] };
}

/** The job is needed only for what a custom serializer wrote. Nothing is given unless all can be read. */
export async function entriesOf({ operators }: Checkpoint, job: Job | undefined): Promise<Iterable<Entry>> {
  const parts: { chunks: readonly Uint8Array[]; read: (input: DataInput) => Entry }[] = [];
  for (const operator of operators) {
    const snapshots = operator.subtasks.flatMap(({ keyed }) => keyed ?? []);
    const store = job && snapshots.length > 0 ? await declaredState(job, operator.uid) : undefined;
    for (const { schema, chunks } of snapshots)
      parts.push({ chunks, read: entryReader(operator, schema, store) });
  }
  return (function* () {
    for (const { chunks, read } of parts)
      for (const chunk of chunks)
        for (const input = new DataInput(chunk); input.remaining > 0;) yield read(input);
  })();
}

/** Reads what `writeEntry` wrote. */
function entryReader(
  { name, uid }: OperatorState,
  schema: KeyedSchema,
  store: KeyedStore | undefined,
): (input: DataInput) => Entry {
  const keys = readerOf(schema.key, store?.keys.identity.serializer, `the keys of "${name}"`);
  const states = schema.states.map((stored) => {
    const declared = store?.states.find((state) => state.name === stored.name);
    const readers = stored.serializers.map(({ snapshot }, index) =>
      readerOf(snapshot, declared?.serializers[index], `the state "${stored.name}" of "${name}"`),
    );
    return [stored.name, plainStateReader(stored, readers)] as const;
  });
  const times: Reader = { deserialize: (input) => input.readDouble() };
  return (input) => {
    input.readInt();
    const key = keys.deserialize(input);
    const state = Object.fromEntries(
      states.flatMap(([name, read]) => (input.readByte() === 0 ? [] : [[name, read(input)]])),
    );
    const [eventTime, processingTime] = [0, 1].map(() => LIST.read([times], input) as number[]);
    const hasTimers = eventTime.length + processingTime.length > 0;
    return { operator: name, uid, key, state, ...(hasTimers && { timers: { eventTime, processingTime } }) };
  };
}

function readerOf(bytes: Uint8Array, today: TypeSerializer<unknown> | undefined, subject: string): Reader {
  return snapshotReader(bytes, (serializerName) => {
    const refusal = `Cannot read ${subject}, which ${serializerName} wrote.`;
    if (today === undefined)
      throw new CheckpointError(`${refusal} Give --job a job that has that operator and state.`);
    const compatibility = today.resolveCompatibility(bytes);
    if (compatibility.verdict === 'incompatible')
      throw new CheckpointError(`${refusal} ${compatibility.path}: ${compatibility.reason}`);
    return compatibility.verdict === 'as-is' ? today : compatibility.reader;
  });
}
