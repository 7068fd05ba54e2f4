// Checks whether stored state fits a job, as far as that can be known without running the job's functions.
import { CheckpointError } from '../api/job-error.js';
import { consumersOf, type OperatorNode, widthOf } from '../job/graph.js';
import type { Job } from '../job/job.js';
import { isBatch } from '../job/program.js';
import type { Serializers } from '../job/serializers.js';
import type { SplitState } from '../operators/source.js';
import { matchStoredUid, ambiguousStateMessage } from '../state/operator-matching.js';
import { KeyType } from '../state/keys.js';
import { encodeUnkeyed } from '../state/unkeyed-state.js';
import type { Checkpoint, Manifest, OperatorState, StoredCheckpoint, SubtaskState } from './checkpoint.js';
import { inputChanges, listChanges } from './manifest.js';

const IGNORE_UNCLAIMED = 'execution.state-recovery.ignore-unclaimed-state';

/** The state of a source that has read nothing: its splits. */
export async function initialSourceState(
  job: Job,
  node: OperatorNode,
  serializers: Serializers,
): Promise<Uint8Array> {
  const splits = await job.sources
    .get(node.id)!
    .createSplits(job.graph.chains[node.chain].parallelism, { hasWatermarks: leadsToWatermarks(job, node) });
  const states = splits.map((split, index): SplitState => ({
    index,
    split,
    position: undefined,
    emitted: 0,
    emittedAside: 0,
  }));
  return encodeUnkeyed(states, serializers.plain);
}

function leadsToWatermarks(job: Job, node: OperatorNode): boolean {
  const reached = new Set([node]);
  for (const each of reached) {
    const { spec } = job.program.operators[each.id];
    if (spec.kind === 'timestamps') return spec.strategy.outOfOrderness < Infinity && !isBatch(job);
    for (const consumer of consumersOf(job.graph, each)) reached.add(consumer);
  }
  return false;
}

export function unreplayableSource({ graph, sources }: Job): OperatorNode | undefined {
  return graph.operators.find((node) => sources.get(node.id)?.replayable === false);
}

/** The stored states that the job's operators take over. Refuses state that would be lost or misread. */
export function claimStates(
  job: Job,
  manifest: Manifest,
  stored: StoredCheckpoint,
  serializers: Serializers,
): OperatorState[] {
  const refuse = (reason: string): CheckpointError =>
    new CheckpointError(`Cannot restore the ${stored.kind}. ${reason}`);
  if (stored.kind === 'finished')
    throw new CheckpointError('Cannot restore a job that has finished: it keeps no state.');
  const [inputsBefore, inputsNow] = [new Map(stored.manifest.inputs), new Map(manifest.inputs)];
  const orIgnore = `set ${IGNORE_UNCLAIMED} to drop the stored state`;

  return stored.operators.flatMap((state) => {
    const matchedUid = matchStoredUid(state.uid, stored.manifest.marks ?? [], manifest.marks ?? []);
    const node = job.graph.operators.find(({ uid }) => uid === matchedUid);
    if (matchedUid === undefined) {
      if (isSafeToDrop(state)) return [];
      throw refuse(
        `It holds state of the ${state.kind} operator "${state.name}". ${ambiguousStateMessage(state.uid)}`,
      );
    }
    if (node?.kind === 'source' && state.kind === 'source' && inputsNow.has(node.uid)) {
      const changes = inputChanges(inputsBefore.get(state.uid) ?? [], inputsNow.get(node.uid)!);
      if (changes.length === 0) return { ...state, uid: node.uid };
      throw refuse(
        `The source "${node.name}" cannot go on from its stored position: ${listChanges(changes)}. ` +
          `To read the input from its start, give the source a new uid and ${orIgnore}.`,
      );
    }
    if (node !== undefined && node.kind !== 'source' && canRestoreInto(job, node, state))
      return { ...state, uid: node.uid, subtasks: markMovableKeys(job, node, state, serializers) };
    if (isSafeToDrop(state) || job.program.config.getOption(IGNORE_UNCLAIMED)) return [];
    throw refuse(
      `It holds state of the ${state.kind} operator "${state.name}" with the uid "${state.uid}", ` +
        `and the job has no such operator. Give that uid to the operator that takes its place, or ${orIgnore}.`,
    );
  });
}

function canRestoreInto({ program }: Job, node: OperatorNode, state: OperatorState): boolean {
  const isKeyed = state.subtasks.some((subtask) => subtask.keyed !== undefined);
  return node.kind === state.kind && (!isKeyed || program.operators[node.id].key !== undefined);
}

/** Keys that were stored with another type may now hash to any subtask. */
function markMovableKeys(
  { program }: Job,
  node: OperatorNode,
  { subtasks }: OperatorState,
  serializers: Serializers,
): SubtaskState[] {
  return subtasks.map((state) => {
    if (state.keyed === undefined) return state;
    const { key, jobId } = state.keyed.schema;
    const { serializer } = new KeyType(program.operators[node.id], serializers).identity;
    const isUnchanged = Boolean(jobId) && Buffer.compare(key, serializer.snapshot()) === 0;
    return isUnchanged ? state : { ...state, keyed: { ...state.keyed, mayMove: true } };
  });
}

/** Empty keyed state loses nothing, and watermarks are rebuilt from the next records. */
export function isSafeToDrop({ kind, subtasks }: OperatorState): boolean {
  return kind === 'timestamps' || subtasks.every(({ keyed }) => keyed?.keyCount === 0);
}

/** Stored keys keep their key groups, so the stored max parallelism cannot change. */
export function checkMaxParallelism({ graph, program }: Job, { kind, maxParallelism }: Checkpoint): void {
  const configured = program.config.getMaxParallelism();
  if (configured !== -1 && configured !== maxParallelism) {
    throw new CheckpointError(
      `The ${kind} has a max parallelism of ${maxParallelism}, and the job asks for ${configured}. The max parallelism cannot change, so leave it unset.`,
    );
  }
  if (widthOf(graph) > maxParallelism) {
    throw new CheckpointError(
      `The ${kind} has a max parallelism of ${maxParallelism}, and the job has a parallelism of ${widthOf(graph)}. Lower the parallelism.`,
    );
  }
}
