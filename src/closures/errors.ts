import { inspect, types } from 'node:util';
import type { Class } from '../../serializers/core/index.js';
import { loadedChunks } from './chunks.js';
import { chainOf, classOwning, isFunction, isObject, ownValue } from './values.js';

/** An error as plain data, which `postMessage` and `v8.serialize` keep whole. */
export interface ErrorDescription {
  readonly name: string;
  readonly message: string;
  readonly stack: string | undefined;
  /** Its class and those that it extends: a position among the job's classes, or else a name. */
  readonly lineage: readonly (number | string)[];
  readonly fields: readonly Field[];
}

interface Field {
  readonly key: string;
  readonly enumerable: boolean;
  readonly content: Content;
}

type Content =
  | { readonly kind: 'data'; readonly value: unknown }
  | { readonly kind: 'error'; readonly error: ErrorDescription }
  | { readonly kind: 'list'; readonly items: readonly Content[] }
  | { readonly kind: 'instance'; readonly position: number; readonly fields: readonly Field[] };

/** Describes whatever was thrown, given the job's classes. A value that is no error becomes the cause of one. */
export function describeError(thrown: unknown, classes: readonly Class[] = []): ErrorDescription {
  if (isError(thrown)) return new ErrorDescriber(classes).error(thrown);
  const message = typeof thrown === 'string' ? thrown : `A function threw ${inspect(thrown)}`;
  return describeError(new Error(message, { cause: thrown }), classes);
}

function isError(value: unknown): value is Error {
  return types.isNativeError(value) || value instanceof Error;
}

class ErrorDescriber {
  readonly #classes: readonly unknown[];
  readonly #open = new Set<object>();

  constructor(classes: readonly Class[]) {
    this.#classes = classes;
  }

  error(error: Error): ErrorDescription {
    const owners = chainOf(Reflect.getPrototypeOf(error)).flatMap(
      (prototype) => classOwning(prototype) ?? [],
    );
    // A getter may read private state, which is not sent, so the getter's current value is sent instead.
    const getters = owners.flatMap(({ prototype }) =>
      Object.entries(Object.getOwnPropertyDescriptors(prototype)).flatMap(([key, { get }]) =>
        get ? [key] : [],
      ),
    );
    const keys = new Set([...Object.getOwnPropertyNames(error), ...getters]);
    for (const key of ['name', 'message', 'stack', '__proto__']) keys.delete(key);
    return {
      name: String(error.name),
      message: String(error.message),
      stack: typeof error.stack === 'string' ? error.stack : undefined,
      lineage: owners.map((owner) =>
        this.#classes.includes(owner) ? this.#classes.indexOf(owner) : owner.name,
      ),
      fields: this.#fields(error, keys),
    };
  }

  #fields(holder: object, keys: Iterable<string>): Field[] {
    this.#open.add(holder);
    const fields = Array.from(keys, (key) => ({
      key,
      enumerable: Object.prototype.propertyIsEnumerable.call(holder, key),
      content: this.#content(() => Reflect.get(holder, key)),
    }));
    this.#open.delete(holder);
    return fields;
  }

  /** Never throws, as that would hide the error being described. */
  #content(read: () => unknown): Content {
    let value: unknown;
    try {
      value = read();
      if (isObject(value) && this.#open.has(value)) return { kind: 'data', value: '[Circular]' };
      if (isError(value)) return { kind: 'error', error: this.error(value) };
      if (Array.isArray(value) && value.some(isError)) {
        return { kind: 'list', items: value.map((item: unknown) => this.#content(() => item)) };
      }
      const position = isObject(value) ? this.#classes.indexOf(value.constructor) : -1;
      if (position === -1) return { kind: 'data', value: structuredClone(value) };
      return {
        kind: 'instance',
        position,
        fields: this.#fields(value as object, Object.keys(value as object)),
      };
    } catch {
      return { kind: 'data', value: value === undefined ? undefined : inspect(value) };
    }
  }
}

/** Rebuilds an error, as an instance of the nearest of its classes that the job, drey or the language has. */
export function reviveError(description: ErrorDescription, classes: readonly Class[] = []): Error {
  const { name, message, stack, lineage, fields } = description;
  const owner = lineage.map((entry) => (typeof entry === 'number' ? classes[entry] : errorClassNamed(entry)));
  const error = Object.setPrototypeOf(new Error(message), (owner.find(Boolean) ?? Error).prototype) as Error;
  define(error, 'stack', stack, false);
  define(error, 'name', name, false);
  return reviveFields(error, fields, classes);
}

function errorClassNamed(name: string): Class | undefined {
  const candidates = [ownValue(globalThis, name), ...loadedChunks().map((chunk) => chunk.bindings()[name])];
  return candidates.filter(isFunction).find((candidate) => candidate.prototype instanceof Error);
}

function reviveFields<T extends object>(holder: T, fields: readonly Field[], classes: readonly Class[]): T {
  for (const { key, enumerable, content } of fields)
    define(holder, key, reviveContent(content, classes), enumerable);
  return holder;
}

function reviveContent(content: Content, classes: readonly Class[]): unknown {
  switch (content.kind) {
    case 'data':
      return content.value;
    case 'error':
      return reviveError(content.error, classes);
    case 'list':
      return content.items.map((item) => reviveContent(item, classes));
    case 'instance': {
      const prototype = (classes.at(content.position) ?? Object).prototype as object;
      return reviveFields(Object.create(prototype) as object, content.fields, classes);
    }
  }
}

function define(holder: object, key: string, value: unknown, enumerable: boolean): void {
  Object.defineProperty(holder, key, { value, enumerable, writable: true, configurable: true });
}
