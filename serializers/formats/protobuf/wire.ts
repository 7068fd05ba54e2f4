// Protobuf's wire format. Errors here have no path: the code of the message adds it.
import {
  badBytes,
  type DataInput,
  type DataOutput,
  type DeserializationError,
  int64Halves,
  HEAP_BYTES,
  invalidValue,
  MAX_VAR_UINT_BYTES,
  MAX_VARINT64_BYTES,
  putUtf8,
  putVarUint,
  takeVarint64,
  takeVarUint,
  textAt,
} from '../../core/index.js';

export const VARINT = 0;
export const FIXED64 = 1;
export const DELIMITED = 2;
export const START_GROUP = 3;
export const END_GROUP = 4;
export const FIXED32 = 5;

const WELL_FORMED = {
  expected: 'a string that UTF-8 can carry',
  remedy: 'Remove its lone surrogate, as toWellFormed() does, or use a bytes field.',
};

export function tagOf(fieldNumber: number, wireType: number): number {
  return fieldNumber * 8 + wireType;
}

/**
 * Writes the length before each message of one field. Those messages tend to have similar sizes, so it reserves as many
 * bytes as the previous length took.
 */
export class LengthPrefix {
  room = 1;

  /** Fills in the `room` left at `offset` in the output's message, and returns the new `end`. The caller has reserved more. */
  close(output: DataOutput, offset: number, room: number, end: number): number {
    const position = output.start + offset;
    const length = end - position - room;
    const needed = length < 0x80 ? 1 : ((38 - Math.clz32(length)) / 7) | 0;
    if (needed !== room) output.bytes.copyWithin(position + (this.room = needed), position + room, end);
    return putVarUint(output.view, position, length) + length;
  }
}

/** As `putBytes`, it reserves its own room and `headroom`, and returns the position after the value. */
export function putString(output: DataOutput, position: number, text: string, headroom: number): number {
  const end = putUtf8(output, position, text, headroom, 0);
  if (end < 0) throw invalidValue(WELL_FORMED, text);
  return end;
}

export function putBytes(output: DataOutput, before: number, bytes: Uint8Array, headroom: number): number {
  const position = output.ensure(before, MAX_VAR_UINT_BYTES + bytes.length + headroom);
  const start = putVarUint(output.view, position, bytes.length);
  output.bytes.set(bytes, start);
  return start + bytes.length;
}

function badVarint(input: DataInput, position: number, bits: 32 | 64): DeserializationError {
  return input.end - position < (bits === 32 ? MAX_VAR_UINT_BYTES : MAX_VARINT64_BYTES)
    ? input.cutShort(input.end, 1)
    : badBytes(`an integer of at most ${bits} bits`, 'a longer one');
}

// Each of these reads at a position, and moves the input past what it has read.

/** A tag or a length, which unlike a value may not be wider than its 32 bits. */
export function takeSize(input: DataInput, position: number): number {
  const size = takeVarUint(input, position);
  if (size < 0) throw badVarint(input, position, 32);
  return size;
}

/** Leaves the number in `int64Halves`, and returns that. */
export function takeWide(input: DataInput, position: number): DataView {
  if (!takeVarint64(input, position)) throw badVarint(input, position, 64);
  return int64Halves;
}

/** The low 32 bits: the specification has a reader cast what a wider type wrote. */
export function takeInt32(input: DataInput, position: number): number {
  const value = takeVarUint(input, position);
  return value < 0 ? takeWide(input, position).getInt32(0, true) : value | 0;
}

/** Reads a length, and returns the position at which that many bytes end. */
function takeLimit(input: DataInput, position: number): number {
  const length = takeSize(input, position);
  if (length > input.remaining) throw input.cutShort(input.position, length);
  return input.position + length;
}

export function takeString(input: DataInput, position: number): string {
  const limit = takeLimit(input, position);
  const text = textAt(input.bytes, input.view, input.position, limit - input.position);
  if (text === undefined) throw badBytes('UTF-8 text', 'other bytes');
  input.position = limit;
  return text;
}

export function takeBytes(input: DataInput, position: number): Uint8Array {
  input.reserveHeap(HEAP_BYTES.typedArray);
  return input.readBytes(takeSize(input, position));
}

/** For a field that ended at `position`, past the end of what holds it. */
export function overrun(input: DataInput, position: number): DeserializationError {
  return position > input.end
    ? input.cutShort(position, 0)
    : badBytes('fields that end with their length', 'one that goes past it');
}

/** Moves past the value of the field whose tag has been read. */
export function skipField(tag: number, input: DataInput): void {
  const wireType = tag & 7;
  if (tag < 8 || wireType === END_GROUP || wireType > FIXED32) throw badBytes("a field's tag", String(tag));
  if (wireType === VARINT) takeWide(input, input.position);
  else if (wireType === DELIMITED) input.position = takeLimit(input, input.position);
  else if (wireType === START_GROUP) skipGroup(tag + 1, input);
  else input.advance(wireType === FIXED64 ? 8 : 4);
}

function skipGroup(endTag: number, input: DataInput): void {
  try {
    input.descend();
    for (let tag; (tag = takeSize(input, input.position)) !== endTag;) skipField(tag, input);
  } finally {
    input.depth--;
  }
}
