// Each realm, such as a Jest test file, a `node:vm` context or a frame, has built-in classes of its own, and values
// pass between realms. These tests treat another realm's Map as a Map. For a value of this realm, they end at once.
import { NodeBuffer } from './index.js';

/** A class such as Map, Date, Object or Float64Array. */
export interface BuiltinClass<T> {
  readonly prototype: T;
  [Symbol.hasInstance](value: unknown): boolean;
}

/** The fake timers of Jest, Vitest and Sinon put a subclass in the place of Date, and mark it. */
function isFakeDate(prototype: object): boolean {
  const owner: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return (
    typeof owner === 'function' &&
    Object.hasOwn(owner, 'isFake') &&
    Object.getPrototypeOf(owner).name === 'Date'
  );
}

/** Date, also while fake timers are on. Their dates count as its instances. */
export const RealDate = (isFakeDate(Date.prototype) ? Object.getPrototypeOf(Date) : Date) as DateConstructor;

const localPrototypes = new WeakMap<object, object>();

/** Marks a prototype that `hideInheritedFields` made. Such a prototype counts as the prototype of its class. */
export const HIDES_FIELDS: unique symbol = Symbol.for('drey.hidesFields');

/** This realm's counterpart of another realm's built-in prototype. Any other prototype is its own counterpart. */
export function localPrototype(prototype: object | null): object | null {
  if (prototype === Object.prototype || prototype === null) return prototype;
  if (prototype instanceof RealDate) return isFakeDate(prototype) ? RealDate.prototype : prototype;
  if (prototype instanceof Object)
    return Object.hasOwn(prototype, HIDES_FIELDS) ? (Object.getPrototypeOf(prototype) as object) : prototype;
  let twin = localPrototypes.get(prototype);
  if (twin === undefined) localPrototypes.set(prototype, (twin = findLocalPrototype(prototype) ?? prototype));
  return twin;
}

function findLocalPrototype(prototype: object): object | undefined {
  const owner: unknown = Object.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  if (typeof owner !== 'function' || owner.prototype !== prototype) return undefined;
  if (!/\{\s*\[native code\]\s*\}$/.test(Function.prototype.toString.call(owner))) return undefined;
  if (owner.name === 'Date') return RealDate.prototype;
  return (Reflect.get(globalThis, owner.name) as BuiltinClass<object> | undefined)?.prototype;
}

/** `Object.getPrototypeOf`, with this realm's built-in prototypes in place of another's. */
export function localPrototypeOf(value: object): object | null {
  return localPrototype(Object.getPrototypeOf(value) as object | null);
}

/** `instanceof`, for any realm. */
export function isInstance<T>(value: unknown, builtin: BuiltinClass<T>): value is T {
  return (
    value instanceof builtin ||
    (isForeign(value) && inherits(value, localPrototype(builtin.prototype as object)))
  );
}

function isForeign(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !(value instanceof Object);
}

function inherits(value: object, prototype: unknown): boolean {
  const parent = localPrototypeOf(value);
  return parent === prototype || (parent !== null && inherits(parent, prototype));
}

/** Whether it is of that very class, and not a subclass, in any realm. */
export function isExactly<T>(value: unknown, builtin: BuiltinClass<T>): value is T {
  return (
    typeof value === 'object' &&
    value !== null &&
    localPrototypeOf(value) === localPrototype(builtin.prototype as object)
  );
}

/** As `isExactly`, but only for other realms and dates. Generated code puts it after its own test: `quick || isForeignExactly(…)`. */
export function isForeignExactly(value: unknown, builtin: BuiltinClass<unknown>): boolean {
  return (isForeign(value) || value instanceof RealDate) && isExactly(value, builtin);
}

/** Whether it has the prototype of an object literal. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return isExactly(value, Object);
}

/** Whether it is a Uint8Array or of a subclass, such as Buffer. */
export function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array || (isForeign(value) && inherits(value, Uint8Array.prototype));
}

/** Whether it is a Uint8Array or a Buffer, and of no other subclass. */
export function isPlainBytes(value: unknown): value is Uint8Array {
  if (!isBytes(value)) return false;
  return value.constructor === Uint8Array || value.constructor === NodeBuffer || isExactly(value, Uint8Array);
}
