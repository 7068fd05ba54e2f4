// A job that restores from another job's checkpoint directory leaves a note there, so that the two never both run.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CheckpointError } from '../api/job-error.js';
import { syncFolder } from '../support/files.js';
import type { Checkpoint } from './checkpoint.js';

const FILE_NAME = 'taken-over.json';

/** This shape is stored. */
interface Takeover {
  /** The job that was taken over. A later job in the same directory is not affected. */
  readonly jobId: string;
  /** The checkpoint directory of the job that took over, if it has one. */
  readonly successor?: string;
}

export function recordTakeover(directory: string, takeover: Takeover): void {
  const unfinished = join(directory, `.${FILE_NAME}`);
  writeFileSync(unfinished, JSON.stringify(takeover), { flush: true });
  renameSync(unfinished, join(directory, FILE_NAME));
  syncFolder(directory);
}

/** `claimant` is the directory of a job that wants to take over. It may repeat a takeover that it did not complete. */
export function assertNotTakenOver(directory: string, checkpoint: Checkpoint, claimant?: string): void {
  const path = join(directory, FILE_NAME);
  if (!existsSync(path)) return;
  const { jobId, successor } = JSON.parse(readFileSync(path, 'utf8')) as Takeover;
  if (jobId !== checkpoint.jobId || (claimant !== undefined && claimant === successor)) return;
  const remedy =
    successor === undefined ? '' : `Set execution.checkpointing.dir to ${successor} to continue from there. `;
  throw new CheckpointError(
    `The job in ${directory} was taken over by ${successor === undefined ? 'another job' : `the job in ${successor}`}, ` +
      `so starting from this checkpoint would repeat that job's output. ${remedy}To accept the repeats, delete ${path}.`,
  );
}
