import {
  latin1Slice,
  latin1Write,
  LONGEST_LOOPED_WRITE,
  utf8Write,
  readShortAscii,
} from '../platform/index.js';
import { BEYOND_LATIN1, unitAt } from './text.js';
import { LONGEST_SHORT_ASCII } from '../platform/short-strings.js';

/** Up to this length, scanning the bytes in JavaScript beats a call of `utf8Write`. */
const LONGEST_SCANNED = 160;

/**
 * Writes the text as one byte per character if it is all ASCII, which all of drey's formats encode in the same way.
 * There must be room for three bytes per character.
 */
export function writeAscii(bytes: Uint8Array, view: DataView, position: number, text: string): boolean {
  if (text.length <= LONGEST_LOOPED_WRITE) return writeShortAscii(view, position, text);
  if (BEYOND_LATIN1.test(text)) return false;
  if (text.length > LONGEST_SCANNED)
    return utf8Write.call(bytes, text, position, 3 * text.length) === text.length;
  return isAscii(view, position, position + latin1Write.call(bytes, text, position, text.length));
}

export function writeShortAscii(view: DataView, position: number, text: string): boolean {
  return writeShortUnits(view, position, text) < 0x80;
}

/**
 * Writes one byte for each UTF-16 unit. Returns the bitwise OR of all units, which shows whether one byte was enough.
 */
export function writeShortUnits(view: DataView, position: number, text: string): number {
  const length = text.length;
  let allBits = 0;
  if (length < 4) {
    for (let index = 0; index < length; index++) {
      const unit = unitAt(text, index);
      allBits |= unit;
      view.setUint8((position + index) | 0, unit);
    }
    return allBits;
  }
  // The last four units overlap those before them, as a second loop would cost a mispredicted branch.
  const last = length - 4;
  for (let index = 0; ; index = Math.min(index + 4, last)) {
    const first = unitAt(text, index);
    const second = unitAt(text, index + 1);
    const third = unitAt(text, index + 2);
    const fourth = unitAt(text, index + 3);
    allBits |= first | second | third | fourth;
    view.setInt32((position + index) | 0, first | (second << 8) | (third << 16) | (fourth << 24), true);
    if (index === last) return allBits;
  }
}

/** The text in those bytes if they are all ASCII. The caller has checked the bounds. */
export function readAscii(
  bytes: Uint8Array,
  view: DataView,
  position: number,
  length: number,
): string | undefined {
  if (length <= LONGEST_SHORT_ASCII) return readShortAscii(bytes, position, length);
  const end = position + length;
  return isAscii(view, position, end) ? latin1Slice.call(bytes, position, end) : undefined;
}

/** For 12 bytes or more. It takes 24 at a time, and the last blocks overlap. */
function isAscii(view: DataView, start: number, end: number): boolean {
  const last = (end - 12) | 0;
  let bits = bitsOfBlock(view, last);
  for (let block = start; block < last; block = (block + 24) | 0)
    bits |= bitsOfBlock(view, block) | bitsOfBlock(view, Math.min((block + 12) | 0, last));
  return (bits & 0x80808080) === 0;
}

function bitsOfBlock(view: DataView, block: number): number {
  return (
    view.getInt32(block, true) | view.getInt32((block + 4) | 0, true) | view.getInt32((block + 8) | 0, true)
  );
}
