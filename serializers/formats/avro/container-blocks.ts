// Between records and the blocks of a container file. Only loading a codec is asynchronous.
import {
  type Coder,
  DataInput,
  DataOutput,
  DeserializationError,
  readFailure,
  SerializationError,
  textToBytes,
} from '../../core/index.js';
import { describedSchemaText, schemaOf } from './avro-format.js';
import { bindSchema } from './bind.js';
import { type AvroCompression, type Compressor, loadCompressor, MAX_BLOCK_BYTES } from './compression.js';
import {
  badFile,
  type Block,
  DAMAGED,
  DESCRIBED_SCHEMA,
  formatBlock,
  formatHeader,
  type Header,
  SYNC_BYTES,
  typeIn,
} from './container-format.js';
import { fingerprintOf } from './export-schema.js';
import { schemaText } from './schema-json.js';
import type { Binding } from './schema.js';
import { compileTolerantReader } from './stored-reader.js';
import { compileWriter } from './writer.js';

/** Java's default. */
const BLOCK_BYTES = 64_000;
/** Records are decoded in batches, so that a block with any number of records needs memory only for its bytes. */
const LONGEST_BATCH = 4096;

export class BlockDecoder<T = unknown> {
  private constructor(
    private readonly read: Coder['read'],
    private readonly compressor: Compressor,
    private readonly header: Header,
  ) {}

  /** Without a binding, records are values of the file's own schema. */
  static async create<T>(header: Header, binding?: Binding): Promise<BlockDecoder<T>> {
    const plain = bindSchema(header.type);
    const stored = (binding && !binding.given && describedIn(header, plain)) || plain;
    const read = compileTolerantReader(stored.schema, binding ?? stored);
    return new BlockDecoder(read, await loadCompressor(header.codec), header);
  }

  /** The block's records, in batches. */
  *decode({ count, data }: Block): Generator<T[], void> {
    const input = new DataInput(this.decompress(data));
    for (let done = 0; done < count; done += LONGEST_BATCH) {
      const batch = this.readBatch(input, Math.min(count - done, LONGEST_BATCH));
      if (done + batch.length === count) requireEnd(input, count);
      yield batch;
    }
    requireEnd(input, count);
  }

  private decompress(data: Uint8Array): Uint8Array {
    try {
      return this.compressor.decompress(data);
    } catch (cause) {
      const expected = `a ${this.header.codec} block that expands to at most ${MAX_BLOCK_BYTES} bytes`;
      throw badFile(expected, `another (${(cause as Error).message})`, DAMAGED, cause);
    }
  }

  private readBatch(input: DataInput, count: number): T[] {
    const batch = new Array<T>(count);
    try {
      for (let index = 0; index < count; index++) {
        const before = input.position;
        batch[index] = this.read(input) as T;
        if (input.position === before) input.countEmptyElements(1);
      }
    } catch (error) {
      throw error instanceof DeserializationError ? error : readFailure(error, 'Avro file');
    }
    return batch;
  }
}

/** A tool that rewrites a file with another schema may keep its other entries. */
function describedIn({ metadata }: Header, plain: Binding): Binding | undefined {
  const described = metadata.has(DESCRIBED_SCHEMA)
    ? bindSchema(typeIn(metadata, DESCRIBED_SCHEMA))
    : undefined;
  return described && fingerprintOf(described) === fingerprintOf(plain) ? described : undefined;
}

function requireEnd(input: DataInput, count: number): void {
  if (input.remaining > 0)
    throw badFile(`a block that ends after its ${count} records`, `${input.remaining} more bytes`);
}

export interface BlockEncoderOptions {
  readonly codec?: AvroCompression;
  readonly metadata?: Readonly<Record<string, string | Uint8Array>>;
}

/** Every file that starts with `header` may be given any of the blocks. */
export class BlockEncoder<T = unknown> {
  readonly header: Uint8Array;
  private readonly sync = crypto.getRandomValues(new Uint8Array(SYNC_BYTES));
  private readonly write: Coder['write'];
  // Not sequential: a reader may skip any field of another serializer.
  private readonly output = new DataOutput({ capacity: 2 * BLOCK_BYTES });
  private count = 0;

  private constructor(
    binding: Binding,
    private readonly compressor: Compressor,
    metadata: Record<string, string | Uint8Array>,
  ) {
    this.write = compileWriter(binding);
    const entries = Object.entries(metadata).map(
      ([key, value]) => [key, typeof value === 'string' ? textToBytes(value) : value] as const,
    );
    this.header = formatHeader(new Map(entries), this.sync);
  }

  static async create<T>(
    binding: Binding,
    { codec = 'null', metadata }: BlockEncoderOptions = {},
  ): Promise<BlockEncoder<T>> {
    const own = {
      'avro.schema': schemaText(schemaOf(binding)),
      'avro.codec': codec,
      ...(!binding.given && { [DESCRIBED_SCHEMA]: describedSchemaText(binding) }),
    };
    return new BlockEncoder(binding, await loadCompressor(codec), { ...metadata, ...own });
  }

  /** Returns whether it is time for `takeBlock`. A value that is refused leaves nothing behind. */
  add(value: T): boolean {
    const { output } = this;
    const { length: before, emptyElements } = output;
    try {
      this.write(value, output);
      if (output.length === before) output.countEmptyElements(1);
      if (output.length > MAX_BLOCK_BYTES) {
        const expected = `a block of at most ${MAX_BLOCK_BYTES} bytes`;
        throw new SerializationError(
          { expected, received: String(output.length), remedy: 'Split the value.' },
          'Avro file',
        );
      }
    } catch (error) {
      output.position = output.start + before;
      output.emptyElements = emptyElements;
      throw error;
    }
    this.count++;
    return Math.max(output.length, output.emptyElements) >= BLOCK_BYTES;
  }

  /** The records added since the last call, in a buffer of their own; no bytes if there are none. */
  takeBlock(): Uint8Array {
    if (this.count === 0) return new Uint8Array();
    const block = formatBlock(
      { count: this.count, data: this.compressor.compress(this.output.toBytes()) },
      this.sync,
    );
    this.output.clear();
    this.count = 0;
    return block;
  }
}
