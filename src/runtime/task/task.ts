import { Configuration } from '../../config/index.js';
import { type LongCounter, type RichFunction, setRuntimeContext } from '../api/functions.js';
import type { Culprit } from '../api/job-error.js';
import type { Predecessor } from '../checkpoints/checkpoint.js';
import type { EncodedBatch } from '../job/caller-batches.js';
import type { Chain, Edge, JobGraph, OperatorNode } from '../job/graph.js';
import type { OperatorReport } from '../job/job.js';
import type { LoadedProgram } from '../job/load-program.js';
import { type Program, userCodeOf } from '../job/program.js';
import type { Serializers } from '../job/serializers.js';
import { SourceOperator } from '../operators/source.js';
import type { KeyedStore } from '../state/keyed-store.js';
import { decodeUnkeyed, encodeUnkeyed } from '../state/unkeyed-state.js';
import { Latch } from '../support/latch.js';
import { describeFailedRecord, type FailedRecord } from './failed-record.js';
import type { KeyKinds } from './key-kinds.js';
import { type Emit, StreamTime } from './operator.js';
import { Probe } from './probe.js';
import { createRuntimeContext } from './runtime-context.js';
import { TimerDriver } from './timer-driver.js';
import { wire, type WiredOperator } from './wiring.js';

/** What a task needs from the executor that runs it. */
export interface TaskHost {
  /**
   * Returns the function that takes an edge's records. `time` holds each record's timestamp, and the edge's watermark.
   * The host holds `pressure` while it can take no more.
   */
  connect(edge: Edge, time: StreamTime, pressure: Latch): (value: unknown, keyHash: number) => void;
  /** Reads a split of a source that stays on the caller's thread. */
  readOnCaller(operator: number, split: unknown, position: unknown): AsyncIterable<EncodedBatch>;
  /** Something happened between the host's calls: it should call `propagate`, see to its outputs, and feed on. */
  wake(): void;
  /** Something failed between the host's calls. */
  fail(error: unknown): void;
  /** Stands in for the wall clock, in tests. No alarm is then set: the host calls `advanceClock`. */
  readonly now?: () => number;
}

export interface TaskPlacement {
  readonly jobId: string;
  readonly graph: JobGraph;
  readonly chain: Chain;
  readonly subtask: number;
  readonly attempt: number;
  /** The worker's, if the job is watched. */
  readonly gauges?: Float64Array;
}

/**
 * One subtask of one chain, whatever hosts it. The host calls `open`, `restore` and `start`; then feeds it, through
 * `source` or else `process` and `advanceWatermark`, calling `propagate` after each run of records; and at the end
 * calls `finish`, a last `snapshot` and `commit`, and `close`. It feeds nothing while `pressure` is held or a call is
 * pending.
 */
export class Task implements TaskPlacement {
  readonly jobId: string;
  readonly graph: JobGraph;
  readonly chain: Chain;
  readonly subtask: number;
  readonly attempt: number;
  readonly program: Program;
  readonly serializers: Serializers;
  readonly objectReuse: boolean;
  /** The input's time. The host sets `timestamp` before each record, and `idle`. */
  readonly time = new StreamTime();
  /** Held, by operators or the host, while the task should get no more records. */
  readonly pressure: Latch;
  /** Held while an operator has taken records that it has not finished with. */
  readonly unfinishedWork = new Latch(() => this.onProgress?.());
  readonly process: Emit;
  /** Takes the records of the head's second input, if it has two. */
  readonly processSecond: Emit | undefined;
  readonly source: SourceOperator | undefined;
  /** The head's keyed state. Only a head can be keyed. */
  readonly store: KeyedStore | undefined;
  readonly keyKinds: KeyKinds | undefined;
  /** What has been counted in this attempt. */
  readonly counters = new Map<string, { total: number }>();
  readonly probe: Probe | undefined;

  private readonly operators: readonly WiredOperator[];
  private readonly timers: TimerDriver | undefined;
  private readonly stopping = new AbortController();
  private readonly opened: { node: OperatorNode; fn: Partial<RichFunction> }[] = [];
  private failure: { error: unknown; culprit: Culprit } | undefined;
  /** Whether timers are held back: before the start, during a snapshot, and after the end. */
  isPaused = true;
  private isFinished = false;
  /** Set while the task waits for its work in progress. */
  private onProgress: (() => void) | undefined;

  constructor(
    readonly loaded: LoadedProgram,
    placement: TaskPlacement,
    readonly host: TaskHost,
  ) {
    ({
      jobId: this.jobId,
      graph: this.graph,
      chain: this.chain,
      subtask: this.subtask,
      attempt: this.attempt,
    } = placement);
    ({ program: this.program, serializers: this.serializers } = loaded);
    this.objectReuse = this.program.config.isObjectReuseEnabled();
    this.pressure = new Latch(() => {
      this.onProgress?.();
      host.wake();
    });
    this.probe = placement.gauges && new Probe(placement.gauges, this.chain.operators);
    this.operators = wire(this, this.head, this.time);
    const [{ operator, context, process, processSecond }] = this.operators;
    this.process = process;
    this.processSecond = processSecond;
    this.source = operator instanceof SourceOperator ? operator : undefined;
    this.store = context.store;
    this.keyKinds = context.keyKinds;
    this.timers = this.store && new TimerDriver(this.store, operator, this.time, () => this.onAlarm());
  }

  get head(): OperatorNode {
    return this.graph.operators[this.chain.operators[0]];
  }

  /** Aborted when the task is closed. */
  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  /** Whether the host may decode each record into the instance of the one before. Keyed state keeps records. */
  get reusesInput(): boolean {
    return this.objectReuse && !this.store?.states.length;
  }

  /** Opens the user's functions, which declare their state. */
  async open(): Promise<void> {
    for (const { context } of this.operators.toReversed()) {
      const { node, program } = context;
      if (program.spec.kind === 'source' || program.spec.kind === 'sink') continue;
      for (const fn of userCodeOf(program.spec) as Partial<RichFunction>[]) {
        if (typeof fn === 'function' || this.signal.aborted) continue;
        setRuntimeContext(fn, createRuntimeContext(context));
        this.opened.push({ node, fn });
        await this.asOperator(node, () => fn.open?.(program.parameters ?? new Configuration()));
      }
    }
    this.store?.seal();
  }

  /** Takes what `snapshot` gave for an operator, from every earlier subtask in order. Keyed state goes into `store`. */
  restore(statesOf: (node: OperatorNode) => readonly (Uint8Array | undefined)[]): void {
    for (const { operator, context } of this.operators) {
      const states = statesOf(context.node).map(
        (bytes) => bytes && decodeUnkeyed(bytes, this.serializers.plain),
      );
      if (context.store === undefined) operator.restore?.(states);
      else
        context.store.watermark = Math.max(
          -Infinity,
          ...states.map((watermark) => Number(watermark ?? -Infinity)),
        );
    }
  }

  async discardUncommitted(predecessors: readonly Predecessor[]): Promise<void> {
    for (const { operator, context } of this.operators)
      await this.asOperator(context.node, () => operator.discardUncommitted?.(predecessors));
  }

  /** Lets sinks commit what was restored and open their writers, and lets timers fire. */
  async start(): Promise<void> {
    for (const { operator, context } of this.operators)
      await this.asOperator(context.node, () => operator.start?.());
    this.resume();
    this.propagate();
  }

  /** Outputs see the last watermark only from `finish`, which may have more to emit. */
  advanceWatermark(watermark: number): void {
    if (this.keyKinds !== undefined && this.store!.eventTimers.nextTime <= watermark)
      this.keyKinds.checkIfConclusive();
    this.timers?.advanceWatermark(watermark);
    if (watermark > this.time.watermark && watermark < Infinity) this.time.watermark = watermark;
  }

  /** The processing time. */
  readonly now = (): number => this.host.now?.() ?? Date.now();

  /** Fires the processing-time timers before that time. */
  advanceClock(before = this.now()): void {
    this.timers?.advanceClock(before);
  }

  /** Fires timers that were set in the past, and brings the watermark of every output up to date. */
  propagate(): void {
    if (this.timers !== undefined && !this.isPaused) {
      this.timers.advanceWatermark(this.time.watermark);
      if (this.host.now === undefined) this.timers.setAlarm();
      this.store!.removeExpired();
    }
    for (const { operator, context } of this.operators) {
      if (operator.propagate !== undefined) this.during(context.node, () => operator.propagate!());
      this.probe?.noteTime(context.node, context.outputTime);
    }
  }

  /** Runs an action, whose time counts as the operator's. */
  during<T>(node: OperatorNode, action: () => T): T {
    return this.probe === undefined ? action() : this.probe.during(node, action);
  }

  /** Handles the end of the input: fires every timer, and waits for the work in progress. */
  async finish(): Promise<void> {
    this.pause();
    this.isFinished = true;
    this.timers?.finish();
    this.operators[0].operator.finish?.();
    this.time.watermark = Infinity;
    await this.drain();
  }

  /**
   * Waits for the work in progress, has sinks prepare their commits, and gives each operator's unkeyed state by id.
   * Nothing changes or is emitted from then until `resume`: the time to store `store` and pass the barrier on.
   */
  async snapshot(checkpointId: number): Promise<Map<number, Uint8Array>> {
    this.pause();
    await this.drain();
    this.assertNoLostWrites();
    this.keyKinds?.checkIfConclusive();
    const states = new Map<number, Uint8Array>();
    for (const { operator, context } of this.operators) {
      // A keyed operator keeps its watermark, so that a restored job does not open a window that has fired.
      const watermark = context.store?.watermark;
      await this.asOperator(context.node, async () => {
        const state = Number.isFinite(watermark) ? watermark : await operator.snapshot?.(checkpointId);
        if (state !== undefined) states.set(context.node.id, encodeUnkeyed(state, this.serializers.plain));
      });
    }
    return states;
  }

  resume(): void {
    this.isPaused = this.isFinished;
    this.host.wake();
  }

  /** Publishes what sinks prepared for that checkpoint and those before it. Feeding may go on meanwhile. */
  async commit(checkpointId: number): Promise<void> {
    for (const { operator, context } of this.operators) {
      await this.asOperator(context.node, () => operator.commit?.(checkpointId));
    }
  }

  /** Closes everything that was opened, at any point in the task's life. Rejects with the first error. */
  async close(): Promise<void> {
    this.pause();
    this.stopping.abort();
    const closers = [
      ...this.operators.map(({ operator, context }) => ({ node: context.node, fn: operator })),
      ...this.opened.splice(0).reverse(),
    ];
    const errors: unknown[] = [];
    for (const { node, fn } of closers)
      await this.asOperator(node, () => fn.close?.()).catch((error) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }

  reports(): OperatorReport[] {
    return this.operators.map(({ operator, context: { node, store } }) => ({
      operator: node.id,
      keys: store?.entries.size,
      ...operator.report?.(),
    }));
  }

  assertNoLostWrites(): void {
    this.loaded.assertNoLostWrites();
  }

  counter(name: string): LongCounter {
    const counter = this.counters.get(name) ?? { total: 0 };
    this.counters.set(name, counter);
    return { add: (amount = 1) => void (counter.total += amount) };
  }

  /** Attributes an error to an operator and its record, unless an operator further down the chain already has it. */
  blame(error: unknown, node: OperatorNode, record?: FailedRecord): void {
    if (this.failure !== undefined && this.failure.error === error) return;
    this.failure = { error, culprit: { operator: node.name, ...(record && describeFailedRecord(record)) } };
  }

  /** Where an error of this task came from. */
  culpritOf(error: unknown): Culprit {
    const { failure } = this;
    return failure !== undefined && failure.error === error ? failure.culprit : { operator: this.head.name };
  }

  /** Reports an operator's failure that happened between the host's calls. */
  fail(error: unknown, node: OperatorNode, record?: FailedRecord): void {
    this.blame(error, node, record);
    if (!this.signal.aborted) this.host.fail(error);
  }

  private pause(): void {
    this.isPaused = true;
    this.timers?.clearAlarm();
  }

  private async drain(): Promise<void> {
    for (this.propagate(); this.unfinishedWork.holds > 0; this.propagate())
      await new Promise<void>((resolve) => (this.onProgress = resolve));
  }

  private onAlarm(): void {
    try {
      this.during(this.head, () => this.advanceClock());
      this.host.wake();
    } catch (error) {
      this.fail(error, this.head);
    }
  }

  private async asOperator(node: OperatorNode, action: () => unknown): Promise<void> {
    this.probe?.awaits(node, 1);
    try {
      await action();
    } catch (error) {
      this.blame(error, node);
      throw error;
    } finally {
      this.probe?.awaits(node, -1);
    }
  }
}
