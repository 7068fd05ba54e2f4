import {
  type Class,
  type Coder,
  type Expectation,
  invalidValue,
  localPrototypeOf,
  readFailure,
  type TypeSerializer,
  writeFailure,
} from '../../core/index.js';

/** The values that a user's serializer is given. */
export interface CarriedType {
  readonly name: string;
  /** Undefined if it takes any value. */
  readonly target: Class | undefined;
  readonly coversSubclasses: boolean;
  readonly expectation: Expectation;
}

/** Runs a user's serializer. A registered one is given only the class that it was registered for. */
export function customCoder(
  serializer: TypeSerializer<unknown>,
  { name, target, coversSubclasses, expectation }: CarriedType,
): Coder {
  const checkClass = (value: unknown): void => {
    if (
      target === undefined ||
      (value instanceof target &&
        (coversSubclasses || localPrototypeOf(value as object) === target.prototype))
    )
      return;
    throw invalidValue(expectation, value);
  };
  return {
    write(value, output) {
      try {
        checkClass(value);
        serializer.serialize(value, output);
      } catch (error) {
        throw writeFailure(error, name);
      }
    },
    read(input, reuse) {
      try {
        return serializer.deserialize(input, reuse);
      } catch (error) {
        throw readFailure(error, name);
      }
    },
    copy(value) {
      try {
        checkClass(value);
        return serializer.copy(value);
      } catch (error) {
        throw writeFailure(error, name);
      }
    },
  };
}
