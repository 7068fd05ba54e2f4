// Comparing values that no description covers.
import { isInstance, localPrototypeOf } from '../../core/index.js';

/** An object's prototype, or a primitive's `typeof`. */
export function kindOf(value: unknown): unknown {
  if (value === null) return 'null';
  return typeof value === 'object' ? localPrototypeOf(value) : typeof value;
}

/**
 * Whether two values have the same classes and contents at every depth. Instances for which `isOpaque` is true are
 * compared only by class.
 */
export function isDeepEqual(
  first: unknown,
  second: unknown,
  isOpaque: (instance: object) => boolean = () => false,
): boolean {
  const compared = new Map<object, Set<unknown>>();
  const pending = [[first, second]];
  for (const [one, other] of pending) {
    if (Object.is(one, other)) continue;
    if (typeof one !== 'object' || one === null || kindOf(one) !== kindOf(other)) return false;
    const partners = compared.get(one) ?? new Set();
    if (isOpaque(one) || partners.has(other)) continue;
    compared.set(one, partners.add(other));
    const [ones, others] = [contentsOf(one), contentsOf(other as object)];
    if (ones.length !== others.length) return false;
    ones.forEach((item, index) => pending.push([item, others[index]]));
  }
  return true;
}

function contentsOf(value: object): unknown[] {
  if (isInstance(value, Date)) return [value.getTime()];
  if (isInstance(value, Map) || isInstance(value, Set)) return [...value.entries()].flat();
  if (Array.isArray(value)) return value;
  const fields = value as Record<string, unknown>;
  return Object.keys(fields)
    .filter((key) => fields[key] !== undefined)
    .sort()
    .flatMap((key) => [key, fields[key]]);
}
