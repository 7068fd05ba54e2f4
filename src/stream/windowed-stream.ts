import { type Duration, integer, readValue, toMillis } from '../config/index.js';
import {
  type AggregateFunction,
  checkFunction,
  checkMethods,
  type Collector,
  type CountWindowSpec,
  invalidArgument,
  JobError,
  type ProcessWindowFunction,
  type ReduceFunction,
  type Results,
  type WindowAssigner,
  type WindowContext,
  type WindowFunctions,
  type WindowSpec,
} from '../runtime/index.js';
import { TypeInformation, Types } from '../types/index.js';
import type { SingleOutputStreamOperator } from './data-stream.js';
import { aggregatorOf, type FieldPath } from './fields.js';
import { LateData } from './late-data.js';

/** Handles a window when it fires. It is a `ProcessWindowFunction`, or a plain function with the same parameters. */
export type WindowFunction<In, Out, Key> =
  | ((key: Key, context: WindowContext, elements: readonly In[], out: Collector<Out>) => Results<Out>)
  | ProcessWindowFunction<In, Out, Key>;

/** Windows by time, or by a number of records. */
type Windows =
  | { readonly kind: 'window'; readonly assigner: WindowAssigner }
  | Pick<CountWindowSpec, 'kind' | 'size' | 'slide'>;

export function timeWindows(assigner: WindowAssigner): Windows & { kind: 'window' } {
  if (assigner?.domain !== undefined) return { kind: 'window', assigner };
  throw invalidArgument('window', 'windows such as TumblingEventTimeWindows.of(size)', assigner);
}

export function countWindows(size: number, slide = size): Windows {
  return {
    kind: 'countWindow',
    size: readValue('countWindow size', integer(1), size),
    slide: readValue('countWindow slide', integer(1), slide),
  };
}

/**
 * A stream that is grouped into windows. By default, a record that arrives after its window has closed fails the job.
 * When the input ends, a count window that is not full fires, unless you drop late records or send them to a side output.
 *
 * @example
 * ```ts
 * declare const sales: DataStream<{ shop: string; cents: number }>;
 * const hours = sales.keyBy('shop').window(TumblingEventTimeWindows.of('1 h'));
 * const [total, lowest, highest] = [hours.sum('cents'), hours.min('cents'), hours.max('cents')];
 * const [cheapestSale, dearestSale] = [hours.minBy('cents'), hours.maxBy('cents')];
 * ```
 * @see docs/state.md#windows
 */
export class WindowedStream<T, Key> extends LateData<T> {
  private lateness = 0;

  /** @internal */
  constructor(
    private readonly windows: Windows,
    private readonly addOperator: <Out>(
      spec: WindowSpec | CountWindowSpec,
    ) => SingleOutputStreamOperator<Out>,
  ) {
    super();
  }

  /**
   * Keeps each window open for this long after it has fired. Each record that arrives in that time fires the window again.
   *
   * @example
   * ```ts
   * declare const sales: DataStream<{ shop: string; cents: number }>;
   * sales.keyBy('shop').window(TumblingEventTimeWindows.of('1 h')).allowedLateness('5 min').sum('cents');
   * ```
   * @see docs/state.md#late-records
   */
  allowedLateness(lateness: Duration): this {
    if (this.windows.kind === 'countWindow')
      throw new JobError('allowedLateness: a count window does not close by time. Leave the call out.');
    this.lateness = toMillis(lateness, 'allowedLateness');
    return this;
  }

  /**
   * Folds each window's records as they come, and emits the result when it fires.
   *
   * @example
   * ```ts
   * env.fromSequence(1, 100).countWindowAll(10).reduce((total, n) => total + n);
   * ```
   */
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

  /**
   * Folds each window's records into an accumulator, which is generic without a type.
   *
   * @example
   * ```ts
   * const averages = env.fromSequence(1, 100).countWindowAll(10).aggregate({
   *   createAccumulator: () => ({ sum: 0, count: 0 }),
   *   add: (n, { sum, count }) => ({ sum: sum + n, count: count + 1 }),
   *   getResult: ({ sum, count }) => sum / count,
   * });
   * ```
   */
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
    const merges = this.windows.kind === 'window' && 'gap' in this.windows.assigner;
    const methods = ['createAccumulator', 'add', 'getResult', ...(merges ? ['merge'] : [])];
    const [then, type] = second instanceof TypeInformation ? [undefined, second] : [second, third];
    return this.add({
      aggregate: checkMethods('aggregate', fn, methods, `an object with the methods ${methods.join(', ')}`),
      accumulatorType: type ?? Types.GENERIC(),
      fn: then && checkFunction('aggregate', then, 'process'),
    });
  }

  /**
   * Keeps all of a window's records, and hands them to the function when it fires.
   *
   * @example
   * ```ts
   * declare const views: DataStream<{ page: string }>;
   * views
   *   .keyBy('page')
   *   .window(TumblingEventTimeWindows.of('1 min'))
   *   .process((page, context, records) => [{ page, end: context.window().end, views: records.length }]);
   * ```
   */
  process<Out>(fn: WindowFunction<T, Out, Key>): SingleOutputStreamOperator<Out> {
    return this.add({ fn: checkFunction('process', fn, 'process') });
  }

  /** The sum of a field. The other fields are those of the window's first record. */
  sum(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('sum', field));
  }

  /** The lowest value of a field. The other fields are those of the window's first record. */
  min(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('min', field));
  }

  /** The highest value of a field. The other fields are those of the window's first record. */
  max(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('max', field));
  }

  /** The record with the lowest value of the field. */
  minBy(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('minBy', field));
  }

  /** The record with the highest value of the field. */
  maxBy(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('maxBy', field));
  }

  private add<Out>(functions: WindowFunctions): SingleOutputStreamOperator<Out> {
    const { windows, lateness: allowedLateness } = this;
    const rules = windows.kind === 'window' ? { ...windows, allowedLateness } : windows;
    return this.addOperator({ ...rules, ...this.latePolicies, ...functions });
  }
}
