// Kafka's record batches, version 2. The library's own reader takes several times as long as decoding the values does,
// and checks no checksum.
import { KafkaError } from '../kafka-error.js';
import type { Library } from './library.js';

/** A batch whose records have not been opened yet. */
export interface StoredBatch {
  readonly firstOffset: number;
  readonly lastOffset: number;
  readonly attributes: number;
  readonly producerId: bigint;
  /** The whole batch. */
  readonly bytes: Buffer;
}

export const IS_TRANSACTIONAL = 0x10;
export const IS_CONTROL = 0x20;
const HAS_APPEND_TIME = 0x08;
const COMPRESSION = 0x07;

/** Where the parts of a batch start. */
const AT = {
  length: 8,
  afterLength: 12,
  version: 16,
  checksum: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  count: 57,
  records: 61,
} as const;

/** A broker cuts the last batch short where its answer is full. `about` starts the message of an error. */
export function batchesIn(all: Buffer, about: string): StoredBatch[] {
  const batches: StoredBatch[] = [];
  for (let start = 0, end; start + AT.afterLength <= all.length; start = end) {
    end = start + AT.afterLength + all.readUInt32BE(start + AT.length);
    if (end > all.length) break;
    const bytes = all.subarray(start, end);
    if (bytes[AT.version] !== 2) {
      // The batches before it are read first, so that the error names its offset.
      if (batches.length > 0) break;
      throw new KafkaError(
        `${about}: expected message format 2, which came with Kafka 0.11, got format ${bytes[AT.version]}. Copy the old messages to a new topic with Kafka's own tools, or skip them with a later startAt.`,
        false,
      );
    }
    const firstOffset = Number(bytes.readBigInt64BE(0));
    batches.push({
      firstOffset,
      lastOffset: firstOffset + bytes.readInt32BE(AT.lastOffsetDelta),
      attributes: bytes.readInt16BE(AT.attributes),
      producerId: bytes.readBigInt64BE(AT.producerId),
      bytes,
    });
  }
  return batches;
}

export function isIntact({ bytes }: StoredBatch, library: Library): boolean {
  return library.crc32c(bytes.subarray(AT.attributes)) === bytes.readUInt32BE(AT.checksum);
}

/** A cursor over the records of a batch. Keys, values and headers are views of the batch. */
export class RecordCursor {
  offset = 0;
  /** -1 if it has none. */
  timestamp = 0;
  key: Uint8Array | null = null;
  value: Uint8Array | null = null;
  headers: [name: Uint8Array, value: Uint8Array | null][] | undefined = undefined;
  private readonly bytes: Buffer;
  private readonly buffer: ArrayBufferLike;
  private readonly byteOffset: number;
  private readonly firstOffset: number;
  private readonly hasAppendTime: boolean;
  private readonly baseTime: number;
  private remaining: number;
  private position = 0;

  constructor({ bytes, attributes, firstOffset }: StoredBatch, library: Library) {
    const compression = library.compressionsAlgorithmsByBitmask[attributes & COMPRESSION];
    this.bytes = compression.decompressSync(bytes.subarray(AT.records));
    this.buffer = this.bytes.buffer;
    this.byteOffset = this.bytes.byteOffset;
    this.firstOffset = firstOffset;
    this.hasAppendTime = (attributes & HAS_APPEND_TIME) !== 0;
    this.baseTime = Number(bytes.readBigInt64BE(this.hasAppendTime ? AT.maxTimestamp : AT.firstTimestamp));
    this.remaining = bytes.readInt32BE(AT.count);
  }

  /** Gives false after the last record. */
  next(): boolean {
    if (this.remaining-- <= 0) return false;
    const length = this.readVarint();
    const end = this.position + length;
    // A record's attributes are not used.
    this.position++;
    const delay = this.readVarint();
    this.timestamp = this.hasAppendTime ? this.baseTime : this.baseTime + delay;
    this.offset = this.firstOffset + this.readVarint();
    this.key = this.readBytes();
    this.value = this.readBytes();
    const count = this.readVarint();
    this.headers = count === 0 ? undefined : this.readHeaders(count);
    if (this.position !== end || end > this.bytes.length)
      throw new Error(`The record at offset ${this.offset} is malformed`);
    return true;
  }

  private readHeaders(count: number): RecordCursor['headers'] {
    return Array.from({ length: count }, () => [this.readBytes()!, this.readBytes()]);
  }

  private readBytes(): Uint8Array | null {
    const length = this.readVarint();
    if (length < 0) return null;
    const start = this.position;
    this.position = start + length;
    return new Uint8Array(this.buffer, this.byteOffset + start, length);
  }

  /** In zigzag form. A difference of times may need more than 32 bits. */
  private readVarint(): number {
    const { bytes } = this;
    let byte = bytes[this.position++];
    const isNegative = (byte & 1) === 1;
    let magnitude = (byte & 0x7f) >> 1;
    for (let scale = 64; byte >= 0x80; scale *= 128) {
      byte = bytes[this.position++];
      magnitude += (byte & 0x7f) * scale;
    }
    return isNegative ? -magnitude - 1 : magnitude;
  }
}
