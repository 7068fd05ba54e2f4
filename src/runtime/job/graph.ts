import type { OperatorSpec } from './program.js';

/** The shape of a job, as plain data. Each id is a position in its list, and producers come before consumers. */
export interface JobGraph {
  readonly operators: readonly OperatorNode[];
  readonly chains: readonly Chain[];
  readonly edges: readonly Edge[];
  /** The number of key groups. */
  readonly maxParallelism: number;
}

export interface OperatorNode {
  readonly id: number;
  /** Matches the operator with its stored state. */
  readonly uid: string;
  /** Whether the user gave the uid. Otherwise it is the operator's position among those of its kind. */
  readonly hasDeclaredUid: boolean;
  /**
   * Present if it has no uid and other operators of its kind may have state. These are digests that identify it, from
   * the most specific to the least.
   */
  readonly marks?: readonly string[];
  readonly name: string;
  readonly kind: OperatorSpec['kind'];
  readonly chain: number;
  /** What feeds it inside its chain. A chain's head has edges instead, or is a source. */
  readonly input?: Outlet;
}

/** An operator's main output, or one of its side outputs. */
export interface Outlet {
  readonly operator: number;
  readonly sideOutput?: string;
}

/** Operators that run fused, as one task for each subtask. */
export interface Chain {
  readonly id: number;
  readonly name: string;
  readonly parallelism: number;
  /** The head first. */
  readonly operators: readonly number[];
}

export type Partitioning = 'forward' | 'rebalance' | 'hash';

/** Carries serialized records from one chain to another, or to the caller of `executeAndCollect`. */
export interface Edge {
  readonly id: number;
  readonly from: Outlet;
  readonly to: number | 'caller';
  readonly partitioning: Partitioning;
  /** Whether its records carry event time. */
  readonly timestamps: boolean;
  /** Whether it feeds the second input of an operator that has two. */
  readonly isSecondInput?: boolean;
}

export function producerOf(graph: JobGraph, edge: Edge): Chain {
  return graph.chains[graph.operators[edge.from.operator].chain];
}

/** The name of the operator that reads the edge, or `caller`. */
export function consumerName(graph: JobGraph, { to }: Edge): string {
  return to === 'caller' ? to : graph.operators[graph.chains[to].operators[0]].name;
}

export function edgesInto(graph: JobGraph, chain: Chain): Edge[] {
  return graph.edges.filter((edge) => edge.to === chain.id);
}

export function edgesOutOf(graph: JobGraph, chain: Chain): Edge[] {
  return graph.edges.filter((edge) => producerOf(graph, edge) === chain);
}

export function consumersOf({ operators, chains, edges }: JobGraph, { id }: OperatorNode): OperatorNode[] {
  const heads = edges.flatMap(({ from, to }) =>
    from.operator === id && to !== 'caller' ? chains[to].operators[0] : [],
  );
  return operators.filter((operator) => operator.input?.operator === id || heads.includes(operator.id));
}

/** The operator, and all that its records lead to. */
export function downstreamOf(graph: JobGraph, node: OperatorNode): Set<OperatorNode> {
  const reached = new Set([node]);
  for (const each of reached) for (const consumer of consumersOf(graph, each)) reached.add(consumer);
  return reached;
}

/** The operators before it in its chain, the nearest first. */
export function upstreamInChain(graph: JobGraph, { input }: OperatorNode): OperatorNode[] {
  const feeder = input && graph.operators[input.operator];
  return feeder === undefined ? [] : [feeder, ...upstreamInChain(graph, feeder)];
}

/** Whether two operators that may have state differ in nothing but the values that their functions capture. */
export function hasIndistinguishableOperators({ operators }: JobGraph): boolean {
  const marks = operators.flatMap((operator) => operator.marks?.[0] ?? []);
  return new Set(marks).size < marks.length;
}

/** The widest chain's parallelism. */
export function widthOf(graph: JobGraph): number {
  return Math.max(...graph.chains.map((chain) => chain.parallelism));
}
