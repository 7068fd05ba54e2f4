import { masked, shownParameters } from '../../config/index.js';
import { isBatch, type Job, producerOf } from '../../runtime/index.js';
import { commitEdgeOf, commitStageOf } from '../shipped-job.js';

const LONGEST_WAIT = 2 ** 31 - 1;

/** What the bridge builds Flink's graph from. Plan.java has the same fields. */
export interface Plan {
  readonly name: string;
  /** For Flink's web UI. */
  readonly parameters: Record<string, string>;
  /** Each id is a position here, and producers come before consumers. */
  readonly chains: readonly PlannedChain[];
  /** From chain to chain. */
  readonly edges: readonly { readonly id: number; readonly from: number; readonly to: number }[];
  /** The job ends when this many source subtasks are exhausted. A batch job's stages end by themselves. */
  readonly awaitedSources: number;
  readonly nodePath: string;
  /** How long a Node process has to react when it is closed, and then to finish closing. */
  readonly stuckMillis: number;
  readonly closeMillis: number;
}

interface PlannedChain {
  readonly id: number;
  readonly parallelism: number;
  /** Whether Flink keeps keyed state for it. */
  readonly keyed: boolean;
  readonly operators: readonly { readonly id: number; readonly uid: string; readonly name: string }[];
}

export function hasCommitStage(job: Job): boolean {
  return isBatch(job) && job.program.operators.some(({ spec }) => spec.kind === 'sink' && spec.sink.commit);
}

export function planOf(job: Job): Plan {
  const { graph, program } = job;
  const { config } = program;
  const chains = graph.chains.map(({ id, parallelism, operators }) => ({
    id,
    parallelism,
    keyed: !isBatch(job) && program.operators[operators[0]].key !== undefined,
    operators: operators.map((id) => ({
      id,
      uid: graph.operators[id].uid,
      name: masked(graph.operators[id].name),
    })),
  }));
  const edges = graph.edges.flatMap((edge) =>
    edge.to === 'caller' ? [] : { id: edge.id, from: producerOf(graph, edge).id, to: edge.to },
  );
  if (hasCommitStage(job)) {
    const id = commitStageOf(graph);
    const operators = [{ id: graph.operators.length, uid: 'drey-commit', name: 'commit' }];
    chains.push({ id, parallelism: 1, keyed: false, operators });
    edges.push(
      ...graph.chains.map((chain) => ({ id: commitEdgeOf(graph, chain.id), from: chain.id, to: id })),
    );
  }
  const sourceChains = graph.chains.filter(({ operators }) => job.sources.has(operators[0]));
  return {
    name: masked(job.name),
    parameters: Object.fromEntries(shownParameters(config.getGlobalJobParameters())),
    chains,
    edges,
    awaitedSources: isBatch(job) ? 0 : sourceChains.reduce((count, chain) => count + chain.parallelism, 0),
    nodePath: config.getOption('drey.cluster.node-path'),
    stuckMillis: Math.min(config.getTaskCancellationInterval(), LONGEST_WAIT),
    closeMillis: Math.min(config.getTaskCancellationTimeout() || Infinity, LONGEST_WAIT),
  };
}
