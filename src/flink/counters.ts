// A subtask's totals reach the submitter as Flink's accumulators, which Flink adds up by name.
import type { Entries, JobGraph, JobOutcome, Traffic } from '../runtime/index.js';

const OWN_PREFIX = 'drey.';
const RESTARTS = `${OWN_PREFIX}restarts`;

function trafficName(edge: number, unit: keyof Traffic): string {
  return `${OWN_PREFIX}edge-${edge}.${unit}`;
}

export function restartCounters(restarts: number): Entries<number> {
  return [[RESTARTS, restarts]];
}

export function trafficCounters(traffic: readonly Traffic[]): Entries<number> {
  return traffic
    .flatMap(({ records, bytes }, edge): Entries<number> => [
      [trafficName(edge, 'records'), records],
      [trafficName(edge, 'bytes'), bytes],
    ])
    .filter(([, total]) => total > 0);
}

export function outcomeOf(graph: JobGraph, totals: ReadonlyMap<string, number>): JobOutcome {
  return {
    counters: new Map([...totals].filter(([name]) => !name.startsWith(OWN_PREFIX))),
    restarts: totals.get(RESTARTS) ?? 0,
    alreadyFinished: false,
    traffic: graph.edges.map(({ id }) => ({
      records: totals.get(trafficName(id, 'records')) ?? 0,
      bytes: totals.get(trafficName(id, 'bytes')) ?? 0,
    })),
  };
}
