import type { JobGraph } from '../job/graph.js';
import type { Traffic } from '../job/job.js';

/** A job's counts of records and bytes. */
export interface Meters {
  /** By edge id. */
  readonly traffic: readonly Traffic[];
  /** By the operator id of each source. */
  readonly recordsRead: number[];
}

export function createMeters({ edges, operators }: JobGraph): Meters {
  return { traffic: edges.map(() => ({ records: 0, bytes: 0 })), recordsRead: operators.map(() => 0) };
}

export function addMeters(totals: Meters, { traffic, recordsRead }: Meters): void {
  recordsRead.forEach((count, operator) => (totals.recordsRead[operator] += count));
  traffic.forEach(({ records, bytes }, edge) => {
    totals.traffic[edge].records += records;
    totals.traffic[edge].bytes += bytes;
  });
}

export function resetMeters({ traffic, recordsRead }: Meters): void {
  recordsRead.fill(0);
  for (const edge of traffic) edge.records = edge.bytes = 0;
}
