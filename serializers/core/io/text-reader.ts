import { badBytes } from '../errors.js';
import type { DataInput } from './data-input.js';
import { narrowText, skipNativeString, takeNativeString, wideText } from './native-string.js';
import type { StringCache, StringForm } from './string-cache.js';
import {
  DEFINITION,
  DICTIONARY_SLOTS,
  IN_SECOND_SECTION,
  isTextCode,
  LONGEST_CODED,
  LONGEST_IN_FIRST_SECTION,
  REFERENCE,
} from './text-codes.js';

/** V8 copies a substring up to this length. A longer one would be a slice, which keeps its whole chunk alive. */
const LONGEST_COPIED_SUBSTRING = 12;

/** Hands out the strings of one text section in order. */
class Section {
  /** Where the current chunk's characters start in the input. */
  private start = 0;
  private isWide = false;
  private length = 0;
  private offset = 0;
  /** The whole chunk, once a short string has needed it. */
  private chunk = '';

  constructor(
    private readonly input: DataInput,
    private nextChunk: number,
    private readonly end: number,
  ) {}

  get isUsedUp(): boolean {
    return this.nextChunk === this.end && this.offset === this.length;
  }

  take(length: number): string | undefined {
    if (!this.skip(length)) return undefined;
    const { offset } = this;
    if (length > LONGEST_COPIED_SUBSTRING) return this.textAt(offset - length, length);
    if (this.chunk.length === 0) this.chunk = this.textAt(0, this.length);
    return String.prototype.slice.call(this.chunk, offset - length, offset);
  }

  skip(length: number): boolean {
    if (length > this.length - this.offset && !this.openChunk(length)) return false;
    this.offset += length;
    return true;
  }

  private textAt(offset: number, length: number): string {
    return this.isWide
      ? wideText(this.input, this.start + 2 * offset, length)
      : narrowText(this.input.bytes, this.start + offset, length);
  }

  private openChunk(needed: number): boolean {
    const { input } = this;
    const { position, end } = input;
    input.end = this.end;
    const header = this.offset === this.length ? skipNativeString(input, this.nextChunk) : -1;
    this.nextChunk = input.position;
    input.position = position;
    input.end = end;
    this.start = this.nextChunk - (header >>> 1);
    this.isWide = (header & 1) === 1;
    this.length = header >>> (this.isWide ? 2 : 1);
    this.offset = 0;
    this.chunk = '';
    return header >= 0 && needed <= this.length;
  }
}

/** Reads the strings that a `TextWriter` wrote. */
export class TextReader {
  private readonly first: Section;
  private readonly second: Section;
  private readonly end: number;
  private dictionary: (string | undefined)[] = [];

  /** Reads the two sizes, and makes the input end where the values do. */
  constructor(private readonly input: DataInput) {
    const sizesAt = input.advance(8);
    const valuesEnd = input.position + input.view.getUint32(sizesAt, true);
    const firstEnd = valuesEnd + input.view.getUint32(sizesAt + 4, true);
    this.end = input.end;
    if (firstEnd > this.end) throw input.cutShort(firstEnd, 0);
    this.first = new Section(input, valuesEnd | 0, firstEnd | 0);
    this.second = new Section(input, firstEnd | 0, this.end);
    input.end = valuesEnd | 0;
    input.text = this;
  }

  finish(): void {
    const { input } = this;
    if (input.remaining > 0 || !this.first.isUsedUp || !this.second.isUsedUp)
      throw badBytes('a batch that ends with its last value', 'more bytes', 'values');
    input.position = input.end = this.end;
  }

  /** Reads the string whose code is at `position`. The caller's next check reports a position past the end. */
  take(position: number): string | undefined {
    const { input } = this;
    const code = input.bytes[position] >> 2;
    if (code <= LONGEST_IN_FIRST_SECTION) {
      input.position = (position + 1) | 0;
      return this.first.take(code);
    }
    const operand = input.bytes[position + 1];
    input.position = (position + 2) | 0;
    if (code >> 2 === REFERENCE >> 2) return this.dictionary[((code & 3) << 8) | operand];
    if (code === IN_SECOND_SECTION) return this.second.take(operand | 0);
    return code >> 2 === DEFINITION >> 2 ? this.define(((code & 3) << 8) | operand, position + 2) : undefined;
  }

  /** A definition is read even here, as another field may refer to it. */
  skip(position: number): boolean {
    const { input } = this;
    const code = input.bytes[position] >> 2;
    if (code > IN_SECOND_SECTION) return this.take(position) !== undefined;
    input.position = position + (code === IN_SECOND_SECTION ? 2 : 1);
    return code === IN_SECOND_SECTION
      ? this.second.skip(input.bytes[position + 1] | 0)
      : this.first.skip(code);
  }

  private define(slot: number, position: number): string | undefined {
    const byte = this.input.bytes[position];
    if (isTextCode(byte) && byte >> 2 > IN_SECOND_SECTION) return undefined;
    if (this.dictionary.length === 0)
      this.dictionary = new Array<undefined>(DICTIONARY_SLOTS).fill(undefined);
    const text = isTextCode(byte) ? this.take(position) : takeNativeString(this.input, position);
    // Otherwise two bytes could make the reader check a long string, again and again.
    return text !== undefined && text.length <= LONGEST_CODED ? (this.dictionary[slot] = text) : undefined;
  }
}

export const NATIVE_STRING: StringForm = { shift: 1, take: takeNativeString };

/** Reads a field's string, alone or in a batch, and moves the input past it. Undefined means that there is none. */
export function takeFieldString(input: DataInput, position: number, cache: StringCache): string | undefined {
  return isTextCode(input.bytes[position]) ? input.text?.take(position) : cache.take(input, position);
}

/** Steps over a field's string, and says whether there was one. */
export function skipFieldString(input: DataInput, position: number): boolean {
  return isTextCode(input.bytes[position])
    ? input.text?.skip(position) === true
    : skipNativeString(input, position) >= 0;
}
