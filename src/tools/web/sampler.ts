// Learns where a job's time goes by looking at its gauges from a thread of its own. Tasks then read no clock, and a
// function that never returns is seen too.
import { Worker } from 'node:worker_threads';
import { downstreamOf, upstreamInChain, indexOf, type JobGraph } from '../../runtime/index.js';
import { sum } from './meter.js';

const SAMPLE_MILLIS = 5;
const READINGS_KEPT = 5;
const FEWEST_SAMPLES = 20;

/** Shares of the time, from 0 to 1. The rest is idle. */
export interface Load {
  /** Its own code runs, or it waits for its own work. */
  readonly busy: number;
  /** It waits for an operator that it feeds. */
  readonly heldBack: number;
}

interface Survey {
  /** For each thread, the gauges of its workers. */
  readonly threads: readonly (readonly Float64Array[])[];
  readonly operators: readonly {
    readonly awaiting: number;
    readonly blocked: number;
    /** Those before it in its chain. */
    readonly feeders: readonly number[];
    readonly upstream: readonly number[];
  }[];
  /** For each thread and operator, the samples that found it busy and held back. Then the number of all samples. */
  readonly tallies: Uint32Array;
  readonly millis: number;
}

export class Sampler {
  private readonly survey: Survey;
  private readonly thread: Worker;
  private seen: Uint32Array;
  /** What each of the last readings has added to the tallies, and what all have. */
  private readonly recent: Uint32Array[] = [];
  private overall: Float64Array;

  constructor(graph: JobGraph, threads: Survey['threads']) {
    const downstream = graph.operators.map((node) => downstreamOf(graph, node));
    const operators = graph.operators.map((node) => ({
      awaiting: indexOf(node.id, 'awaiting'),
      blocked: indexOf(node.id, 'blocked'),
      feeders: upstreamInChain(graph, node).map(({ id }) => id),
      upstream: downstream.flatMap((reached, id) => (id !== node.id && reached.has(node) ? id : [])),
    }));
    const length = 2 * threads.length * operators.length + 1;
    const tallies = new Uint32Array(new SharedArrayBuffer(length * Uint32Array.BYTES_PER_ELEMENT));
    this.survey = { threads, operators, tallies, millis: SAMPLE_MILLIS };
    this.seen = new Uint32Array(length);
    this.overall = new Float64Array(length);
    this.thread = new Worker(`(${sampleForever})(require('node:worker_threads').workerData)`, {
      eval: true,
      execArgv: [],
      workerData: this.survey,
    });
    this.thread.on('error', (error) =>
      console.warn(`The web view cannot tell how busy operators are: ${error}`),
    );
    this.thread.unref();
  }

  /** Between two attempts the gauges are stale, so those samples do not count. */
  read(isRunning: boolean): void {
    const now = Uint32Array.from(this.survey.tallies);
    const added = now.map((count, index) => (isRunning ? count - this.seen[index] : 0));
    this.seen = now;
    this.overall = this.overall.map((count, index) => count + added[index]);
    if (this.recent.push(added) > READINGS_KEPT) this.recent.shift();
  }

  stop(): void {
    void this.thread.terminate();
  }

  /** By operator id, each on the thread where it is highest. Empty while there are too few samples. */
  loads(span: 'recent' | 'overall'): Load[] {
    const { threads, operators, tallies } = this.survey;
    const readings = span === 'recent' ? this.recent : [this.overall];
    const tally = (index: number): number => sum(readings.map((reading) => reading[index]));
    const samples = tally(tallies.length - 1);
    if (samples < FEWEST_SAMPLES) return [];
    return operators.map((_, id) => {
      const [busy, heldBack] = [0, 1].map((kind) =>
        Math.min(
          1,
          Math.max(...threads.map((_, thread) => tally(2 * (thread * operators.length + id) + kind))) /
            samples,
        ),
      );
      return { busy, heldBack: Math.min(heldBack, 1 - busy) };
    });
  }
}

/** Runs from its source text, so it uses only its parameter and globals. */
function sampleForever({ threads, operators, tallies, millis }: Survey): void {
  const [IDLE, BUSY, HELD_BACK] = [-1, 0, 1];
  const states = new Int8Array(operators.length);
  const pause = new Int32Array(new SharedArrayBuffer(4));
  for (;;) {
    // At random, so as not to fall in step with the job's timers.
    Atomics.wait(pause, 0, 0, millis * (0.5 + Math.random()));
    threads.forEach((workers, thread) => {
      const running = Math.max(...workers.map((gauges) => gauges[gauges.length - 1]));
      states.fill(IDLE);
      operators.forEach(({ awaiting, blocked, feeders }, id) => {
        const isAwaiting = workers.some((gauges) => gauges[awaiting] > 0);
        const isBlocked = workers.some((gauges) => gauges[blocked] > 0);
        // While another operator is running on the thread, the result that this operator awaits may already have
        // arrived.
        if (isAwaiting && running < 0) states[id] = BUSY;
        if (isBlocked) states[id] = HELD_BACK;
        if (isAwaiting || isBlocked) for (const feeder of feeders) states[feeder] = HELD_BACK;
      });
      if (running >= 0) {
        for (const id of operators[running].upstream) states[id] = HELD_BACK;
        states[running] = BUSY;
      }
      states.forEach(
        (state, id) => state === IDLE || tallies[2 * (thread * operators.length + id) + state]++,
      );
    });
    tallies[tallies.length - 1]++;
  }
}
