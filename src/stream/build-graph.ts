import { availableParallelism } from 'node:os';
import type { ExecutionConfig } from '../config/index.js';
import {
  type Chain,
  defaultMaxParallelism,
  type Edge,
  JobError,
  type JobGraph,
  type OperatorNode,
  type Outlet,
  type Partitioning,
} from '../runtime/index.js';
import { identify } from './operator-ids.js';
import { type Input, inputGroupsOf, type Transformation } from './transformation.js';

/** Fuses operators into chains. An operator's id is its place in `transformations`. */
export function buildGraph(
  transformations: readonly Transformation[],
  config: ExecutionConfig,
  collected: Transformation | undefined,
): JobGraph {
  const ids = new Map(transformations.map((transformation, id) => [transformation, id]));
  const identities = identify(transformations);
  const names = identities.map(({ name }) => name);
  const operators: OperatorNode[] = [];
  const chains: (Omit<Chain, 'name'> & { operators: number[] })[] = [];
  const edges: Edge[] = [];
  const timed = new Set<Transformation>();
  const outletOf = ({ from, sideOutput }: Input): Outlet => ({
    operator: ids.get(from)!,
    sideOutput: sideOutput?.id,
  });
  const chainOf = (transformation: Transformation): (typeof chains)[number] =>
    chains[operators[ids.get(transformation)!].chain];

  for (const [transformation, id] of ids) {
    const { spec, inputs } = transformation;
    const widestInput = Math.max(...inputs.map(({ from }) => chainOf(from).parallelism));
    const parallelism = parallelismOf(transformation, names[id], widestInput, config);
    const partitioningOf = (input: Input): Partitioning => {
      if (transformation.key !== undefined) return 'hash';
      return input.rebalanced || chainOf(input.from).parallelism !== parallelism ? 'rebalance' : 'forward';
    };
    const isChained = inputs.length === 1 && partitioningOf(inputs[0]) === 'forward';
    const chain = isChained ? chainOf(inputs[0].from) : { id: chains.length, parallelism, operators: [] };
    chains[chain.id] = chain;
    chain.operators.push(id);
    operators.push({
      id,
      ...identities[id],
      kind: spec.kind,
      chain: chain.id,
      input: isChained ? outletOf(inputs[0]) : undefined,
    });
    for (const input of isChained ? [] : inputs) {
      edges.push({
        id: edges.length,
        from: outletOf(input),
        to: chain.id,
        partitioning: partitioningOf(input),
        timestamps: timed.has(input.from),
        ...(input.isSecond && { isSecondInput: true }),
      });
    }
    const areTimed = inputGroupsOf(transformation).map((group) => group.some(({ from }) => timed.has(from)));
    if (spec.kind === 'timestamps' || areTimed.includes(true)) timed.add(transformation);
    const needsTime =
      spec.kind === 'intervalJoin' || (spec.kind === 'window' && spec.assigner.domain === 'EVENT_TIME');
    if (needsTime && areTimed.includes(false)) throw missingTimestamps(names[id], areTimed);
  }
  if (collected !== undefined) {
    edges.push({
      id: edges.length,
      from: outletOf({ from: collected }),
      to: 'caller',
      partitioning: 'forward',
      timestamps: false,
    });
  }
  const widest = Math.max(...chains.map((chain) => chain.parallelism));
  return {
    operators,
    chains: chains.map((chain) => ({ ...chain, name: chain.operators.map((id) => names[id]).join(' → ') })),
    edges,
    maxParallelism:
      config.getMaxParallelism() === -1 ? defaultMaxParallelism(widest) : config.getMaxParallelism(),
  };
}

function parallelismOf(
  transformation: Transformation,
  name: string,
  widestInput: number,
  config: ExecutionConfig,
): number {
  const { spec, key, inputs } = transformation;
  const limit = parallelismLimit(config);
  // These stay with their input, so that the order of its records is kept.
  const followsInput = (spec.kind === 'timestamps' || spec.kind === 'pass') && !key && !inputs[0].rebalanced;
  const parallelism = transformation.isSerial
    ? 1
    : (transformation.parallelism ?? (followsInput ? widestInput : defaultParallelism(config)));
  if (parallelism <= limit) return parallelism;
  throw new JobError(
    `The operator "${name}" has a parallelism of ${parallelism}, above the max parallelism of ${limit}. Lower the parallelism, or raise the max parallelism.`,
  );
}

export function defaultParallelism(config: ExecutionConfig): number {
  const isConfigured = config.hasOption('parallelism.default') && config.getParallelism() !== -1;
  return isConfigured ? config.getParallelism() : Math.min(availableParallelism(), parallelismLimit(config));
}

function parallelismLimit(config: ExecutionConfig): number {
  return config.getMaxParallelism() === -1 ? Infinity : config.getMaxParallelism();
}

function missingTimestamps(name: string, areTimed: readonly boolean[]): JobError {
  const problem =
    areTimed.length === 1
      ? 'has event-time windows, but its input'
      : `works in event time, but its ${areTimed[0] ? 'second' : 'first'} input`;
  return new JobError(
    `"${name}" ${problem} has no timestamps. Call assignTimestampsAndWatermarks before keyBy.`,
  );
}
