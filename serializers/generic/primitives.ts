import { badBytes, type DeserializationError } from '../errors.js';
import { readAscii, writeAscii } from '../io/ascii.js';
import type { DataInput } from '../io/data-input.js';
import type { DataOutput } from '../io/data-output.js';
import { BEYOND_LATIN1, latin1Slice, latin1Write, ucs2Slice, ucs2Write } from '../io/text.js';
import { MAX_VAR_UINT_BYTES, putVarUint } from '../io/varint.js';
import { fromTwosComplement, toTwosComplement } from '../values/twos-complement.js';
import {
  BIGINT,
  FLOAT64,
  INLINE_ASCII,
  INLINE_INTEGER,
  INLINE_LIMIT,
  INT32,
  LATIN1,
  UTF16,
} from './format.js';

export function writeTag(output: DataOutput, tag: number): void {
  const position = output.advance(1);
  output.view.setUint8(position, tag);
}

export function writeTagAndCount(output: DataOutput, tag: number, count: number): void {
  output.reserve(1 + MAX_VAR_UINT_BYTES);
  const { view, position } = output;
  view.setUint8(position, tag);
  output.position = putVarUint(view, position + 1, count);
}

/** A count of things that each take at least `size` of the bytes that are left. */
export function readCount(input: DataInput, size: number): number {
  const count = input.readVarUint();
  if (count * size > input.remaining) throw input.cutShort(input.position, count * size);
  return count;
}

export function unknownTag(expected: string, tag: number): DeserializationError {
  return badBytes(expected, `the byte 0x${tag.toString(16).padStart(2, '0')}`);
}

export function isInt32(value: number): boolean {
  return (value | 0) === value && (value !== 0 || 1 / value > 0);
}

export function writeNumber(output: DataOutput, value: number): void {
  output.reserve(9);
  const { view, position } = output;
  if (!isInt32(value)) {
    view.setUint8(position, FLOAT64);
    view.setFloat64(position + 1, value);
    output.position = position + 9;
  } else if (value >>> 0 < INLINE_LIMIT) {
    view.setUint8(position, INLINE_INTEGER + value);
    output.position = position + 1;
  } else {
    view.setUint8(position, INT32);
    view.setInt32(position + 1, value);
    output.position = position + 5;
  }
}

export function writeBigInt(output: DataOutput, value: bigint): void {
  if (BigInt.asIntN(64, value) === value) {
    writeTagAndCount(output, BIGINT, 8);
    output.writeInt64(value);
  } else {
    const bytes = toTwosComplement(value);
    writeTagAndCount(output, BIGINT, bytes.length);
    output.writeBytes(bytes);
  }
}

export function readBigInt(input: DataInput): bigint {
  const length = input.readVarUint();
  if (length < 8) throw badBytes('a bigint of eight bytes or more', `one of ${length}`);
  return length === 8 ? input.readInt64() : fromTwosComplement(input.readBytes(length));
}

export function writeText(output: DataOutput, value: string): void {
  // Concatenation tells the optimiser that this is a string, whatever its representation.
  const text = '' + value;
  const { length } = text;
  if (length < INLINE_LIMIT) {
    output.reserve(1 + 3 * INLINE_LIMIT);
    const { view, position } = output;
    if (writeAscii(output.bytes, view, position + 1, text)) {
      view.setUint8(position, INLINE_ASCII + length);
      output.position = position + 1 + length;
      return;
    }
  }
  writeOtherText(output, text);
}

/** In the two forms that V8 itself has, so that each direction is one copy and a lone surrogate survives. */
function writeOtherText(output: DataOutput, text: string): void {
  const isWide = BEYOND_LATIN1.test(text);
  const size = isWide ? 2 * text.length : text.length;
  writeTagAndCount(output, isWide ? UTF16 : LATIN1, text.length);
  const position = output.advance(size);
  (isWide ? ucs2Write : latin1Write).call(output.bytes, text, position, size);
}

/** Reads the string that starts with the tag. */
export function readText(input: DataInput, tag: number): string {
  if (tag < INLINE_ASCII) return readOtherText(input, tag);
  const length = tag - INLINE_ASCII;
  const text = readAscii(input.bytes, input.view, input.advance(length), length);
  if (text === undefined) throw badBytes('ASCII text', 'other bytes');
  return text;
}

function readOtherText(input: DataInput, tag: number): string {
  if (tag !== LATIN1 && tag !== UTF16) throw unknownTag('a string', tag);
  const length = input.readVarUint();
  const start = input.advance(tag === UTF16 ? 2 * length : length);
  return (tag === UTF16 ? ucs2Slice : latin1Slice).call(input.bytes, start, input.position);
}
