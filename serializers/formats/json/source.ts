// JSON.parse forgets two things: the digits of a number, and the order of keys that are integers. Most texts need
// neither. A reader that does throws SOURCE_NEEDED, and runs again on a tree that keeps them.
import { describeValue, DeserializationError, type Expectation } from '../../core/index.js';

export type JsonObject = Record<string, unknown>;
export type JsonKind = 'null' | 'boolean' | 'number' | 'string' | 'array' | 'object';

/** `hasSource` says that the tree keeps digits and order. */
export type TreeReader<T> = (json: unknown, hasSource: boolean) => T;

export class JsonSyntaxError extends DeserializationError {
  /** The offset in the text, if the parser gave one. */
  readonly position: number | undefined;

  constructor(cause: Error, root: string) {
    const problem = {
      expected: 'JSON',
      received: `a syntax error (${cause.message})`,
      remedy: 'Correct the text.',
    };
    super(problem, root, '', { cause });
    const position = /at position (\d+)/.exec(cause.message)?.[1];
    this.position = position === undefined ? undefined : Number(position);
  }
}

class SourceNeeded extends DeserializationError {
  override within(): this {
    return this;
  }
}

export const SOURCE_NEEDED = new SourceNeeded({ expected: 'the source', received: 'a tree', remedy: '' });

/** A random marker that no input contains. It marks the keys that `markSource` adds or renames. */
const MARK = `#${Math.random()}#`;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const INTEGER_KEY = /"\d+"\s*:/y;
const [QUOTE, BACKSLASH, MINUS, ZERO, NINE] = [0x22, 0x5c, 0x2d, 0x30, 0x39];

const TEXT: Expectation = { expected: 'a string', remedy: 'Pass the text; for a Buffer, its toString().' };

const keyOrders = new WeakMap<object, string[]>();

export function parserFor<T>(root: string, read: TreeReader<T>): (text: string) => T {
  // The lines of a file are usually alike. After a line that needed the exact parser, the next line uses it at once.
  let isSourceLikely = false;
  return (text) => {
    if (typeof text !== 'string')
      throw new DeserializationError({ ...TEXT, received: describeValue(text) }, root);
    if (!isSourceLikely) {
      try {
        return read(parseTree(text, root), false);
      } catch (error) {
        if (error !== SOURCE_NEEDED) throw error;
      }
    }
    const marked = markSource(text);
    isSourceLikely = marked !== text;
    return read(parseMarked(marked, text, root), true);
  };
}

export function exactTree(text: string, root: string): unknown {
  return parseMarked(markSource(text), text, root);
}

function parseTree(text: string, root: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new JsonSyntaxError(error as Error, root);
  }
}

function parseMarked(marked: string, text: string, root: string): unknown {
  try {
    return JSON.parse(marked, marked.includes(`"${MARK}key`) ? restoreKeys : undefined);
  } catch (error) {
    // The unmarked text gives the true position of a syntax error.
    parseTree(text, root);
    throw new JsonSyntaxError(error as Error, root);
  }
}

/** Turns each number that JSON.parse would alter into an object with its text, and renames integer keys. */
function markSource(text: string): string {
  let marked = '';
  let copied = 0;
  for (let index = 0; index < text.length;) {
    const unit = text.charCodeAt(index);
    if (unit === QUOTE) {
      if (isDigit(text.charCodeAt(index + 1)) && matchAt(INTEGER_KEY, text, index)) {
        marked += `${text.slice(copied, index)}"${MARK}key`;
        copied = index + 1;
      }
      index = endOfString(text, index);
      continue;
    }
    const literal = unit === MINUS || isDigit(unit) ? matchAt(NUMBER, text, index) : undefined;
    if (literal !== undefined && isAlteredByParsing(literal)) {
      marked += `${text.slice(copied, index)}{"${MARK}":"${literal}"}`;
      copied = index + literal.length;
    }
    index += literal?.length ?? 1;
  }
  return marked + text.slice(copied);
}

function isDigit(unit: number): boolean {
  return unit >= ZERO && unit <= NINE;
}

function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.test(text) ? text.slice(index, pattern.lastIndex) : undefined;
}

function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let escapes = 0;
    while (text.charCodeAt(quote - 1 - escapes) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function isAlteredByParsing(literal: string): boolean {
  const value = Number(literal);
  return Math.abs(value) > Number.MAX_SAFE_INTEGER || String(value) !== literal;
}

function restoreKeys(_key: string, json: unknown): unknown {
  if (!isJsonObject(json)) return json;
  const entries = Object.entries(json).map(([key, item]) => [key.replace(`${MARK}key`, ''), item] as const);
  const restored = Object.fromEntries(entries);
  keyOrders.set(restored, [...new Set(entries.map(([key]) => key))]);
  return restored;
}

/** The keys in the order of the text. */
export function orderedKeys(json: JsonObject, hasSource: boolean): string[] {
  const keys = keyOrders.get(json) ?? Object.keys(json);
  if (!hasSource && keys.length > 1 && /^\d+$/.test(keys[0])) throw SOURCE_NEEDED;
  return keys;
}

/** The text of a number that an exact tree keeps. */
export function literalOf(json: unknown): string | undefined {
  return typeof json === 'object' && json !== null ? (json as Record<string, string>)[MARK] : undefined;
}

/** The tree that JSON.parse would have given, for a user's function. */
export function withNumbers<Json>(json: Json): Json {
  if (!hasLiteral(json)) return json;
  if (Array.isArray(json)) return json.map(withNumbers) as Json;
  if (!isJsonObject(json)) return Number(literalOf(json)) as Json;
  return Object.fromEntries(Object.entries(json).map(([key, item]) => [key, withNumbers(item)])) as Json;
}

function hasLiteral(json: unknown): boolean {
  return typeof json === 'object' && json !== null && (MARK in json || Object.values(json).some(hasLiteral));
}

/** An object's key as the number that it spells, if it does. */
export function keyAsNumber(key: string): unknown {
  return matchAt(NUMBER, key, 0) === key ? { [MARK]: key } : key;
}

export function isJsonObject(json: unknown): json is JsonObject {
  return typeof json === 'object' && json !== null && !Array.isArray(json) && !(MARK in json);
}

export function kindOf(json: unknown): JsonKind {
  if (json === null) return 'null';
  if (Array.isArray(json)) return 'array';
  return literalOf(json) === undefined ? (typeof json as JsonKind) : 'number';
}

export const CORRECT_JSON = "Correct the JSON, or the field's type.";

export function badJson(
  expectation: Expectation,
  json: unknown,
  root?: string,
  steps?: string,
): DeserializationError {
  const isAbsent = json === null || json === undefined;
  const remedy = isAbsent
    ? 'Correct the JSON, or describe the field with Types.NULLABLE.'
    : expectation.remedy;
  return new DeserializationError({ ...expectation, received: describeJson(json), remedy }, root, steps);
}

function describeJson(json: unknown): string {
  if (json === undefined) return 'no such key';
  return isJsonObject(json) ? 'an object' : (literalOf(json)?.slice(0, 40) ?? describeValue(json));
}
