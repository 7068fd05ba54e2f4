// A job's operators and the streams between them, with their figures.
import { masked } from '../../config/index.js';
import {
  createGauges,
  type Edge,
  type Entries,
  type GAUGES,
  indexOf,
  indexOfSent,
  type Job,
  type JobGraph,
  type JobProgress,
  type OperatorNode,
  type OperatorReport,
  type Outlet,
  widthOf,
} from '../../runtime/index.js';
import { explainOutlet } from '../explain/index.js';
import { Meter, sum } from './meter.js';
import { type Load, Sampler } from './sampler.js';

/** The busiest operator is the bottleneck if it is this busy, or if all together are nearly always busy. */
const BOTTLENECK_BUSY_SHARE = 0.5;
const TOTAL_BUSY_SHARE = 0.8;

/** An operator, or the caller of `executeAndCollect`, which then comes last. */
export interface Step {
  readonly id: number;
  readonly name: string;
  readonly kind: OperatorNode['kind'] | 'caller';
  readonly parallelism: number;
  /** Whether it has event-time windows or may set event-time timers. */
  readonly usesEventTime: boolean;
  readonly recordsIn: Meter;
  /** To the outputs that something reads. */
  readonly recordsOut: Meter;
  late: number;
  /** Undefined where there is none yet, and Infinity once the input has ended. */
  watermark: number | undefined;
  /** When the watermark last changed, or else when the job started. */
  watermarkMovedAt: number;
  /** Whether every subtask that has not ended is idle. */
  isIdle: boolean;
  /** Of an operator that assigns timestamps: the name of the split that holds its watermark back. */
  slowestSplit: string | undefined;
  /** Of a keyed operator. */
  keys: number | undefined;
  /** The unread records of a source, by split. */
  lags: Entries<number>;
  load: Load | undefined;
}

export interface Stream {
  readonly from: Step;
  readonly to: Step;
  readonly sideOutput: string | undefined;
  readonly records: Meter;
  /** Absent inside a chain. */
  readonly exchange?: Exchange;
}

export interface Exchange extends Edge {
  readonly type: string;
  readonly serializer: string;
  readonly bytes: Meter;
}

export class Flow {
  readonly steps: Step[];
  /** Those inside chains come first. */
  readonly streams: readonly Stream[];
  readonly exchanges: readonly Required<Stream>[];
  /** For the job's workers to fill in. */
  readonly gauges: readonly Float64Array[];
  bottleneck: Step | undefined;
  private readonly graph: JobGraph;
  private sampler: Sampler | undefined;
  private readonly isInline: boolean;

  constructor(job: Job) {
    const graph = (this.graph = job.graph);
    this.isInline = job.program.config.getOption('execution.target') === 'inline';
    this.gauges = Array.from({ length: widthOf(graph) }, () => createGauges(graph));
    const steps = (this.steps = graph.operators.map(({ id, name, kind, chain }) =>
      createStep(
        { id, name: masked(name), kind, parallelism: graph.chains[chain].parallelism },
        usesEventTime(job, id),
      ),
    ));
    if (graph.edges.some(({ to }) => to === 'caller'))
      steps.push(
        createStep({ id: steps.length, name: 'executeAndCollect', kind: 'caller', parallelism: 1 }, false),
      );
    const stream = ({ operator, sideOutput }: Outlet, to: Step): Stream => ({
      from: steps[operator],
      to,
      sideOutput,
      records: new Meter(),
    });
    this.exchanges = graph.edges.map((edge) => {
      const { type, serializer } = explainOutlet(job, edge.from);
      const to = edge.to === 'caller' ? steps.at(-1)! : steps[graph.chains[edge.to].operators[0]];
      return { ...stream(edge.from, to), exchange: { ...edge, type, serializer, bytes: new Meter() } };
    });
    const chained = graph.operators.flatMap(({ id, input }) => (input ? stream(input, steps[id]) : []));
    this.streams = [...chained, ...this.exchanges];
  }

  start(): void {
    this.sampler = new Sampler(this.graph, this.isInline ? [this.gauges] : this.gauges.map((each) => [each]));
  }

  stop(): void {
    this.sampler?.stop();
  }

  /** The loads are of the last seconds, and of the whole run once it has ended. */
  read({ status, traffic, recordsRead }: JobProgress, hasEnded: boolean): void {
    for (const { to, records, exchange } of this.streams) {
      records.read(
        sum(
          exchange
            ? this.gauges.map((gauges) => gauges[indexOfSent(exchange, gauges)])
            : this.readings(to, 'records'),
        ),
      );
      exchange?.bytes.read(traffic[exchange.id].bytes);
    }
    this.sampler?.read(hasEnded || status === 'RUNNING');
    const loads = this.sampler?.loads(hasEnded ? 'overall' : 'recent') ?? [];
    for (const step of this.steps) {
      if (step.kind === 'caller') {
        step.recordsIn.read(this.streams.find(({ to }) => to === step)!.records.total);
        continue;
      }
      step.recordsIn.read(sum(this.readings(step, 'records')));
      step.recordsOut.read(Math.max(this.emittedBy(step), recordsRead[step.id]));
      step.late = sum(this.readings(step, 'late'));
      this.readWatermark(step);
      step.load = loads.at(step.id);
      // Workers are asked only while they run. How much state a failed job had is still worth seeing.
      if (hasEnded) step.lags = [];
      if (status === 'FINISHED') step.keys = undefined;
    }
    this.bottleneck = this.findBottleneck();
  }

  takeReports(reports: readonly OperatorReport[]): void {
    for (const step of this.steps) {
      const own = reports.filter(({ operator }) => operator === step.id);
      const keys = own.flatMap((report) => report.keys ?? []);
      step.keys = keys.length === 0 ? undefined : sum(keys);
      step.lags = own.flatMap(({ lags = [] }) => lags.map(([split, lag]) => [masked(split), lag] as const));
      const splits = own.flatMap(({ slowestSplit }) => slowestSplit ?? []);
      const lowest = Math.min(...splits.map(({ watermark }) => watermark));
      const name = splits.find(({ watermark }) => watermark === lowest)?.name;
      step.slowestSplit = name && masked(name);
    }
  }

  private readings({ id, parallelism }: Step, gauge: keyof typeof GAUGES): number[] {
    return this.gauges.slice(0, parallelism).map((gauges) => gauges[indexOf(id, gauge)]);
  }

  /** Each output counts once, however many read it. */
  private emittedBy(step: Step): number {
    const outputs = new Map<string | undefined, number>();
    for (const { from, sideOutput, records } of this.streams)
      if (from === step) outputs.set(sideOutput, Math.max(outputs.get(sideOutput) ?? 0, records.total));
    return sum([...outputs.values()]);
  }

  /** The lowest among the subtasks that are not idle. When all are, it stays where it was. */
  private readWatermark(step: Step): void {
    const readings = this.readings(step, 'watermark');
    const lowest = Math.min(...readings.filter((watermark) => !Number.isNaN(watermark)));
    step.isIdle = lowest === Infinity && readings.some(Number.isNaN);
    const watermark = lowest === -Infinity ? undefined : lowest;
    if (step.isIdle || watermark === step.watermark) return;
    step.watermark = watermark;
    step.watermarkMovedAt = Date.now();
  }

  private findBottleneck(): Step | undefined {
    const shares = this.steps.map(({ load }) => load?.busy ?? 0);
    const highest = Math.max(...shares);
    if (highest >= BOTTLENECK_BUSY_SHARE || sum(shares) >= TOTAL_BUSY_SHARE)
      return this.steps[shares.indexOf(highest)];
    const collected = this.streams.find(({ to }) => to.kind === 'caller');
    return (collected?.from.load?.heldBack ?? 0) >= BOTTLENECK_BUSY_SHARE ? collected!.to : undefined;
  }
}

function usesEventTime({ graph, program }: Job, id: number): boolean {
  const { spec } = program.operators[id];
  if (spec.kind === 'window') return spec.assigner.domain === 'EVENT_TIME';
  const isKeyedAndTimed = graph.edges.some(
    ({ to, partitioning, timestamps }) =>
      to !== 'caller' && graph.chains[to].operators[0] === id && partitioning === 'hash' && timestamps,
  );
  return spec.kind === 'intervalJoin' || (spec.kind === 'process' && isKeyedAndTimed);
}

function createStep(
  identity: Pick<Step, 'id' | 'name' | 'kind' | 'parallelism'>,
  usesEventTime: boolean,
): Step {
  const time = { watermark: undefined, watermarkMovedAt: Date.now(), isIdle: false, slowestSplit: undefined };
  const figures = { late: 0, keys: undefined, lags: [], load: undefined };
  return { ...identity, usesEventTime, ...time, ...figures, recordsIn: new Meter(), recordsOut: new Meter() };
}

/** What a source has emitted, and what any other step has taken. */
export function throughputOf({ kind, recordsIn, recordsOut }: Step): Meter {
  return kind === 'source' ? recordsOut : recordsIn;
}
