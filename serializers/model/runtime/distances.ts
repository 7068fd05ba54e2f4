// What generated code calls to measure how far a value is from a type.
import { type Coder, decode, isPlainObject, withWorkspace } from '../../core/index.js';
import { isDeepEqual, kindOf } from '../values/deep-equal.js';
import type { Mapping } from './checks.js';

/**
 * The distance of a value that a type holds inexactly: rounded, or as a subclass. Any sum of these stays below one
 * fault.
 */
export const INEXACT = 2 ** -40;
export const FAULT = 1;
/** A literal field is there to tell members apart, so it outweighs other faults. */
export const WRONG_LITERAL = 1000;
/** Not even the right kind of value. */
export const WRONG_KIND = 2 ** 30;

/** Caches the distances to nested unions. Without it, each level of nesting would multiply the work. */
type Memo = Map<Distance, Map<unknown, number>>;

export type Distance = (value: unknown, depth: number, memo: Memo) => number;

export interface Measure {
  distance: Distance;
}

/** Builds its function on the first call, so that a type may contain itself. */
export function measureOnFirstCall(build: () => Distance): Measure {
  const measure: Measure = { distance: (...parameters) => (measure.distance = build())(...parameters) };
  return measure;
}

export function memoized(distance: Distance): Distance {
  return (value, depth, memo) => {
    if (typeof value !== 'object') return distance(value, depth, memo);
    const found = memo.get(distance) ?? new Map<unknown, number>();
    memo.set(distance, found);
    if (!found.has(value)) found.set(value, distance(value, depth, memo));
    return found.get(value) as number;
  };
}

export function capDistance(distance: number): number {
  return distance < FAULT ? distance : 2 * FAULT - FAULT / distance;
}

export function countUnknownKeys(known: ReadonlySet<string>, value: object): number {
  let count = 0;
  for (const key of Object.keys(value)) if (!known.has(key)) count++;
  return count;
}

/** A class may keep caches among its fields, so only plain data is compared. */
function distanceAfterRoundTrip(value: unknown, back: unknown): number {
  const isInstance = (object: object): boolean => !Array.isArray(object) && !isPlainObject(object);
  if (isDeepEqual(value, back, isInstance)) return 0;
  return kindOf(value) === kindOf(back) ? INEXACT : 2 * INEXACT;
}

/**
 * Only its serializer knows what an opaque type holds, so the value is written and read back. Writing alone may accept
 * a value that would not come back.
 */
export function distanceByTrial(coder: Coder, value: unknown): number {
  try {
    return withWorkspace((output) => {
      coder.write(value, output);
      return distanceAfterRoundTrip(
        value,
        decode({ deserialize: (input) => coder.read(input) }, output.toBytes()),
      );
    });
  } catch {
    return WRONG_KIND;
  }
}

export function tryMapping(
  { to, from }: Pick<Mapping, 'to' | 'from'>,
  value: unknown,
): { base: unknown; distance: number } | undefined {
  try {
    const base = to(value);
    const back = from(base);
    return kindOf(back) === kindOf(value)
      ? { base, distance: distanceAfterRoundTrip(value, back) }
      : undefined;
  } catch {
    return undefined;
  }
}
