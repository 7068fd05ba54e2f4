/** A function or a class, seen as a value. */
export type Callable = ((...parameters: unknown[]) => unknown) & (new (...parameters: unknown[]) => object);

export function isObject(value: unknown): value is object {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

export function isFunction(value: unknown): value is Callable {
  return typeof value === 'function';
}

export function sourceOf(target: object): string {
  return Function.prototype.toString.call(target);
}

export function hasClassSyntax(target: object): boolean {
  return /^class\b(?!\s*\()/.test(sourceOf(target));
}

export function isNative(target: object): boolean {
  return sourceOf(target).endsWith('{ [native code] }');
}

/** Reads an own data property, and so never runs a getter. */
export function ownValue(target: object, key: PropertyKey): unknown {
  return Object.getOwnPropertyDescriptor(target, key)?.value;
}

/** The class whose `prototype` this object is, if it says so itself. */
export function classOwning(prototype: object): Callable | undefined {
  const owner = ownValue(prototype, 'constructor');
  return isFunction(owner) && owner.prototype === prototype ? owner : undefined;
}

/** The object and each of its prototypes, nearest first. */
export function chainOf(start: object | null): object[] {
  const chain: object[] = [];
  for (let link = start; link !== null; link = Reflect.getPrototypeOf(link)) chain.push(link);
  return chain;
}

export function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list === undefined) lists.set(key, [value]);
  else list.push(value);
}

/** Each key and then its value. It uses Map's own method, which a subclass may have overridden. */
export function* keysAndValues(map: Map<unknown, unknown>): Generator<unknown> {
  for (const [key, value] of Map.prototype.entries.call(map)) {
    yield key;
    yield value;
  }
}
