import { consumerName, type JobGraph, type JobOutcome, LATE_RECORDS_DROPPED } from '../runtime/index.js';

/** What went through a serializer between two operators. */
export interface Exchange {
  /** The producing operator's name. */
  readonly from: string;
  /** The consuming operator's name, or `caller`. */
  readonly to: string;
  /** The number of records, including any that a restart repeated. */
  readonly records: number;
  /** Their size, with their timestamps if they have any. */
  readonly bytes: number;
}

/**
 * What a job reports when it has finished, or has been stopped with a savepoint.
 *
 * @example
 * ```ts
 * const result = await env.execute();
 * console.log(`Job ${result.getJobID()} took ${result.getNetRuntime()} ms`);
 * console.log(result.getAccumulatorResult('failures'), result.getAllAccumulatorResults());
 * ```
 * @see docs/streams.md#sinks-and-results
 */
export class JobExecutionResult {
  /** How often the job restarted. */
  readonly restarts: number;
  /** True if the checkpoint directory showed that an earlier run had finished the job, so that nothing ran. */
  readonly alreadyFinished: boolean;
  /** The number of late records that were dropped. */
  readonly lateRecordsDropped: number;
  /** The traffic of each exchange between two chains. */
  readonly exchanges: readonly Exchange[];
  private readonly counters: ReadonlyMap<string, number>;

  /** @internal */
  constructor(
    private readonly jobId: string,
    graph: JobGraph,
    { counters, restarts, alreadyFinished, traffic }: JobOutcome,
    private readonly netRuntime: number,
  ) {
    this.restarts = restarts;
    this.alreadyFinished = alreadyFinished;
    this.lateRecordsDropped = counters.get(LATE_RECORDS_DROPPED) ?? 0;
    this.counters = counters;
    this.exchanges = traffic.map((totals, id) => {
      const edge = graph.edges[id];
      return { from: graph.operators[edge.from.operator].name, to: consumerName(graph, edge), ...totals };
    });
  }

  /** Returns the job's id, which has 32 hexadecimal digits. */
  getJobID(): string {
    return this.jobId;
  }

  /** The milliseconds from its submission to its end. */
  getNetRuntime(): number {
    return this.netRuntime;
  }

  /** The total of a counter from `RuntimeContext.getLongCounter`; undefined if no function asked for it. */
  getAccumulatorResult(name: string): number | undefined {
    return this.counters.get(name);
  }

  /** Every counter's total, by name. */
  getAllAccumulatorResults(): Map<string, number> {
    return new Map(this.counters);
  }
}
