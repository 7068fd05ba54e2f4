import type { OutputTag, SourceBatch } from '../../runtime/index.js';
import { type BadRecord, FileInputError, UnreadableInput } from './bad-record.js';
import { readBytes, STANDARD_INPUT } from './bytes.js';
import type { FilePosition, FileSplit, InputFormat } from './format.js';
import { countLineEnds } from './text-chunks.js';

/** Reads a split's records. A bad one goes to `badRecords`, or else ends the reading. */
export async function* readSplit<T>(
  format: InputFormat<T>,
  split: FileSplit,
  from: FilePosition | undefined,
  badRecords: OutputTag<BadRecord> | undefined,
  stop?: AbortSignal,
): AsyncGenerator<SourceBatch<T, FilePosition>> {
  const file = nameOf(split.path);
  // Counting the lines of earlier splits means reading them, so it is done only when an error needs a line number.
  let earlierLines: number | undefined;
  const lineInFile = async (line: number): Promise<number> =>
    line + (earlierLines ??= await linesBefore(split));
  try {
    for await (const { records, flaws, position } of format.read(
      split,
      from ?? { offset: split.start, line: 1 },
      stop,
    )) {
      const sideRecords = [];
      for (const flaw of flaws) {
        const line = await lineInFile(flaw.line);
        if (badRecords === undefined) throw new FileInputError(flaw.problem, file, line, flaw.column);
        sideRecords.push({ tag: badRecords, value: { file, ...flaw, line } });
      }
      yield { records, position, sideRecords };
    }
  } catch (error) {
    if (!(error instanceof UnreadableInput)) throw error;
    throw new FileInputError(error.message, file, error.line && (await lineInFile(error.line)));
  }
}

function nameOf(path: string): string {
  return path === STANDARD_INPUT ? 'standard input' : path;
}

async function linesBefore(split: FileSplit): Promise<number> {
  let count = 0;
  let previous = '';
  for await (const bytes of readBytes(split, 0, split.start)) {
    // A CRLF may straddle two chunks.
    const text = previous + bytes.toString('latin1');
    count += countLineEnds(text) - countLineEnds(previous);
    previous = text.slice(-1);
  }
  return count;
}
