// Protobuf's wire format. Errors here have no path: the code of the message adds it.
import { badBytes, invalidValue } from '../errors.js';
import { writeAscii } from '../io/ascii.js';
import type { DataInput } from '../io/data-input.js';
import type { DataOutput } from '../io/data-output.js';
import { utf8Write } from '../io/text.js';
import { textAt } from '../io/utf8.js';
import { MAX_VAR_UINT_BYTES, putVarUint } from '../io/varint.js';

export const VARINT = 0;
export const FIXED64 = 1;
export const DELIMITED = 2;
export const START_GROUP = 3;
export const END_GROUP = 4;
export const FIXED32 = 5;

const MAX_VARINT_BYTES = 10;
const WELL_FORMED = {
  expected: 'a string that UTF-8 can carry',
  remedy: 'Remove its lone surrogate, as toWellFormed() does, or use a bytes field.',
};

/** The last 64-bit varint, little-endian. It splits and joins bigints, and holds nothing across a call to other code. */
export const bits = new DataView(new ArrayBuffer(8));

export function tagOf(fieldNumber: number, wireType: number): number {
  return fieldNumber * 8 + wireType;
}

/** For the low 32 bits of the value. */
export function writeVarint32(value: number, output: DataOutput): void {
  output.reserve(MAX_VAR_UINT_BYTES);
  output.position = putVarUint(output.view, output.position, value >>> 0);
}

export function writeVarint64(lowBits: number, highBits: number, output: DataOutput): void {
  output.reserve(MAX_VARINT_BYTES);
  const { view } = output;
  let { position } = output;
  let low = lowBits;
  for (let high = highBits; high !== 0; high >>>= 7) {
    view.setUint8(position++, low | 0x80);
    low = (low >>> 7) | (high << 25);
  }
  output.position = putVarUint(view, position, low >>> 0);
}

/** Leaves the number in `bits`. */
export function readVarint64(input: DataInput): void {
  const { bytes, end } = input;
  let low = 0;
  let high = 0;
  for (let position = input.position, shift = 0; position < end; shift += 7) {
    const byte = bytes[position++];
    if (shift === 63 && byte > 1) throw badBytes('an integer of at most 64 bits', 'a longer one');
    if (shift < 32) low |= (byte & 0x7f) << shift;
    if (shift >= 28) high |= shift === 28 ? (byte & 0x7f) >> 4 : (byte & 0x7f) << (shift - 32);
    if (byte < 0x80) {
      input.position = position;
      bits.setInt32(0, low, true);
      bits.setInt32(4, high, true);
      return;
    }
  }
  throw input.cutShort(end, 1);
}

/** Other libraries drop the bits that do not fit. Here they are an error. */
export function readVarint32(input: DataInput, isSigned: boolean): number {
  const first = input.bytes[input.position];
  if (first < 0x80 && input.position < input.end) {
    input.position++;
    return first;
  }
  readVarint64(input);
  const low = bits.getInt32(0, true);
  const high = bits.getInt32(4, true);
  // Some writers do not extend the sign of a negative number.
  if (high === 0 || (isSigned && high === low >> 31)) return isSigned ? low : low >>> 0;
  throw badBytes('a 32-bit integer', String(bits.getBigInt64(0, true)));
}

/** Reads a length, and returns the position at which that many bytes end. */
export function readLimit(input: DataInput): number {
  const length = readVarint32(input, false);
  if (length > input.remaining) throw input.cutShort(input.position, length);
  return input.position + length;
}

export function requireAt(limit: number, input: DataInput): void {
  if (input.position !== limit) throw badBytes('fields that end with their length', 'one that goes past it');
}

/** Leaves a byte for a length, and returns its offset in the message, which may yet move. */
export function beginLength(output: DataOutput): number {
  return output.advance(1) - output.start;
}

export function endLength(offset: number, output: DataOutput): void {
  const length = output.length - offset - 1;
  if (length > 0x7f) output.reserve(MAX_VAR_UINT_BYTES);
  const position = output.start + offset;
  output.position = putLengthBefore(output, position, position + 1, length);
}

/** Writes at `position` the length of the bytes at `start`, which move if it takes more room than was left. */
function putLengthBefore(output: DataOutput, position: number, start: number, length: number): number {
  const rightStart = position + (length < 0x80 ? 1 : Math.ceil((32 - Math.clz32(length)) / 7));
  if (rightStart !== start) output.bytes.copyWithin(rightStart, start, start + length);
  return putVarUint(output.view, position, length) + length;
}

export function writeString(value: string, output: DataOutput): void {
  // Concatenation tells the optimiser that this is a string, whatever its representation.
  const text = '' + value;
  output.reserve(MAX_VAR_UINT_BYTES + 3 * text.length);
  const { bytes, view, position } = output;
  const start = putVarUint(view, position, text.length);
  if (writeAscii(bytes, view, start, text)) output.position = start + text.length;
  else if (!text.isWellFormed()) throw invalidValue(WELL_FORMED, text);
  else
    output.position = putLengthBefore(
      output,
      position,
      start,
      utf8Write.call(bytes, text, start, 3 * text.length),
    );
}

export function readString(input: DataInput): string {
  const limit = readLimit(input);
  const text = textAt(input.bytes, input.view, input.position, limit - input.position);
  if (text === undefined) throw badBytes('UTF-8 text', 'other bytes');
  input.position = limit;
  return text;
}

export function writeBytes(bytes: Uint8Array, output: DataOutput): void {
  writeVarint32(bytes.length, output);
  output.writeBytes(bytes);
}

export function readBytes(input: DataInput): Uint8Array {
  return input.readBytes(readVarint32(input, false));
}

/** Moves past the value of the field whose tag has been read. */
export function skipField(tag: number, input: DataInput): void {
  const wireType = tag & 7;
  if (tag < 8 || wireType === END_GROUP || wireType > FIXED32) throw badBytes("a field's tag", String(tag));
  if (wireType === VARINT) readVarint64(input);
  else if (wireType === DELIMITED) input.position = readLimit(input);
  else if (wireType === START_GROUP) skipGroup(tag + 1, input);
  else input.advance(wireType === FIXED64 ? 8 : 4);
}

function skipGroup(endTag: number, input: DataInput): void {
  try {
    input.descend();
    for (let tag = readVarint32(input, false); tag !== endTag; tag = readVarint32(input, false))
      skipField(tag, input);
  } finally {
    input.depth--;
  }
}
