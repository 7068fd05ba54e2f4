// What one subtask of one operator keeps in Flink's operator state. This is a stored format.
import {
  addCounters,
  assertInputUnchanged,
  CheckpointError,
  decodeUnkeyed,
  encodeUnkeyed,
  type Entries,
  matchStoredUid,
  inputChanges,
  type KeyedSchema,
  listChanges,
  type Marks,
  marksOf,
  type OperatorNode,
  type RestoredState,
  type Source,
  ambiguousStateMessage,
} from '../../runtime/index.js';
import type { LoadedJob } from './job-files.js';
import { restoredSnapshots } from './keyed-entries.js';
import type { Placement } from './messages.js';
import type { Restored } from './stage.js';

const VERSION = 1;

export interface StateContent {
  readonly unkeyed?: Uint8Array;
  /** Of the entries in Flink's keyed state. */
  readonly schema?: KeyedSchema;
  /** Whether the job had finished, so that those entries are out of date. */
  readonly isFinished?: boolean;
  /** The whole chain's, in the state of its head. */
  readonly counters?: Entries<number>;
}

interface StoredState extends StateContent {
  readonly version: number;
  readonly jobId: string;
  readonly kind: OperatorNode['kind'];
  readonly subtask: number;
  readonly parallelism: number;
  /** A source's fingerprint, in the state of its first subtask. */
  readonly input?: Entries;
  /** Of the whole job, in the state of an operator that has marks. */
  readonly marks?: Marks;
}

/** Gives no bytes for no content. */
export function encodeState(
  job: LoadedJob,
  { subtask, parallelism }: Placement,
  { id, kind, marks }: OperatorNode,
  content: StateContent,
): Uint8Array {
  if (Object.values(content).every((value) => value === undefined)) return new Uint8Array();
  const input = subtask === 0 ? job.sources.get(id)?.fingerprint : undefined;
  const state: StoredState = {
    version: VERSION,
    jobId: job.id,
    kind,
    subtask,
    parallelism,
    input,
    marks: marks && marksIn(job),
    ...content,
  };
  return encodeUnkeyed(state, job.loaded.serializers.plain);
}

function marksIn({ graph, loaded }: LoadedJob): Marks {
  return marksOf({ graph, program: loaded.program });
}

export interface Recovery {
  /** By operator id. */
  readonly states: ReadonlyMap<number, RestoredState>;
  /** This subtask's share of what earlier attempts had counted. */
  readonly counters: Entries<number>;
}

/** Where a subtask starts from. Refuses state that would be misread. */
export async function recover(job: LoadedJob, placement: Placement, restored: Restored): Promise<Recovery> {
  const states = new Map<number, RestoredState>();
  const counters: Entries<number>[] = [];
  for (const id of job.graph.chains[placement.chain].operators) {
    const node = job.graph.operators[id];
    const stored = restored.states.flatMap(([owner, bytes]) =>
      owner === id ? decodeState(job, node, bytes) : [],
    );
    const isHead = node.input === undefined;
    states.set(id, stateOf(job, node, stored, isHead ? restored.keyChunks : []));
    if (node.kind === 'source' && placement.attempt > 0) await assertSourceCanRestart(job, id);
    const own = stored.find(({ jobId, subtask }) => jobId === job.id && subtask === placement.subtask);
    counters.push(own?.counters ?? []);
  }
  return { states, counters: addCounters(...counters) };
}

function stateOf(
  job: LoadedJob,
  node: OperatorNode,
  stored: readonly StoredState[],
  keyChunks: readonly Buffer[],
): RestoredState {
  const source = job.sources.get(node.id);
  if (source !== undefined && stored.every(({ unkeyed }) => unkeyed === undefined))
    return { unkeyed: [source.initialState], keyed: [] };
  const bySubtask = Array.from<StoredState | undefined>({ length: stored.at(0)?.parallelism ?? 0 });
  for (const state of stored) bySubtask[state.subtask] = state;
  const schemas = bySubtask.map((state) => state?.schema);
  return {
    unkeyed: bySubtask.map((state) => state?.unkeyed),
    keyed: stored.some((state) => state.isFinished)
      ? []
      : restoredSnapshots(keyChunks, schemas, job.graph.maxParallelism),
  };
}

function decodeState(job: LoadedJob, node: OperatorNode, bytes: Uint8Array): StoredState {
  const state = decodeUnkeyed(bytes, job.loaded.serializers.plain) as StoredState;
  const problem = problemWith(job, node, state);
  if (problem === undefined) return state;
  throw new CheckpointError(`Cannot restore the operator "${node.name}" (uid "${node.uid}"). ${problem}`);
}

function problemWith(job: LoadedJob, node: OperatorNode, state: StoredState): string | undefined {
  const startAfresh = 'give it a new uid and set execution.state-recovery.ignore-unclaimed-state';
  if (state.version > VERSION) return 'A later release of drey stored its state. Upgrade drey.';
  if (state.isFinished && state.jobId !== job.id) return 'The job had finished, and kept no state.';
  const hasLostKey = state.schema !== undefined && job.loaded.program.operators[node.id].key === undefined;
  if (state.kind !== node.kind || hasLostKey)
    return `The stored state is that of a ${state.schema ? 'keyed ' : ''}${state.kind} operator. To drop it, ${startAfresh}.`;
  // Flink hands out state by uid, so it cannot follow an operator to another place.
  if (state.marks && matchStoredUid(node.uid, state.marks, marksIn(job)) !== node.uid)
    return ambiguousStateMessage(node.uid);
  const changes =
    state.input === undefined ? [] : inputChanges(state.input, job.sources.get(node.id)!.fingerprint);
  if (changes.length === 0) return undefined;
  return `It cannot go on from its stored position: ${listChanges(changes)}. To read the input from its start, ${startAfresh}.`;
}

/** Input that was shipped with the job cannot have changed. */
async function assertSourceCanRestart({ loaded, sources }: LoadedJob, id: number): Promise<void> {
  const { spec } = loaded.program.operators[id];
  if (spec.kind !== 'source' || spec.source.read === undefined) return;
  await assertInputUnchanged(spec.source as Source<unknown>, sources.get(id)!.fingerprint);
}
