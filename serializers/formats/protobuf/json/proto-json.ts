// A message as ProtoJSON. protobufjs does the mapping. Around it, what that would lose is put back: the digits of a
// 64-bit number, the sign of -0, and unknown fields.
import type * as Protobuf from 'protobufjs/light.js';
import {
  DeserializationError,
  fieldStep,
  once,
  type Problem,
  SerializationError,
} from '../../../core/index.js';
import { addProperty } from '../../../model/index.js';
import {
  basicForm,
  isJsonObject,
  type JsonObject,
  kindOf,
  readScalar,
  readScaled,
  withNumbers,
} from '../../json/index.js';
import { UNKNOWN_FIELDS } from '../schema.js';
import { emptyType, protojson } from './rebuilt-types.js';

type Type = Protobuf.Type;
type Field = Protobuf.Field;

const OWN_MAPPING =
  /^\.google\.protobuf\.(?:Any|Duration|FieldMask|Struct|Timestamp|(?:List|Double|Float|U?Int(?:32|64)|Bool|String|Bytes)?Value)$/;

/** protobufjs builds a full name anew each time. */
const ownMappings = new WeakMap<Type, boolean>();

/** Whether it is a well-known type that ProtoJSON does not spell field by field. */
export function hasOwnMapping(type: Type): boolean {
  if (!ownMappings.has(type)) ownMappings.set(type, OWN_MAPPING.test(type.fullName));
  return ownMappings.get(type) === true;
}

const fieldIndices = new WeakMap<Type, ReadonlyMap<string, Field>>();

function fieldAt(type: Type, key: string): Field | undefined {
  let index = fieldIndices.get(type);
  if (index === undefined) {
    const entries = type.fieldsArray.flatMap((field) =>
      [field.name, field.protoName, keyOf(field)].map((name) => [name as string, field] as const),
    );
    fieldIndices.set(type, (index = new Map(entries)));
  }
  return index.get(key);
}

export function keyOf({ declaringField, jsonName }: Field): string {
  if (!declaringField) return jsonName as string;
  return `[${declaringField.fullName.slice(1).replace(/[^.]+$/, declaringField.protoName as string)}]`;
}

/** Each of a field's values, under its index or key. JSON of the wrong shape has none. */
function valuesIn(field: Field, held: unknown): [place: string | undefined, value: unknown][] {
  if (!field.repeated && !field.map) return [[undefined, held]];
  return (field.map ? isJsonObject(held) : Array.isArray(held)) ? Object.entries(held as object) : [];
}

function valueAt(held: unknown, place: string | undefined): unknown {
  return place === undefined ? held : (held as JsonObject | undefined)?.[place];
}

export function messageTypeOf({ resolvedType }: Field): Type | undefined {
  return resolvedType && 'fieldsArray' in resolvedType ? resolvedType : undefined;
}

/** Calls `visit` for the JSON of a message and of each in it, with the part of `message` that it stands for. */
export function visitMessages(
  type: Type,
  json: unknown,
  message: unknown,
  visit: (type: Type, json: unknown, message: JsonObject | undefined) => void,
): void {
  visit(type, json, message as JsonObject | undefined);
  if (hasOwnMapping(type) || !isJsonObject(json)) return;
  for (const key of Object.keys(json)) {
    const field = fieldAt(type, key);
    const nested = field && messageTypeOf(field);
    if (!nested || json[key] === null) continue;
    for (const [place, item] of valuesIn(field, json[key]))
      visitMessages(nested, item, valueAt(valueAt(message, field.name), place), visit);
  }
}

/** For a message as decoding gives it. */
export function toProtoJson(type: Type, message: unknown): unknown {
  let json: unknown;
  try {
    json = protojson().toJson(type, message as object);
  } catch (cause) {
    const problem = problemOf(cause, 'a message that ProtoJSON can spell', 'Correct it, or write its bytes.');
    throw new SerializationError(problem, type.name, '', { cause });
  }
  visitMessages(type, json, message, (part, partJson, partMessage) => {
    if (hasOwnMapping(part) || partMessage === undefined) return;
    for (const field of part.fieldsArray)
      if (Object.is(partMessage[field.name], -0) && Object.hasOwn(partMessage, field.name))
        addProperty(partJson as object, keyOf(field), -0);
    const unknown = partMessage[UNKNOWN_FIELDS] as Uint8Array[] | undefined;
    if (unknown)
      (partJson as JsonObject)[UNKNOWN_FIELDS] = unknown.map((run) =>
        basicForm('BYTES').write(run).slice(1, -1),
      );
  });
  return json;
}

/** As `JSON.stringify`, which would write -0 as 0. */
export function textOf(json: unknown): string {
  if (!holdsNegativeZero(json)) return JSON.stringify(json);
  if (typeof json === 'number') return basicForm('DOUBLE').write(json);
  if (Array.isArray(json)) return `[${json.map(textOf).join()}]`;
  const entries = Object.entries(json as object).map(
    ([key, item]) => `${JSON.stringify(key)}:${textOf(item)}`,
  );
  return `{${entries.join()}}`;
}

function holdsNegativeZero(json: unknown): boolean {
  return typeof json === 'object' && json !== null
    ? Object.values(json).some(holdsNegativeZero)
    : Object.is(json, -0);
}

/** Gives plain objects, which the message's coder accepts. */
export function fromProtoJson(
  type: Type,
  json: unknown,
  isExact: boolean,
  ignoreUnknownFields: boolean,
): unknown {
  const prepared = prepare(type, json, isExact, 0);
  const read = (part: Type, partJson: unknown): object =>
    protojson().fromJson(part, partJson, { ignoreUnknownFields });
  let message: object;
  try {
    message = { ...read(type, prepared) };
  } catch (cause) {
    const problem = problemOf(
      cause,
      'ProtoJSON',
      "Correct the JSON. For a newer writer's fields and enum members, pass unknownKeys: 'ignore'.",
    );
    throw new DeserializationError(problem, type.name, stepsToFault(type, prepared, read), { cause });
  }
  visitMessages(type, json, message, (part, partJson, partMessage) => {
    if (partMessage === undefined) return;
    const fields = isJsonObject(partJson) ? partJson : { value: partJson };
    if (hasOwnMapping(part) && !/(?:Double|Float)Value$/.test(part.name)) return;
    for (const key of Object.keys(fields)) {
      const field = fieldAt(part, key);
      if (
        (field?.type === 'double' || field?.type === 'float') &&
        Object.is(Number(withNumbers(fields[key])), -0) &&
        !field.repeated
      )
        partMessage[field.name] = -0;
    }
    const unknown = fields[UNKNOWN_FIELDS];
    if (unknown !== undefined)
      partMessage[UNKNOWN_FIELDS] = [unknown].flat().map((run) => readScalar(basicForm('BYTES'), run, true));
  });
  return message;
}

/** Well past protobufjs's own limit, which then gives the error. */
const DEEPEST_PREPARED = 200;

/** The JSON as protobufjs takes it: each 64-bit integer in a string, and no `$unknowns`. */
function prepare(type: Type, json: unknown, isExact: boolean, depth: number): unknown {
  if (depth > DEEPEST_PREPARED) return json;
  if (hasOwnMapping(type) && type.name === 'Any') return prepareAny(type, json, isExact, depth);
  if (hasOwnMapping(type)) return prepareScalar(type.fields.value, json, isExact);
  if (!isJsonObject(json)) return withNumbers(json);
  const entries = Object.entries(json).filter(([key]) => key !== UNKNOWN_FIELDS);
  return Object.fromEntries(
    entries.map(([key, held]) => {
      const field = fieldAt(type, key);
      const nested = field && messageTypeOf(field);
      const item = (value: unknown): unknown =>
        nested ? prepare(nested, value, isExact, depth + 1) : prepareScalar(field, value, isExact);
      if (field?.repeated && Array.isArray(held)) return [key, held.map(item)];
      if (!field?.map || !isJsonObject(held)) return [key, item(held)];
      return [key, Object.fromEntries(Object.entries(held).map(([mapKey, value]) => [mapKey, item(value)]))];
    }),
  );
}

function prepareScalar(field: Field | undefined, json: unknown, isExact: boolean): unknown {
  if (field?.long && kindOf(json) === 'number') return readScaled(json, isExact, 0)?.toString() ?? NaN;
  return isExact ? withNumbers(json) : json;
}

function prepareAny({ root, name }: Type, json: unknown, isExact: boolean, depth: number): unknown {
  if (!isJsonObject(json) || Object.keys(json).length === 0) return withNumbers(json);
  const url = json['@type'];
  // protobufjs would read it as empty.
  if (typeof url !== 'string')
    throw new DeserializationError(
      { expected: `an ${name} with its "@type"`, received: 'one without', remedy: 'Correct the JSON.' },
      name,
    );
  const held = url.endsWith('/') || url === '' ? null : root.lookup(url.slice(url.lastIndexOf('/') + 1));
  if (!held || !('fieldsArray' in held)) return json;
  const type = held as Type;
  return hasOwnMapping(type)
    ? { ...json, value: prepare(type, json.value, isExact, depth + 1) }
    : prepare(type, json, isExact, depth + 1);
}

/** protobufjs names no path, so each part is tried alone. */
function stepsToFault(type: Type, json: unknown, read: (type: Type, json: unknown) => unknown): string {
  const fails = (part: Type, partJson: unknown): boolean => {
    try {
      read(part, partJson);
      return false;
    } catch {
      return true;
    }
  };
  if (hasOwnMapping(type) || !isJsonObject(json)) return '';
  const key = Object.keys(json).find((candidate) => fails(type, { [candidate]: json[candidate] }));
  if (key === undefined) return '';
  const field = fieldAt(type, key);
  const nested = field && messageTypeOf(field);
  const [place, item] =
    (nested && valuesIn(field, json[key]).find(([, value]) => fails(nested, value))) ?? [];
  if (!nested || item === undefined) return fieldStep(key);
  const step = place === undefined ? '' : field.map ? `['${place}']` : `[${place}]`;
  return fieldStep(key) + step + stepsToFault(nested, item, read);
}

const LONGEST_REASON = 120;

function problemOf(cause: unknown, expected: string, remedy: string): Problem {
  const reason = (cause as Error).message.replace(/^\.\S+: /, '').slice(0, LONGEST_REASON);
  return { expected, received: `an error (${reason})`, remedy };
}

const noFields = /* @__PURE__ */ once(emptyType);

/** ProtoJSON forbids a key twice in one object, which only the text shows. */
export function refuseRepeatedKeys(type: Type, text: string): void {
  try {
    protojson().fromJsonString(noFields(), `{"":${text}}`, { ignoreUnknownFields: true });
  } catch (cause) {
    throw new DeserializationError(problemOf(cause, 'ProtoJSON', 'Give each key once.'), type.name);
  }
}
