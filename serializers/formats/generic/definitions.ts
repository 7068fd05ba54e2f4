// A definition, such as a class with its keys, is written once in a message. Later values refer to it by its slot.
import { type DataInput, DataOutput, MAX_VAR_UINT_BYTES, putVarUint } from '../../core/index.js';

/** A definition's bytes, in the 32-bit words that are quickest to write. */
export class Definition {
  /** Where a message last had it, which is a good guess for the next time. */
  lastSlot = 0;
  private readonly size: number;
  private readonly words: number[] = [];

  constructor(bytes: Uint8Array) {
    this.size = bytes.length;
    for (let at = 0; at < bytes.length; at += 4)
      this.words.push(bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24));
  }

  /** Whether the input holds these very bytes at that place. */
  isAt({ view, bytes }: DataInput, start: number, size: number): boolean {
    if (size !== this.size) return false;
    const { words } = this;
    const whole = size >> 2;
    let difference = 0;
    for (let index = 0; index < whole; index++)
      difference |= words[index] ^ view.getInt32(start + 4 * index, true);
    for (let at = 4 * whole; at < size; at++)
      difference |= ((words[whole] >> (8 * (at & 3))) & 0xff) ^ bytes[start + at];
    return difference === 0;
  }

  writeTo(output: DataOutput): void {
    const { words, size } = this;
    output.reserve(MAX_VAR_UINT_BYTES + 4 * words.length);
    const { view } = output;
    const position = putVarUint(view, output.position, size);
    for (let index = 0; index < words.length; index++)
      view.setInt32(position + 4 * index, words[index], true);
    output.position = position + size;
  }
}

// No other code runs while a definition is put together.
const scratch = new DataOutput();

export function bytesOf(write: (output: DataOutput) => void): Uint8Array {
  scratch.clear();
  write(scratch);
  return scratch.bytes.slice(0, scratch.length);
}

/** `rest` is the keys of a layout, the tag of a built-in ancestor, a constant's name or the steps of a path. */
export function define(
  kind: number,
  classReference: Uint8Array,
  rest: readonly (string | number)[] = [],
  note?: Uint8Array,
): Definition {
  scratch.clear();
  if (note) scratch.writeBytes(note);
  scratch.writeByte(kind);
  scratch.writeBytes(classReference);
  for (const part of rest) {
    if (typeof part === 'string') scratch.writeString(part);
    else scratch.writeByte(part);
  }
  return new Definition(scratch.toBytes());
}
