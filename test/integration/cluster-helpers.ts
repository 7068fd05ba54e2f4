import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { StreamExecutionEnvironment } from 'drey';
import { LocalCluster } from '../../scripts/local-cluster.js';

/** A JobManager and two TaskManagers, for one file's tests. */
export class TestCluster extends LocalCluster {
  port = 0;

  constructor(test) {
    super(mkdtempSync(join(tmpdir(), 'drey-cluster-')));
    test.before(async () => {
      execFileSync(process.execPath, ['--import=tsx', 'scripts/build-bridge.ts'], { stdio: 'inherit' });
      this.port = await this.start({ taskManagers: 2, slots: 2 });
    });
    test.afterEach.always(() => this.cancelJobs());
    test.after.always(async () => {
      await this.stop();
      rmSync(this.directory, { recursive: true, force: true });
    });
    // AVA ends a file that has timed out without running its hooks.
    process.on('exit', () => void this.stop());
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
  }

  environment(parallelism = 2, configuration = {}) {
    return StreamExecutionEnvironment.createRemoteEnvironment(
      '127.0.0.1',
      this.port,
      configuration,
    ).setParallelism(parallelism);
  }

  async rest(path, method = 'GET') {
    return (await fetch(`http://127.0.0.1:${this.port}${path}`, { method })).json();
  }

  /** What jobs have printed. */
  output() {
    return this.log('taskmanager-1.out') + this.log('taskmanager-2.out');
  }

  /** The Node processes that this cluster has started, whether or not their TaskManager is still there. */
  nodeProcesses() {
    return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
      .split('\n')
      .filter((line) => line.includes(this.directory) && line.includes('flink-task.js'))
      .map((line) => line.trim().split(/\s+/, 2).map(Number))
      .map(([pid, parent]) => ({ pid, parent }));
  }

  /** Resolves when the job has completed a checkpoint that began after the call. */
  async nextCheckpoint(jobId) {
    const since = Date.now();
    await until(
      async () =>
        (await this.rest(`/jobs/${jobId}/checkpoints`)).latest?.completed?.trigger_timestamp > since,
    );
  }

  private async cancelJobs() {
    for (const { id, status } of (await this.rest('/jobs')).jobs)
      if (!['FINISHED', 'FAILED', 'CANCELED'].includes(status))
        await this.rest(`/jobs/${id}?mode=cancel`, 'PATCH');
  }
}

export async function until(condition, millis = 90_000) {
  const deadline = Date.now() + millis;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Still waiting for ${condition}`);
    await sleep(100);
  }
}

/** The records in a folder's committed JSON Lines files. */
export function committedIn(folder) {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.startsWith('part-'))
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').trimEnd().split('\n'))
    .map((line) => JSON.parse(line));
}

/** Counts from 1 in two splits, at a steady pace. It holds back the last records until the gate's file exists. */
export function gatedNumbers(last, gate) {
  return {
    name: 'numbers',
    bounded: true,
    createSplits: () => [1, 2],
    async *read(first, position = first, { signal }) {
      while (position <= last) {
        const records = Array.from({ length: 10 }, (_, index) => position + 2 * index).filter(
          (n) => n <= last,
        );
        position += 20;
        while (position > 0.9 * last && !existsSync(gate)) await sleep(20, undefined, { signal });
        await sleep(10);
        yield { records, position };
      }
    },
  };
}
