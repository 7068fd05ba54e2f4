// Whole messages: the buffers behind encode and decode. Each shared buffer is taken while it is in use, so a
// serializer that calls another gets its own.
import { markAsUntransferable } from 'node:worker_threads';
import { badBytes, DeserializationError, invalidValue, readFailure, writeFailure } from '../errors.js';
import { DataInput } from './data-input.js';
import { DataOutput } from './data-output.js';

interface Writer<T> {
  serialize(value: T, output: DataOutput): void;
}

interface Reader<T> {
  deserialize(input: DataInput): T;
}

const POOL_BYTES = 64 * 1024;
const LARGEST_KEPT_WORKSPACE = 8 * 1024 * 1024;
const SCRATCH_BYTES = 4096;
const LONGEST_PREALLOCATED_BATCH = 65_536;

/** Messages that lie side by side in one buffer, as a fresh ArrayBuffer costs more than a small record does. */
class Pool {
  private readonly output = new DataOutput({ capacity: POOL_BYTES });
  private bytes: Uint8Array | undefined = undefined;
  private buffer: ArrayBufferLike = this.output.bytes.buffer;

  encode<T>(writer: Writer<T>, value: T): Uint8Array {
    const { output } = this;
    writer.serialize(value, output);
    if (output.bytes !== this.bytes) this.adoptBuffer();
    const message = new Uint8Array(this.buffer, output.start, output.position - output.start);
    this.moveOn(output.position);
    return message;
  }

  discardMessage(): void {
    this.output.bytes.fill(0, this.output.start);
    this.moveOn(this.output.start);
  }

  private moveOn(position: number): void {
    this.output.beginAt(position);
    if (this.output.limit <= POOL_BYTES) return;
    // Neither the pool nor later messages may keep the buffer of a large one alive.
    this.output.clear(new ArrayBuffer(0));
    this.adoptBuffer();
  }

  private adoptBuffer(): void {
    this.bytes = this.output.bytes;
    this.buffer = this.bytes.buffer;
    markAsUntransferable(this.buffer);
  }
}

const idlePools: Pool[] = [];
const idleWorkspaces: DataOutput[] = [];
const idleScratches: DataInput[] = [];

export function encodePooled<T>(writer: Writer<T>, value: T): Uint8Array {
  const pool = idlePools.pop() ?? new Pool();
  try {
    return pool.encode(writer, value);
  } catch (error) {
    pool.discardMessage();
    throw error;
  } finally {
    idlePools.push(pool);
  }
}

/** Lends an empty sequential output. Its bytes are valid only during `use`. */
export function withWorkspace<Result>(use: (output: DataOutput) => Result): Result {
  const output = idleWorkspaces.pop() ?? new DataOutput({ capacity: POOL_BYTES, sequential: true });
  try {
    return use(output);
  } finally {
    output.clear();
    if (output.limit <= LARGEST_KEPT_WORKSPACE) idleWorkspaces.push(output);
  }
}

export function encodeOwned<T>(writer: Writer<T>, value: T): Uint8Array<ArrayBuffer> {
  return withWorkspace((output) => {
    writer.serialize(value, output);
    return ownedCopy(output);
  });
}

export function encodeAll<T>(writer: Writer<T>, values: readonly T[]): Uint8Array<ArrayBuffer> {
  if (!Array.isArray(values))
    throw invalidValue({ expected: 'an array', remedy: 'Use encode for one value.' }, values, 'values');
  return withWorkspace((output) => {
    output.writeInt(values.length);
    let index = 0;
    try {
      for (; index < values.length; index++) {
        const before = output.length;
        writer.serialize(values[index], output);
        if (output.length === before) output.countEmptyElements(1);
      }
    } catch (error) {
      throw writeFailure(error, 'values', `[${index}]`);
    }
    return ownedCopy(output);
  });
}

function ownedCopy(output: DataOutput): Uint8Array<ArrayBuffer> {
  // Not zeroed first, as every byte is overwritten.
  const copy = new Uint8Array(Buffer.allocUnsafeSlow(output.length).buffer as ArrayBuffer);
  copy.set(output.toBytes());
  return copy;
}

export function decode<T>(reader: Reader<T>, bytes: Uint8Array): T {
  if (!(bytes instanceof Uint8Array) || bytes.length > SCRATCH_BYTES)
    return readWhole(reader, new DataInput(bytes));
  // Copying a small input is quicker than making a DataView of it.
  const input = idleScratches.pop() ?? new DataInput(new Uint8Array(SCRATCH_BYTES));
  input.bytes.set(bytes);
  input.begin(bytes.length);
  try {
    return readWhole(reader, input);
  } finally {
    input.state?.reset();
    idleScratches.push(input);
  }
}

export function decodeAll<T>(reader: Reader<T>, bytes: Uint8Array): T[] {
  return decode({ deserialize: (input) => readBatch(reader, input) }, bytes);
}

function readBatch<T>(reader: Reader<T>, input: DataInput): T[] {
  const count = input.readInt();
  if (count < 0) throw badBytes('a count of values', String(count), 'values');
  const values = new Array<T>(Math.min(count, LONGEST_PREALLOCATED_BATCH));
  let index = 0;
  try {
    for (; index < count; index++) {
      const before = input.position;
      values[index] = reader.deserialize(input);
      if (input.position === before) input.countEmptyElements(1);
    }
  } catch (error) {
    throw readFailure(error, 'values', `[${index}]`);
  }
  return values;
}

function readWhole<T>(reader: Reader<T>, input: DataInput): T {
  let value: T;
  try {
    value = reader.deserialize(input);
  } catch (error) {
    throw error instanceof DeserializationError ? error : readFailure(error, 'value');
  }
  if (input.position !== input.end) throw trailingBytes(input);
  return value;
}

function trailingBytes(input: DataInput): DeserializationError {
  return new DeserializationError({
    expected: `the input to end after ${input.position} bytes`,
    received: `${input.remaining} more`,
    remedy:
      'Read what encodeAll wrote with decodeAll. Otherwise the bytes were written with another type or config.',
  });
}
