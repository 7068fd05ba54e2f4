// A record takes several times its length while it is parsed, and running out of heap cannot be caught.
import type { Expectation } from '../../../serializers/core/index.js';
import { UnreadableInput } from './bad-record.js';

const MEGABYTE = 2 ** 20;
const MOST_MEGABYTES = 128;
const HEAP_PER_RECORD = 16;

/** A JSON value costs far more memory than the two or three characters that spell it. */
const LENGTH_PER_VALUE = 32;

/** No heap is too small for a record of this length. */
const SHORT_RECORD = 256 * 1024;

/** 32 with a heap of 512 MB, and 128 from 2 GB. */
function mostMegabytes(): number {
  const heap = process.getBuiltinModule('node:v8').getHeapStatistics().heap_size_limit / MEGABYTE;
  return Math.min(MOST_MEGABYTES, 2 ** Math.floor(Math.log2(heap / HEAP_PER_RECORD)));
}

function remedy(): string {
  return mostMegabytes() < MOST_MEGABYTES ? ' A larger heap (--max-old-space-size) raises this limit.' : '';
}

export function isOverLimit(length: number): boolean {
  return length > SHORT_RECORD && length > mostMegabytes() * MEGABYTE;
}

export function tooLong(ending: string, line: number): UnreadableInput {
  return new UnreadableInput(`expected ${ending} within ${mostMegabytes()} MB, got none.${remedy()}`, line);
}

/** For JSON that has too many values to parse. */
export function checkJsonValueCount(json: string): Expectation | undefined {
  if (json.length <= SHORT_RECORD) return undefined;
  const most = (mostMegabytes() * MEGABYTE) / LENGTH_PER_VALUE;
  let count = 0;
  for (let index = 0, isInString = false; index < json.length && count <= most; index++) {
    const character = json[index];
    if (character === '\\') index++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && (character === ',' || character === '[' || character === '{')) count++;
  }
  return count > most
    ? { expected: `JSON of at most ${most} values`, remedy: `Split it.${remedy()}` }
    : undefined;
}
