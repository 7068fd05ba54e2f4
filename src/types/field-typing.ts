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
 * Whether the class has such a field. `private` ones are out of the compiler's reach here, so a class that has some
 * may be given any other name.
 * @internal
 */
export type HasField<Instance, Name, Described> = Name extends keyof Instance
  ? Agrees<Instance[Name], Described>
  : { [Public in keyof Instance]: Instance[Public] } extends Instance
    ? false
    : true;

/**
 * Adds nothing where the check holds, and else a demand that shows in the compiler's message.
 * @internal
 */
export type Require<Check> = [Check] extends [true]
  ? unknown
  : { 'the described type contradicts the field': never };
