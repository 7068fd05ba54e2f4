import type { ExecutionConfig } from '../../config/index.js';
import type { TypeInformation } from '../../types/index.js';

/**
 * Where records go. A sink with `commit` is exactly-once, in two phases: at each checkpoint, and at the job's end, a
 * writer makes its output durable but hidden and describes it with committables (plain data, stored in the
 * checkpoint); once the checkpoint is complete, `commit` publishes them.
 */
export interface Sink<T, Committable = unknown> {
  /** The operator's default name. */
  readonly name?: string;
  /**
   * Whether output stays hidden until `commit`. The default is true for a sink that has that method. An unbounded job
   * with such a sink must take checkpoints.
   */
  readonly needsCommit?: boolean;

  /** Makes one subtask's writer. After a restore, the committables of the subtasks it inherits are committed first. */
  createWriter(context: SinkContext<T>): SinkWriter<T, Committable> | Promise<SinkWriter<T, Committable>>;

  /** Publishes prepared output. A restored job repeats the call, so output that is already published is no error. */
  commit?(committables: readonly Committable[]): void | Promise<void>;
}

/** Writes one subtask's records. No method is called while another's promise is pending, except `close`. */
export interface SinkWriter<T, Committable = unknown> {
  /** Takes a record. A returned promise holds back the next one. Under object reuse, do not keep the value. */
  write(value: T): unknown;

  /** Makes everything written so far durable, and returns what `commit` has to publish. Writing may go on afterwards. */
  prepareCommit?(): readonly Committable[] | void | Promise<readonly Committable[] | void>;

  /** Releases resources, however the job ends. Output since the last `prepareCommit` is to be discarded. */
  close?(): void | Promise<void>;
}

/** What a writer knows about its place in the job. */
export interface SinkContext<T> {
  /** The type of the records. */
  readonly type: TypeInformation<T>;
  /** The job's configuration, for `createSerializer`. */
  readonly config: ExecutionConfig;
  /**
   * The job's id, in hexadecimal. It stays the same after a restart or a resumed run, and is new after a savepoint or
   * a change. A job that continues from another's checkpoint first creates and closes a writer with the old job's ids,
   * so that the writer discards what that job left uncommitted.
   */
  readonly jobId: string;
  /** Tells this sink from the job's other sinks. */
  readonly operatorId: number;
  /**
   * This subtask, from 0. It inherits from every earlier subtask `i` with `i % parallelism === subtaskIndex`: what
   * those left uncommitted is its to remove.
   */
  readonly subtaskIndex: number;
  /** The number of subtasks. */
  readonly parallelism: number;
  /** Aborted when the job stops. */
  readonly signal: AbortSignal;
}
