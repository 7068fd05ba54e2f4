// Lists the own properties of an object, and makes the errors for values that cannot be serialized.
import { describeValue, fieldStep, isInstance, SerializationError } from '../../core/index.js';
import { symbolKeyOf } from '../../model/index.js';
import type { ClassPlan } from './class-plan.js';
import type { ValueLocation } from './value-location.js';

export interface Property {
  readonly key: string;
  readonly value: unknown;
  readonly isEnumerable: boolean;
}

/** The location whose declared type, if any, speaks of the properties of this class. */
export function locationWithin(plan: ClassPlan, location: ValueLocation): ValueLocation {
  return location.declared?.describes(plan.prototype) ? location : plan.location;
}

export function propertiesOf(
  object: object,
  keys: readonly string[],
  plan: ClassPlan,
  location: ValueLocation,
): Property[] {
  refuseSymbolKeys(object);
  const transients = [...plan.transients, ...(location.declared?.transients ?? [])];
  return keys.filter((key) => !transients.includes(key)).map((key) => propertyOf(object, key));
}

function propertyOf(object: object, key: string): Property {
  const descriptor = Object.getOwnPropertyDescriptor(object, key)!;
  const isEnumerable = descriptor.enumerable === true;
  if ('value' in descriptor) return { key, value: descriptor.value, isEnumerable };
  // Later versions of V8 keep the stack behind a getter.
  if (key === 'stack' && isInstance(object, Error)) return { key, value: object.stack, isEnumerable };
  throw accessorProperty(key);
}

export function holdsOwnClass({ key, value }: Property, plan: ClassPlan): boolean {
  return key === 'constructor' && value !== null && value === plan.class;
}

/** The root of a path until the coder gives it the type's name. */
export const ROOT = 'value';

const LEAVE_IT_OUT =
  'Leave it out, mark the field as transient, or register a serializer for the class that holds it.';

export function unsupportedValue(value: unknown): SerializationError {
  return new SerializationError({ expected: 'data', received: describeValue(value), remedy: LEAVE_IT_OUT });
}

export function withoutClass(): SerializationError {
  return new SerializationError({
    expected: 'a plain object or an instance of a class',
    received: 'an object whose prototype belongs to no class',
    remedy: 'Copy its data into a plain object, or the items of an iterator into an array.',
  });
}

function accessorProperty(key: string): SerializationError {
  const problem = {
    expected: 'a property that holds a value',
    received: 'a getter or setter',
    remedy: 'Move it to a class, or store its value.',
  };
  return new SerializationError(problem, ROOT, fieldStep(key));
}

export function refuseSymbolKeys(value: object): void {
  const key = symbolKeyOf(value);
  if (key === undefined) return;
  const problem = {
    expected: 'a string as the key',
    received: 'a symbol',
    remedy: 'Give the field a string as its name, or register a serializer.',
  };
  throw new SerializationError(problem, ROOT, `[${String(key)}]`);
}
