// A checkpoint as one file: a preamble, a JSON header, the byte arrays that the header refers to, and a checksum.
import { open, rename, rm, stat, writeFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { CheckpointError, messageOf } from '../api/job-error.js';
import { createChecksum } from '../support/digest.js';
import { absolutePath, syncFolder } from '../support/files.js';
import type { StoredCheckpoint } from './checkpoint.js';

const FILE_NAME = 'checkpoint.drey';
const MAGIC = 'DREYCHKP';
const VERSION = 1;
const PREAMBLE_SIZE = 16;
const CHECKSUM_SIZE = 32;

export function fileIn(directory: string): string {
  return join(directory, FILE_NAME);
}

/** Replaces the directory's checkpoint. After a crash at any moment it holds the old one or the new one, whole. */
export async function writeCheckpoint(directory: string, checkpoint: StoredCheckpoint): Promise<void> {
  const unfinished = join(directory, `.${FILE_NAME}`);
  try {
    await withFile(unfinished, 'w', async (file) => {
      await writeFile(file, encodeCheckpoint(checkpoint));
      await file.sync();
    });
    await rename(unfinished, fileIn(directory));
    syncFolder(directory);
  } catch (cause) {
    await rm(unfinished, { force: true }).catch(() => {});
    throw new CheckpointError(
      `Cannot write a ${checkpoint.kind === 'savepoint' ? 'savepoint' : 'checkpoint'} to ${directory}: ${messageOf(cause)}. ` +
        'Free some space or fix the permissions; an earlier checkpoint is still whole.',
      { cause },
    );
  }
}

function* encodeCheckpoint(checkpoint: StoredCheckpoint): Iterable<Uint8Array> {
  const arrays: Uint8Array[] = [];
  const header = Buffer.from(
    JSON.stringify(checkpoint, function (this: Record<string, unknown>, key, value: unknown) {
      // `value` has been through toJSON, which spells out a Buffer.
      const original = this[key];
      if (!(original instanceof Uint8Array)) return value;
      arrays.push(original);
      return { byteLength: original.length };
    }),
  );
  const preamble = Buffer.alloc(PREAMBLE_SIZE, MAGIC);
  preamble.writeUInt32BE(VERSION, 8);
  preamble.writeUInt32BE(header.length, 12);
  const checksum = createChecksum();
  for (const part of [preamble, header, ...arrays]) {
    checksum.update(part);
    yield part;
  }
  yield checksum.digest();
}

/** Reads a savepoint, or the latest checkpoint, from its directory or its file. */
export async function readCheckpoint(location: string): Promise<StoredCheckpoint> {
  const path = absolutePath(location);
  try {
    const file = (await stat(path)).isDirectory() ? fileIn(path) : path;
    return await withFile(file, 'r', (handle) => parse(handle, file));
  } catch (cause) {
    if (cause instanceof CheckpointError) throw cause;
    throw new CheckpointError(`Cannot read a checkpoint or savepoint at ${path}: ${messageOf(cause)}.`, {
      cause,
    });
  }
}

async function parse(file: FileHandle, path: string): Promise<StoredCheckpoint> {
  const damaged = (finding: string): CheckpointError =>
    new CheckpointError(
      `The checkpoint ${path} is damaged: ${finding}. Put a copy back, or remove it to start the job from the beginning.`,
    );
  const checksum = createChecksum();
  let unread = (await file.stat()).size;
  const allocate = (length: number): Buffer => {
    if (!Number.isInteger(length) || length < 0 || length > unread) throw damaged('it is cut short');
    unread -= length;
    return Buffer.alloc(length);
  };
  const fill = async (bytes: Buffer): Promise<Buffer> => {
    for (let done = 0; done < bytes.length;) {
      const { bytesRead } = await file.read(bytes, done, bytes.length - done);
      if (bytesRead === 0) throw damaged('it is cut short');
      done += bytesRead;
    }
    return bytes;
  };

  const preamble = await fill(allocate(PREAMBLE_SIZE));
  if (preamble.toString('latin1', 0, MAGIC.length) !== MAGIC)
    throw damaged('it does not start as a checkpoint does');
  const version = preamble.readUInt32BE(8);
  if (version !== VERSION) {
    throw new CheckpointError(
      `The checkpoint ${path} has format version ${version}, and this drey reads ${VERSION}. It is damaged, or needs a newer drey.`,
    );
  }
  const header = await fill(allocate(preamble.readUInt32BE(12)));
  const arrays: Buffer[] = [];
  let checkpoint: StoredCheckpoint;
  try {
    checkpoint = JSON.parse(header.toString(), (_key, value: { byteLength?: number } | null) =>
      value?.byteLength === undefined ? value : arrays[arrays.push(allocate(value.byteLength)) - 1],
    ) as StoredCheckpoint;
  } catch (error) {
    throw error instanceof SyntaxError ? damaged('its header cannot be read') : error;
  }
  checksum.update(preamble).update(header);
  for (const bytes of arrays) checksum.update(await fill(bytes));
  const stored = await fill(allocate(CHECKSUM_SIZE));
  if (unread > 0 || !stored.equals(checksum.digest())) throw damaged('its checksum does not match');
  return checkpoint;
}

async function withFile<T>(path: string, flags: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path, flags);
  try {
    return await use(file);
  } finally {
    await file.close();
  }
}
