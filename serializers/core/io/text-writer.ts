import type { DataOutput } from './data-output.js';
import { putNativeString } from './native-string.js';
import {
  DEFINITION,
  DICTIONARY_SLOTS,
  IN_SECOND_SECTION,
  LONGEST_CODED,
  LONGEST_IN_FIRST_SECTION,
  REFERENCE,
} from './text-codes.js';
import { BEYOND_LATIN1, unitAt } from './text.js';

/** Fields are told apart by a number below this. Two fields that share a number only compress less well. */
export const FIELD_NUMBERS = 64;

/** A batch with fewer strings would not repay the cost of sections and a dictionary. */
const STRINGS_BEFORE_SECTIONS = 48;
const CHUNK_LENGTH = 1024;
/** A field stops using the dictionary once it has missed this many times more than it has hit. */
const CREDIT = 48;
/** A definition and a code with its length. */
const MOST_CODE_BYTES = 4;

/** Strings that are joined into chunks. A chunk is written as one native string. */
class Section {
  /** The characters in the finished chunks. */
  private finished = 0;
  private readonly chunks: string[] = [];
  private chunk = '';
  hasWideChunk = false;

  get length(): number {
    return this.finished + this.chunk.length;
  }

  add(text: string): void {
    if ((this.chunk += text).length >= CHUNK_LENGTH) this.finishChunk();
  }

  truncate(length: number): void {
    while (this.finished > length) this.finished -= (this.chunk = this.chunks.pop()!).length;
    this.chunk = this.chunk.slice(0, length - this.finished);
  }

  writeTo(output: DataOutput): void {
    if (this.chunk !== '') this.finishChunk();
    for (const chunk of this.chunks) output.position = putNativeString(output, output.position, chunk, 0);
  }

  private finishChunk(): void {
    // The test also flattens the chunk while its parts are in the processor's cache.
    if (BEYOND_LATIN1.test(this.chunk)) this.hasWideChunk = true;
    this.chunks.push(this.chunk);
    this.finished += this.chunk.length;
    this.chunk = '';
  }
}

/** The strings of one batch. Its bytes are: two sizes, the values, the first section and the second section. */
export class TextWriter {
  readonly first = new Section();
  readonly second = new Section();
  private stringsToWait = STRINGS_BEFORE_SECTIONS;
  private credits: number[] = [];
  private dictionary: string[] = [];
  private readonly sizesAt: number;

  /** Leaves room for the sizes. The values follow, and then `finish`. */
  constructor(private readonly output: DataOutput) {
    this.sizesAt = output.advance(8) - output.start;
  }

  finish(): void {
    const { output, sizesAt } = this;
    const valuesEnd = output.length;
    this.first.writeTo(output);
    output.view.setInt32(output.start + sizesAt, valuesEnd - sizesAt - 8, true);
    output.view.setInt32(output.start + sizesAt + 4, output.length - valuesEnd, true);
    this.second.writeTo(output);
    output.text = undefined;
  }

  put(before: number, text: string, headroom: number, field: number): number {
    const { output } = this;
    const { length } = text;
    if (length > LONGEST_CODED || (this.stringsToWait > 0 && this.wait()))
      return putNativeString(output, before, text, headroom);
    let position = output.ensure(before, MOST_CODE_BYTES + headroom);
    const { bytes } = output;
    const { credits } = this;
    if (credits[field] > 0 && length > 1) {
      const slot = slotOf(text);
      const isKnown = this.dictionary[slot] === text;
      bytes[position++] = 4 * ((isKnown ? REFERENCE : DEFINITION) + (slot >> 8)) + 3;
      bytes[position++] = slot;
      credits[field] += isKnown ? 1 : -1;
      if (isKnown) return position;
      this.dictionary[slot] = text;
    }
    // One wide string makes its whole chunk UTF-16. After that has happened once, each string is tested.
    const isLong = length > LONGEST_IN_FIRST_SECTION;
    if ((isLong || this.first.hasWideChunk) && BEYOND_LATIN1.test(text)) {
      this.second.add(text);
      bytes[position] = 4 * IN_SECOND_SECTION + 3;
      bytes[position + 1] = length;
      return position + 2;
    }
    if (isLong) return putNativeString(output, position, text, headroom);
    this.first.add(text);
    bytes[position] = 4 * length + 3;
    return position + 1;
  }

  private wait(): true {
    if (--this.stringsToWait === 0) {
      this.credits = new Array<number>(FIELD_NUMBERS).fill(CREDIT);
      this.dictionary = new Array<string>(DICTIONARY_SLOTS).fill('');
    }
    return true;
  }
}

/** Three characters and the length tell most values of a field apart, and cost less than a hash of all of them. */
function slotOf(text: string): number {
  const { length } = text;
  const sample =
    length ^ (unitAt(text, 0) << 8) ^ (unitAt(text, length >> 1) << 16) ^ (unitAt(text, length - 1) << 24);
  return Math.imul(sample, 0x9e3779b1) >>> 22;
}

/** Writes a field's string, alone or in a batch. It leaves room for `headroom` bytes, and returns the position after it. */
export function putFieldString(
  output: DataOutput,
  position: number,
  value: string,
  headroom: number,
  field: number,
): number {
  const { text } = output;
  return text === undefined
    ? putNativeString(output, position, value, headroom)
    : text.put(position, '' + value, headroom, field);
}
