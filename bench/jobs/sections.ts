import { cluster } from './cluster.js';
import { FEATURES } from './features.js';
import {
  type Measurement,
  peakWithMap,
  runDrey,
  runFlink,
  timeImport,
  timeReferenceJob,
  timeSmallRuns,
} from './processes.js';
import { cellsOf, median, printRow, type Target } from './report.js';

export interface Settings {
  /** Multiplies every number of records. */
  readonly scale: number;
  /** Each figure is the median of this many runs. */
  readonly rounds: number;
  /** The jobs for which Flink's smallest heap is searched, at a run for each size. */
  readonly heap: readonly string[];
}

/** Prints its table, and gives its targets. */
export type Section = (settings: Settings) => Target[] | Promise<Target[]>;

const KEYED_RECORDS = 30e6;
const START_UP_ROUNDS = 7;
const HEAP_MEGABYTES = [96, 128, 192, 256, 384, 512, 1024, 2048];
/** A heap keeps Flink's speed if it reaches this share of the speed without a limit. */
const KEPT_SPEED = 0.9;
/** What a JVM may take outside the job before it counts as stuck. */
const JVM_MILLIS = 8000;

/** Runs the contestants in turn, checks that they agree, and prints and gives each one's median. */
export function compare(
  records: number,
  rounds: number,
  contestants: Record<string, () => Measurement>,
): Measurement[] {
  const results = Array.from({ length: rounds }, () => Object.values(contestants).map((run) => run()));
  const outputs = new Set(
    results.flat().map(({ count, checksum }) => `${count} records with the checksum ${checksum}`),
  );
  if (outputs.size > 1) throw new Error(`The jobs disagree: ${[...outputs].join(', and ')}.`);
  return Object.keys(contestants).map((label, index) => {
    const middle = median(
      results.map((round) => round[index]),
      ({ millis }) => millis,
    );
    printRow(label, ...cellsOf(records, middle));
    return middle;
  });
}

function besideFlink(job: string, fullSize: number, speedUp: number): Section {
  return ({ scale, rounds, heap }) => {
    const records = Math.round(fullSize * scale);
    const [dreyCopying, dreyReusing, flinkCopying, flinkReusing] = compare(records, rounds, {
      [`${job}, drey`]: () => runDrey(job, records, false),
      [`${job}, drey, reuse`]: () => runDrey(job, records, true),
      [`${job}, Flink`]: () => runFlink(job, records, false),
      [`${job}, Flink, reuse`]: () => runFlink(job, records, true),
    });
    const drey = dreyReusing.millis < dreyCopying.millis ? dreyReusing : dreyCopying;
    const flink = flinkReusing.millis < flinkCopying.millis ? flinkReusing : flinkCopying;
    const lean = heap.includes(job) ? [atSmallestHeap(job, records, flink === flinkReusing, flink)] : [];
    return [
      {
        name: `${job}, throughput against Flink, both without object reuse`,
        measured: flinkCopying.millis / dreyCopying.millis,
      },
      {
        name: `${job}, throughput against Flink, each at its better setting`,
        measured: flink.millis / drey.millis,
        goal: { atLeast: speedUp },
      },
      ...lean.map(({ peakKilobytes }) => ({
        name: `${job}, peak memory against Flink at its smallest heap`,
        measured: drey.peakKilobytes / peakKilobytes,
      })),
    ];
  };
}

/** Flink with the smallest heap that keeps the speed which it has without a limit. */
function atSmallestHeap(
  job: string,
  records: number,
  reusesObjects: boolean,
  unlimited: Measurement,
): Measurement {
  const slowest = unlimited.millis / KEPT_SPEED;
  for (const heapMegabytes of HEAP_MEGABYTES) {
    const label = `${job}, Flink, -Xmx${heapMegabytes}m`;
    try {
      const limited = runFlink(job, records, reusesObjects, {
        heapMegabytes,
        millis: Math.round(slowest + JVM_MILLIS),
      });
      printRow(label, ...cellsOf(records, limited));
      if (limited.millis <= slowest) return limited;
    } catch {
      printRow(label, 'too small');
    }
  }
  return unlimited;
}

const variants: Section = ({ scale, rounds }) => {
  const records = Math.round(KEYED_RECORDS * scale);
  const names = ['keyed', 'keyed, generic', 'keyed, checkpoints'];
  const [plain, generic, checkpointed] = compare(
    records,
    rounds,
    Object.fromEntries(names.map((name) => [name, () => runDrey(name, records)])),
  );
  return [
    {
      name: 'keyed, generic throughput against POJO',
      measured: plain.millis / generic.millis,
      goal: { atLeast: 0.6 },
    },
    {
      name: 'keyed, throughput with checkpoints against without',
      measured: plain.millis / checkpointed.millis,
      goal: { atLeast: 0.9 },
    },
  ];
};

const startUp: Section = () => {
  const typical = (time: () => number): number =>
    median(Array.from({ length: START_UP_ROUNDS }, time), Number);
  const [empty, threads, inline] = (['empty workers', 'local', 'inline'] as const).map((kind) => {
    const processes = Array.from({ length: START_UP_ROUNDS }, () =>
      timeSmallRuns(kind, kind === 'inline' ? 30 : 8),
    );
    const first = median(
      processes.map(([millis]) => millis),
      Number,
    );
    const later = median(
      processes.flatMap((times) => times.slice(times.length / 2)),
      Number,
    );
    printRow(
      kind === 'empty workers' ? 'two empty workers' : `20 records, ${kind}`,
      `${first.toFixed(1)} ms first`,
      `${later.toFixed(1)} ms later`,
    );
    return { first, later };
  });
  return [
    {
      name: 'the first 20-record job on threads, in starts of two empty workers',
      measured: threads.first / empty.later,
      goal: { atMost: 4 },
    },
    { name: 'a 20-record inline job once warm, ms', measured: inline.later, goal: { atMost: 10 } },
    {
      name: 'the reference job as a process, ms',
      measured: typical(timeReferenceJob),
      goal: { atMost: 500 },
    },
    { name: 'importing drey, ms', measured: typical(timeImport), goal: { atMost: 50 } },
  ];
};

/** Each worker has a copy of what functions capture. */
const capture: Section = () => {
  const [alone, one, two] = [0, 1, 2].map(peakWithMap);
  const name = 'peak memory with a captured Map of 500,000 entries, against the data alone';
  return [
    { name: `${name}, at parallelism 1`, measured: one / alone, goal: { atMost: 2.5 } },
    { name: `${name}, at parallelism 2`, measured: two / alone },
  ];
};

/** Each feature at two sizes, start-up included. Ten times the records should take no more than ten times as long. */
const features: Section = ({ scale }) => {
  printRow('', 'records', 'small', '', 'ten times', '', 'time grew');
  const growths = Object.entries(FEATURES).map(([name, feature]) => {
    const records = Math.ceil(feature.records * scale);
    const [small, large] = [runDrey(name, records), runDrey(name, 10 * records)];
    const growth = large.millis / small.millis;
    printRow(
      name,
      String(records),
      ...cellsOf(records, small),
      ...cellsOf(10 * records, large),
      `${growth.toFixed(1)}x`,
    );
    return growth;
  });
  return [
    {
      name: 'features, worst growth in time for ten times the records',
      measured: Math.max(...growths),
      goal: { atMost: 12 },
    },
  ];
};

export const SECTIONS: Record<string, Section> = {
  chain: besideFlink('chain', 100e6, 3),
  keyed: besideFlink('keyed', KEYED_RECORDS, 2.2),
  window: besideFlink('window', 20e6, 3),
  cluster,
  variants,
  'start-up': startUp,
  capture,
  features,
};
