import { fstatSync, type Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { UnreadableInput } from './bad-record.js';
import type { InputFile } from './format.js';

export const STANDARD_INPUT = '-';

/**
 * Chunks are small, so that their records are garbage-collected early. Reads are larger, because each read involves
 * another thread.
 */
export const CHUNK_BYTES = 64 * 1024;
const READ_BYTES = 8 * CHUNK_BYTES;

type Chunks = AsyncIterable<Buffer>;

/** The file's content from `start` up to `end`: decompressed, and as UTF-8 if it has another encoding. */
export async function* readBytes(file: InputFile, start: number, end = Infinity): AsyncGenerator<Buffer> {
  if (start >= end) return;
  if (file.seekable) {
    yield* readFile(file, { start, end: end - 1 });
  } else {
    const content = decompress(file.path === STANDARD_INPUT ? process.stdin : readFile(file));
    yield* skip(file.encoding === undefined ? content : toUtf8(content, file.encoding), start);
  }
}

export function versionOf({ size, mtime }: Stats): string {
  return `${size} bytes, modified ${mtime.toISOString()}`;
}

/** Hands out only bytes that were read while the file was still the one that was listed. */
async function* readFile({ path, version }: InputFile, range?: { start: number; end: number }): Chunks {
  const handle = await open(path);
  const assertUnchanged = (): void => {
    const now = versionOf(fstatSync(handle.fd));
    if (version === undefined || now === version) return;
    throw new UnreadableInput(
      `the file changed while it was read, from (${version}) to (${now}). Read a copy, or write it under a name that starts with a dot and then rename it.`,
    );
  };
  try {
    for await (const bytes of handle.createReadStream({
      ...range,
      highWaterMark: READ_BYTES,
      autoClose: false,
    })) {
      assertUnchanged();
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
    }
    assertUnchanged();
  } finally {
    await handle.close();
  }
}

export function isGzip(start: Uint8Array): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}

async function* decompress(stream: Chunks): Chunks {
  const iterator = stream[Symbol.asyncIterator]();
  try {
    const first = await iterator.next();
    if (first.done) return;
    const chunks = (async function* () {
      yield first.value;
      yield* { [Symbol.asyncIterator]: () => iterator };
    })();
    yield* isGzip(first.value) ? gunzip(chunks) : chunks;
  } finally {
    await iterator.return?.();
  }
}

async function* gunzip(chunks: Chunks): Chunks {
  const { createGunzip } = process.getBuiltinModule('node:zlib');
  try {
    // A failure destroys the last stream, which throws it here.
    yield* pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_')) throw error;
    throw new UnreadableInput(`the gzip data is damaged or cut short (${message}). Get the file again.`);
  }
}

async function* toUtf8(chunks: Chunks, encoding: string): Chunks {
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    yield Buffer.from(decoder.decode());
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_ENCODING_INVALID_ENCODED_DATA') throw error;
    throw new UnreadableInput(`expected ${encoding} text, got other bytes. Correct the encoding option.`);
  }
}

async function* skip(chunks: Chunks, count: number): Chunks {
  for await (const chunk of chunks) {
    if (count < chunk.length) yield chunk.subarray(Math.max(count, 0));
    count -= chunk.length;
  }
}
