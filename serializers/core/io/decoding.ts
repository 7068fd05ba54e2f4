// Reading whole messages. Described types have generated methods, which open and close an input in the same way.
import { badBytes, DeserializationError, readFailure } from '../errors.js';
import { HEAP_BYTES } from '../limits.js';
import { isBytes } from '../platform/realm.js';
import { DataInput } from './data-input.js';

interface Reader<T> {
  deserialize(input: DataInput): T;
}

const SCRATCH_BYTES = 4096;
const LONGEST_PREALLOCATED_BATCH = 65_536;

/**
 * Copying a small message into a scratch input is quicker than making a DataView of it. A nested call of `decode` uses
 * the next scratch input.
 */
const scratches = [/* @__PURE__ */ new DataInput(/* @__PURE__ */ new Uint8Array(SCRATCH_BYTES))];
const firstScratch = scratches[0];

/** An input for one whole message. Pass it to `closeInput`, or on failure to `wholeReadFailure`. */
export function openInput(bytes: Uint8Array): DataInput {
  if (!isBytes(bytes) || bytes.length > SCRATCH_BYTES) return new DataInput(bytes).begin(bytes.length);
  const input = firstScratch.isBusy ? idleScratch() : firstScratch;
  // `set` throws for a detached buffer, which is empty.
  if (bytes.length > 0) input.bytes.set(bytes);
  return input.begin(bytes.length);
}

/** Like `openInput`, but the caller then writes the message into the input's `bytes`. */
export function openBlankInput(length: number): DataInput {
  if (length > SCRATCH_BYTES) return new DataInput(new Uint8Array(length)).begin(length);
  return (firstScratch.isBusy ? idleScratch() : firstScratch).begin(length);
}

function idleScratch(): DataInput {
  const idle = scratches.find((input) => !input.isBusy);
  return idle ?? scratches[scratches.push(new DataInput(new Uint8Array(SCRATCH_BYTES))) - 1];
}

export function closeInput(input: DataInput): void {
  input.finish();
  if (input.position !== input.end) throw trailingBytes(input);
}

export function wholeReadFailure(error: unknown, input: DataInput): DeserializationError {
  input.finish();
  return error instanceof DeserializationError ? error : readFailure(error, 'value');
}

export function decode<T>(reader: Reader<T>, bytes: Uint8Array): T {
  return readWhole(reader, openInput(bytes));
}

/** Reads the one message of an open input, and closes the input. */
export function readWhole<T>(reader: Reader<T>, input: DataInput): T {
  let value: T;
  try {
    value = reader.deserialize(input);
  } catch (error) {
    throw wholeReadFailure(error, input);
  }
  closeInput(input);
  return value;
}

export function decodeAll<T>(reader: Reader<T>, bytes: Uint8Array): T[] {
  return decode({ deserialize: (input) => readBatch(reader, input) }, bytes);
}

export function readBatchCount(input: DataInput): number {
  const count = input.readInt();
  if (count < 0) throw badBytes('a count of values', String(count), 'values');
  return count;
}

export function startBatch<T>(count: number): T[] {
  return new Array<T>(Math.min(count, LONGEST_PREALLOCATED_BATCH));
}

export function readBatch<T>(reader: Reader<T>, input: DataInput): T[] {
  const count = readBatchCount(input);
  const values = startBatch<T>(count);
  let index = 0;
  try {
    for (; index < count; index++) {
      const before = input.position;
      input.reserveHeap(HEAP_BYTES.slot);
      values[index] = reader.deserialize(input);
      if (input.position === before) input.countEmptyElements(1);
    }
  } catch (error) {
    throw readFailure(error, 'values', `[${index}]`);
  }
  return values;
}

function trailingBytes(input: DataInput): DeserializationError {
  return new DeserializationError({
    expected: `the input to end after ${input.position} bytes`,
    received: `${input.remaining} more`,
    remedy:
      'Read what encodeAll wrote with decodeAll. Otherwise the bytes were written with another type or config.',
  });
}
