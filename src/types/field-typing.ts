// Compile-time checks that a description agrees with a class or an interface.

type Nullish<T> = Extract<T, null | undefined>;
type IsSame<A, B> = [A, B] extends [B, A] ? true : false;

type Primitive = string | number | bigint | boolean | symbol | null | undefined;

/**
 * A type in a form where assignability tells what matters: `readonly` is gone, an optional key cannot be forgotten,
 * and a `Buffer` is no `Uint8Array`. Each part stands in an object, which lets a type contain itself.
 */
type Comparable<T> = unknown extends T
  ? T
  : T extends Primitive
    ? ComparablePrimitive<T>
    : T extends CallableFunction
      ? T
      : T extends ArrayBufferView & { readonly [Symbol.toStringTag]: infer Tag }
        ? { bytes: T extends { readInt8: unknown } ? 'Buffer' : Tag }
        : T extends ReadonlyMap<infer Key, infer Value>
          ? { key: Comparable<Key>; value: Comparable<Value> }
          : T extends ReadonlySet<infer Member>
            ? { member: Comparable<Member> }
            : T extends readonly unknown[]
              ? ComparableArray<EachLength<T>>
              : HasPrivates<T> extends true
                ? T
                : { fields: Fields<WithoutAbsentFields<T>> };

/** A brand does not exist at run time, a template is any string, and a member of a string enum is its value. */
type ComparablePrimitive<T> = T extends string
  ? Record<never, 0> extends Record<T, 0>
    ? string
    : `${T}`
  : T extends object
    ? T extends number
      ? number
      : T extends bigint
        ? bigint
        : boolean
    : T;

/** Leaves out a field such as `other?: never`. */
type WithoutAbsentFields<T> = {
  [
    Name in keyof T as unknown extends T[Name]
      ? Name
      : T[Name] extends undefined
        ? never
        : Name extends symbol
          ? never
          : Name
  ]: T[Name];
};

/** `[a, b?]` as `[a] | [a, b | undefined]`. */
type EachLength<T extends readonly unknown[]> = number extends T['length']
  ? T
  : T['length'] extends Required<T>['length']
    ? T
    : Prefixes<T, []>;
type Prefixes<
  T extends readonly unknown[],
  Head extends unknown[],
> = Head['length'] extends Required<T>['length']
  ? Head
  : (Head['length'] extends T['length'] ? Head : never) | Prefixes<T, [...Head, T[Head['length']]]>;

type ComparableArray<T> = T extends readonly unknown[]
  ? { element: Comparable<T[number]>; places: Places<T> }
  : never;

type Fields<T> = { -readonly [Name in keyof T]-?: { field: Comparable<T[Name]> } };
type Places<T extends readonly unknown[]> = number extends T['length'] ? unknown : Fields<T>;
type HasPrivates<T> = { [Public in keyof T]: T[Public] } extends T ? false : true;
type IsWithin<Narrow, Wide> = [Comparable<Narrow>] extends [Comparable<Wide>] ? true : false;

/**
 * Whether a field declared as `Declared` can have the type `Described`. Both must admit the same of null and
 * undefined. Otherwise one may be narrower, as a union of literals is beside `Types.STRING`.
 * @internal
 */
export type Agrees<Declared, Described> = unknown extends Described
  ? true
  : unknown extends Declared
    ? true
    : IsSame<Nullish<Declared>, Nullish<Described>> extends false
      ? false
      : IsWithin<Declared, Described> extends true
        ? true
        : IsWithin<Described, Declared>;

/**
 * Whether the two have the same values. `Types.GENERIC()` carries any.
 * @internal
 */
export type IsExactly<Declared, Described> = unknown extends Described
  ? true
  : IsSame<Comparable<Declared>, Comparable<Described>>;

/**
 * Whether the class has such a field. `private` ones are out of the compiler's reach here, so a class that has some
 * may be given any other name.
 * @internal
 */
export type HasField<Instance, Name, Described> = Name extends keyof Instance
  ? Agrees<Instance[Name], Described>
  : HasPrivates<Instance>;

/**
 * Has no effect if the check passes. Otherwise it requires a property whose name explains the mistake in the compiler's
 * message.
 * @internal
 */
export type Require<Check> = [Check] extends [true]
  ? unknown
  : { 'the described type contradicts the field': never };
