import { JobError } from './job-error.js';
import type { Executor, Job, RunningJob } from './job/job.js';

/** By `execution.target`. Each is loaded on first use. */
const EXECUTORS: Record<'local' | 'remote', () => Promise<Executor>> = {
  local: async () => (await import('./threads/executor.js')).executeOnThreads,
  remote: () => Promise.reject(new JobError('This build cannot run jobs on a cluster.')),
};

export async function execute(job: Job): Promise<RunningJob> {
  const executor = await EXECUTORS[job.program.config.getOption('execution.target')]();
  return executor(job);
}
