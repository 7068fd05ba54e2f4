// Writing whole messages with any serializer. Described types have generated methods in place of these.
import { invalidValue, writeFailure } from '../errors.js';
import { allocateUnzeroed } from '../platform/index.js';
import { DataOutput } from './data-output.js';
import { openPool, POOL_BYTES } from './pool.js';

interface Writer<T> {
  serialize(value: T, output: DataOutput): void;
}

const LARGEST_KEPT_WORKSPACE = 8 * 1024 * 1024;

/** A workspace is taken from here while it is in use, so a serializer that calls another gets its own. */
const idleWorkspaces: DataOutput[] = [];

/** `asHostView` asks for a Buffer where the host has them. */
export function encodePooled<T>(writer: Writer<T>, value: T, asHostView = false): Uint8Array {
  const pool = openPool();
  try {
    writer.serialize(value, pool.output);
  } catch (error) {
    pool.abandon();
    throw error;
  }
  return asHostView ? pool.takeHostView() : pool.takeView();
}

/** Lends an empty sequential output. Its bytes are valid only during `use`. */
export function withWorkspace<Result>(use: (output: DataOutput) => Result): Result {
  const output = idleWorkspaces.pop() ?? new DataOutput({ capacity: POOL_BYTES, sequential: true });
  try {
    return use(output);
  } finally {
    output.clear();
    output.sequential = true;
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
  return encodeOwned({ serialize: (all, output) => writeBatch(writer, all, output) }, values);
}

/** Returns how many values there are. */
export function checkBatchValues(values: readonly unknown[]): number {
  if (Array.isArray(values)) return values.length;
  throw invalidValue({ expected: 'an array', remedy: 'Use encode for one value.' }, values, 'values');
}

/** A four-byte count, then each value. */
export function writeBatch<T>(writer: Writer<T>, values: readonly T[], output: DataOutput): void {
  const count = checkBatchValues(values);
  output.writeInt(count);
  let index = 0;
  try {
    for (; index < count; index++) {
      const before = output.length;
      writer.serialize(values[index], output);
      if (output.length === before) output.countEmptyElements(1);
    }
  } catch (error) {
    throw writeFailure(error, 'values', `[${index}]`);
  }
}

export function ownedCopy(output: DataOutput): Uint8Array<ArrayBuffer> {
  const copy = new Uint8Array(allocateUnzeroed(output.length));
  copy.set(output.toBytes());
  return copy;
}
