// The instances that a class keeps in its static fields, as an enum class does: `Currency.EUR`.
import { type Class, lineage } from '../../core/index.js';

export interface Constant {
  /** The class that has the static field: that of the instance, or an ancestor. */
  readonly owner: Class;
  readonly name: string;
  readonly value: object;
  /**
   * Whether the name alone identifies the instance in every process, which holds if the field starts with a capital or
   * is read-only. Any other field, such as `Session.current`, may be reassigned, so a reader must also compare the
   * contents.
   */
  readonly isFixed: boolean;
}

/**
 * The instances of the class, or of a subclass, that it and its ancestors hold now; no getter runs. An instance with
 * several names is listed under each, the one to write first. Ask when a coder is made, once the class is complete.
 */
export function constantsOf(target: Class): Constant[] {
  const constants = lineage(target)
    .flatMap((owner) => Object.getOwnPropertyNames(owner).flatMap((name) => constantNamed(owner, name) ?? []))
    .filter(({ value }) => isBelow(value, target));
  return constants.sort((first, second) => Number(second.isFixed) - Number(first.isFixed));
}

/** The constant to write for each instance that is one. */
export function constantsByValue(target: Class): Map<object, Constant> {
  const constants = new Map<object, Constant>();
  for (const constant of constantsOf(target))
    if (!constants.has(constant.value)) constants.set(constant.value, constant);
  return constants;
}

/** What the class holds under that name, if it is an instance of the class. */
export function constantNamed(owner: Class, name: string): Constant | undefined {
  const field = Object.getOwnPropertyDescriptor(owner, name);
  const value: unknown = field?.value;
  if (field === undefined || !isBelow(value, owner)) return undefined;
  return { owner, name, value, isFixed: !field.writable || /^\p{Lu}/u.test(name) };
}

function isBelow(value: unknown, target: Class): value is object {
  return typeof value === 'object' && Object.prototype.isPrototypeOf.call(target.prototype, value!);
}
