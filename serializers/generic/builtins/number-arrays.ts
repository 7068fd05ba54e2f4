// Arrays that hold only numbers. No other array may reach these loops: once one loop has seen both kinds, V8 turns
// the user's arrays of doubles into arrays of pointers.
import { arrayOfDoubles } from '../../basic/number-layouts.js';
import type { DataInput } from '../../io/data-input.js';
import type { DataOutput } from '../../io/data-output.js';
import { DOUBLES, INTEGERS } from '../format.js';
import { writeTagAndCount } from '../primitives.js';
import { holdsUndefined } from './builtin.js';

const SHORTEST_PACKED = 4;

function startsAndEndsWithNumber(array: unknown[]): boolean {
  const { at } = Array.prototype;
  return (
    array.length >= SHORTEST_PACKED &&
    typeof at.call(array, 0) === 'number' &&
    typeof at.call(array, -1) === 'number'
  );
}

export function holdsOnlyNumbers(array: unknown[]): boolean {
  if (!startsAndEndsWithNumber(array)) return false;
  for (let index = 1; index < array.length; index++) if (typeof array[index] !== 'number') return false;
  return true;
}

/** Writes nothing, and answers false, unless the array holds only numbers. */
export function writeIfNumbers(array: unknown[], output: DataOutput): boolean {
  // An array with holes may be far longer than what it holds.
  if (!startsAndEndsWithNumber(array) || holdsUndefined(array)) return false;
  const before = output.length;
  for (const write of [writeIntegers, writeDoubles]) {
    if (write(array, output)) return true;
    output.position = output.start + before;
  }
  return false;
}

function writeIntegers(array: unknown[], output: DataOutput): boolean {
  const { length } = array;
  writeTagAndCount(output, INTEGERS, length);
  const start = output.advance(4 * length);
  const { view } = output;
  for (let index = 0; index < length; index++) {
    const number = array[index];
    if (typeof number !== 'number' || (number | 0) !== number || Object.is(number, -0)) return false;
    view.setInt32(start + 4 * index, number, true);
  }
  return true;
}

function writeDoubles(array: unknown[], output: DataOutput): boolean {
  const { length } = array;
  writeTagAndCount(output, DOUBLES, length);
  const start = output.advance(8 * length);
  const { view } = output;
  for (let index = 0; index < length; index++) {
    const number = array[index];
    if (typeof number !== 'number') return false;
    view.setFloat64((start + (index << 3)) | 0, number, true);
    // A processor's own NaN may have other bits, and equal values must have equal bytes.
    if (number !== number) view.setFloat64(start + 8 * index, NaN, true);
  }
  return true;
}

export function readIntegers(input: DataInput): number[] {
  const length = input.readVarUint();
  const start = input.advance(4 * length);
  const { view } = input;
  const array = new Array<number>(length);
  for (let index = 0; index < length; index++) array[index] = view.getInt32(start + 4 * index, true);
  return array;
}

export function readDoubles(input: DataInput): number[] {
  const length = input.readVarUint();
  const start = input.advance(8 * length);
  const { view } = input;
  const array = arrayOfDoubles(length);
  for (let index = 0; index < length; index++)
    array[index] = view.getFloat64((start + (index << 3)) | 0, true);
  return array;
}
