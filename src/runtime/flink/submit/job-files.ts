import { serialize } from 'node:v8';
import { fingerprintOf } from '../../checkpoints/manifest.js';
import { initialSourceState } from '../../checkpoints/recovery.js';
import { encodeBatch } from '../../job/caller-batches.js';
import type { OperatorNode } from '../../job/graph.js';
import type { Job } from '../../job/job.js';
import type { Serializers } from '../../job/serializers.js';
import type { PackedJob } from '../../job/shipping.js';
import type { Source } from '../../source.js';
import {
  inputFileOf,
  JOB_FILE,
  type ShippedInput,
  type ShippedJob,
  type ShippedSource,
} from '../shipped-job.js';
import { hasCommitStage } from './plan.js';

/** The job's own files, by name. Sources of the caller's thread are read now, and their records go along. */
export async function jobFilesOf(
  job: Job,
  id: string,
  { bytes, serializers }: PackedJob,
): Promise<Record<string, Uint8Array>> {
  const { graph } = job;
  const files: Record<string, Uint8Array> = {};
  const sources = new Map<number, ShippedSource>();
  for (const [operator, source] of job.sources) {
    const node = graph.operators[operator];
    const input = source.onCallerThread ? await readAll(job, node, serializers) : undefined;
    if (input !== undefined) files[inputFileOf(operator)] = serialize(input);
    const asShipped =
      input === undefined ? job : { ...job, sources: new Map([[operator, indexSource(input)]]) };
    sources.set(operator, {
      fingerprint: await fingerprintOf(source),
      initialState: await initialSourceState(asShipped, node, serializers),
    });
  }
  const shipped: ShippedJob = { id, graph, program: bytes, sources, hasCommitStage: hasCommitStage(job) };
  return { ...files, [JOB_FILE]: serialize(shipped) };
}

async function readAll(job: Job, { id }: OperatorNode, serializers: Serializers): Promise<ShippedInput> {
  const source = job.sources.get(id)!;
  const context = { config: serializers.config, signal: new AbortController().signal };
  const input = [];
  for (const split of await source.createSplits(1)) {
    const batches = [];
    for await (const batch of source.read(split, undefined, context))
      batches.push({ ...encodeBatch(batch, job.program.operators[id], serializers), position: undefined });
    input.push(batches);
  }
  return input;
}

/** Stands in for a source whose splits are known on the cluster by their index. */
function indexSource(input: ShippedInput): Source<unknown> {
  return { bounded: true, createSplits: () => [...input.keys()], read: () => [] };
}
