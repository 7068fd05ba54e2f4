/// <reference lib="es2024.arraybuffer" />
// Storage that grows in place and is freed at once, as outgrown copies would stay until the next full collection.
import { type Primitive, roomFor, writePrimitive } from '../primitives.js';
import { Refusal } from './description.js';

const MAX_BYTES = 2 ** 31 - 4;

function reserve(): ArrayBuffer {
  return new ArrayBuffer(4096, { maxByteLength: MAX_BYTES });
}

function grow(buffer: ArrayBuffer, needed: number): void {
  if (needed > MAX_BYTES) throw new Refusal("the job's data takes more than 2 GiB", 'Load it in open().');
  buffer.resize(Math.min(MAX_BYTES, 2 * needed));
}

/** Frees the memory of a column or a pool. */
export function release({ buffer }: ArrayBufferView): void {
  if ('resizable' in buffer && buffer.resizable) buffer.resize(0);
}

/** A list of integers. */
export class Column {
  readonly #items = new Int32Array(reserve());
  length = 0;

  push(item: number): void {
    if (this.length === this.#items.length) grow(this.#items.buffer, 4 * (this.length + 1));
    this.#items[this.length++] = item;
  }

  set(index: number, item: number): void {
    this.#items[index] = item;
  }

  toArray(): Int32Array {
    return new Int32Array(this.#items.buffer, 0, this.length);
  }
}

/** Primitives, end to end. They gather in an ordinary buffer first, which V8 writes to much faster. */
export class Pool {
  readonly #stored = new Uint8Array(reserve());
  #storedLength = 0;
  #recent = Buffer.allocUnsafeSlow(1 << 16);
  #recentLength = 0;

  /** Returns its offset. */
  add(value: Primitive): number {
    const room = roomFor(value);
    if (this.#recentLength + room > this.#recent.length) this.#store();
    if (room > this.#recent.length) this.#recent = Buffer.allocUnsafeSlow(room);
    const offset = this.#storedLength + this.#recentLength;
    this.#recentLength = writePrimitive(this.#recent, this.#recentLength, value);
    return offset;
  }

  toBuffer(): Buffer {
    this.#store();
    return Buffer.from(this.#stored.buffer, 0, this.#storedLength);
  }

  #store(): void {
    const length = this.#storedLength + this.#recentLength;
    if (length > this.#stored.length) grow(this.#stored.buffer, length);
    this.#stored.set(this.#recent.subarray(0, this.#recentLength), this.#storedLength);
    this.#storedLength = length;
    this.#recentLength = 0;
  }
}
