// Loads the optional dependency @platformatic/kafka, and adds the functions that it needs and Node 20 lacks.
import type * as Client from '@platformatic/kafka';
import { once } from '../../../../serializers/core/index.js';
import { loadCompressor } from '../../../../serializers/formats/avro/index.js';
import { KafkaError } from '../kafka-error.js';

export type Library = typeof Client;

export const loadLibrary: () => Promise<Library> = /* @__PURE__ */ once(async () => {
  const library = await importLibrary();
  if (!('withResolvers' in Promise))
    Object.defineProperty(Promise, 'withResolvers', {
      value: withResolvers,
      writable: true,
      configurable: true,
    });
  const { zstd } = library.compressionsAlgorithms;
  if (!zstd.available) {
    const { compress, decompress } = await loadCompressor('zstandard');
    const onBuffers = (convert: typeof compress) => (data: Buffer | { buffer: Buffer }) =>
      asBuffer(convert(Buffer.isBuffer(data) ? data : data.buffer));
    Object.assign(zstd, {
      compressSync: onBuffers(compress),
      decompressSync: onBuffers(decompress),
      available: true,
    });
  }
  return library;
});

/** Bundlers let an import fail only inside a `try`, and the registry alone must bundle without the client. */
async function importLibrary(): Promise<Library> {
  try {
    return await import('@platformatic/kafka');
  } catch (error) {
    const [reason] = (error as Error).message.split('\n');
    throw new KafkaError(
      `Kafka: expected the package @platformatic/kafka, got none that loads (${reason}). Run npm install @platformatic/kafka; in a bundle, leave it external.`,
      false,
    );
  }
}

function withResolvers(this: PromiseConstructor): object {
  let settlers = {};
  const promise = new this((resolve, reject) => (settlers = { resolve, reject }));
  return { promise, ...settlers };
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
