import {
  badBytes,
  BEYOND_LATIN1,
  type DataInput,
  type DataOutput,
  type DeserializationError,
  latin1Slice,
  latin1Write,
  MAX_VAR_UINT_BYTES,
  putString,
  putVarUint,
  type StringCache,
  ucs2Slice,
  ucs2Write,
} from '../../core/index.js';
import { fromTwosComplement, toTwosComplement } from '../../model/index.js';
import {
  BIGINT,
  FALSE,
  FLOAT64,
  INLINE_INTEGER,
  INLINE_LIMIT,
  INLINE_SLOT,
  INT32,
  LATIN1,
  LONGEST_SHORT_TEXT,
  NULL,
  TRUE,
  UNDEFINED,
  UTF16,
} from './format.js';
import { unsupportedValue } from './properties.js';

export const MAX_NUMBER_BYTES = 9;

export function writePrimitive(output: DataOutput, value: unknown): void {
  if (typeof value === 'string') writeText(output, value);
  else if (typeof value === 'number') writeNumber(output, value);
  else if (typeof value === 'boolean') writeTag(output, value ? TRUE : FALSE);
  else if (value === null) writeTag(output, NULL);
  else if (value === undefined) writeTag(output, UNDEFINED);
  else if (typeof value === 'bigint') writeBigInt(output, value);
  else throw unsupportedValue(value);
}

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

/** Moves past the next byte if it is that tag. */
export function skipTag(input: DataInput, tag: number): boolean {
  const isNext = input.remaining > 0 && input.bytes[input.position] === tag;
  if (isNext) input.position++;
  return isNext;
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

function writeNumber(output: DataOutput, value: number): void {
  output.reserve(MAX_NUMBER_BYTES);
  output.position = putNumber(output.view, output.position, value);
}

/** There must be room at `position`. Returns the position after the number. */
export function putNumber(view: DataView, position: number, value: number): number {
  if ((value | 0) !== value || Object.is(value, -0)) {
    view.setUint8(position, FLOAT64);
    view.setFloat64(position + 1, value, true);
    // A processor's own NaN may have other bits, and equal values must have equal bytes.
    if (value !== value) view.setFloat64(position + 1, NaN, true);
    return position + 9;
  }
  if (value >>> 0 < INLINE_LIMIT) {
    view.setUint8(position, INLINE_INTEGER + value);
    return position + 1;
  }
  view.setUint8(position, INT32);
  view.setInt32(position + 1, value, true);
  return position + 5;
}

function writeBigInt(output: DataOutput, value: bigint): void {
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

export function writeText(output: DataOutput, text: string): void {
  // Concatenation tells the optimiser that this is a string, whatever its representation.
  if (('' + text).length > LONGEST_SHORT_TEXT) writeLongText(output, text);
  else output.position = putString(output, output.position, text);
}

/** In the two forms that V8 itself has, so that each direction is one copy and a lone surrogate survives. */
function writeLongText(output: DataOutput, text: string): void {
  const isWide = BEYOND_LATIN1.test(text);
  const size = isWide ? 2 * text.length : text.length;
  writeTagAndCount(output, isWide ? UTF16 : LATIN1, text.length);
  const position = output.advance(size);
  // Two calls, as V8 takes a slower way into Node from one that has two targets.
  if (isWide) ucs2Write.call(output.bytes, text, position, size);
  else latin1Write.call(output.bytes, text, position, size);
}

export function isShortText(tag: number): boolean {
  return tag > NULL && tag < INLINE_SLOT;
}

/** Reads the string that starts with the tag that has just been read. */
export function readText(input: DataInput, tag: number): string {
  if (!isShortText(tag)) return readLongText(input, tag);
  input.position--;
  return input.readString();
}

export function takeCached(cache: StringCache, input: DataInput, position: number): string {
  const text = cache.take(input, position);
  if (text === undefined) throw input.badString(position);
  return text;
}

function readLongText(input: DataInput, tag: number): string {
  if (tag !== LATIN1 && tag !== UTF16) throw unknownTag('a string', tag);
  const length = input.readVarUint();
  const start = input.advance(tag === UTF16 ? 2 * length : length);
  if (tag === UTF16) return ucs2Slice.call(input.bytes, start, input.position);
  return latin1Slice.call(input.bytes, start, input.position);
}
