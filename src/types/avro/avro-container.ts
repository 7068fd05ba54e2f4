import {
  type AvroCompression,
  type Binding,
  BlockDecoder,
  type ByteSource,
  COMPRESSIONS,
  ContainerParser,
  encodeContainer,
  type Header,
  isIterable,
} from '../../../serializers/formats/avro/index.js';
import type { AvroSchema } from '../../../serializers/model/index.js';
import type { ExecutionConfig } from '../../config/index.js';
import { mistake } from '../type-declaration-error.js';
import type { TypeInformation } from '../type-information.js';
import { avroBindingOf } from './avro-schema.js';

/** What the header of a container file says. */
export interface AvroHeader {
  /** The schema that the file was written with. */
  readonly schema: AvroSchema;
  /** How its blocks are compressed. */
  readonly codec: AvroCompression;
  /** Every entry, `avro.schema` and `avro.codec` included. */
  readonly metadata: ReadonlyMap<string, Uint8Array>;
}

/** The records of a container file. You can iterate over them once. Leaving the loop closes the source. */
export class AvroContainer<T> implements AsyncIterable<T> {
  private parsedHeader: Promise<Header> | undefined;
  private isTaken = false;

  /** @internal */
  constructor(
    private readonly parser: ContainerParser,
    private readonly binding: Binding | undefined,
  ) {}

  /** Reads no further than the header. If you then read no records, call {@link close}. */
  async header(): Promise<AvroHeader> {
    const { type, codec, metadata } = await this.readHeader();
    return { schema: type.schema, codec, metadata };
  }

  /** The records in arrays, which is faster than awaiting each. */
  async *batches(): AsyncGenerator<T[], void> {
    if (this.isTaken)
      throw new TypeError('This Avro container has been read or closed. Call readAvroContainer again.');
    this.isTaken = true;
    try {
      const header = await this.readHeader();
      const decoder = await BlockDecoder.create<T>(header, this.binding);
      for (let block; (block = await this.parser.block(header));) yield* decoder.decode(block);
    } finally {
      await this.close();
    }
  }

  /** The records, one at a time. */
  async *[Symbol.asyncIterator](): AsyncGenerator<T, void> {
    for await (const batch of this.batches()) for (const record of batch) yield record;
  }

  /** All the records. */
  async toArray(): Promise<T[]> {
    const records: T[] = [];
    for await (const batch of this.batches()) records.push(...batch);
    return records;
  }

  /** Closes the source. */
  close(): Promise<void> {
    this.isTaken = true;
    return this.parser.close();
  }

  private readHeader(): Promise<Header> {
    return (this.parsedHeader ??= this.parser.header().catch(async (error: unknown) => {
      await this.parser.close();
      throw error;
    }));
  }
}

/** The options of {@link readAvroContainer}. */
export interface AvroReadOptions {
  /** Says which subclasses and serializers are registered. */
  readonly config?: ExecutionConfig;
}

/**
 * Reads an Avro container file from any stream of bytes. With a type, the file's schema is resolved against it by
 * name; without, records are values of that schema, as `Types.AVRO` gives them.
 * Reading rejects with a {@link DeserializationError} if the file is damaged, cut short or does not fit the type.
 *
 * @example
 * ```ts
 * for await (const record of readAvroContainer(fs.createReadStream('points.avro'))) console.log(record);
 * ```
 * @see docs/avro.md#container-files
 */
export function readAvroContainer<T = unknown>(
  source: ByteSource,
  type?: TypeInformation<T>,
  { config }: AvroReadOptions = {},
): AvroContainer<T> {
  return new AvroContainer(new ContainerParser(source), type && avroBindingOf(type, config));
}

/** The options of {@link writeAvroContainer}. */
export interface AvroWriteOptions extends AvroReadOptions {
  /** How blocks are compressed: by default, not at all. */
  readonly codec?: AvroCompression;
  /** Your own entries for the header. Avro reserves the keys that start with `avro.`. */
  readonly metadata?: Readonly<Record<string, string | Uint8Array>>;
}

/**
 * The bytes of an Avro container file, block by block, for `writeFile` or `pipeline`. Any type will do.
 *
 * @example
 * ```ts
 * const points = Types.POJO('Point', { x: Types.INT, y: Types.INT });
 * await fs.promises.writeFile('points.avro', writeAvroContainer([{ x: 1, y: 2 }], points));
 * ```
 * @see docs/avro.md#container-files
 */
export function writeAvroContainer<T>(
  values: Iterable<T> | AsyncIterable<T>,
  type: TypeInformation<T>,
  { config, codec = 'null', metadata = {} }: AvroWriteOptions = {},
): AsyncGenerator<Uint8Array, void> {
  if (!isIterable(values))
    throw new TypeError(
      mistake('writeAvroContainer', 'an iterable of values', values, 'For one value, pass [value].'),
    );
  if (!COMPRESSIONS.includes(codec))
    throw new TypeError(
      mistake(
        'writeAvroContainer, codec',
        `one of ${COMPRESSIONS.join(', ')}`,
        codec,
        'Choose one of those.',
      ),
    );
  const reserved = Object.keys(metadata).find((key) => key.startsWith('avro.'));
  if (reserved)
    throw new TypeError(
      mistake('writeAvroContainer, metadata', 'a key that Avro does not reserve', reserved, 'Rename it.'),
    );
  return encodeContainer(values, avroBindingOf(type, config), { codec, metadata });
}
