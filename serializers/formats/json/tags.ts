// What drey adds to JSON where JSON alone would not bring a value back.
import { SerializationError } from '../../core/index.js';
import { quote } from './scalar-forms.js';
import { isJsonObject } from './source.js';

export const CLASS_KEY = '$class';
export const UNDEFINED_KEY = '$undefined';
export const UNTRANSFORMED_KEY = '$untransformed';

/** `{ "$type": name, "$value": json }`. */
export interface Tagged {
  readonly $type: string;
  readonly $value: unknown;
}

export function tagged(name: string, text: string): string {
  return `{"$type":${quote(name)},"$value":${text}}`;
}

/** For a value that needs a tag, where the option `tags` is false. */
export function tagRefusal(received: string): SerializationError {
  return new SerializationError({
    expected: 'a value that JSON holds without a tag',
    received,
    remedy: 'Give it a type whose JSON has one meaning, or leave out the option tags: false.',
  });
}

export function isTagged(json: unknown): json is Tagged {
  return (
    isJsonObject(json) &&
    json.$value !== undefined &&
    typeof json.$type === 'string' &&
    Object.keys(json).length === 2
  );
}

export const TAGGED_UNDEFINED = tagged('undefined', 'null');

export function isTaggedUndefined(json: unknown): boolean {
  return isTagged(json) && json.$type === 'undefined';
}

/** Whether a map's text could be read as the tag of undefined. */
export function mimicsUndefined(text: string): boolean {
  return text.includes('"$type":"undefined"') && isTaggedUndefined(JSON.parse(text));
}

/** Puts one more entry at the start of an object's text. */
export function withFirstEntry(key: string, text: string, objectText: string): string {
  return `{${quote(key)}:${text}${objectText === '{}' ? '' : ','}${objectText.slice(1)}`;
}

const RESERVED = /^\$+(?:class|undefined|untransformed|value)$/;

/** A user's key that looks like one of ours gets one more dollar sign. */
export function escapeKey(key: string): string {
  return key.startsWith('$') && RESERVED.test(key) ? `$${key}` : key;
}

export function unescapeKey(key: string): string {
  return key.startsWith('$$') && RESERVED.test(key) ? key.slice(1) : key;
}
