import { isFlinkKey } from '../config/index.js';
import { type Executor, type Job, JobError, type RunningJob } from '../runtime/index.js';
import { loadedChunks } from '../closures/index.js';

/** By `execution.target`. Each is loaded on first use. */
const EXECUTORS: Record<'local' | 'inline' | 'remote', () => Promise<Executor>> = {
  local: async () => (await import('../runtime/threads/executor.js')).executeOnThreads,
  inline: async () => (await import('../runtime/inline/executor.js')).executeInline,
  remote: async () => (await import('../flink/submit/executor.js')).executeOnCluster,
};

const RUN_INLINE = "Set execution.target to inline, to run the job on the caller's thread";

const namedKeys = new Set<string>();

export async function execute(job: Job): Promise<RunningJob> {
  const { config } = job.program;
  const target = config.getOption('execution.target');
  if (target !== 'remote') nameIgnoredKeys(config.getOtherOptions().keys());
  if (target !== 'inline') assertCanShipFunctions();
  const executor = await EXECUTORS[target]();
  return executor(job);
}

/** Each once in a process. */
function nameIgnoredKeys(keys: Iterable<string>): void {
  const ignored = [...keys].filter((key) => isFlinkKey(key) && !namedKeys.has(key));
  for (const key of ignored) namedKeys.add(key);
  if (ignored.length > 0)
    console.warn(
      `A local job ignores these keys, which only a Flink cluster acts on: ${ignored.join(', ')}.`,
    );
}

function assertCanShipFunctions(): void {
  const host = process.versions.bun ? 'Bun' : process.versions.deno ? 'Deno' : undefined;
  if (host !== undefined) {
    throw new JobError(
      `A job cannot run on workers under ${host}, as sending functions to them needs Node's inspector. ${RUN_INLINE}, or run the program with Node.`,
    );
  }
  if (new Set(loadedChunks().map(({ url }) => url)).size < 2) {
    throw new JobError(
      `A job cannot run on workers when drey is inside a bundle, as they start from drey's own files. ${RUN_INLINE}, or mark drey as external and install it beside the bundle.`,
    );
  }
}

/** Throws unless the job could restore the savepoint. */
export async function checkSavepoint(job: Job, path: string): Promise<void> {
  return (await import('../runtime/threads/executor.js')).checkSavepoint(job, path);
}
