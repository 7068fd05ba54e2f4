import {
  badBytes,
  HEAP_BYTES,
  LONGEST_PREALLOCATED,
  readFailure,
  writeFailure,
} from '../../../core/index.js';
import { DOUBLES, INTEGERS, SPARSE, VALUES } from '../format.js';
import { readCount, unknownTag, writeTagAndCount, writeText } from '../primitives.js';
import { ROOT } from '../properties.js';
import type { Reader } from '../reader.js';
import type { ValueLocation } from '../value-location.js';
import type { Writer } from '../writer.js';
import { type Builtin, hasOnlyElements, holdsUndefined, keysAfterLength, NO_KEYS } from './builtin.js';
import { holdsOnlyNumbers, readDoubles, readIntegers, writeIfNumbers } from './number-arrays.js';

const MAX_LENGTH = 2 ** 32 - 1;

export const ARRAY: Builtin<unknown[]> = {
  class: Array,
  heapBytes: HEAP_BYTES.array,

  extraKeys: (array) => (hasOnlyElements(array) ? NO_KEYS : keysAfterLength(array)),

  write(array, writer, location) {
    if (location.declared === undefined && writeIfNumbers(array, writer.output)) return;
    if (hasHoles(array)) writeSparse(array, writer, location);
    else writeValues(array, writer, location);
  },

  read(reader) {
    const { input, objects } = reader;
    const form = input.readUnsignedByte();
    switch (form) {
      case VALUES:
        return readValues(reader);
      case INTEGERS:
        return objects.add(readIntegers(input));
      case DOUBLES:
        return objects.add(readDoubles(input));
      case SPARSE:
        return readSparse(reader);
      default:
        throw unknownTag('the form of an array', form);
    }
  },

  copy(array, copier, location) {
    if (location.declared === undefined && holdsOnlyNumbers(array))
      return copier.objects.add(
        array.constructor === Array ? array.slice() : Array.prototype.toSpliced.call(array, 0, 0),
      );
    const indices = hasHoles(array) ? indicesOf(array) : undefined;
    const copy = copier.objects.add(indices ? sparseArray(array.length) : new Array<unknown>(array.length));
    let index = 0;
    try {
      for (let done = 0; done < (indices ?? array).length; done++) {
        index = indices ? indices[done] : done;
        copy[index] = copier.value(array[index], location.element(index));
      }
    } catch (error) {
      throw writeFailure(error, ROOT, `[${index}]`);
    }
    return copy;
  },
};

function hasHoles(array: unknown[]): boolean {
  if (!holdsUndefined(array)) return false;
  for (let index = 0; index < array.length; index++) if (!(index in array)) return true;
  return false;
}

function indicesOf(array: unknown[]): number[] {
  const names = Object.getOwnPropertyNames(array);
  return names.slice(0, names.lastIndexOf('length')).map(Number);
}

/** Takes no memory for its holes, as V8 keeps an array that has once been this long as a dictionary. */
function sparseArray(length: number): unknown[] {
  const array = new Array<unknown>(MAX_LENGTH);
  array.length = length;
  return array;
}

function writeValues(array: unknown[], writer: Writer, location: ValueLocation): void {
  const { length } = array;
  writeTagAndCount(writer.output, VALUES, length);
  let index = 0;
  try {
    if (location.declared !== undefined)
      for (; index < length; index++) writer.value(array[index], location.element(index));
    else
      for (const elements = location.element(0); index < length; index++) {
        const element = array[index];
        if (typeof element === 'string') writeText(writer.output, element);
        else writer.value(element, elements);
      }
  } catch (error) {
    throw writeFailure(error, ROOT, `[${index}]`);
  }
}

function readValues(reader: Reader): unknown[] {
  const length = readCount(reader.input, 1);
  reader.input.reserveHeap(length * (HEAP_BYTES.slot + HEAP_BYTES.boxed));
  const array = reader.objects.add(new Array<unknown>(Math.min(length, LONGEST_PREALLOCATED)));
  let index = 0;
  try {
    for (; index < length; index++) array[index] = reader.valueThroughCache(reader.elements);
  } catch (error) {
    throw readFailure(error, ROOT, `[${index}]`);
  }
  return array;
}

function writeSparse(array: unknown[], writer: Writer, location: ValueLocation): void {
  const { output } = writer;
  const indices = indicesOf(array);
  writeTagAndCount(output, SPARSE, array.length);
  output.writeVarUint(indices.length);
  for (const index of indices) {
    output.writeVarUint(index);
    try {
      writer.value(array[index], location.element(index));
    } catch (error) {
      throw writeFailure(error, ROOT, `[${index}]`);
    }
  }
}

function readSparse(reader: Reader): unknown[] {
  const { input } = reader;
  const array = reader.objects.add(sparseArray(input.readVarUint()));
  const count = readCount(input, 2);
  input.reserveHeap(HEAP_BYTES.table + count * HEAP_BYTES.entry);
  for (let left = count; left > 0; left--) {
    const index = input.readVarUint();
    if (index >= array.length) throw badBytes(`an index below ${array.length}`, String(index));
    try {
      array[index] = reader.value();
    } catch (error) {
      throw readFailure(error, ROOT, `[${index}]`);
    }
  }
  return array;
}
