/** A record of a file that could not be read. */
export interface BadRecord {
  /** The file's path, or `standard input`. */
  readonly file: string;
  /** The line on which the record starts, from 1. */
  readonly line: number;
  /** From 1: the cell in CSV, the character in JSON. It is 1 if the record as a whole is at fault. */
  readonly column: number;
  /** The record as the file has it. */
  readonly text: string;
  /** What was expected, what came, and the remedy. */
  readonly problem: string;
}

/**
 * A file, or a record in it, that cannot be read. A restart would not help, so the job fails at once.
 *
 * @example
 * ```ts
 * try {
 *   await FileSource.csv('sales.csv', Types.POJO('Sale', { price: Types.DOUBLE })).toArray();
 * } catch (error) {
 *   if (error instanceof FileInputError) console.error(error.file, error.line, error.problem);
 * }
 * ```
 * @see docs/files.md#bad-records
 */
export class FileInputError extends Error {
  /** The name of this class. */
  override readonly name = 'FileInputError';
  /** @internal */
  readonly recoverable = false;

  /** @internal */
  constructor(
    /** What was expected, what came, and the remedy. */
    readonly problem: string,
    /** The file's path, or `standard input`. */
    readonly file: string,
    /** The line, from 1, if the fault is on one. */
    readonly line?: number,
    /** The column, from 1, if a record is at fault. */
    readonly column?: number,
  ) {
    const place = [file, line && `line ${line}`, column && `column ${column}`].filter(Boolean).join(', ');
    super(`${place}: ${problem}`);
  }
}

/** A fault that ends the reading of a file, before the file is known. */
export class UnreadableInput extends Error {
  constructor(
    problem: string,
    /** Counted from the start of the split. */
    readonly line?: number,
  ) {
    super(problem);
  }
}
