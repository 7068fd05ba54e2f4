import { describeValue } from '../../../serializers/core/index.js';
import { JobError } from '../api/job-error.js';
import type { TimestampAssigner, WatermarkStrategy } from '../api/watermark-strategy.js';
import { upstreamInChain } from '../job/graph.js';
import type { OperatorReport } from '../job/job.js';
import { isBatch } from '../job/program.js';
import { timerDelay } from '../support/timer-delay.js';
import { monomorphic } from '../task/monomorphic.js';
import type { Emit, Operator, OperatorContext, StreamTime } from '../task/operator.js';
import type { SplitActivity } from './source.js';

const IDLE_CHECKS_PER_TIMEOUT = 4;

interface SplitClock {
  watermark: number;
  /** The idleness checks since its last record. */
  quietChecks: number;
}

/** The state that is used for every record. */
interface Progress {
  current: SplitClock;
  /** The lowest watermark of the other splits. */
  ceiling: number;
}

/**
 * Gives records their timestamps, and moves the watermark after each one. In its source's chain it keeps a watermark
 * for each split; elsewhere the subtask's whole input counts as one split.
 */
export class TimestampsOperator implements Operator {
  readonly process: Emit;
  private readonly clocks = new Map<number, SplitClock>();
  private readonly progress: Progress = {
    current: { watermark: -Infinity, quietChecks: 0 },
    ceiling: Infinity,
  };
  private splits: SplitActivity;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: OperatorContext,
    private readonly strategy: WatermarkStrategy<unknown>,
  ) {
    const { task, inputTime, outputTime, emit } = context;
    this.splits = { current: task.subtask, open: [task.subtask], hasWaiting: false, isMerged: false };
    const assign = strategy.timestampAssigner ?? ((_value, previous) => previous as number);
    // In a batch job no record is late.
    const lag = isBatch(task) ? Infinity : strategy.outOfOrderness + 1;
    this.process = monomorphic(stamping)(
      assign,
      toTimestamp,
      lag,
      this.progress,
      inputTime,
      outputTime,
      emit,
    );
  }

  /** Source splits keep their number at any parallelism. Rescaled subtasks do not, and start from no watermark. */
  restore(states: readonly unknown[]): void {
    const { task } = this.context;
    if (this.followsSource()) {
      this.splits = task.source!.splits;
      task.source!.watermarkOf = (split) => this.clockOf(split).watermark;
    }
    const stored = states.flatMap((state) => (state ?? []) as [number, number][]);
    if (this.followsSource() || states.length === task.chain.parallelism) {
      for (const [split, watermark] of stored) this.clockOf(split).watermark = watermark;
    }
  }

  start(): void {
    const { idleTimeout } = this.strategy;
    if (idleTimeout !== undefined) {
      this.idleTimer = setInterval(
        () => this.checkIdleness(),
        timerDelay(idleTimeout / IDLE_CHECKS_PER_TIMEOUT),
      );
    }
  }

  propagate(): void {
    const { inputTime, outputTime } = this.context;
    const { progress, splits } = this;
    progress.current = this.clockOf(splits.current);
    const clocks = splits.open.map((split) => this.clockOf(split));
    const active = clocks.filter((clock) => clock.quietChecks <= IDLE_CHECKS_PER_TIMEOUT);
    const limit = splits.hasWaiting ? -Infinity : Infinity;
    progress.ceiling = active.reduce(
      (lowest, clock) => (clock === progress.current ? lowest : Math.min(lowest, clock.watermark)),
      limit,
    );
    const lowest = active.reduce((watermark, clock) => Math.min(watermark, clock.watermark), limit);
    if (inputTime.watermark === Infinity) outputTime.watermark = Infinity;
    else if (active.length > 0) outputTime.watermark = Math.max(outputTime.watermark, lowest);
    // With every split idle, none holds another back, in whatever order they fell silent.
    else if (!splits.hasWaiting)
      outputTime.watermark = clocks.reduce(
        (highest, clock) => Math.max(highest, clock.watermark),
        outputTime.watermark,
      );
    outputTime.idle = inputTime.idle || (clocks.length > 0 && active.length === 0);
  }

  snapshot(): [number, number][] {
    return this.splits.open.map((split) => [split, this.clockOf(split).watermark]);
  }

  report(): Pick<OperatorReport, 'slowestSplit'> {
    const { task } = this.context;
    const { open, hasWaiting } = this.splits;
    if (hasWaiting)
      return { slowestSplit: { name: task.source!.describeSplit(undefined), watermark: -Infinity } };
    const active = open.filter((split) => this.clockOf(split).quietChecks <= IDLE_CHECKS_PER_TIMEOUT);
    if (active.length === 0) return {};
    const slowest = active.reduce((a, b) => (this.clockOf(b).watermark < this.clockOf(a).watermark ? b : a));
    const subtask = task.chain.parallelism > 1 ? `subtask ${task.subtask}` : undefined;
    const name = this.followsSource() ? task.source!.describeSplit(slowest) : subtask;
    return { slowestSplit: { name, watermark: this.clockOf(slowest).watermark } };
  }

  close(): void {
    clearInterval(this.idleTimer);
  }

  /** Whether each record comes straight from the split that the source is reading. */
  private followsSource(): boolean {
    const { task, node } = this.context;
    const isRetimed = upstreamInChain(task.graph, node).some(
      ({ kind }) => kind === 'timestamps' || kind === 'asyncMap',
    );
    return task.source !== undefined && !isRetimed;
  }

  private clockOf(split: number): SplitClock {
    let clock = this.clocks.get(split);
    if (clock === undefined) this.clocks.set(split, (clock = { watermark: -Infinity, quietChecks: 0 }));
    return clock;
  }

  private checkIdleness(): void {
    const { task } = this.context;
    // A split that is held back is not idle.
    if (task.pressure.holds > 0 || task.isPaused || this.splits.isMerged) return;
    for (const split of this.splits.open) this.clockOf(split).quietChecks++;
    task.host.wake();
  }
}

function stamping(
  assign: TimestampAssigner<unknown>,
  convert: (time: unknown) => number,
  lag: number,
  progress: Progress,
  input: StreamTime,
  output: StreamTime,
  emit: Emit,
): Emit {
  return (value) => {
    const assigned = assign(value, Number.isNaN(input.timestamp) ? undefined : input.timestamp);
    const timestamp = Number.isSafeInteger(assigned) ? (assigned as number) : convert(assigned);
    output.timestamp = timestamp;
    emit(value);
    const clock = progress.current;
    clock.quietChecks = 0;
    if (timestamp - lag <= clock.watermark) return;
    clock.watermark = timestamp - lag;
    output.watermark = Math.max(output.watermark, Math.min(clock.watermark, progress.ceiling));
  };
}

function toTimestamp(time: unknown): number {
  const millis =
    time instanceof Date || typeof time === 'number' || typeof time === 'bigint'
      ? Math.floor(Number(time))
      : NaN;
  if (Number.isSafeInteger(millis)) return millis;
  throw new JobError(
    `A timestamp must be a number of milliseconds or a Date, got ${describeValue(time)}. ` +
      'Return one from the function of withTimestampAssigner.',
  );
}
