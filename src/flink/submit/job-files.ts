import { serialize } from 'node:v8';
import {
  encodeBatch,
  fingerprintOf,
  initialSourceState,
  type Job,
  type PackedJob,
  type Serializers,
  type Source,
} from '../../runtime/index.js';
import {
  inputFileOf,
  JOB_FILE,
  type ShippedInput,
  type ShippedJob,
  type ShippedSource,
} from '../shipped-job.js';
import { hasCommitStage } from './plan.js';

/** The job's own files, by name. Sources that run on the caller's thread are read now, and their records are included. */
export async function jobFilesOf(
  job: Job,
  id: string,
  { bytes, serializers }: PackedJob,
): Promise<Record<string, Uint8Array>> {
  const { graph } = job;
  const files: Record<string, Uint8Array> = {};
  const sources = new Map<number, ShippedSource>();
  for (const [operator, source] of job.sources) {
    const keep = (input: ShippedInput): void => void (files[inputFileOf(operator)] = serialize(input));
    const standIn = source.onCallerThread ? readingAhead(job, operator, serializers, keep) : source;
    const withStandIn = { ...job, sources: new Map([...job.sources, [operator, standIn]]) };
    sources.set(operator, {
      fingerprint: await fingerprintOf(source),
      initialState: await initialSourceState(withStandIn, graph.operators[operator], serializers),
    });
  }
  const shipped: ShippedJob = { id, graph, program: bytes, sources, hasCommitStage: hasCommitStage(job) };
  return { ...files, [JOB_FILE]: serialize(shipped) };
}

/** Stands in for a source: it reads each split as soon as it is made, and gives the split's index in its place. */
function readingAhead(
  job: Job,
  operator: number,
  serializers: Serializers,
  onInput: (input: ShippedInput) => void,
): Source<unknown> {
  const source = job.sources.get(operator)!;
  const context = { config: serializers.config, signal: new AbortController().signal };
  const program = job.program.operators[operator];
  return {
    bounded: true,
    read: () => [],
    async createSplits(parallelism, hints) {
      const input = [];
      for (const split of await source.createSplits(parallelism, hints)) {
        const batches = [];
        for await (const batch of source.read(split, undefined, context))
          batches.push({ ...encodeBatch(batch, program, serializers), position: undefined });
        input.push(batches);
      }
      onInput(input);
      return [...input.keys()];
    },
  };
}
