// The rest of an open object: its properties that no field names. Formats spell it as one more field, a RECORD.
import { badBytes, describeValue } from '../../core/index.js';
import type { PojoType } from '../descriptor.js';

const NO_PROPERTIES = {};

/** The name under which formats sort the rest among the fields, and which an Avro schema gives it. */
export function restNameOf({ fields }: { readonly fields: readonly { readonly name: string }[] }): string {
  let name = '__rest';
  while (fields.some((field) => field.name === name)) name += '_';
  return name;
}

export function fieldNamesOf({ fields, transients }: PojoType): Set<string> {
  return new Set([...fields.map((field) => field.name), ...transients]);
}

/** The caller must not change the result. */
export function restOf(value: Record<string, unknown>, fieldNames: ReadonlySet<string>): object {
  let rest = NO_PROPERTIES;
  for (const key of Object.keys(value)) {
    if (fieldNames.has(key)) continue;
    if (rest === NO_PROPERTIES) rest = {};
    addProperty(rest, key, value[key]);
  }
  return rest;
}

/** `rest` is an object, or `[key, value, key, …]`. */
export function addRest(target: object, rest: object, fieldNames: ReadonlySet<string>): void {
  const entries: readonly unknown[] = Array.isArray(rest) ? rest : Object.entries(rest).flat();
  for (let index = 0; index < entries.length; index += 2) {
    const key = entries[index] as string;
    if (fieldNames.has(key) || Object.hasOwn(target, key))
      throw badBytes('each property once', `${describeValue(key)} twice`);
    addProperty(target, key, entries[index + 1]);
  }
}

/** Assignment would run an inherited setter, such as that of `__proto__`. */
export function addProperty(object: object, key: string, value: unknown, enumerable = true): void {
  if (startsWithDigit(key)) keepElementsSparse(object, Number(key));
  if (enumerable && !(key in object)) (object as Record<string, unknown>)[key] = value;
  else Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}

function startsWithDigit(key: string): boolean {
  const unit = String.prototype.charCodeAt.call(key, 0);
  return unit >= 0x31 && unit <= 0x39;
}

/** Up to this index, an array of elements is no larger than a dictionary. */
export const LARGEST_DENSE_INDEX = 8;
export const LARGEST_INDEX = 2 ** 32 - 2;

/**
 * For a key such as 1001, V8 would allocate an array of that many elements. An object that has once had a huge index
 * keeps its elements in a dictionary instead. V8 chooses that by itself past a few thousand.
 */
function keepElementsSparse(object: object, index: number): void {
  if (!(index > LARGEST_DENSE_INDEX && index < 100_000) || index - 1 in object || LARGEST_INDEX in object)
    return;
  if (Array.isArray(object)) return;
  (object as Record<number, unknown>)[LARGEST_INDEX] = undefined;
  delete (object as Record<number, unknown>)[LARGEST_INDEX];
}
