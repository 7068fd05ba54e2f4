import {
  type Class,
  DeserializationError,
  SerializationError,
  surelyHasOnlyElements,
} from '../../../core/index.js';
import type { Copier } from '../copier.js';
import type { Reader } from '../reader.js';
import type { ValueLocation } from '../value-location.js';
import type { Writer } from '../writer.js';

/**
 * Carries what the instances of a built-in class hold besides properties. `read` and `copy` make an instance of that
 * very class, and add it to their `objects` before any object inside it.
 */
export interface Builtin<T extends object = object> {
  readonly class: Class<T>;
  /** Whether its instances are frozen, so that an instance cannot be given a subclass's prototype. */
  readonly isFinal?: boolean;
  /** About what an empty instance takes of the heap. Two bytes of input are enough to ask for one. */
  readonly heapBytes: number;
  /** The names of the own properties that are not part of the contents. */
  extraKeys(value: T): readonly string[];
  write(value: T, writer: Writer, location: ValueLocation): void;
  read(reader: Reader): T;
  copy(value: T, copier: Copier, location: ValueLocation): T;
}

export const NO_KEYS: readonly string[] = [];

/** For a class whose instances have no property of their own. */
export function addedKeys(value: object): readonly string[] {
  return Object.keys(value).length === 0 ? NO_KEYS : Object.getOwnPropertyNames(value);
}

/**
 * A built-in method, such as `probe`, throws for a Proxy. The returned function copies a Proxy's contents into a real
 * instance.
 */
export function withoutProxy<T>(probe: (this: T) => unknown, copyOf: (proxy: T) => T): (value: T) => T {
  return (value) => {
    try {
      probe.call(value);
      return value;
    } catch {
      return copyProxyContents(value, copyOf);
    }
  };
}

function copyProxyContents<T>(proxy: T, copyOf: (proxy: T) => T): T {
  try {
    return copyOf(proxy);
  } catch {
    throw new SerializationError({
      expected: 'a built-in object, or a Proxy whose methods work',
      received: 'one whose methods throw',
      remedy: 'Pass the target of the Proxy.',
    });
  }
}

/** Whether the array holds undefined or has a hole. */
export function holdsUndefined(array: unknown[]): boolean {
  return Array.prototype.includes.call(array, undefined);
}

const LONGEST_LISTED = 96;

/** Whether an array surely has no property besides its elements. A hole and an added property would cancel out in the count. */
export function hasOnlyElements(array: ArrayLike<unknown>): boolean {
  return array.length <= LONGEST_LISTED
    ? Object.values(array).length === array.length && !(Array.isArray(array) && holdsUndefined(array))
    : surelyHasOnlyElements(array);
}

/** For arrays and boxed strings, whose indices come before `length`. */
export function keysAfterLength(value: object): string[] {
  const names = Object.getOwnPropertyNames(value);
  return names.slice(names.lastIndexOf('length') + 1);
}

/** Holds the place of a class that this platform lacks, and refuses to read its instances. */
export function missing(name: string): Builtin {
  const refuse = (): never => {
    throw new DeserializationError({
      expected: `a platform with ${name}, as the writer's`,
      received: 'one without',
      remedy: 'Read the data under a later version of Node.js, or in a later browser.',
    });
  };
  return { class: class {}, heapBytes: 0, extraKeys: addedKeys, write: refuse, read: refuse, copy: refuse };
}
