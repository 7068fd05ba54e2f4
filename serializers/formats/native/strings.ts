// A native string: varint(2 × its bytes + isWide), then Latin-1 or UTF-16 as V8 holds it, so no text is converted.
import {
  BEYOND_LATIN1,
  type DataInput,
  type DataOutput,
  latin1Slice,
  latin1Write,
  LONGEST_LOOPED_WRITE,
  LONGEST_SHORT_LATIN1,
  LONGEST_SHORT_UTF16,
  MAX_VAR_UINT_BYTES,
  putVarUint,
  readShortLatin1,
  readShortUtf16,
  type StringForm,
  takeVarUint,
  ucs2Slice,
  ucs2Write,
  unitAt,
  writeShortUnits,
} from '../../core/index.js';

const SHORT_STRING_ROOM = 2 * LONGEST_LOOPED_WRITE + MAX_VAR_UINT_BYTES;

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
  if (length > LONGEST_LOOPED_WRITE || position + headroom + SHORT_STRING_ROOM > output.limit)
    return putAnyString(output, position, text, headroom);
  const { view } = output;
  view.setUint8(position, 2 * length);
  return writeShortUnits(view, position + 1, text) <= 0xff
    ? position + 1 + length
    : putShortWide(view, position, text);
}

function putShortWide(view: DataView, position: number, text: string): number {
  const start = putVarUint(view, position, 4 * text.length + 1);
  for (let index = 0; index < text.length; index++)
    view.setUint16(start + 2 * index, unitAt(text, index), true);
  return start + 2 * text.length;
}

function putAnyString(output: DataOutput, position: number, text: string, headroom: number): number {
  const isWide = BEYOND_LATIN1.test(text);
  const size = isWide ? 2 * text.length : text.length;
  const reserved = output.ensure(position, size + MAX_VAR_UINT_BYTES + headroom);
  const start = putVarUint(output.view, reserved, 2 * size + Number(isWide));
  return (
    start +
    (isWide
      ? ucs2Write.call(output.bytes, text, start, size)
      : latin1Write.call(output.bytes, text, start, size))
  );
}

export const NATIVE_STRING: StringForm = { shift: 1, take };

function take(input: DataInput, position: number): string | undefined {
  const { bytes } = input;
  let header = bytes[position];
  let start = position + 1;
  if (!(header < 0x80)) {
    header = takeVarUint(input, position);
    start = input.position;
  }
  const size = header >>> 1;
  if (header < 0 || size > input.end - start) return undefined;
  input.position = start + size;
  if ((header & 1) === 0) {
    if (size > LONGEST_SHORT_LATIN1) return latin1Slice.call(bytes, start, start + size);
    return readShortLatin1(bytes, start, size);
  }
  if (size & 1) return undefined;
  if (size > 2 * LONGEST_SHORT_UTF16) return ucs2Slice.call(bytes, start, start + size);
  return readShortUtf16(input.view, start, size >> 1);
}
