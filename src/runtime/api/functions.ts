import type { Configuration, ExecutionConfig } from '../../config/index.js';
import { JobError } from './job-error.js';
import type { OutputTag } from './output-tag.js';
import type {
  ListState,
  ListStateDescriptor,
  MapState,
  MapStateDescriptor,
  ValueState,
  ValueStateDescriptor,
} from './state-descriptors.js';
import type { TimeWindow } from './window-assigners.js';

/** Takes a function's results. It works only during the call that it was passed to. */
export interface Collector<T> {
  /** Emits a record. */
  collect(value: T): void;
}

/**
 * What a function with a collector may return: its records, or nothing. `false` is nothing, so that
 * `isWanted && out.collect(value)` is a whole function.
 */
export type Results<T> = Iterable<T> | void | false | null;

/** Transforms each record into exactly one new record. */
export interface MapFunction<In, Out> {
  /** Gives the new record. */
  map(value: In): Out;
}

/** Transforms each record into one new record, and may wait for I/O. */
export interface AsyncMapFunction<In, Out> {
  /** Gives the new record. */
  map(value: In): PromiseLike<Out> | Out;
}

/** Decides which records stay. */
export interface FilterFunction<T> {
  /** Whether the record stays. */
  filter(value: T): boolean;
}

/** Transforms each record into any number of records. */
export interface FlatMapFunction<In, Out> {
  /** Emits, or returns, the new records. */
  flatMap(value: In, out: Collector<Out>): void;
}

/** Combines two records into one. */
export interface ReduceFunction<T> {
  /** Gives the combination. It may change and return `accumulated`. */
  reduce(accumulated: T, value: T): T;
}

/** Gives a record's key. */
export interface KeySelector<T, Key> {
  /** The same key for the same record, every time. */
  getKey(value: T): Key;
}

/** Takes each record out of the job. After a restart, it sees the records since the last checkpoint again. */
export interface SinkFunction<T> {
  /** Takes a record. A returned promise holds back the next one. */
  invoke(value: T): unknown;
}

/** Folds a window's records into an accumulator. */
export interface AggregateFunction<In, Accumulator, Out> {
  /** Gives the accumulator of an empty window. */
  createAccumulator(): Accumulator;
  /** Gives the accumulator with one more record. It may change and return the one that it got. */
  add(value: In, accumulator: Accumulator): Accumulator;
  /** Gives the window's result. */
  getResult(accumulator: Accumulator): Out;
  /** Joins the accumulators of two sessions, the earlier first. Only session windows need it. */
  merge?(first: Accumulator, second: Accumulator): Accumulator;
}

/** A sum over all subtasks, which the job's result reports. It is checkpointed, so a restart counts nothing twice. */
export interface LongCounter {
  /** Adds to the sum; one by default. */
  add(amount?: number): void;
}

/** What a rich function knows about its subtask. */
export interface RuntimeContext {
  /** Aborted when the job stops. Pass it to `fetch` and the like. */
  readonly signal: AbortSignal;
  /** The job's configuration, with its global parameters. */
  getExecutionConfig(): ExecutionConfig;
  /** The global job parameters, as their `toMap()` gives them. */
  getGlobalJobParameters(): Map<string, string>;
  /** The operator's name. */
  getTaskName(): string;
  /** This subtask, from 0. */
  getIndexOfThisSubtask(): number;
  /** The operator's parallelism. */
  getNumberOfParallelSubtasks(): number;
  /** The number of key groups. */
  getMaxNumberOfParallelSubtasks(): number;
  /** 0 in the first run, and one more after each restart. */
  getAttemptNumber(): number;
  /** The counter of that name. */
  getLongCounter(name: string): LongCounter;
  /** Declares a value for each key. Call it in `open`, on a keyed stream. */
  getState<T>(descriptor: ValueStateDescriptor<T>): ValueState<T>;
  /** Declares a list for each key. Call it in `open`, on a keyed stream. */
  getListState<T>(descriptor: ListStateDescriptor<T>): ListState<T>;
  /** Declares a map for each key. Call it in `open`, on a keyed stream. */
  getMapState<K, V>(descriptor: MapStateDescriptor<K, V>): MapState<K, V>;
}

const runtimeContexts = new WeakMap<object, RuntimeContext>();

export function setRuntimeContext(fn: object, context: RuntimeContext): void {
  runtimeContexts.set(fn, context);
}

/**
 * A function object with `open`, `close` and a runtime context. Each subtask works on its own copy of the object.
 *
 * @example
 * ```ts
 * class Log extends RichFunction {
 *   private file!: number;
 *   override open(): void {
 *     this.file = fs.openSync(`part-${this.getRuntimeContext().getIndexOfThisSubtask()}.log`, 'a');
 *   }
 *   invoke(line: string): void {
 *     fs.writeSync(this.file, `${line}\n`);
 *   }
 *   override close(): void {
 *     fs.closeSync(this.file);
 *   }
 * }
 * ```
 * @see docs/streams.md#rich-functions
 */
export abstract class RichFunction {
  /** Runs on the worker before the first record. It gets the operator's `withParameters` configuration. */
  open(_parameters: Configuration): void | Promise<void> {}

  /** Runs after the last record, and also when the job fails or is cancelled. */
  close(): void | Promise<void> {}

  /** Returns the subtask's context, which gives keyed state and counters. Call it in `open` or later. */
  getRuntimeContext(): RuntimeContext {
    const context = runtimeContexts.get(this);
    if (context !== undefined) return context;
    throw new JobError(
      'There is no runtime context before the job runs. Call getRuntimeContext() in open() or later.',
    );
  }
}

/**
 * A `MapFunction` with `open`, `close` and a runtime context.
 *
 * @example
 * ```ts
 * class Tag extends RichMapFunction<string, string> {
 *   map(word: string): string {
 *     return `${word} from subtask ${this.getRuntimeContext().getIndexOfThisSubtask()}`;
 *   }
 * }
 * ```
 * @see docs/streams.md#rich-functions
 */
export abstract class RichMapFunction<In, Out> extends RichFunction implements MapFunction<In, Out> {
  /** Gives the new record. */
  abstract map(value: In): Out;
}

/**
 * An `AsyncMapFunction` with `open`, `close` and a runtime context.
 *
 * @example
 * ```ts
 * class Status extends RichAsyncMapFunction<string, number> {
 *   async map(url: string): Promise<number> {
 *     return (await fetch(url, { signal: this.getRuntimeContext().signal })).status;
 *   }
 * }
 * ```
 * @see docs/streams.md#rich-functions
 */
export abstract class RichAsyncMapFunction<In, Out>
  extends RichFunction
  implements AsyncMapFunction<In, Out>
{
  /** Gives the new record. */
  abstract map(value: In): PromiseLike<Out> | Out;
}

/**
 * A `FilterFunction` with `open`, `close` and a runtime context.
 *
 * @example
 * ```ts
 * class NotEmpty extends RichFilterFunction<string> {
 *   filter(line: string): boolean {
 *     if (line === '') this.getRuntimeContext().getLongCounter('empty lines').add();
 *     return line !== '';
 *   }
 * }
 * ```
 * @see docs/streams.md#rich-functions
 */
export abstract class RichFilterFunction<T> extends RichFunction implements FilterFunction<T> {
  /** Whether the record stays. */
  abstract filter(value: T): boolean;
}

/**
 * A `FlatMapFunction` with `open`, `close` and a runtime context.
 *
 * @example
 * ```ts
 * class Words extends RichFlatMapFunction<string, string> {
 *   flatMap(line: string, out: Collector<string>): void {
 *     this.getRuntimeContext().getLongCounter('lines').add();
 *     for (const word of line.split(' ')) out.collect(word);
 *   }
 * }
 * ```
 * @see docs/streams.md#rich-functions
 */
export abstract class RichFlatMapFunction<In, Out> extends RichFunction implements FlatMapFunction<In, Out> {
  /** Emits the new records. */
  abstract flatMap(value: In, out: Collector<Out>): void;
}

/**
 * A `ReduceFunction` with `open`, `close` and a runtime context.
 *
 * @example
 * ```ts
 * class Sum extends RichReduceFunction<number> {
 *   reduce(total: number, amount: number): number {
 *     this.getRuntimeContext().getLongCounter('additions').add();
 *     return total + amount;
 *   }
 * }
 * ```
 * @see docs/streams.md#rich-functions
 */
export abstract class RichReduceFunction<T> extends RichFunction implements ReduceFunction<T> {
  /** Gives the combination. It may change and return `accumulated`. */
  abstract reduce(accumulated: T, value: T): T;
}

/**
 * A `SinkFunction` with `open`, `close` and a runtime context.
 *
 * @example
 * ```ts
 * class Post extends RichSinkFunction<string> {
 *   async invoke(body: string): Promise<void> {
 *     await fetch('https://example.com/events', { method: 'POST', body, signal: this.getRuntimeContext().signal });
 *   }
 * }
 * ```
 * @see docs/streams.md#rich-functions
 */
export abstract class RichSinkFunction<T> extends RichFunction implements SinkFunction<T> {
  /** Takes a record. A returned promise holds back the next one. */
  abstract invoke(value: T): unknown;
}

/** The clock that a timer follows. */
export type TimeDomain = 'EVENT_TIME' | 'PROCESSING_TIME';

/** Clocks, and timers for the current key. A key has at most one timer for each time and clock. */
export interface TimerService {
  /** The wall clock, in milliseconds. */
  currentProcessingTime(): number;
  /** `-Infinity` before the first watermark, and `Infinity` once the input has ended. */
  currentWatermark(): number;
  /** Calls `onTimer` when the watermark reaches the time. */
  registerEventTimeTimer(time: number): void;
  /** Calls `onTimer` when the wall clock passes the time, or when the input ends. */
  registerProcessingTimeTimer(time: number): void;
  /** Removes the timer, if there is one. */
  deleteEventTimeTimer(time: number): void;
  /** Removes the timer, if there is one. */
  deleteProcessingTimeTimer(time: number): void;
}

/** What a process function can do besides emitting. */
export interface ProcessContext {
  /** The event time of the record or timer; undefined in a stream without timestamps. */
  timestamp(): number | undefined;
  /** Clocks and timers. Timers need a keyed stream. */
  timerService(): TimerService;
  /** Emits to a side output. */
  output<T>(tag: OutputTag<T>, value: T): void;
}

/** A `ProcessContext` on a keyed stream. */
export interface KeyedProcessContext<Key> extends ProcessContext {
  /** The key of the record or timer. */
  getCurrentKey(): Key;
}

/** The context of a timer. */
export interface OnTimerContext<Key> extends KeyedProcessContext<Key> {
  /** The clock that fired it. */
  timeDomain(): TimeDomain;
}

/**
 * A flat map function that also has access to time and side outputs.
 *
 * @example
 * ```ts
 * class Stamp extends ProcessFunction<string, string> {
 *   processElement(word: string, context: ProcessContext, out: Collector<string>): void {
 *     out.collect(`${word} at ${context.timestamp()}`);
 *   }
 * }
 * ```
 * @see docs/streams.md#operators
 */
export abstract class ProcessFunction<In, Out> extends RichFunction {
  /** Handles a record. */
  abstract processElement(value: In, context: ProcessContext, out: Collector<Out>): void;
}

/**
 * A process function with state and timers for each key.
 *
 * @example
 * ```ts
 * class FirstOnly extends KeyedProcessFunction<string, string, string> {
 *   private seen!: ValueState<boolean>;
 *   override open(): void {
 *     this.seen = this.getRuntimeContext().getState(new ValueStateDescriptor('seen', Types.BOOLEAN));
 *   }
 *   processElement(word: string, _context: unknown, out: Collector<string>): void {
 *     if (!this.seen.value()) out.collect(word);
 *     this.seen.update(true);
 *   }
 * }
 * ```
 * @see docs/state.md#keyed-state-and-timers
 */
export abstract class KeyedProcessFunction<Key, In, Out> extends RichFunction {
  /** Handles a record. */
  abstract processElement(value: In, context: KeyedProcessContext<Key>, out: Collector<Out>): void;

  /**
   * Handles a timer, with the state of the key that set it.
   *
   * @example
   * ```ts
   * class Reminder extends KeyedProcessFunction<string, string, string> {
   *   processElement(_user: string, context: KeyedProcessContext<string>): void {
   *     context.timerService().registerProcessingTimeTimer(Date.now() + 60_000);
   *   }
   *   override onTimer(_time: number, context: OnTimerContext<string>, out: Collector<string>): void {
   *     out.collect(`Remind ${context.getCurrentKey()}`);
   *   }
   * }
   * ```
   */
  onTimer(_time: number, _context: OnTimerContext<Key>, _out: Collector<Out>): void {}
}

/** The context of a window that fires. */
export interface WindowContext {
  /** The window. */
  window(): TimeWindow;
  /** The wall clock, in milliseconds. */
  currentProcessingTime(): number;
  /** `Infinity` once the input has ended. */
  currentWatermark(): number;
  /** Emits to a side output. */
  output<T>(tag: OutputTag<T>, value: T): void;
}

/**
 * Receives all the records of a window when the window fires.
 *
 * @example
 * ```ts
 * class Count extends ProcessWindowFunction<string, string, string> {
 *   process(key: string, context: WindowContext, words: readonly string[], out: Collector<string>): void {
 *     out.collect(`${key}: ${words.length} before ${context.window().end}`);
 *   }
 * }
 * ```
 * @see docs/state.md#windows
 */
export abstract class ProcessWindowFunction<In, Out, Key> extends RichFunction {
  /** Handles a window. After `reduce` or `aggregate`, the one element is their result. */
  abstract process(key: Key, context: WindowContext, elements: readonly In[], out: Collector<Out>): void;
}
