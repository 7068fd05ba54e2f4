import { rm } from 'node:fs/promises';
import { CheckpointError } from '../api/job-error.js';
import { writeCheckpoint } from '../checkpoints/checkpoint-file.js';
import type { CheckpointStore } from '../checkpoints/checkpoint-store.js';
import { addCounters, type Entries, sizeOf } from '../checkpoints/checkpoint.js';
import type { CollectedResults } from '../exchange/collected-results.js';
import type { Barrier } from '../exchange/messages.js';
import type { JobGraph } from '../job/graph.js';
import type { CheckpointSummary, SavepointRequest } from '../job/job.js';
import { timerDelay } from '../support/timer-delay.js';
import type { Attempt } from './attempt.js';

/** Takes one attempt's checkpoints and savepoints, one at a time. */
export class CheckpointCoordinator {
  /** Resolves when a savepoint has stopped the job. */
  readonly stopped: Promise<'stopped'>;
  /** What had been counted before this attempt. */
  private readonly earlierCounters: Entries<number>;
  private onStopped!: (outcome: 'stopped') => void;
  private queue: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private isOver = false;

  constructor(
    private readonly graph: JobGraph,
    private readonly attempt: Attempt,
    private readonly store: CheckpointStore,
    private readonly results: CollectedResults,
    private readonly onCompleted: (summary: CheckpointSummary) => void,
  ) {
    this.earlierCounters = store.latest.counters;
    this.stopped = new Promise((resolve) => (this.onStopped = resolve));
  }

  /** Takes a checkpoint that long after each one has completed. */
  checkpointEvery(interval: number, skipsKeys: boolean): void {
    this.timer = setTimeout(() => {
      this.enqueue(async () => {
        if (!this.isOver) await this.take('continue', skipsKeys);
        if (!this.isOver) this.checkpointEvery(interval, skipsKeys);
      }).catch(() => {});
    }, timerDelay(interval));
  }

  savepoint({ directory: parent, then }: SavepointRequest): Promise<string> {
    return this.results.withoutLimit(() =>
      this.enqueue(async () => {
        if (this.isOver) throw new CheckpointError('Cannot take a savepoint: the job has ended.');
        const directory = await this.store.reserveSavepoint(parent);
        try {
          if (then !== 'continue') await this.attempt.stopInput();
          const summary = await this.take(then);
          await writeCheckpoint(directory, await this.store.savepoint());
          summary.savepointPath = directory;
        } catch (error) {
          await rm(directory, { recursive: true, force: true });
          // The job cannot continue once a drain has fired its timers, or once its input has been stopped.
          if (then === 'drain' || this.attempt.hasStoppedInput) this.attempt.fail(error);
          else await this.attempt.resume();
          throw error;
        }
        if (then !== 'continue') this.stop();
        return directory;
      }),
    );
  }

  /** Stops the job with a last checkpoint, which commits all that was read. With `drain`, windows and timers fire first. */
  stopWithCheckpoint(then: 'stop' | 'drain'): Promise<void> {
    return this.results.withoutLimit(() =>
      this.enqueue(async () => {
        if (this.isOver) return;
        await this.attempt.stopInput();
        await this.take(then);
        this.stop();
      }),
    );
  }

  /** Commits the last of the output, once every task has finished, unless a savepoint stops the job first. */
  finish(): Promise<'finished' | 'stopped'> {
    return this.enqueue(async () => {
      if (this.isOver) return 'stopped';
      this.isOver = true;
      await this.take('end');
      return 'finished';
    });
  }

  /** Resolves when nothing is being written any more. */
  async close(): Promise<void> {
    this.isOver = true;
    clearTimeout(this.timer);
    await this.queue;
  }

  private stop(): void {
    this.isOver = true;
    this.onStopped('stopped');
  }

  private async take(then: Barrier['then'], skipsKeys = false): Promise<CheckpointSummary> {
    const { attempt, store } = this;
    const time = Date.now();
    const checkpointId = store.latest.id + 1;
    try {
      const { operators, counters } = await attempt.snapshot({ checkpointId, then, skipsKeys });
      await store.add({
        kind: 'checkpoint',
        operators,
        counters: addCounters(this.earlierCounters, counters),
        unread: this.results.unreadAt(checkpointId),
      });
      this.results.commit(checkpointId);
      const sizes = new Map(
        operators.map(({ uid, subtasks }) => [
          uid,
          subtasks.reduce((total, state) => total + sizeOf(state), 0),
        ]),
      );
      const summary = {
        id: checkpointId,
        time,
        duration: Date.now() - time,
        bytes: [...sizes.values()].reduce((total, size) => total + size, 0),
        path: store.directory,
        operators: skipsKeys ? [] : this.graph.operators.map(({ uid }) => sizes.get(uid) ?? 0),
      };
      if (then !== 'end') this.onCompleted(summary);
      await attempt.commit(checkpointId);
      return summary;
    } catch (error) {
      attempt.fail(error);
      throw error;
    }
  }

  private enqueue<T>(action: () => Promise<T>): Promise<T> {
    const result = this.queue.then(action);
    this.queue = result.catch(() => {});
    return result;
  }
}
