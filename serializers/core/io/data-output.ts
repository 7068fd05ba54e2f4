import { invalidValue, SerializationError } from '../errors.js';
import { EXPECTED, fitsFloat, isIntegerBetween } from '../expectations.js';
import { MAX_DEPTH, MAX_EMPTY_ELEMENTS, MAX_MESSAGE_BYTES } from '../limits.js';
import { isBytes } from '../platform/realm.js';
import { putString } from './flink-string.js';
import { type MessageState, TOO_DEEP, TOO_MANY_EMPTY_ELEMENTS } from './message.js';
import type { DictionaryWriter } from './string-dictionary.js';
import { MAX_VAR_UINT_BYTES, putVarUint } from './varint.js';

/** How a {@link DataOutput} starts. */
export interface DataOutputOptions {
  /** The bytes to allocate at first. The output grows as needed. */
  readonly capacity?: number;
  /**
   * Pass true if one {@link DataInput} will read each message from its start, in order. The generic serializer then
   * writes each class's name only once per message. Otherwise each record can be read on its own.
   */
  readonly sequential?: boolean;
}

/** In Node 24, an optimised `setInt32` into the last bytes of a view makes V8 give up optimising that call for good. */
const UNUSED_TAIL = 4;

const zeroedBytes = (size: number): Uint8Array => new Uint8Array(size);

/**
 * Where a serializer writes. Numbers are big-endian as in Java, and a value that does not fit is an error.
 *
 * @example
 * ```ts
 * const output = new DataOutput();
 * output.writeBoolean(true);
 * output.writeByte(-1);
 * output.writeShort(300);
 * output.writeInt(70_000);
 * output.writeLong(Date.now());
 * output.writeInt64(2n ** 60n);
 * output.writeFloat(1.5);
 * output.writeDouble(Math.PI);
 * output.writeString('Ann');
 * output.writeVarUint(2); // the count of the bytes that follow
 * output.writeBytes(Uint8Array.of(1, 2));
 * const bytes = output.toBytes().slice();
 * output.clear();
 * ```
 * @see docs/serializers.md#writing-a-serializer
 */
export class DataOutput {
  /** @internal */ bytes: Uint8Array;
  /** @internal */ view: DataView;
  /** @internal */ limit: number;
  /** Where the message begins. Growing moves it, so keep offsets relative to it. @internal */
  start = 0;
  /** @internal */ position = 0;
  /** @internal */ depth = 0;
  /** @internal */ sequential: boolean;
  /** @internal */ state: MessageState | undefined = undefined;
  /** Set while the strings of a batch may go into its dictionary. @internal */
  dictionary: DictionaryWriter | undefined = undefined;
  /** @internal */ emptyElements = 0;
  /** @internal */ allocate = zeroedBytes;
  private readonly capacity: number;

  /** An empty output. */
  constructor({ capacity = 256, sequential = false }: DataOutputOptions = {}) {
    this.capacity = capacity;
    this.sequential = sequential;
    this.bytes = new Uint8Array(capacity);
    this.view = new DataView(this.bytes.buffer);
    this.limit = capacity - UNUSED_TAIL;
  }

  /** How many bytes have been written. */
  get length(): number {
    return this.position - this.start;
  }

  /** The bytes written, as a view that is valid until `clear`. */
  toBytes(): Uint8Array {
    return this.bytes.subarray(this.start, this.position);
  }

  /** Starts a new message, over the old one or in the given buffer. */
  clear(buffer?: ArrayBuffer): void {
    if (buffer !== undefined) this.moveTo(new Uint8Array(buffer));
    this.dictionary = undefined;
    this.beginAt(0);
  }

  /** One byte: 1 or 0. */
  writeBoolean(value: boolean): void {
    if (typeof value !== 'boolean') throw invalidValue(EXPECTED.BOOLEAN, value);
    this.writeByte(value ? 1 : 0);
  }

  /** One byte, from -128 to 255. */
  writeByte(value: number): void {
    if (!isIntegerBetween(value, -0x80, 0xff)) throw invalidValue(EXPECTED.ANY_BYTE, value);
    const position = this.advance(1);
    this.view.setInt8(position, value);
  }

  /** Two bytes, signed. */
  writeShort(value: number): void {
    if (!isIntegerBetween(value, -0x8000, 0x7fff)) throw invalidValue(EXPECTED.SHORT, value);
    const position = this.advance(2);
    this.view.setInt16(position, value);
  }

  /** Four bytes, signed. */
  writeInt(value: number): void {
    if (!isIntegerBetween(value, -0x8000_0000, 0x7fff_ffff)) throw invalidValue(EXPECTED.INT, value);
    const position = this.advance(4);
    this.view.setInt32(position, value);
  }

  /** Eight bytes, from a safe integer. */
  writeLong(value: number): void {
    if (!isIntegerBetween(value, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER))
      throw invalidValue(EXPECTED.LONG, value);
    const position = this.advance(8);
    this.view.setInt32(position, Math.floor(value / 2 ** 32));
    this.view.setInt32(position + 4, value | 0);
  }

  /** Eight bytes, from a bigint. */
  writeInt64(value: bigint): void {
    if (typeof value !== 'bigint' || BigInt.asIntN(64, value) !== value)
      throw invalidValue(EXPECTED.INT64, value);
    const position = this.advance(8);
    this.view.setBigInt64(position, value);
  }

  /** Four bytes, rounded as `Float32Array` does. */
  writeFloat(value: number): void {
    if (!fitsFloat(value)) throw invalidValue(EXPECTED.FLOAT, value);
    const position = this.advance(4);
    this.view.setFloat32(position, value);
  }

  /** Eight bytes. */
  writeDouble(value: number): void {
    if (typeof value !== 'number') throw invalidValue(EXPECTED.DOUBLE, value);
    const position = this.advance(8);
    this.view.setFloat64(position, value);
  }

  /** One to five bytes, for a count or an index up to 2³² - 1. */
  writeVarUint(value: number): void {
    if (!isIntegerBetween(value, 0, 0xffff_ffff)) throw invalidValue(EXPECTED.VAR_UINT, value);
    this.reserve(MAX_VAR_UINT_BYTES);
    this.position = putVarUint(this.view, this.position, value);
  }

  /** Any string, with its length, as Flink's `StringValue.writeString` does. */
  writeString(value: string): void {
    if (typeof value !== 'string') throw invalidValue(EXPECTED.STRING, value);
    this.position = putString(this, this.position, value);
  }

  /** The bytes alone: write their count first if the reader cannot know it. */
  writeBytes(value: Uint8Array): void {
    if (!isBytes(value)) throw invalidValue(EXPECTED.BYTES, value);
    const position = this.advance(value.length);
    this.bytes.set(value, position);
  }

  /** @internal */
  reserve(size: number): void {
    this.ensure(this.position, size);
  }

  /** Makes room for `size` bytes after `position`, where the message ends, and returns where it ends then. @internal */
  ensure(position: number, size: number): number {
    return position + size > this.limit ? this.grow(position, size) : position;
  }

  /** Claims the next bytes, and returns their position. It may replace `bytes` and `view`. @internal */
  advance(size: number): number {
    this.reserve(size);
    const position = this.position;
    this.position = position + size;
    return position;
  }

  /** Moves the message, which ends at `position`, to a buffer with room for `size` more. Returns its new end. @internal */
  grow(position: number, size: number): number {
    const message = this.bytes.subarray(this.start, position);
    const needed = message.length + size;
    if (needed > MAX_MESSAGE_BYTES) {
      throw new SerializationError({
        expected: `a message of at most ${MAX_MESSAGE_BYTES} bytes`,
        received: `one that may need ${needed}`,
        remedy: 'Split the value.',
      });
    }
    // The extra sixteenth leaves room for the fields that follow a large field, so that the large field is not copied
    // again.
    const roomy = needed + Math.max(message.length, needed >>> 4) + UNUSED_TAIL;
    this.moveTo(this.allocate(Math.min(Math.max(this.capacity, roomy), MAX_MESSAGE_BYTES)));
    this.bytes.set(message);
    this.start = 0;
    return (this.position = message.length);
  }

  /** @internal */
  beginAt(position: number): void {
    this.start = this.position = position;
    this.depth = this.emptyElements = 0;
    this.state?.reset();
  }

  /** Enters a level of nesting; the caller lowers `depth` again, also on failure. @internal */
  descend(): void {
    if (++this.depth > MAX_DEPTH) throw new SerializationError(TOO_DEEP);
  }

  /** @internal */
  countEmptyElements(count: number): void {
    if ((this.emptyElements += count) > MAX_EMPTY_ELEMENTS)
      throw new SerializationError(TOO_MANY_EMPTY_ELEMENTS);
  }

  private moveTo(bytes: Uint8Array): void {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer);
    this.limit = bytes.length - UNUSED_TAIL;
  }
}
