// Joins a chain's operators into one function.
import type { TypeSerializer } from '../../../serializers/core/index.js';
import type { Edge, OperatorNode, Outlet } from '../job/graph.js';
import { inputsOf, type KeySpec, type OperatorProgram, typeOf } from '../job/program.js';
import { createOperator } from '../operators/create-operator.js';
import { subtaskOfHash } from '../state/key-groups.js';
import { KeyedStore } from '../state/keyed-store.js';
import { KeyType } from '../state/keys.js';
import { recordLocator } from './failed-record.js';
import { KeyKinds } from './key-kinds.js';
import { monomorphic } from './monomorphic.js';
import { type Emit, type KeyOf, type Operator, type OperatorContext, StreamTime } from './operator.js';
import type { Task } from './task.js';
import { callable } from './user-code.js';

/** These may handle a record after its key has been left. */
const UNKEYED_KINDS = new Set<OperatorNode['kind']>([
  'asyncMap',
  'sink',
  'sinkFunction',
  'timestamps',
  'pass',
]);

/** These change time, or may hold records back. */
const RETIMING_KINDS = new Set<OperatorNode['kind']>(['timestamps', 'asyncMap', 'flatMap']);

export interface WiredOperator {
  readonly operator: Operator;
  readonly context: OperatorContext;
  /** The operator's `process`, with its errors attributed to the operator. */
  readonly process: Emit;
  readonly processSecond: Emit | undefined;
}

/** Creates the operator and all that follow it in the chain. Producers come before their consumers. */
export function wire(task: Task, node: OperatorNode, inputTime: StreamTime): WiredOperator[] {
  const program = task.program.operators[node.id];
  const outputTime = RETIMING_KINDS.has(node.kind) ? new StreamTime() : inputTime;
  const following: WiredOperator[] = [];

  const connect = (outlet: Outlet): Emit => {
    const isOutlet = (other?: Outlet): boolean =>
      other?.operator === node.id && other.sideOutput === outlet.sideOutput;
    const serializer = (): TypeSerializer<unknown> => task.serializers.of(typeOf(task.program, outlet));
    // Edges go first: they serialize the record before any operator can change it.
    const targets = task.graph.edges
      .filter((edge) => isOutlet(edge.from))
      .map((edge) => {
        const send = toEdge(task, edge, outputTime);
        return task.probe?.countingSent(edge, send) ?? send;
      });
    const consumers = task.graph.operators.filter((operator) => isOutlet(operator.input));
    for (const consumer of consumers) {
      const wired = wire(task, consumer, outputTime);
      following.push(...wired);
      const { process } = wired[0];
      const sharesRecord =
        task.objectReuse || isFresh(program, outlet)
          ? consumer === consumers.at(-1)
          : !needsOwnRecord(consumer);
      targets.push(
        sharesRecord || serializer().isImmutable ? process : monomorphic(copying)(serializer(), process),
      );
    }
    return targets.length === 0
      ? () => {}
      : targets.reduce((first, second) => monomorphic(both)(first, second));
  };

  const store = program.key && !UNKEYED_KINDS.has(node.kind) ? createStore(task, program) : undefined;
  const keyKinds =
    program.second && store?.keys.isUnknown
      ? new KeyKinds(node.name, task.chain.parallelism === 1)
      : undefined;
  const keyOfInput = (index: number, { selector }: KeySpec): KeyOf => {
    const keyOf = callable(selector, 'getKey');
    return keyKinds?.watch(index, keyOf) ?? keyOf;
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
    store,
    keyKinds,
    inputs: inputsOf(program).map(({ inputType, key }, index) => ({
      index,
      suffix: program.second === undefined ? '' : String(index + 1),
      type: inputType,
      keyOf: key && keyOfInput(index, key),
    })),
  };
  const operator = createOperator(context);
  const locator = recordLocator(task, node);
  const blamed = (process: Emit): Emit =>
    monomorphic(blaming)(task.probe?.watched(node, process) ?? process, (error, value) =>
      task.blame(error, node, { value, locate: locator() }),
    );
  const processSecond = operator.processSecond && blamed(operator.processSecond);
  return [{ operator, context, process: blamed(operator.process), processSecond }, ...following];
}

/** Whether nothing else refers to the outlet's records, and they are known to fit its type. */
function isFresh({ spec, outputType }: OperatorProgram, { sideOutput }: Outlet): boolean {
  if (spec.kind !== 'source' || spec.source.read === undefined || sideOutput !== undefined) return false;
  return spec.source.makesFreshRecords === true && spec.source.type === outputType;
}

/** These only look at a record and hand it on, to a copy or a serializer. */
function needsOwnRecord({ kind }: OperatorNode): boolean {
  return kind !== 'timestamps' && kind !== 'pass';
}

function toEdge(task: Task, edge: Edge, time: StreamTime): Emit {
  const pressure = task.probe?.pressureOn(edge.from.operator, task.pressure) ?? task.pressure;
  const write = task.host.connect(edge, time, pressure);
  if (edge.partitioning !== 'hash' || edge.to === 'caller') return write as Emit;
  const consumer = task.program.operators[task.graph.chains[edge.to].operators[0]];
  const { key } = edge.isSecondInput ? consumer.second! : consumer;
  const keys = new KeyType(consumer, task.serializers);
  return monomorphic(hashing)(callable(key!.selector, 'getKey'), keys, write);
}

function createStore(task: Task, program: OperatorProgram): KeyedStore {
  const owns = (hash: number): boolean =>
    subtaskOfHash(hash, task.chain.parallelism, task.graph.maxParallelism) === task.subtask;
  return new KeyedStore(new KeyType(program, task.serializers), owns, task.jobId, task.now);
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

function blaming(process: Emit, blame: (error: unknown, value: unknown) => void): Emit {
  return (value) => {
    try {
      process(value);
    } catch (error) {
      blame(error, value);
      throw error;
    }
  };
}

function hashing(keyOf: KeyOf, keys: KeyType, write: (value: unknown, keyHash: number) => void): Emit {
  return (value) => write(value, keys.hash(keyOf(value)));
}
