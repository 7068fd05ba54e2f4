// The JSON of a Protobuf type is ProtoJSON. Version 0.1 spelled every message field by field, the well-known types
// too, and that is still read.
import type * as Protobuf from 'protobufjs/light.js';
import type { ProtobufType } from '../../../model/index.js';
import {
  checkedBy,
  deeperInText,
  isJsonObject,
  type JsonForm,
  type JsonForms,
  kindOf,
  type OpaqueJson,
  SOURCE_NEEDED,
} from '../../json/index.js';
import { schemaOf } from '../protobuf-format.js';
import { UNKNOWN_FIELDS } from '../schema.js';
import { viewOf, viewTypeOf } from './field-by-field.js';
import { messageSchema } from './proto-json-schema.js';
import {
  fromProtoJson,
  hasOwnMapping,
  messageTypeOf,
  refuseRepeatedKeys,
  textOf,
  toProtoJson,
  visitMessages,
} from './proto-json.js';
import { jsonTypeOf } from './rebuilt-types.js';

export const protobufJson: OpaqueJson<ProtobufType> = {
  form: protobufForm,
  describedAs: (type) => viewTypeOf(schemaOf(type)),
  schema: (type, define) => messageSchema(jsonTypeOf(type.messageType, schemaOf(type)), define),
};

function protobufForm(descriptor: ProtobufType, forms: JsonForms): JsonForm {
  const schema = schemaOf(descriptor);
  const type = jsonTypeOf(descriptor.messageType, schema);
  const coder = forms.context.coderFor(descriptor);
  const fieldByField = forms.of(viewTypeOf(schema));
  const write: JsonForm['write'] = (message, depth) => {
    const json = toProtoJson(type, message);
    // A Struct can mimic the earlier spelling, and inside another type a Value's null would read as no message.
    const isUnclear = likelihoodOfLegacyJson(type, json) === 'likely' || (json === null && depth > 0);
    return isUnclear ? fieldByField.write(viewOf(schema, message), depth) : textOf(json);
  };
  const read: JsonForm['read'] = (json, depth, isExact) => {
    refuseDeepTree(json, 0);
    const standard = (): unknown =>
      fromProtoJson(type, json, isExact, forms.options.unknownKeys === 'ignore');
    const earlier = (): unknown => fieldByField.read(copyOf(json), depth, isExact);
    const spelling = likelihoodOfLegacyJson(type, json);
    if (spelling === 'impossible') return standard();
    return spelling === 'likely' ? firstOf(earlier, standard) : firstOf(standard, earlier);
  };
  return { ...checkedBy(coder, { write, read }), checkText: (text) => refuseRepeatedKeys(type, text) };
}

/** The walks over a tree are recursive. A repeated field's array is no level of its own. */
function refuseDeepTree(json: unknown, depth: number): void {
  if (typeof json !== 'object' || json === null) return;
  for (const item of Object.values(json))
    refuseDeepTree(item, Array.isArray(item) && !Array.isArray(json) ? depth : deeperInText(depth));
}

/** The reader of described values takes a tree's arrays for its own. */
function copyOf(json: unknown): unknown {
  if (Array.isArray(json)) return json.map(copyOf);
  return isJsonObject(json)
    ? Object.fromEntries(Object.entries(json).map(([key, item]) => [key, copyOf(item)]))
    : json;
}

function firstOf(first: () => unknown, second: () => unknown): unknown {
  try {
    return first();
  } catch (error) {
    if (error === SOURCE_NEEDED) throw error;
    try {
      return second();
    } catch (secondError) {
      throw secondError === SOURCE_NEEDED ? secondError : error;
    }
  }
}

/** The two spellings differ in the well-known types, and in the keys of extensions. */
function likelihoodOfLegacyJson(type: Protobuf.Type, json: unknown): 'impossible' | 'possible' | 'likely' {
  let [isPossible, isLikely] = [true, false];
  visitMessages(type, json, undefined, (part, partJson) => {
    const keys = isJsonObject(partJson) ? Object.keys(partJson) : [];
    if (hasOwnMapping(part)) isPossible &&= isFieldByField(part, partJson);
    isLikely ||= hasOwnMapping(part)
      ? keys.length > 0
      : keys.some((key) => key.startsWith('.') && key in part.fields);
  });
  return isPossible ? (isLikely ? 'likely' : 'possible') : 'impossible';
}

function isFieldByField(type: Protobuf.Type, json: unknown): boolean {
  if (!isJsonObject(json)) return false;
  return Object.entries(json).every(([key, held]) => {
    if (!Object.hasOwn(type.fields, key) || held === null) return key === UNKNOWN_FIELDS;
    const field = type.fields[key];
    const nested = messageTypeOf(field);
    if (field.map ? !isJsonObject(held) : field.repeated !== Array.isArray(held)) return false;
    const items = field.map || field.repeated ? Object.values(held as object) : [held];
    return items.every((item) => (nested ? isFieldByField(nested, item) : kindOf(item) !== 'object'));
  });
}
