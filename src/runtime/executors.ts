import type { Executor, Job, RunningJob } from './job/job.js';

/** By `execution.target`. Each is loaded on first use. */
const EXECUTORS: Record<'local' | 'remote', () => Promise<Executor>> = {
  local: async () => (await import('./threads/executor.js')).executeOnThreads,
  remote: async () => (await import('./flink/submit/executor.js')).executeOnCluster,
};

export async function execute(job: Job): Promise<RunningJob> {
  const executor = await EXECUTORS[job.program.config.getOption('execution.target')]();
  return executor(job);
}
