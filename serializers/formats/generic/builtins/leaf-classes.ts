// Built-in classes whose instances hold no other object.
import {
  badBytes,
  type Class,
  describeValue,
  HEAP_BYTES,
  RealDate,
  SerializationError,
} from '../../../core/index.js';
import { BigDecimal, Instant, LocalDate, LocalDateTime, LocalTime } from '../../../model/index.js';
import { writePrimitive } from '../primitives.js';
import { addedKeys, type Builtin, keysAfterLength, NO_KEYS, withoutProxy } from './builtin.js';

const { getTime } = Date.prototype;
const realDate = withoutProxy(getTime, (date: Date) => new Date(date.getTime()));

export const DATE: Builtin<Date> = {
  class: RealDate,
  heapBytes: HEAP_BYTES.date,
  extraKeys: addedKeys,
  write: (date, { output }) => output.writeDouble(getTime.call(realDate(date))),
  read: ({ input, objects }) => objects.add(new Date(input.readDouble())),
  copy: (date, { objects }) => objects.add(new Date(getTime.call(realDate(date)))),
};

/** V8 keeps the frames of the stack on which an error was made. */
const ERROR_BYTES = 1024;

/**
 * An error's state is all in its properties, but Node recognises an object as an error only if the constructor made it.
 */
export const ERROR: Builtin<Error> = {
  class: Error,
  heapBytes: ERROR_BYTES,
  // Node gives each of its own errors a hidden toString.
  extraKeys: (error) =>
    Object.getOwnPropertyNames(error).filter(
      (key) => key !== 'toString' || Object.prototype.propertyIsEnumerable.call(error, key),
    ),
  write() {},
  read: ({ objects }) => objects.add(blankError()),
  copy: (_error, { objects }) => objects.add(blankError()),
};

function blankError(): Error {
  const error = new Error();
  delete error.stack;
  return error;
}

export interface Primitives {
  boolean: boolean;
  number: number;
  bigint: bigint;
  string: string;
}

export type Part = Primitives[keyof Primitives];

type PrimitivesOf<Types extends readonly (keyof Primitives)[]> = {
  -readonly [Index in keyof Types]: Primitives[Types[Index]];
};

/** A class whose instances are made again from a few primitives. */
export function madeOfPrimitives<T extends object, const Types extends readonly (keyof Primitives)[]>(
  target: Class<T>,
  types: Types,
  primitivesOf: (value: T) => PrimitivesOf<Types>,
  make: (...parts: PrimitivesOf<Types>) => T,
  extraKeys: Builtin<T>['extraKeys'] = addedKeys,
): Builtin<T> {
  const expected = (type: string): string => `a ${type} as part of a ${target.name}`;
  const checkedPrimitivesOf = (value: T): PrimitivesOf<Types> => {
    const parts = primitivesOf(value);
    const wrong = types.findIndex((type, index) => typeof parts[index] !== type);
    if (wrong === -1) return parts;
    const received = describeValue(parts[wrong]);
    throw new SerializationError({
      expected: expected(types[wrong]),
      received,
      remedy: 'Correct the value.',
    });
  };
  return {
    class: target,
    heapBytes: HEAP_BYTES.table,
    extraKeys,
    write(value, { output }) {
      for (const part of checkedPrimitivesOf(value)) writePrimitive(output, part);
    },
    read(reader) {
      const parts = types.map((type) => {
        const part = reader.value();
        if (typeof part !== type) throw badBytes(expected(type), describeValue(part));
        return part;
      });
      return reader.objects.add(make(...(parts as PrimitivesOf<Types>)));
    },
    copy: (value, { objects }) => objects.add(make(...checkedPrimitivesOf(value))),
  };
}

function boxed<Type extends keyof Primitives>(
  target: { readonly prototype: { valueOf(): Primitives[Type] } },
  type: Type,
  extraKeys?: Builtin['extraKeys'],
): Builtin {
  const unbox = (box: object): [Primitives[Type]] => [target.prototype.valueOf.call(box)];
  return madeOfPrimitives<object, [Type]>(target as Class<object>, [type], unbox, Object, extraKeys);
}

export const BOXED_BOOLEAN = boxed(Boolean, 'boolean');
export const BOXED_NUMBER = boxed(Number, 'number');
export const BOXED_BIGINT = boxed(BigInt, 'bigint');
export const BOXED_STRING = boxed(String, 'string', keysAfterLength);

export const REGEXP = madeOfPrimitives(
  RegExp,
  ['string', 'string', 'number'],
  ({ source, flags, lastIndex }) => [source, flags, lastIndex],
  (source, flags, lastIndex) => Object.assign(new RegExp(source, flags), { lastIndex }),
  (pattern) => Object.getOwnPropertyNames(pattern).filter((key) => key !== 'lastIndex'),
);

export const WEB_URL = madeOfPrimitives(
  URL,
  ['string'],
  (url: URL) => [url.href],
  (href) => new URL(href),
  Object.keys,
);

export const SEARCH_PARAMS = madeOfPrimitives(
  URLSearchParams,
  ['string'],
  (params) => [URLSearchParams.prototype.toString.call(params)],
  (query) => new URLSearchParams(query),
  Object.keys,
);

function frozen<T extends object>(builtin: Builtin<T>): Builtin<T> {
  return {
    ...builtin,
    isFinal: true,
    extraKeys: () => NO_KEYS,
    copy: (value, { objects }) => objects.add(value),
  };
}

/** A class whose constructor takes the values of these properties. */
export function constructedFrom(target: Class<object>, parts: Record<string, keyof Primitives>): Builtin {
  const keys = Object.keys(parts);
  const primitivesOf = (value: object): Part[] => keys.map((key) => Reflect.get(value, key) as Part);
  return madeOfPrimitives(
    target,
    Object.values(parts),
    primitivesOf,
    (...values) => Reflect.construct(target, values) as object,
  );
}

const DATE_PARTS = { year: 'number', month: 'number', day: 'number' } as const;
const TIME_PARTS = { hour: 'number', minute: 'number', second: 'number', nano: 'number' } as const;

export const BIG_DECIMAL = frozen(constructedFrom(BigDecimal, { unscaled: 'bigint', scale: 'number' }));
export const INSTANT = frozen(constructedFrom(Instant, { seconds: 'bigint', nanos: 'number' }));
export const LOCAL_DATE = frozen(constructedFrom(LocalDate, DATE_PARTS));
export const LOCAL_TIME = frozen(constructedFrom(LocalTime, TIME_PARTS));
export const LOCAL_DATE_TIME = frozen(
  madeOfPrimitives(
    LocalDateTime,
    ['number', 'number', 'number', 'number', 'number', 'number', 'number'],
    ({ date, time }) => [date.year, date.month, date.day, time.hour, time.minute, time.second, time.nano],
    (year, month, day, ...time) => new LocalDateTime(new LocalDate(year, month, day), new LocalTime(...time)),
  ),
);
