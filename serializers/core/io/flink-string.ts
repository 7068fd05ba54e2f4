// Flink's string: varint(length + 1), then one varint for each UTF-16 unit.
import { LONGEST_LOOPED_WRITE, MAX_STRING_LENGTH, ucs2Slice, ucs2Write } from '../platform/index.js';
import { readAscii, writeAscii, writeShortAscii } from './ascii.js';
import type { DataInput } from './data-input.js';
import type { DataOutput } from './data-output.js';
import { unitAt } from './text.js';
import { putVarUint, takeVarUint } from './varint.js';

const MAX_BYTES_PER_UNIT = 3;

/** The longest length prefix, and the byte by which writing a unit as four bytes may overshoot. */
const STRING_OVERHEAD = 6;

const SHORT_STRING_ROOM = LONGEST_LOOPED_WRITE * MAX_BYTES_PER_UNIT + STRING_OVERHEAD;
const SHORTEST_BULK_TEXT = 24;

// Holds one piece of a text at a time, and never across a call to other code.
const units = new Uint16Array(8192);
const unitBytes = new Uint8Array(units.buffer);
const padded = new Uint8Array(MAX_BYTES_PER_UNIT * units.length + 1);
const paddedView = new DataView(padded.buffer);

/** Writes at `position`, leaving room for `headroom` more bytes, and returns the position after the string. */
export function putString(output: DataOutput, position: number, value: string, headroom = 0): number {
  // Concatenation tells the optimiser that this is a string, whatever its representation.
  const text = '' + value;
  const { length } = text;
  if (length > LONGEST_LOOPED_WRITE || position + headroom + SHORT_STRING_ROOM > output.limit) {
    return putAnyString(output, position, text, headroom);
  }
  const { view } = output;
  view.setUint8(position, length + 1);
  return writeShortAscii(view, position + 1, text)
    ? position + 1 + length
    : putUnits(view, position + 1, text);
}

function putAnyString(output: DataOutput, position: number, text: string, headroom: number): number {
  const reserved = output.ensure(position, text.length * MAX_BYTES_PER_UNIT + STRING_OVERHEAD + headroom);
  const { view } = output;
  const start = putVarUint(view, reserved, text.length + 1);
  return writeAscii(output.bytes, view, start, text) ? start + text.length : putUnits(view, start, text);
}

function putUnits(view: DataView, start: number, text: string): number {
  if (varints[0] === 0) fillVarints();
  let position = start;
  if (text.length < SHORTEST_BULK_TEXT) {
    for (let index = 0; index < text.length; index++) position = putUnit(view, position, unitAt(text, index));
    return position;
  }
  for (let done = 0; done < text.length; done += units.length) {
    const count = ucs2Write.call(unitBytes, text.slice(done, done + units.length), 0, unitBytes.length) >> 1;
    position = putBufferedUnits(view, position, count);
  }
  return position;
}

function putBufferedUnits(view: DataView, start: number, count: number): number {
  let position = start | 0;
  let index = 0;
  for (; index + 3 < count; index += 4) {
    position = putUnit(view, position, units[index]);
    position = putUnit(view, position, units[index + 1]);
    position = putUnit(view, position, units[index + 2]);
    position = putUnit(view, position, units[index + 3]);
  }
  for (; index < count; index++) position = putUnit(view, position, units[index]);
  return position;
}

/** Each unit's varint in the low three bytes, and its size in the top one. A look-up has no branch to mispredict. */
const varints = new Int32Array(0x10000);

function fillVarints(): void {
  const view = new DataView(varints.buffer);
  for (let unit = 0; unit < varints.length; unit++)
    view.setUint8(4 * unit + 3, putVarUint(view, 4 * unit, unit) - 4 * unit);
}

function putUnit(view: DataView, position: number, unit: number): number {
  const varint = varints[unit];
  view.setInt32(position, varint, true);
  return (position + (varint >> 24)) | 0;
}

/** Reads the string at `position` and moves the input past it. Undefined means that there is no whole string. */
export function takeString(input: DataInput, position: number): string | undefined {
  const { bytes } = input;
  let length = bytes[position] - 1;
  let start = position + 1;
  if (!(length < 0x7f)) {
    length = takeVarUint(input, position) - 1;
    start = input.position;
  }
  if (length < 0 || length > input.end - start || length > MAX_STRING_LENGTH) return undefined;
  const ascii = readAscii(bytes, input.view, start, length);
  if (ascii === undefined) return takeUnits(input, start, length);
  input.position = start + length;
  return ascii;
}

function takeUnits(input: DataInput, start: number, length: number): string | undefined {
  let text = '';
  input.position = start;
  for (let done = 0; done < length; done += units.length) {
    const count = Math.min(length - done, units.length);
    if (!fillUnits(input, count)) return undefined;
    text += ucs2Slice.call(unitBytes, 0, 2 * count);
  }
  return text;
}

function fillUnits(input: DataInput, count: number): boolean {
  const start = input.position;
  // Each unit is read with a four-byte load. Near the end of the input, that needs a padded copy.
  const reach = MAX_BYTES_PER_UNIT * count + 1;
  const isNearEnd = start + reach > input.bytes.length;
  if (isNearEnd) padded.set(input.bytes.subarray(start));
  const size = isNearEnd ? decodeUnits(paddedView, 0, count) : decodeUnits(input.view, start, count);
  input.position = start + size;
  return size >= 0 && input.position <= input.end;
}

/** Returns how many bytes the units took, or -1 if one exceeds 16 bits. It has no branch to mispredict. */
function decodeUnits(view: DataView, start: number, count: number): number {
  let position = start | 0;
  let overflow = 0;
  for (let index = 0; index < count; index++) {
    const word = view.getInt32(position, true);
    if ((word & 0x80808080) === 0 && index + 3 < count) {
      units[index] = word & 0xff;
      units[++index] = (word >> 8) & 0xff;
      units[++index] = (word >> 16) & 0xff;
      units[++index] = word >> 24;
      position = (position + 4) | 0;
      continue;
    }
    const hasSecond = (word >> 7) & 1;
    const hasThird = (word >> 15) & hasSecond;
    const third = word & -hasThird;
    overflow |= third;
    units[index] = (word & 0x7f) | ((word >> 1) & 0x3f80 & -hasSecond) | ((third >> 2) & 0xc000);
    position = (((position + 1 + hasSecond) | 0) + hasThird) | 0;
  }
  return (overflow & 0xfc0000) === 0 ? position - start : -1;
}

/** Says what `takeString` found in place of a string. */
export function describeBadString(input: DataInput, position: number): string {
  const length = takeVarUint(input, position) - 1;
  return length < 0 ? 'no whole length' : `bytes that do not hold the ${length} characters announced`;
}
