// A native string: varint(2 × its bytes + isWide), then Latin-1 or UTF-16 as V8 holds it, so no text is converted.
import {
  latin1Slice,
  latin1Write,
  LONGEST_LOOPED_WRITE,
  readShortUtf16,
  ucs2Slice,
  ucs2Write,
} from '../platform/index.js';
import { writeShortUnits } from './ascii.js';
import type { DataInput } from './data-input.js';
import type { DataOutput } from './data-output.js';
import { LONGEST_SHORT_LATIN1, LONGEST_SHORT_UTF16, readShortLatin1 } from '../platform/short-strings.js';
import { BEYOND_LATIN1, unitAt } from './text.js';
import { MAX_VAR_UINT_BYTES, putVarUint, takeVarUint } from './varint.js';

/** The host's call for UTF-16 is slower than its call for Latin-1. */
const LONGEST_LOOPED_WIDE = 32;

/** Writes at `position`, leaving room for `headroom` more bytes, and returns the position after the string. */
export function putNativeString(
  output: DataOutput,
  position: number,
  value: string,
  headroom: number,
): number {
  // Concatenation tells the optimiser that this is a string, whatever its representation.
  const text = '' + value;
  const { length } = text;
  if (length > LONGEST_LOOPED_WRITE || position + length + headroom >= output.limit)
    return putAnyString(output, position, text, headroom);
  const { view } = output;
  view.setUint8(position, 2 * length);
  return writeShortUnits(view, (position + 1) | 0, text) <= 0xff
    ? (position + 1 + length) | 0
    : putWideString(output, position, text, headroom);
}

function putAnyString(output: DataOutput, before: number, text: string, headroom: number): number {
  if (BEYOND_LATIN1.test(text)) return putWideString(output, before, text, headroom);
  const { length } = text;
  const position = output.ensure(before, length + MAX_VAR_UINT_BYTES + headroom);
  const start = putVarUint(output.view, position, 2 * length);
  latin1Write.call(output.bytes, text, start, length);
  return start + length;
}

function putWideString(output: DataOutput, before: number, text: string, headroom: number): number {
  const { length } = text;
  const position = output.ensure(before, 2 * length + MAX_VAR_UINT_BYTES + headroom);
  const { view } = output;
  const start = putVarUint(view, position, 4 * length + 1);
  if (length > LONGEST_LOOPED_WIDE) ucs2Write.call(output.bytes, text, start, 2 * length);
  else
    for (let index = 0; index < length; index++) view.setUint16(start + 2 * index, unitAt(text, index), true);
  return start + 2 * length;
}

/** Reads the string at `position` and moves the input past it. Undefined means that there is no whole string. */
export function takeNativeString(input: DataInput, position: number): string | undefined {
  const { bytes } = input;
  const first = bytes[position];
  const end = (position + 1 + (first >> 1)) | 0;
  if ((first & 0x81) !== 0 || end > input.end) return takeAnyString(input, position);
  input.position = end;
  return narrowText(bytes, (position + 1) | 0, first >> 1);
}

function takeAnyString(input: DataInput, position: number): string | undefined {
  const header = skipNativeString(input, position);
  if (header < 0) return undefined;
  const size = header >>> 1;
  const start = input.position - size;
  return header & 1 ? wideText(input, start, size >> 1) : narrowText(input.bytes, start, size);
}

/** Moves the input past the string at `position`, and returns its header. -1 means that there is no whole string. */
export function skipNativeString(input: DataInput, position: number): number {
  let header = input.bytes[position];
  let start = position + 1;
  if (!(header < 0x80)) {
    header = takeVarUint(input, position);
    start = input.position;
  }
  const size = header >>> 1;
  if (header < 0 || size > input.end - start || (header & 3) === 3) return -1;
  input.position = start + size;
  return header;
}

function narrowText(bytes: Uint8Array, start: number, length: number): string {
  return length > LONGEST_SHORT_LATIN1
    ? latin1Slice.call(bytes, start, start + length)
    : readShortLatin1(bytes, start, length);
}

function wideText(input: DataInput, start: number, length: number): string {
  return length > LONGEST_SHORT_UTF16
    ? ucs2Slice.call(input.bytes, start, start + 2 * length)
    : readShortUtf16(input.view, start, length);
}
