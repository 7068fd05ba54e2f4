// What the benchmark and a contestant's process say to each other.

export const OPERATIONS = [
  'encode',
  'decode',
  'roundTrip',
  'batchEncode',
  'batchDecode',
  'batchRoundTrip',
  'copy',
] as const;

export type Operation = (typeof OPERATIONS)[number];

/** Nanoseconds of process CPU time per record. */
export type Times = Partial<Record<Operation, number>>;

/** The first message, once the contestant is warm. */
export interface Sizes {
  readonly bytes: number;
  readonly batchBytes: number;
}

export interface Result extends Sizes, Times {
  readonly workload: string;
  readonly contestant: string;
}
