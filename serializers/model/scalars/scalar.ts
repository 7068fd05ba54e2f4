import {
  addedKeyOf,
  type Code,
  type Expectation,
  isForeignExactly,
  js,
  type Scope,
} from '../../core/index.js';

/** An expression that says whether the variable `value` is of some kind. */
export type Test = (value: Code, scope: Scope) => Code;

/**
 * The scalars that every format must support. Each other scalar has a text form or a stand-in, which a format can use
 * instead.
 */
export type PrimitiveName = 'BOOLEAN' | 'INT' | 'LONG' | 'INT64' | 'FLOAT' | 'DOUBLE' | 'STRING' | 'BYTES';

export interface TextForm<T = unknown> {
  /** What the text must be, as a noun phrase. */
  readonly expected: string;
  /** The text needs no escapes in JSON. */
  format(this: void, value: T): string;
  /** Undefined for text that is not such a value. */
  parse(this: void, text: string): T | undefined;
}

export interface StandIn<T = unknown> {
  readonly name: PrimitiveName;
  to(this: void, value: T): unknown;
  /** Undefined for a primitive that stands for no such value. */
  from(this: void, primitive: never): T | undefined;
}

/** All that drey knows of a type without parts. */
export interface Scalar<T = unknown> {
  readonly expectation: Expectation;
  /** The values' `typeof`, or their class. Scalars that differ in it have no value in common. */
  readonly category: string | { readonly prototype: unknown };
  readonly test: Test;
  /** For a type that rounds: whether a value that passed `test` comes back as it is. */
  readonly isExact?: Test;
  /** An expression for the copy of a checked value. Without it, a value is its own copy. */
  readonly copy?: Test;
  readonly text?: TextForm<T>;
  /** By default, the text form stands in, as a `STRING`. */
  readonly standIn?: StandIn<T>;
  /** The scalars that hold each of these values. What those widen to is implied. */
  readonly widensTo?: readonly string[];
  /** Gives a value of any narrower scalar this one's form, and leaves other values as they are. */
  adopt?(this: void, value: unknown): unknown;
}

/** Tests for an instance of exactly this class. An instance of a subclass would come back as its parent. */
export const exactly =
  (target: object): Test =>
  (value, scope) =>
    js`(${value} instanceof ${scope.constant(target)} && ${value}.constructor === ${scope.constant(target)})`;

/** As `exactly`, for a class of which each realm has its own. */
export const exactlyBuiltin =
  (target: object): Test =>
  (value, scope) =>
    js`(${exactly(target)(value, scope)} || ${scope.constant(isForeignExactly)}(${value}, ${scope.constant(target)}))`;

export const withoutProperties =
  (target: object): Test =>
  (value, scope) =>
    js`${exactlyBuiltin(target)(value, scope)} && ${scope.constant(addedKeyOf)}(${value}) === undefined`;

export function orUndefined<T>(parse: (text: string) => T | undefined): (text: string) => T | undefined {
  return (text) => {
    try {
      return parse(text);
    } catch {
      return undefined;
    }
  };
}
