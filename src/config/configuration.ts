import { bytesToText, isBytes, isInstance, localPrototypeOf } from '../../serializers/core/index.js';
import { ConfigurationError } from './configuration-error.js';
import { DURATION, type Duration } from './duration.js';
import { GlobalJobParameters } from './global-job-parameters.js';
import { parseTextFile } from './text-file.js';
import {
  BIG_INTEGER,
  BOOLEAN,
  DOUBLE,
  INT,
  LONG,
  readValue,
  TEXT,
  unexpectedValue,
  type ValueType,
} from './value-types.js';
import { parseYamlMapping } from './yaml.js';

/** Settings by key: a {@link Configuration}, a `Map`, or an object whose keys are flat (`'rest.port'`) or nested. */
export type ConfigurationSource =
  Configuration | ReadonlyMap<string, unknown> | Readonly<Record<string, unknown>>;

type StoredValue = string | number | bigint | boolean | Uint8Array;

const BYTES: ValueType<Uint8Array> = {
  expected: 'a Uint8Array',
  parse: (value) => (isBytes(value) ? new Uint8Array(value) : undefined),
};

/**
 * Values by key, with Flink's typed getters and setters. A getter converts text to its type, and throws if it cannot.
 * Its default covers a missing key only; without one, a missing key throws too.
 *
 * @example
 * ```ts
 * const env = StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromFile('config.yaml'));
 * ```
 * @see docs/configuration.md
 */
export class Configuration extends GlobalJobParameters {
  private readonly values = new Map<string, StoredValue>();

  /** Starts empty, or with a copy of `source`. Nested keys are joined with dots. */
  constructor(source: ConfigurationSource = {}) {
    super();
    this.addAll(source);
  }

  /**
   * The same as `new Configuration(source)`.
   *
   * @example
   * ```ts
   * Configuration.fromMap({ rest: { port: 8081 } }).toMap(); // Map { 'rest.port' => '8081' }
   * ```
   */
  static fromMap(source: ConfigurationSource): Configuration {
    return new Configuration(source);
  }

  /** Reads a YAML file such as Flink's `config.yaml`, with flat or nested keys. */
  static fromFile(path: string | URL): Configuration {
    return parseTextFile(path, (text) => new Configuration(parseYamlMapping(text)));
  }

  /** The value as text. */
  getString(key: string, defaultValue?: string): string {
    return this.read(key, TEXT, defaultValue);
  }

  /**
   * Sets text.
   *
   * @example
   * ```ts
   * new Configuration().setString('region', 'eu').getString('region'); // 'eu'
   * ```
   */
  setString(key: string, value: string): this {
    return this.write(key, TEXT, value);
  }

  /** The value as a 32-bit integer. */
  getInteger(key: string, defaultValue?: number): number {
    return this.read(key, INT, defaultValue);
  }

  /**
   * Sets a 32-bit integer.
   *
   * @example
   * ```ts
   * new Configuration().setInteger('limit', 16).getInteger('limit'); // 16
   * ```
   */
  setInteger(key: string, value: number): this {
    return this.write(key, INT, value);
  }

  /** The value as a safe integer. {@link getBigInt} reads larger ones. */
  getLong(key: string, defaultValue?: number): number {
    return this.read(key, LONG, defaultValue);
  }

  /**
   * Sets a safe integer, or a bigint.
   *
   * @example
   * ```ts
   * const settings = new Configuration().setLong('offset', 5_000_000_000);
   * [settings.getLong('offset'), settings.getBigInt('offset')]; // [5000000000, 5000000000n]
   * ```
   */
  setLong(key: string, value: number | bigint): this {
    return this.write(key, typeof value === 'bigint' ? BIG_INTEGER : LONG, value);
  }

  /** The value as an exact integer of any size. */
  getBigInt(key: string, defaultValue?: bigint): bigint {
    return this.read(key, BIG_INTEGER, defaultValue);
  }

  /** The value as a number. */
  getDouble(key: string, defaultValue?: number): number {
    return this.read(key, DOUBLE, defaultValue);
  }

  /**
   * Sets a number.
   *
   * @example
   * ```ts
   * new Configuration().setDouble('rate', 0.5).getDouble('rate'); // 0.5
   * ```
   */
  setDouble(key: string, value: number): this {
    return this.write(key, DOUBLE, value);
  }

  /** The same as {@link getDouble}: JavaScript has one kind of number. */
  getFloat(key: string, defaultValue?: number): number {
    return this.getDouble(key, defaultValue);
  }

  /**
   * The same as {@link setDouble}.
   *
   * @example
   * ```ts
   * new Configuration().setFloat('rate', 0.1).getFloat('rate'); // 0.1
   * ```
   */
  setFloat(key: string, value: number): this {
    return this.setDouble(key, value);
  }

  /** The value as a boolean: `true` or `false`, in any letter case. */
  getBoolean(key: string, defaultValue?: boolean): boolean {
    return this.read(key, BOOLEAN, defaultValue);
  }

  /**
   * Sets a boolean.
   *
   * @example
   * ```ts
   * new Configuration().setBoolean('dry-run', true).getBoolean('dry-run'); // true
   * ```
   */
  setBoolean(key: string, value: boolean): this {
    return this.write(key, BOOLEAN, value);
  }

  /** The value as a duration, in milliseconds. */
  getDuration(key: string, defaultValue?: Duration): number {
    return this.read(
      key,
      DURATION,
      defaultValue === undefined ? undefined : readValue(key, DURATION, defaultValue),
    );
  }

  /**
   * Sets a duration.
   *
   * @example
   * ```ts
   * new Configuration().setDuration('timeout', '10 s').getDuration('timeout'); // 10000
   * ```
   */
  setDuration(key: string, value: Duration): this {
    return this.write(key, DURATION, value);
  }

  /** A copy of the bytes that {@link setBytes} stored. */
  getBytes(key: string, defaultValue?: Uint8Array): Uint8Array {
    return this.read(key, BYTES, defaultValue);
  }

  /**
   * Sets a copy of some bytes.
   *
   * @example
   * ```ts
   * new Configuration().setBytes('salt', Uint8Array.of(1, 2)).getBytes('salt'); // Uint8Array [1, 2]
   * ```
   */
  setBytes(key: string, value: Uint8Array): this {
    return this.write(key, BYTES, value);
  }

  /** Whether the key has a value. */
  containsKey(key: string): boolean {
    return this.values.has(key);
  }

  /**
   * Removes a key, and says whether it had a value.
   *
   * @example
   * ```ts
   * const settings = new Configuration({ region: 'eu' });
   * if (settings.containsKey('region')) settings.removeKey('region');
   * ```
   */
  removeKey(key: string): boolean {
    return this.values.delete(key);
  }

  /** The keys that have values. */
  keySet(): Set<string> {
    return new Set(this.values.keys());
  }

  /**
   * Copies every entry of `source`, over those already here, with `prefix` before each key.
   *
   * @example
   * ```ts
   * const defaults = new Configuration({ region: 'eu' });
   * defaults.clone().addAll({ port: 5432 }, 'database.').keySet(); // Set { 'region', 'database.port' }
   * ```
   */
  addAll(source: ConfigurationSource, prefix = ''): this {
    for (const [name, value] of Configuration.entriesOf(source)) {
      const key = prefix + name;
      if (isSection(value)) this.addAll(value, `${key}.`);
      else if (Array.isArray(value)) this.setString(key, JSON.stringify(value, sectionsAsObjects));
      else if (isBytes(value)) this.setBytes(key, value);
      else if (TEXT.parse(value) !== undefined) this.values.set(key, value as StoredValue);
      else if (value !== undefined) throw unexpectedValue(key, 'text, a number or a boolean', value);
    }
    return this;
  }

  /** An independent copy. */
  clone(): Configuration {
    return new Configuration(this);
  }

  /** Every value as text. Bytes are in Base64. */
  override toMap(): Map<string, string> {
    const asText = (value: StoredValue): string =>
      isBytes(value) ? bytesToText(value, 'base64') : String(value);
    return new Map([...this.values].map(([key, value]) => [key, asText(value)]));
  }

  private static entriesOf(source: ConfigurationSource): Iterable<[string, unknown]> {
    if (source instanceof Configuration) return source.values;
    if (isInstance(source, Map)) return source;
    if (isSection(source)) return Object.entries(source);
    throw unexpectedValue('configuration', 'a Configuration, a Map or a plain object', source);
  }

  private read<T>(key: string, type: ValueType<T>, defaultValue: T | undefined): T {
    if (this.values.has(key)) return readValue(key, type, this.values.get(key));
    if (defaultValue !== undefined) return defaultValue;
    throw new ConfigurationError(
      `${key}: expected ${type.expected}, but it is not set. Set it, or pass a default.`,
    );
  }

  private write(key: string, type: ValueType<StoredValue>, value: unknown): this {
    this.values.set(key, readValue(key, type, value));
    return this;
  }
}

function isSection(value: unknown): value is ConfigurationSource {
  if (typeof value !== 'object' || value === null) return false;
  return isInstance(value, Map) || [null, Object.prototype].includes(localPrototypeOf(value));
}

function sectionsAsObjects(_key: string, value: unknown): unknown {
  return isInstance(value, Map) ? Object.fromEntries(value) : value;
}
