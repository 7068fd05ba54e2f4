// The stream classes extend and create one another, so they share a module.
import type { Class } from '../../serializers/core/index.js';
import { type Configuration, type Duration, integer, readValue, toMillis } from '../config/index.js';
import {
  type AsyncMapFunction,
  checkFunction,
  checkMethods,
  checkType,
  type Collector,
  FieldSelector,
  type FilterFunction,
  type FlatMapFunction,
  invalidArgument,
  JobError,
  type KeyedProcessContext,
  type KeyedProcessFunction,
  type KeySelector,
  type KeySpec,
  type MapFunction,
  type OperatorSpec,
  OutputTag,
  PrintSink,
  type ProcessContext,
  type ProcessFunction,
  type ReduceFunction,
  type Results,
  SingleKey,
  type Sink,
  type SinkFunction,
  WatermarkStrategy,
  type WindowAssigner,
} from '../runtime/index.js';
import type { TypeInformation } from '../types/index.js';
import { ConnectedStreams } from './connected-streams.js';
import { DataStreamSink } from './data-stream-sink.js';
import type { ExecuteOptions, StreamExecutionEnvironment } from './environment.js';
import { aggregatorOf, type FieldAt, type FieldPath } from './fields.js';
import { CoGroupedWindows, IntervalJoin, JoinedWindows, type PairedStreams, pairKeys } from './joins.js';
import { ResultIterator } from './result-iterator.js';
import type { Input, Transformation } from './transformation.js';
import { countWindows, timeWindows, WindowedStream } from './windowed-stream.js';

const DEFAULT_CONCURRENCY = 100;

/** Admits a declared type that is wider than the inferred one, or narrower, as a tuple is than an array. */
export type Related<Inferred, Declared> = [Inferred] extends [Declared]
  ? unknown
  : [Declared] extends [Inferred]
    ? unknown
    : never;

/** How `mapAsync` runs its function. */
export interface AsyncMapOptions {
  /** The most calls in progress in each subtask. The default is 100. */
  readonly concurrency?: number;
  /** A call that takes longer fails the job. The default is no limit. */
  readonly timeout?: Duration;
  /** Whether results keep the order of their records, or go out as they are ready. The default is true. */
  readonly ordered?: boolean;
}

/**
 * A stream of records. Its methods add operators to the job; nothing runs before `execute`.
 *
 * @example
 * ```ts
 * const lengths = env.fromElements('to', 'be').map((word) => word.length);
 * ```
 * @see docs/streams.md#operators
 */
export class DataStream<T> {
  /** @internal */
  constructor(
    /** @internal */
    protected readonly environment: StreamExecutionEnvironment,
    private readonly inputs: readonly Input[],
    private readonly key?: KeySpec,
  ) {}

  /**
   * The environment that the stream belongs to.
   *
   * @example
   * ```ts
   * const numbers = env.fromSequence(1, 5);
   * numbers.print();
   * await numbers.getExecutionEnvironment().execute();
   * ```
   */
  getExecutionEnvironment(): StreamExecutionEnvironment {
    return this.environment;
  }

  /**
   * Transforms each record into exactly one new record.
   *
   * @example
   * ```ts
   * const squares = env.fromSequence(1, 5).map((n) => n * n).returns(Types.INT);
   * ```
   * @see docs/streams.md#operators
   */
  map<Out>(fn: ((value: T) => Out) | MapFunction<T, Out>): SingleOutputStreamOperator<Out> {
    return this.transform({ kind: 'map', fn: checkFunction('map', fn, 'map') });
  }

  /**
   * Transforms each record with an async function, and keeps several calls in progress at once.
   *
   * @example
   * ```ts
   * env.fromElements('https://example.com').mapAsync(async (url) => (await fetch(url)).status, { timeout: '5 s' });
   * ```
   * @see docs/streams.md#operators
   */
  mapAsync<Out>(
    fn: ((value: T) => PromiseLike<Out> | Out) | AsyncMapFunction<T, Out>,
    options: AsyncMapOptions = {},
  ): SingleOutputStreamOperator<Out> {
    const { concurrency = DEFAULT_CONCURRENCY, timeout, ordered = true, ...others } = options;
    const [unknown] = Object.keys(others);
    if (unknown !== undefined)
      throw invalidArgument('mapAsync', 'the options concurrency, timeout and ordered', unknown);
    const spec: OperatorSpec = {
      kind: 'asyncMap',
      fn: checkFunction('mapAsync', fn, 'map'),
      concurrency: readValue('mapAsync concurrency', integer(1), concurrency),
      timeout: timeout === undefined ? undefined : toMillis(timeout, 'mapAsync timeout'),
      ordered,
    };
    return this.transform(spec, 'mapAsync');
  }

  /**
   * Keeps the records that pass a type guard.
   *
   * @example
   * ```ts
   * const even = env.fromSequence(1, 9).filter((n) => n % 2 === 0);
   * ```
   */
  filter<Kept extends T>(fn: (value: T) => value is Kept): SingleOutputStreamOperator<Kept>;
  /** Keeps the records for which the function returns true. */
  filter(fn: ((value: T) => unknown) | FilterFunction<T>): SingleOutputStreamOperator<T>;
  filter(fn: object): SingleOutputStreamOperator<T> {
    return this.transform({ kind: 'filter', fn: checkFunction('filter', fn, 'filter') });
  }

  /**
   * Transforms each record into any number of records. The function returns them, or passes them to its collector.
   *
   * @example
   * ```ts
   * const words = env.fromElements('to be').flatMap((line) => line.split(' '));
   * ```
   * @see docs/streams.md#operators
   */
  flatMap<Out>(
    fn: ((value: T, out: Collector<Out>) => Results<Out>) | FlatMapFunction<T, Out>,
  ): SingleOutputStreamOperator<Out> {
    return this.transform({ kind: 'flatMap', fn: checkFunction('flatMap', fn, 'flatMap') });
  }

  /**
   * Works like `flatMap`, and also gives the function the record's timestamp and the side outputs.
   *
   * @example
   * ```ts
   * declare const pages: DataStream<string>;
   * pages.process((page, context) => [`${page} at ${context.timestamp()}`]);
   * ```
   */
  process<Out>(
    fn: ((value: T, context: ProcessContext, out: Collector<Out>) => Results<Out>) | ProcessFunction<T, Out>,
  ): SingleOutputStreamOperator<Out> {
    return this.transform({ kind: 'process', fn: checkFunction('process', fn, 'processElement') });
  }

  /**
   * Gives records their event time, and the stream its watermarks.
   *
   * @example
   * ```ts
   * const strategy = WatermarkStrategy.forBoundedOutOfOrderness('5 s').withTimestampAssigner(({ at }) => at);
   * env.fromElements({ at: new Date(), celsius: 21 }).assignTimestampsAndWatermarks(strategy);
   * ```
   * @see docs/state.md#event-time
   */
  assignTimestampsAndWatermarks(strategy: WatermarkStrategy<T>): SingleOutputStreamOperator<T> {
    if (!(strategy instanceof WatermarkStrategy)) {
      throw invalidArgument('assignTimestampsAndWatermarks', 'a WatermarkStrategy', strategy);
    }
    return this.transform({ kind: 'timestamps', strategy: strategy as WatermarkStrategy<unknown> });
  }

  /**
   * Sends records with equal keys to one subtask. Keys are compared by value.
   * If you give the keys a type, each key is checked against it, and stored keys can migrate.
   *
   * @example
   * ```ts
   * env.fromElements({ word: 'be', count: 1 }).keyBy((record) => record.word).sum('count');
   * ```
   * @see docs/streams.md#keys
   */
  keyBy<Key>(
    selector: ((value: T) => Key) | KeySelector<T, Key>,
    type?: TypeInformation<Key>,
  ): KeyedStream<T, Key>;
  /** Uses a field as the key. The keys have that field's type unless you give another. */
  keyBy<Field extends FieldPath<T>>(
    field: Field,
    type?: TypeInformation<FieldAt<T, Field>>,
  ): KeyedStream<T, FieldAt<T, Field>>;
  keyBy(by: object | PropertyKey, type?: TypeInformation<unknown>): KeyedStream<T, unknown> {
    const isField = typeof by === 'string' || typeof by === 'number';
    const selector = isField ? new FieldSelector(by) : checkFunction('keyBy', by as object, 'getKey');
    return new KeyedStream(this.environment, this.inputs, {
      selector,
      type: type && checkType('keyBy', type),
    });
  }

  /**
   * Groups the whole stream into windows, without keys. The operator runs in one subtask.
   *
   * @example
   * ```ts
   * declare const sales: DataStream<{ cents: number }>;
   * sales.windowAll(TumblingEventTimeWindows.of('1 h')).sum('cents');
   * ```
   * @see docs/state.md#windows
   */
  windowAll(assigner: WindowAssigner): WindowedStream<T, 0> {
    return new WindowedStream(timeWindows(assigner), (spec) => this.transformAll(spec, 'windowAll'));
  }

  /**
   * Works like {@link KeyedStream.countWindow} on the whole stream. The operator runs in one subtask.
   *
   * @example
   * ```ts
   * const batches = env.fromSequence(1, 1000).countWindowAll(100).process((_key, _context, numbers) => [numbers]);
   * ```
   * @see docs/state.md#count-windows
   */
  countWindowAll(size: number, slide?: number): WindowedStream<T, 0> {
    return new WindowedStream(countWindows(size, slide), (spec) => this.transformAll(spec, 'countWindowAll'));
  }

  /**
   * Lets one operator read both streams, each with its own type and method.
   *
   * @example
   * ```ts
   * env.fromElements(1, 2).connect(env.fromElements('three')).map({ map1: (n) => String(n), map2: (word) => word });
   * ```
   * @see docs/joins.md#connect
   */
  connect<Second>(other: DataStream<Second>): ConnectedStreams<T, Second> {
    return new ConnectedStreams(this, this.checkPeer('connect', other));
  }

  /**
   * Pairs the records of two streams that have the same key and are in the same window.
   *
   * @example
   * ```ts
   * declare const rides: DataStream<{ id: number }>, fares: DataStream<{ rideId: number }>;
   * rides
   *   .join(fares)
   *   .where((ride) => ride.id)
   *   .equalTo((fare) => fare.rideId)
   *   .window(TumblingEventTimeWindows.of('1 min'))
   *   .apply((ride, fare) => ({ ride, fare }));
   * ```
   * @see docs/joins.md
   */
  join<Right>(other: DataStream<Right>): PairedStreams<T, Right, JoinedWindows<T, Right>> {
    return pairKeys(this, this.checkPeer('join', other), (...parts) => new JoinedWindows(...parts));
  }

  /**
   * Groups the records of both streams by key and window. The function is called even if one stream has no records there.
   *
   * @example
   * ```ts
   * declare const orders: DataStream<{ id: string }>, payments: DataStream<{ orderId: string }>;
   * const unpaid = orders
   *   .coGroup(payments)
   *   .where('id')
   *   .equalTo('orderId')
   *   .window(TumblingEventTimeWindows.of('1 h'))
   *   .apply((placed, paid) => (paid.length === 0 ? placed : []));
   * ```
   * @see docs/joins.md#window-joins
   */
  coGroup<Right>(other: DataStream<Right>): PairedStreams<T, Right, CoGroupedWindows<T, Right>> {
    return pairKeys(this, this.checkPeer('coGroup', other), (...parts) => new CoGroupedWindows(...parts));
  }

  /**
   * Distributes the records evenly among the next operator's subtasks.
   *
   * @example
   * ```ts
   * env.fromElements('a', 'b', 'c').rebalance().map((word) => word.toUpperCase());
   * ```
   */
  rebalance(): DataStream<T> {
    return new DataStream(
      this.environment,
      this.inputs.map((input) => ({ ...input, rebalanced: true })),
    );
  }

  /**
   * Merges the streams into one. Their records interleave in no particular order.
   *
   * @example
   * ```ts
   * const all = env.fromElements(1, 2).union(env.fromElements(3), env.fromElements(4));
   * ```
   */
  union(...others: readonly DataStream<T>[]): DataStream<T> {
    for (const other of others) this.checkPeer('union', other);
    return new DataStream(
      this.environment,
      [this, ...others].flatMap((stream) => stream.inputs),
    );
  }

  /**
   * Writes each record to standard output, after the label and, if there are several, the subtask's number.
   *
   * @example
   * ```ts
   * env.fromSequence(1, 5).print('numbers');
   * ```
   * @see docs/streams.md#sinks-and-results
   */
  print(label = ''): DataStreamSink {
    return this.sinkTo(new PrintSink(label));
  }

  /**
   * Calls the function, which may be async, with each record.
   *
   * @example
   * ```ts
   * env.fromElements('hello').addSink((body) => fetch('https://example.com/events', { method: 'POST', body }));
   * ```
   * @see docs/streams.md#sinks-and-results
   */
  addSink(fn: ((value: T) => unknown) | SinkFunction<T>): DataStreamSink {
    return new DataStreamSink(
      this.add({ kind: 'sinkFunction', fn: checkFunction('addSink', fn, 'invoke') }, 'sink'),
    );
  }

  /**
   * Writes the records to a sink, such as a `FileSink`.
   *
   * @example
   * ```ts
   * env.fromElements({ price: 2.5 }).sinkTo(FileSink.jsonLines('sales'));
   * ```
   * @see docs/streams.md#sinks-and-results
   */
  sinkTo(sink: Sink<T>): DataStreamSink {
    checkMethods('sinkTo', sink, ['createWriter'], 'a Sink, such as FileSink.jsonLines(directory)');
    return new DataStreamSink(this.add({ kind: 'sink', sink: sink as Sink<unknown> }, sink.name ?? 'sink'));
  }

  /**
   * Starts the job, with any sinks that it has, and gives this stream's records.
   *
   * @example
   * ```ts
   * for await (const n of env.fromSequence(1, 5).executeAndCollect()) console.log(n);
   * ```
   * @see docs/streams.md#sinks-and-results
   */
  executeAndCollect(options?: string | ExecuteOptions): ResultIterator<T> {
    return new ResultIterator(this.environment.submit(options, this.add({ kind: 'pass' }, 'collect')));
  }

  /** @internal */
  protected transform<Out>(
    spec: OperatorSpec,
    name: string = spec.kind,
    settings = {},
  ): SingleOutputStreamOperator<Out> {
    return new SingleOutputStreamOperator(this.environment, Object.assign(this.add(spec, name), settings));
  }

  /** Adds an operator with this stream as its first input. @internal */
  transformWith<Second, Out>(
    second: DataStream<Second>,
    spec: OperatorSpec,
    name: string,
  ): SingleOutputStreamOperator<Out> {
    if ((this.key === undefined) !== (second.key === undefined))
      throw new JobError(`${name}: only one of the two streams is keyed. Call keyBy on both, or on neither.`);
    const inputs = [...this.inputs, ...second.inputs.map((input) => ({ ...input, isSecond: true }))];
    return new DataStream(this.environment, inputs, this.key).transform(spec, name, {
      secondKey: second.key,
    });
  }

  /** @internal */
  protected checkPeer<Stream>(caller: string, other: Stream): Stream {
    if (!(other instanceof DataStream)) throw invalidArgument(caller, 'a DataStream', other);
    if (other.environment === this.environment) return other;
    throw new JobError(`${caller}: the streams belong to different environments.`);
  }

  private transformAll<Out>(spec: OperatorSpec, name: string): SingleOutputStreamOperator<Out> {
    return this.keyBy(new SingleKey()).transform(spec, name, { isSerial: true });
  }

  private add(spec: OperatorSpec, name: string): Transformation {
    return this.environment.pipeline.add(spec, name, this.inputs, this.key);
  }
}

/**
 * The stream that an operator produces. Its methods also configure that operator.
 *
 * @example
 * ```ts
 * env.fromElements('to', 'be').map((word) => word.length).returns(Types.INT).name('length').uid('length').setParallelism(2);
 * ```
 * @see docs/streams.md#operators
 */
export class SingleOutputStreamOperator<T> extends DataStream<T> {
  private readonly settings: DataStreamSink;

  /** @internal */
  constructor(
    environment: StreamExecutionEnvironment,
    /** @internal */
    readonly transformation: Transformation,
    /** A source's output may pass through its watermark strategy. */
    output = transformation,
  ) {
    super(environment, [{ from: output }]);
    this.settings = new DataStreamSink(transformation);
  }

  /** Declares the type of the operator's records, which chooses their serializer. Undeclared records are generic. */
  returns<Declared>(
    type: (TypeInformation<Declared> | Class<Declared>) & Related<T, Declared>,
  ): SingleOutputStreamOperator<Declared> {
    this.transformation.type = checkType<Declared>('returns', type) as TypeInformation<unknown>;
    return this as unknown as SingleOutputStreamOperator<Declared>;
  }

  /** Sets the name that errors and the web view show for the operator. */
  name(name: string): this {
    this.settings.name(name);
    return this;
  }

  /** Sets the id by which a changed job finds this operator's stored state. */
  uid(uid: string): this {
    this.settings.uid(uid);
    return this;
  }

  /** Sets the number of subtasks. -1 means the job's default. */
  setParallelism(parallelism: number): this {
    this.settings.setParallelism(parallelism);
    return this;
  }

  /**
   * Sets the configuration that a rich function receives in `open`.
   *
   * @example
   * ```ts
   * declare const scale: RichMapFunction<number, number>;
   * env.fromSequence(1, 5).map(scale).withParameters(new Configuration({ factor: 3 }));
   * ```
   * @see docs/streams.md#rich-functions
   */
  withParameters(parameters: Configuration): this {
    this.settings.withParameters(parameters);
    return this;
  }

  /**
   * Returns the stream of records that the operator passes to `context.output` with this tag.
   *
   * @example
   * ```ts
   * const large = new OutputTag<number>('large');
   * const small = env.fromSequence(1, 9).process<number>((n, context) => (n > 5 ? context.output(large, n) : [n]));
   * small.getSideOutput(large).print();
   * ```
   */
  getSideOutput<Side>(tag: OutputTag<Side>): DataStream<Side> {
    if (!(tag instanceof OutputTag)) throw invalidArgument('getSideOutput', 'an OutputTag', tag);
    return new DataStream(this.environment, [
      { from: this.transformation, sideOutput: tag as OutputTag<unknown> },
    ]);
  }
}

/**
 * A stream that is partitioned by key. Its next operator can keep state for each key.
 *
 * @example
 * ```ts
 * declare const sales: DataStream<{ shop: string; cents: number }>;
 * const totals = sales.keyBy('shop').sum('cents');
 * ```
 * @see docs/streams.md#keys
 */
export class KeyedStream<T, Key> extends DataStream<T> {
  /**
   * Folds each key's records, and emits the running result after each one.
   *
   * @example
   * ```ts
   * const products = env.fromSequence(1, 9).keyBy((n) => n % 2).reduce((product, n) => product * n);
   * ```
   */
  reduce(fn: ((accumulated: T, value: T) => T) | ReduceFunction<T>): SingleOutputStreamOperator<T> {
    return this.transform({ kind: 'reduce', fn: checkFunction('reduce', fn, 'reduce') });
  }

  /** The running sum of a field. The other fields are those of the key's first record. */
  sum(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('sum', field)).name('sum');
  }

  /**
   * The lowest value of a field so far. The other fields are those of the key's first record.
   *
   * @example
   * ```ts
   * env.fromElements({ shop: 'north', cents: 250 }).keyBy('shop').min('cents');
   * ```
   */
  min(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('min', field)).name('min');
  }

  /**
   * The highest value of a field so far. The other fields are those of the key's first record.
   *
   * @example
   * ```ts
   * env.fromElements({ shop: 'north', cents: 250 }).keyBy('shop').max('cents');
   * ```
   */
  max(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('max', field)).name('max');
  }

  /**
   * The record with the lowest value of the field so far.
   *
   * @example
   * ```ts
   * const cheapest = env.fromElements({ shop: 'north', item: 'tea', cents: 250 }).keyBy('shop').minBy('cents');
   * ```
   */
  minBy(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('minBy', field)).name('minBy');
  }

  /**
   * The record with the highest value of the field so far.
   *
   * @example
   * ```ts
   * const dearest = env.fromElements({ shop: 'north', item: 'tea', cents: 250 }).keyBy('shop').maxBy('cents');
   * ```
   */
  maxBy(field: FieldPath<T>): SingleOutputStreamOperator<T> {
    return this.reduce(aggregatorOf('maxBy', field)).name('maxBy');
  }

  /**
   * Handles each record with its key's state and timers.
   *
   * @example
   * ```ts
   * env.fromElements('to', 'be').keyBy((word) => word.length).process((word, context) => [`${context.getCurrentKey()}: ${word}`]);
   * ```
   * @see docs/state.md#keyed-state-and-timers
   */
  override process<Out>(
    fn:
      | ((value: T, context: KeyedProcessContext<Key>, out: Collector<Out>) => Results<Out>)
      | KeyedProcessFunction<Key, T, Out>
      | ProcessFunction<T, Out>,
  ): SingleOutputStreamOperator<Out> {
    return super.process(fn as ProcessFunction<T, Out>);
  }

  /**
   * Groups each key's records into windows.
   *
   * @example
   * ```ts
   * const words = env.fromElements({ word: 'be', count: 1 });
   * words.keyBy('word').window(TumblingProcessingTimeWindows.of('1 min')).sum('count');
   * ```
   * @see docs/state.md#windows
   */
  window(assigner: WindowAssigner): WindowedStream<T, Key> {
    return new WindowedStream(timeWindows(assigner), (spec) => this.transform(spec));
  }

  /**
   * Groups each key's records by number. After every `slide` records, a window fires with the last `size` records.
   * `slide` defaults to `size`.
   *
   * @example
   * ```ts
   * declare const sales: DataStream<{ shop: string; cents: number }>;
   * const lastTen = sales.keyBy('shop').countWindow(10, 1).sum('cents');
   * ```
   * @see docs/state.md#count-windows
   */
  countWindow(size: number, slide?: number): WindowedStream<T, Key> {
    return new WindowedStream(countWindows(size, slide), (spec) => this.transform(spec));
  }

  /**
   * Pairs the records of two keyed streams that have the same key and are close in event time.
   *
   * @example
   * ```ts
   * declare const rides: DataStream<{ id: number; km: number }>, fares: DataStream<{ rideId: number; cents: number }>;
   * rides
   *   .keyBy('id')
   *   .intervalJoin(fares.keyBy('rideId'))
   *   .between('-2 s', '1 min')
   *   .process((ride, fare) => [fare.cents / ride.km]);
   * ```
   * @see docs/joins.md#interval-joins
   */
  intervalJoin<Right>(other: KeyedStream<Right, Key>): IntervalJoin<T, Right> {
    if (!(other instanceof KeyedStream)) throw invalidArgument('intervalJoin', 'the result of keyBy', other);
    return new IntervalJoin(this, this.checkPeer('intervalJoin', other));
  }
}
