// Finds the batches in a sequence of chunks, wherever the chunks were cut.
import { describeValue, DeserializationError } from '../errors.js';
import { DataOutput } from '../io/data-output.js';
import { isBytes } from '../platform/realm.js';
import { BATCH, BATCH_PREFIX_BYTES, BATCH_V1, batchLength } from './frames.js';
import { iterableOf, STREAM_SOURCE, type StreamSource } from './stream-source.js';

/**
 * Yields the result of `decodeBatch` for each batch. The bytes that `decodeBatch` receives are valid only during the
 * call.
 */
export async function* decodeBatches<Decoded>(
  source: StreamSource<Uint8Array> | Uint8Array,
  decodeBatch: (batch: Uint8Array) => Decoded,
): AsyncGenerator<Decoded, void> {
  const chunks = iterableOf(isBytes(source) ? [source] : source);
  if (chunks === undefined) throw wrongSource(STREAM_SOURCE, source);
  // It grows as bytes arrive, and not by the length that a batch claims.
  const batch = new DataOutput();
  let wanted = BATCH_PREFIX_BYTES;
  let offset = 0;
  for await (const chunk of chunks) {
    if (!isBytes(chunk)) throw wrongSource('chunks that are each a Uint8Array', chunk);
    for (let taken = 0; taken < chunk.length;) {
      const piece = chunk.subarray(taken, taken + wanted - batch.length);
      taken += piece.length;
      batch.writeBytes(piece);
      const bytes = batch.toBytes();
      if (bytes[0] !== BATCH) throw atOffset(notABatch(bytes[0]), offset);
      if (bytes.length < wanted) break;
      if (wanted === BATCH_PREFIX_BYTES) wanted = readAt(offset, batchLength, bytes);
      else {
        yield readAt(offset, decodeBatch, bytes);
        offset += wanted;
        wanted = BATCH_PREFIX_BYTES;
        batch.clear();
      }
    }
  }
  if (batch.length > 0)
    throw Object.assign(atOffset(truncatedStreamError(batch.length), offset), { isTornEnd: true });
}

/** The values of each batch in turn. An async generator would take longer to yield a value than to decode it. */
export function valuesIn<T>(batches: AsyncGenerator<T[], void>): AsyncIterableIterator<T> {
  let values: T[] = [];
  let index = 0;
  let loading: Promise<IteratorResult<T>> | undefined;

  const load = async (): Promise<IteratorResult<T>> => {
    try {
      let batch = await batches.next();
      while (batch.value?.length === 0) batch = await batches.next();
      if (batch.done) return batch;
      [values, index] = [batch.value, 1];
      return { value: values[0], done: false };
    } finally {
      loading = undefined;
    }
  };
  const next = (): Promise<IteratorResult<T>> => {
    if (loading !== undefined) return loading.then(next, next);
    if (index < values.length) return Promise.resolve({ value: values[index++], done: false });
    return (loading = load());
  };
  return {
    next,
    async return() {
      await batches.return();
      values = [];
      return { value: undefined, done: true };
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

function readAt<Result>(offset: number, read: (bytes: Uint8Array) => Result, bytes: Uint8Array): Result {
  try {
    return read(bytes);
  } catch (error) {
    throw error instanceof DeserializationError ? atOffset(error, offset) : error;
  }
}

function atOffset(error: DeserializationError, offset: number): DeserializationError {
  const { problem, path, fingerprint, cause } = error;
  const received = `${problem.received} (at offset ${offset} of the stream)`;
  const located = new DeserializationError({ ...problem, received }, path, '', cause ? { cause } : {});
  return Object.assign(located, { offset }, fingerprint && { fingerprint });
}

function notABatch(byte: number): DeserializationError {
  const remedy =
    byte === BATCH_V1
      ? 'A batch from before drey 0.3.0 has no length. Read it with decodeAll.'
      : 'The stream is damaged, or was not written by encodeStream or encodeAll.';
  return new DeserializationError({ expected: 'a batch', received: `the byte ${byte}`, remedy }, 'stream');
}

function truncatedStreamError(length: number): DeserializationError {
  const remedy = 'Its writer stopped early. Before you append to such a file, truncate it at that offset.';
  return new DeserializationError(
    { expected: 'a whole batch', received: `one that ends after ${length} bytes`, remedy },
    'stream',
  );
}

function wrongSource(expected: string, value: unknown): DeserializationError {
  const received = typeof value === 'string' ? 'a string' : describeValue(value);
  const remedy = 'Pass a stream of bytes that has no text encoding, such as createReadStream(path).';
  return new DeserializationError({ expected, received, remedy }, 'source');
}
