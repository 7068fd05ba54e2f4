import { PEERS } from './contestants.js';
import type { Operation, Result } from './protocol.js';

interface Target {
  readonly mode: string;
  readonly against: string;
  /** The fastest of these on each workload is the one to beat. */
  readonly peers: readonly string[];
  readonly goals: Partial<Record<Operation, number>>;
}

const TARGETS: readonly Target[] = [
  {
    mode: 'codec',
    against: 'the fastest peer',
    peers: Object.keys(PEERS),
    goals: { roundTrip: 2.2, batchRoundTrip: 1.85 },
  },
  {
    mode: 'pojo',
    against: 'the fastest peer',
    peers: Object.keys(PEERS),
    goals: { roundTrip: 1.75, batchRoundTrip: 1.3 },
  },
  { mode: 'generic', against: 'v8.serialize', peers: ['v8'], goals: { roundTrip: 3.5, batchRoundTrip: 2.3 } },
  {
    mode: 'generic',
    against: 'msgpackr, structuredClone',
    peers: ['msgpackr:clone'],
    goals: { roundTrip: 3.5, batchRoundTrip: 2.3 },
  },
  { mode: 'avro', against: 'avsc', peers: ['avsc'], goals: { roundTrip: 0.8, batchRoundTrip: 0.8 } },
  {
    mode: 'protobuf',
    against: 'protobufjs, pbf and protobuf-es',
    peers: ['protobufjs', 'protobufjs:reuse', 'pbf', 'pbf:reuse', 'protobuf-es'],
    goals: { roundTrip: 1.8, batchRoundTrip: 1.5 },
  },
  {
    mode: 'json-converter',
    against: 'class-transformer',
    peers: ['class-transformer'],
    goals: { roundTrip: 2, batchRoundTrip: 2 },
  },
  { mode: 'pojo', against: 'structuredClone', peers: ['v8'], goals: { copy: 20 } },
];

export interface Outcome {
  readonly mode: string;
  readonly against: string;
  readonly operation: Operation;
  readonly goal: number;
  /** The geometric mean of `byWorkload`. Above 1, drey is faster. */
  readonly ratio: number;
  readonly byWorkload: Readonly<Record<string, number>>;
}

/** The targets whose mode and some of whose peers were measured. */
export function outcomesOf(results: readonly Result[]): Outcome[] {
  return TARGETS.flatMap(({ mode, against, peers, goals }) =>
    (Object.entries(goals) as [Operation, number][]).flatMap(([operation, goal]) => {
      const ratios = results
        .filter(({ contestant }) => contestant === mode)
        .map((ours) => {
          const rivals = results.filter(
            ({ workload, contestant }) => workload === ours.workload && peers.includes(contestant),
          );
          return [
            ours.workload,
            Math.min(...rivals.map((rival) => rival[operation] ?? Infinity)) / (ours[operation] ?? NaN),
          ] as const;
        });
      const ratio = Math.exp(ratios.reduce((sum, [, each]) => sum + Math.log(each), 0) / ratios.length);
      return Number.isFinite(ratio)
        ? { mode, against, operation, goal, ratio, byWorkload: Object.fromEntries(ratios) }
        : [];
    }),
  );
}
