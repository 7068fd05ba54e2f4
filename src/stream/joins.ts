import { type Duration, toMillis } from '../config/index.js';
import {
  checkFunction,
  type CoGroupFunction,
  type Collector,
  type FlatJoinFunction,
  type IntervalJoinContext,
  JobError,
  type JoinFunction,
  type ProcessJoinFunction,
  type Results,
  signedMillis,
  type WindowAssigner,
} from '../runtime/index.js';
import type { TypeInformation } from '../types/index.js';
import { keyed, type KeyOf } from './connected-streams.js';
import type { DataStream, SingleOutputStreamOperator } from './data-stream.js';
import { LateJoinData } from './late-data.js';
import { timeWindows } from './windowed-stream.js';

/** The steps that give a join or a coGroup its keys and windows: `where(…).equalTo(…).window(…)`. */
export interface PairedStreams<Left, Right, Windows> {
  /** Gives the first stream's keys. */
  where<Key>(
    key: KeyOf<Left, Key>,
    type?: TypeInformation<Key>,
  ): {
    /** Gives the second stream's keys. */
    equalTo(
      key: KeyOf<Right, Key>,
      type?: TypeInformation<Key>,
    ): {
      /** Gives the windows in which records meet. */
      window(assigner: WindowAssigner): Windows;
    };
  };
}

export function pairKeys<Left, Right, Windows>(
  left: DataStream<Left>,
  right: DataStream<Right>,
  create: (left: DataStream<Left>, right: DataStream<Right>, assigner: WindowAssigner) => Windows,
): PairedStreams<Left, Right, Windows> {
  return {
    where: (leftKey, leftType) => ({
      equalTo: (rightKey, rightType) => ({
        window: (assigner) =>
          create(keyed(left, leftKey, leftType), keyed(right, rightKey, rightType), assigner),
      }),
    }),
  };
}

/**
 * Two keyed streams that are grouped into the same windows. By default, a record that arrives after its window has
 * closed fails the job.
 *
 * @example
 * ```ts
 * declare const orders: DataStream<{ id: string }>, payments: DataStream<{ orderId: string }>;
 * orders.join(payments).where('id').equalTo('orderId').window(TumblingEventTimeWindows.of('1 h')).allowedLateness('5 min');
 * ```
 * @see docs/joins.md#late-records
 */
export abstract class PairedWindows<Left, Right> extends LateJoinData<Left, Right> {
  private lateness = 0;

  /** @internal */
  constructor(
    private readonly left: DataStream<Left>,
    private readonly right: DataStream<Right>,
    private readonly assigner: WindowAssigner,
  ) {
    super();
  }

  /**
   * Keeps each window open for this long after it has fired. Each record that arrives in that time fires the whole
   * window again.
   */
  allowedLateness(lateness: Duration): this {
    this.lateness = toMillis(lateness, 'allowedLateness');
    return this;
  }

  /** @internal */
  protected add<Out>(pairing: 'join' | 'coGroup', fn: object): SingleOutputStreamOperator<Out> {
    const rules = { ...timeWindows(this.assigner), allowedLateness: this.lateness, ...this.latePolicies };
    return this.left.transformWith(
      this.right,
      { ...rules, pairing, fn: checkFunction('apply', fn, pairing) },
      pairing,
    );
  }
}

/**
 * The windows of a join.
 *
 * @example
 * ```ts
 * declare const orders: DataStream<{ id: string }>, payments: DataStream<{ orderId: string }>;
 * const windows = orders.join(payments).where('id').equalTo('orderId').window(TumblingEventTimeWindows.of('1 h'));
 * windows.apply((order, payment) => ({ order, payment }));
 * ```
 * @see docs/joins.md#window-joins
 */
export class JoinedWindows<Left, Right> extends PairedWindows<Left, Right> {
  /** Calls the function for each pair. It returns one record, or takes a collector and emits any number. */
  apply<Out>(
    fn:
      | ((left: Left, right: Right, out: Collector<Out>) => Out | void)
      | JoinFunction<Left, Right, Out>
      | FlatJoinFunction<Left, Right, Out>,
  ): SingleOutputStreamOperator<Out> {
    return this.add('join', fn);
  }
}

/**
 * The windows of a coGroup.
 *
 * @example
 * ```ts
 * declare const orders: DataStream<{ id: string }>, payments: DataStream<{ orderId: string }>;
 * const windows = orders.coGroup(payments).where('id').equalTo('orderId').window(TumblingEventTimeWindows.of('1 h'));
 * const unpaid = windows.apply((placed, paid) => (paid.length === 0 ? placed : []));
 * ```
 * @see docs/joins.md#window-joins
 */
export class CoGroupedWindows<Left, Right> extends PairedWindows<Left, Right> {
  /** Hands the function both streams' records of each key and window. */
  apply<Out>(
    fn:
      | ((lefts: readonly Left[], rights: readonly Right[], out: Collector<Out>) => Results<Out>)
      | CoGroupFunction<Left, Right, Out>,
  ): SingleOutputStreamOperator<Out> {
    return this.add('coGroup', fn);
  }
}

/**
 * An interval join that needs its time bounds. Call `between` next.
 *
 * @example
 * ```ts
 * declare const orders: KeyedStream<string, string>, payments: KeyedStream<number, string>;
 * const withinAnHour = orders.intervalJoin(payments).between(0, '1 h');
 * ```
 * @see docs/joins.md#interval-joins
 */
export class IntervalJoin<Left, Right> {
  /** @internal */
  constructor(
    private readonly left: DataStream<Left>,
    private readonly right: DataStream<Right>,
  ) {}

  /**
   * Pairs two records if `left time + lowerBound <= right time <= left time + upperBound`. Either bound may be
   * negative.
   */
  between(lowerBound: Duration, upperBound: Duration): IntervalJoined<Left, Right> {
    const bounds = [
      signedMillis(lowerBound, 'lower bound'),
      signedMillis(upperBound, 'upper bound'),
    ] as const;
    return new IntervalJoined(this.left, this.right, bounds);
  }
}

/**
 * An interval join with its bounds. A record that is older than the watermark is late, and by default fails the job.
 *
 * @example
 * ```ts
 * declare const orders: KeyedStream<string, string>, payments: KeyedStream<number, string>;
 * orders
 *   .intervalJoin(payments)
 *   .between(0, '1 h')
 *   .lowerBoundExclusive()
 *   .upperBoundExclusive()
 *   .process((item, cents) => [{ item, cents }]);
 * ```
 * @see docs/joins.md#interval-joins
 */
export class IntervalJoined<Left, Right> extends LateJoinData<Left, Right> {
  private lowerBound: number;
  private upperBound: number;

  /** @internal */
  constructor(
    private readonly left: DataStream<Left>,
    private readonly right: DataStream<Right>,
    private readonly given: readonly [lower: number, upper: number],
  ) {
    super();
    [this.lowerBound, this.upperBound] = given;
  }

  /** Leaves out pairs that are exactly at the lower bound. */
  lowerBoundExclusive(): this {
    this.lowerBound = this.given[0] + 1;
    return this;
  }

  /** Leaves out pairs that are exactly at the upper bound. */
  upperBoundExclusive(): this {
    this.upperBound = this.given[1] - 1;
    return this;
  }

  /** Hands each pair to the function, as soon as both of its records have come. */
  process<Out>(
    fn:
      | ((left: Left, right: Right, context: IntervalJoinContext, out: Collector<Out>) => Results<Out>)
      | ProcessJoinFunction<Left, Right, Out>,
  ): SingleOutputStreamOperator<Out> {
    const { lowerBound, upperBound } = this;
    if (lowerBound > upperBound) {
      throw new JobError(
        `intervalJoin: no time is between ${lowerBound} and ${upperBound} ms. Give the lower bound first.`,
      );
    }
    checkFunction('process', fn, 'processElement');
    const spec = { kind: 'intervalJoin', fn, lowerBound, upperBound, ...this.latePolicies } as const;
    return this.left.transformWith(this.right, spec, spec.kind);
  }
}
