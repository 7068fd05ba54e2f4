import type { Class } from '../../serializers/core/index.js';
import {
  type ConfigurationSource,
  type Duration,
  ExecutionConfig,
  type ExecutionMode,
  type RestartStrategy,
  toMillis,
} from '../config/index.js';
import {
  checkMethods,
  checkText,
  checkType,
  CollectionSource,
  invalidArgument,
  IterableSource,
  type Job,
  JobError,
  SequenceSource,
  type Source,
  type WatermarkStrategy,
} from '../runtime/index.js';
import { execute } from './executors.js';
import type { TypeInformation } from '../types/index.js';
import { defaultParallelism } from './build-graph.js';
import { buildJob } from './build-job.js';
import { SingleOutputStreamOperator } from './data-stream.js';
import { inferType } from './infer-type.js';
import { cancellationOf, JobClient } from './job-client.js';
import type { JobExecutionResult } from './job-execution-result.js';
import { intercepted, jobHooks } from './job-hooks.js';
import { isSink, Pipeline, type Transformation } from './transformation.js';

const DEFAULT_JOB_NAME = 'drey job';

/** How a job is started. */
export interface ExecuteOptions {
  /** The job's name. The default is `pipeline.name`. */
  readonly jobName?: string;
  /** Cancels the job. */
  readonly signal?: AbortSignal;
}

/** The options of `fromAsyncIterable`. */
export interface IterableOptions {
  /** Whether it ends, as `BATCH` mode requires. The default is false. */
  readonly bounded?: boolean;
}

/**
 * Builds and starts jobs.
 *
 * @example
 * ```ts
 * const env = StreamExecutionEnvironment.getExecutionEnvironment();
 * env.fromSequence(1, 5).map((n) => n * n).print();
 * await env.execute();
 * ```
 * @see docs/streams.md
 */
export class StreamExecutionEnvironment {
  /** @internal */
  readonly pipeline = new Pipeline();
  private readonly config = new ExecutionConfig(jobHooks.defaults);
  private readonly workerSetup: (() => unknown)[] = [];

  private constructor(configuration: ConfigurationSource = {}) {
    this.config.configure(configuration);
  }

  /**
   * A new environment, configured with Flink's keys. Under `drey run`, the command line supplies defaults.
   *
   * @example
   * ```ts
   * const env = StreamExecutionEnvironment.getExecutionEnvironment({ 'parallelism.default': 2 });
   * ```
   * @see docs/configuration.md
   */
  static getExecutionEnvironment(configuration?: ConfigurationSource): StreamExecutionEnvironment {
    return new StreamExecutionEnvironment(configuration);
  }

  /**
   * A new environment whose jobs run in this process, even if the configuration names a cluster.
   *
   * @example
   * ```ts
   * const env = StreamExecutionEnvironment.createLocalEnvironment(2);
   * ```
   */
  static createLocalEnvironment(
    parallelism?: number,
    configuration?: ConfigurationSource,
  ): StreamExecutionEnvironment {
    const environment = new StreamExecutionEnvironment(configuration);
    if (environment.config.getOption('execution.target') === 'remote')
      environment.configure({ 'execution.target': 'local' });
    return parallelism === undefined ? environment : environment.setParallelism(parallelism);
  }

  /**
   * A new environment whose jobs run on the Flink cluster with that REST address.
   *
   * @example
   * ```ts
   * const env = StreamExecutionEnvironment.createRemoteEnvironment('127.0.0.1', 8081);
   * ```
   * @see docs/cluster.md
   */
  static createRemoteEnvironment(
    host: string,
    port: number,
    configuration?: ConfigurationSource,
  ): StreamExecutionEnvironment {
    const remote = { 'execution.target': 'remote', 'rest.address': host, 'rest.port': port };
    return new StreamExecutionEnvironment(configuration).configure(remote);
  }

  /**
   * Returns the configuration of this environment. Changing it does not affect a job that has already started.
   *
   * @example
   * ```ts
   * env.getConfig().enableObjectReuse();
   * ```
   * @see docs/configuration.md
   */
  getConfig(): ExecutionConfig {
    return this.config;
  }

  /** Sets options by Flink's keys. */
  configure(configuration: ConfigurationSource): this {
    this.config.configure(configuration);
    return this;
  }

  /** Returns the default parallelism of operators. Unless it is set, that is the number of cores. */
  getParallelism(): number {
    return defaultParallelism(this.config);
  }

  /**
   * Sets the default parallelism of operators.
   *
   * @example
   * ```ts
   * env.setParallelism(4).getParallelism(); // 4
   * ```
   */
  setParallelism(parallelism: number): this {
    this.config.setParallelism(parallelism);
    return this;
  }

  /** Returns the number of key groups, or -1 if drey derives it from the parallelism. */
  getMaxParallelism(): number {
    return this.config.getMaxParallelism();
  }

  /**
   * Sets the number of key groups, which no operator's parallelism may exceed.
   *
   * @example
   * ```ts
   * env.setMaxParallelism(256).getMaxParallelism(); // 256
   * ```
   * @see docs/streams.md#keys
   */
  setMaxParallelism(maxParallelism: number): this {
    this.config.setMaxParallelism(maxParallelism);
    return this;
  }

  /**
   * Sets whether stages run together or one after another.
   *
   * @example
   * ```ts
   * env.setRuntimeMode('BATCH');
   * ```
   * @see docs/configuration.md
   */
  setRuntimeMode(mode: ExecutionMode): this {
    this.config.setExecutionMode(mode);
    return this;
  }

  /**
   * Sets what happens after a failure.
   *
   * @example
   * ```ts
   * env.setRestartStrategy(RestartStrategies.fixedDelayRestart(3, '10 s'));
   * ```
   * @see docs/streams.md#failure-and-cancellation
   */
  setRestartStrategy(strategy: RestartStrategy): this {
    this.config.setRestartStrategy(strategy);
    return this;
  }

  /**
   * Takes checkpoints, with this interval between them. They are kept in memory unless `execution.checkpointing.dir`
   * is set.
   *
   * @example
   * ```ts
   * env.configure({ 'execution.checkpointing.dir': 'checkpoints' }).enableCheckpointing('10 s');
   * ```
   * @see docs/state.md#checkpoints
   */
  enableCheckpointing(interval: Duration): this {
    this.config.setOption('execution.checkpointing.interval', interval);
    return this;
  }

  /**
   * Runs the function on each worker before any operator starts. Use it to configure libraries. It may be async.
   *
   * @example
   * ```ts
   * env.addWorkerSetup(() => z.config(z.locales.fr()));
   * ```
   * @see docs/closures.md#configuring-libraries
   */
  addWorkerSetup(setUp: () => unknown): this {
    if (typeof setUp !== 'function') throw invalidArgument('addWorkerSetup', 'a function', setUp);
    this.workerSetup.push(setUp);
    return this;
  }

  /**
   * Creates a stream of the elements, which one subtask reads. If they all have the same primitive type or decorated
   * class, the type may be left out.
   *
   * @example
   * ```ts
   * const numbers = env.fromCollection([1, 2, 3], Types.INT);
   * ```
   * @see docs/streams.md#sources
   */
  fromCollection<T>(
    elements: Iterable<T>,
    type?: TypeInformation<T> | Class<T>,
  ): SingleOutputStreamOperator<T> {
    if (typeof elements !== 'object' || !isIterable(elements, Symbol.iterator)) {
      throw invalidArgument('fromCollection', 'an array or another iterable', elements);
    }
    const list = [...elements];
    return this.fromSource(
      new CollectionSource(list, type === undefined ? inferType(list) : checkType('fromCollection', type)),
    );
  }

  /**
   * Creates a stream of its arguments, as `fromCollection` does of an array.
   *
   * @example
   * ```ts
   * const lines = env.fromElements('to be or', 'not to be');
   * ```
   * @see docs/streams.md#sources
   */
  fromElements<T>(...elements: T[]): SingleOutputStreamOperator<T> {
    return this.fromCollection(elements);
  }

  /** The integers from `from` to `to`, both included. Each subtask counts through a block of them. */
  fromSequence(from: number, to: number): SingleOutputStreamOperator<number> {
    return this.fromSource(new SequenceSource(from, to, 'blocks'));
  }

  /**
   * The integers from `from` to `to`, both included. Subtasks take them in turn.
   *
   * @example
   * ```ts
   * const numbers = env.generateSequence(1, 1000);
   * ```
   * @see docs/streams.md#sources
   */
  generateSequence(from: number, to: number): SingleOutputStreamOperator<number> {
    return this.fromSource(new SequenceSource(from, to, 'strides'));
  }

  /**
   * Creates a stream of what the iterable yields. It is read on this thread, no faster than the job can process it.
   * The job cannot restart after a failure.
   *
   * @example
   * ```ts
   * const chunks = env.fromAsyncIterable<string>(fs.createReadStream('notes.txt', 'utf8'), Types.STRING, { bounded: true });
   * ```
   * @see docs/streams.md#sources
   */
  fromAsyncIterable<T>(
    iterable: AsyncIterable<T> | Iterable<T>,
    type?: TypeInformation<T> | Class<T>,
    { bounded = false }: IterableOptions = {},
  ): SingleOutputStreamOperator<T> {
    if (
      typeof iterable !== 'object' ||
      !(isIterable(iterable, Symbol.asyncIterator) || isIterable(iterable, Symbol.iterator))
    ) {
      throw invalidArgument(
        'fromAsyncIterable',
        'an async iterable, such as a stream or what a generator returns',
        iterable,
      );
    }
    return this.fromSource(
      new IterableSource(iterable, type && checkType('fromAsyncIterable', type), bounded),
    );
  }

  /**
   * Creates a stream of the records of a source, such as a `FileSource`. With a strategy, each split has a watermark
   * of its own.
   *
   * @example
   * ```ts
   * const lines = env.fromSource(FileSource.text('logs'));
   * ```
   * @see docs/streams.md#sources
   */
  fromSource<T>(
    source: Source<T>,
    watermarks?: WatermarkStrategy<T>,
    name?: string,
  ): SingleOutputStreamOperator<T> {
    checkMethods('fromSource', source, ['createSplits', 'read'], 'a Source, such as FileSource.text(path)');
    if (typeof source.bounded !== 'boolean')
      throw invalidArgument('fromSource', 'true or false as bounded', source.bounded);
    checkCallbacks(source);
    const spec = { kind: 'source', source: source as Source<unknown> } as const;
    const transformation = this.pipeline.add(
      spec,
      checkText('fromSource', name ?? source.name ?? 'source'),
      [],
    );
    transformation.type = source.type as TypeInformation<unknown> | undefined;
    transformation.isSerial = source.onCallerThread;
    if (
      watermarks?.timestampAssigner === undefined &&
      (watermarks?.outOfOrderness ?? Infinity) === Infinity
    ) {
      return new SingleOutputStreamOperator(this, transformation);
    }
    const timed = new SingleOutputStreamOperator<T>(this, transformation).assignTimestampsAndWatermarks(
      watermarks!,
    );
    return new SingleOutputStreamOperator(this, transformation, timed.transformation);
  }

  /**
   * Runs the operators added since the last job, and waits for their end. It rejects with the error that failed the job.
   *
   * @example
   * ```ts
   * env.fromElements(1, 2).print();
   * await env.execute('Numbers');
   * ```
   * @see docs/streams.md#sinks-and-results
   */
  async execute(options?: string | ExecuteOptions, more?: ExecuteOptions): Promise<JobExecutionResult> {
    return (await this.executeAsync(options, more)).getJobExecutionResult();
  }

  /**
   * Starts the operators added since the last job.
   *
   * @example
   * ```ts
   * env.fromSequence(1, 1e9).print();
   * const client = await env.executeAsync('Numbers');
   * await client.cancel();
   * ```
   * @see docs/streams.md#sinks-and-results
   */
  executeAsync(options?: string | ExecuteOptions, more?: ExecuteOptions): Promise<JobClient> {
    return this.submit({ ...optionsOf(options), ...more });
  }

  /** The job that `execute` would run. @internal */
  plan(
    transformations = this.pipeline.select(() => true),
    jobName?: string,
    collected?: Transformation,
  ): Job {
    const config = this.config.clone();
    const name = jobName ?? config.getOption('pipeline.name') ?? DEFAULT_JOB_NAME;
    return buildJob({ name, config, workerSetup: [...this.workerSetup], transformations, collected });
  }

  /** @internal */
  async submit(options: string | ExecuteOptions | undefined, collected?: Transformation): Promise<JobClient> {
    const { jobName, signal } = optionsOf(options);
    // Other streams that end nowhere are left for a job of their own.
    const transformations = this.pipeline.select(
      (each) => collected === undefined || each === collected || isSink(each),
    );
    this.pipeline.remove(transformations);
    const job = this.plan(transformations, jobName, collected);
    if (signal?.aborted) throw cancellationOf(job.name, signal);
    const running = await intercepted(execute)({ ...job, startSignal: signal }).catch((error: unknown) => {
      throw signal?.aborted && error === signal.reason ? cancellationOf(job.name, signal) : error;
    });
    return new JobClient(job, running, signal);
  }
}

function checkCallbacks({ discovery, checkpointCompleted, bounded, onCallerThread }: Source<unknown>): void {
  if (onCallerThread && (discovery ?? checkpointCompleted) !== undefined) {
    throw new JobError(
      'fromSource: discovery and checkpointCompleted run in subtasks, so the source cannot be onCallerThread.',
    );
  }
  if (discovery === undefined) return;
  checkMethods('fromSource', discovery, ['idOf', 'discover'], 'a discovery with idOf and discover');
  toMillis(discovery.interval, 'discovery.interval');
  if (bounded) throw invalidArgument('fromSource', 'false as bounded, since there is a discovery', bounded);
}

function optionsOf(options: string | ExecuteOptions = {}): ExecuteOptions {
  if (typeof options === 'string') return { jobName: options };
  if (options instanceof AbortSignal) return { signal: options };
  if (typeof options === 'object' && options !== null) return options;
  throw invalidArgument('execute', "the job's name, or options", options);
}

function isIterable(value: object | null, protocol: symbol): boolean {
  return value !== null && protocol in value;
}
