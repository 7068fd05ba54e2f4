import { describeValue, isInstance } from '../../serializers/core/index.js';
import { ConfigurationError } from './configuration-error.js';
import { maskedEntries } from './secrets.js';

/**
 * Parameters that every rich function of a job can read. Use a {@link Configuration}, a {@link ParameterTool} or
 * your own subclass: functions get an instance of the class that was set.
 *
 * @example
 * ```ts
 * class Limits extends GlobalJobParameters {
 *   cents = 500;
 *   override toMap() {
 *     return new Map([['cents', String(this.cents)]]);
 *   }
 * }
 * env.getConfig().setGlobalJobParameters(new Limits());
 * ```
 * @see docs/configuration.md#parameters
 */
export class GlobalJobParameters {
  /** The parameters as text, for the web view and Flink's web UI. Override it to show your own. */
  toMap(): Map<string, string> {
    return new Map();
  }
}

/** `parameters.toMap()` as text, allowing for a JavaScript subclass that returns a plain object or other values. */
export function parametersAsText(parameters: GlobalJobParameters): Map<string, string> {
  return new Map(entriesOf(mapOf(parameters)).map(([key, value]) => [key, String(value)]));
}

/** The parameters as a web UI shows them: nested ones under dotted keys, and secrets masked. */
export function shownParameters(parameters: GlobalJobParameters): Map<string, string> {
  return maskedEntries(flatParameters(parameters));
}

export function flatParameters(parameters: GlobalJobParameters): [string, string][] {
  const map = mapOf(parameters);
  return entriesOf(map).flatMap(([key, value]) => flattened(key, value, [map]));
}

function flattened(key: string, value: unknown, owners: readonly object[]): [string, string][] {
  if (typeof value !== 'object' || value === null) return [[key, String(value)]];
  if (owners.includes(value)) return [[key, '(circular)']];
  if (isInstance(value, Date)) return [[key, String(value.toJSON())]];
  const content = isInstance(value, Set) ? [...value] : value;
  const hasText = Array.isArray(content)
    ? content.length > 0 && content.every((item) => typeof item !== 'object' && typeof item !== 'symbol')
    : typeof content.toString === 'function' && !String(content).startsWith('[object ');
  if (hasText) return [[key, String(content)]];
  const entries = entriesOf(content);
  if (entries.length === 0) return [[key, Array.isArray(content) ? '[]' : '{}']];
  return entries.flatMap(([name, part]) => flattened(`${key}.${name}`, part, [...owners, value]));
}

function mapOf(parameters: GlobalJobParameters): object {
  const map: unknown = parameters.toMap();
  if (typeof map === 'object' && map !== null) return map;
  throw new ConfigurationError(
    `${parameters.constructor?.name ?? 'Object'}.toMap() of the global job parameters must return a Map, got ` +
      `${typeof map === 'string' ? 'a string' : describeValue(map)}. Return the parameters to show, or an empty Map.`,
  );
}

function entriesOf(map: object): [string, unknown][] {
  const entries: [unknown, unknown][] = isInstance(map, Map) ? [...map] : Object.entries(map);
  return entries.map(([key, value]) => [String(key), value]);
}
