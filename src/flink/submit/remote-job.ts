import { setTimeout as sleep } from 'node:timers/promises';
import {
  assertHasSavepoints,
  isRecoverable,
  type Job,
  JobCancelledError,
  JobError,
  type JobOutcome,
  type JobStatus,
  messageOf,
  noRestartWith,
  noSavepointWhile,
  type PackedJob,
  type RunningJob,
  type SavepointRequest,
  typeOf,
  unreplayableSource,
} from '../../runtime/index.js';
import { outcomeOf } from '../counters.js';
import { errorIn } from '../failures.js';
import { restartStrategyOf } from './flink-configuration.js';
import { RemoteResults } from './remote-results.js';
import type { RestClient } from './rest-client.js';
import { takeSavepoint } from './savepoints.js';

const POLL_MILLIS = 100;
/** Each poll costs both sides some work, so a job is asked less often as it goes on. */
const MAX_POLL_MILLIS = 500;
const POLL_GROWTH = 1.1;
/** Long enough for another JobManager to take over. */
const FAILOVER_MILLIS = 60_000;

/** Flink's other states count as running. */
const STATUSES: Partial<Record<string, JobStatus>> = {
  RESTARTING: 'RESTARTING',
  RECONCILING: 'RESTARTING',
  SUSPENDED: 'RESTARTING',
  CANCELLING: 'CANCELLING',
  CANCELED: 'CANCELED',
  FAILED: 'FAILED',
  FINISHED: 'FINISHED',
};
const FINAL_STATUSES: readonly JobStatus[] = ['CANCELED', 'FAILED', 'FINISHED'];

/** A job that Flink has accepted. */
export class RemoteJob implements RunningJob {
  readonly result: Promise<JobOutcome>;
  readonly collected: AsyncIterable<readonly unknown[]>;
  private readonly results: RemoteResults;
  private readonly path: string;
  private state: JobStatus = 'RUNNING';
  private cancellation: Error | undefined;

  constructor(
    readonly id: string,
    private readonly job: Job,
    private readonly packed: PackedJob,
    private readonly rest: RestClient,
    private readonly failureKey: Uint8Array,
  ) {
    const edge = job.graph.edges.find(({ to }) => to === 'caller');
    this.path = `/jobs/${id}`;
    this.results = new RemoteResults(
      () => packed.serializers.of(typeOf(job.program, edge!.from)),
      restartStrategyOf(job).type !== 'none',
    );
    this.collected = this.results.released;
    if (edge !== undefined) this.results.fetchAll(rest, id).catch((error: Error) => this.cancel(error));
    this.result = this.awaitOutcome().finally(() =>
      this.results.end({ hasFinished: this.state === 'FINISHED' }),
    );
  }

  status(): JobStatus {
    return this.cancellation !== undefined && !this.hasEnded ? 'CANCELLING' : this.state;
  }

  cancel(reason: Error): void {
    this.cancellation ??= reason;
  }

  async savepoint(request: SavepointRequest): Promise<string> {
    assertHasSavepoints(this.job);
    if (this.status() !== 'RUNNING') throw noSavepointWhile(this.status());
    const path = await this.results.released.withoutLimit(() => takeSavepoint(this.rest, this.id, request));
    if (request.then !== 'continue') await this.refreshState();
    return path;
  }

  private get hasEnded(): boolean {
    return FINAL_STATUSES.includes(this.state);
  }

  private async awaitOutcome(): Promise<JobOutcome> {
    for (let millis = POLL_MILLIS; !this.hasEnded; millis = Math.min(millis * POLL_GROWTH, MAX_POLL_MILLIS)) {
      await sleep(this.cancellation === undefined ? millis : POLL_MILLIS);
      // If the request is lost or comes too late, the status shows it.
      if (this.cancellation !== undefined && this.state !== 'CANCELLING' && !this.hasEnded)
        await this.rest.requestOnce('PATCH', `${this.path}?mode=cancel`).catch(() => {});
      await this.refreshState();
    }
    if (this.state === 'FINISHED') return outcomeOf(this.job.graph, await this.fetchTotals());
    if (this.state === 'FAILED') throw this.explain(await this.fetchFailure());
    throw (
      this.cancellation ?? new JobCancelledError(`The job "${this.job.name}" was cancelled on the cluster.`)
    );
  }

  private async refreshState(): Promise<void> {
    const { status } = await this.get<{ status: string }>('/status');
    if (!this.hasEnded) this.state = STATUSES[status] ?? 'RUNNING';
  }

  private async fetchTotals(): Promise<Map<string, number>> {
    // Flink serves accumulators from a view of the job that may be some seconds old.
    while ((await this.get<{ state: string }>('')).state !== 'FINISHED') await sleep(POLL_MILLIS);
    const answer = await this.get<{ 'user-task-accumulators': { name: string; value: string }[] }>(
      '/accumulators',
    );
    return new Map(answer['user-task-accumulators'].map(({ name, value }) => [name, Number(value)]));
  }

  private async fetchFailure(): Promise<Error> {
    type Answer = { 'job-execution-result'?: { 'failure-cause': { 'stack-trace': string } } };
    for (;;) {
      const result = (await this.get<Answer>('/execution-result'))['job-execution-result'];
      if (result !== undefined)
        return errorIn(result['failure-cause']['stack-trace'], this.packed.classes, this.failureKey);
      await sleep(POLL_MILLIS);
    }
  }

  private explain(error: Error): Error {
    const source = unreplayableSource(this.job);
    const wouldRestart = isRecoverable(error) && this.job.program.config.getRestartStrategy().type !== 'none';
    return source !== undefined && wouldRestart ? noRestartWith(source, error) : error;
  }

  private async get<Answer>(subpath: string): Promise<Answer> {
    const deadline = Date.now() + FAILOVER_MILLIS;
    for (;;) {
      try {
        return await this.rest.get<Answer>(this.path + subpath);
      } catch (cause) {
        if (Date.now() < deadline) await sleep(5 * POLL_MILLIS);
        else
          throw new JobError(
            `Lost track of the job ${this.id}, which may still be running. ${messageOf(cause)}`,
            { cause },
          );
      }
    }
  }
}
