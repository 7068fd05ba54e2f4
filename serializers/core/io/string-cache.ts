import type { DataInput } from './data-input.js';
import { takeString } from './flink-string.js';

const ENTRIES = 256;
const BLOCK_BYTES = 16;
const WORDS_PER_ENTRY = 8;
const LONGEST_CACHED_BYTES = 4 * WORDS_PER_ENTRY;

const FULL_CREDIT = 2 * ENTRIES;
const STRINGS_BEFORE_FIRST_USE = 32;
const STRINGS_BETWEEN_TRIALS = 64 * FULL_CREDIT;

/** For each size in bytes, the masks that blank what follows it in each word. */
const MASKS = Int32Array.from({ length: (LONGEST_CACHED_BYTES + 1) * WORDS_PER_ENTRY }, (_, index) => {
  const bytesInWord = Math.floor(index / WORDS_PER_ENTRY) - 4 * (index % WORDS_PER_ENTRY);
  return bytesInWord >= 4 ? -1 : (1 << (8 * Math.max(0, bytesInWord))) - 1;
});

/** How a format encodes a string, starting with its length. */
export interface StringForm {
  /** The size of a short ASCII string, its one byte of length included, is `(byte >> shift) + shift`. */
  readonly shift: 0 | 1;
  /** What to add in place of `shift`, for a format that counts otherwise. */
  readonly extra?: 1;
  /** Reads the string at `position` and moves the input past it. Undefined means that there is no whole string. */
  take(this: void, input: DataInput, position: number): string | undefined;
}

const FLINK_STRING: StringForm = { shift: 0, take: takeString };

/**
 * Caches the short strings of one field, by their bytes. Many fields repeat a few values, and finding a string is
 * quicker than decoding it. A hit earns credit and a miss costs credit. When the credit runs out, the cache is bypassed
 * for a while.
 */
export class StringCache {
  private credit = -STRINGS_BEFORE_FIRST_USE;
  private words = new Int32Array(0);
  private texts: string[] = [];
  private readonly extra: number;

  constructor(private readonly form = FLINK_STRING) {
    this.extra = form.extra ?? form.shift;
  }

  /** As the form's `take`. */
  take(input: DataInput, position: number): string | undefined {
    if (this.credit > 0) return this.lookUp(input, position);
    if (++this.credit === 0) this.reactivate();
    return this.form.take(input, position);
  }

  private reactivate(): void {
    this.credit = FULL_CREDIT;
    if (this.texts.length > 0) return;
    this.words = new Int32Array(ENTRIES * WORDS_PER_ENTRY);
    this.texts = new Array<string>(ENTRIES).fill('');
  }

  private lookUp(input: DataInput, position: number): string | undefined {
    const { bytes, view } = input;
    const size = (bytes[position] >> this.form.shift) + this.extra;
    const isCacheable =
      size > 0 && size <= LONGEST_CACHED_BYTES && position + LONGEST_CACHED_BYTES <= bytes.length;
    if (!isCacheable || position + size > input.end) return this.miss(input, position);
    const { words } = this;
    const masks = size * WORDS_PER_ENTRY;
    const first = view.getInt32(position, true) & MASKS[masks];
    const second = view.getInt32(position + 4, true) & MASKS[masks + 1];
    const third = view.getInt32(position + 8, true) & MASKS[masks + 2];
    const fourth = view.getInt32(position + 12, true) & MASKS[masks + 3];
    const slot =
      Math.imul(first ^ Math.imul(second ^ (third << 3) ^ (fourth << 7), 0x85ebca6b), 0x9e3779b1) >>> 24;
    const entry = slot * WORDS_PER_ENTRY;
    let difference =
      (first ^ words[entry]) |
      (second ^ words[entry + 1]) |
      (third ^ words[entry + 2]) |
      (fourth ^ words[entry + 3]);
    if (size > BLOCK_BYTES) {
      for (let word = 4; word < WORDS_PER_ENTRY; word++)
        difference |= wordOf(view, position, size, word) ^ words[entry + word];
    }
    if (difference !== 0) return this.replace(slot, input, position, size);
    if (this.credit < FULL_CREDIT) this.credit++;
    input.position = position + size;
    return this.texts[slot];
  }

  private replace(slot: number, input: DataInput, position: number, size: number): string | undefined {
    const text = this.miss(input, position);
    if (text === undefined || input.position !== position + size) return text;
    for (let word = 0; word < WORDS_PER_ENTRY; word++)
      this.words[slot * WORDS_PER_ENTRY + word] = wordOf(input.view, position, size, word);
    return (this.texts[slot] = text);
  }

  private miss(input: DataInput, position: number): string | undefined {
    this.credit -= 2;
    if (this.credit <= 0) this.credit = -STRINGS_BETWEEN_TRIALS;
    return this.form.take(input, position);
  }
}

function wordOf(view: DataView, position: number, size: number, word: number): number {
  return view.getInt32(position + 4 * word, true) & MASKS[size * WORDS_PER_ENTRY + word];
}
