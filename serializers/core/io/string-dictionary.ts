// In a batch, a string that repeats is written once. docs/formats.md specifies these bytes.
//
// No native string starts with a byte whose two low bits are set, as UTF-16 never has an odd size. Such a byte is a
// code. Its next two bits and the byte after it are a slot of the dictionary.
import type { DataInput } from './data-input.js';
import type { DataOutput } from './data-output.js';
import { putNativeString, skipNativeString, takeNativeString } from './native-string.js';
import type { StringCache, StringForm } from './string-cache.js';
import { unitAt } from './text.js';

/** The string is in the slot. */
const REFERENCE = 0x03;
/** A native string follows, and goes into the slot. */
const DEFINITION = 0x13;
const SLOT_BITS = 0x0c;
const SLOTS = 1024;
/** Without this limit, each two-byte reference could make a reader check a long string again. */
const LONGEST_ENTRY = 255;

/** Fields are told apart by a number below this. Two fields that share a number only compress less well. */
export const FIELD_NUMBERS = 64;
/** A batch with fewer strings would not repay the cost of a dictionary. */
const STRINGS_BEFORE_USE = 48;
/** A field stops using the dictionary once it has missed this many times more than it has hit. */
const CREDIT = 48;

/** What the writer of one batch remembers. */
export class DictionaryWriter {
  private stringsToWait = STRINGS_BEFORE_USE;
  private readonly credits = new Array<number>(FIELD_NUMBERS).fill(CREDIT);
  private entries: string[] = [];

  isWorthTrying({ length }: string, field: number): boolean {
    if (this.credits[field] <= 0 || length < 2 || length > LONGEST_ENTRY) return false;
    if (this.stringsToWait === 0) return true;
    if (--this.stringsToWait === 0) this.entries = new Array<string>(SLOTS).fill('');
    return false;
  }

  put(output: DataOutput, before: number, text: string, headroom: number, field: number): number {
    const position = output.ensure(before, 2 + headroom);
    const slot = slotOf(text);
    const isKnown = this.entries[slot] === text;
    output.bytes[position] = (isKnown ? REFERENCE : DEFINITION) | ((slot >> 8) << 2);
    output.bytes[position + 1] = slot;
    this.credits[field] += isKnown ? 1 : -1;
    if (isKnown) return position + 2;
    this.entries[slot] = text;
    return putNativeString(output, position + 2, text, headroom);
  }
}

/** Three characters and the length tell most values of a field apart, and cost less than a hash of all of them. */
function slotOf(text: string): number {
  const { length } = text;
  const sample =
    (unitAt(text, 0) << 8) ^ (unitAt(text, length >> 1) << 16) ^ (unitAt(text, length - 1) << 24);
  return Math.imul(sample ^ length, 0x9e3779b1) >>> 22;
}

/** As `putNativeString`, for a field that may be in a batch. */
export function putFieldString(
  output: DataOutput,
  position: number,
  text: string,
  headroom: number,
  field: number,
): number {
  const { dictionary } = output;
  return dictionary?.isWorthTrying(text, field)
    ? dictionary.put(output, position, text, headroom, field)
    : putNativeString(output, position, text, headroom);
}

export const NATIVE_STRING: StringForm = { shift: 1, take: takeNativeString };

/** As `takeNativeString`, for a field that may be in a batch. */
export function takeFieldString(input: DataInput, position: number, cache: StringCache): string | undefined {
  return isCode(input.bytes[position]) ? takeEntry(input, position) : cache.take(input, position);
}

/** Steps over a field's string, and says whether there was one. It reads a definition, which other fields may use. */
export function skipFieldString(input: DataInput, position: number): boolean {
  return isCode(input.bytes[position])
    ? takeEntry(input, position) !== undefined
    : skipNativeString(input, position) >= 0;
}

function isCode(byte: number): boolean {
  return (byte & 3) === 3;
}

/** The caller's next check reports a position past the end. */
function takeEntry(input: DataInput, position: number): string | undefined {
  const code = input.bytes[position];
  const slot = ((code & SLOT_BITS) << 6) | input.bytes[position + 1];
  input.position = position + 2;
  if ((code & ~SLOT_BITS) === REFERENCE) return input.dictionary?.[slot];
  return (code & ~SLOT_BITS) === DEFINITION ? define(input, slot) : undefined;
}

function define(input: DataInput, slot: number): string | undefined {
  const text = takeNativeString(input, input.position);
  if (text === undefined || text.length > LONGEST_ENTRY) return undefined;
  return ((input.dictionary ??= new Array<undefined>(SLOTS).fill(undefined))[slot] = text);
}
