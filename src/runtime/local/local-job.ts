import { createRestartBackoff } from '../../config/index.js';
import type { CheckpointStore } from '../checkpoints/checkpoint-store.js';
import { addCounters, type Entries } from '../checkpoints/checkpoint.js';
import { listChanges } from '../checkpoints/manifest.js';
import { unreplayableSource } from '../checkpoints/recovery.js';
import {
  type CheckpointSummary,
  isService,
  type JobOutcome,
  type JobProgress,
  type JobStatus,
  type OperatorReport,
  type Restart,
  type RunningJob,
  type SavepointRequest,
} from '../job/job.js';
import { isBatch } from '../job/program.js';
import { assertHasSavepoints, noRestartWith, noSavepointWhile } from '../job/refusals.js';
import { placeAsText, placeOf } from '../support/failure-place.js';
import { pause } from '../support/waiting.js';
import { Attempt, type AttemptContext, type AttemptFailure } from './attempt.js';
import { CheckpointCoordinator } from './checkpoint-coordinator.js';
import { drainOnSignal, watchOutput } from './process-events.js';

const HISTORY_LENGTH = 20;
/** How often sinks commit input that cannot be read again, unless the job has an interval. */
const COMMIT_MILLIS = 1000;
/** A service that cannot take its last checkpoint in this time is cancelled, and resumes from the one before. */
const LAST_CHECKPOINT_MILLIS = 10_000;

/** A job on this machine, through all its attempts. */
export class LocalJob implements RunningJob {
  readonly id: string;
  readonly result: Promise<JobOutcome>;
  readonly collected: RunningJob['collected'];
  readonly drain: RunningJob['drain'];
  counters = async (): Promise<Entries<number>> => this.store.latest.counters;
  private state: JobStatus = 'RUNNING';
  private attempt: Attempt | undefined;
  /** Undefined if the attempt ends before it runs. */
  private coordinator: Promise<CheckpointCoordinator | undefined> = Promise.resolve(undefined);
  private readonly cancellation = new AbortController();
  private drainReason: Error | undefined;
  private restarts = 0;
  private completedCheckpoints = 0;
  private readonly checkpoints: CheckpointSummary[] = [];
  private readonly failures: Restart[] = [];

  constructor(
    private readonly context: AttemptContext,
    private readonly store: CheckpointStore,
  ) {
    this.id = store.latest.jobId;
    this.collected = context.results;
    const result = watchOutput(
      (error) => this.attempt?.fail(error),
      () => this.runToEnd(),
    );
    const isDurableService = isService(context.job) && store.directory !== undefined;
    if (isDurableService) this.drain = (reason) => void this.stopService(reason);
    else if (unreplayableSource(context.job) !== undefined)
      this.drain = (reason) => void this.startToDrain(reason);
    const hasSinks = context.job.graph.operators.some(
      ({ kind }) => kind === 'sink' || kind === 'sinkFunction',
    );
    const stopsOnSignals = isDurableService || (this.drain !== undefined && hasSinks);
    this.result = stopsOnSignals ? drainOnSignal(this, result) : result;
  }

  status(): JobStatus {
    return this.state;
  }

  cancel(reason: Error): void {
    if (this.state !== 'RUNNING' && this.state !== 'RESTARTING') return;
    this.state = 'CANCELLING';
    this.cancellation.abort(reason);
    this.attempt?.fail(reason);
  }

  async savepoint(request: SavepointRequest): Promise<string> {
    assertHasSavepoints(this.context.job);
    const coordinator = await this.coordinator;
    if (coordinator !== undefined && this.state === 'RUNNING') return coordinator.savepoint(request);
    throw noSavepointWhile(this.state);
  }

  progress(): JobProgress {
    const { state: status, completedCheckpoints, checkpoints, restarts, failures } = this;
    return {
      status,
      resumed: this.store.resumed,
      ...this.context.meters,
      completedCheckpoints,
      checkpoints,
      restarts,
      failures,
    };
  }

  async reports(): Promise<OperatorReport[] | undefined> {
    // Operators can tell nothing before they have started.
    const hasStarted = (await this.coordinator) !== undefined;
    return hasStarted && this.state === 'RUNNING' ? this.attempt!.reports() : undefined;
  }

  /** A drain that fails has failed the attempt. */
  private async startToDrain(reason: Error): Promise<void> {
    this.drainReason ??= reason;
    const coordinator = await this.coordinator;
    await (
      isBatch(this.context.job) ? this.attempt?.stopInput() : coordinator?.stopWithCheckpoint('drain')
    )?.catch(() => {});
  }

  private async stopService(reason: Error): Promise<void> {
    this.drainReason ??= reason;
    if (this.state !== 'RUNNING') return this.cancel(reason);
    const timer = setTimeout(() => this.cancel(reason), LAST_CHECKPOINT_MILLIS);
    await (await this.coordinator)?.stopWithCheckpoint('stop').catch(() => {});
    clearTimeout(timer);
  }

  private async runToEnd(): Promise<JobOutcome> {
    const { job, results, meters } = this.context;
    const alreadyFinished = this.store.latest.kind === 'finished';
    let finalState: JobStatus = 'FINISHED';
    try {
      if (alreadyFinished) {
        console.warn(
          `The job "${job.name}" has already finished, as ${this.store.directory} records, so it was not run again.`,
        );
      }
      const counters = alreadyFinished ? this.store.latest.counters : await this.runWithRestarts();
      if (this.drainReason !== undefined) throw this.drainReason;
      return {
        counters: new Map(counters),
        restarts: this.restarts,
        alreadyFinished,
        traffic: meters.traffic,
      };
    } catch (error) {
      finalState =
        error === this.cancellation.signal.reason || error === this.drainReason ? 'CANCELED' : 'FAILED';
      throw error;
    } finally {
      await this.store.close();
      this.state = finalState;
      results.end();
    }
  }

  private async runWithRestarts(): Promise<Entries<number>> {
    const { job, results } = this.context;
    const backoff = createRestartBackoff(job.program.config.getRestartStrategy());
    const { signal } = this.cancellation;
    for (;;) {
      const attempt = (this.attempt = new Attempt(this.context));
      const counters = await this.runAttempt(attempt);
      if (attempt.failure === undefined) return counters;
      results.rollBack();
      signal.throwIfAborted();
      const delay = attempt.failure.isRecoverable ? backoff(Date.now()) : undefined;
      if (delay === undefined) throw attempt.failure.error;
      if (this.drainReason !== undefined && isService(job)) throw attempt.failure.error;
      this.announceRestart(attempt.failure, delay);
      await pause(delay, signal);
      if (!signal.aborted) await this.store.assertInputsUnchanged();
      signal.throwIfAborted();
      this.state = 'RUNNING';
      this.restarts++;
    }
  }

  /** Gives the job's counters. Whatever goes wrong ends up in the attempt's `failure`. */
  private async runAttempt(attempt: Attempt): Promise<Entries<number>> {
    const earlierCounters = this.store.latest.counters;
    const fail = (error: unknown): undefined => void attempt.fail(error);
    this.counters = async () => addCounters(earlierCounters, await attempt.counters());
    const running = this.launch(attempt);
    const coordinator = await (this.coordinator = running.catch(fail));
    const ending = await (
      coordinator && Promise.race([attempt.run().then(() => coordinator.finish()), coordinator.stopped])
    )?.catch(fail);
    const [counted] = await Promise.all([attempt.stop(), coordinator?.close()]);
    const counters = addCounters(earlierCounters, counted);
    this.counters = async () => counters;
    if (ending === 'finished' && attempt.failure === undefined) {
      const unread = this.context.results.unreadAt(Infinity);
      await this.store.add({ kind: 'finished', operators: [], counters, unread });
    }
    return counters;
  }

  private async launch(attempt: Attempt): Promise<CheckpointCoordinator> {
    const { job, results } = this.context;
    await attempt.deploy(this.store.latest, this.restarts);
    await this.store.begin();
    if (this.restarts === 0) this.announceChanges();
    await attempt.start(this.store.latest.predecessors);
    const coordinator = new CheckpointCoordinator(job.graph, attempt, this.store, results, (summary) => {
      this.completedCheckpoints++;
      remember(this.checkpoints, summary);
    });
    const canRestart = unreplayableSource(job) === undefined;
    const commits = job.program.operators.some(({ spec }) => spec.kind === 'sink' && spec.sink.commit);
    const interval =
      job.program.config.getOption('execution.checkpointing.interval') ??
      (commits && !canRestart ? COMMIT_MILLIS : undefined);
    if (interval !== undefined && !isBatch(job))
      coordinator.checkpointEvery(interval, !canRestart && this.store.directory === undefined);
    return coordinator;
  }

  private announceChanges(): void {
    const { resumed } = this.store;
    if (resumed === undefined || resumed.changes.length === 0) return;
    console.warn(
      `The job "${this.context.job.name}" has changed, and continues from checkpoint ${resumed.checkpointId} in ` +
        `${resumed.from}: ${listChanges(resumed.changes)}.`,
    );
  }

  private announceRestart({ error }: AttemptFailure, delay: number): void {
    const { job } = this.context;
    const source = unreplayableSource(job);
    if (source !== undefined) throw noRestartWith(source, error);
    this.state = 'RESTARTING';
    remember(this.failures, {
      time: Date.now(),
      error,
      restored: this.store.latest.id,
      delay,
      attempt: this.restarts,
    });
    console.warn(
      `The job "${job.name}" failed, and restarts in ${delay} ms: ${String(error)}${placeAsText(placeOf(error))}`,
    );
  }
}

function remember<T>(history: T[], item: T): void {
  if (history.push(item) > HISTORY_LENGTH) history.shift();
}
