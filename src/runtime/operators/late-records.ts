import { JobError } from '../api/job-error.js';
import { LATE_RECORDS_DROPPED } from '../job/job.js';
import type { LatePolicies } from '../job/program.js';
import type { Emit, OperatorContext } from '../task/operator.js';

/** For each input, what takes its late records. Undefined where the user has not chosen. */
export function lateOutlets(
  { task, node, sideOutputs }: OperatorContext,
  spec: LatePolicies,
): (Emit | undefined)[] {
  const drop: Emit = () => task.counter(LATE_RECORDS_DROPPED).add();
  return [spec.lateRecords, spec.secondLateRecords].map((policy) => {
    if (policy === 'fail') return undefined;
    const take = policy === 'drop' ? drop : (sideOutputs.get(policy.sideOutput) ?? drop);
    return task.probe?.countingLate(node, take) ?? take;
  });
}

/** Smaller numbers are the first months of 1970, so they are more likely to be counts than dates. */
const EARLIEST_DATE_SHOWN = 1e10;

export function describeTime(millis: number): string {
  return (Math.abs(millis) >= EARLIEST_DATE_SHOWN && new Date(millis).toJSON()) || String(millis);
}

export function refuseLate(
  { node }: OperatorContext,
  time: number,
  reason: string,
  choices: string,
): JobError {
  return new JobError(
    `"${node.name}" got a late record: its timestamp is ${describeTime(time)}, and ${reason}. ` +
      `Allow more disorder with forBoundedOutOfOrderness, or choose ${choices}.`,
  );
}

/** The event time of the record at hand. */
export function eventTimeOf({ node, inputTime }: OperatorContext): number {
  if (!Number.isNaN(inputTime.timestamp)) return inputTime.timestamp;
  throw new JobError(
    `"${node.name}" works in event time, but got a record without a timestamp. ` +
      'Call assignTimestampsAndWatermarks before keyBy.',
  );
}
