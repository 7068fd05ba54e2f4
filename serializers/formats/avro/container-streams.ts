// Container files as streams of bytes.
import { DataOutput, describeValue, isBytes } from '../../core/index.js';
import { BlockEncoder, type BlockEncoderOptions } from './container-blocks.js';
import {
  badFile,
  type Block,
  cutShort,
  type Header,
  parseBlock,
  type Parsed,
  parseHeader,
} from './container-format.js';
import type { Binding } from './schema.js';

/** The most that is allocated for a declared length before the bytes have arrived. */
const FIRST_CAPACITY = 1024 * 1024;
const LONGEST_CHUNK = 1024 * 1024;

/** Bytes, whole or in chunks: a Node stream, a web stream, or any iterable. */
export type ByteSource = Uint8Array | Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Takes the header, and then each block, from chunks of any size. */
export class ContainerParser {
  /** How many bytes the header and the blocks so far took. */
  position = 0;
  private readonly chunks: AsyncGenerator<Uint8Array>;
  private pending: Uint8Array = new Uint8Array();

  constructor(private readonly source: ByteSource) {
    this.chunks = chunksOf(source);
  }

  async header(): Promise<Header> {
    const header = await this.next(parseHeader);
    if (header === undefined) throw cutShort('header', this.pending.length);
    return header;
  }

  /** Undefined at the end of the file. */
  async block(header: Header): Promise<Block | undefined> {
    const block = await this.next((bytes) => parseBlock(bytes, header));
    if (block === undefined && this.pending.length > 0) throw cutShort('block', this.pending.length);
    return block;
  }

  /** Releases the source. */
  async close(): Promise<void> {
    await this.chunks.return(undefined);
    // Calling the iterator's `return` closes a stream only if reading has begun.
    (this.source as { destroy?(): void } | undefined)?.destroy?.();
  }

  private async next<Value>(parse: (bytes: Uint8Array) => Parsed<Value>): Promise<Value | undefined> {
    for (;;) {
      const { value, length } = parse(this.pending);
      if (value !== undefined) {
        this.pending = this.pending.subarray(length);
        this.position += length;
        return value;
      }
      if (!(await this.fill(length))) return undefined;
    }
  }

  /** Copies each chunk before it asks for the next, as a source may reuse its buffer. */
  private async fill(length: number): Promise<boolean> {
    const output = new DataOutput({ capacity: Math.min(length, FIRST_CAPACITY) });
    output.writeBytes(this.pending);
    while (output.length < length) {
      const { done, value } = await this.chunks.next();
      if (done) break;
      output.writeBytes(value);
    }
    this.pending = output.toBytes();
    return output.length >= length;
  }
}

/** Not a string, which is more likely a path than a list of its characters. */
export function isIterable(value: unknown): boolean {
  return (
    typeof value === 'object' && value !== null && (Symbol.iterator in value || Symbol.asyncIterator in value)
  );
}

async function* chunksOf(source: ByteSource): AsyncGenerator<Uint8Array> {
  for await (const chunk of isBytes(source) || !isIterable(source) ? [source] : source) {
    if (!isBytes(chunk))
      throw badFile(
        'bytes',
        describeValue(chunk),
        'Pass createReadStream(path) with no encoding, or a Uint8Array.',
      );
    for (let start = 0; start < chunk.length; start += LONGEST_CHUNK)
      yield chunk.subarray(start, start + LONGEST_CHUNK);
  }
}

export async function* encodeContainer<T>(
  values: Iterable<T> | AsyncIterable<T>,
  binding: Binding,
  options: BlockEncoderOptions,
): AsyncGenerator<Uint8Array, void> {
  const encoder = await BlockEncoder.create<T>(binding, options);
  yield encoder.header;
  // Awaiting each value of an array would cost more than writing it.
  if (Symbol.asyncIterator in values) {
    for await (const value of values) if (encoder.add(value)) yield encoder.takeBlock();
  } else {
    for (const value of values) if (encoder.add(value)) yield encoder.takeBlock();
  }
  const last = encoder.takeBlock();
  if (last.length > 0) yield last;
}
