import type { BadRecord } from './bad-record.js';

export interface InputFile {
  /** Absolute, or `-` for standard input. */
  readonly path: string;
  /** Of the text, if it is not UTF-8. */
  readonly encoding?: string;
  /** Whether to jump to an offset rather than read up to it: only in a large file whose bytes need no decoding. */
  readonly seekable: boolean;
  /** Its size and time of change when it was listed. A pipe has none. */
  readonly version?: string;
}

/** A stretch of a file that holds whole records. Offsets count bytes after decompression, and text as UTF-8. */
export interface FileSplit extends InputFile {
  readonly start: number;
  /** Absent in a file's last split. */
  readonly end?: number;
}

/** A place between two records. */
export interface FilePosition {
  readonly offset: number;
  /** The line that starts here, counted from 1 at the start of the split. */
  readonly line: number;
  /** Of a watched file, whose split has none. */
  readonly version?: string;
}

/** A bad record, whose line is counted from the start of the split. */
export type RecordError = Omit<BadRecord, 'file'>;

export interface ParsedRecords<T> {
  readonly records: T[];
  readonly flaws: RecordError[];
  /** Absent where reading cannot go on, as inside an Avro block. */
  readonly position?: FilePosition;
}

export interface InputFormat<T> {
  /**
   * The bytes that occur only at the end of a record, up to the offset `before`. Undefined if the file cannot be split
   * safely.
   */
  recordEnd(file: InputFile, before: number): Promise<Uint8Array | undefined>;
  /** A format that holds records back takes `stop` as the end of a pipe, and gives them. */
  read(split: FileSplit, from: FilePosition, stop?: AbortSignal): AsyncIterable<ParsedRecords<T>>;
}
