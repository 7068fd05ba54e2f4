import { type TypeInformation, Types } from '../../types/index.js';
import { JobError } from '../api/job-error.js';
import type { Source, SourceBatch, SourceContext } from '../api/source.js';
import { abandon, type AnyIterator, iteratorOf } from '../support/iterators.js';
import { nextTurn } from '../support/waiting.js';

const BATCH_SIZE = 1024;
const MAX_BATCH_MILLIS = 5;

/** An iterable of the caller's. It is read only while a batch is wanted, so back-pressure reaches it. */
export class IterableSource<T> implements Source<T, null> {
  readonly name = 'iterable';
  readonly replayable = false;
  readonly onCallerThread = true;
  private wasRead = false;
  private opened: AnyIterator<T> | undefined;

  constructor(
    private readonly iterable: AsyncIterable<T> | Iterable<T>,
    readonly type: TypeInformation<T> | undefined,
    readonly bounded: boolean,
  ) {}

  /** The first value, if it comes without waiting for anything. It is still read afterwards. */
  async peek(): Promise<T[]> {
    if (this.wasRead) return [];
    const iterator = this.opened ?? iteratorOf(this.iterable);
    const first = Promise.resolve().then(() => iterator.next());
    this.opened = startingWith(first, iterator);
    const next = await Promise.race([first.catch(() => {}), nextTurn()]);
    return next === undefined || next.done ? [] : [next.value];
  }

  createSplits(): null[] {
    if (this.wasRead)
      throw new JobError('An earlier job has read this stream. Call fromAsyncIterable again for each job.');
    return [null];
  }

  async *read(
    _split: null,
    _position: unknown,
    { config, signal }: SourceContext,
  ): AsyncIterable<SourceBatch<T>> {
    this.wasRead = true;
    const serializer = (this.type ?? Types.GENERIC<T>()).createSerializer(config);
    // Inline, the order of a run follows the batches, so those must not follow the clock.
    const longestMillis = config.getOption('execution.target') === 'inline' ? Infinity : MAX_BATCH_MILLIS;
    // The iterable may go on to change what it has yielded.
    const batcher = new Batcher(
      this.opened ?? iteratorOf(this.iterable),
      (value) => serializer.copy(value),
      longestMillis,
    );
    if (signal.aborted) batcher.stop();
    signal.addEventListener('abort', () => batcher.stop());
    for (let records = await batcher.take(); records.length > 0; records = await batcher.take())
      yield { records };
  }
}

function startingWith<T>(first: Promise<IteratorResult<T>>, rest: AnyIterator<T>): AsyncIterator<T> {
  const unread = [first];
  return {
    next: () => unread.pop() ?? Promise.resolve(rest.next()),
    return: async () => (await rest.return?.()) ?? { done: true, value: undefined },
  };
}

/** Gathers what an iterable gives at once into batches, without making a lone value wait for others. */
class Batcher<T> {
  private readonly values: T[] = [];
  private state: 'resting' | 'pulling' | 'done' = 'resting';
  private failure: { error: unknown } | undefined;
  private notify = (): void => {};

  constructor(
    private readonly iterator: AnyIterator<T>,
    private readonly keep: (value: T) => T,
    private readonly longestMillis: number,
  ) {}

  /** Gives no values only at the end. */
  async take(): Promise<T[]> {
    while (this.values.length === 0 && this.state !== 'done') {
      await new Promise<void>((resolve) => {
        this.notify = resolve;
        if (this.state === 'resting') void this.pull();
      });
    }
    if (this.values.length === 0 && this.failure !== undefined) throw this.failure.error;
    return this.values.splice(0);
  }

  stop(): void {
    if (this.state === 'done' && this.failure === undefined) return;
    this.state = 'done';
    abandon(this.iterator);
    this.notify();
  }

  private async pull(): Promise<void> {
    this.state = 'pulling';
    const deadline = performance.now() + this.longestMillis;
    try {
      do {
        const next = await this.iterator.next();
        if (next.done) this.state = 'done';
        // The event loop turns only when the iterable has to wait: then what has come so far is a batch.
        else if (this.values.push(this.keep(next.value)) === 1) void nextTurn().then(() => this.notify());
      } while (this.state === 'pulling' && this.values.length < BATCH_SIZE && performance.now() < deadline);
      if (this.state === 'pulling') this.state = 'resting';
    } catch (error) {
      this.failure = { error };
      this.state = 'done';
    }
    this.notify();
  }
}
