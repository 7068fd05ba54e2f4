import {
  type Job,
  JobCancelledError,
  JobError,
  type JobStatus,
  type RunningJob,
  type SavepointRequest,
} from '../runtime/index.js';
import { JobExecutionResult } from './job-execution-result.js';

/**
 * Watches and controls a job that has started.
 *
 * @example
 * ```ts
 * const client = await env.executeAsync();
 * console.log(client.getJobID(), await client.getJobStatus());
 * const result = await client.getJobExecutionResult();
 * ```
 * @see docs/streams.md#sinks-and-results
 */
export class JobClient {
  private readonly result: Promise<JobExecutionResult>;
  private isWatched = false;

  /** @internal */
  constructor(
    private readonly job: Job,
    /** @internal */
    readonly running: RunningJob,
    signal: AbortSignal | undefined,
  ) {
    const startedAt = performance.now();
    const onAbort = (): void => running.cancel(cancellationOf(job.name, signal));
    if (signal?.aborted) onAbort();
    signal?.addEventListener('abort', onAbort);
    this.result = running.result
      .then(
        (outcome) =>
          new JobExecutionResult(running.id, job.graph, outcome, Math.round(performance.now() - startedAt)),
      )
      .finally(() => signal?.removeEventListener('abort', onAbort));
    this.result.catch((error) => {
      if (!this.isWatched && !(error instanceof JobCancelledError))
        console.error(`The job "${job.name}" failed:`, error);
    });
  }

  /** Returns the job's id, which has 32 hexadecimal digits. */
  getJobID(): string {
    return this.running.id;
  }

  /** Returns the job's status, such as `RUNNING` or `FINISHED`. */
  async getJobStatus(): Promise<JobStatus> {
    return this.running.status();
  }

  /** Settles when the job has ended. It rejects with the job's error, or with a `JobCancelledError`. */
  getJobExecutionResult(): Promise<JobExecutionResult> {
    this.isWatched = true;
    return this.result;
  }

  /**
   * Stops the job, discarding output that was not committed. Resolves when it has ended.
   *
   * @example
   * ```ts
   * const client = await env.executeAsync();
   * process.once('SIGUSR2', () => void client.cancel());
   * ```
   * @see docs/streams.md#failure-and-cancellation
   */
  async cancel(): Promise<void> {
    this.running.cancel(cancellationOf(this.job.name));
    await this.result.catch(() => {});
  }

  /**
   * Writes a savepoint into a new folder in the directory, and gives its path. The job goes on.
   * The directory defaults to `execution.checkpointing.savepoint-dir`.
   *
   * @example
   * ```ts
   * const client = await env.executeAsync();
   * const path = await client.triggerSavepoint('savepoints');
   * ```
   * @see docs/state.md#savepoints
   */
  async triggerSavepoint(directory?: string): Promise<string> {
    return this.savepoint(directory, 'continue');
  }

  /**
   * Writes a savepoint, commits the output up to it, and ends the job. Returns the savepoint's path.
   *
   * @example
   * ```ts
   * const client = await env.executeAsync();
   * const path = await client.stopWithSavepoint('savepoints');
   * ```
   * @see docs/state.md#savepoints
   */
  stopWithSavepoint(directory?: string): Promise<string>;
  /** Flink's form. With `advanceToEndOfEventTime`, every window and timer fires first. */
  stopWithSavepoint(advanceToEndOfEventTime: boolean, directory?: string): Promise<string>;
  async stopWithSavepoint(first?: string | boolean, second?: string): Promise<string> {
    const path = await this.savepoint(
      typeof first === 'string' ? first : second,
      first === true ? 'drain' : 'stop',
    );
    // Flink gives the path only once it has stopped the job, so there the path need not wait for the result.
    if (this.job.program.config.getOption('execution.target') !== 'remote')
      await this.getJobExecutionResult();
    return path;
  }

  private savepoint(given: string | undefined, then: SavepointRequest['then']): Promise<string> {
    const directory = given ?? this.job.program.config.getOption('execution.checkpointing.savepoint-dir');
    if (directory !== undefined) return this.running.savepoint({ directory, then });
    throw new JobError(
      'A savepoint needs a directory. Pass one, or set execution.checkpointing.savepoint-dir.',
    );
  }
}

export function cancellationOf(jobName: string, signal?: AbortSignal): JobCancelledError {
  return new JobCancelledError(`The job "${jobName}" was cancelled.`, signal && { cause: signal.reason });
}
