import type { Duration } from '../config/index.js';
import type { AsyncMapFunction } from '../runtime/index.js';
import type { DataStream, SingleOutputStreamOperator } from './data-stream.js';

/**
 * Flink's names for {@link DataStream.mapAsync}. `capacity` is its concurrency.
 *
 * @example
 * ```ts
 * const urls = env.fromElements('https://example.com');
 * const statusOf = async (url: string): Promise<number> => (await fetch(url)).status;
 * const inOrder = AsyncDataStream.orderedWait(urls, statusOf, '5 s', 20);
 * const asAnswered = AsyncDataStream.unorderedWait(urls, statusOf, '5 s', 20);
 * ```
 * @see docs/streams.md#operators
 */
export abstract class AsyncDataStream {
  /** Results keep the order of their records. */
  static orderedWait<In, Out>(
    stream: DataStream<In>,
    fn: ((value: In) => PromiseLike<Out> | Out) | AsyncMapFunction<In, Out>,
    timeout: Duration,
    capacity?: number,
  ): SingleOutputStreamOperator<Out> {
    return stream.mapAsync(fn, { timeout, concurrency: capacity });
  }

  /** Results go out as they are ready. */
  static unorderedWait<In, Out>(
    stream: DataStream<In>,
    fn: ((value: In) => PromiseLike<Out> | Out) | AsyncMapFunction<In, Out>,
    timeout: Duration,
    capacity?: number,
  ): SingleOutputStreamOperator<Out> {
    return stream.mapAsync(fn, { timeout, concurrency: capacity, ordered: false });
  }
}
