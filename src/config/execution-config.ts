import type { Class } from '../../serializers/core/index.js';
import { type ClassNameOptions, classOf, resolve } from '../../serializers/model/index.js';
import { Configuration, type ConfigurationSource } from './configuration.js';
import { type Duration, toMillis } from './duration.js';
import type { GlobalJobParameters } from './global-job-parameters.js';
import type { ClosureCleanerLevel, ExecutionMode } from './modes.js';
import { type OptionKey, OPTIONS, type OptionValue, readOption } from './options.js';
import {
  buildStrategy,
  checkStrategy,
  RestartStrategies,
  type RestartStrategy,
} from './restart-strategies.js';
import {
  checkNames,
  checkSerializer,
  type RegisteredDescription,
  type SerializerSettings,
  type SerializerSource,
} from './serializer-settings.js';
import { readSettings } from './settings.js';
import { integer, readValue, unexpectedValue } from './value-types.js';

/** Flink's PARALLELISM_UNKNOWN, which leaves the parallelism as it is. */
const KEEP_PARALLELISM = -2;

/**
 * How a job runs and which serializers carry its records. Setters check their values, and can be chained.
 *
 * @example
 * ```ts
 * const config = new ExecutionConfig().enableForceAvro();
 * const points = Types.POJO('Point', { x: Types.INT }).createCodec({ config });
 * ```
 * @see docs/configuration.md
 */
export class ExecutionConfig {
  private options = new Map<OptionKey, unknown>();
  private otherOptions = new Map<string, string>();
  private parameters: GlobalJobParameters = new Configuration();
  private restartStrategy: RestartStrategy | undefined = undefined;
  private retries = -1;
  private retryDelay = 10_000;
  private kryoTypes = new Set<Class>();
  private pojoTypes = new Set<Class>();
  private knownClasses = new Set<Class>();
  private classNames = new Map<Class, ClassNameOptions>();
  private descriptions = new Map<Class, RegisteredDescription>();
  private typeSerializers = new Map<Class, SerializerSource>();
  private defaultSerializers = new Map<Class, SerializerSource>();

  /** Starts from the defaults, and then from `configuration` if there is one. */
  constructor(configuration?: ConfigurationSource) {
    if (configuration !== undefined) this.configure(configuration);
  }

  /**
   * Sets options by Flink's keys. Options that it does not mention stay as they are.
   *
   * @example
   * ```ts
   * env.getConfig().configure({ 'parallelism.default': 4, 'pipeline.object-reuse': true });
   * ```
   */
  configure(configuration: ConfigurationSource): this {
    const { options, parameters, others } = readSettings(configuration);
    for (const [key, value] of options) this.options.set(key, value);
    for (const [key, text] of others) this.otherOptions.set(key, text);
    if (parameters.keySet().size > 0) this.parameters = parameters;
    if (options.has('restart-strategy.type')) {
      this.restartStrategy = undefined;
      this.retries = -1;
    }
    return this;
  }

  /** How many subtasks run each operator, unless the operator says otherwise. */
  getParallelism(): number {
    return this.getOption('parallelism.default');
  }

  /**
   * Sets how many subtasks run each operator: 1 or more, or -1 for the environment's default.
   *
   * @example
   * ```ts
   * new ExecutionConfig().setParallelism(4).getParallelism(); // 4
   * ```
   */
  setParallelism(parallelism: number): this {
    return parallelism === KEEP_PARALLELISM ? this : this.setOption('parallelism.default', parallelism);
  }

  /** The number of key groups, or -1 if it is derived from the parallelism. */
  getMaxParallelism(): number {
    return this.getOption('pipeline.max-parallelism');
  }

  /**
   * Sets the number of key groups, from 1 to 32768. Parallelism cannot exceed it, now or after a restore.
   *
   * @example
   * ```ts
   * new ExecutionConfig().setMaxParallelism(512).getMaxParallelism(); // 512
   * ```
   */
  setMaxParallelism(maxParallelism: number): this {
    return this.setOption('pipeline.max-parallelism', maxParallelism);
  }

  /** Whether records stream between stages, or each stage finishes first. */
  getExecutionMode(): ExecutionMode {
    return this.getOption('execution.runtime-mode');
  }

  /**
   * Sets whether records stream between stages, or each stage finishes first.
   *
   * @example
   * ```ts
   * new ExecutionConfig().setExecutionMode('BATCH').getExecutionMode(); // 'BATCH'
   * ```
   */
  setExecutionMode(mode: ExecutionMode): this {
    return this.setOption('execution.runtime-mode', mode);
  }

  /** The closure cleaner's level, which decides how many captured variables are sent to the workers with a function. */
  getClosureCleanerLevel(): ClosureCleanerLevel {
    return this.getOption('pipeline.closure-cleaner-level');
  }

  /**
   * Sets the closure cleaner's level, which decides how many captured variables are sent to the workers with a
   * function.
   *
   * @example
   * ```ts
   * new ExecutionConfig().setClosureCleanerLevel('TOP_LEVEL').getClosureCleanerLevel(); // 'TOP_LEVEL'
   * ```
   * @see docs/closures.md
   */
  setClosureCleanerLevel(level: ClosureCleanerLevel): this {
    return this.setOption('pipeline.closure-cleaner-level', level);
  }

  /**
   * Sets the closure cleaner to `RECURSIVE`, the default.
   *
   * @example
   * ```ts
   * const config = new ExecutionConfig().disableClosureCleaner();
   * config.enableClosureCleaner().isClosureCleanerEnabled(); // true
   * ```
   * @see docs/closures.md
   */
  enableClosureCleaner(): this {
    return this.setClosureCleanerLevel('RECURSIVE');
  }

  /** Sets the closure cleaner to `NONE`. */
  disableClosureCleaner(): this {
    return this.setClosureCleanerLevel('NONE');
  }

  /** Whether the closure cleaner's level is above `NONE`. */
  isClosureCleanerEnabled(): boolean {
    return this.getClosureCleanerLevel() !== 'NONE';
  }

  /**
   * Skips the copies between operators and decodes into reused instances. Functions must not keep their input.
   *
   * @example
   * ```ts
   * const config = new ExecutionConfig().enableObjectReuse();
   * config.disableObjectReuse().isObjectReuseEnabled(); // false
   * ```
   */
  enableObjectReuse(): this {
    return this.setOption('pipeline.object-reuse', true);
  }

  /** Gives each operator its own copy of each record. The default. */
  disableObjectReuse(): this {
    return this.setOption('pipeline.object-reuse', false);
  }

  /** Whether operators may share and reuse record instances. */
  isObjectReuseEnabled(): boolean {
    return this.getOption('pipeline.object-reuse');
  }

  /** The job's parameters, as an instance of the class that was set. An empty {@link Configuration} by default. */
  getGlobalJobParameters(): GlobalJobParameters {
    return this.parameters;
  }

  /**
   * Sets parameters that every rich function can read.
   *
   * @example
   * ```ts
   * const config = new ExecutionConfig().setGlobalJobParameters(ParameterTool.fromArgs(['--limit', '16']));
   * config.getGlobalJobParameters().toMap().get('limit'); // '16'
   * ```
   * @see docs/configuration.md#parameters
   */
  setGlobalJobParameters(parameters: GlobalJobParameters): this {
    if (typeof parameters?.toMap !== 'function') {
      const expected = 'a Configuration, a ParameterTool or a subclass of GlobalJobParameters';
      throw unexpectedValue('setGlobalJobParameters', expected, parameters);
    }
    this.parameters = parameters;
    return this;
  }

  /**
   * The strategy in force: the one that was set, else the execution retries, else the `restart-strategy` keys.
   * With none of those, it is exponential delay if checkpointing is on, and no restart otherwise.
   */
  getRestartStrategy(): RestartStrategy {
    if (this.restartStrategy !== undefined) return this.restartStrategy;
    if (this.retries === 0) return RestartStrategies.noRestart();
    if (this.retries > 0) return RestartStrategies.fixedDelayRestart(this.retries, this.retryDelay);
    const byDefault = this.hasOption('execution.checkpointing.interval') ? 'exponential-delay' : 'none';
    return buildStrategy(this.getOption('restart-strategy.type') ?? byDefault, (key) => this.getOption(key));
  }

  /**
   * Sets what the job does after a failure. {@link RestartStrategies} makes the strategies.
   *
   * @example
   * ```ts
   * const config = new ExecutionConfig().setRestartStrategy(RestartStrategies.fixedDelayRestart(3, '10 s'));
   * config.getRestartStrategy().type; // 'fixed-delay'
   * ```
   * @see docs/configuration.md#restarts
   */
  setRestartStrategy(strategy: RestartStrategy): this {
    this.restartStrategy = checkStrategy({ ...strategy });
    return this;
  }

  /**
   * How often a failed job is run again, or -1 if the restart strategy decides.
   * @deprecated Use {@link getRestartStrategy}.
   */
  getNumberOfExecutionRetries(): number {
    return this.retries;
  }

  /**
   * Sets how often a failed job is run again: 0 for never, or -1 for the configured restart strategy.
   * @deprecated Use {@link setRestartStrategy} with `RestartStrategies.fixedDelayRestart`.
   * @example
   * ```ts
   * const config = new ExecutionConfig().setNumberOfExecutionRetries(3).setExecutionRetryDelay('5 s');
   * [config.getNumberOfExecutionRetries(), config.getExecutionRetryDelay()]; // [3, 5000]
   * ```
   */
  setNumberOfExecutionRetries(retries: number): this {
    this.retries = readValue('setNumberOfExecutionRetries', integer(-1), retries);
    return this;
  }

  /**
   * The milliseconds before each execution retry.
   * @deprecated Use {@link getRestartStrategy}.
   */
  getExecutionRetryDelay(): number {
    return this.retryDelay;
  }

  /**
   * Sets the wait before each execution retry. It starts once every task has stopped.
   * @deprecated Use {@link setRestartStrategy} with `RestartStrategies.fixedDelayRestart`.
   */
  setExecutionRetryDelay(delay: Duration): this {
    this.retryDelay = toMillis(delay, 'setExecutionRetryDelay');
    return this;
  }

  /** The milliseconds that a cancelled task may stay stuck in a synchronous function. */
  getTaskCancellationInterval(): number {
    return this.getOption('task.cancellation.interval');
  }

  /**
   * Sets how long a cancelled task may stay stuck in a synchronous function before its thread is ended.
   *
   * @example
   * ```ts
   * new ExecutionConfig().setTaskCancellationInterval('5 s').getTaskCancellationInterval(); // 5000
   * ```
   */
  setTaskCancellationInterval(interval: Duration): this {
    return this.setOption('task.cancellation.interval', interval);
  }

  /** The milliseconds that a cancelled task may take to close. */
  getTaskCancellationTimeout(): number {
    return this.getOption('task.cancellation.timeout');
  }

  /**
   * Sets how long a cancelled task may take to close before its thread is ended. 0 means no limit.
   *
   * @example
   * ```ts
   * new ExecutionConfig().setTaskCancellationTimeout('1 min').getTaskCancellationTimeout(); // 60000
   * ```
   */
  setTaskCancellationTimeout(timeout: Duration): this {
    return this.setOption('task.cancellation.timeout', timeout);
  }

  /**
   * Sends POJOs through the generic serializer. This wins over {@link enableForceAvro}.
   *
   * @example
   * ```ts
   * const config = new ExecutionConfig().enableForceKryo();
   * config.disableForceKryo().isForceKryoEnabled(); // false
   * ```
   * @see docs/serializers.md
   */
  enableForceKryo(): this {
    return this.setOption('pipeline.force-kryo', true);
  }

  /** Undoes {@link enableForceKryo}. */
  disableForceKryo(): this {
    return this.setOption('pipeline.force-kryo', false);
  }

  /** Whether POJOs go through the generic serializer. */
  isForceKryoEnabled(): boolean {
    return this.getOption('pipeline.force-kryo');
  }

  /**
   * Writes POJOs as Avro, with schemas derived from their fields.
   *
   * @example
   * ```ts
   * const config = new ExecutionConfig().enableForceAvro();
   * config.disableForceAvro().isForceAvroEnabled(); // false
   * ```
   * @see docs/avro.md
   */
  enableForceAvro(): this {
    return this.setOption('pipeline.force-avro', true);
  }

  /** Undoes {@link enableForceAvro}. */
  disableForceAvro(): this {
    return this.setOption('pipeline.force-avro', false);
  }

  /** Whether POJOs are written as Avro. */
  isForceAvroEnabled(): boolean {
    return this.getOption('pipeline.force-avro');
  }

  /** Lets types that are not described fall back to the generic serializer. The default. */
  enableGenericTypes(): this {
    return this.setOption('pipeline.generic-types', true);
  }

  /**
   * Makes each fallback to the generic serializer an error that names the field.
   *
   * @example
   * ```ts
   * const config = new ExecutionConfig().disableGenericTypes();
   * config.hasGenericTypesDisabled(); // true
   * config.enableGenericTypes().isGenericTypesEnabled(); // true
   * ```
   * @see docs/serializers.md
   */
  disableGenericTypes(): this {
    return this.setOption('pipeline.generic-types', false);
  }

  /** Whether a fallback to the generic serializer is an error. */
  hasGenericTypesDisabled(): boolean {
    return !this.isGenericTypesEnabled();
  }

  /** Whether types may fall back to the generic serializer. */
  isGenericTypesEnabled(): boolean {
    return this.getOption('pipeline.generic-types');
  }

  /** Registers the classes that a job uses with the generic serializer. The default. */
  enableAutoTypeRegistration(): this {
    return this.setOption('pipeline.auto-type-registration', true);
  }

  /**
   * Turns automatic registration off, so that only the classes that you register get a short tag.
   *
   * @example
   * ```ts
   * const config = new ExecutionConfig().disableAutoTypeRegistration();
   * config.enableAutoTypeRegistration().isAutoTypeRegistrationDisabled(); // false
   * ```
   * @see docs/generic-format.md
   */
  disableAutoTypeRegistration(): this {
    return this.setOption('pipeline.auto-type-registration', false);
  }

  /** Whether automatic type registration is off. */
  isAutoTypeRegistrationDisabled(): boolean {
    return !this.getOption('pipeline.auto-type-registration');
  }

  /**
   * Lets the generic serializer build this class, and write a short tag in place of its name. Pass a description of the
   * class to say which description its instances follow. `names` may give the class a name that survives a minifier.
   *
   * @example
   * ```ts
   * class Deposit {}
   * const config = new ExecutionConfig().registerKryoType(Deposit, { name: 'Deposit' });
   * ```
   * @see docs/generic-format.md#classes
   */
  registerKryoType(type: Class | RegisteredDescription, names?: ClassNameOptions): this {
    this.kryoTypes.add(this.named('registerKryoType', this.described(type), names));
    return this;
  }

  /**
   * The classes given to {@link registerKryoType}, in order.
   *
   * @example
   * ```ts
   * class Deposit {}
   * new ExecutionConfig().registerKryoType(Deposit).getRegisteredKryoTypes(); // [Deposit]
   * ```
   */
  getRegisteredKryoTypes(): Class[] {
    return [...this.kryoTypes];
  }

  /**
   * Lets the POJO serializer of a base class carry this subclass, under a short tag. For a subclass without
   * decorators, pass its description.
   *
   * @example
   * ```ts
   * class Dog {
   *   tricks = 0;
   * }
   * const config = new ExecutionConfig().registerPojoType(Types.POJO(Dog, { tricks: Types.INT }));
   * ```
   * @see docs/types.md#inheritance
   */
  registerPojoType(type: Class | RegisteredDescription, names?: ClassNameOptions): this {
    this.pojoTypes.add(this.named('registerPojoType', this.described(type), names));
    return this;
  }

  /**
   * The classes given to {@link registerPojoType}, in order.
   *
   * @example
   * ```ts
   * class Dog {}
   * new ExecutionConfig().registerPojoType(Types.POJO(Dog, {})).getRegisteredPojoTypes(); // [Dog]
   * ```
   */
  getRegisteredPojoTypes(): Class[] {
    return [...this.pojoTypes];
  }

  /**
   * Makes `serializer` carry exactly this class, wherever it occurs and in every mode.
   * This is Flink's name for registerSerializer.
   *
   * @example
   * ```ts
   * declare const urlSerializer: TypeSerializer<URL>;
   * const config = new ExecutionConfig().registerTypeWithKryoSerializer(URL, urlSerializer);
   * ```
   * @see docs/serializers.md#writing-a-serializer
   */
  registerTypeWithKryoSerializer<T>(
    type: Class<T>,
    serializer: SerializerSource<T>,
    names?: ClassNameOptions,
  ): this {
    const method = 'registerTypeWithKryoSerializer';
    this.typeSerializers.set(this.named(method, type, names), checkSerializer(method, serializer));
    return this;
  }

  /**
   * Makes `serializer` carry this class and its subclasses. The most specific class wins.
   * This is Flink's name for a registerSerializer that covers subclasses.
   *
   * @example
   * ```ts
   * declare const errorSerializer: TypeSerializer<Error>;
   * const config = new ExecutionConfig().addDefaultKryoSerializer(Error, errorSerializer);
   * ```
   * @see docs/serializers.md#the-seven-rules
   */
  addDefaultKryoSerializer<T>(
    type: Class<T>,
    serializer: SerializerSource<T>,
    names?: ClassNameOptions,
  ): this {
    const method = 'addDefaultKryoSerializer';
    this.defaultSerializers.set(this.named(method, type, names), checkSerializer(method, serializer));
    return this;
  }

  /** @internal */
  getOption<Key extends OptionKey>(key: Key): OptionValue<Key> {
    return (this.options.get(key) ?? OPTIONS[key].defaultValue) as OptionValue<Key>;
  }

  /** @internal */
  setOption(key: OptionKey, value: unknown): this {
    this.options.set(key, readOption(key, value));
    return this;
  }

  /** Whether code or configuration has set the option. @internal */
  hasOption(key: OptionKey): boolean {
    return this.options.has(key);
  }

  /** The configured keys that drey does not act on: a cluster's, or the user's own. @internal */
  getOtherOptions(): ReadonlyMap<string, string> {
    return this.otherOptions;
  }

  /** @internal */
  addKnownClasses(classes: Iterable<Class>): void {
    for (const type of classes) this.knownClasses.add(type);
  }

  /** Takes over the names that another config's registrations have given, and makes those classes known. @internal */
  addClassNames(from: ExecutionConfig): void {
    for (const [type, names] of from.classNames)
      this.knownClasses.add(this.named('addClassNames', type, names));
    for (const description of from.descriptions.values()) this.described(description);
  }

  /** @internal */
  getSerializerSettings(): SerializerSettings {
    return {
      forceKryo: this.isForceKryoEnabled(),
      forceAvro: this.isForceAvroEnabled(),
      genericTypes: this.isGenericTypesEnabled(),
      autoTypeRegistration: !this.isAutoTypeRegistrationDisabled(),
      kryoTypes: [...this.kryoTypes],
      pojoTypes: [...this.pojoTypes],
      knownClasses: [...this.knownClasses],
      classNames: new Map(this.classNames),
      descriptions: new Map(this.descriptions),
      typeSerializers: new Map(this.typeSerializers),
      defaultSerializers: new Map(this.defaultSerializers),
    };
  }

  /** A copy that later changes do not reach. It shares the global job parameters. @internal */
  clone(): ExecutionConfig {
    const copy = Object.assign(new ExecutionConfig(), this as ExecutionConfig);
    copy.options = new Map(this.options);
    copy.otherOptions = new Map(this.otherOptions);
    copy.kryoTypes = new Set(this.kryoTypes);
    copy.pojoTypes = new Set(this.pojoTypes);
    copy.knownClasses = new Set(this.knownClasses);
    copy.classNames = new Map(this.classNames);
    copy.descriptions = new Map(this.descriptions);
    copy.typeSerializers = new Map(this.typeSerializers);
    copy.defaultSerializers = new Map(this.defaultSerializers);
    return copy;
  }

  /** Keeps a description, and gives its class. Anything else is left for `named` to check. */
  private described(type: Class | RegisteredDescription): Class {
    if (typeof type !== 'object' || !type?.descriptor) return type as Class;
    const target = classOf(resolve(type.descriptor));
    if (target === undefined)
      throw unexpectedValue('A registration', 'a class, or a type that describes a class', String(type));
    this.descriptions.set(target, type);
    return target;
  }

  private named(method: string, type: Class, names: ClassNameOptions | undefined): Class {
    if (typeof type !== 'function' || type.prototype === undefined)
      throw unexpectedValue(method, 'a class', type);
    if (names !== undefined)
      this.classNames.set(type, { ...this.classNames.get(type), ...checkNames(method, names) });
    return type;
  }
}
