import { isFlinkKey } from '../config/index.js';
import { type Executor, isService, type Job, JobError, type RunningJob } from '../runtime/index.js';
import { loadedChunks } from '../closures/index.js';

/** By `execution.target`. Each is loaded on first use. */
const EXECUTORS: Record<'local' | 'inline' | 'remote', () => Promise<Executor>> = {
  local: async () => (await import('../runtime/threads/executor.js')).executeOnThreads,
  inline: async () => (await import('../runtime/inline/executor.js')).executeInline,
  remote: async () => (await import('../flink/submit/executor.js')).executeOnCluster,
};

const RUN_INLINE = "Set execution.target to inline, to run the job on the caller's thread";

const warnedKeys = new Set<string>();

export async function execute(job: Job): Promise<RunningJob> {
  const { config } = job.program;
  const target = config.getOption('execution.target');
  assertSinksCanCommit(job);
  if (target !== 'remote') warnOfIgnoredKeys(config.getOtherOptions().keys());
  if (target !== 'inline') assertCanShipFunctions();
  const executor = await EXECUTORS[target]();
  return executor(job);
}

/** Sinks commit at checkpoints and at the job's end, and a service has no end. */
function assertSinksCanCommit(job: Job): void {
  const { graph, program, sources } = job;
  if (!isService(job) || program.config.hasOption('execution.checkpointing.interval')) return;
  const source = graph.operators.find(({ id }) => sources.get(id)?.bounded === false)!;
  const sink = graph.operators.find(({ id }) => {
    const { spec } = program.operators[id];
    return spec.kind === 'sink' && (spec.sink.needsCommit ?? spec.sink.commit !== undefined);
  });
  if (sink === undefined) return;
  throw new JobError(
    `The sink "${sink.name}" would never commit its output. It commits at each checkpoint and at the job's end, but ` +
      `the job takes no checkpoints and the source "${source.name}" never ends. Call env.enableCheckpointing('10 s').`,
  );
}

/** Warns about each key once in a process. */
function warnOfIgnoredKeys(keys: Iterable<string>): void {
  const ignored = [...keys].filter((key) => isFlinkKey(key) && !warnedKeys.has(key));
  for (const key of ignored) warnedKeys.add(key);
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
