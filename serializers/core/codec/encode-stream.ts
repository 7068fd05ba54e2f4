// Cuts a sequence of values into batches. A stream is nothing but those batches, laid end to end.
import { describeValue, SerializationError } from '../errors.js';
import type { BatchWriter } from './batch-writer.js';
import { iterableOf, STREAM_SOURCE, type StreamSource } from './stream-source.js';

/** A batch is sent once it reaches either limit. A reader holds the values of one batch at a time. */
const FULL_BYTES = 64 * 1024;
const FULL_COUNT = 4096;

export async function* encodeStream(
  writer: BatchWriter,
  source: StreamSource<unknown>,
): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
  const values = iterableOf(source);
  if (values === undefined) {
    const remedy = 'Use encode for one value.';
    throw new SerializationError(
      { expected: STREAM_SOURCE, received: describeValue(source), remedy },
      'source',
    );
  }
  try {
    yield* Symbol.asyncIterator in values ? batchesWithTimer(writer, values) : fullBatches(writer, values);
  } catch (error) {
    // These values have already been taken from the source, so they would be lost if they were not sent.
    if (writer.count > 0) yield writer.finish();
    throw error;
  }
  if (writer.count > 0) yield writer.finish();
}

function isFull(writer: BatchWriter): boolean {
  return writer.size >= FULL_BYTES || writer.count >= FULL_COUNT;
}

function* fullBatches(writer: BatchWriter, values: Iterable<unknown>): Generator<Uint8Array<ArrayBuffer>> {
  for (const value of values) {
    writer.add(value);
    if (isFull(writer)) yield writer.finish();
  }
}

/**
 * Also sends a batch that is not full, at the first timer tick after its first value. The source is read while the
 * consumer works, but at most one batch ahead.
 */
async function* batchesWithTimer(
  writer: BatchWriter,
  values: AsyncIterable<unknown>,
): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  const iterator = values[Symbol.asyncIterator]();
  let isFilling = false;
  let isDue = false;
  let isOver = false;
  let failure: { error: unknown } | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let wake: (() => void) | undefined;

  const send = (): void => {
    isDue = true;
    wake?.();
  };
  const fill = async (): Promise<void> => {
    isFilling = true;
    try {
      while (!isFull(writer)) {
        const next = await iterator.next();
        if ((isOver ||= next.done === true)) break;
        writer.add(next.value);
        if (writer.count === 1) timer = setTimeout(send);
      }
    } catch (error) {
      failure = { error };
    }
    isFilling = false;
    send();
  };

  try {
    while (!isOver) {
      if (failure) throw failure.error;
      if (!isFilling && !isDue) void fill();
      if (!isDue) await new Promise<void>((resolve) => (wake = resolve));
      isDue = false;
      clearTimeout(timer);
      if (writer.count > 0) yield writer.finish();
    }
  } finally {
    clearTimeout(timer);
    if (!isOver) {
      isOver = true;
      // An error in closing must not hide the one that ended the stream.
      const closing = Promise.resolve(iterator.return?.()).catch(() => undefined);
      // A generator that is waiting for its next value cannot close until that value arrives, which may never happen.
      if (!isFilling) await closing;
    }
  }
}
