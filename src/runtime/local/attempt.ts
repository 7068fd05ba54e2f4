import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isInstance } from '../../../serializers/core/index.js';
import { type Culprit, isRecoverable, nameCulprit } from '../api/job-error.js';
import {
  addCounters,
  type Checkpoint,
  type Entries,
  type OperatorState,
  type Predecessor,
} from '../checkpoints/checkpoint.js';
import { unreplayableSource } from '../checkpoints/recovery.js';
import { describeError, reviveError } from '../../closures/index.js';
import type { CollectedResults } from '../exchange/collected-results.js';
import type { Barrier, Credit } from '../exchange/messages.js';
import { addMeters, type Meters } from '../exchange/meters.js';
import type { Job, OperatorReport } from '../job/job.js';
import { isBatch } from '../job/program.js';
import type { Serializers } from '../job/serializers.js';
import { assertKeysCanMeet } from '../task/key-kinds.js';
import { CallerSplits } from './caller-splits.js';
import { createDeployments } from './deployments.js';
import { type CallerApi, transferOf, type WorkerApi, type WorkerHandle } from './protocol.js';
import type { Rpc } from './rpc.js';

export interface AttemptFailure {
  readonly error: Error;
  readonly isRecoverable: boolean;
}

/** What outlives an attempt. */
export interface AttemptContext {
  readonly job: Job;
  readonly serializers: Serializers;
  readonly results: CollectedResults;
  readonly meters: Meters;
  /** Starts as many workers as the job's highest parallelism. */
  startWorkers(meters: Meters): readonly WorkerHandle[];
}

/** One run of a job on a set of workers. After its first failure, every call but `stop` rejects. */
export class Attempt {
  failure: AttemptFailure | undefined;
  hasStoppedInput = false;
  private readonly workers: readonly WorkerHandle[];
  private readonly connections: readonly Rpc<WorkerApi>[];
  private readonly callerSplits: CallerSplits;
  private readonly rejections = new Set<(error: Error) => void>();
  private spillDirectory: string | undefined;
  private isStopping = false;

  constructor(private readonly context: AttemptContext) {
    const { job, serializers } = context;
    const workers = (this.workers = context.startWorkers(context.meters));
    this.callerSplits = new CallerSplits(job, serializers, (error, operator) => {
      if (!this.isStopping) this.fail(error, { culprit: { operator: job.graph.operators[operator].name } });
    });
    const failUnlessStopping = (error: unknown): void => void (this.isStopping || this.fail(error));
    this.connections = workers.map((worker, index) =>
      worker.connect(this.callerApi(index), failUnlessStopping),
    );
    for (const worker of workers) void worker.exited.then(failUnlessStopping);
  }

  /** Opens the job's functions and restores their state. Nothing is read or written yet. */
  async deploy(checkpoint: Checkpoint, attempt: number): Promise<void> {
    const { job } = this.context;
    if (isBatch(job)) this.spillDirectory = mkdtempSync(join(tmpdir(), 'drey-'));
    const deployments = createDeployments(job, checkpoint, {
      attempt,
      spillDirectory: this.spillDirectory,
    });
    await this.onEach((worker, index) => worker.call('deploy', [deployments[index]]));
  }

  async start(predecessors: readonly Predecessor[] = []): Promise<void> {
    if (predecessors.length > 0) {
      // What the restored checkpoint has prepared is still uncommitted too, so every subtask commits that first.
      await this.commit(0);
      await this.onEach((worker) => worker.call('discardUncommitted', [predecessors]));
    }
    await this.onEach((worker) => worker.call('start', []));
  }

  /** Resolves when every chain has dealt with all its input. A batch job runs them one after another. */
  async run(): Promise<void> {
    const chains = this.context.job.graph.chains.map((chain) => chain.id);
    const stages = this.spillDirectory === undefined ? [chains] : chains.map((chain) => [chain]);
    for (const stage of stages) await this.onEach((worker) => worker.call('run', [stage]));
  }

  async snapshot(barrier: Barrier): Promise<{ operators: OperatorState[]; counters: Entries<number> }> {
    const { graph } = this.context.job;
    const byWorker = await this.onEach((worker) => worker.call('checkpoint', [barrier]));
    // Keys that differ go to different subtasks, so only all of them together see that two inputs never meet.
    const keyKinds = byWorker.flat().flatMap((snapshot) => snapshot.keyKinds ?? []);
    for (const { name } of graph.operators)
      assertKeysCanMeet(
        name,
        keyKinds.filter(({ operator }) => operator === name).map(({ seen }) => seen),
      );
    const states = byWorker.map(
      (snapshots) => new Map(snapshots.flatMap((snapshot) => [...snapshot.states])),
    );
    const operators = graph.operators
      .filter(({ id }) => states.some((ofWorker) => ofWorker.has(id)))
      .map(({ id, uid, name, kind, chain }) => {
        const subtasks = states
          .slice(0, graph.chains[chain].parallelism)
          .map((ofWorker) => ofWorker.get(id) ?? {});
        return { uid, name, kind, subtasks };
      });
    return { operators, counters: addCounters(...byWorker.flat().map((snapshot) => snapshot.counters)) };
  }

  async commit(checkpointId: number): Promise<void> {
    await this.onEach((worker) => worker.call('commit', [checkpointId]));
  }

  /** Stops input that cannot be read again, and resolves when all that was read of it has entered the job. */
  async stopInput(): Promise<void> {
    if (unreplayableSource(this.context.job) === undefined) return;
    this.hasStoppedInput = true;
    // The workers hear first, so that they do not take the stop for the input's end.
    const stopping = this.onEach((worker) => worker.call('stopInput', []));
    this.callerSplits.stopInput();
    await stopping;
  }

  async counters(): Promise<Entries<number>> {
    return addCounters(...(await this.onEach((worker) => worker.call('counters', []))));
  }

  async reports(): Promise<OperatorReport[]> {
    return (await this.onEach((worker) => worker.call('reports', []))).flat();
  }

  async resume(): Promise<void> {
    await this.onEach((worker) => worker.call('resume', []));
  }

  /** Closes the job's functions, ends every thread, and gives the counters. A failure meanwhile sets `failure`. */
  async stop(): Promise<Entries<number>> {
    this.isStopping = true;
    this.callerSplits.close();
    const counters = await Promise.all(
      this.workers.map(async (worker, index) => {
        const counted = await Promise.race([
          this.connections[index].call('close', []),
          worker.exited.then(() => undefined),
        ]);
        await worker.terminate();
        return counted;
      }),
    );
    if (counters.includes(undefined)) {
      this.fail(new Error('A worker ended before its functions had closed.'));
    }
    if (this.spillDirectory !== undefined) await rm(this.spillDirectory, { recursive: true, force: true });
    return addCounters(...counters.map((ofWorker) => ofWorker ?? []));
  }

  fail(thrown: unknown, details: { culprit?: Culprit; isRecoverable?: boolean } = {}): void {
    if (this.failure !== undefined) return;
    const error = isInstance(thrown, Error) ? thrown : reviveError(describeError(thrown));
    if (details.culprit !== undefined) nameCulprit(error, details.culprit);
    this.failure = { error, isRecoverable: details.isRecoverable ?? isRecoverable(error) };
    for (const worker of this.workers) worker.enforceCancellation(this.context.job.program.config);
    for (const reject of this.rejections) reject(error);
  }

  /** Rejects in place of the work, as soon as the attempt has failed. */
  unlessFailed<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.failure !== undefined) return reject(this.failure.error);
      this.rejections.add(reject);
      void work.then((result) => {
        this.rejections.delete(reject);
        resolve(result);
      });
    });
  }

  private async onEach<T>(call: (worker: Rpc<WorkerApi>, index: number) => Promise<T>): Promise<T[]> {
    if (this.failure !== undefined) throw this.failure.error;
    return this.unlessFailed(Promise.all(this.connections.map(call)));
  }

  private callerApi(index: number): CallerApi {
    const { results, meters } = this.context;
    return {
      fail: (error, details) => this.fail(error, details),
      report: (counted) => addMeters(meters, counted),
      openSplit: (operator, split) => this.callerSplits.open(operator, split),
      readBatch: (reader) => this.callerSplits.read(reader),
      receive: ({ content, ...address }) => {
        if (content.kind === 'credit') return;
        results.receive(index, content, (credit: Credit) => {
          const message = { ...address, content: credit };
          this.connections[index].notify('receive', [message], transferOf(message));
        });
      },
    };
  }
}
