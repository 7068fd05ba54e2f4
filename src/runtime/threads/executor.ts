import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { readCheckpoint } from '../checkpoints/checkpoint-file.js';
import type { StoredCheckpoint } from '../checkpoints/checkpoint.js';
import { widthOf } from '../job/graph.js';
import type { Job, RunningJob } from '../job/job.js';
import { isBatch } from '../job/program.js';
import { packJob } from '../job/shipping.js';
import { Attempt } from '../local/attempt.js';
import { LocalJob } from '../local/local-job.js';
import { prepare, withIterablesClasses } from '../local/prepare.js';
import { ThreadHandle } from './thread-handle.js';
import { Thread } from './thread.js';

export async function executeOnThreads(job: Job): Promise<RunningJob> {
  return new LocalJob(...(await prepareThreads(await withIterablesClasses(job))));
}

/**
 * Rejects, with the error that a run would give, unless the job can restore the savepoint. It opens and closes the
 * job's functions, since they declare its state; sources and sinks are not touched.
 */
export async function checkSavepoint(job: Job, path: string): Promise<void> {
  // Batch mode leaves the job's own checkpoint directory alone.
  const config = job.program.config.clone().setExecutionMode('BATCH');
  const trial = { ...job, program: { ...job.program, config } };
  const [context, store] = await prepareThreads(trial, await readCheckpoint(path));
  const attempt = new Attempt(context);
  try {
    await attempt.deploy(store.latest, 0);
  } finally {
    await attempt.stop();
  }
}

async function prepareThreads(job: Job, savepoint?: StoredCheckpoint): ReturnType<typeof prepare> {
  // The threads boot while the job is being packed.
  const booting = Array.from({ length: widthOf(job.graph) }, () => new Thread());
  let isWanted = false;
  try {
    const packed = await packJob(job);
    const [context, store] = await prepare(
      job,
      packed,
      () => connectAll(job).map((peers) => new ThreadHandle(booting.pop() ?? new Thread(), packed, peers)),
      savepoint,
    );
    isWanted = store.latest.kind !== 'finished';
    return [context, store];
  } finally {
    if (!isWanted) await Promise.all(booting.map((thread) => thread.terminate()));
  }
}

/** For each worker, its ports to the others. */
function connectAll(job: Job): (MessagePort | undefined)[][] {
  const peers = Array.from({ length: widthOf(job.graph) }, (): (MessagePort | undefined)[] => []);
  if (isBatch(job) || job.graph.edges.every((edge) => edge.partitioning === 'forward')) return peers;
  for (let first = 0; first < peers.length; first++) {
    for (let second = 0; second < first; second++) {
      ({ port1: peers[first][second], port2: peers[second][first] } = new MessageChannel());
    }
  }
  return peers;
}
