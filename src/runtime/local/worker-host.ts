import { isRecoverable } from '../api/job-error.js';
import { addCounters, type Entries, type Predecessor } from '../checkpoints/checkpoint.js';
import type { Barrier, ChannelMessage, Snapshot } from '../exchange/messages.js';
import { PortTransport } from '../exchange/port-transport.js';
import { Subtask, type SubtaskEnvironment } from '../exchange/subtask.js';
import type { EncodedBatch } from '../job/caller-batches.js';
import { edgesInto } from '../job/graph.js';
import type { OperatorReport } from '../job/job.js';
import { snapshotKeys } from '../state/keyed-snapshot.js';
import type { Task } from '../task/task.js';
import { type CallerApi, type Deployment, transferOf, type WorkerApi } from './protocol.js';
import { type Port, Rpc } from './rpc.js';
import { SpillTransport } from './spill-transport.js';

/** What a worker gets from the place where it runs. */
export type WorkerResources = Pick<SubtaskEnvironment, 'loaded' | 'meters' | 'schedule' | 'now'>;

/** One worker's part of one attempt at a job. */
export abstract class WorkerHost implements WorkerApi {
  protected readonly caller: Rpc<CallerApi>;
  private readonly subtasks: Subtask[] = [];
  private ports: PortTransport | undefined;
  private spill: SpillTransport | undefined;
  private committing: Promise<unknown> | undefined;
  private isClosed = false;

  constructor(port: Port) {
    this.caller = new Rpc(port, this, (error) => this.fail(error));
  }

  protected abstract loadResources(deployment: Deployment): Promise<WorkerResources>;

  /** Takes a message to the worker with that index, which may be this one. */
  protected abstract send(message: ChannelMessage, worker: number): void;

  /** The error in a form that can reach the caller. */
  protected abstract toTransferableError(error: unknown): unknown;

  async deploy(deployment: Deployment): Promise<void> {
    const { graph, index, jobId, attempt, spillDirectory, gauges } = deployment;
    const resources = await this.loadResources(deployment);
    if (this.isClosed) return;
    const ports = (this.ports = new PortTransport((message) => this.route(deployment, message)));
    this.spill = spillDirectory === undefined ? undefined : new SpillTransport(spillDirectory);
    const environment: SubtaskEnvironment = {
      ...resources,
      transportFor: (edge) => (edge !== 'input' && edge.to === 'caller' ? ports : (this.spill ?? ports)),
      readOnCaller: (operator, split, position) =>
        this.readOnCaller(operator, resources.loaded.serializers.plain.encodeOwned([split, position])),
      snapshotKeys,
      fail: (error, task) => this.fail(error, task),
    };
    for (const chain of graph.chains.filter(({ parallelism }) => index < parallelism)) {
      this.subtasks.push(new Subtask(environment, { jobId, graph, chain, subtask: index, attempt, gauges }));
    }
    await this.forEach((subtask) => subtask.deploy(deployment.states));
  }

  async discardUncommitted(predecessors: readonly Predecessor[]): Promise<void> {
    await this.forEach(({ task }) => task.discardUncommitted(predecessors));
  }

  async start(): Promise<void> {
    await this.forEach(({ task }) => task.start());
  }

  async run(chains: readonly number[]): Promise<void> {
    await this.forEach(async (subtask) => {
      const { graph, chain } = subtask.task;
      if (!chains.includes(chain.id)) return;
      for (const edge of edgesInto(graph, chain)) this.spill?.release(edge.id);
      await subtask.run();
    });
  }

  checkpoint(barrier: Barrier): Promise<Snapshot[]> {
    return this.forEach((subtask) => subtask.checkpoint(barrier));
  }

  async commit(checkpointId: number): Promise<void> {
    await (this.committing = this.forEach(({ task }) => task.commit(checkpointId)));
  }

  async stopInput(): Promise<void> {
    await this.forEach(async ({ task }) => task.source?.stopInput());
  }

  resume(): void {
    for (const subtask of this.subtasks) subtask.resume();
  }

  ping(): void {}

  counters(): Entries<number> {
    return addCounters(...this.subtasks.map((subtask) => subtask.counters));
  }

  reports(): OperatorReport[] {
    return this.subtasks.flatMap(({ task }) => task.reports());
  }

  async close(): Promise<Entries<number>> {
    this.isClosed = true;
    const closing = this.subtasks.map((subtask) => subtask.close().catch((error) => subtask.fail(error)));
    await Promise.allSettled([this.committing, ...closing]);
    return this.counters();
  }

  receive(message: ChannelMessage): void {
    this.ports!.receive(message);
  }

  private forEach<T>(action: (subtask: Subtask) => Promise<T>): Promise<T[]> {
    return Promise.all(
      this.subtasks.map((subtask) =>
        action(subtask).catch((error) => {
          subtask.fail(error);
          throw error;
        }),
      ),
    );
  }

  private route({ graph }: Deployment, message: ChannelMessage): void {
    if (graph.edges[message.edge].to === 'caller')
      this.caller.notify('receive', [message], transferOf(message));
    else this.send(message, message.content.kind === 'credit' ? message.from : message.to);
  }

  /** Asks for each batch while the one before it is being processed. */
  private async *readOnCaller(operator: number, splitAndPosition: Uint8Array): AsyncIterable<EncodedBatch> {
    const reader = await this.caller.call('openSplit', [operator, splitAndPosition]);
    let next = this.caller.call('readBatch', [reader]);
    for (let batch = await next; batch !== undefined; batch = await next) {
      next = this.caller.call('readBatch', [reader]);
      yield batch;
    }
  }

  /** The caller acts only on the first failure, and then closes every worker. */
  protected fail(error: unknown, task?: Task): void {
    const details = { isRecoverable: isRecoverable(error), culprit: task?.culpritOf(error) };
    this.caller.notify('fail', [this.toTransferableError(error), details]);
  }
}
