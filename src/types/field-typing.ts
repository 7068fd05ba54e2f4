// Compile-time checks that a description agrees with a class.

type Nullish<T> = Extract<T, null | undefined>;
type IsSame<A, B> = [A, B] extends [B, A] ? true : false;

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
      : [Declared] extends [Described]
        ? true
        : [Described] extends [Declared]
          ? true
          : false;

/**
 * Whether the class has such a field. The type of a `private` one is out of reach, but it shows by emptying an
 * intersection.
 * @internal
 */
export type HasField<Instance, Name, Described> = Name extends keyof Instance
  ? Agrees<Instance[Name], Described>
  : [Instance & Record<Name & string, unknown>] extends [never]
    ? true
    : false;

/**
 * Adds nothing where the check holds, and else a demand that shows in the compiler's message.
 * @internal
 */
export type Require<Check> = [Check] extends [true]
  ? unknown
  : { 'the described type contradicts the field': never };
