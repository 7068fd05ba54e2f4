// Signals and output errors of the process while local jobs run. However many jobs there are, each event has one listener.
import { constants } from 'node:os';
import { JobCancelledError, JobError } from '../api/job-error.js';
import type { RunningJob } from '../job/job.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** npm passes on the signal that the terminal has sent to both of us. */
const DUPLICATE_SIGNAL_MILLIS = 300;

const printing = new Set<(error: Error) => void>();
const drainable = new Map<RunningJob, Promise<unknown>>();

/**
 * Has `fail` called if standard output breaks before the job's end. Without a listener, that error would end the
 * process.
 */
export async function watchOutput<T>(fail: (error: Error) => void, run: () => Promise<T>): Promise<T> {
  if (printing.size === 0) process.stdout.on('error', onOutputError);
  printing.add(fail);
  try {
    return await run();
  } finally {
    printing.delete(fail);
    if (printing.size === 0) process.stdout.off('error', onOutputError);
  }
}

function onOutputError(cause: Error): void {
  for (const fail of printing)
    fail(
      new JobError(
        `The job cannot write to standard output, which was closed or is full: ${cause.message}.`,
        { cause },
      ),
    );
}

let ending: Promise<unknown> | undefined;

/**
 * Drains the job before SIGINT or SIGTERM ends the process, unless the program listens for the signal itself. The
 * result that it gives stays pending meanwhile, so that the program cannot end before its other jobs have drained.
 */
export function drainOnSignal<T>(job: RunningJob, result: Promise<T>): Promise<T> {
  for (const signal of SIGNALS) if (process.listenerCount(signal) === 0) process.on(signal, onSignal);
  drainable.set(job, result);
  return result.finally(() => {
    drainable.delete(job);
    if (drainable.size === 0) for (const signal of SIGNALS) process.off(signal, onSignal);
    return ending;
  });
}

function onSignal(signal: NodeJS.Signals): void {
  process.off(signal, onSignal);
  if (process.listenerCount(signal) > 0) return;
  const ignoreDuplicate = (): void => {};
  const stopIgnoring = (): void => void process.off(signal, ignoreDuplicate);
  process.on(signal, ignoreDuplicate);
  setTimeout(stopIgnoring, DUPLICATE_SIGNAL_MILLIS);

  const reason = new JobCancelledError(`The job was stopped by ${signal}.`);
  const drains = Array.from(drainable, ([job, result]) => {
    job.drain!(reason);
    return result.catch((error) => error === reason || console.error(error));
  });
  ending = Promise.all(drains).then(() => {
    stopIgnoring();
    process.kill(process.pid, signal);
    // The first process of a container is not ended by a signal that it does not handle.
    if (process.pid === 1) process.exit(128 + constants.signals[signal]);
  });
}
