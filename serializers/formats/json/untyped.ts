// Values that no type describes. What is plain JSON is written as such, and the rest is tagged.
import {
  describeValue,
  DeserializationError,
  fieldStep,
  hasAddedKey,
  localPrototypeOf,
  readFailure,
  SerializationError,
  TOO_DEEP,
  writeFailure,
} from '../../core/index.js';
import { addProperty, symbolKeyOf } from '../../model/index.js';
import { builtinNamed, builtinWith } from './builtins.js';
import { isPairs, refuseRepeats } from './containers.js';
import type { JsonForm } from './form.js';
import { basicForm, isLarge, quote, readScalar, writeDouble } from './scalar-forms.js';
import { badJson, CORRECT_JSON, type JsonObject, literalOf, SOURCE_NEEDED } from './source.js';
import {
  CLASS_KEY,
  escapeKey,
  isTagged,
  tagged,
  type Tagged,
  TAGGED_UNDEFINED,
  UNDEFINED_KEY,
  unescapeKey,
} from './tags.js';

/** Fewer than elsewhere, as each level here takes several frames of the stack. */
const MAX_LEVELS = 500;
const TOO_MANY_LEVELS = { ...TOO_DEEP, expected: `at most ${MAX_LEVELS} levels of nesting` };

/** Values this deep are watched for a cycle, which would otherwise be written hundreds of times over. */
const FIRST_WATCHED_LEVEL = 16;

export abstract class UntypedForm implements JsonForm {
  private readonly open = new Set<object>();

  /** Anything but plain data, a collection or a builtin. */
  protected abstract writeOther(value: unknown, depth: number): string;

  /** An object that has `$class`. */
  protected abstract readInstance(json: JsonObject, depth: number, hasSource: boolean): unknown;

  write(value: unknown, depth: number): string {
    switch (typeof value) {
      case 'string':
        return quote(value);
      case 'boolean':
        return value ? 'true' : 'false';
      case 'undefined':
        return TAGGED_UNDEFINED;
      // Digits alone beyond the safe integers are a bigint, so a number that large has an exponent.
      case 'number':
        if (!Number.isFinite(value)) return tagged('DOUBLE', writeDouble(value));
        return isLarge(value) ? value.toExponential() : writeDouble(value);
      case 'bigint':
        return isLarge(Number(value)) ? String(value) : tagged('BIG_INT', String(value));
      case 'object':
        if (value === null) return 'null';
        return depth < FIRST_WATCHED_LEVEL
          ? this.writeObject(value, depth + 1)
          : this.writeWatched(value, depth);
      default:
        return this.writeOther(value, depth);
    }
  }

  read(json: unknown, depth: number, hasSource: boolean): unknown {
    if (!hasSource && isLarge(json)) throw SOURCE_NEEDED;
    if (typeof json !== 'object' || json === null) return json;
    if (literalOf(json) !== undefined) return readLiteral(json);
    if (depth >= MAX_LEVELS)
      throw new DeserializationError({ ...TOO_MANY_LEVELS, remedy: 'Flatten the JSON.' });
    return Array.isArray(json)
      ? this.readArray(json, depth + 1, hasSource)
      : this.readObject(json as JsonObject, depth + 1, hasSource);
  }

  private writeWatched(value: object, depth: number): string {
    if (depth >= MAX_LEVELS || this.open.has(value)) throw new SerializationError(TOO_MANY_LEVELS);
    this.open.add(value);
    try {
      return this.writeObject(value, depth + 1);
    } finally {
      this.open.delete(value);
    }
  }

  protected writeObject(value: object, depth: number): string {
    const prototype = localPrototypeOf(value);
    if (prototype === Object.prototype && symbolKeyOf(value) === undefined)
      return this.writeFields(value, Object.keys(value), depth);
    if (prototype === Array.prototype && isDense(value as unknown[]))
      return this.writeArray(value as unknown[], depth);
    if (hasAddedKey(value)) return this.writeOther(value, depth);
    if (prototype === Set.prototype)
      return tagged('SET', this.writeArray([...(value as Set<unknown>)], depth));
    if (prototype === Map.prototype)
      return tagged('MAP', this.writePairs(value as Map<unknown, unknown>, depth));
    const builtin =
      prototype === Number.prototype || prototype === BigInt.prototype ? undefined : builtinWith(prototype);
    return builtin ? tagged(builtin.name, builtin.form.write(value)) : this.writeOther(value, depth);
  }

  protected writeArray(array: readonly unknown[], depth: number): string {
    let text = '[';
    for (let index = 0; index < array.length; index++)
      text += (index === 0 ? '' : ',') + writeAt(this, array[index], depth, index);
    return text + ']';
  }

  protected writePairs(map: ReadonlyMap<unknown, unknown>, depth: number): string {
    const pairs = [...map].map(
      ([key, item]) => `[${this.keys.write(key, depth)},${writeAt(this, item, depth, { key })}]`,
    );
    return `[${pairs.join()}]`;
  }

  /** The form of a Map's keys. */
  protected get keys(): JsonForm {
    return this;
  }

  protected writeFields(value: object, keys: readonly string[], depth: number): string {
    const entries = new EntryWriter(this.escaperFor(value as JsonObject, keys));
    for (const key of keys) {
      const item = (value as JsonObject)[key];
      entries.add(key, item === undefined ? undefined : writeAt(this, item, depth, key));
    }
    return entries.finish();
  }

  /** How the keys of this object are written. */
  protected escaperFor(_value: JsonObject, _keys: readonly string[]): (key: string) => string {
    return escapeKey;
  }

  protected readArray(json: unknown[], depth: number, hasSource: boolean): unknown[] {
    return json.map((item, index) => readAt(this, item, depth, hasSource, index));
  }

  protected readObject(json: JsonObject, depth: number, hasSource: boolean): unknown {
    if (isTagged(json)) return this.readTagged(json, depth, hasSource);
    if (json[CLASS_KEY] !== undefined) return this.readInstance(json, depth, hasSource);
    return this.readFields(json, {}, depth, hasSource);
  }

  protected readTagged(json: Tagged, depth: number, hasSource: boolean): unknown {
    const { $type: name, $value: inside } = json;
    if (name === 'undefined') return undefined;
    if (name === 'SET' && Array.isArray(inside)) return this.readSet(inside, depth, hasSource);
    if (name === 'MAP' && isPairs(inside)) return this.readPairs(inside, depth, hasSource);
    const scalar = builtinNamed(name);
    return scalar
      ? readScalar(scalar, inside, hasSource)
      : this.readFields({ ...json }, {}, depth, hasSource);
  }

  protected readSet(json: unknown[], depth: number, hasSource: boolean): Set<unknown> {
    const set = new Set(this.readArray(json, depth, hasSource));
    return set.size === json.length ? set : refuseRepeats();
  }

  protected readPairs(
    pairs: readonly (readonly [unknown, unknown])[],
    depth: number,
    hasSource: boolean,
  ): Map<unknown, unknown> {
    const map = new Map<unknown, unknown>();
    for (const [keyJson, item] of pairs) {
      const key = this.keys.read(keyJson, depth, hasSource);
      map.set(key, readAt(this, item, depth, hasSource, { key }));
    }
    return map.size === pairs.length ? map : refuseRepeats();
  }

  protected readFields(json: JsonObject, target: object, depth: number, hasSource: boolean): object {
    for (const key in json) {
      if (key !== CLASS_KEY && key !== UNDEFINED_KEY)
        addProperty(target, unescapeKey(key), readAt(this, json[key], depth, hasSource, key));
    }
    for (const key of keysListedIn(json, UNDEFINED_KEY)) addProperty(target, key, undefined);
    return target;
  }
}

/** Builds an object's text. Keys whose value is undefined are left out as usual, and listed in `$undefined`. */
export class EntryWriter {
  private text = '';
  private undefinedKeys = '';

  constructor(private readonly escape = escapeKey) {}

  add(key: string, text: string | undefined): void {
    if (text === undefined) this.undefinedKeys += `,${quote(key)}`;
    else this.text += (this.text.length === 0 ? '{' : ',') + quote(this.escape(key)) + ':' + text;
  }

  finish(): string {
    if (this.undefinedKeys === '') return this.text === '' ? '{}' : this.text + '}';
    return `${this.text === '' ? '{' : `${this.text},`}"${UNDEFINED_KEY}":[${this.undefinedKeys.slice(1)}]}`;
  }
}

export function keysListedIn(json: JsonObject, listKey: string): readonly string[] {
  const keys = json[listKey];
  if (keys === undefined) return [];
  if (Array.isArray(keys) && keys.every((key) => typeof key === 'string')) return keys;
  throw badJson({ expected: 'an array of keys', remedy: CORRECT_JSON }, keys, 'value', fieldStep(listKey));
}

/** A field's name, an index, or a Map's key. */
type Place = string | number | { readonly key: unknown };

function stepTo(place: Place): string {
  if (typeof place === 'string') return fieldStep(place);
  return `[${typeof place === 'number' ? place : describeValue(place.key)}]`;
}

export function writeAt(form: JsonForm, value: unknown, depth: number, place: Place): string {
  try {
    return form.write(value, depth);
  } catch (error) {
    throw writeFailure(error, 'value', stepTo(place));
  }
}

export function readAt(
  form: JsonForm,
  json: unknown,
  depth: number,
  hasSource: boolean,
  place: Place,
): unknown {
  try {
    return form.read(json, depth, hasSource);
  } catch (error) {
    throw readFailure(error, 'value', stepTo(place));
  }
}

function readLiteral(json: unknown): unknown {
  const literal = literalOf(json) as string;
  return /^-?\d+$/.test(literal) && isLarge(Number(literal))
    ? BigInt(literal)
    : readScalar(basicForm('DOUBLE'), json, true);
}

/** No holes, and no properties besides the elements. */
function isDense(array: unknown[]): boolean {
  if (Object.values(array).length !== array.length) return false;
  return !array.includes(undefined) || array.findIndex((_, index) => !(index in array)) === -1;
}
