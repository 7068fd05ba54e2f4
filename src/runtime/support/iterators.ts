export type AnyIterator<T> = Iterator<T> | AsyncIterator<T>;

export function iteratorOf<T>(iterable: Iterable<T> | AsyncIterable<T>): AnyIterator<T> {
  return Symbol.asyncIterator in iterable ? iterable[Symbol.asyncIterator]() : iterable[Symbol.iterator]();
}

/** Lets an iterator clean up. One that is waiting for input may never answer, so nothing waits for it. */
export function abandon(iterator: AnyIterator<unknown>): void {
  Promise.resolve()
    .then(() => iterator.return?.())
    .catch(() => {});
}
