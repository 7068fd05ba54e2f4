// Arrays that hold only numbers. No other array may reach these loops: once one loop has seen both kinds, V8 turns
// the user's arrays of doubles into arrays of pointers.
import type { DataInput, DataOutput } from '../../../core/index.js';
import { arrayOfDoubles } from '../../../model/index.js';
import { DOUBLES, INTEGERS } from '../format.js';
import { writeTagAndCount } from '../primitives.js';
import { holdsUndefined } from './builtin.js';

const SHORTEST_PACKED = 4;
const LONGEST_UNCHECKED_FOR_HOLES = 4096;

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
  if (!startsAndEndsWithNumber(array)) return false;
  // An array with holes may be far longer than what it holds.
  if (array.length > LONGEST_UNCHECKED_FOR_HOLES && holdsUndefined(array)) return false;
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

/** Four at a time, which halves the time. The last four may overlap those before. */
function writeDoubles(array: unknown[], output: DataOutput): boolean {
  const { length } = array;
  writeTagAndCount(output, DOUBLES, length);
  const start = output.advance(8 * length);
  const { view } = output;
  let mayHoldNaN = false;
  for (let next = 0; next < length; next += 4) {
    const index = Math.min(next, length - 4);
    const first = array[index];
    const second = array[index + 1];
    const third = array[index + 2];
    const fourth = array[index + 3];
    if (typeof first !== 'number' || typeof second !== 'number') return false;
    if (typeof third !== 'number' || typeof fourth !== 'number') return false;
    const position = start + 8 * index;
    view.setFloat64(position, first, true);
    view.setFloat64(position + 8, second, true);
    view.setFloat64(position + 16, third, true);
    view.setFloat64(position + 24, fourth, true);
    if (Number.isNaN(first + second + third + fourth)) mayHoldNaN = true;
  }
  if (mayHoldNaN) unifyNaNs(view, start, output.position);
  return true;
}

/** A processor's own NaN may have other bits, and equal values must have equal bytes. */
function unifyNaNs(view: DataView, start: number, end: number): void {
  for (let position = start; position < end; position += 8)
    if (Number.isNaN(view.getFloat64(position, true))) view.setFloat64(position, NaN, true);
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
  let index = 0;
  for (; index + 4 <= length; index += 4) {
    const position = start + 8 * index;
    array[index] = view.getFloat64(position, true);
    array[index + 1] = view.getFloat64(position + 8, true);
    array[index + 2] = view.getFloat64(position + 16, true);
    array[index + 3] = view.getFloat64(position + 24, true);
  }
  for (; index < length; index++) array[index] = view.getFloat64(start + 8 * index, true);
  return array;
}
