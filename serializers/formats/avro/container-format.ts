// The framing of Avro's object container files: a header, then blocks that each end in the header's sync marker.
import {
  bytesToText,
  DataInput,
  DataOutput,
  describeValue,
  DeserializationError,
  equalBytes,
  MAX_VARINT64_BYTES,
  textToBytes,
} from '../../core/index.js';
import type { AvroType } from '../../model/index.js';
import { storedAvroType } from './avro-format.js';
import { bindSchema } from './bind.js';
import { type AvroCompression, COMPRESSIONS, MAX_BLOCK_BYTES } from './compression.js';
import { takeLong, writeBytes, writeLong } from './wire.js';

const MAGIC = Uint8Array.of(0x4f, 0x62, 0x6a, 1);
export const SYNC_BYTES = 16;
const MAX_HEADER_BYTES = 64 * 1024 * 1024;
const MAX_METADATA_ENTRIES = 10_000;

/** The metadata key that holds a derived schema a second time, annotated with the described type of each part. */
export const DESCRIBED_SCHEMA = 'drey.schema';

export const DAMAGED = 'The file is damaged: restore it from a backup.';

export interface Header {
  /** The file's own schema, with longs as bigints. */
  readonly type: AvroType;
  readonly codec: AvroCompression;
  /** Every entry, `avro.schema` and `avro.codec` included. */
  readonly metadata: ReadonlyMap<string, Uint8Array>;
  readonly sync: Uint8Array;
}

export interface Block {
  readonly count: number;
  /** Still compressed, and a view of the bytes that were parsed. */
  readonly data: Uint8Array;
}

/** If `value` is set, `length` is how many bytes it took. Otherwise, call again with at least `length` bytes. */
export interface Parsed<Value> {
  readonly value?: Value;
  readonly length: number;
}

export function badFile(
  expected: string,
  received: string,
  remedy = DAMAGED,
  cause?: unknown,
): DeserializationError {
  return new DeserializationError(
    { expected, received, remedy },
    'Avro file',
    '',
    cause ? { cause } : undefined,
  );
}

/** For input that ends `length` bytes into the header or a block. */
export function cutShort(part: 'header' | 'block', length: number): DeserializationError {
  return badFile(
    `a whole ${part}`,
    `its first ${length} bytes`,
    'The file is cut short: copy or write it again.',
  );
}

/** Thrown, and caught again, within this module. */
class NeedMoreBytes {
  constructor(readonly length: number) {}
}

/** Reads from bytes that may end anywhere. */
class Frame {
  private readonly input: DataInput;

  constructor(bytes: Uint8Array) {
    this.input = new DataInput(bytes);
  }

  static parse<Value>(bytes: Uint8Array, read: (frame: Frame) => Value): Parsed<Value> {
    const frame = new Frame(bytes);
    try {
      return { value: read(frame), length: frame.position };
    } catch (error) {
      if (error instanceof NeedMoreBytes) return { length: error.length };
      throw error;
    }
  }

  get position(): number {
    return this.input.position;
  }

  long(noun: string, least: number, most: number): number {
    const { input, position } = this;
    const value = takeLong(input, position);
    if (Number.isNaN(value) && input.end - position < MAX_VARINT64_BYTES)
      throw new NeedMoreBytes(input.end + 1);
    if (value >= least && value <= most) return value;
    throw badFile(`${noun} of at most ${most}`, Number.isNaN(value) ? 'no such number' : String(value));
  }

  bytes(length: number): Uint8Array {
    const { input, position } = this;
    if (length > input.remaining) throw new NeedMoreBytes(position + length);
    return input.bytes.subarray(input.advance(length), position + length);
  }
}

export function parseHeader(bytes: Uint8Array): Parsed<Header> {
  const start = bytes.subarray(0, MAGIC.length);
  if (!equalBytes(start, MAGIC.subarray(0, start.length))) {
    throw badFile(
      'the magic bytes 4f626a01',
      bytesToText(start, 'hex'),
      describeOtherFormat(bytesToText(start, 'latin1')),
    );
  }
  return Frame.parse(bytes, (frame) => {
    frame.bytes(MAGIC.length);
    const metadata = readMetadata(frame);
    const sync = frame.bytes(SYNC_BYTES).slice();
    return { type: typeIn(metadata), codec: codecIn(metadata), metadata, sync };
  });
}

function describeOtherFormat(start: string): string {
  if (start === 'Obj\0')
    return 'It has the format of Avro 1.2 or earlier: rewrite it with a tool of that time.';
  if (start.startsWith('\x1f\x8b')) return 'It is compressed with gzip: decompress it first.';
  if (start.startsWith('\xc3\x01')) return 'It is a single-object message: read it with AvroMessages.';
  return 'It is not an Avro container file.';
}

function readMetadata(frame: Frame): Map<string, Uint8Array> {
  const metadata = new Map<string, Uint8Array>();
  const next = (): Uint8Array =>
    frame.bytes(frame.long('a length in the header', 0, MAX_HEADER_BYTES - frame.position));
  for (let room = MAX_METADATA_ENTRIES; ;) {
    const count = frame.long('a count of metadata entries', -room, room);
    if (count === 0) return metadata;
    if (count < 0) frame.long('a size of the metadata', 0, MAX_HEADER_BYTES);
    for (let left = Math.abs(count); left > 0; left--, room--)
      metadata.set(bytesToText(next()), next().slice());
  }
}

export function typeIn(metadata: Header['metadata'], key = 'avro.schema'): AvroType {
  const schema = metadata.get(key);
  if (schema === undefined) throw badFile('a schema in the header', 'none');
  try {
    const type = storedAvroType(bytesToText(schema));
    bindSchema(type);
    return type;
  } catch (cause) {
    throw badFile(
      'a valid schema in the header',
      `an invalid one (${(cause as Error).message})`,
      DAMAGED,
      cause,
    );
  }
}

function codecIn(metadata: Header['metadata']): AvroCompression {
  const codec = bytesToText(metadata.get('avro.codec') ?? textToBytes('null'));
  const known = COMPRESSIONS.find((name) => name === codec);
  if (known) return known;
  throw badFile(
    `one of the codecs ${COMPRESSIONS.join(', ')}`,
    describeValue(codec),
    'Convert it, as with avro-tools recodec.',
  );
}

/** Checks the sync marker, and decompresses nothing. */
export function parseBlock(bytes: Uint8Array, { sync }: Header): Parsed<Block> {
  return Frame.parse(bytes, (frame) => {
    const count = frame.long('a count of records', 0, 2 ** 31 - 1);
    const rest = frame.bytes(frame.long("a block's size in bytes", 0, 2 * MAX_BLOCK_BYTES) + SYNC_BYTES);
    if (!equalBytes(rest.subarray(-SYNC_BYTES), sync))
      throw badFile('the sync marker after a block', 'other bytes');
    return { count, data: rest.subarray(0, -SYNC_BYTES) };
  });
}

export function formatHeader(metadata: Header['metadata'], sync: Uint8Array): Uint8Array {
  const output = new DataOutput();
  output.writeBytes(MAGIC);
  writeLong(output, metadata.size);
  for (const [key, value] of metadata) {
    writeBytes(output, textToBytes(key));
    writeBytes(output, value);
  }
  writeLong(output, 0);
  output.writeBytes(sync);
  return output.toBytes();
}

export function formatBlock({ count, data }: Block, sync: Uint8Array): Uint8Array {
  const output = new DataOutput({ capacity: 2 * MAX_VARINT64_BYTES + data.length + SYNC_BYTES });
  writeLong(output, count);
  writeBytes(output, data);
  output.writeBytes(sync);
  return output.toBytes();
}
