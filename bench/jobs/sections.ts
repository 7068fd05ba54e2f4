import { cluster } from './cluster.js';
import { FEATURES } from './features.js';
import {
  FLINK_LIB,
  hasFlink,
  runDrey,
  runFlink,
  timeImport,
  timeReferenceJob,
  type Measurement,
} from './processes.js';
import { cellsOf, median, printRow, type Target } from './report.js';

export interface Settings {
  /** Multiplies every number of records. */
  readonly scale: number;
  /** Each figure is the median of this many runs. */
  readonly rounds: number;
}

/** Prints its table, and gives its targets. */
export type Section = (settings: Settings) => Target[] | Promise<Target[]>;

const KEYED_RECORDS = 30e6;
const START_UP_ROUNDS = 9;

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

function besideFlink(job: string, fullSize: number, speedUp: number, memoryShare: number): Section {
  return ({ scale, rounds }) => {
    if (!hasFlink())
      throw new Error(
        `Flink's jars are not in ${FLINK_LIB}. Set FLINK_HOME, or run scripts/install-test-tools.sh.`,
      );
    const records = Math.round(fullSize * scale);
    const [drey, flink] = compare(records, rounds, {
      [`${job}, drey`]: () => runDrey(job, records),
      [`${job}, Flink`]: () => runFlink(job, records),
    });
    return [
      {
        name: `${job}, throughput against Flink`,
        measured: flink.millis / drey.millis,
        goal: { atLeast: speedUp },
      },
      {
        name: `${job}, peak memory against Flink`,
        measured: drey.peakKilobytes / flink.peakKilobytes,
        goal: { atMost: memoryShare },
      },
    ];
  };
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
  return [
    {
      name: 'the reference job as a process, ms',
      measured: typical(timeReferenceJob),
      goal: { atMost: 500 },
    },
    { name: 'importing drey, ms', measured: typical(timeImport), goal: { atMost: 50 } },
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
  chain: besideFlink('chain', 100e6, 4, 0.2),
  keyed: besideFlink('keyed', KEYED_RECORDS, 2, 0.25),
  window: besideFlink('window', 20e6, 2, 0.25),
  cluster,
  variants,
  'start-up': startUp,
  features,
};
