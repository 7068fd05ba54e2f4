// The functions of operators that read two streams.
import {
  type Collector,
  type KeyedProcessContext,
  type OnTimerContext,
  type ProcessContext,
  type Results,
  RichFunction,
} from './functions.js';
import type { OutputTag } from './output-tag.js';

/** Turns each record of either stream into one new record. */
export interface CoMapFunction<First, Second, Out> {
  /** Gives the new record for a record of the first stream. */
  map1(value: First): Out;
  /** Gives the new record for a record of the second stream. */
  map2(value: Second): Out;
}

/** Turns each record of either stream into any number of records. */
export interface CoFlatMapFunction<First, Second, Out> {
  /** Emits, or returns, the new records for a record of the first stream. */
  flatMap1(value: First, out: Collector<Out>): Results<Out>;
  /** Emits, or returns, the new records for a record of the second stream. */
  flatMap2(value: Second, out: Collector<Out>): Results<Out>;
}

/** A `CoProcessFunction` as a plain object. */
export interface CoProcessMethods<First, Second, Out, Context> {
  /** Handles a record of the first stream. */
  processElement1(value: First, context: Context, out: Collector<Out>): Results<Out>;
  /** Handles a record of the second stream. */
  processElement2(value: Second, context: Context, out: Collector<Out>): Results<Out>;
}

/**
 * A `CoMapFunction` with `open`, `close` and a runtime context.
 *
 * @example
 * ```ts
 * class Describe extends RichCoMapFunction<number, string, string> {
 *   map1(km: number): string {
 *     return `a ride of ${km} km`;
 *   }
 *   map2(driver: string): string {
 *     return `the driver ${driver}`;
 *   }
 * }
 * ```
 * @see docs/joins.md#connect
 */
export abstract class RichCoMapFunction<First, Second, Out>
  extends RichFunction
  implements CoMapFunction<First, Second, Out>
{
  /** Gives the new record for a record of the first stream. */
  abstract map1(value: First): Out;
  /** Gives the new record for a record of the second stream. */
  abstract map2(value: Second): Out;
}

/**
 * A `CoFlatMapFunction` with `open`, `close` and a runtime context.
 *
 * @example
 * ```ts
 * class Words extends RichCoFlatMapFunction<string, string[], string> {
 *   flatMap1(line: string): string[] {
 *     return line.split(' ');
 *   }
 *   flatMap2(words: string[]): string[] {
 *     return words;
 *   }
 * }
 * ```
 * @see docs/joins.md#connect
 */
export abstract class RichCoFlatMapFunction<First, Second, Out>
  extends RichFunction
  implements CoFlatMapFunction<First, Second, Out>
{
  /** Emits, or returns, the new records for a record of the first stream. */
  abstract flatMap1(value: First, out: Collector<Out>): Results<Out>;
  /** Emits, or returns, the new records for a record of the second stream. */
  abstract flatMap2(value: Second, out: Collector<Out>): Results<Out>;
}

/**
 * A process function for two streams.
 *
 * @example
 * ```ts
 * class Timeline extends CoProcessFunction<string, number, string> {
 *   processElement1(page: string, context: ProcessContext, out: Collector<string>): void {
 *     out.collect(`${context.timestamp()}: viewed ${page}`);
 *   }
 *   processElement2(cents: number, context: ProcessContext, out: Collector<string>): void {
 *     out.collect(`${context.timestamp()}: paid ${cents}`);
 *   }
 * }
 * ```
 * @see docs/joins.md#connect
 */
export abstract class CoProcessFunction<First, Second, Out> extends RichFunction {
  /** Handles a record of the first stream. */
  abstract processElement1(value: First, context: ProcessContext, out: Collector<Out>): void;
  /** Handles a record of the second stream. */
  abstract processElement2(value: Second, context: ProcessContext, out: Collector<Out>): void;
}

/**
 * A process function for two streams, which share the state and timers of each key.
 *
 * @example
 * ```ts
 * class Unpaid extends KeyedCoProcessFunction<string, { id: string }, { orderId: string }, string> {
 *   private isPaid!: ValueState<boolean>;
 *   override open(): void {
 *     this.isPaid = this.getRuntimeContext().getState(new ValueStateDescriptor('paid', Types.BOOLEAN));
 *   }
 *   processElement1(_order: { id: string }, context: KeyedProcessContext<string>): void {
 *     context.timerService().registerEventTimeTimer(context.timestamp()! + 60_000);
 *   }
 *   processElement2(): void {
 *     this.isPaid.update(true);
 *   }
 *   override onTimer(_time: number, context: OnTimerContext<string>, out: Collector<string>): void {
 *     if (!this.isPaid.value()) out.collect(context.getCurrentKey());
 *     this.isPaid.clear();
 *   }
 * }
 * ```
 * @see docs/joins.md#connect
 */
export abstract class KeyedCoProcessFunction<Key, First, Second, Out> extends RichFunction {
  /** Handles a record of the first stream. */
  abstract processElement1(value: First, context: KeyedProcessContext<Key>, out: Collector<Out>): void;
  /** Handles a record of the second stream. */
  abstract processElement2(value: Second, context: KeyedProcessContext<Key>, out: Collector<Out>): void;

  /** Handles a timer, with the state of the key that set it. */
  onTimer(_time: number, _context: OnTimerContext<Key>, _out: Collector<Out>): void {}
}

/** Turns each pair of a window join into one record. */
export interface JoinFunction<Left, Right, Out> {
  /** Gives the pair's record. */
  join(left: Left, right: Right): Out;
}

/** Turns each pair of a window join into any number of records. */
export interface FlatJoinFunction<Left, Right, Out> {
  /** Emits the pair's records. */
  join(left: Left, right: Right, out: Collector<Out>): void;
}

/** Receives the records that two streams have for one key and window. */
export interface CoGroupFunction<Left, Right, Out> {
  /** Emits, or returns, the window's records. One of the groups may be empty. */
  coGroup(lefts: readonly Left[], rights: readonly Right[], out: Collector<Out>): Results<Out>;
}

/** The context of a pair in an interval join. */
export interface IntervalJoinContext {
  /** The left record's event time. */
  getLeftTimestamp(): number;
  /** The right record's event time. */
  getRightTimestamp(): number;
  /** The later of the two, which is the timestamp of the pair's results. */
  getTimestamp(): number;
  /** Emits to a side output. */
  output<T>(tag: OutputTag<T>, value: T): void;
}

/**
 * Handles the pairs of an interval join.
 *
 * @example
 * ```ts
 * class Delay extends ProcessJoinFunction<object, object, number> {
 *   processElement(_order: object, _payment: object, context: IntervalJoinContext, out: Collector<number>): void {
 *     out.collect(context.getRightTimestamp() - context.getLeftTimestamp());
 *   }
 * }
 * ```
 * @see docs/joins.md#interval-joins
 */
export abstract class ProcessJoinFunction<Left, Right, Out> extends RichFunction {
  /** Handles a pair. */
  abstract processElement(left: Left, right: Right, context: IntervalJoinContext, out: Collector<Out>): void;
}
