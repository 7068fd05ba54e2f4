import type { Entries, SubtaskState } from '../checkpoints/checkpoint.js';
import type { Edge, OperatorNode } from '../job/graph.js';
import type { LoadedProgram } from '../job/load-program.js';
import { typeOf } from '../job/program.js';
import type { SourceOperator } from '../operators/source.js';
import { type KeyedSnapshot, restoreKeys } from '../state/keyed-snapshot.js';
import type { KeyedStore } from '../state/keyed-store.js';
import type { Latch } from '../support/latch.js';
import type { StreamTime } from '../task/operator.js';
import { Task, type TaskHost, type TaskPlacement } from '../task/task.js';
import { createEdgeWriter, partnersOf } from './edge-writer.js';
import { InputGate } from './input-gate.js';
import type { Barrier, RestoredState, Snapshot, Transport } from './messages.js';
import type { Meters } from './meters.js';
import { OutputChannel } from './output-channel.js';

/** The operators whose states are all declared by the user's function. */
const DECLARES_OWN_STATE = new Set<OperatorNode['kind']>(['map', 'filter', 'flatMap', 'process']);

/** What a subtask needs from its executor. */
export interface SubtaskEnvironment extends Pick<TaskHost, 'readOnCaller' | 'now'> {
  readonly loaded: LoadedProgram;
  readonly meters: Meters;
  transportFor(edge: Edge | 'input'): Transport;
  snapshotKeys(store: KeyedStore): KeyedSnapshot;
  fail(error: unknown, task: Task): void;
  /** Calls `advance` and `flush` from now until the task is closed. Returns the function that says there may be work. */
  schedule(subtask: Subtask): () => void;
}

/** Runs a task between its input channels and its output channels. */
export class Subtask implements TaskHost {
  readonly task: Task;
  readonly readOnCaller: TaskHost['readOnCaller'];
  readonly now: TaskHost['now'];
  readonly outputs: OutputChannel[] = [];
  /** The one among them that goes to `executeAndCollect`. */
  outputToCaller: OutputChannel | undefined;
  private input!: SourceOperator | InputGate;
  /** A barrier that starts here, not on a channel. */
  private injected: Barrier | undefined;
  private onSnapshot: ((snapshot: Snapshot) => void) | undefined;
  /** A barrier may come by the channels before the caller's request does. */
  private unclaimedSnapshot: Snapshot | undefined;
  private isHalted = false;
  private hasHadRecords = false;
  /** Whether a barrier, or the input's end, is being dealt with. */
  private isOccupied = false;
  /** Set from `run` until the input's end. */
  private onFinished: (() => void) | undefined;
  private awaken: (() => void) | undefined;

  constructor(
    private readonly environment: SubtaskEnvironment,
    private readonly placement: TaskPlacement,
  ) {
    this.readOnCaller = environment.readOnCaller;
    this.now = environment.now;
    this.task = new Task(environment.loaded, placement, this);
  }

  connect(edge: Edge, time: StreamTime, pressure: Latch): (value: unknown, keyHash: number) => void {
    const { graph, subtask } = this.placement;
    const { loaded, meters } = this.environment;
    const transport = this.environment.transportFor(edge);
    const partners = partnersOf(edge, subtask, edge.to === 'caller' ? 1 : graph.chains[edge.to].parallelism);
    const channels = partners.map((to) => {
      const address = { edge: edge.id, from: subtask, to };
      return new OutputChannel(transport, address, time, pressure, meters.traffic[edge.id], partners.length);
    });
    this.outputs.push(...channels);
    if (edge.to === 'caller') this.outputToCaller = channels[0];
    return createEdgeWriter(
      graph,
      edge,
      subtask,
      channels,
      loaded.serializers.ofEdge(typeOf(loaded.program, edge.from), edge),
    );
  }

  wake(): void {
    this.awaken?.();
  }

  fail(error: unknown): void {
    this.environment.fail(error, this.task);
  }

  async deploy(states: ReadonlyMap<number, RestoredState>): Promise<void> {
    const { task } = this;
    await task.open();
    task.restore((node) => states.get(node.id)?.unkeyed ?? []);
    const { id, name, uid, kind } = task.head;
    const mayDrop = task.program.config.getOption('execution.state-recovery.ignore-unclaimed-state');
    const undeclared = !DECLARES_OWN_STATE.has(kind) ? 'fixed' : mayDrop ? 'drop' : 'refuse';
    for (const keys of states.get(id)?.keyed ?? [])
      restoreKeys(task.store!, keys, `"${name}" (uid "${uid}")`, undeclared);
    this.input = task.source ?? new InputGate(task, this.environment.transportFor('input'));
  }

  /** Resolves when the input has been dealt with. Barriers are served after that too, until the task is closed. */
  run(): Promise<void> {
    return new Promise((resolve) => {
      this.onFinished = resolve;
      this.awaken = this.environment.schedule(this);
    });
  }

  checkpoint(barrier: Barrier): Promise<Snapshot> {
    if (this.task.source !== undefined || barrier.then === 'end') this.injected = barrier;
    this.wake();
    const early = this.unclaimedSnapshot;
    this.unclaimedSnapshot = undefined;
    return early === undefined
      ? new Promise((resolve) => (this.onSnapshot = resolve))
      : Promise.resolve(early);
  }

  resume(): void {
    this.isHalted = false;
    this.task.resume();
  }

  get counters(): Entries<number> {
    return Array.from(this.task.counters, ([name, { total }]) => [name, total]);
  }

  close(): Promise<void> {
    return this.task.close();
  }

  /** Whether a barrier waits to start here. */
  get hasBarrier(): boolean {
    return this.injected !== undefined;
  }

  /** Whether it waits for a function, a sink or a consumer, and not just for input. */
  get isBusy(): boolean {
    return this.isOccupied || this.task.pressure.holds > 0 || this.task.unfinishedWork.holds > 0;
  }

  /** Whether it will take more input. */
  get isReading(): boolean {
    return !this.isHalted && !this.input.isExhausted;
  }

  /**
   * Takes one step: a barrier, the input's end, or up to `limit` records. Gives the number of records, or -1 if there
   * is nothing to do until it is woken.
   */
  advance(limit: number, takesBarriers = true): number {
    return this.task.during(this.task.head, () => this.step(limit, takesBarriers));
  }

  private step(limit: number, takesBarriers: boolean): number {
    return (
      this.perform(() => {
        this.task.propagate();
        const barrier = takesBarriers ? this.takeBarrier() : undefined;
        if (barrier !== undefined) return this.occupy(this.passBarrier(barrier));
        if (this.isHalted) return -1;
        if (this.input.isExhausted && this.onFinished !== undefined) return this.occupy(this.finish());
        return this.task.pressure.holds > 0 ? -1 : this.feed(limit);
      }) ?? -1
    );
  }

  /** Sends the records and watermarks that wait for their frames to fill. */
  flush(): void {
    if (this.task.source !== undefined) this.perform(() => this.task.propagate());
    if (!this.task.signal.aborted) for (const channel of this.outputs) if (!channel.isFull) channel.flush();
  }

  /** Works on the task, unless it is occupied or closed. An error fails it, and leaves it occupied for good. */
  perform<T>(work: () => T): T | undefined {
    if (this.isOccupied || this.task.signal.aborted) return undefined;
    try {
      return work();
    } catch (error) {
      this.isOccupied = true;
      this.fail(error);
      return undefined;
    }
  }

  private occupy(work: Promise<void>): 0 {
    this.isOccupied = true;
    work.then(
      () => {
        this.isOccupied = false;
        this.wake();
      },
      (error) => this.fail(error),
    );
    return 0;
  }

  private feed(limit: number): number {
    const { task } = this;
    const count = this.input.poll(limit);
    if (count <= 0) return count;
    if (task.source !== undefined) this.environment.meters.recordsRead[task.head.id] += count;
    if (!this.hasHadRecords) task.assertNoLostWrites();
    this.hasHadRecords = true;
    return count;
  }

  private async finish(): Promise<void> {
    const onFinished = this.onFinished!;
    this.onFinished = undefined;
    await this.task.finish();
    this.broadcast({ kind: 'end' });
    onFinished();
  }

  private takeBarrier(): Barrier | undefined {
    const barrier = this.injected ?? (this.input instanceof InputGate ? this.input.takeBarrier() : undefined);
    this.injected = undefined;
    return barrier;
  }

  private async passBarrier(barrier: Barrier): Promise<void> {
    const { task } = this;
    if (barrier.then === 'drain') await task.finish();
    const states = new Map<number, SubtaskState>();
    for (const [operator, unkeyed] of await task.snapshot(barrier.checkpointId))
      states.set(operator, { unkeyed });
    if (barrier.then !== 'end') {
      this.broadcast({ kind: 'barrier', barrier });
      // After the end no record will come to look at keyed state.
      if (!barrier.skipsKeys && (task.store?.states.length || task.store?.entries.size)) {
        states.set(task.head.id, {
          ...states.get(task.head.id),
          keyed: this.environment.snapshotKeys(task.store),
        });
      }
    }
    if (barrier.then === 'continue') task.resume();
    else this.isHalted = true;
    const keyKinds = task.keyKinds && { operator: task.head.name, seen: task.keyKinds.seen };
    const snapshot = { states, counters: this.counters, keyKinds };
    if (this.onSnapshot === undefined) this.unclaimedSnapshot = snapshot;
    else this.onSnapshot(snapshot);
    this.onSnapshot = undefined;
  }

  private broadcast(frame: { kind: 'barrier'; barrier: Barrier } | { kind: 'end' }): void {
    for (const channel of this.outputs) {
      channel.flush();
      channel.send(frame);
    }
  }
}
