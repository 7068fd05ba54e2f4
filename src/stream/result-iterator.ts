import type { JobClient } from './job-client.js';

/**
 * The records of a running job. Leaving a `for await` loop early cancels the job.
 *
 * @example
 * ```ts
 * const numbers = await env.fromSequence(1, 5).executeAndCollect().toArray();
 * ```
 * @see docs/streams.md#sinks-and-results
 */
export class ResultIterator<T> implements AsyncIterableIterator<T> {
  private readonly batches: AsyncGenerator<readonly T[], undefined>;
  private batch: readonly T[] = [];
  private index = 0;
  private fetching: Promise<boolean> | undefined;
  private isClosed = false;

  /** @internal */
  constructor(
    /** The job, once it has started: for its result, or for a savepoint. */
    readonly client: Promise<JobClient>,
  ) {
    // Whoever reads gets the error.
    client.then((started) => started.getJobExecutionResult()).catch(() => {});
    this.batches = this.readBatches();
  }

  /**
   * The next record. It rejects with the job's error, after the records that came before it.
   *
   * @example
   * ```ts
   * const results = env.fromSequence(1, 1e9).executeAndCollect();
   * const { value: first } = await results.next();
   * await results.close();
   * ```
   */
  async next(): Promise<IteratorResult<T, undefined>> {
    while (this.index === this.batch.length) {
      if (!(await (this.fetching ??= this.fetch()))) return { done: true, value: undefined };
    }
    return { done: false, value: this.batch[this.index++] };
  }

  /** Waits for the job's end, and gives all the remaining records. */
  async toArray(): Promise<T[]> {
    const values: T[] = [];
    (await this.client).running.collected.isGathered = true;
    do {
      while (this.index < this.batch.length) values.push(this.batch[this.index++]);
    } while (await (this.fetching ??= this.fetch()));
    return values;
  }

  /** Cancels the job if it is still running, and resolves when it has ended. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.index = this.batch.length;
    await (await this.client).cancel();
  }

  /**
   * What `for await` calls when the loop is left early.
   *
   * @example
   * ```ts
   * for await (const n of env.fromSequence(1, 1e9).executeAndCollect()) if (n > 5) break; // calls return()
   * ```
   */
  async return(): Promise<IteratorResult<T, undefined>> {
    await this.close();
    return { done: true, value: undefined };
  }

  /** The iterator itself. */
  [Symbol.asyncIterator](): this {
    return this;
  }

  private async fetch(): Promise<boolean> {
    const next = await this.batches.next();
    if (next.done || this.isClosed) return false;
    this.batch = next.value;
    this.index = 0;
    this.fetching = undefined;
    return true;
  }

  private async *readBatches(): AsyncGenerator<readonly T[], undefined> {
    const client = await this.client;
    try {
      yield* client.running.collected as AsyncIterable<readonly T[]>;
    } catch (error) {
      await client.cancel();
      throw error;
    }
    if (!this.isClosed) await client.getJobExecutionResult();
  }
}
