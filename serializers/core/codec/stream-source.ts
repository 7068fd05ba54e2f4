/** The part of a web `ReadableStream` that drey uses. In some browsers, such a stream is not iterable. */
export interface WebStream<Item> {
  /** Locks the stream to one reader. */
  getReader(): {
    /** Resolves to the next item. */
    read(): Promise<{ done: false; value: Item } | { done: true }>;
    /** Tells the stream that no more items are wanted. */
    cancel(): Promise<void>;
  };
}

/** What `encodeStream` and `decodeStream` read: an array, a generator, a Node stream or a web stream. */
export type StreamSource<Item> = Iterable<Item> | AsyncIterable<Item> | WebStream<Item>;

export const STREAM_SOURCE = 'an iterable, an async iterable or a web stream';

/** Returns undefined if the argument is neither an iterable nor a web stream. */
export function iterableOf<Item>(
  source: StreamSource<Item>,
): Iterable<Item> | AsyncIterable<Item> | undefined {
  if (typeof source !== 'object' || source === null) return undefined;
  if (!('getReader' in source))
    return Symbol.asyncIterator in source || Symbol.iterator in source ? source : undefined;
  const reader = source.getReader();
  const iterator = { next: () => reader.read(), return: () => reader.cancel().then(() => ({ done: true })) };
  return { [Symbol.asyncIterator]: () => iterator as AsyncIterator<Item> };
}
