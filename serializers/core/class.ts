import { HIDES_FIELDS, localPrototype, localPrototypeOf } from './platform/realm.js';

/** Any class, whatever its constructor takes. A class with a private constructor matches by its prototype. */
export type Class<T = unknown> =
  | (abstract new (...parameters: never[]) => T)
  | (NewableFunction & {
      /** What its instances inherit from. */
      readonly prototype: T;
    });

/** The class and its ancestors, nearest first, without `Object`. Another realm's built-in classes count as ours. */
export function lineage(target: Class): Class[] {
  const classes: Class[] = [];
  for (
    let prototype = localPrototype(target.prototype as object | null);
    prototype !== null && prototype !== Object.prototype;
    prototype = localPrototypeOf(prototype)
  ) {
    if (Object.hasOwn(prototype, 'constructor')) classes.push(prototype.constructor as Class);
  }
  return classes;
}

const instancePrototypes = new WeakMap<Class, object>();

/**
 * Makes these fields read as undefined while they are unset in an instance that drey builds, even if the class's
 * prototype has a value for them.
 */
export function hideInheritedFields(target: Class, names: readonly string[]): void {
  if (names.length === 0) return;
  const fields = Object.fromEntries(names.map((name) => [name, { value: undefined, writable: true }]));
  const prototype: unknown = Object.create(target.prototype as object, {
    ...fields,
    [HIDES_FIELDS]: { value: true },
  });
  instancePrototypes.set(target, prototype as object);
}

/** The prototype of the instances that drey builds. */
export function instancePrototypeOf(target: Class): object {
  return instancePrototypes.get(target) ?? (target.prototype as object);
}

export function isSubclass(candidate: Class, ancestor: Class): boolean {
  return Object.prototype.isPrototypeOf.call(ancestor.prototype, candidate.prototype);
}

/** Undefined if the object's prototype is not a class's. */
export function classOfInstance(value: object): Class | undefined {
  const prototype = localPrototypeOf(value) as { constructor?: Class } | null;
  return prototype !== null && prototype.constructor?.prototype === prototype
    ? prototype.constructor
    : undefined;
}
