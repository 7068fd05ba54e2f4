// What both executors refuse, in the same words.

import { CheckpointError, JobError } from '../api/job-error.js';
import type { OperatorNode } from './graph.js';
import type { Job, JobStatus } from './job.js';
import { isBatch } from './program.js';

export function assertHasSavepoints(job: Job): void {
  if (isBatch(job))
    throw new CheckpointError('A job in BATCH mode has no savepoints. Run it in PIPELINED mode.');
}

export function noSavepointWhile(status: JobStatus): CheckpointError {
  return new CheckpointError(`Cannot take a savepoint: the job is not running (${status}).`);
}

export function noRestartWith(unreplayable: OperatorNode, failure: Error): JobError {
  return new JobError(
    `The job failed and cannot restart, because the source "${unreplayable.name}" cannot replay its records. The failure: ${failure.message}`,
    { cause: failure },
  );
}
