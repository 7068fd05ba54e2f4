import { type Duration, toMillis } from '../../config/index.js';
import { JobError } from './job-error.js';

/** Gives a record's event time, in milliseconds or as a `Date`. `previous` is the one that it had, if any. */
export type TimestampAssigner<T> = (value: T, previous: number | undefined) => number | Date;

/** TypeScript cannot infer the record type back through chained calls, so an assigner's parameter starts out open. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type AnyRecord = any;

/**
 * Says where records keep their event time, and how far out of order they may come.
 *
 * @example
 * ```ts
 * WatermarkStrategy.forBoundedOutOfOrderness<{ at: Date }>('5 s').withTimestampAssigner(({ at }) => at);
 * ```
 * @see docs/state.md#event-time
 */
export class WatermarkStrategy<T> {
  private constructor(
    /** @internal */
    readonly outOfOrderness: number,
    /** @internal */
    readonly timestampAssigner?: TimestampAssigner<T>,
    /** @internal */
    readonly idleTimeout?: number,
  ) {}

  /**
   * For records whose time never goes back.
   *
   * @example
   * ```ts
   * WatermarkStrategy.forMonotonousTimestamps().withTimestampAssigner((reading) => reading.time);
   * ```
   */
  static forMonotonousTimestamps<T = AnyRecord>(): WatermarkStrategy<T> {
    return new WatermarkStrategy(0);
  }

  /**
   * For records that are at most that much older than the newest one before them.
   *
   * @example
   * ```ts
   * WatermarkStrategy.forBoundedOutOfOrderness('5 s').withTimestampAssigner((reading) => reading.time);
   * ```
   */
  static forBoundedOutOfOrderness<T = AnyRecord>(maxOutOfOrderness: Duration): WatermarkStrategy<T> {
    return new WatermarkStrategy(toMillis(maxOutOfOrderness, 'forBoundedOutOfOrderness'));
  }

  /**
   * For records in any order: no record is late, and windows fire when the input ends.
   *
   * @example
   * ```ts
   * WatermarkStrategy.noWatermarks().withTimestampAssigner((reading) => reading.time);
   * ```
   */
  static noWatermarks<T = AnyRecord>(): WatermarkStrategy<T> {
    return new WatermarkStrategy(Infinity);
  }

  /** The same strategy, taking each record's time from the function. */
  withTimestampAssigner<U extends T = T>(assigner: TimestampAssigner<U>): WatermarkStrategy<U> {
    if (typeof assigner !== 'function') throw new JobError('withTimestampAssigner needs a function.');
    return new WatermarkStrategy<U>(this.outOfOrderness, assigner, this.idleTimeout);
  }

  /**
   * The same strategy, except that a split with no record for that long stops holding the watermark back.
   *
   * @example
   * ```ts
   * WatermarkStrategy.forBoundedOutOfOrderness('5 s').withIdleness('1 min');
   * ```
   */
  withIdleness(timeout: Duration): WatermarkStrategy<T> {
    return new WatermarkStrategy(
      this.outOfOrderness,
      this.timestampAssigner,
      toMillis(timeout, 'withIdleness'),
    );
  }
}
