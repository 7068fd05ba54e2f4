// JSON as plain values, for a host that calls JSON.stringify and JSON.parse itself. Those would change a few numbers,
// such as -0, so each of them stands as { $number: text }.
import {
  describeValue,
  DeserializationError,
  fieldStep,
  isPlainObject,
  readFailure,
} from '../../core/index.js';
import { deeperInText } from './form.js';
import { exactTree, isJsonObject, keyAsNumber, literalOf } from './source.js';

/** What `JSON.parse` can return. */
export type JsonValue = null | boolean | number | string | JsonValue[] | { [key: string]: JsonValue };

const NUMBER_KEY = '$number';
/** A user's key that looks like that one gets one more dollar sign. */
const RESERVED = /^\$+number$/;

export function jsonValueOf(text: string, root: string): JsonValue {
  return plainValueOf(exactTree(text, root));
}

function plainValueOf(tree: unknown): JsonValue {
  if (typeof tree !== 'object' || tree === null) return tree as JsonValue;
  if (Array.isArray(tree)) return tree.map(plainValueOf);
  if (!isJsonObject(tree)) {
    const literal = literalOf(tree)!;
    const isKept = /[.e]/.test(literal) && !Object.is(Number(literal), -0);
    return isKept ? Number(literal) : { [NUMBER_KEY]: literal };
  }
  return Object.fromEntries(
    Object.entries(tree).map(([key, item]) => [RESERVED.test(key) ? `$${key}` : key, plainValueOf(item)]),
  );
}

/** A tree for a reader, which changes what it reads, so it shares nothing with the value. */
export function treeOf(value: unknown, depth: number): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value))
    return value;
  if (Array.isArray(value)) return Array.from(value, (item, index) => partOf(item, depth, index));
  if (!isPlainObject(value) && (typeof value !== 'object' || Object.getPrototypeOf(value) !== null)) {
    const remedy = 'Pass what toJsonValue or JSON.parse returned.';
    throw new DeserializationError({ expected: 'a JSON value', received: describeValue(value), remedy });
  }
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  if (entries.length === 1 && entries[0][0] === NUMBER_KEY && typeof entries[0][1] === 'string') {
    const number = keyAsNumber(entries[0][1]);
    if (typeof number !== 'string') return number;
  }
  return Object.fromEntries(
    entries.map(([key, item]) => [
      key.startsWith('$$') && RESERVED.test(key) ? key.slice(1) : key,
      partOf(item, depth, key),
    ]),
  );
}

function partOf(value: unknown, depth: number, place: string | number): unknown {
  try {
    return treeOf(value, typeof value === 'object' ? deeperInText(depth) : depth);
  } catch (error) {
    throw readFailure(error, 'value', typeof place === 'number' ? `[${place}]` : fieldStep(place));
  }
}
