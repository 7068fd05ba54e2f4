import {
  describeSavepoint,
  type Executor,
  type Job,
  JobCancelledError,
  messageOf,
  type RunningJob,
  unreplayableSource,
} from '../../runtime/index.js';
import { cancellationOf } from '../../stream/index.js';
import { endAsInterrupted, exit, exitCodeOf } from './exit.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** npx passes on the signal that the terminal has sent to both of us. */
const DUPLICATE_SIGNAL_MILLIS = 300;
/** How long the program has for its `finally` blocks once its jobs have stopped. */
const GRACE_MILLIS = 2000;

/** Stops a program's jobs on Ctrl-C, and says how to resume them. With no job running, signals act as usual. */
export class Interruption {
  private readonly active = new Map<Job, Promise<RunningJob>>();
  private readonly stopping = new AbortController();
  private signalledAt: number | undefined;
  private stopped: Promise<unknown> | undefined;

  get wasSignalled(): boolean {
    return this.signalledAt !== undefined;
  }

  async run(job: Job, next: Executor): Promise<RunningJob> {
    if (this.stopped !== undefined) throw cancellationOf(job.name);
    const startSignal = AbortSignal.any([
      this.stopping.signal,
      ...(job.startSignal ? [job.startSignal] : []),
    ]);
    const starting = next({ ...job, startSignal });
    this.watch(job, starting);
    const running = await starting;
    // A job that was stopped with a savepoint ends without an error, but the program must not treat it as complete.
    const result = running.result.finally(async () => {
      if (await this.stopped) throw cancellationOf(job.name);
    });
    return withResult(running, result);
  }

  private watch(job: Job, starting: Promise<RunningJob>): void {
    if (this.active.size === 0) for (const signal of SIGNALS) process.prependListener(signal, this.onSignal);
    this.active.set(job, starting);
    const forget = (): void => {
      this.active.delete(job);
      if (this.active.size === 0 && !this.wasSignalled)
        for (const signal of SIGNALS) process.off(signal, this.onSignal);
    };
    starting.then((running) => running.result).then(forget, forget);
  }

  private readonly onSignal = (signal: NodeJS.Signals): void => {
    if (this.signalledAt !== undefined) {
      if (Date.now() - this.signalledAt > DUPLICATE_SIGNAL_MILLIS) process.exit(exitCodeOf(signal));
      return;
    }
    this.signalledAt = Date.now();
    const programHasHandler = process.listenerCount(signal) > 1;
    if (programHasHandler) return;
    console.warn('Stopping. Press Ctrl-C again to quit at once.');
    endAsInterrupted(signal);
    this.stopping.abort(new JobCancelledError(`The job was stopped by ${signal} before it started.`));
    this.stopped = Promise.allSettled(Array.from(this.active, ([job, starting]) => stop(job, starting)));
    void this.stopped.then(() => setTimeout(exit, GRACE_MILLIS, exitCodeOf(signal)).unref());
  };
}

function withResult(running: RunningJob, result: RunningJob['result']): RunningJob {
  return new Proxy(running, { get: (target, key) => (key === 'result' ? result : Reflect.get(target, key)) });
}

async function stop(job: Job, starting: Promise<RunningJob>): Promise<void> {
  const running = await starting;
  const savepoint = await stopWithSavepoint(job, running);
  if (savepoint === undefined) (running.drain ?? running.cancel).call(running, cancellationOf(job.name));
  await running.result.catch((error) => {
    if (!(error instanceof JobCancelledError)) console.warn(messageOf(error));
  });
  console.warn(`The job "${job.name}" has stopped. ${await howToResume(job, savepoint)}`);
}

/** Only where the job has a place for savepoints. */
async function stopWithSavepoint({ program }: Job, running: RunningJob): Promise<string | undefined> {
  const directory = program.config.getOption('execution.checkpointing.savepoint-dir');
  if (directory === undefined) return undefined;
  return running.savepoint({ directory, then: 'stop' }).catch((error) => void console.warn(messageOf(error)));
}

async function howToResume(job: Job, savepoint: string | undefined): Promise<string> {
  if (savepoint !== undefined)
    return `To resume it, run the same command with --from-savepoint ${quoted(savepoint)}`;
  const directory = job.program.config.getOption('execution.checkpointing.dir');
  const stored =
    directory === undefined ? undefined : await describeSavepoint(directory).catch(() => undefined);
  return stored?.kind === 'checkpoint' && stored.id > 0 && unreplayableSource(job) === undefined
    ? `To resume it from checkpoint ${stored.id} in ${directory}, run the same command again.`
    : 'It has no checkpoint to resume from.';
}

function quoted(path: string): string {
  // Both cmd and PowerShell take double quotes, which no path on Windows holds.
  if (process.platform === 'win32') return /^[\w.\\/:+-]+$/.test(path) ? path : `"${path}"`;
  return /^[\w./:@+-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}
