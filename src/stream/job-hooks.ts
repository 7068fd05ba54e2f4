import type { ConfigurationSource } from '../config/index.js';
import type { Executor, Job, RunningJob } from '../runtime/index.js';

/** Lets the layers above, such as the command line and the web view, take part in a program's jobs. */
export interface JobHooks {
  /** Applied to each new environment, before what its own code sets. */
  defaults: ConfigurationSource;
  /** Each is given a job and the rest of the way to run it. It may watch the job, change it, or not run it at all. */
  readonly interceptors: ((job: Job, next: Executor) => Promise<RunningJob>)[];
}

export const jobHooks: JobHooks = { defaults: {}, interceptors: [] };

export function hasWebView({ program: { config } }: Job): boolean {
  return config.getOption('drey.web.enabled') && config.getOption('execution.target') !== 'remote';
}

function servesMetrics({ program: { config } }: Job): boolean {
  return config.hasOption('drey.metrics.address') && config.getOption('execution.target') !== 'remote';
}

export function intercepted(execute: Executor): Executor {
  return jobHooks.interceptors.reduceRight<Executor>(
    (next, interceptor) => (job) => interceptor(job, next),
    async (job) => {
      if (!hasWebView(job) && !servesMetrics(job)) return execute(job);
      // eslint-disable-next-line drey/layers -- An option turns the view on, and installing it from above would be a side effect.
      const { runInView } = await import('../tools/web/server.js');
      return runInView(job, execute);
    },
  );
}
