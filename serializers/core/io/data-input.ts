import { BAD_BYTES_REMEDY, badBytes, describeValue, DeserializationError } from '../errors.js';
import { SAFE_LONG } from '../expectations.js';
import { MAX_DEPTH, MAX_EMPTY_ELEMENTS, MAX_MESSAGE_BYTES } from '../limits.js';
import { heapLimit } from '../platform/index.js';
import { isBytes } from '../platform/realm.js';
import { describeBadString, takeString } from './flink-string.js';
import { type MessageState, TOO_DEEP, TOO_MANY_EMPTY_ELEMENTS } from './message.js';
import { takeVarUint } from './varint.js';

/** Up to this size of a value, a reader does not ask the host how large its heap is. */
const SMALL_VALUE_BYTES = 4 * 1024 * 1024;

/**
 * Where a serializer reads, with a method for each of {@link DataOutput}'s.
 * Reading past the end throws a {@link DeserializationError}.
 *
 * @example
 * ```ts
 * function readSample(input: DataInput) {
 *   return {
 *     isActive: input.readBoolean(),
 *     offset: input.readByte(),
 *     level: input.readUnsignedByte(),
 *     year: input.readShort(),
 *     count: input.readInt(),
 *     millis: input.readLong(),
 *     id: input.readInt64(),
 *     ratio: input.readFloat(),
 *     price: input.readDouble(),
 *     name: input.readString(),
 *     payload: input.readBytes(input.readVarUint()),
 *   };
 * }
 * ```
 * @see docs/serializers.md#writing-a-serializer
 */
export class DataInput {
  /** May be longer than the message: only `end` says where that stops. @internal */
  readonly bytes: Uint8Array;
  /** @internal */ readonly view: DataView;
  /** @internal */ position = 0;
  /** @internal */ end: number;
  /** @internal */ depth = 0;
  /** @internal */ state: MessageState | undefined = undefined;
  /** Whether it is in the middle of one whole message, which `begin` started. @internal */
  isBusy = false;
  private emptyElements = 0;
  /** The strings that a batch has defined so far. @internal */
  dictionary: (string | undefined)[] | undefined = undefined;
  /**
   * The estimated size of the values read so far. Generated code adds to it, and `reserveHeap` checks the sum.
   * @internal
   */
  heapBytes = 0;

  /** Reads the bytes in place. */
  constructor(bytes: Uint8Array) {
    if (!isBytes(bytes) || bytes.length > MAX_MESSAGE_BYTES) {
      throw new DeserializationError({
        expected: `a Uint8Array of at most ${MAX_MESSAGE_BYTES} bytes`,
        received: describeValue(bytes),
        remedy:
          typeof bytes === 'string'
            ? 'Read the stored data as bytes and not as text, or use encodeText and decodeText.'
            : 'Pass the bytes that encode returned. Wrap an ArrayBuffer in new Uint8Array(buffer).',
      });
    }
    // A plain Uint8Array even for a Buffer: readers then see one kind of array, and slice() copies.
    this.bytes = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.end = bytes.length;
  }

  /** How many bytes are left. */
  get remaining(): number {
    return this.end - this.position;
  }

  /** One byte: 1 or 0. */
  readBoolean(): boolean {
    const byte = this.readUnsignedByte();
    if (byte > 1) throw badBytes('a boolean (0 or 1)', String(byte));
    return byte === 1;
  }

  /** One byte, from -128 to 127. */
  readByte(): number {
    return this.view.getInt8(this.advance(1));
  }

  /** One byte, from 0 to 255. */
  readUnsignedByte(): number {
    return this.view.getUint8(this.advance(1));
  }

  /** Two bytes, signed. */
  readShort(): number {
    return this.view.getInt16(this.advance(2));
  }

  /** Four bytes, signed. */
  readInt(): number {
    return this.view.getInt32(this.advance(4));
  }

  /** Eight bytes, which must hold a safe integer. */
  readLong(): number {
    const position = this.advance(8);
    const value = this.view.getInt32(position) * 2 ** 32 + this.view.getUint32(position + 4);
    if (!Number.isSafeInteger(value)) throw this.unsafeLong(position);
    return value;
  }

  /** Eight bytes, as a bigint. */
  readInt64(): bigint {
    return this.view.getBigInt64(this.advance(8));
  }

  /** Four bytes. */
  readFloat(): number {
    return this.view.getFloat32(this.advance(4));
  }

  /** Eight bytes. */
  readDouble(): number {
    return this.view.getFloat64(this.advance(8));
  }

  /** One to five bytes. */
  readVarUint(): number {
    const value = takeVarUint(this, this.position);
    if (value < 0) throw badBytes('a variable-length integer', 'one that is cut short or too long');
    return value;
  }

  /** A string with its length. */
  readString(): string {
    const position = this.position;
    const value = takeString(this, position);
    if (value === undefined) throw this.badString(position);
    return value;
  }

  /** A copy of the next `length` bytes. */
  readBytes(length: number): Uint8Array {
    if (!Number.isInteger(length) || length < 0) throw badBytes('a length', describeValue(length));
    const position = this.advance(length);
    return this.bytes.slice(position, position + length);
  }

  /** Claims the next bytes, and returns their position. @internal */
  advance(size: number): number {
    const position = this.position;
    if (size > this.end - position) throw this.cutShort(position, size);
    this.position = position + size;
    return position;
  }

  /** Starts on one whole message, all of whose values will be in memory together. @internal */
  begin(end: number): this {
    this.end = end;
    this.position = this.depth = this.emptyElements = this.heapBytes = 0;
    this.isBusy = true;
    return this;
  }

  /** @internal */
  finish(): void {
    this.isBusy = false;
    this.dictionary = undefined;
    this.state?.reset();
  }

  /**
   * Accounts for values that are about to be built, and refuses a message that would fill the heap. An input that
   * `begin` did not start is read record by record, and has no limit.
   * @internal
   */
  reserveHeap(size: number, root?: string, steps?: string): void {
    if ((this.heapBytes += size) > SMALL_VALUE_BYTES) this.checkHeap(root, steps);
  }

  private checkHeap(root?: string, steps?: string): void {
    if (!this.isBusy) this.heapBytes = 0;
    const limit = heapLimit() / 2;
    if (this.heapBytes <= limit) return;
    const problem = {
      expected: `a value that takes at most half of the heap, ${Math.floor(limit / 2 ** 20)} MiB`,
      received: 'a larger one',
      remedy: 'If you trust the writer, raise --max-old-space-size. Otherwise send smaller messages.',
    };
    throw new DeserializationError(problem, root, steps);
  }

  /** Enters a level of nesting; the caller lowers `depth` again, also on failure. @internal */
  descend(): void {
    if (++this.depth > MAX_DEPTH) throw new DeserializationError({ ...TOO_DEEP, remedy: BAD_BYTES_REMEDY });
    this.reserveHeap(0);
  }

  /** @internal */
  countEmptyElements(count: number): void {
    if ((this.emptyElements += count) > MAX_EMPTY_ELEMENTS) {
      throw new DeserializationError({ ...TOO_MANY_EMPTY_ELEMENTS, remedy: BAD_BYTES_REMEDY });
    }
  }

  /** @internal */
  cutShort(position: number, size: number, root?: string, steps?: string): DeserializationError {
    const problem = {
      expected: position + size === 1 ? 'at least 1 byte' : `at least ${position + size} bytes`,
      received: String(this.end),
      remedy: 'The input is cut short, or was written with another type or config.',
    };
    return new DeserializationError(problem, root, steps);
  }

  /**
   * The error for invalid bytes before `position`. If `position` is past the end, it reports a truncated input instead.
   * @internal
   */
  unexpected(
    position: number,
    expected: string,
    received: unknown,
    root?: string,
    steps?: string,
  ): DeserializationError {
    return position > this.end
      ? this.cutShort(position, 0, root, steps)
      : badBytes(expected, String(received), root, steps);
  }

  /** The byte before `position` should have said that a value follows. @internal */
  badFlag(position: number, nullFlag: number, root?: string, steps?: string): DeserializationError {
    const flag = this.bytes[position - 1];
    return flag === nullFlag
      ? this.nullValue(position, root, steps)
      : this.unexpected(position, 'a null flag (0 or 1)', flag, root, steps);
  }

  /** @internal */
  nullValue(position: number, root?: string, steps?: string): DeserializationError {
    if (position > this.end) return this.cutShort(position, 0, root, steps);
    return new DeserializationError(
      { expected: 'a value', received: 'null', remedy: 'Describe it with Types.NULLABLE.' },
      root,
      steps,
    );
  }

  /** @internal */
  badString(position: number, root?: string, steps?: string): DeserializationError {
    if (this.bytes[position] === 0) return this.nullValue(position + 1, root, steps);
    return this.unexpected(position + 1, 'a string', describeBadString(this, position), root, steps);
  }

  /** @internal */
  unsafeLong(position: number, root?: string, steps?: string): DeserializationError {
    return new DeserializationError(
      { ...SAFE_LONG, received: String(this.view.getBigInt64(position)) },
      root,
      steps,
    );
  }
}
