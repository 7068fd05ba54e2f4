import type { Duration, ExecutionConfig } from '../../config/index.js';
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
  /** @internal Whether it ends by itself at the context's signal, so that it is read to that end however long it is quiet. */
  readonly endsAtSignal?: boolean;
  /** Whether each record is newly made, fits `type` and is kept by nobody, so that the first operator needs no copy. */
  readonly makesFreshRecords?: boolean;
  /** Lets an unbounded source find more splits while it runs. Such a source usually has no `fingerprint`. */
  readonly discovery?: SplitDiscovery<Split>;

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

  /**
   * Tells a subtask the positions that a completed checkpoint holds for its splits, such as offsets to commit. Reading
   * goes on meanwhile, and an error fails the job. A crash may skip a call, so recovery must not depend on it.
   */
  checkpointCompleted?(
    positions: readonly SplitPosition<Split, Position>[],
    context: SourceContext,
  ): void | Promise<void>;

  /** Names a split in the web view and in metrics, such as `orders-3`. By default, the split itself is printed. */
  describeSplit?(split: Split): string;

  /**
   * Gives the number of unread records after each position, for the web view and metrics. It is called every few
   * seconds while a job is watched. An error only leaves the figures out.
   */
  lagOf?(
    positions: readonly SplitPosition<Split, Position>[],
    context: SourceContext,
  ): readonly number[] | Promise<readonly number[]>;
}

/** How a source finds new splits. Each subtask looks for itself, and takes only its share of what is new. */
export interface SplitDiscovery<Split = unknown> {
  /** The pause between two searches. The first one is made at the start, and after each restore. */
  readonly interval: Duration;
  /** Whether each split ends, as a file does. A subtask then reads them as it reads bounded splits. */
  readonly finite?: boolean;
  /** Names a split for good. Checkpoints keep every name, so that no split is read twice. */
  idOf(split: Split): string;
  /** Gives the splits that exist now. It may leave out, to save work, those for which `isNew` is false. */
  discover(
    isNew: (id: string) => boolean,
    context: SourceContext,
  ): readonly Split[] | Promise<readonly Split[]>;
}

/** How far a split has been read. */
export interface SplitPosition<Split = unknown, Position = unknown> {
  /** The split. */
  readonly split: Split;
  /** The position of the last batch that was emitted whole. */
  readonly position: Position;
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
  /** Each record's own time, in milliseconds. A `WatermarkStrategy` uses it unless it has a timestamp assigner. */
  readonly timestamps?: readonly number[];
  /** Where reading goes on after this batch. Without it, a restored job rereads from the last position and skips. */
  readonly position?: Position;
  /** Records for side outputs, such as lines that could not be parsed. The job fails if nothing reads their tag. */
  readonly sideRecords?: readonly SideRecord[];
  /**
   * Says where the record at that index was read, such as its partition and offset. It is shown if the record makes a
   * function throw.
   */
  locate?(index: number): string;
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
  /**
   * Aborted when the job stops. If a signal or a savepoint stops it, a source that cannot replay should then yield
   * what it holds, and end: those records are still processed.
   */
  readonly signal: AbortSignal;
}
