import {
  addCounters,
  type Barrier,
  type Chain,
  createMeters,
  type Culprit,
  edgesOutOf,
  type Entries,
  isBatch,
  JobError,
  type KeyedSchema,
  type Meters,
  runFreely,
  type Snapshot,
  Subtask,
} from '../../runtime/index.js';
import { restartCounters, trafficCounters } from '../counters.js';
import { BridgeTransport } from './bridge-transport.js';
import { sendCommittables } from './commit-stage.js';
import { type LoadedJob, readShippedInput } from './job-files.js';
import { KeyedEntrySender } from './keyed-entries.js';
import { type MessageType, numberBytes, type Placement, type Send } from './messages.js';
import { ResultSender } from './result-sender.js';
import type { Restored, Stage } from './stage.js';
import { encodeState, recover, type StateContent } from './stored-state.js';

/** One subtask of one chain, with Flink as its channels, its checkpoint coordinator and its store. */
export class ChainStage implements Stage {
  private readonly chain: Chain;
  private readonly meters: Meters;
  private readonly transport: BridgeTransport;
  private readonly keys: KeyedEntrySender;
  /** Present if the chain's output is collected. */
  private readonly results: ResultSender | undefined;
  private readonly subtask: Subtask;
  private finished: Promise<void> | undefined;
  private committing: Promise<void> | undefined;
  private earlierCounters: Entries<number> = [];
  private lastCheckpoint: number;
  /** Of the entries that Flink has. */
  private schema: KeyedSchema | undefined;
  private ending: 'end' | 'drain' | undefined;

  constructor(
    private readonly job: LoadedJob,
    private readonly placement: Placement,
    private readonly send: Send,
    fail: (error: unknown) => void,
  ) {
    const { graph, loaded } = job;
    const { subtask, attempt } = placement;
    const chain = (this.chain = graph.chains[placement.chain]);
    assertParallelism(chain, placement);
    this.lastCheckpoint = placement.restoredCheckpoint;
    this.meters = createMeters(graph);
    this.transport = new BridgeTransport(send, () => this.subtask.task.pressure);
    this.keys = new KeyedEntrySender(
      send,
      loaded.program.config.hasOption('execution.checkpointing.interval'),
    );
    const isCollected = edgesOutOf(graph, chain).some((edge) => edge.to === 'caller');
    this.results = isCollected ? new ResultSender(send, subtask) : undefined;
    this.subtask = new Subtask(
      {
        loaded,
        meters: this.meters,
        transportFor: (edge) =>
          edge !== 'input' && edge.to === 'caller' ? this.results!.transport : this.transport,
        readOnCaller: readShippedInput,
        snapshotKeys: (store) => this.keys.snapshot(store),
        fail,
        schedule: runFreely,
      },
      { jobId: job.id, graph, chain, subtask, attempt },
    );
  }

  async start(restored: Restored): Promise<void> {
    const { subtask } = this;
    const { states, counters } = await recover(this.job, this.placement, restored);
    this.earlierCounters = counters;
    await subtask.deploy(states);
    if (subtask.task.signal.aborted) return;
    await subtask.task.start();
    this.send('DONE');
    this.results?.mark('start', this.placement.restoredCheckpoint);
    this.finished = subtask.run().then(() => subtask.task.source && this.send('EXHAUSTED'));
  }

  async receive(type: MessageType, bytes: Buffer): Promise<void> {
    switch (type) {
      case 'FRAME':
        return this.transport.receive(bytes);
      case 'FRAME_TAKEN':
        return this.transport.onFrameTaken();
      case 'RESULTS_TAKEN':
        return this.results!.onTaken();
      case 'BARRIER':
        return this.checkpoint(bytes.readDoubleBE());
      case 'RESUME':
        return this.ending === undefined ? this.subtask.resume() : undefined;
      case 'COMMIT':
        return this.commit(bytes.readDoubleBE());
    }
  }

  /** All output has to precede Flink's end of data, so the next checkpoint's work is done now. */
  async endInput({ isComplete }: { isComplete: boolean }): Promise<void> {
    if (isComplete) await this.finished;
    this.ending = isComplete ? 'end' : 'drain';
    const snapshot = await this.passBarrier({ checkpointId: this.lastCheckpoint + 1, then: this.ending });
    if (this.job.hasCommitStage) sendCommittables(this.subtask.task, snapshot, this.transport);
  }

  async close(): Promise<Entries<number>> {
    const [, closing] = await Promise.allSettled([this.committing, this.subtask.close()]);
    if (closing.status === 'rejected') throw closing.reason;
    const { chain, subtask, attempt } = this.placement;
    // Flink adds up counters. It retries a batch job's subtasks one by one, and any other job as a whole.
    const restarts =
      isBatch(this.job.loaded) || (chain === 0 && subtask === 0) ? restartCounters(attempt) : [];
    return addCounters(
      this.earlierCounters,
      this.subtask.counters,
      trafficCounters(this.meters.traffic),
      restarts,
    );
  }

  culpritOf(error: unknown): Culprit {
    return this.subtask.task.culpritOf(error);
  }

  /** Only after the barrier does Flink say whether the job goes on, so the subtask halts at each. */
  private async checkpoint(checkpointId: number): Promise<void> {
    this.lastCheckpoint = checkpointId;
    this.sendStates(
      await this.passBarrier({ checkpointId, then: this.ending === undefined ? 'stop' : 'end' }),
    );
    this.send('DONE');
  }

  private async passBarrier(barrier: Barrier): Promise<Snapshot> {
    const taking = this.subtask.checkpoint(barrier);
    const { store, head } = this.subtask.task;
    if (barrier.then !== 'end') this.transport.receiveBarrier(barrier);
    const snapshot = await taking;
    if (barrier.then !== 'end' && store !== undefined) {
      this.schema = snapshot.states.get(head.id)?.keyed?.schema;
      if (this.schema === undefined) this.keys.forgetAll(store);
    }
    this.results?.mark('barrier', barrier.checkpointId);
    return snapshot;
  }

  private sendStates({ states, counters: counted }: Snapshot): void {
    const { job } = this;
    const { head, store } = this.subtask.task;
    const counters = addCounters(this.earlierCounters, counted);
    const ofHead: StateContent = {
      schema: this.schema,
      isFinished: store !== undefined && this.ending === 'end' ? true : undefined,
      counters: counters.length > 0 ? counters : undefined,
    };
    for (const id of this.chain.operators) {
      const content = { unkeyed: states.get(id)?.unkeyed, ...(id === head.id && ofHead) };
      this.send('STATE', numberBytes(id), encodeState(job, this.placement, job.graph.operators[id], content));
    }
  }

  private async commit(checkpointId: number): Promise<void> {
    await (this.committing = this.subtask.task.commit(checkpointId));
    this.results?.mark('complete', checkpointId);
    this.send('DONE');
  }
}

/** Frames are addressed to subtasks, so each chain has to be as wide as its producers think. */
function assertParallelism(chain: Chain, { parallelism }: Placement): void {
  if (parallelism === chain.parallelism) return;
  throw new JobError(
    `Flink runs "${chain.name}" at a parallelism of ${parallelism}, and the job asks for ${chain.parallelism}. ` +
      'Use the default scheduler, and rescale through a savepoint.',
  );
}
