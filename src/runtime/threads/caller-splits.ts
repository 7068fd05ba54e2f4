import { abandon, iteratorOf, type AnyIterator } from '../support/iterators.js';
import { encodeBatch, type EncodedBatch } from '../job/caller-batches.js';
import type { Job } from '../job/job.js';
import type { Serializers } from '../job/serializers.js';
import type { SourceBatch } from '../api/source.js';

/** The splits that one attempt reads on the caller's thread. */
export class CallerSplits {
  private readonly readers: { operator: number; batches: AnyIterator<SourceBatch<unknown>> }[] = [];
  private readonly stopping = new AbortController();

  constructor(
    private readonly job: Job,
    private readonly serializers: Serializers,
    private readonly fail: (error: unknown, operator: number) => void,
  ) {}

  open(operator: number, splitAndPosition: Uint8Array): number {
    const { config, plain } = this.serializers;
    const [split, position] = plain.decode(splitAndPosition) as [unknown, unknown];
    const batches = this.job.sources
      .get(operator)!
      .read(split, position, { config, signal: this.stopping.signal });
    return this.readers.push({ operator, batches: iteratorOf(batches) }) - 1;
  }

  async read(reader: number): Promise<EncodedBatch | undefined> {
    const { operator, batches } = this.readers[reader];
    try {
      const next = await batches.next();
      return next.done
        ? undefined
        : encodeBatch(next.value, this.job.program.operators[operator], this.serializers);
    } catch (error) {
      this.fail(error, operator);
      throw error;
    }
  }

  close(): void {
    this.stopping.abort();
    for (const { batches } of this.readers) abandon(batches);
  }
}
