// Node has no file locks. Each contender adds a file that names it and then looks for others, so two can never both
// win. The holder touches its file regularly, which tells other hosts that it is alive.
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { mkdir, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { CheckpointError, messageOf } from '../api/job-error.js';
import { digest, randomId } from '../support/digest.js';
import { pause } from '../support/waiting.js';

const LOCK_NAME = /^\.lock-(?<host>\w+)-(?<pid>\d+)-(?<started>\w+)-[\da-f]+(?:_(?<namespace>\d+))?$/;
const HEARTBEAT_MILLIS = 2_000;
/** A holder on another host that has not touched its file for this long is taken for dead. */
const STALE_MILLIS = 30_000;
const RETRY_MILLIS = 200;

export interface LockOptions {
  /** How long to wait for a holder that is alive. A dead holder's lock is always waited out. */
  readonly waitMillis?: number;
  /** Ends the wait, with the signal's reason as the error. */
  readonly signal?: AbortSignal;
}

interface Holder {
  readonly description: string;
  /** Absent for a process that this one can see, which needs no heartbeat to prove that it is alive. */
  readonly lastHeartbeat?: number;
}

/** The lock files of this process. A program that calls `process.exit` must not keep the next one waiting. */
const heldPaths = new Set<string>();

function removeHeldLocks(): void {
  for (const path of heldPaths) rmSync(path, { force: true });
}

/** One job's exclusive use of a checkpoint directory. */
export class DirectoryLock {
  private readonly heartbeat: NodeJS.Timeout;

  private constructor(
    readonly directory: string,
    private readonly path: string,
  ) {
    const touch = (): void => void utimes(path, new Date(), new Date()).catch(() => {});
    this.heartbeat = setInterval(touch, HEARTBEAT_MILLIS).unref();
    if (heldPaths.add(path).size === 1) process.on('exit', removeHeldLocks);
  }

  /** Creates the directory if it is missing. */
  static async acquire(directory: string, options: LockOptions = {}): Promise<DirectoryLock> {
    const { waitMillis = 0, signal = new AbortController().signal } = options;
    const name = `.lock-${thisHost()}-${process.pid}-${startTimeOf(process.pid)}-${randomId()}_${pidNamespace()}`;
    const deadline = Date.now() + waitMillis;
    let heartbeatAtDeadline: number | undefined;
    for (let tries = 0; ; tries++) {
      const holder = await tryToLock(directory, name);
      if (holder === undefined) return new DirectoryLock(directory, join(directory, name));
      const inUse = `The checkpoint directory ${directory} is in use by ${holder.description}.`;
      if (Date.now() >= deadline) {
        heartbeatAtDeadline ??= holder.lastHeartbeat;
        if (holder.lastHeartbeat === undefined || holder.lastHeartbeat !== heartbeatAtDeadline)
          throw new CheckpointError(`${inUse} Stop that job before you start this one.`);
      }
      if (tries === 0) console.warn(`${inUse} Waiting for that process to end or to fall silent.`);
      // Two contenders that saw each other must not try again at the same moment.
      await pause(RETRY_MILLIS * (1 + Math.random()), signal);
      signal.throwIfAborted();
    }
  }

  /** A process that was frozen for long enough has lost its lock, and must not disturb the new holder. */
  assertHeld(): void {
    if (existsSync(this.path)) return;
    throw new CheckpointError(
      `The job has lost its lock on the checkpoint directory ${this.directory}. Either the directory was emptied, ` +
        `or this process was silent for ${STALE_MILLIS / 1000} s and another one has taken its place.`,
    );
  }

  release(): Promise<void> {
    clearInterval(this.heartbeat);
    heldPaths.delete(this.path);
    if (heldPaths.size === 0) process.off('exit', removeHeldLocks);
    return rm(this.path, { force: true });
  }
}

/** Returns the process that holds the lock, or undefined if this one now does. */
async function tryToLock(directory: string, name: string): Promise<Holder | undefined> {
  const path = join(directory, name);
  try {
    await mkdir(directory, { recursive: true });
    await writeFile(path, '');
    for (const other of await readdir(directory)) {
      if (other === name || !LOCK_NAME.test(other)) continue;
      const holder = await findLiveHolder(directory, other);
      await rm(holder === undefined ? join(directory, other) : path, { force: true });
      if (holder !== undefined) return holder;
    }
    return undefined;
  } catch (cause) {
    await rm(path, { force: true }).catch(() => {});
    throw new CheckpointError(`Cannot use ${directory} for checkpoints: ${messageOf(cause)}.`, { cause });
  }
}

async function findLiveHolder(directory: string, name: string): Promise<Holder | undefined> {
  const { host, pid, started, namespace = pidNamespace() } = LOCK_NAME.exec(name)!.groups!;
  if (host === thisHost() && namespace === pidNamespace())
    return startTimeOf(Number(pid)) === started ? { description: `process ${pid}` } : undefined;
  const stats = await stat(join(directory, name)).catch(() => undefined);
  if (stats === undefined || Date.now() - stats.mtimeMs >= STALE_MILLIS) return undefined;
  return { description: `process ${pid} on another host`, lastHeartbeat: stats.mtimeMs };
}

function thisHost(): string {
  return digest([hostname()]);
}

/** Containers may share a host name, and yet not see each other's processes. */
function pidNamespace(): string {
  return String(statSync('/proc/self/ns/pid', { throwIfNoEntry: false })?.ino ?? 0);
}

/** Tells a process from an earlier one with the same id, where the system can. Undefined if there is no such process. */
function startTimeOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0) && 'running';
    const fields = readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)!.split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM' ? 'running' : undefined;
  }
}
