// Decides what a local job starts from: nothing, a savepoint, its own directory, or another job's directory.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { CheckpointError } from '../api/job-error.js';
import { isService, type Job, type Resumption } from '../job/job.js';
import type { Serializers } from '../job/serializers.js';
import { randomId } from '../support/digest.js';
import { absolutePath } from '../support/files.js';
import { fileIn, readCheckpoint } from './checkpoint-file.js';
import {
  type Checkpoint,
  identityOf,
  type Manifest,
  type Predecessor,
  type StoredCheckpoint,
} from './checkpoint.js';
import type { DirectoryLock } from './directory-lock.js';
import { manifestChanges } from './manifest.js';
import { checkMaxParallelism, claimStates, initialSourceState } from './recovery.js';
import { assertChangedOperatorsHaveUids, assertResumable } from './resuming.js';
import { assertNotTakenOver } from './takeover.js';

export interface StartContext {
  readonly job: Job;
  readonly serializers: Serializers;
  /** The job's own checkpoint directory, which is already locked. */
  readonly directory: string | undefined;
  describe(): Promise<Manifest>;
  lock(directory: string): Promise<DirectoryLock>;
}

export interface StartingPoint {
  readonly checkpoint: Checkpoint;
  /** Whether the job's directory already holds exactly this checkpoint. */
  readonly isStored?: boolean;
  readonly resumed?: Resumption;
  /** The job that this one takes over, and the lock on its directory. */
  readonly takeover?: { readonly jobId: string; readonly lock: DirectoryLock };
}

/** What `execution.state-recovery.path` names. */
interface Recovery {
  readonly path: string;
  readonly stored: StoredCheckpoint;
}

export async function findStartingPoint(context: StartContext): Promise<StartingPoint> {
  const { directory, job } = context;
  const path = job.program.config.getOption('execution.state-recovery.path');
  const recovery =
    path === undefined ? undefined : { path: absolutePath(path), stored: await readCheckpoint(path) };
  if (directory === undefined || !existsSync(fileIn(directory))) return startAnew(context, recovery);

  const stored = await readCheckpoint(directory);
  if (stored.kind === 'savepoint') {
    throw new CheckpointError(
      `${directory} is a savepoint, which checkpoints would overwrite. Give it as execution.state-recovery.path instead.`,
    );
  }
  assertNotTakenOver(directory, stored);
  const changes = manifestChanges(job, stored.manifest, await context.describe());
  const recoversOther = recovery !== undefined && identityOf(recovery.stored) !== stored.origin;

  // A run that took no checkpoint published nothing, so any job may take its place. An unchanged service still
  // resumes, because its sources may have started at the latest records.
  const isOnlyCopy = stored.origin !== undefined && recovery === undefined;
  const keepsPositions = isService(job) && changes.length === 0 && !recoversOther;
  if (stored.id === 0 && !isOnlyCopy && !keepsPositions) {
    const start = await startAnew(context, recovery);
    const earlier = changes.length > 0 ? predecessorsIncluding(stored) : (stored.predecessors ?? []);
    const predecessors = [...earlier, ...(start.checkpoint.predecessors ?? [])];
    return { ...start, checkpoint: { ...start.checkpoint, jobId: stored.jobId, predecessors } };
  }

  const resumed = { from: directory, checkpointId: stored.id, changes };
  if (recovery !== undefined && identityOf(recovery.stored) === identityOf(stored))
    return {
      checkpoint: { ...(await continueAsNewJob(context, stored)), origin: identityOf(stored) },
      resumed,
    };
  if (recoversOther) {
    throw new CheckpointError(
      `The checkpoint in ${directory} is from a run that did not start from ${path}. ` +
        'Choose an empty checkpoint directory, or leave out execution.state-recovery.path to resume that run.',
    );
  }
  const manifest = await context.describe();
  assertResumable(job, manifest, stored, directory);
  checkMaxParallelism(job, stored);
  if (changes.length === 0) return { checkpoint: stored, isStored: true, resumed };
  assertChangedOperatorsHaveUids(job, manifest, stored, directory);
  return { checkpoint: await continueAsNewJob(context, stored), resumed };
}

async function startAnew(context: StartContext, recovery: Recovery | undefined): Promise<StartingPoint> {
  if (recovery === undefined) return { checkpoint: await createFirstCheckpoint(context) };
  const { path, stored } = recovery;
  const directory = statSync(path).isDirectory() ? path : dirname(path);
  const isOwn =
    context.directory !== undefined && realpathSync(directory) === realpathSync(context.directory);
  const isLive = stored.kind === 'checkpoint' && (path === directory || path === fileIn(directory));
  if (isLive && !isOwn) return takeOver(context, directory);
  return {
    checkpoint: await createFirstCheckpoint(context, stored),
    resumed: { from: path, checkpointId: stored.id, changes: [] },
  };
}

async function takeOver(context: StartContext, directory: string): Promise<StartingPoint> {
  const lock = await context.lock(directory);
  // The other job may have taken more checkpoints while this one waited for the lock.
  const stored = await readCheckpoint(directory);
  assertNotTakenOver(directory, stored, context.directory);
  return {
    checkpoint: { ...(await continueAsNewJob(context, stored)), origin: identityOf(stored), counters: [] },
    resumed: { from: directory, checkpointId: stored.id, changes: [] },
    takeover: { jobId: stored.jobId, lock },
  };
}

/** Continues a job under a new id. The new job must discard the output that the old job left uncommitted. */
async function continueAsNewJob(context: StartContext, stored: StoredCheckpoint): Promise<Checkpoint> {
  const { id, origin, counters, unread } = stored;
  const first = await createFirstCheckpoint(context, stored);
  return { ...first, id, origin, counters, unread, predecessors: predecessorsIncluding(stored) };
}

function predecessorsIncluding({ jobId, manifest, predecessors = [] }: StoredCheckpoint): Predecessor[] {
  // Before version 0.3 a manifest did not say which operators are sinks.
  const sinkIds = manifest.graph
    .map((_operator, id) => id)
    .filter((id) => manifest.operators?.[id].isSink ?? true);
  return [...predecessors, { jobId, sinkIds }];
}

/** The checkpoint of a job that has read nothing, or nothing since the savepoint. */
export async function createFirstCheckpoint(
  { job, serializers, describe }: StartContext,
  savepoint?: StoredCheckpoint,
): Promise<Checkpoint> {
  if (savepoint !== undefined) checkMaxParallelism(job, savepoint);
  const operators = savepoint === undefined ? [] : claimStates(job, await describe(), savepoint, serializers);
  for (const node of job.graph.operators) {
    if (node.kind !== 'source' || operators.some(({ uid }) => uid === node.uid)) continue;
    const unkeyed = await initialSourceState(job, node, serializers);
    operators.push({ uid: node.uid, name: node.name, kind: node.kind, subtasks: [{ unkeyed }] });
  }
  return {
    kind: 'checkpoint',
    jobId: randomId(),
    jobName: job.name,
    id: 0,
    time: Date.now(),
    origin: savepoint && identityOf(savepoint),
    maxParallelism: (savepoint ?? job.graph).maxParallelism,
    counters: [],
    operators,
  };
}
