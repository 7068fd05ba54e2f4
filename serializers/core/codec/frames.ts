// What a codec writes before its values. docs/formats.md specifies these bytes.
import { badBytes, DeserializationError } from '../errors.js';
import type { DataInput } from '../io/data-input.js';
import { DataOutput } from '../io/data-output.js';
import { crc32 } from '../platform/index.js';

// The first byte. None of these starts ASCII text, JSON, a Confluent frame or an Avro message.
export const MESSAGE = 0xd1;
/** Version 1 is still read. Its snapshots are JSON, and its batches have no length or checksum. */
const SELF_DESCRIBING_V1 = 0xd2;
export const BATCH_V1 = 0xd3;
export const SELF_DESCRIBING = 0xd4;
export const BATCH = 0xd5;

/** The kind and the fingerprint. */
export const MESSAGE_HEADER_BYTES = 9;

/** A batch starts with its kind, its length and the complement of its length. */
export const BATCH_PREFIX_BYTES = 9;
const CHECKSUM_END = BATCH_PREFIX_BYTES + 4;

export interface Header {
  readonly kind: number;
  readonly fingerprint: string;
  /** A view of the input. A plain message has none. */
  readonly snapshot?: Uint8Array;
}

export function isBatch(kind: number): boolean {
  return kind === BATCH || kind === BATCH_V1;
}

/** The two big-endian halves of a fingerprint, which are quicker to write and to compare than its digits. */
export function halvesOf(fingerprint: string): [high: number, low: number] {
  return [parseInt(fingerprint.slice(0, 8), 16) | 0, parseInt(fingerprint.slice(8), 16) | 0];
}

/** In a batch's header, the length and the checksum stay blank until `sealBatch`. */
export function headerBytes({ kind, fingerprint, snapshot }: Header): Uint8Array {
  const output = new DataOutput();
  output.writeByte(kind);
  if (kind === BATCH) output.advance(CHECKSUM_END - 1);
  for (const half of halvesOf(fingerprint)) output.writeInt(half);
  if (snapshot !== undefined) {
    output.writeVarUint(snapshot.length);
    output.writeBytes(snapshot);
  }
  return output.toBytes().slice();
}

/** Fills in the length and the checksum of the batch that the output holds. */
export function sealBatch({ bytes, view, start, position }: DataOutput): void {
  view.setInt32(start + 1, position - start, true);
  view.setInt32(start + 5, ~(position - start), true);
  view.setUint32(start + BATCH_PREFIX_BYTES, crc32(bytes.subarray(start + CHECKSUM_END, position)), true);
}

/** The length of a whole batch, from its first `BATCH_PREFIX_BYTES`. It throws if the length is damaged. */
export function batchLength(prefix: Uint8Array): number {
  const wordAt = (at: number): number =>
    prefix[at] | (prefix[at + 1] << 8) | (prefix[at + 2] << 16) | (prefix[at + 3] << 24);
  const length = wordAt(1);
  if (length === ~wordAt(5) && length > CHECKSUM_END) return length;
  throw badBytes("a batch's length and its complement", 'two numbers that disagree');
}

/** Reads any header. For a batch, it checks the length and the checksum first. */
export function readHeader(input: DataInput): Header {
  const start = input.position;
  const kind = input.readUnsignedByte();
  if (kind < MESSAGE || kind > BATCH) {
    throw new DeserializationError({
      expected: "a codec's header",
      received: `the byte ${kind}`,
      remedy:
        'No codec wrote these bytes, or they were damaged or stored as text. If a serializer wrote them, read them with createSerializer.',
    });
  }
  if (kind === BATCH) checkBatch(input, start);
  const fingerprint = input.view.getBigUint64(input.advance(8)).toString(16).padStart(16, '0');
  if (kind === MESSAGE) return { kind, fingerprint };
  const snapshotStart = input.advance(input.readVarUint());
  return { kind, fingerprint, snapshot: input.bytes.subarray(snapshotStart, input.position) };
}

function checkBatch(input: DataInput, start: number): void {
  input.advance(CHECKSUM_END - 1);
  const length = batchLength(input.bytes.subarray(start));
  if (length > input.end - start) throw input.cutShort(start, length);
  if (length < input.end - start) {
    throw new DeserializationError({
      expected: `the input to end after one batch of ${length} bytes`,
      received: `${input.end - start - length} more`,
      remedy: 'Read a file of several batches with decodeStream.',
    });
  }
  const checksum = crc32(input.bytes.subarray(start + CHECKSUM_END, start + length));
  if (checksum === input.view.getUint32(start + BATCH_PREFIX_BYTES, true)) return;
  throw new DeserializationError({
    expected: 'a batch that matches its checksum',
    received: 'other bytes',
    remedy: 'The batch was damaged after it was written. Restore it from a copy.',
  });
}

/** Skips the header of a single message if the header has this fingerprint. Returns whether it skipped the header. */
export function skipHeaderOf(input: DataInput, high: number, low: number): boolean {
  const { position, view } = input;
  if (input.end - position < MESSAGE_HEADER_BYTES) return false;
  if (view.getInt32(position + 1) !== high || view.getInt32(position + 5) !== low) return false;
  const kind = view.getUint8(position);
  if (kind !== MESSAGE && kind !== SELF_DESCRIBING && kind !== SELF_DESCRIBING_V1) return false;
  input.position = position + MESSAGE_HEADER_BYTES;
  if (kind !== MESSAGE) skipSnapshot(input);
  return true;
}

/** Most compact snapshots have one byte of length. */
function skipSnapshot(input: DataInput): void {
  const length = input.bytes[input.position];
  input.advance(length < 0x80 ? 1 + length : input.readVarUint());
}

export function writeMessageHeader(output: DataOutput, high: number, low: number): void {
  const position = output.ensure(output.position, MESSAGE_HEADER_BYTES);
  const { view } = output;
  view.setUint8(position, MESSAGE);
  view.setInt32(position + 1, high);
  view.setInt32(position + 5, low);
  output.position = position + MESSAGE_HEADER_BYTES;
}
