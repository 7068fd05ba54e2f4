// Node has no file locks. Each contender adds a file that names it and then looks for others, so two can never both
// win, and the file of a process that was killed is recognised as stale.
import { readFileSync } from 'node:fs';
import { mkdir, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { CheckpointError, messageOf } from '../api/job-error.js';
import { digest, randomId } from '../support/digest.js';

const LOCK_NAME = /^\.lock-(?<host>\w+)-(?<pid>\d+)-(?<started>\w+)-\w+$/;
const HEARTBEAT_MILLIS = 5_000;
const SILENCE_OF_A_DEAD_HOST = 60_000;

/** Creates the directory if need be, and gives the function that unlocks it. */
export async function lockDirectory(directory: string): Promise<() => Promise<void>> {
  const name = `.lock-${thisHost()}-${process.pid}-${startOf(process.pid)}-${randomId()}`;
  const path = join(directory, name);
  try {
    await mkdir(directory, { recursive: true });
    await writeFile(path, '');
    for (const other of await readdir(directory)) if (other !== name) await removeIfStale(directory, other);
  } catch (cause) {
    await rm(path, { force: true }).catch(() => {});
    if (cause instanceof CheckpointError) throw cause;
    throw new CheckpointError(`Cannot use ${directory} for checkpoints: ${messageOf(cause)}.`, { cause });
  }
  const heartbeat = setInterval(
    () => utimes(path, new Date(), new Date()).catch(() => {}),
    HEARTBEAT_MILLIS,
  ).unref();
  return () => {
    clearInterval(heartbeat);
    return rm(path, { force: true });
  };
}

async function removeIfStale(directory: string, name: string): Promise<void> {
  const holder = LOCK_NAME.exec(name)?.groups;
  if (holder === undefined) return;
  const path = join(directory, name);
  const isLocal = holder.host === thisHost();
  if (isLocal ? startOf(Number(holder.pid)) === holder.started : await hasHeartbeat(path)) {
    throw new CheckpointError(
      `The checkpoint directory ${directory} is in use by process ${holder.pid}${isLocal ? '' : ' on another host'}. ` +
        'Wait for that job to end, or give this one another execution.checkpointing.dir.',
    );
  }
  await rm(path, { force: true });
}

async function hasHeartbeat(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  return stats !== undefined && Date.now() - stats.mtimeMs < SILENCE_OF_A_DEAD_HOST;
}

function thisHost(): string {
  return digest([hostname()]);
}

/** Tells a process from an earlier one with the same id, where the system can. Undefined if there is none. */
function startOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') return process.kill(pid, 0) && 'running';
    const fields = readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)!.split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM' ? 'running' : undefined;
  }
}
