// Flink's string: varint(length + 1), then one varint for each UTF-16 unit.
import { constants } from 'node:buffer';
import { readAscii, writeAscii } from './ascii.js';
import type { DataInput } from './data-input.js';
import type { DataOutput } from './data-output.js';
import { charCodeAt, ucs2Slice, ucs2Write } from './text.js';
import { putVarUint, takeVarUint } from './varint.js';

export const MAX_BYTES_PER_UNIT = 3;

/** The longest length prefix, and the byte by which writing a unit as four bytes may overshoot. */
export const STRING_OVERHEAD = 6;

const SHORTEST_BULK_TEXT = 24;

// Holds one piece of a text at a time, and never across a call to other code.
const units = new Uint16Array(8192);
const unitBytes = new Uint8Array(units.buffer);

/** Returns the position after the string. The caller has reserved its room. */
export function putString(output: DataOutput, position: number, value: string): number {
  // Concatenation tells the optimiser that this is a string, whatever its representation.
  const text = '' + value;
  const { view } = output;
  const start = putVarUint(view, position, text.length + 1);
  return writeAscii(output.bytes, view, start, text) ? start + text.length : putUnits(view, start, text);
}

function putUnits(view: DataView, start: number, text: string): number {
  let position = start;
  if (text.length < SHORTEST_BULK_TEXT) {
    for (let index = 0; index < text.length; index++)
      position = putUnit(view, position, charCodeAt.call(text, index));
    return position;
  }
  for (let done = 0; done < text.length; done += units.length) {
    const count = ucs2Write.call(unitBytes, text.slice(done, done + units.length), 0, unitBytes.length) >> 1;
    for (let index = 0; index < count; index++) position = putUnit(view, position, units[index]);
  }
  return position;
}

/** Without branches, which mixed scripts would mispredict. */
function putUnit(view: DataView, position: number, unit: number): number {
  const hasSecond = (0x7f - unit) >>> 31;
  const hasThird = (0x3fff - unit) >>> 31;
  const groups = (unit & 0x7f) | ((unit << 1) & 0x7f00) | ((unit >> 14) << 16);
  view.setInt32(position, groups | (hasSecond << 7) | (hasThird << 15), true);
  return (position + 1 + hasSecond + hasThird) | 0;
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
  if (length < 0 || length > input.end - start || length > constants.MAX_STRING_LENGTH) return undefined;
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
  const { bytes, view } = input;
  const lastWord = bytes.length - 4;
  let position = input.position;
  let overflow = 0;
  for (let index = 0; index < count; index++) {
    const word = position <= lastWord ? view.getInt32(position, true) : wordAtEnd(bytes, position);
    const hasSecond = (word >> 7) & 1;
    const hasThird = (word >> 15) & hasSecond;
    overflow |= word & -hasThird;
    units[index] = (word & 0x7f) | ((word >> 1) & 0x3f80 & -hasSecond) | ((word >> 2) & 0xc000 & -hasThird);
    position = (position + 1 + hasSecond + hasThird) | 0;
  }
  input.position = position;
  return (overflow & 0xfc0000) === 0 && position <= input.end;
}

function wordAtEnd(bytes: Uint8Array, position: number): number {
  return bytes[position] | (bytes[position + 1] << 8) | (bytes[position + 2] << 16);
}

/** Says what `takeString` found in place of a string. */
export function describeBadString(input: DataInput, position: number): string {
  const length = takeVarUint(input, position) - 1;
  return length < 0 ? 'no whole length' : `bytes that do not hold the ${length} characters announced`;
}
