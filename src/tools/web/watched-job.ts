import { isInstance } from '../../../serializers/core/index.js';
import { masked } from '../../config/index.js';
import {
  type CheckpointSummary,
  type FailurePlace,
  isBatch,
  type Job,
  type JobGraph,
  type JobStatus,
  placeOf,
  randomId,
  type Resumption,
  type RunningJob,
} from '../../runtime/index.js';
import { Flow } from './flow.js';
import { Meter, sum } from './meter.js';
import { Settings } from './settings.js';
import { type Wait, waitsIn } from './watermarks.js';

const READING_INTERVAL = 1000;
const CHECKPOINTS_KEPT = 120;
const MOST_CAUSES = 20;
/** A checkpoint is overdue after its interval, and then as long again or at least this long. */
const CHECKPOINT_GRACE_MILLIS = 5000;

export interface Failure extends FailurePlace {
  readonly time: number;
  readonly name: string;
  readonly message: string;
  /** The names and messages of its causes, and of the errors in an `AggregateError`. */
  readonly causes: readonly string[];
  /** With those of its causes. */
  readonly stack: string;
  /** Absent from the failure that ended the job. An id of 0 is where the job began. */
  readonly restored?: Partial<CheckpointSummary> & { readonly id: number };
  /** When the job is to restart. Absent once it has. */
  readonly pendingRestartAt?: number;
}

/** All that the view knows of a job, with secrets masked. Once the job has ended, it holds none of its state. */
export class WatchedJob {
  /** A job that could not start keeps this one. */
  id = randomId();
  readonly name: string;
  readonly graph: JobGraph;
  readonly flow: Flow;
  readonly settings: Settings;
  readonly recordsRead = new Meter();
  readonly startTime = Date.now();
  endTime: number | undefined;
  status: JobStatus = 'RUNNING';
  restarts = 0;
  completedCheckpoints = 0;
  resumed: Resumption | undefined;
  /** Undefined for a job that takes no checkpoints by itself. */
  readonly checkpointInterval: number | undefined;
  /** The latest of each, oldest first. */
  checkpoints: readonly CheckpointSummary[] = [];
  failures: readonly Failure[] = [];
  counters: ReadonlyMap<string, number> = new Map();
  private readonly isBatch: boolean;

  constructor(
    job: Job,
    /** Tells apart the runs of a job that was resumed, which share its id. */
    readonly number: number,
    private readonly onEnd: () => void,
  ) {
    this.name = masked(job.name);
    this.graph = job.graph;
    this.flow = new Flow(job);
    this.settings = new Settings(job.program.config);
    this.isBatch = isBatch(job);
    this.checkpointInterval = this.isBatch
      ? undefined
      : job.program.config.getOption('execution.checkpointing.interval');
  }

  get duration(): number {
    return (this.endTime ?? Date.now()) - this.startTime;
  }

  /** The time since the last checkpoint completed, or else since the start. Undefined if none is expected. */
  get checkpointAge(): number | undefined {
    if (this.checkpointInterval === undefined || this.endTime !== undefined) return undefined;
    const latest = this.checkpoints.at(-1);
    return Date.now() - (latest === undefined ? this.startTime : latest.time + latest.duration);
  }

  get isCheckpointOverdue(): boolean {
    const { checkpointAge: age, checkpointInterval: interval = 0 } = this;
    const usualDuration = this.checkpoints.at(-1)?.duration ?? 0;
    return age !== undefined && age > interval + usualDuration + Math.max(interval, CHECKPOINT_GRACE_MILLIS);
  }

  /** A batch job has no watermarks before its input ends. */
  get waits(): Wait[] {
    return this.status === 'RUNNING' && !this.isBatch ? waitsIn(this.flow) : [];
  }

  follow(running: RunningJob): void {
    this.id = running.id;
    this.flow.start();
    const { resumed } = running.progress!();
    this.resumed = resumed && {
      ...resumed,
      from: masked(resumed.from),
      changes: resumed.changes.map((change) => masked(change)),
    };
    const timer = setInterval(() => this.read(running), READING_INTERVAL).unref();
    const end = (error?: unknown): void => {
      clearInterval(timer);
      this.endTime = Date.now();
      this.read(running);
      this.flow.stop();
      if (this.status === 'FAILED') this.fail(error);
      else this.onEnd();
    };
    running.result.then(() => end(), end);
  }

  fail(error: unknown): void {
    this.status = 'FAILED';
    this.endTime ??= Date.now();
    this.failures = [...this.failures, this.describe(error, this.endTime)];
    this.onEnd();
  }

  /** For a job that its program has left behind. */
  abandon(): void {
    if (this.endTime !== undefined) return;
    this.status = 'CANCELED';
    this.endTime = Date.now();
  }

  /** Nothing moves in a job that has ended. */
  rateOf(meter: Meter): number {
    return this.endTime === undefined ? meter.perSecond : 0;
  }

  private read(running: RunningJob): void {
    const progress = running.progress!();
    ({
      status: this.status,
      restarts: this.restarts,
      completedCheckpoints: this.completedCheckpoints,
    } = progress);
    this.flow.read(progress, this.endTime !== undefined);
    const sources = this.flow.steps.filter(({ kind }) => kind === 'source');
    this.recordsRead.read(sum(sources.map(({ recordsOut }) => recordsOut.total)));
    const known = [
      ...this.checkpoints,
      ...this.failures.map(({ restored }) => restored!),
      ...progress.checkpoints,
    ];
    const earlier = this.checkpoints.filter(({ id }) => id < (progress.checkpoints.at(0)?.id ?? Infinity));
    this.checkpoints = [...earlier, ...progress.checkpoints].slice(-CHECKPOINTS_KEPT);
    this.failures = progress.failures.map(({ time, error, restored, delay, attempt }) => ({
      ...(this.failures.find((failure) => failure.time === time) ?? this.describe(error, time)),
      restored: known.findLast(({ id }) => id === restored) ?? { id: restored },
      pendingRestartAt: attempt === progress.restarts ? time + delay : undefined,
    }));
    running.counters!().then(
      (counters) => (this.counters = new Map(counters.map(([name, count]) => [masked(name), count]))),
      // The attempt has failed, and the next reading asks its successor.
      () => {},
    );
    running.reports!().then(
      (reports) => reports && this.flow.takeReports(reports),
      () => {},
    );
  }

  private describe(thrown: unknown, time: number): Failure {
    const error = isInstance(thrown, Error) ? thrown : new Error(String(thrown));
    const errors = withCauses(error);
    const stacks = errors.map((each) => each.stack ?? String(each));
    const shown = (text: string): string => masked(String(text), '', this.settings.secrets);
    const { operator, line, record, origin } = placeOf(error);
    return {
      time,
      name: shown(error.name),
      message: shown(error.message),
      causes: errors.slice(1).map((each) => shown(String(each))),
      stack: shown(stacks.join('\nCaused by: ')),
      operator: operator && masked(operator),
      line,
      record: record && shown(record),
      origin: origin && shown(origin),
    };
  }
}

/** The error first. An `AggregateError`, such as that of a refused connection, often has no message of its own. */
function withCauses(error: Error): Error[] {
  const found = new Set([error]);
  for (const { cause, errors } of found as Set<Partial<AggregateError>>)
    for (const each of [...(Array.isArray(errors) ? errors : []), cause])
      if (isInstance(each, Error) && found.size <= MOST_CAUSES) found.add(each);
  return [...found];
}
