import { type AvroCompression, BlockEncoder, COMPRESSIONS } from '../../serializers/formats/avro/index.js';
import { resolve } from '../../serializers/model/index.js';
import { BOOLEAN, ConfigurationError, oneOf } from '../config/index.js';
import { absolutePath, type Sink, type SinkContext, type SinkWriter } from '../runtime/index.js';
import { avroBindingOf, ConfigContext, jsonText } from '../types/index.js';
import { checkOptions, CSV_LAYOUT_OPTIONS } from './check-options.js';
import type { CsvLayoutOptions } from './csv/options.js';
import { type Encoder, LineEncoder, textLine } from './output/encoder.js';
import { commitParts, PartWriter } from './output/part-files.js';

/** How to write text. */
export interface TextSinkOptions {
  /** Compresses each file, and adds `.gz` to its name. */
  readonly gzip?: boolean;
}

/** How to write CSV. */
export interface CsvSinkOptions extends TextSinkOptions, CsvLayoutOptions {}

/** How to write Avro. */
export interface AvroSinkOptions {
  /** How blocks are compressed. The default is `'null'`: not at all. */
  readonly codec?: AvroCompression;
}

const TEXT_OPTIONS = { gzip: BOOLEAN };

const EXTENSIONS = { text: '.txt', csv: '.csv', jsonLines: '.jsonl', avro: '.avro' };

/**
 * Writes text, CSV, JSON Lines or Avro container files into a folder, exactly once, for `stream.sinkTo`. Each subtask
 * finishes a file, named `part-*`, at each checkpoint and at the job's end. Unfinished files start with a dot, and
 * files of other jobs are never touched.
 *
 * @example
 * ```ts
 * env.fromElements({ price: 2.5 }).sinkTo(FileSink.jsonLines('sales'));
 * ```
 * @see docs/files.md#output
 */
export class FileSink<T> implements Sink<T> {
  /** The operator's default name. */
  readonly name: string;
  private readonly folder: string;

  private constructor(
    private readonly format: keyof typeof EXTENSIONS,
    folder: string | URL,
    private readonly options: CsvSinkOptions & AvroSinkOptions,
  ) {
    this.name = `FileSink.${format}`;
    this.folder = absolutePath(folder);
  }

  /**
   * A line for each record: a string, a number, or an object with its own `toString`.
   *
   * @example
   * ```ts
   * env.fromElements('first line', 'second line').sinkTo(FileSink.text('lines', { gzip: true }));
   * ```
   */
  static text<T>(folder: string | URL, options: TextSinkOptions = {}): FileSink<T> {
    return new FileSink('text', folder, checkOptions('FileSink.text', options, TEXT_OPTIONS));
  }

  /**
   * A row for each record of a POJO, tuple or row type. Text that a spreadsheet would run gets an apostrophe.
   *
   * @example
   * ```ts
   * const sales = Types.POJO('Sale', { price: Types.DOUBLE });
   * env.fromCollection([{ price: 2.5 }], sales).sinkTo(FileSink.csv('sales'));
   * ```
   * @see docs/csv.md#writing
   */
  static csv<T>(folder: string | URL, options: CsvSinkOptions = {}): FileSink<T> {
    return new FileSink(
      'csv',
      folder,
      checkOptions('FileSink.csv', options, { ...TEXT_OPTIONS, ...CSV_LAYOUT_OPTIONS }),
    );
  }

  /** A line of JSON for each record. */
  static jsonLines<T>(folder: string | URL, options: TextSinkOptions = {}): FileSink<T> {
    return new FileSink('jsonLines', folder, checkOptions('FileSink.jsonLines', options, TEXT_OPTIONS));
  }

  /**
   * Avro container files, with the schema of the stream's type.
   *
   * @example
   * ```ts
   * const sales = Types.POJO('Sale', { price: Types.DOUBLE });
   * env.fromCollection([{ price: 2.5 }], sales).sinkTo(FileSink.avro('sales', { codec: 'deflate' }));
   * ```
   */
  static avro<T>(folder: string | URL, options: AvroSinkOptions = {}): FileSink<T> {
    return new FileSink(
      'avro',
      folder,
      checkOptions('FileSink.avro', options, { codec: oneOf(COMPRESSIONS) }),
    );
  }

  /** @internal */
  async createWriter(context: SinkContext<T>): Promise<SinkWriter<T, string>> {
    const { folder, options } = this;
    const extension = EXTENSIONS[this.format] + (options.gzip ? '.gz' : '');
    // Each block is a gzip member of its own; a file of several members is one gzip file.
    const compress = options.gzip
      ? process.getBuiltinModule('node:zlib').gzipSync
      : (bytes: Uint8Array) => bytes;
    return new PartWriter(await this.loadEncoder(context), { folder, extension, compress }, context);
  }

  /** @internal */
  commit(paths: readonly string[]): void {
    commitParts(paths);
  }

  private async loadEncoder({ type, config }: SinkContext<T>): Promise<Encoder<T>> {
    const context = new ConfigContext(
      resolve(type.descriptor),
      config.getSerializerSettings(),
    ).forOtherPrograms();
    switch (this.format) {
      case 'text':
        return new LineEncoder(textLine);
      case 'jsonLines':
        return new LineEncoder(jsonText<T>(type.descriptor, context).stringify);
      case 'csv':
        return (await import('./csv/csv-encoder.js')).csvEncoder(type.descriptor, this.options, context);
      case 'avro':
        if (type.descriptor.kind === 'generic') {
          throw new ConfigurationError(
            'FileSink.avro: expected a stream with a described type, to derive a schema from, got a generic one. Give it a type with returns().',
          );
        }
        return BlockEncoder.create<T>(avroBindingOf(type, config), { codec: this.options.codec });
    }
  }
}
