// Unsigned 32-bit integers in groups of seven bits, the lowest first.
import type { DataInput } from './data-input.js';

export const MAX_VAR_UINT_BYTES = 5;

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
