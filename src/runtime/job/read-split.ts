import type { Source, SourceBatch, SourceContext } from '../api/source.js';
import { abandon, type AnyIterator, iteratorOf } from '../support/iterators.js';

/**
 * After the stop signal, a source that does not end by itself is read until it has been quiet this long, but for at
 * most `MAX_HANDOVER_MILLIS`.
 */
const QUIET_MILLIS = 200;
const MAX_HANDOVER_MILLIS = 2000;

/**
 * A source that cannot replay is not interrupted by the context's signal. It is read until it has yielded its buffered
 * records.
 */
export function readSplit(
  source: Source<unknown>,
  split: unknown,
  position: unknown,
  context: SourceContext,
): AnyIterator<SourceBatch<unknown>> {
  const batches = iteratorOf(source.read(split, position, context));
  return source.replayable === false && !source.endsAtSignal ? endingAt(context.signal, batches) : batches;
}

export function endingAt<T>(signal: AbortSignal, batches: AnyIterator<T>): AsyncIterableIterator<T> {
  const end = { done: true, value: undefined } as const;
  let deadline = Infinity;
  let hasGivenUp = false;
  let quiet: NodeJS.Timeout | undefined;
  let answer: ((next: IteratorResult<T>) => void) | undefined;
  const giveUp = (): void => {
    hasGivenUp = true;
    abandon(batches);
    answer?.(end);
  };
  const awaitQuiet = (): void => {
    deadline = Math.min(deadline, Date.now() + MAX_HANDOVER_MILLIS);
    if (answer !== undefined) quiet = setTimeout(giveUp, QUIET_MILLIS);
  };
  signal.addEventListener('abort', awaitQuiet);
  return {
    [Symbol.asyncIterator]() {
      return this;
    },
    next: () =>
      new Promise<IteratorResult<T>>((resolve, reject) => {
        answer = resolve;
        if (hasGivenUp || Date.now() > deadline) return giveUp();
        if (signal.aborted) awaitQuiet();
        Promise.resolve(batches.next()).then(resolve, (error) =>
          signal.aborted && error?.name === 'AbortError' ? resolve(end) : reject(error),
        );
      }).finally(() => {
        answer = undefined;
        clearTimeout(quiet);
      }),
    async return() {
      answer?.(end);
      if (!hasGivenUp) await batches.return?.();
      return end;
    },
  };
}
