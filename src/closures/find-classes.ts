import type { Class } from '../../serializers/core/index.js';
import { classOwning, isFunction, isNative, ownValue } from './values.js';

/** The classes of some data values and of all that they hold, apart from the language's own. Reads fields only. */
export function findClasses(values: Iterable<unknown>): Class[] {
  const classes = new Set<Class>();
  const prototypes = new Set<object | null>([null]);
  // An object that holds no other object cannot be part of a cycle, so most records are never remembered.
  const holders = new Set<object>();
  const pending: object[] = [];

  const visit = (target: object): void => {
    const prototype = Reflect.getPrototypeOf(target);
    if (!prototypes.has(prototype)) {
      prototypes.add(prototype);
      // Some libraries, such as decimal.js, give each instance its own `constructor`.
      const owner = classOwning(prototype!) ?? ownValue(target, 'constructor');
      if (isFunction(owner) && owner.prototype === prototype && !isNative(owner)) classes.add(owner);
    }
    let isRemembered = false;
    for (const held of contentsOf(target)) {
      if (typeof held !== 'object' || held === null) continue;
      if (!isRemembered && holders.has(target)) return;
      holders.add(target);
      isRemembered = true;
      pending.push(held);
    }
  };

  for (const value of values) {
    if (typeof value === 'object' && value !== null) visit(value);
    while (pending.length > 0) visit(pending.pop()!);
  }
  return [...classes];
}

function contentsOf(target: object): Iterable<unknown> {
  if (Array.isArray(target)) return target as unknown[];
  if (ArrayBuffer.isView(target)) return [];
  if (target instanceof Map) return [...target.keys(), ...target.values(), ...Object.values(target)];
  if (target instanceof Set) return [...target, ...Object.values(target)];
  return target instanceof Error ? [target.cause, ...Object.values(target)] : Object.values(target);
}
