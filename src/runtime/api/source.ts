import type { ExecutionConfig } from '../../config/index.js';
import type { TypeInformation } from '../../types/index.js';
import type { OutputTag } from './output-tag.js';

/**
 * Where records come from. The input is cut into splits, which subtasks read in parallel.
 * Splits and positions are stored in checkpoints, so both are plain data and never change once handed over.
 */
export interface Source<T, Split = unknown, Position = unknown> {
  /** The operator's default name. */
  readonly name?: string;
  /** The type of the records; generic if absent. */
  readonly type?: TypeInformation<T>;
  /** Whether the input ends. A subtask reads bounded splits one after another, unless they have watermarks. */
  readonly bounded: boolean;
  /** Whether reading again from a position gives the same records in the same order. The default is true. */
  readonly replayable?: boolean;
  /**
   * Reads on the thread that called `execute`, at parallelism 1, for input that no worker can reach. The source is
   * then not shipped, and its records travel through the stream's serializer.
   */
  readonly onCallerThread?: boolean;

  /** Cuts the input into splits, on the caller's thread. A restored job keeps the splits that it started with. */
  createSplits(parallelism: number, hints?: SplitHints): readonly Split[] | Promise<readonly Split[]>;

  /**
   * Identifies the input, as a version (such as size and time of change) by the name of each part. A job does not
   * resume when an entry was added, removed or changed. Called on the caller's thread.
   */
  fingerprint?(): Readonly<Record<string, string>> | Promise<Readonly<Record<string, string>>>;

  /** Reads one split, after `position` or else from its start. A generator's `finally` runs when the job stops. */
  read(
    split: Split,
    position: Position | undefined,
    context: SourceContext,
  ): Iterable<SourceBatch<T, Position>> | AsyncIterable<SourceBatch<T, Position>>;
}

/** What a job tells a source that is about to cut its input. */
export interface SplitHints {
  /**
   * Whether the records get watermarks. Input that is in order of time is then best left whole: the windows of a later
   * part stay in memory until the earlier parts have been read.
   */
  readonly hasWatermarks: boolean;
}

/** Some records of a split. A few hundred to a few thousand are a good size; none is allowed. */
export interface SourceBatch<T, Position = unknown> {
  /** The records, which now belong to the job. */
  readonly records: readonly T[];
  /** Where reading goes on after this batch. Without it, a restored job rereads from the last position and skips. */
  readonly position?: Position;
  /** Records for side outputs, such as lines that could not be parsed. The job fails if nothing reads their tag. */
  readonly sideRecords?: readonly SideRecord[];
}

/** A record for a side output. */
export interface SideRecord<T = unknown> {
  /** The side output. */
  readonly tag: OutputTag<T>;
  /** The record. */
  readonly value: T;
}

/** What a source may use while it reads. */
export interface SourceContext {
  /** The job's configuration, for `createSerializer`. */
  readonly config: ExecutionConfig;
  /** Aborted when the job stops. */
  readonly signal: AbortSignal;
}
