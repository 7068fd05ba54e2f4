// JSON text for any type. The formats of opaque types supply their own, which they build from these parts.
export { builtinWith } from './builtins.js';
export { EPOCH_UNITS, type EpochUnit, withEpoch } from './epoch.js';
export { checkedBy, deeperInText, type JsonForm, type JsonForms, type JsonOptions } from './form.js';
export { Forms, type JsonText, type OpaqueJson, type OpaqueJsonByKind } from './forms.js';
export { MASKED_KEY, type MaskedJson } from './generic-form.js';
export { basicSchema, type JsonSchema, objectOf, type SchemaDefiner, SchemaWriter } from './json-schema.js';
export { type JsonValue, jsonValueOf, treeOf } from './json-values.js';
export { basicForm, quote, readScalar, readScaled, type ScalarForm } from './scalar-forms.js';
export {
  badJson,
  CORRECT_JSON,
  exactTree,
  isJsonObject,
  type JsonObject,
  JsonSyntaxError,
  kindOf,
  literalOf,
  orderedKeys,
  parserFor,
  SOURCE_NEEDED,
  withNumbers,
} from './source.js';
export {
  CLASS_KEY,
  escapeKey,
  isTagged,
  UNDEFINED_KEY,
  unescapeKey,
  UNTRANSFORMED_KEY,
  withFirstEntry,
} from './tags.js';
export { EntryWriter, keysListedIn, UntypedForm, writeAt } from './untyped.js';
