import type { ConfigurationSource } from '../config/index.js';
import type { Executor, Job, RunningJob } from '../runtime/job/job.js';

/** Lets the layers above, such as the command line and the web view, take part in a program's jobs. */
export interface JobHooks {
  /** Applied to each new environment, before what its own code sets. */
  defaults: ConfigurationSource;
  /** Each is given a job and the rest of the way to run it. It may watch the job, change it, or not run it at all. */
  readonly interceptors: ((job: Job, next: Executor) => Promise<RunningJob>)[];
}

// A program may load another copy of drey than the command line that runs it.
const SHARED = Symbol.for('drey.jobHooks');

export const jobHooks: JobHooks = ((globalThis as { [SHARED]?: JobHooks })[SHARED] ??= {
  defaults: {},
  interceptors: [],
});

export function intercepted(execute: Executor): Executor {
  return jobHooks.interceptors.reduceRight<Executor>(
    (next, interceptor) => (job) => interceptor(job, next),
    execute,
  );
}
