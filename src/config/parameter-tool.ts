import { environmentVariables, programArguments } from '../../serializers/core/index.js';
import { ConfigurationError } from './configuration-error.js';
import { Configuration, type ConfigurationSource } from './configuration.js';
import type { Duration } from './duration.js';
import { GlobalJobParameters } from './global-job-parameters.js';
import { parseProperties } from './properties.js';
import { parseTextFile } from './text-file.js';
import { DOUBLE, unexpectedValue } from './value-types.js';

/**
 * A job's own parameters, from the command line, the environment or a properties file. A typed getter throws if the
 * value is malformed, or if it is missing and there is no default.
 *
 * @example
 * ```ts
 * const limit = ParameterTool.fromArgs(['--limit', '16']).getLong('limit', 0);
 * ```
 * @see docs/configuration.md#parameters
 */
export class ParameterTool extends GlobalJobParameters {
  private constructor(
    private readonly values: Configuration,
    /** Arguments that came without a value. They are true as booleans, and an error as anything else. */
    private readonly flags: ReadonlySet<string> = new Set(),
  ) {
    super();
  }

  /** Reads `--key value`, `--key=value`, `-key value` and bare `--flag`. The last value of a repeated key wins. */
  static fromArgs(args: readonly string[] = programArguments()): ParameterTool {
    const values = new Configuration();
    const flags = new Set<string>();
    for (let index = 0; index < args.length; index++) {
      const match = /^--?([^-=][^=]*)(?:=(.*))?$/s.exec(args[index]);
      if (match === null)
        throw unexpectedValue(`argument ${index + 1}`, '--key value or --key=value', args[index]);
      const key = match[1];
      const value = match.at(2) ?? (isValue(args.at(index + 1)) ? args[++index] : undefined);
      values.setString(key, value ?? 'true');
      if (value === undefined) flags.add(key);
      else flags.delete(key);
    }
    return new ParameterTool(values, flags);
  }

  /**
   * Reads environment variables, under their own names.
   *
   * @example
   * ```ts
   * const region = ParameterTool.fromEnvironment().get('REGION', 'eu');
   * ```
   */
  static fromEnvironment(
    environment: Readonly<Record<string, string | undefined>> = environmentVariables(),
  ): ParameterTool {
    return ParameterTool.fromMap({ ...environment });
  }

  /** Reads a Java properties file in UTF-8. */
  static fromPropertiesFile(path: string | URL): ParameterTool {
    return ParameterTool.fromMap(parseTextFile(path, parseProperties));
  }

  /**
   * Copies the entries of a map or an object.
   *
   * @example
   * ```ts
   * const parameters = ParameterTool.fromMap({ input: 'orders.csv' });
   * parameters.has('input'); // true
   * parameters.getRequired('input'); // 'orders.csv'
   * parameters.getNumberOfParameters(); // 1
   * ```
   */
  static fromMap(source: ConfigurationSource): ParameterTool {
    return new ParameterTool(new Configuration(source));
  }

  /** Whether the parameter was given, with or without a value. */
  has(key: string): boolean {
    return this.values.containsKey(key);
  }

  /** The parameter's text, or undefined. */
  get(key: string): string | undefined;
  /** The parameter's text, or the default. */
  get(key: string, defaultValue: string): string;
  get(key: string, defaultValue?: string): string | undefined {
    return this.has(key) ? this.getRequired(key) : defaultValue;
  }

  /** The parameter's text. Throws if it is missing. */
  getRequired(key: string): string {
    return this.valuesFor(key).getString(key);
  }

  /**
   * The parameter as a 32-bit integer.
   *
   * @example
   * ```ts
   * ParameterTool.fromArgs(['--limit', '16']).getInt('limit'); // 16
   * ```
   */
  getInt(key: string, defaultValue?: number): number {
    return this.valuesFor(key).getInteger(key, defaultValue);
  }

  /** The parameter as a safe integer. */
  getLong(key: string, defaultValue?: number): number {
    return this.valuesFor(key).getLong(key, defaultValue);
  }

  /**
   * The parameter as an exact integer of any size.
   *
   * @example
   * ```ts
   * ParameterTool.fromArgs(['--id', '9007199254740993']).getBigInt('id'); // 9007199254740993n
   * ```
   */
  getBigInt(key: string, defaultValue?: bigint): bigint {
    return this.valuesFor(key).getBigInt(key, defaultValue);
  }

  /**
   * The parameter as a number.
   *
   * @example
   * ```ts
   * const parameters = ParameterTool.fromArgs(['--rate', '0.5']);
   * [parameters.getDouble('rate'), parameters.getFloat('tax', 0.2)]; // [0.5, 0.2]
   * ```
   */
  getDouble(key: string, defaultValue?: number): number {
    return this.valuesFor(key).getDouble(key, defaultValue);
  }

  /** The same as {@link getDouble}: JavaScript has one kind of number. */
  getFloat(key: string, defaultValue?: number): number {
    return this.getDouble(key, defaultValue);
  }

  /**
   * The parameter as a duration, in milliseconds.
   *
   * @example
   * ```ts
   * ParameterTool.fromArgs(['--window', '5 min']).getDuration('window'); // 300000
   * ```
   */
  getDuration(key: string, defaultValue?: Duration): number {
    return this.valuesFor(key).getDuration(key, defaultValue);
  }

  /**
   * The parameter as a boolean: `true` or `false` in any letter case. A bare `--flag` is true.
   *
   * @example
   * ```ts
   * ParameterTool.fromArgs(['--dry-run']).getBoolean('dry-run', false); // true
   * ```
   */
  getBoolean(key: string, defaultValue?: boolean): boolean {
    return this.values.getBoolean(key, defaultValue);
  }

  /** How many parameters there are. */
  getNumberOfParameters(): number {
    return this.values.keySet().size;
  }

  /**
   * The parameters of both. Where both have a key, `other` wins.
   *
   * @example
   * ```ts
   * const parameters = ParameterTool.fromPropertiesFile('job.properties').mergeWith(ParameterTool.fromArgs());
   * ```
   */
  mergeWith(other: ParameterTool): ParameterTool {
    const ownFlags = [...this.flags].filter((key) => !other.has(key));
    return new ParameterTool(
      this.values.clone().addAll(other.values),
      new Set([...ownFlags, ...other.flags]),
    );
  }

  /**
   * A copy of the parameters as a {@link Configuration}.
   *
   * @example
   * ```ts
   * const parameters = ParameterTool.fromArgs(['--limit', '16']);
   * parameters.getConfiguration().getInteger('limit'); // 16
   * parameters.toMap(); // Map { 'limit' => '16' }
   * ```
   */
  getConfiguration(): Configuration {
    return this.values.clone();
  }

  /** Every parameter as text. */
  override toMap(): Map<string, string> {
    return this.values.toMap();
  }

  private valuesFor(key: string): Configuration {
    if (this.flags.has(key))
      throw new ConfigurationError(`${key}: expected a value, as in --${key}=VALUE, got none`);
    return this.values;
  }
}

/** A lone dash stands for standard input, and a negative number is no key either. */
function isValue(argument: string | undefined): boolean {
  if (argument === undefined) return false;
  return !argument.startsWith('-') || argument === '-' || DOUBLE.parse(argument) !== undefined;
}
