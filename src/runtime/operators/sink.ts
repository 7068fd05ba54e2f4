import type { Sink, SinkWriter } from '../api/sink.js';
import type { Predecessor } from '../checkpoints/checkpoint.js';
import { Queue } from '../support/queue.js';
import { type FailedRecord, recordLocator } from '../task/failed-record.js';
import { monomorphic } from '../task/monomorphic.js';
import type { Emit, Operator, OperatorContext } from '../task/operator.js';
import { isPromise } from '../task/user-code.js';
import { retainer } from './retain.js';

/** The state that is used for every record. */
interface WriterState {
  writer: SinkWriter<unknown> | undefined;
  /** Whether a write is pending. */
  isBusy: boolean;
}

export class SinkOperator implements Operator {
  readonly process: Emit;
  private readonly intake: WriterState = { writer: undefined, isBusy: false };
  /** Records that the chain emitted while a write was pending. */
  private readonly backlog = new Queue<FailedRecord>();
  private uncommitted: { checkpointId: number; committables: readonly unknown[] }[] = [];

  constructor(
    private readonly context: OperatorContext,
    private readonly sink: Sink<unknown>,
  ) {
    const retain = retainer(context);
    const locator = recordLocator(context.task, context.node);
    this.process = monomorphic(writing)(
      this.intake,
      (value) => this.backlog.push({ value: retain(value), locate: locator() }),
      (write, value) => void this.drainBacklog(write, { value, locate: locator() }),
    );
  }

  restore(states: readonly unknown[]): void {
    const { subtask, chain } = this.context.task;
    const inherited = states.filter((_state, index) => index % chain.parallelism === subtask);
    this.prepared(
      0,
      inherited.flatMap((state) => (state ?? []) as unknown[]),
    );
  }

  async start(): Promise<void> {
    const { task, node } = this.context;
    await this.commit(0);
    this.intake.writer = await this.createWriter(task.jobId, node.id, task.chain.parallelism);
  }

  /**
   * A new writer discards the uncommitted output of the earlier subtasks that it replaces. A writer at parallelism 1
   * replaces all of them.
   */
  async discardUncommitted(predecessors: readonly Predecessor[]): Promise<void> {
    if (this.sink.commit === undefined || this.context.task.subtask !== 0) return;
    for (const { jobId, sinkIds } of predecessors)
      for (const operatorId of sinkIds) await (await this.createWriter(jobId, operatorId, 1)).close?.();
  }

  async snapshot(checkpointId: number): Promise<unknown[] | undefined> {
    this.prepared(checkpointId, (await this.intake.writer?.prepareCommit?.()) ?? []);
    return this.uncommitted.length === 0 ? undefined : this.uncommitted.flatMap((part) => part.committables);
  }

  async commit(checkpointId: number): Promise<void> {
    const due = this.uncommitted.filter((part) => part.checkpointId <= checkpointId);
    if (due.length > 0) await this.sink.commit?.(due.flatMap((part) => part.committables));
    this.uncommitted = this.uncommitted.filter((part) => !due.includes(part));
  }

  async close(): Promise<void> {
    await this.intake.writer?.close?.();
  }

  private async createWriter(
    jobId: string,
    operatorId: number,
    parallelism: number,
  ): Promise<SinkWriter<unknown>> {
    const { task, program } = this.context;
    return this.sink.createWriter({
      type: program.inputType,
      config: task.serializers.config,
      jobId,
      operatorId,
      subtaskIndex: task.subtask,
      parallelism,
      signal: task.signal,
    });
  }

  private prepared(checkpointId: number, committables: readonly unknown[]): void {
    if (committables.length > 0) this.uncommitted.push({ checkpointId, committables });
  }

  private async drainBacklog(pendingWrite: PromiseLike<unknown>, record: FailedRecord): Promise<void> {
    const { task, node } = this.context;
    this.intake.isBusy = true;
    task.pressure.hold();
    task.unfinishedWork.hold();
    task.probe?.awaits(node, 1);
    try {
      await pendingWrite;
      while (this.backlog.size > 0 && !task.signal.aborted) {
        record = this.backlog.shift();
        const write = this.intake.writer!.write(record.value);
        if (isPromise(write)) await write;
      }
    } catch (error) {
      return task.fail(error, node, record);
    }
    this.intake.isBusy = false;
    task.probe?.awaits(node, -1);
    task.unfinishedWork.release();
    task.pressure.release();
  }
}

function writing(
  intake: WriterState,
  defer: Emit,
  waitFor: (write: PromiseLike<unknown>, value: unknown) => void,
): Emit {
  return (value) => {
    if (intake.isBusy) return defer(value);
    const write = intake.writer!.write(value) as PromiseLike<unknown> | undefined;
    if (typeof write?.then === 'function') waitFor(write, value);
  };
}
