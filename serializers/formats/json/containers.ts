// How containers and records look in a parsed tree.
import { DeserializationError, SerializationError } from '../../core/index.js';
import {
  type MapNode,
  type MapType,
  type PojoType,
  type ProductNode,
  ROW_KINDS,
  type RowKind,
  type SerializerContext,
  storedNamesOf,
  subclassOf,
  unmapped,
} from '../../model/index.js';
import type { JsonForm, JsonForms } from './form.js';
import { quote, scalarForm } from './scalar-forms.js';
import { badJson, isJsonObject, type JsonObject, keyAsNumber, orderedKeys } from './source.js';
import { CLASS_KEY, tagRefusal, withFirstEntry } from './tags.js';

/** The index of a sum's member, or -1, and the member's own JSON. */
export interface ChosenMember {
  readonly index: number;
  readonly json: unknown;
}

export type Pair = readonly [key: unknown, value: unknown];

export function isPairs(json: unknown): json is Pair[] {
  return Array.isArray(json) && json.every((pair) => Array.isArray(pair) && pair.length === 2);
}

/** A Map is read from pairs or from an object, as other writers spell even numeric keys as an object's. */
export function entriesOf(node: MapNode, json: unknown, hasSource: boolean): Pair[] | undefined {
  if (!isJsonObject(json)) {
    // A record is written as pairs only if it would look like the tag of undefined.
    const isWritten = (pairs: Pair[]): boolean =>
      node.type.layout !== 'RECORD' || pairs.some(([key]) => key === '$type');
    return isPairs(json) && isWritten(json) ? json : undefined;
  }
  const keys = unmapped(node.key.node);
  const isNumeric = keys.kind === 'scalar' && scalarForm(keys).kind === 'number';
  // A plain object puts integer keys first, whatever their order in the text.
  return orderedKeys(json, hasSource || node.type.layout === 'RECORD').map((key) => [
    isNumeric ? keyAsNumber(key) : key,
    json[key],
  ]);
}

/** Whether a record's JSON Schema admits any value under the key, as it matches none of the schema's patterns. */
export function isUndescribedKey({ keyPatterns }: MapType, key: unknown): boolean {
  return keyPatterns !== undefined && !keyPatterns.some((pattern) => pattern.test(key as string));
}

export function refuseRepeats(): never {
  throw new DeserializationError({
    expected: 'each element or key once',
    received: 'one twice',
    remedy: 'Correct the JSON, or describe the field with Types.LIST.',
  });
}

/** The JSON of each field of a tuple or a row. An inserted row is an array too, and any other is `{ kind, fields }`. */
export function positionalFieldsOf({ type, fields }: ProductNode, json: unknown): unknown[] | undefined {
  let items = json;
  if (type.kind === 'tuple' && type.rest && Array.isArray(json))
    items = [...(json as unknown[]).slice(0, type.elements.length), json.slice(type.elements.length)];
  if (type.kind === 'row') {
    const hasKind =
      isJsonObject(json) && ROW_KINDS.includes(json.kind as RowKind) && Object.keys(json).length === 2;
    const [kind, elements] = hasKind ? [json.kind, json.fields] : ['INSERT', json];
    items = Array.isArray(elements) && [kind, ...(elements as unknown[])];
  }
  return Array.isArray(items) && items.length === fields.length ? items : undefined;
}

const SIDES = ['left', 'right'];

export function sideOf(json: unknown): ChosenMember {
  const keys = isJsonObject(json) ? Object.keys(json) : [];
  const index = keys.length === 1 ? SIDES.indexOf(keys[0]) : -1;
  return { index, json: index === -1 ? json : (json as JsonObject)[keys[0]] };
}

/** What `$class` may call the type. The first is written. */
export function namesOf(type: PojoType, context: SerializerContext): string[] {
  return [...storedNamesOf(type, context), type.name];
}

export function subclassNamed(name: unknown, base: PojoType, { context }: JsonForms): PojoType | undefined {
  const named = [base, ...context.subclassesOf(base).known()].filter((type) =>
    namesOf(type, context).includes(name as string),
  );
  return named.length === 1 ? named[0] : undefined;
}

/** An instance of a subclass where its parent is declared: the subclass's own object, with its name in `$class`. */
export function subclassForm(base: PojoType, forms: JsonForms): JsonForm {
  const expectation = {
    expected: `the name of one known subclass of ${base.name}`,
    remedy: 'Register the subclass with registerPojoType, and pass that config.',
  };
  return {
    write(value, depth) {
      const type = describe(value, base, forms);
      if (forms.options.tags === false) throw tagRefusal(`an instance of the subclass ${type.name}`);
      const text = forms.of(type).write(value, depth);
      // A subclass that only its registered serializer can carry is a string.
      return withFirstEntry(
        CLASS_KEY,
        quote(namesOf(type, forms.context)[0]),
        text.startsWith('{') ? text : `{"$value":${text}}`,
      );
    },
    read(json, depth, hasSource) {
      const { [CLASS_KEY]: name, $value } = json as JsonObject;
      const type = subclassNamed(name, base, forms);
      if (type === undefined) throw badJson(expectation, name);
      return forms.of(type).read(typeof $value === 'string' ? $value : json, depth, hasSource);
    },
  };
}

function describe(value: unknown, base: PojoType, forms: JsonForms): PojoType {
  const type = subclassOf(value, base, forms.context);
  if (subclassNamed(namesOf(type, forms.context)[0], base, forms) === type) return type;
  throw new SerializationError({
    expected: `one class named ${type.name} among ${base.name} and its subclasses`,
    received: 'two',
    remedy: 'Rename one, as JSON has only the name.',
  });
}
