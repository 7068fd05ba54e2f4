import { beginInlineJob } from '../../closures/index.js';
import {
  Attempt,
  type Barrier,
  type CheckpointStore,
  invalidArgument,
  JobError,
  type OutputTag,
  prepareInline,
  Scheduler,
  type StoredCheckpoint,
  type Task,
} from '../../runtime/index.js';
import {
  type AddOperator,
  harnessJob,
  type HarnessSetup,
  type Outputs,
  type StreamRecord,
} from './harness-job.js';

/** How to open an {@link OperatorHarness}. */
export interface HarnessOptions<In, Second> extends HarnessSetup<In, Second> {
  /** State to start from, under the rules of a savepoint. Processing time goes on from where it was. */
  readonly restore?: HarnessCheckpoint;
}

/**
 * An operator's serialized state and timers, from {@link OperatorHarness.snapshot}.
 *
 * @example
 * ```ts
 * const sums = (input: DataStream<number>) => input.keyBy((n) => n % 2).reduce((a, b) => a + b);
 * const before = await OperatorHarness.open(sums);
 * const checkpoint: HarnessCheckpoint = await before.snapshot();
 * const after = await OperatorHarness.open(sums, { restore: checkpoint });
 * ```
 * @see docs/testing.md
 */
export class HarnessCheckpoint {
  /** @internal */
  constructor(
    /** @internal */
    readonly savepoint: StoredCheckpoint,
    /** @internal */
    readonly processingTime: number,
  ) {}
}

/**
 * Runs an operator as a job would, but on this thread, while a test feeds it records and sets the time. Each call
 * resolves when the operator has finished all the work that the call caused, and rejects with the operator's error.
 *
 * @example
 * ```ts
 * const harness = await OperatorHarness.open((input: DataStream<number>) => input.keyBy((n) => n % 2).reduce((a, b) => a + b));
 * await harness.processElement(1);
 * await harness.processElement(3);
 * harness.takeOutput(); // [1, 4]
 * ```
 * @see docs/testing.md
 */
export class OperatorHarness<In, Out, Second = never> {
  private readonly scheduler = new Scheduler(false);
  private readonly outputs: Outputs = new Map();
  private attempt!: Attempt;
  private store!: CheckpointStore;
  private ending: 'ended' | 'been closed' | undefined;
  /** Calls take effect in order, also when a test does not wait for each. */
  private queue: Promise<unknown> = Promise.resolve();

  private constructor(private time: number) {}

  /** Opens the operator that the function adds. For two inputs, connect or join `input` with `second`. */
  static async open<In, Out, Second = never>(
    addOperator: AddOperator<In, Out, Second>,
    options: HarnessOptions<In, Second> = {},
  ): Promise<OperatorHarness<In, Out, Second>> {
    const { restore } = options;
    if (restore !== undefined && !(restore instanceof HarnessCheckpoint))
      throw invalidArgument('OperatorHarness.open', 'what snapshot() resolves to, as restore', restore);
    const harness = new OperatorHarness<In, Out, Second>(restore?.processingTime ?? 0);
    // A test may never close its harness, so that must not count as a job that goes on.
    beginInlineJob()();
    const [context, store] = await prepareInline(harnessJob(addOperator, options, harness.outputs), {
      createScheduler: () => harness.scheduler,
      now: () => harness.time,
      savepoint: restore?.savepoint,
    });
    harness.store = store;
    const attempt = (harness.attempt = new Attempt(context));
    await harness.step(async () => {
      await attempt.deploy(store.latest, 0);
      await attempt.start();
      attempt.run().catch(() => {});
    });
    return harness;
  }

  /** Feeds a record, with its event time if it has one. */
  processElement(value: In, timestamp?: number): Promise<void> {
    return this.feedRecord(0, value, timestamp);
  }

  /**
   * Feeds a record to the second input.
   *
   * @example
   * ```ts
   * const harness = await OperatorHarness.open((ids: DataStream<number>, names: DataStream<string>) =>
   *   ids.connect(names).map({ map1: (id) => `id ${id}`, map2: (name) => `name ${name}` }),
   * );
   * await harness.processElement2('Ada');
   * await harness.processWatermark1(1000);
   * await harness.processWatermark2(1000);
   * ```
   */
  processElement2(value: Second, timestamp?: number): Promise<void> {
    return this.feedRecord(1, value, timestamp);
  }

  /**
   * Moves the event time of all inputs forward, and fires the timers and windows that it reaches.
   *
   * @example
   * ```ts
   * const late = new OutputTag<number>('late');
   * const sums = (input: DataStream<number>) =>
   *   input.windowAll(TumblingEventTimeWindows.of('10 s')).sideOutputLateData(late).reduce((a, b) => a + b);
   * const harness = await OperatorHarness.open(sums, { sideOutputs: [late] });
   * await harness.processElement(1, 2000);
   * await harness.processWatermark(10_000);
   * harness.takeRecords(); // [{ value: 1, timestamp: 9999 }]
   * await harness.processElement(2, 3000);
   * harness.takeSideOutput(late); // [2]
   * ```
   */
  async processWatermark(watermark: number): Promise<void> {
    await Promise.all([this.processWatermark1(watermark), this.processWatermark2(watermark)]);
  }

  /** Moves only the first input's watermark. An operator with two inputs follows the lower one. */
  processWatermark1(watermark: number): Promise<void> {
    return this.feedWatermark(0, watermark);
  }

  /** Moves only the second input's watermark. */
  processWatermark2(watermark: number): Promise<void> {
    return this.feedWatermark(1, watermark);
  }

  /**
   * Moves processing time forward, and fires the timers and windows up to it. It starts at 0. `Date.now` is untouched.
   *
   * @example
   * ```ts
   * const harness = await OperatorHarness.open((input: DataStream<number>) =>
   *   input.windowAll(TumblingProcessingTimeWindows.of('10 s')).reduce((a, b) => a + b),
   * );
   * await harness.processElement(1);
   * await harness.setProcessingTime(10_000);
   * harness.takeOutput(); // [1]
   * ```
   */
  setProcessingTime(time: number): Promise<void> {
    return this.step(() => {
      if (!Number.isSafeInteger(time) || time < this.time)
        throw invalidArgument('setProcessingTime', `whole milliseconds, from ${this.time} on`, time);
      this.time = time;
    });
  }

  /** Returns the records that were emitted since the last call of `takeOutput` or `takeRecords`. */
  takeOutput(): Out[] {
    return this.takeRecords().map(({ value }) => value);
  }

  /** As `takeOutput`, with each record's event time. */
  takeRecords(): StreamRecord<Out>[] {
    return this.outputs.get(undefined)!.splice(0) as StreamRecord<Out>[];
  }

  /** As `takeOutput`, for one of the tags in the option `sideOutputs`. */
  takeSideOutput<Side>(tag: OutputTag<Side>): Side[] {
    const records = this.outputs.get(tag.id);
    if (records === undefined)
      throw new JobError(
        `The harness does not read the side output "${tag.id}". List its tag in the option sideOutputs.`,
      );
    return records.splice(0).map(({ value }) => value as Side);
  }

  /**
   * Takes a checkpoint, for the option `restore` of another harness. This harness keeps running.
   *
   * @example
   * ```ts
   * const sums = (input: DataStream<number>) => input.keyBy((n) => n % 2).reduce((a, b) => a + b);
   * const before = await OperatorHarness.open(sums);
   * await before.processElement(1);
   * const after = await OperatorHarness.open(sums, { restore: await before.snapshot() });
   * await after.processElement(3);
   * after.takeOutput(); // [4]
   * ```
   */
  snapshot(): Promise<HarnessCheckpoint> {
    return this.step(async () => {
      await this.passBarrier('continue');
      return new HarnessCheckpoint(await this.store.savepoint(), this.time);
    });
  }

  /**
   * Ends the input, so that every window and timer fires.
   *
   * @example
   * ```ts
   * const harness = await OperatorHarness.open((input: DataStream<number>) => input.countWindowAll(5).reduce((a, b) => a + b));
   * await harness.processElement(1);
   * await harness.endInput();
   * harness.takeOutput(); // [1]
   * await harness.close();
   * ```
   */
  endInput(): Promise<void> {
    return this.step(async () => {
      this.ending = 'ended';
      await this.passBarrier('drain');
    });
  }

  /** Closes the functions. It rejects if one fails to close. */
  async close(): Promise<void> {
    await this.queue;
    if (this.ending === 'been closed') return;
    await this.stop();
    if (this.attempt.failure !== undefined) throw this.attempt.failure.error;
  }

  private async stop(): Promise<void> {
    this.ending = 'been closed';
    await this.attempt.stop();
    await this.store.close();
  }

  private feedRecord(input: number, value: unknown, timestamp: number | undefined): Promise<void> {
    return this.step(() => {
      if (timestamp !== undefined && !Number.isSafeInteger(timestamp))
        throw invalidArgument('processElement', 'whole milliseconds as the timestamp', timestamp);
      this.onInput(input, (task) => {
        task.source!.splits.current = 0;
        task.propagate();
        task.time.timestamp = timestamp ?? NaN;
        task.process(value);
      });
    });
  }

  private feedWatermark(input: number, watermark: number): Promise<void> {
    return this.step(() => {
      if (!Number.isSafeInteger(watermark))
        throw invalidArgument('processWatermark', 'whole milliseconds (endInput passes all time)', watermark);
      this.onInput(input, (task) => task.advanceWatermark(watermark));
    });
  }

  private onInput(input: number, work: (task: Task) => void): void {
    const subtask = this.scheduler.subtasks[input];
    subtask.perform(() => work(subtask.task));
  }

  private async passBarrier(then: Barrier['then']): Promise<void> {
    const checkpointId = this.store.latest.id + 1;
    await this.store.add({ kind: 'checkpoint', ...(await this.attempt.snapshot({ checkpointId, then })) });
    await this.attempt.commit(checkpointId);
  }

  /** An operator's failure closes the harness, as it would the job. */
  private step<T>(action: () => T | Promise<T>): Promise<T> {
    const result = this.queue.then(async () => {
      if (this.ending !== undefined)
        throw this.attempt.failure?.error ?? new JobError(`The harness has ${this.ending}. Open another.`);
      try {
        const value = await action();
        do await this.attempt.unlessFailed(this.scheduler.settled());
        while (this.fireTimers());
        return value;
      } catch (error) {
        if (error !== this.attempt.failure?.error) throw error;
        await this.stop();
        throw error;
      }
    });
    this.queue = result.catch(() => {});
    return result;
  }

  /** Tells whether any processing-time timer was due. */
  private fireTimers(): boolean {
    const due = this.scheduler.subtasks.filter(
      ({ task }) => !task.isPaused && task.store && task.store.processingTimers.nextTime <= this.time,
    );
    for (const subtask of due) subtask.perform(() => subtask.task.advanceClock(this.time + 1));
    return due.length > 0;
  }
}
