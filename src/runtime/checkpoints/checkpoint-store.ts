import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { CheckpointError, messageOf } from '../api/job-error.js';
import { isService, type Job, type Resumption } from '../job/job.js';
import { isBatch } from '../job/program.js';
import type { JobCode } from '../job/shipping.js';
import { randomId } from '../support/digest.js';
import { absolutePath } from '../support/files.js';
import { fileIn, readCheckpoint, writeCheckpoint } from './checkpoint-file.js';
import {
  type Checkpoint,
  type Entries,
  identityOf,
  type Manifest,
  type StoredCheckpoint,
  type UnreadBatch,
} from './checkpoint.js';
import { DirectoryLock } from './directory-lock.js';
import { assertInputUnchanged, describeJob, fingerprintOf } from './manifest.js';
import {
  createFirstCheckpoint,
  findStartingPoint,
  type StartContext,
  type StartingPoint,
} from './starting-point.js';
import { recordTakeover } from './takeover.js';

/** How long a service waits for a running one to stop, as the old pod does during a rolling update. */
const HANDOVER_MILLIS = 15_000;

/** Where a local job starts from, and where its checkpoints go. */
export class CheckpointStore {
  /** What the next attempt restores. */
  latest!: Checkpoint;
  /** Absent when checkpoints are kept in memory only. */
  readonly directory: string | undefined;
  /** Present if the job starts from stored state. */
  resumed: Resumption | undefined;
  /** By operator id. Those of the caller's collections are costly, and taken only when something is stored. */
  private readonly fingerprints = new Map<number, Entries>();
  private manifest: Manifest | undefined;
  /** The lock on the job's own directory, and until `begin` the lock on a directory that it takes over. */
  private readonly locks = new Set<DirectoryLock>();
  private takeover: StartingPoint['takeover'];
  private isStored = false;

  private constructor(
    private readonly job: Job,
    private readonly packed: JobCode,
  ) {
    const directory = job.program.config.getOption('execution.checkpointing.dir');
    this.directory = directory === undefined || isBatch(job) ? undefined : absolutePath(directory);
  }

  /** Locks the checkpoint directory, and refuses stored state that does not fit the job. It stores nothing yet. */
  static async open(job: Job, packed: JobCode, savepoint?: StoredCheckpoint): Promise<CheckpointStore> {
    const store = new CheckpointStore(job, packed);
    try {
      if (store.directory !== undefined) await store.lock(store.directory);
      for (const [id, source] of job.sources) {
        if (!source.onCallerThread) store.fingerprints.set(id, await fingerprintOf(source));
      }
      const context: StartContext = {
        job,
        serializers: packed.serializers,
        directory: store.directory,
        describe: () => store.describe(),
        lock: (directory) => store.lock(directory),
      };
      const start: StartingPoint =
        savepoint === undefined
          ? await findStartingPoint(context)
          : { checkpoint: await createFirstCheckpoint(context, savepoint) };
      store.latest = start.checkpoint;
      store.isStored = start.isStored === true;
      store.resumed = start.resumed;
      store.takeover = start.takeover;
      return store;
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  /** Makes the next checkpoint the latest, durably if there is a directory. */
  async add(content: Pick<Checkpoint, 'kind' | 'operators' | 'counters' | 'unread'>): Promise<void> {
    await this.store({
      ...this.latest,
      ...content,
      id: this.latest.id + 1,
      time: Date.now(),
      predecessors: undefined,
    });
  }

  get unread(): readonly UnreadBatch[] {
    return this.latest.unread ?? [];
  }

  /**
   * Call it when the job has ended and the program has processed all its records. Another run may have used the
   * directory since.
   */
  async forgetUnread(): Promise<void> {
    if (this.directory === undefined || this.unread.length === 0 || !existsSync(fileIn(this.directory)))
      return;
    await this.lock(this.directory, 0);
    try {
      const stored = await readCheckpoint(this.directory);
      if (identityOf(stored) === identityOf(this.latest)) await this.store({ ...stored, unread: [] });
    } finally {
      await this.close();
    }
  }

  /**
   * Records the job's id and splits, and any takeover, before an attempt has any effect. The state has been restored
   * by then, so a release that cannot restore it leaves the directory as it was.
   */
  async begin(): Promise<void> {
    for (const lock of this.locks) lock.assertHeld();
    const { takeover } = this;
    if (takeover !== undefined) {
      recordTakeover(takeover.lock.directory, { jobId: takeover.jobId, successor: this.directory });
      this.takeover = undefined;
      await this.unlock(takeover.lock);
    }
    if (!this.isStored) await this.store(this.latest);
  }

  /** Makes a new directory for a savepoint, so that a bad place is refused before the job is disturbed. */
  async reserveSavepoint(parent: string): Promise<string> {
    const directory = join(
      absolutePath(parent),
      `savepoint-${this.latest.jobId.slice(0, 6)}-${randomId().slice(0, 12)}`,
    );
    await mkdir(directory, { recursive: true }).catch((cause) => {
      throw new CheckpointError(`Cannot write a savepoint to ${parent}: ${messageOf(cause)}.`, { cause });
    });
    return directory;
  }

  /** The latest checkpoint, which sinks have committed, as a savepoint. */
  async savepoint(): Promise<StoredCheckpoint> {
    const operators = this.latest.operators.filter(({ kind }) => kind !== 'sink');
    return {
      ...this.latest,
      kind: 'savepoint',
      operators,
      unread: undefined,
      predecessors: undefined,
      manifest: await this.describe(),
    };
  }

  async assertInputsUnchanged(): Promise<void> {
    for (const [id, source] of this.job.sources) {
      if (!source.onCallerThread) await assertInputUnchanged(source, this.fingerprints.get(id)!);
    }
  }

  async close(): Promise<void> {
    for (const lock of this.locks) await this.unlock(lock);
  }

  private async lock(
    directory: string,
    waitMillis = isService(this.job) ? HANDOVER_MILLIS : 0,
  ): Promise<DirectoryLock> {
    const lock = await DirectoryLock.acquire(directory, { waitMillis, signal: this.job.startSignal });
    this.locks.add(lock);
    return lock;
  }

  private unlock(lock: DirectoryLock): Promise<void> {
    this.locks.delete(lock);
    return lock.release();
  }

  private async store(checkpoint: Checkpoint): Promise<void> {
    if (this.directory !== undefined) {
      const manifest = await this.describe();
      for (const lock of this.locks) lock.assertHeld();
      await writeCheckpoint(this.directory, { ...checkpoint, manifest });
    }
    this.latest = checkpoint;
    this.isStored = true;
  }

  private async describe(): Promise<Manifest> {
    if (this.manifest !== undefined) return this.manifest;
    const inputs: [string, Entries][] = [];
    for (const [id, source] of this.job.sources) {
      if (source.replayable === false) continue;
      inputs.push([
        this.job.graph.operators[id].uid,
        this.fingerprints.get(id) ?? (await fingerprintOf(source)),
      ]);
    }
    return (this.manifest = { ...describeJob(this.job, this.packed), inputs });
  }
}
