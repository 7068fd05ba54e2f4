// Finds the schema of a class from `pbjs -t static-module`. Such code has no descriptor, so its `encode` is run on a
// dummy message, with a writer that records the calls.
import { type Class, DataOutput, isPlainObject } from '../../core/index.js';
import { ENCODINGS } from './encodings.js';
import type { ScalarName } from './scalar-types.js';
import {
  type FieldSchema,
  hideDefaults,
  type Label,
  type MessageSchema,
  scalarValues,
  UNKNOWN_FIELDS,
} from './schema.js';
import { DELIMITED, END_GROUP, START_GROUP, tagOf } from './wire.js';

type Fields = Record<string, unknown>;

export type GeneratedClass = Class & {
  encode(message: object, writer: object): unknown;
  decode(bytes: Uint8Array): Fields;
  getTypeUrl?(): string;
  fromObject?(object: object): Fields;
  toObject?(message: object, options: object): Fields;
};

/** A call to the writer, and the field that was read last before it. */
interface Call {
  readonly method: string;
  readonly value: unknown;
  readonly field: string;
}

/**
 * One field as `encode` wrote it. Only a scalar has a writer method, and the method for a packed scalar has a plural
 * name.
 */
interface Written {
  readonly field: string;
  readonly tag: number;
  readonly method?: string;
  readonly inside: readonly Written[];
}

/** Stands for any message, and has no field set. */
const BLANK: object = new Proxy({}, { get: (_, key) => (key === 'length' ? 0 : BLANK) });
/** Stands for any value that is not zero or empty. */
const SAMPLE: object = new Proxy({}, { get: (_, key) => (key === 'length' ? 1 : BLANK) });

const schemas = new WeakMap<GeneratedClass, MessageSchema>();

export function isGeneratedClass(value: unknown): value is GeneratedClass {
  return typeof value === 'function' && Object.hasOwn(value, 'encode') && Object.hasOwn(value, 'decode');
}

export function generatedSchema(target: GeneratedClass): MessageSchema {
  let schema = schemas.get(target);
  if (schema === undefined) {
    schemas.set(
      target,
      (schema = {
        name: target.name,
        fullName: target.getTypeUrl?.().split('/').at(-1),
        class: target,
        fields: [],
      }),
    );
    try {
      schema.fields.push(...fieldsOf(target));
      hideDefaults(schema);
    } catch (error) {
      schemas.delete(target);
      throw error;
    }
  }
  return schema;
}

function fieldsOf(target: GeneratedClass): FieldSchema[] {
  const defaults = target.prototype as Fields;
  const namesWritten = (valueOf: (name: string) => unknown, areSet: boolean): Set<string> =>
    new Set(observeEncode(target, valueOf, areSet).map(({ field }) => field));
  const writtenIfUnset = namesWritten(() => BLANK, false);
  const writtenIfZero = namesWritten((name) => defaults[name] ?? SAMPLE, true);
  const labelOf = (name: string): Label => {
    if (writtenIfUnset.has(name)) return 'required';
    return collectionOf(defaults[name]) ?? (writtenIfZero.has(name) ? 'optional' : 'implicit');
  };
  const everyField = observeEncode(target, (name) => wrapInField(SAMPLE, labelOf(name)), true);
  return everyField.map((written) => fieldSchema(target, written, labelOf(written.field)));
}

function collectionOf(defaultValue: unknown): Label | undefined {
  if (Array.isArray(defaultValue)) return 'repeated';
  return isPlainObject(defaultValue) ? 'map' : undefined;
}

/** Wraps one value as a field with this label would hold it, such as in an array. */
function wrapInField(value: unknown, label: Label): unknown {
  return label === 'repeated' ? [value] : label === 'map' ? { 1: value } : value;
}

function unwrapField(field: unknown, label: Label): unknown {
  return label === 'repeated' || label === 'map' ? Object.values(field ?? {})[0] : field;
}

function observeEncode(
  target: GeneratedClass,
  valueOf: (name: string) => unknown,
  areSet: boolean,
): Written[] {
  const calls: Call[] = [];
  let field = '';
  const message = new Proxy(
    {},
    {
      get: (_, name: string) => (name === UNKNOWN_FIELDS ? undefined : valueOf((field = name))),
      getOwnPropertyDescriptor: () => (areSet ? { configurable: true } : undefined),
    },
  );
  const writer: object = new Proxy(
    {},
    {
      get: (_, method: string) => (value: unknown) => {
        calls.push({ method, value, field });
        return writer;
      },
    },
  );
  target.encode(message, writer);
  return takeFields(calls);
}

/** Takes calls up to the end of the message or the group. */
function takeFields(calls: Call[]): Written[] {
  const fields: Written[] = [];
  for (let call = calls.shift(); call && call.method !== 'ldelim'; call = calls.shift()) {
    const tag = call.value as number;
    if ((tag & 7) === END_GROUP) break;
    fields.push(
      (tag & 7) === START_GROUP
        ? { field: call.field, tag, inside: takeFields(calls) }
        : takeValue(tag, calls),
    );
  }
  return fields;
}

function takeValue(tag: number, calls: Call[]): Written {
  const { method, field } = calls.shift() as Call;
  if (method !== 'fork') return { field, tag, method, inside: [] };
  // Before version 8, a packed field is written value by value.
  if (calls[0].value === SAMPLE)
    return { field, tag, method: `${calls.splice(0, 2)[0].method}s`, inside: [] };
  return { field, tag, inside: takeFields(calls) };
}

function fieldSchema(target: GeneratedClass, written: Written, label: Label): FieldSchema {
  const { field: name, tag } = written;
  const [key, { method }] = label === 'map' ? written.inside : [undefined, written];
  const isPacked = method !== undefined && !(method in ENCODINGS);
  const scalarName = (isPacked ? method.slice(0, -1) : method) as ScalarName | undefined;
  return {
    name,
    number: tag >>> 3,
    label,
    values: scalarName
      ? scalarValues(scalarName, scalarName === 'int32' ? enumMembersOf(target, name, label) : undefined)
      : {
          kind: 'message',
          message: generatedSchema(classOfField(target, written, label)),
          isGroup: (tag & 7) === START_GROUP,
        },
    keys: key && scalarValues(key.method as ScalarName),
    isPacked,
    oneof: oneofOf(target, name),
  };
}

/** Decodes an empty value of the field, to see what is built. */
function classOfField(target: GeneratedClass, { field, tag }: Written, label: Label): GeneratedClass {
  const output = new DataOutput();
  const rest = label === 'map' ? [2, tagOf(2, DELIMITED), 0] : [(tag & 7) === START_GROUP ? tag + 1 : 0];
  for (const varint of [tag, ...rest]) output.writeVarUint(varint);
  let built: Fields;
  try {
    built = target.decode(output.toBytes());
  } catch (error) {
    // The complaint about a missing required field carries the message, or the value, that lacks it.
    const { instance } = error as { instance?: Fields };
    if (instance === undefined) throw error;
    built = instance;
  }
  const value = built.constructor === target ? (unwrapField(built[field], label) ?? built) : built;
  return (value as object).constructor as GeneratedClass;
}

/** `fromObject` spells out the names of an enum's members, and `toObject` confirms each. */
function enumMembersOf(
  target: GeneratedClass,
  name: string,
  label: Label,
): Record<string, number> | undefined {
  const { fromObject, toObject } = target;
  if (!fromObject || !toObject) return undefined;
  const nameOf = (value: unknown): unknown =>
    unwrapField(toObject.call(target, { [name]: wrapInField(value, label) }, { enums: String })[name], label);
  const members = Array.from(String(fromObject).matchAll(/case\s*["'`](\w+)["'`]/g), ([, member]) => {
    const value = unwrapField(fromObject.call(target, { [name]: wrapInField(member, label) })[name], label);
    return [member, value as number] as const;
  }).filter(([member, value]) => nameOf(value) === member);
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

/** A oneof is a getter that names the field that is set. */
function oneofOf(target: GeneratedClass, name: string): string | undefined {
  const properties = Object.entries(Object.getOwnPropertyDescriptors(target.prototype));
  return properties.find(([, { get }]) => get?.call({ [name]: SAMPLE }) === name)?.[0];
}
