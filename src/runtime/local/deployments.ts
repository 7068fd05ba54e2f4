import type { Checkpoint, OperatorState } from '../checkpoints/checkpoint.js';
import type { RestoredState } from '../exchange/messages.js';
import { widthOf } from '../job/graph.js';
import type { Job } from '../job/job.js';
import { firstKeyGroup } from '../state/key-groups.js';
import type { Deployment } from './protocol.js';

/** One for each worker. */
export function createDeployments(
  { graph: jobGraph, gauges }: Job,
  checkpoint: Checkpoint,
  shared: Pick<Deployment, 'attempt' | 'spillDirectory'>,
): Deployment[] {
  const { jobId, maxParallelism } = checkpoint;
  const graph = { ...jobGraph, maxParallelism };
  const stored = new Map(checkpoint.operators.map((state) => [state.uid, state]));
  return Array.from({ length: widthOf(graph) }, (_, index) => {
    const states = new Map<number, RestoredState>();
    for (const { id, uid, chain } of graph.operators) {
      const { parallelism } = graph.chains[chain];
      const state = stored.get(uid);
      if (state !== undefined && index < parallelism)
        states.set(id, stateForSubtask(state, index, parallelism, maxParallelism));
    }
    return { ...shared, jobId, graph, index, states, gauges: gauges?.[index] };
  });
}

function stateForSubtask(
  { subtasks }: OperatorState,
  subtask: number,
  parallelism: number,
  maxParallelism: number,
): RestoredState {
  const start = firstKeyGroup(subtask, parallelism, maxParallelism);
  const end = firstKeyGroup(subtask + 1, parallelism, maxParallelism);
  const startOf = (earlier: number): number => firstKeyGroup(earlier, subtasks.length, maxParallelism);
  return {
    unkeyed: subtasks.map((state) => state.unkeyed),
    keyed: subtasks.flatMap(({ keyed }, earlier) =>
      keyed && ('mayMove' in keyed || (startOf(earlier) < end && startOf(earlier + 1) > start)) ? keyed : [],
    ),
  };
}
