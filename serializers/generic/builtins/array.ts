import { arrayOfDoubles } from '../../basic/number-layouts.js';
import { badBytes, readFailure, writeFailure } from '../../errors.js';
import type { DataInput } from '../../io/data-input.js';
import type { DataOutput } from '../../io/data-output.js';
import { readCount, unknownTag, writeTagAndCount } from '../primitives.js';
import type { Reader } from '../reader.js';
import { ROOT } from '../refusals.js';
import type { Site } from '../site.js';
import type { Writer } from '../writer.js';
import { type Builtin, hasOnlyElements, keysAfterLength, NO_KEYS } from './builtin.js';

/** The first byte of an array's contents. */
const VALUES = 0;
const INTEGERS = 1;
const DOUBLES = 2;
const SPARSE = 3;

const SHORTEST_PACKED = 4;
/** Arrays inside each other can each claim all the bytes that are left, so a longer one grows as it is read. */
const LONGEST_PREALLOCATED = 1024;
const MAX_LENGTH = 2 ** 32 - 1;

// Numbers and other elements never share a loop: V8 would turn the user's arrays of doubles into arrays of pointers.
const { at, includes } = Array.prototype;

export const ARRAY: Builtin<unknown[]> = {
  class: Array,

  extraKeys: (array) =>
    !includes.call(array, undefined) && hasOnlyElements(array) ? NO_KEYS : keysAfterLength(array),

  write(array, writer, site) {
    if (site.guide === undefined && holdsOnlyNumbers(array))
      (holdsOnlyIntegers(array) ? writeIntegers : writeDoubles)(array, writer.output);
    else if (hasHoles(array)) writeSparse(array, writer, site);
    else writeValues(array, writer, site);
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

  copy(array, copier, site) {
    if (site.guide === undefined && holdsOnlyNumbers(array))
      return copier.objects.add(array.constructor === Array ? array.slice() : array.toSpliced(0, 0));
    const indices = hasHoles(array) ? indicesOf(array) : undefined;
    const copy = copier.objects.add(indices ? sparseArray(array.length) : new Array<unknown>(array.length));
    let index = 0;
    try {
      for (let done = 0; done < (indices ?? array).length; done++) {
        index = indices ? indices[done] : done;
        copy[index] = copier.value(array[index], site.element(index));
      }
    } catch (error) {
      throw writeFailure(error, ROOT, `[${index}]`);
    }
    return copy;
  },
};

function holdsOnlyNumbers(array: unknown[]): array is number[] {
  const { length } = array;
  if (
    length < SHORTEST_PACKED ||
    typeof at.call(array, 0) !== 'number' ||
    typeof at.call(array, -1) !== 'number'
  )
    return false;
  for (let index = 1; index < length; index++) if (typeof array[index] !== 'number') return false;
  return true;
}

function holdsOnlyIntegers(array: number[]): boolean {
  for (let index = 0; index < array.length; index++)
    if (!Object.is(array[index] | 0, array[index])) return false;
  return true;
}

function hasHoles(array: unknown[]): boolean {
  if (!includes.call(array, undefined)) return false;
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

function writeValues(array: unknown[], writer: Writer, site: Site): void {
  const { length } = array;
  writeTagAndCount(writer.output, VALUES, length);
  let index = 0;
  try {
    for (; index < length; index++) writer.value(array[index], site.element(index));
  } catch (error) {
    throw writeFailure(error, ROOT, `[${index}]`);
  }
}

function readValues(reader: Reader): unknown[] {
  const length = readCount(reader.input, 1);
  const array = reader.objects.add(new Array<unknown>(Math.min(length, LONGEST_PREALLOCATED)));
  let index = 0;
  try {
    for (; index < length; index++) array[index] = reader.value();
  } catch (error) {
    throw readFailure(error, ROOT, `[${index}]`);
  }
  return array;
}

function writeIntegers(array: number[], output: DataOutput): void {
  const { length } = array;
  writeTagAndCount(output, INTEGERS, length);
  const start = output.advance(4 * length);
  const { view } = output;
  for (let index = 0; index < length; index++) view.setInt32(start + 4 * index, array[index], true);
}

function writeDoubles(array: number[], output: DataOutput): void {
  const { length } = array;
  writeTagAndCount(output, DOUBLES, length);
  const start = output.advance(8 * length);
  const { view } = output;
  for (let index = 0; index < length; index++) {
    const number = array[index];
    view.setFloat64(start + 8 * index, number, true);
    // A processor's own NaN may have other bits, and equal values must have equal bytes.
    if (number !== number) view.setFloat64(start + 8 * index, NaN, true);
  }
}

function readIntegers(input: DataInput): number[] {
  const length = input.readVarUint();
  const start = input.advance(4 * length);
  const { view } = input;
  const array = new Array<number>(length);
  for (let index = 0; index < length; index++) array[index] = view.getInt32(start + 4 * index, true);
  return array;
}

function readDoubles(input: DataInput): number[] {
  const length = input.readVarUint();
  const start = input.advance(8 * length);
  const { view } = input;
  const array = arrayOfDoubles(length);
  for (let index = 0; index < length; index++) array[index] = view.getFloat64(start + 8 * index, true);
  return array;
}

function writeSparse(array: unknown[], writer: Writer, site: Site): void {
  const { output } = writer;
  const indices = indicesOf(array);
  writeTagAndCount(output, SPARSE, array.length);
  output.writeVarUint(indices.length);
  for (const index of indices) {
    output.writeVarUint(index);
    try {
      writer.value(array[index], site.element(index));
    } catch (error) {
      throw writeFailure(error, ROOT, `[${index}]`);
    }
  }
}

function readSparse(reader: Reader): unknown[] {
  const { input } = reader;
  const array = reader.objects.add(sparseArray(input.readVarUint()));
  for (let left = readCount(input, 2); left > 0; left--) {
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
