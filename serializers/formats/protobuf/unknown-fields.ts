// The fields that a schema lacks. A message keeps them in one array of bytes: an array for each would take a
// hundred times their size.
import { type DataInput, type DataOutput, decode, HEAP_BYTES } from '../../core/index.js';
import { acceptArray } from './fields.js';
import { refuse } from './scalar-types.js';
import { UNKNOWN_FIELDS } from './schema.js';
import { skipField, takeSize } from './wire.js';

/** Adds a run of fields to those that are `kept`. */
export function keepUnknown(
  kept: [Uint8Array] | undefined,
  input: DataInput,
  start: number,
  end: number,
): [Uint8Array] {
  const { bytes } = input;
  if (kept === undefined) {
    input.reserveHeap(HEAP_BYTES.array + HEAP_BYTES.typedArray);
    return [bytes.slice(start, end)];
  }
  const [before] = kept;
  const length = before.length + end - start;
  const fits = length <= before.buffer.byteLength;
  const joined = new Uint8Array(fits ? before.buffer : new ArrayBuffer(2 * length), 0, length);
  if (!fits) joined.set(before);
  joined.set(bytes.subarray(start, end), before.length);
  return [joined];
}

/** Returns the position after them. */
export function putUnknown(output: DataOutput, position: number, runs: unknown): number {
  output.position = position;
  for (const run of acceptArray(runs)) {
    if (!isWholeFields(run))
      refuse('the bytes of whole fields', run, `Leave ${UNKNOWN_FIELDS} as it was decoded.`);
    output.writeBytes(run);
  }
  return output.position;
}

function skipFields(input: DataInput): void {
  while (input.remaining > 0) skipField(takeSize(input, input.position), input);
}

function isWholeFields(run: unknown): run is Uint8Array {
  try {
    decode({ deserialize: skipFields }, run as Uint8Array);
    return true;
  } catch {
    return false;
  }
}
