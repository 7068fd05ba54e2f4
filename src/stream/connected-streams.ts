import {
  checkMethods,
  type CoFlatMapFunction,
  type CoMapFunction,
  type CoProcessMethods,
  type KeyedCoProcessFunction,
  type KeyedProcessContext,
  type KeySelector,
} from '../runtime/index.js';
import type { TypeInformation } from '../types/index.js';
import type { DataStream, SingleOutputStreamOperator } from './data-stream.js';
import type { FieldPath } from './fields.js';

/** A key selector, or the field to key by. */
export type KeyOf<T, Key> = ((value: T) => Key) | KeySelector<T, Key> | FieldPath<T>;

export function keyed<T, Key>(
  stream: DataStream<T>,
  key: KeyOf<T, Key>,
  type?: TypeInformation<Key>,
): DataStream<T> {
  return stream.keyBy(key as (value: T) => Key, type);
}

/**
 * Two streams that one operator reads. Their records interleave in no particular order, and the operator follows the
 * lower of their watermarks.
 *
 * @example
 * ```ts
 * const connected = env.fromElements(1, 2).connect(env.fromElements('three'));
 * connected.map({ map1: (n) => String(n), map2: (word) => word });
 * ```
 * @see docs/joins.md#connect
 */
export class ConnectedStreams<First, Second> {
  /** @internal */
  constructor(
    private readonly first: DataStream<First>,
    private readonly second: DataStream<Second>,
  ) {}

  /**
   * Sends the records of both streams that have equal keys to one subtask, where they share that key's state.
   *
   * @example
   * ```ts
   * declare const orders: DataStream<{ id: string }>, payments: DataStream<{ orderId: string }>;
   * const byOrder = orders.connect(payments).keyBy('id', 'orderId');
   * ```
   */
  keyBy<Key>(
    first: KeyOf<First, Key>,
    second: KeyOf<Second, Key>,
    type?: TypeInformation<Key>,
  ): ConnectedStreams<First, Second> {
    return new ConnectedStreams(keyed(this.first, first, type), keyed(this.second, second, type));
  }

  /** Transforms each record into one new record, with `map1` for the first stream and `map2` for the second. */
  map<Out>(fn: CoMapFunction<First, Second, Out>): SingleOutputStreamOperator<Out> {
    return this.transform('map', fn, 'map');
  }

  /**
   * Transforms each record into any number of records, with `flatMap1` or `flatMap2`.
   *
   * @example
   * ```ts
   * const connected = env.fromElements('to be').connect(env.fromElements(['or', 'not']));
   * connected.flatMap({ flatMap1: (line) => line.split(' '), flatMap2: (words) => words });
   * ```
   */
  flatMap<Out>(fn: CoFlatMapFunction<First, Second, Out>): SingleOutputStreamOperator<Out> {
    return this.transform('flatMap', fn, 'flatMap');
  }

  /**
   * Works like `flatMap`, with access to time and side outputs. It takes a `CoProcessFunction`, or after `keyBy` a
   * `KeyedCoProcessFunction`.
   *
   * @example
   * ```ts
   * declare const views: DataStream<string>, payments: DataStream<number>;
   * views.connect(payments).process({
   *   processElement1: (page, context) => [`${context.timestamp()}: viewed ${page}`],
   *   processElement2: (cents, context) => [`${context.timestamp()}: paid ${cents}`],
   * });
   * ```
   */
  process<Out, Key>(
    fn:
      | KeyedCoProcessFunction<Key, First, Second, Out>
      | CoProcessMethods<First, Second, Out, KeyedProcessContext<Key>>,
  ): SingleOutputStreamOperator<Out> {
    return this.transform('process', fn, 'processElement');
  }

  private transform<Out>(
    kind: 'map' | 'flatMap' | 'process',
    fn: object,
    method: string,
  ): SingleOutputStreamOperator<Out> {
    checkMethods(
      kind,
      fn,
      [`${method}1`, `${method}2`],
      `an object with the methods ${method}1 and ${method}2`,
    );
    return this.first.transformWith(this.second, { kind, fn }, kind);
  }
}
