import type { Class } from '../../../core/index.js';
import { Row } from '../../../model/index.js';
import { FIRST_BUILTIN } from '../format.js';
import { ARRAY } from './array.js';
import { ARRAY_BUFFER, BUFFER, DATA_VIEW, FLOAT16_ARRAY, typedArray, UINT8_ARRAY } from './binary.js';
import type { Builtin } from './builtin.js';
import { MAP, SET } from './collections.js';
import { TEMPORAL_CLASSES } from './temporal.js';
import * as leaves from './leaf-classes.js';

export type { Builtin };

/** In the order of their tags. Stored data depends on it, so add only at the end. */
const BUILTINS: readonly Builtin[] = [
  ARRAY,
  MAP,
  SET,
  leaves.DATE,
  leaves.ERROR,
  leaves.REGEXP,
  leaves.WEB_URL,
  leaves.SEARCH_PARAMS,
  leaves.BOXED_BOOLEAN,
  leaves.BOXED_NUMBER,
  leaves.BOXED_BIGINT,
  leaves.BOXED_STRING,
  ARRAY_BUFFER,
  DATA_VIEW,
  BUFFER,
  UINT8_ARRAY,
  typedArray(Uint8ClampedArray),
  typedArray(Int8Array),
  typedArray(Uint16Array),
  typedArray(Int16Array),
  typedArray(Uint32Array),
  typedArray(Int32Array),
  typedArray(BigUint64Array),
  typedArray(BigInt64Array),
  typedArray(Float32Array),
  typedArray(Float64Array),
  leaves.BIG_DECIMAL,
  leaves.INSTANT,
  leaves.LOCAL_DATE,
  leaves.LOCAL_TIME,
  leaves.LOCAL_DATE_TIME,
  FLOAT16_ARRAY,
  ...TEMPORAL_CLASSES,
];

/** Classes that every reader knows too, but that have no built-in contents. Add only at the end. */
const OTHER_CLASSES: readonly Class[] = [
  Row,
  AggregateError,
  EvalError,
  RangeError,
  ReferenceError,
  SyntaxError,
  TypeError,
  URIError,
];

/** The classes that need no registration, by the byte that stands for each. */
export const BUILT_IN_CLASSES: ReadonlyMap<number, Class> = new Map([
  ...BUILTINS.map((builtin, index) => [FIRST_BUILTIN + index, builtin.class] as const),
  ...OTHER_CLASSES.map((target, index) => [1 + index, target] as const),
]);

export const BUILT_IN_CODES: ReadonlyMap<Class, number> = new Map(
  Array.from(BUILT_IN_CLASSES, ([code, target]) => [target, code]),
);

export function builtinWithTag(tag: number): Builtin | undefined {
  return tag < FIRST_BUILTIN ? undefined : BUILTINS[tag - FIRST_BUILTIN];
}
