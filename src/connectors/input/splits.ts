import { createReadStream, existsSync, readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { FileInputError, UnreadableInput } from './bad-record.js';
import { isGzip, readBytes, STANDARD_INPUT, versionOf } from './bytes.js';
import type { FileSplit, InputFile, InputFormat } from './format.js';

/** Smaller files stay whole, and their records in order: cutting them would gain little. */
const SMALLEST_SPLIT_BYTES = 8 * 2 ** 20;

const CUT_SEARCH_BYTES = 2 * 2 ** 20;

/** Unfinished output, and markers such as `_SUCCESS`. */
const HIDDEN = /^[._]/;

/** Whether the path gives its bytes only once, as a pipe does. */
export function isStream(path: string): boolean {
  if (path === STANDARD_INPUT) return true;
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** The path itself, or the files in the folder and below it, in the order of their names. */
export function listFiles(root: string, { mayVanish = false } = {}): string[] {
  const list = (path: string, ancestors: readonly string[]): string[] => {
    if (!statsOf(path).isDirectory()) return [path];
    const folder = realpathSync(path);
    if (ancestors.includes(folder)) return [];
    return readdirSync(path)
      .filter((name) => !HIDDEN.test(name))
      .sort(new Intl.Collator('en', { numeric: true }).compare)
      .flatMap((name) => {
        try {
          return list(join(path, name), [...ancestors, folder]);
        } catch (error) {
          if (mayVanish && !existsSync(join(path, name))) return [];
          throw error;
        }
      });
  };
  return root === STANDARD_INPUT ? [root] : list(root, []);
}

function statsOf(path: string): Stats {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats !== undefined) return stats;
  throw new FileInputError(
    'expected a file or a folder, but there is none. Check the path. Patterns such as *.csv are not supported.',
    path,
  );
}

export function wholeFile(path: string, encoding: string | undefined): FileSplit {
  return {
    path,
    encoding,
    seekable: false,
    version: isStream(path) ? undefined : versionOf(statsOf(path)),
    start: 0,
  };
}

/** Cuts a file into at most `most` splits of about one size. */
export async function cutFile(
  path: string,
  encoding: string | undefined,
  format: InputFormat<unknown>,
  most: number,
): Promise<FileSplit[]> {
  const size = isStream(path) || encoding !== undefined ? 0 : statSync(path).size;
  const file = {
    ...wholeFile(path, encoding),
    seekable: size >= SMALLEST_SPLIT_BYTES && !(await startsAsGzip(path)),
  };
  const count = file.seekable ? Math.min(most, Math.floor(size / SMALLEST_SPLIT_BYTES)) : 1;
  const recordEnd =
    count > 1
      ? await format.recordEnd(file, size - size / count + CUT_SEARCH_BYTES).catch(ignoreUnreadableInput)
      : undefined;
  const starts = [0];
  for (let index = 1; recordEnd !== undefined && index < count; index++) {
    const start = await offsetAfter(recordEnd, file, Math.floor((size * index) / count));
    if (start < size && start > starts.at(-1)!) starts.push(start);
  }
  return starts.map((start, index) => ({ ...file, start, end: starts.at(index + 1) }));
}

async function startsAsGzip(path: string): Promise<boolean> {
  return isGzip(Buffer.concat(await createReadStream(path, { end: 1 }).toArray()));
}

/** A damaged file stays whole, and whoever reads it reports the fault with its place. */
function ignoreUnreadableInput(error: unknown): undefined {
  if (error instanceof UnreadableInput) return undefined;
  throw error;
}

/** Where a `marker` in the next bytes ends. Amid a long record there is none, and the file is not cut there. */
async function offsetAfter(marker: Uint8Array, file: InputFile, offset: number): Promise<number> {
  for await (const bytes of readBytes(file, offset, offset + CUT_SEARCH_BYTES)) {
    const index = bytes.indexOf(marker);
    if (index !== -1) return offset + index + marker.length;
    offset += bytes.length;
  }
  return 0;
}
