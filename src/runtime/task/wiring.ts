// Joins a chain's operators into one function.
import type { TypeSerializer } from '../../../serializers/index.js';
import { PerWorker } from '../closures/per-worker.js';
import type { Edge, OperatorNode, Outlet } from '../job/graph.js';
import { typeOf, type KeySpec } from '../job/program.js';
import { createOperator } from '../operators/create-operator.js';
import { subtaskOfHash } from '../state/key-groups.js';
import { KeyedStore } from '../state/keyed-store.js';
import { hashKey } from '../state/keys.js';
import { monomorphic } from './monomorphic.js';
import { StreamTime, type Emit, type KeyedInput, type Operator, type OperatorContext } from './operator.js';
import type { Task } from './task.js';
import { callable } from './user-code.js';

/** The others may handle a record after its key has been left. */
const KEYED_KINDS = new Set<OperatorNode['kind']>([
  'map',
  'filter',
  'flatMap',
  'process',
  'reduce',
  'window',
]);

export interface WiredOperator {
  readonly operator: Operator;
  readonly context: OperatorContext;
  /** The operator's `process`, with its errors put down to it. */
  readonly process: Emit;
}

/** Creates the operator and all that follow it in the chain. Producers come before their consumers. */
export function wire(task: Task, node: OperatorNode, inputTime: StreamTime): WiredOperator[] {
  const program = task.program.operators[node.id];
  const outputTime = node.kind === 'timestamps' || node.kind === 'asyncMap' ? new StreamTime() : inputTime;
  const following: WiredOperator[] = [];

  const connect = (outlet: Outlet): Emit => {
    const isOutlet = (other?: Outlet): boolean =>
      other?.operator === node.id && other.sideOutput === outlet.sideOutput;
    const serializer = (): TypeSerializer<unknown> => task.serializers.of(typeOf(task.program, outlet));
    // Edges go first: they serialize the record before any operator can change it.
    const targets = task.graph.edges
      .filter((edge) => isOutlet(edge.from))
      .map((edge) => toEdge(task, edge, outputTime));
    const consumers = task.graph.operators.filter((operator) => isOutlet(operator.input));
    for (const consumer of consumers) {
      const wired = wire(task, consumer, outputTime);
      following.push(...wired);
      const { process } = wired[0];
      const mayHandOver = consumer === consumers.at(-1) && (task.objectReuse || emitsSpentCopies(task, node));
      const sharesRecord = mayHandOver || (!task.objectReuse && !needsOwnRecord(consumer));
      targets.push(
        sharesRecord || serializer().isImmutable ? process : monomorphic(copying)(serializer(), process),
      );
    }
    return targets.length === 0
      ? () => {}
      : targets.reduce((first, second) => monomorphic(both)(first, second));
  };

  const context: OperatorContext = {
    task,
    node,
    program,
    inputTime,
    outputTime,
    emit: connect({ operator: node.id }),
    sideOutputs: new Map(
      [...program.sideTypes.keys()].map((id) => [id, connect({ operator: node.id, sideOutput: id })]),
    ),
    keyed: program.key && KEYED_KINDS.has(node.kind) ? keyedInput(task, program.key) : undefined,
  };
  const operator = createOperator(context);
  const process = monomorphic(blaming)(operator.process, (error) => task.blame(error, node));
  return [{ operator, context, process }, ...following];
}

/** These only look at a record and hand it on, to a copy or a serializer. */
function needsOwnRecord({ kind }: OperatorNode): boolean {
  return kind !== 'timestamps' && kind !== 'pass';
}

/** A filter has a copy of its own, and a plain function has nowhere to keep it but in `perWorker`. */
function emitsSpentCopies({ program, loaded }: Task, { id }: OperatorNode): boolean {
  const { spec } = program.operators[id];
  return (
    spec.kind === 'filter' &&
    typeof spec.fn === 'function' &&
    !loaded.classes.some((type) => type.prototype === PerWorker.prototype)
  );
}

function toEdge(task: Task, edge: Edge, time: StreamTime): Emit {
  const write = task.host.connect(edge, time, task.pressure);
  if (edge.partitioning !== 'hash' || edge.to === 'caller') return write as Emit;
  const key = task.program.operators[task.graph.chains[edge.to].operators[0]].key!;
  return monomorphic(hashing)(callable(key.selector, 'getKey'), hashKey, key.type?.descriptor, write);
}

function keyedInput(task: Task, { selector, type }: KeySpec): KeyedInput {
  const store = new KeyedStore({
    serializer: task.serializers.plain,
    hash: (key) => hashKey(key, type?.descriptor),
    owns: (hash) => subtaskOfHash(hash, task.chain.parallelism, task.graph.maxParallelism) === task.subtask,
  });
  return { store, keyOf: callable(selector, 'getKey') };
}

function copying(serializer: TypeSerializer<unknown>, next: Emit): Emit {
  return (value) => next(serializer.copy(value));
}

function both(first: Emit, second: Emit): Emit {
  return (value) => {
    first(value);
    second(value);
  };
}

function blaming(process: Emit, blame: (error: unknown) => void): Emit {
  return (value) => {
    try {
      process(value);
    } catch (error) {
      blame(error);
      throw error;
    }
  };
}

function hashing(
  keyOf: (value: unknown) => unknown,
  hash: typeof hashKey,
  keyType: Parameters<typeof hashKey>[1],
  write: (value: unknown, keyHash: number) => void,
): Emit {
  return (value) => write(value, hash(keyOf(value), keyType));
}
