import { toMillis, type Duration } from '../config/duration.js';
import { checkFunction, checkMethods, invalidArgument } from '../runtime/api/arguments.js';
import { FieldAggregator } from '../runtime/built-in/field-functions.js';
import type {
  AggregateFunction,
  Collector,
  ProcessWindowFunction,
  ReduceFunction,
  WindowContext,
} from '../runtime/api/functions.js';
import type { WindowSpec } from '../runtime/job/program.js';
import { OutputTag } from '../runtime/api/output-tag.js';
import type { WindowAssigner } from '../runtime/api/window-assigners.js';
import { TypeInformation, Types } from '../types/index.js';
import type { SingleOutputStreamOperator } from './data-stream.js';

/** Sees a window when it fires: a `ProcessWindowFunction`, or a plain function with the same parameters. */
export type WindowFunction<In, Out, Key> =
  | ((key: Key, context: WindowContext, elements: readonly In[], out: Collector<Out>) => void)
  | ProcessWindowFunction<In, Out, Key>;

/** A keyed stream cut into windows. A record that comes after its window has closed fails the job, unless told otherwise. */
export class WindowedStream<T, Key> {
  private lateness = 0;
  private lateRecords: WindowSpec['lateRecords'] = 'fail';

  /** @internal */
  constructor(
    private readonly assigner: WindowAssigner,
    private readonly addOperator: <Out>(spec: WindowSpec) => SingleOutputStreamOperator<Out>,
  ) {
    if (assigner?.domain === undefined)
      throw invalidArgument('window', 'windows such as TumblingEventTimeWindows.of(size)', assigner);
  }

  /** Keeps each window open that long after it has fired. A record that comes meanwhile fires it again. */
  allowedLateness(lateness: Duration): this {
    this.lateness = toMillis(lateness, 'allowedLateness');
    return this;
  }

  /** Sends records that come too late to a side output. */
  sideOutputLateData(tag: OutputTag<T>): this {
    if (!(tag instanceof OutputTag)) throw invalidArgument('sideOutputLateData', 'an OutputTag', tag);
    this.lateRecords = { sideOutput: tag.id };
    return this;
  }

  /** Drops records that come too late, and counts them in the job's `lateRecordsDropped`. */
  dropLateData(): this {
    this.lateRecords = 'drop';
    return this;
  }

  /** Folds each window's records as they come, and emits the result when it fires. */
  reduce(fn: ((accumulated: T, value: T) => T) | ReduceFunction<T>): SingleOutputStreamOperator<T>;
  /** Hands the result to a second function, which also knows the key and the window. */
  reduce<Out>(
    fn: ((accumulated: T, value: T) => T) | ReduceFunction<T>,
    then: WindowFunction<T, Out, Key>,
  ): SingleOutputStreamOperator<Out>;
  reduce<Out>(fn: object, then?: object): SingleOutputStreamOperator<Out> {
    return this.add({
      reduce: checkFunction('reduce', fn, 'reduce'),
      fn: then && checkFunction('reduce', then, 'process'),
    });
  }

  /** Folds each window's records into an accumulator, which is generic without a type. */
  aggregate<Accumulator, Out>(
    fn: AggregateFunction<T, Accumulator, Out>,
    accumulatorType?: TypeInformation<Accumulator>,
  ): SingleOutputStreamOperator<Out>;
  /** Hands the result to a second function, which also knows the key and the window. */
  aggregate<Accumulator, Result, Out>(
    fn: AggregateFunction<T, Accumulator, Result>,
    then: WindowFunction<Result, Out, Key>,
    accumulatorType?: TypeInformation<Accumulator>,
  ): SingleOutputStreamOperator<Out>;
  aggregate(
    fn: AggregateFunction<T, unknown, unknown>,
    second?: object,
    third?: TypeInformation<unknown>,
  ): SingleOutputStreamOperator<unknown> {
    const methods = ['createAccumulator', 'add', 'getResult', ...('gap' in this.assigner ? ['merge'] : [])];
    const [then, type] = second instanceof TypeInformation ? [undefined, second] : [second, third];
    return this.add({
      aggregate: checkMethods('aggregate', fn, methods, `an object with the methods ${methods.join(', ')}`),
      accumulatorType: type ?? Types.GENERIC(),
      fn: then && checkFunction('aggregate', then, 'process'),
    });
  }

  /** Keeps all of a window's records, and hands them to the function when it fires. */
  process<Out>(fn: WindowFunction<T, Out, Key>): SingleOutputStreamOperator<Out> {
    return this.add({ fn: checkFunction('process', fn, 'process') });
  }

  /** The sum of a field, or of a place in a tuple. The other fields are those of the window's first record. */
  sum(field: keyof T): SingleOutputStreamOperator<T> {
    return this.reduce(new FieldAggregator<T>('sum', field));
  }

  /** The record with the lowest value of the field. */
  minBy(field: keyof T): SingleOutputStreamOperator<T> {
    return this.reduce(new FieldAggregator<T>('minBy', field));
  }

  /** The record with the highest value of the field. */
  maxBy(field: keyof T): SingleOutputStreamOperator<T> {
    return this.reduce(new FieldAggregator<T>('maxBy', field));
  }

  private add<Out>(
    functions: Pick<WindowSpec, 'reduce' | 'aggregate' | 'accumulatorType' | 'fn'>,
  ): SingleOutputStreamOperator<Out> {
    const { assigner, lateness: allowedLateness, lateRecords } = this;
    return this.addOperator({ kind: 'window', assigner, allowedLateness, lateRecords, ...functions });
  }
}
