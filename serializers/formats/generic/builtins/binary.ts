// A view is carried as the bytes that it shows, in a buffer of its own: the rest may be a pool of others' data.
import {
  badBytes,
  type Class,
  HEAP_BYTES,
  hostView,
  NodeBuffer,
  SerializationError,
} from '../../../core/index.js';
import { addedKeys, type Builtin, hasOnlyElements, missing, NO_KEYS } from './builtin.js';

type TypedArray = ArrayBufferView & ArrayLike<unknown>;
type TypedArrayClass = (new (buffer: ArrayBuffer) => TypedArray) & { readonly BYTES_PER_ELEMENT: number };

/**
 * Finding the name of an added property means making a string of every index. Only Node can detect such a property
 * without that.
 */
const LONGEST_WITH_PROPERTIES = 2 ** 20;

interface BinaryForm<T extends object> {
  readonly class: Class<T>;
  readonly elementSize: number;
  extraKeys(value: T): readonly string[];
  bytesOf(value: T): Uint8Array;
  /** The bytes fill their buffer. */
  from(bytes: Uint8Array<ArrayBuffer>): T;
}

function binary<T extends object>(form: BinaryForm<T>): Builtin<T> {
  const { elementSize, bytesOf, from } = form;
  return {
    class: form.class,
    heapBytes: HEAP_BYTES.typedArray,
    extraKeys: form.extraKeys,
    write(value, { output }) {
      const bytes = bytesOf(value);
      output.writeVarUint(bytes.length);
      output.writeBytes(bytes);
    },
    read({ input, objects }) {
      const size = input.readVarUint();
      if (size % elementSize !== 0) throw badBytes(`a multiple of ${elementSize} bytes`, String(size));
      return objects.add(from(input.readBytes(size) as Uint8Array<ArrayBuffer>));
    },
    copy: (value, { objects }) => objects.add(from(new Uint8Array(bytesOf(value)))),
  };
}

function bytesOfView(view: ArrayBufferView): Uint8Array {
  return view.constructor === Uint8Array || view.constructor === NodeBuffer
    ? (view as Uint8Array)
    : new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

function keysAfterElements(array: TypedArray): readonly string[] {
  if (hasOnlyElements(array)) return NO_KEYS;
  if (array.length > LONGEST_WITH_PROPERTIES && NodeBuffer === undefined) return NO_KEYS;
  if (array.length <= LONGEST_WITH_PROPERTIES) return Object.getOwnPropertyNames(array).slice(array.length);
  throw new SerializationError({
    expected: `no added property on a typed array of more than ${LONGEST_WITH_PROPERTIES} elements`,
    received: 'one',
    remedy: 'Keep the array and the property side by side in an object.',
  });
}

export function typedArray(
  target: TypedArrayClass,
  from = (bytes: Uint8Array<ArrayBuffer>): TypedArray => new target(bytes.buffer),
): Builtin<TypedArray> {
  return binary<TypedArray>({
    class: target,
    elementSize: target.BYTES_PER_ELEMENT,
    extraKeys: keysAfterElements,
    bytesOf: bytesOfView,
    from,
  });
}

// Asking a small array for its buffer makes V8 move it off the heap, which costs more than all the rest.
export const UINT8_ARRAY = typedArray(Uint8Array, (bytes) => bytes);
/** Where there is no Buffer, a stored one is read as a Uint8Array. */
export const BUFFER = typedArray(
  (NodeBuffer ?? class extends Uint8Array {}) as unknown as TypedArrayClass,
  (bytes) => hostView(bytes.buffer, 0, bytes.length),
);

const { Float16Array } = globalThis as { Float16Array?: TypedArrayClass };
export const FLOAT16_ARRAY = Float16Array ? typedArray(Float16Array) : missing('Float16Array');

export const DATA_VIEW = binary<DataView>({
  class: DataView,
  elementSize: 1,
  extraKeys: addedKeys,
  bytesOf: bytesOfView,
  from: (bytes) => new DataView(bytes.buffer),
});

export const ARRAY_BUFFER = binary<ArrayBuffer & { resizable?: boolean }>({
  class: ArrayBuffer,
  elementSize: 1,
  extraKeys: addedKeys,
  bytesOf(buffer) {
    if (!buffer.resizable) return new Uint8Array(buffer);
    throw new SerializationError({
      expected: 'an ArrayBuffer of a fixed size',
      received: 'a resizable one',
      remedy: 'Pass buffer.slice(0).',
    });
  },
  from: (bytes) => bytes.buffer,
});
