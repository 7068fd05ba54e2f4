// The generic serializer: any graph of objects, without a description. docs/generic-format.md has its bytes.
import {
  badBytes,
  type Coder,
  describeValue,
  type Expectation,
  invalidValue,
  isInstance,
  isPlainObject,
  lazyCoder,
  madeBy,
} from '../../core/index.js';
import {
  type Format,
  type GenericType,
  type PojoType,
  recordExpectation,
  type SerializerContext,
  typesWithin,
} from '../../model/index.js';
import { Copier } from './copier.js';
import { declaredTypeFor } from './declared-type.js';
import { DefinitionReaders } from './definition-readers.js';
import { PLAIN } from './format.js';
import { ObjectPlanner } from './object-planner.js';
import { ROOT } from './properties.js';
import { Reader } from './reader.js';
import { ValueLocation } from './value-location.js';
import { Writer } from './writer.js';

type CarriedType = PojoType | GenericType;

export const genericFormat: Format = {
  createCoder: (type: CarriedType, context) => madeBy(createGenericCoder, type, context),
};

export function createGenericCoder(type: CarriedType, context: SerializerContext): Coder {
  const name = type.kind === 'pojo' ? type.name : (type.class?.name ?? ROOT);
  const rootLocation = (): ValueLocation =>
    new ValueLocation(declaredTypeFor(type, { context, classReference: () => Uint8Array.of(PLAIN) }));
  /**
   * An object without a prototype, such as a row from `node:sqlite`, is accepted as a plain object. Any other wrong
   * class is refused.
   */
  const asPlainObject = (value: unknown): object => {
    const isRow = typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === null;
    if (isRow && type.class === undefined) return { ...value };
    throw invalidValue(expectationOf(type), value, name);
  };

  return lazyCoder({
    write() {
      const [fits, location] = [classCheck(type), rootLocation()];
      const writer = new Writer(ObjectPlanner.of(context), name);
      return (value, output) => {
        writer.record(fits(value) ? value : asPlainObject(value), location, output);
      };
    },

    read() {
      // A migration reads stand-ins for classes, and checks each value once it is converted.
      const isMigrating = context.classes.placeholderFor !== undefined;
      if (isMigrating) mentionStoredClasses(type, context);
      const fits = isMigrating ? () => true : classCheck(type);
      const reader = new Reader(new DefinitionReaders(type, ObjectPlanner.of(context)), name);
      return (input) => {
        const value = reader.record(input);
        if (!fits(value)) throw badBytes(expectationOf(type).expected, describeValue(value), name);
        return value;
      };
    },

    copy() {
      const [fits, location] = [classCheck(type), rootLocation()];
      const copier = new Copier(ObjectPlanner.of(context), name);
      return (value, depth) => {
        return copier.record(fits(value) ? value : asPlainObject(value), location, depth);
      };
    },
  });
}

function classCheck(type: CarriedType): (value: unknown) => boolean {
  const target = type.class;
  if (target !== undefined && target !== Object)
    return (value) => value instanceof target || isInstance(Object(value), target);
  return type.kind === 'generic' ? () => true : isPlainObject;
}

function expectationOf(type: CarriedType): Expectation {
  if (type.kind === 'pojo') return recordExpectation(type);
  return {
    expected: `an instance of ${type.class?.name}`,
    remedy: 'For values of any class, use Types.GENERIC().',
  };
}

/** A tag is only the hash of a name; the stored description has the name itself. */
function mentionStoredClasses(type: CarriedType, context: SerializerContext): void {
  const { names } = ObjectPlanner.of(context);
  for (const inner of typesWithin(type)) {
    if (inner.kind !== 'pojo') continue;
    for (const { name } of [inner, ...context.subclassesOf(inner).known()]) names.addTagName(name);
  }
}
