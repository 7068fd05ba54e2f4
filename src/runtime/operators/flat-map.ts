// The functions handed to `monomorphic` use only their parameters.
import { upstreamInChain, type OperatorNode } from '../job/graph.js';
import type { UserFunction } from '../job/program.js';
import { Queue } from '../support/queue.js';
import { monomorphic } from '../task/monomorphic.js';
import {
  type Emit,
  forEachInput,
  type Operator,
  type OperatorContext,
  type StreamTime,
} from '../task/operator.js';
import {
  arityOf,
  type Callable,
  collecting,
  createCollector,
  notRecords,
  type ScopedCollector,
  synchronous,
} from '../task/user-code.js';
import { withKey } from './transforms.js';

/** These emit one record for each that they get, and so do not overwrite it while the task is held back. */
const ONE_RESULT_PER_RECORD = new Set<OperatorNode['kind']>([
  'source',
  'map',
  'filter',
  'reduce',
  'timestamps',
  'pass',
]);

/** A record that came while the results of an earlier one were waiting. */
interface DeferredRecord {
  readonly handle: Emit;
  readonly value: unknown;
  readonly timestamp: number;
  readonly watermark: number;
}

/** Takes the records of a returned iterator no faster than the chain's outputs do. */
export class FlatMapOperator implements Operator {
  readonly process: Emit;
  readonly processSecond: Emit | undefined;
  /** Whether there is a `rest`, or an arrival. */
  isBehind = false;
  private rest: Iterator<unknown> | undefined;
  /** The key of the record that `rest` came from, if the function can have state. */
  private key: unknown;
  private readonly arrivals = new Queue<DeferredRecord>();
  private readonly out: ScopedCollector;
  private readonly canPause: boolean;

  constructor(
    private readonly context: OperatorContext,
    fn: UserFunction,
  ) {
    const { task, node, inputTime, outputTime } = context;
    this.out = createCollector(context.emit);
    this.canPause =
      !task.objectReuse ||
      upstreamInChain(task.graph, node).every(({ kind }) => ONE_RESULT_PER_RECORD.has(kind));
    const refuse = (result: unknown): never => {
      throw notRecords(node.name, result);
    };
    ({ process: this.process, processSecond: this.processSecond } = forEachInput(context, (input) => {
      const method = `flatMap${input.suffix}`;
      const flatMap = synchronous(context, fn, method);
      const call = arityOf(fn, method) === 1 ? monomorphic(withoutCollector)(flatMap, refuse) : flatMap;
      const emitResults = collecting(context, call, this.out, (records) => this.spread(records));
      const handle = withKey(context, input, monomorphic(withCollector)(emitResults, this.out));
      return monomorphic(passing)(this, inputTime, outputTime, handle, (value) => {
        this.arrivals.push({ handle, value, timestamp: inputTime.timestamp, watermark: inputTime.watermark });
        this.catchUp();
      });
    }));
  }

  propagate(): void {
    const { task, node, inputTime, outputTime } = this.context;
    try {
      this.catchUp();
    } catch (error) {
      task.blame(error, node);
      throw error;
    }
    if (!this.isBehind) outputTime.watermark = inputTime.watermark;
    outputTime.idle = inputTime.idle && !this.isBehind;
  }

  close(): void {
    this.rest?.return?.();
  }

  private spread(records: Iterable<unknown>): void {
    this.rest = records[Symbol.iterator]();
    this.key = this.context.store?.current?.key;
    this.emitRest(this.rest);
    if (this.rest === undefined || this.isBehind) return;
    this.isBehind = true;
    this.context.task.unfinishedWork.hold();
  }

  private emitRest(rest: Iterator<unknown>): void {
    const { task, emit } = this.context;
    while (task.pressure.holds === 0 || !this.canPause) {
      const next = rest.next();
      if (next.done) return (this.rest = undefined);
      emit(next.value);
    }
  }

  private catchUp(): void {
    const { task, outputTime } = this.context;
    while (this.isBehind && task.pressure.holds === 0) {
      if (this.rest !== undefined) {
        this.resume(this.rest);
      } else if (this.arrivals.size > 0) {
        const { handle, value, timestamp, watermark } = this.arrivals.shift();
        outputTime.timestamp = timestamp;
        outputTime.watermark = watermark;
        handle(value);
      } else {
        this.isBehind = false;
        task.unfinishedWork.release();
      }
    }
  }

  private resume(rest: Iterator<unknown>): void {
    const store = this.key === undefined ? undefined : this.context.store;
    store?.select(this.key);
    this.out.isOpen = true;
    this.emitRest(rest);
    this.out.isOpen = false;
    store?.release();
  }
}

function withCollector(flatMap: Callable, out: ScopedCollector): Emit {
  return (value) => flatMap(value, out);
}

/** A second parameter with a default is not for the collector. Such a function has to return its records. */
function withoutCollector(flatMap: Callable, refuse: (result: unknown) => never): Callable {
  return (value) => {
    const result = flatMap(value);
    return result || refuse(result);
  };
}

function passing(
  operator: { readonly isBehind: boolean },
  input: StreamTime,
  output: StreamTime,
  handle: Emit,
  defer: Emit,
): Emit {
  return (value) => {
    if (operator.isBehind) return defer(value);
    output.timestamp = input.timestamp;
    output.watermark = input.watermark;
    handle(value);
  };
}
