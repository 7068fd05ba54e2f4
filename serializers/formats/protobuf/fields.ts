// The checks and conversions of fields that generated code calls.
import {
  badBytes,
  fieldStep,
  isInstance,
  localPrototypeOf,
  readFailure,
  SerializationError,
  textToBytes,
} from '../../core/index.js';
import { type RangeName, refuse } from './scalar-types.js';
import { type FieldSchema, type MessageSchema, UNKNOWN_FIELDS } from './schema.js';

function isBareObject(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = localPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** An object with the message's fields, for a value that is not of its class. */
export function acceptMessage({ name, fullName }: MessageSchema, value: unknown): object {
  if (isBareObject(value)) return value;
  const isTimestamp = fullName === 'google.protobuf.Timestamp';
  if (isTimestamp && isInstance(value, Date) && !Number.isNaN(value.getTime())) {
    const seconds = Math.floor(value.getTime() / 1000);
    return { seconds, nanos: (value.getTime() - seconds * 1000) * 1e6 };
  }
  return refuse(
    `an instance of ${name}${isTimestamp ? ', a valid Date' : ''} or a plain object`,
    value,
    `Create it with the same message type, or pass a plain object with the fields of ${name}.`,
  );
}

export function refuseUnknownKeys(
  message: MessageSchema,
  names: ReadonlySet<string>,
  keys: readonly string[],
): void {
  const extra = keys.find((key) => !names.has(key) && key !== UNKNOWN_FIELDS);
  if (extra === undefined) return;
  const letters = (name: string): string => name.replaceAll('_', '').toLowerCase();
  const meant = [...names].find((name) => letters(name) === letters(extra));
  const problem = {
    expected: `only the fields of ${message.name}`,
    received: 'another field',
    remedy: meant ? `Its name here is ${meant}.` : 'Add the field to the .proto file, or remove it.',
  };
  throw new SerializationError(problem, message.name, fieldStep(extra));
}

export function refuseSecondMember(oneof: string): never {
  throw new SerializationError({
    expected: `one field of the oneof ${oneof}`,
    received: 'a second',
    remedy: 'Delete the other, or set it to null.',
  });
}

export function acceptArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : refuse('an array', value);
}

/** Whether it is a Map, and not a plain object. */
export function acceptMap(value: unknown, keys: RangeName): boolean {
  if (isBareObject(value)) return false;
  if (!isInstance<Map<unknown, unknown>>(value, Map)) return refuse('a plain object or a Map', value);
  if (keys === 'string' || new Set(Array.from(value.keys(), String)).size === value.size) return true;
  throw new SerializationError({
    expected: 'each key once',
    received: 'one in two forms, such as 1 and 1n',
    remedy: 'Give all the keys one form.',
  });
}

/**
 * Converts an object's key to a value of the map's key type. An invalid key is returned unchanged, for that type's
 * check to refuse.
 */
export function keyValue(key: unknown, range: RangeName): unknown {
  if (typeof key !== 'string' || range === 'string') return key;
  if (range === 'bool') return key === 'true' ? true : key === 'false' ? false : key;
  if (/^(?:0|-?[1-9]\d*)$/.test(key)) return range === 'int32' || range === 'uint32' ? Number(key) : key;
  // protobufjs's own decoder gives a 64-bit key as eight characters, one for each byte.
  if (!/^[^\u0100-\uffff]{8}$/.test(key)) return key;
  const view = new DataView(textToBytes(key, 'latin1').buffer);
  return range === 'int64'
    ? view.getBigInt64(0, true)
    : range === 'uint64'
      ? view.getBigUint64(0, true)
      : key;
}

/** The message that a field holds, if it holds one that may come in parts. */
function mergedBy({ label, values }: FieldSchema): MessageSchema | undefined {
  return values.kind === 'message' && label !== 'repeated' && label !== 'map' ? values.message : undefined;
}

/** Whether `requireFields` has anything to check. */
export function hasRequiredFields(root: MessageSchema): boolean {
  const messages = new Set([root]);
  for (const { fields } of messages) {
    if (fields.some(({ label }) => label === 'required')) return true;
    for (const field of fields) messages.add(mergedBy(field) ?? root);
  }
  return false;
}

/** For a decoded message, once all its parts have merged. */
export function requireFields(message: MessageSchema, value: Record<string, unknown>): void {
  for (const field of message.fields) {
    const held = Object.hasOwn(value, field.name) ? value[field.name] : undefined;
    const nested = mergedBy(field);
    try {
      if (held === undefined && field.label === 'required') throw badBytes('a required field', 'none');
      if (held !== undefined && nested) requireFields(nested, held as typeof value);
    } catch (error) {
      throw readFailure(error, message.name, fieldStep(field.name));
    }
  }
}
