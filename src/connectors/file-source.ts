import { statSync } from 'node:fs';
import { EPOCH_UNITS, type EpochUnit } from '../../serializers/formats/json/index.js';
import { resolve } from '../../serializers/model/index.js';
import {
  BOOLEAN,
  ConfigurationError,
  DURATION,
  type Duration,
  ExecutionConfig,
  oneOf,
  readValue,
  restrict,
  TEXT,
  type ValueType,
} from '../config/index.js';
import {
  absolutePath,
  type OutputTag,
  type Source,
  type SourceBatch,
  type SourceContext,
  type SplitHints,
} from '../runtime/index.js';
import { avroBindingOf, ConfigContext, jsonText, TypeInformation, Types } from '../types/index.js';
import { AN_OBJECT, checkOptions, CSV_LAYOUT_OPTIONS } from './check-options.js';
import type { CsvLayoutOptions, CsvReadingOptions } from './csv/options.js';
import { AvroFormat, declaredType } from './input/avro-format.js';
import type { BadRecord } from './input/bad-record.js';
import { STANDARD_INPUT, versionOf } from './input/bytes.js';
import type { FilePosition, FileSplit, InputFormat } from './input/format.js';
import { jsonLinesFormat, textFormat } from './input/line-formats.js';
import { readSplit } from './input/read-split.js';
import { cutFile, isStream, listFiles } from './input/splits.js';
import { FolderWatch } from './input/watch.js';

/** A file, a folder, `'-'` for standard input, or several of those. A file or standard input may be gzipped. */
export type InputPaths = string | URL | readonly (string | URL)[];

/** How to find input. */
export interface FileSourceOptions {
  /**
   * Looks for new files this often, such as `'10 s'`, and never ends. Each name is read once, when its file has not
   * changed for a second.
   */
  readonly watch?: Duration;
}

/** How to read text. */
export interface TextSourceOptions extends FileSourceOptions {
  /** A name that `TextDecoder` knows, such as `'windows-1252'` or `'utf-16le'`. The default is UTF-8. */
  readonly encoding?: string;
}

/** How to read records from text. */
export interface RecordSourceOptions extends TextSourceOptions {
  /** Sends records that cannot be read to this side output. Without it, the first one fails the job. */
  readonly badRecords?: OutputTag<BadRecord>;
}

/** How to read JSON Lines. */
export interface JsonLinesSourceOptions extends RecordSourceOptions {
  /** What to do with a key that the type does not describe. By default the record is a bad one. */
  readonly unknownKeys?: 'refuse' | 'ignore';
  /**
   * The unit of a number in a date field, counted from 1970. Without this option, a number is read only if it is a date
   * from 1973 to 2286 in milliseconds, or as far before 1970.
   */
  readonly epochUnit?: EpochUnit;
}

/** How to read CSV. */
export interface CsvSourceOptions extends RecordSourceOptions, CsvLayoutOptions, CsvReadingOptions {}

const FILE_OPTIONS = { watch: restrict(DURATION, "a pause such as '10 s'", (millis) => millis > 0) };
const TEXT_OPTIONS = {
  ...FILE_OPTIONS,
  encoding: restrict(TEXT, "an encoding such as 'windows-1252' or 'utf-16le'", isEncoding),
};
const RECORD_OPTIONS = {
  ...TEXT_OPTIONS,
  badRecords: restrict(AN_OBJECT, 'an OutputTag', (tag) => 'id' in tag),
};
const JSON_OPTIONS = {
  ...RECORD_OPTIONS,
  unknownKeys: oneOf(['refuse', 'ignore']),
  epochUnit: oneOf(EPOCH_UNITS),
};
const CSV_OPTIONS = {
  ...RECORD_OPTIONS,
  ...CSV_LAYOUT_OPTIONS,
  decimalMark: oneOf(['.', ',']),
  dateOrder: oneOf(['day-first', 'month-first']),
  totalsRow: oneOf(['skip', 'read']),
  quote: BOOLEAN,
  trim: BOOLEAN,
};

const A_TYPE: ValueType<TypeInformation<unknown>> = {
  expected: 'a TypeInformation, such as TypeInformation.of(MyClass) or Types.POJO(...)',
  parse: (value) => (value instanceof TypeInformation ? value : undefined),
};

/** The files of a folder share a format's compiled code. It is kept out of the source, which has to stay plain data. */
const latestFormats = new WeakMap<
  object,
  { config: ExecutionConfig | undefined; format: InputFormat<unknown> }
>();

/** The state of a folder watch is kept out of the source too, as each thread has its own. */
const watches = new WeakMap<object, FolderWatch>();

/**
 * Reads text, CSV, JSON Lines or Avro container files, for `env.fromSource`. A folder gives the files in it and below
 * it, apart from names that start with a dot or an underscore. Subtasks share out the files, and large ones too.
 *
 * @example
 * ```ts
 * const sales = FileSource.csv('sales.csv', Types.POJO('Sale', { price: Types.DOUBLE }));
 * env.fromSource(sales).print(); // in a job
 * for await (const sale of sales) console.log(sale.price); // without one
 * ```
 * @see docs/files.md
 */
export class FileSource<T> implements Source<T> {
  /** Whether the input ends. It does, unless the source watches a folder. */
  readonly bounded: boolean;
  /** The operator's default name. */
  readonly name: string;
  /** Whether a restart can read the input again: not from standard input or a pipe. */
  readonly replayable: boolean;
  /** Whether the thread that runs `execute` does the reading, as it must for standard input or a pipe. */
  readonly onCallerThread: boolean;
  /** Each record is made from the file's bytes, so the first operator needs no copy of it. */
  readonly makesFreshRecords = true;
  private readonly paths: readonly string[];

  private constructor(
    private readonly format: 'text' | 'csv' | 'jsonLines' | 'avro',
    paths: InputPaths,
    /** The type of the records. */
    readonly type: TypeInformation<T>,
    private readonly options: CsvSourceOptions & JsonLinesSourceOptions,
  ) {
    this.name = `FileSource.${format}`;
    readValue(`${this.name} type`, A_TYPE, type);
    this.paths = absolutePaths(paths);
    this.onCallerThread = this.paths.some(isStream);
    this.replayable = !this.onCallerThread;
    this.bounded = options.watch === undefined;
    if (!this.bounded && this.onCallerThread)
      throw new ConfigurationError(
        `${this.name} option watch: expected folders, got standard input or a pipe. Leave the option out.`,
      );
  }

  /** @internal Only CSV holds rows back. */
  get endsAtSignal(): boolean {
    return this.format === 'csv';
  }

  /** @internal */
  get discovery(): FolderWatch | undefined {
    const { watch, encoding } = this.options;
    if (watch !== undefined && !watches.has(this))
      watches.set(this, new FolderWatch(watch, this.paths, encoding));
    return watches.get(this);
  }

  /**
   * Each line, without its line end.
   *
   * @example
   * ```ts
   * const lines = await FileSource.text('notes.txt').toArray();
   * ```
   */
  static text(paths: InputPaths, options: TextSourceOptions = {}): FileSource<string> {
    return new FileSource(
      'text',
      paths,
      Types.STRING,
      checkOptions('FileSource.text', options, TEXT_OPTIONS),
    );
  }

  /**
   * A record from each row. Columns match fields by header, whatever the letter case, spaces and punctuation.
   * @see docs/csv.md
   */
  static csv<T>(paths: InputPaths, type: TypeInformation<T>, options: CsvSourceOptions = {}): FileSource<T> {
    return new FileSource('csv', paths, type, checkOptions('FileSource.csv', options, CSV_OPTIONS));
  }

  /**
   * A record from each line of JSON. Large integers stay exact. Without a type, records are plain JSON values.
   *
   * @example
   * ```ts
   * env.fromSource(FileSource.jsonLines('events', Types.POJO('Event', { id: Types.INT64 }))).print();
   * ```
   */
  static jsonLines<T = unknown>(
    paths: InputPaths,
    type = Types.GENERIC() as TypeInformation<T>,
    options: JsonLinesSourceOptions = {},
  ): FileSource<T> {
    return new FileSource(
      'jsonLines',
      paths,
      type,
      checkOptions('FileSource.jsonLines', options, JSON_OPTIONS),
    );
  }

  /**
   * The records of Avro container files, resolved from each file's schema to `type`. Without a type, records have
   * the shape of their file's schema, and longs are bigints.
   *
   * @example
   * ```ts
   * for await (const records of FileSource.avro('weather.avro').batches()) console.log(records.length);
   * ```
   */
  static avro<T = unknown>(
    paths: InputPaths,
    type?: TypeInformation<T>,
    options: FileSourceOptions = {},
  ): FileSource<T> {
    const checked = checkOptions('FileSource.avro', options, FILE_OPTIONS);
    // Files that are still to come may have any schema.
    type ??= (checked.watch === undefined ? sharedAvroType(paths) : Types.GENERIC()) as TypeInformation<T>;
    return new FileSource('avro', paths, type, checked);
  }

  /** @internal */
  async createSplits(parallelism: number, hints?: SplitHints): Promise<FileSplit[]> {
    if (this.discovery) return this.discovery.discover(() => true);
    const format = await this.formatFor();
    const splits: FileSplit[] = [];
    for (const path of this.listFiles()) {
      splits.push(
        ...(await cutFile(path, this.options.encoding, format, hints?.hasWatermarks ? 1 : parallelism)),
      );
    }
    return splits;
  }

  /** @internal */
  describeSplit({ path }: FileSplit): string {
    return path;
  }

  /** @internal */
  fingerprint(): Record<string, string> {
    if (!this.bounded) return {};
    return Object.fromEntries(
      this.listFiles().map((path) => [path, isStream(path) ? 'a stream' : versionOf(statSync(path))]),
    );
  }

  /** @internal */
  async *read(
    split: FileSplit,
    position: FilePosition | undefined,
    context?: SourceContext,
  ): AsyncGenerator<SourceBatch<T, FilePosition>> {
    const format = await this.formatFor(context?.config);
    const { badRecords } = this.options;
    const stop = this.replayable ? undefined : context?.signal;
    if (this.discovery === undefined) return yield* readSplit(format, split, position, badRecords, stop);
    const file = this.discovery.open(split, position?.version);
    for await (const batch of readSplit(format, file, position, badRecords))
      yield { ...batch, position: batch.position && { ...batch.position, version: file.version } };
  }

  /** The records in batches, in the order of the files, on this thread and without a job. A bad record throws. */
  async *batches(): AsyncGenerator<readonly T[], void> {
    const format = await this.formatFor();
    const { watch, encoding } = this.options;
    const splits =
      watch === undefined ? await this.createSplits(1) : new FolderWatch(watch, this.paths, encoding).files();
    for await (const split of splits) {
      for await (const { records } of readSplit(format, split, undefined, undefined)) yield records;
    }
  }

  /** The records of {@link batches}, one at a time. */
  async *[Symbol.asyncIterator](): AsyncGenerator<T, void> {
    for await (const records of this.batches()) for (const record of records) yield record;
  }

  /** All the records of {@link batches}. */
  async toArray(): Promise<T[]> {
    if (!this.bounded)
      throw new ConfigurationError(
        `${this.name}: a watched folder has no end. Read it with for await, not toArray.`,
      );
    const all: T[] = [];
    for await (const records of this.batches()) for (const record of records) all.push(record);
    return all;
  }

  private listFiles(): string[] {
    return this.paths.flatMap((path) => listFiles(path));
  }

  private async formatFor(config?: ExecutionConfig): Promise<InputFormat<T>> {
    let latest = latestFormats.get(this);
    if (latest === undefined || latest.config !== config) {
      latestFormats.set(this, (latest = { config, format: await this.loadFormat(config) }));
    }
    return latest.format as InputFormat<T>;
  }

  private async loadFormat(config = new ExecutionConfig()): Promise<InputFormat<T>> {
    const descriptor = resolve(this.type.descriptor);
    const context = new ConfigContext(descriptor, config.getSerializerSettings());
    switch (this.format) {
      case 'text':
        return textFormat() as InputFormat<T>;
      case 'jsonLines':
        return jsonLinesFormat(jsonText<T>(descriptor, context, this.options).parse);
      case 'csv':
        return new (await import('./csv/csv-format.js')).CsvFormat(descriptor, this.options, context);
      case 'avro':
        return new AvroFormat(descriptor.kind === 'generic' ? undefined : avroBindingOf(this.type, config));
    }
  }
}

function absolutePaths(paths: InputPaths): string[] {
  return [paths].flat().map((path) => (path === STANDARD_INPUT ? path : absolutePath(path)));
}

/**
 * The type is generic if the files' schemas differ, so that no field is dropped. It is also generic if a schema cannot
 * be read in advance, as from a pipe or a gzip file.
 */
function sharedAvroType(paths: InputPaths): TypeInformation<unknown> {
  const files = absolutePaths(paths).flatMap((path) => listFiles(path));
  const types = files.map((file) => (isStream(file) ? undefined : declaredType(file)));
  const schemas = new Set(types.map((type) => JSON.stringify(type?.schema)));
  return schemas.size === 1 && types[0] !== undefined ? new TypeInformation(types[0]) : Types.GENERIC();
}

function isEncoding(name: string): boolean {
  try {
    return new TextDecoder(name).encoding !== '';
  } catch {
    return false;
  }
}
