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

export function addRest(
  target: object,
  rest: Record<string, unknown>,
  fieldNames: ReadonlySet<string>,
): void {
  for (const key of Object.keys(rest)) {
    if (fieldNames.has(key))
      throw badBytes('each property once', `the field ${describeValue(key)} among the other properties too`);
    addProperty(target, key, rest[key]);
  }
}

/** Assignment would run an inherited setter, such as that of `__proto__`. */
export function addProperty(object: object, key: string, value: unknown, enumerable = true): void {
  if (enumerable && !(key in object)) (object as Record<string, unknown>)[key] = value;
  else Object.defineProperty(object, key, { value, enumerable, writable: true, configurable: true });
}
