import { latin1Slice, latin1Write, utf8Write } from '../platform/index.js';
import { BEYOND_LATIN1, unitAt } from './text.js';
import { LONGEST_SHORT_ASCII, readShortAscii } from './short-strings.js';

// Up to these lengths, JavaScript beats a call into Node.
export const LONGEST_LOOPED_WRITE = 40;
const LONGEST_SCANNED = 160;

/**
 * Writes the text as one byte per character if it is all ASCII, which every format of ours spells alike.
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

/** Writes a byte for each unit, and returns the bits of all units together, which say whether that was enough. */
export function writeShortUnits(view: DataView, position: number, text: string): number {
  const length = text.length;
  let allBits = 0;
  let index = 0;
  for (; index + 3 < length; index += 4) {
    const first = unitAt(text, index);
    const second = unitAt(text, index + 1);
    const third = unitAt(text, index + 2);
    const fourth = unitAt(text, index + 3);
    allBits |= first | second | third | fourth;
    view.setInt32(position + index, first | (second << 8) | (third << 16) | (fourth << 24), true);
  }
  for (; index < length; index++) {
    const unit = unitAt(text, index);
    allBits |= unit;
    view.setUint8(position + index, unit);
  }
  return allBits;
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

/** For 16 bytes or more. */
function isAscii(view: DataView, start: number, end: number): boolean {
  const lastBlock = end - 16;
  for (let block = start; block < lastBlock; block += 16) {
    if (hasHighBit(view, block)) return false;
  }
  return !hasHighBit(view, lastBlock);
}

function hasHighBit(view: DataView, block: number): boolean {
  const bits =
    view.getInt32(block, true) |
    view.getInt32(block + 4, true) |
    view.getInt32(block + 8, true) |
    view.getInt32(block + 12, true);
  return (bits & 0x80808080) !== 0;
}
