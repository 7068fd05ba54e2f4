// Unsigned integers in groups of seven bits, the lowest first.
import type { DataInput } from './data-input.js';

export const MAX_VAR_UINT_BYTES = 5;
export const MAX_VARINT64_BYTES = 10;

/** A 64-bit integer, little-endian. It splits and joins bigints, and holds nothing across a call to other code. */
export const int64Halves = new DataView(new ArrayBuffer(8));

/** Returns the position after the number. The caller has reserved its room. */
export function putVarUint(view: DataView, start: number, value: number): number {
  let position = start;
  let rest = value;
  for (; rest > 0x7f; rest >>>= 7) view.setUint8(position++, rest | 0x80);
  view.setUint8(position, rest);
  return position + 1;
}

/** Reads the number at `start` and moves the input past it. -1 means that there is no whole number. */
export function takeVarUint(input: DataInput, start: number): number {
  const { bytes, end } = input;
  let value = 0;
  for (let position = start, shift = 0; position < end; shift += 7) {
    const byte = bytes[position++];
    if (shift === 28 && byte > 0x0f) break;
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) {
      input.position = position;
      return value >>> 0;
    }
  }
  return -1;
}

/** As `putVarUint`, for 64 bits in two halves. */
export function putVarint64(view: DataView, start: number, lowBits: number, highBits: number): number {
  let position = start;
  let low = lowBits;
  for (let high = highBits; high !== 0; high >>>= 7) {
    view.setUint8(position++, low | 0x80);
    low = (low >>> 7) | (high << 25);
  }
  return putVarUint(view, position, low >>> 0);
}

/** As `takeVarUint`, but leaves the number in `int64Halves`, and says whether there was one. */
export function takeVarint64(input: DataInput, start: number): boolean {
  const { bytes, end } = input;
  let low = 0;
  let high = 0;
  for (let position = start, shift = 0; position < end; shift += 7) {
    const byte = bytes[position++];
    if (shift === 63 && byte > 1) break;
    if (shift < 32) low |= (byte & 0x7f) << shift;
    if (shift >= 28) high |= shift === 28 ? (byte & 0x7f) >> 4 : (byte & 0x7f) << (shift - 32);
    if (byte < 0x80) {
      input.position = position;
      int64Halves.setInt32(0, low, true);
      int64Halves.setInt32(4, high, true);
      return true;
    }
  }
  return false;
}

/** A signed integer with its sign in the lowest bit, as Avro's long and Protobuf's sint64. */
export function putZigzag64(view: DataView, start: number, value: bigint): number {
  int64Halves.setBigInt64(0, value, true);
  const low = int64Halves.getInt32(0, true);
  const high = int64Halves.getInt32(4, true);
  return putVarint64(view, start, (low << 1) ^ (high >> 31), ((high << 1) | (low >>> 31)) ^ (high >> 31));
}

/** Undefined means that there is no whole number. */
export function takeZigzag64(input: DataInput, start: number): bigint | undefined {
  if (!takeVarint64(input, start)) return undefined;
  const low = int64Halves.getInt32(0, true);
  const high = int64Halves.getInt32(4, true);
  int64Halves.setInt32(0, ((low >>> 1) | (high << 31)) ^ -(low & 1), true);
  int64Halves.setInt32(4, (high >>> 1) ^ -(low & 1), true);
  return int64Halves.getBigInt64(0, true);
}
