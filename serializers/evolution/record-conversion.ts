// The code that builds today's object from a stored one's fields, and from the properties that had no description.
import { type Code, fieldStep, js, NOTHING, type Scope } from '../core/index.js';
import {
  addProperty,
  type Conversion,
  lower,
  type PojoField,
  type PojoType,
  type ProductNode,
  resolve,
  restOf,
  type Result,
  type SerializerContext,
  type TypeDescriptor,
} from '../model/index.js';
import { holdsAbsent } from './alternatives.js';
import { ADDED_FIELD_REMEDY, fillerFor } from './conversion-code.js';
import { convertField, ownKeyAmong, refuseOtherKeys, refuseRenamedKeys, refuseValue } from './conversions.js';

export const MISSING_FIELD = `stored data has no such field. ${ADDED_FIELD_REMEDY}`;
export const OTHER_PROPERTIES =
  "stored data may hold other properties than today's fields. Keep the object open, or convert it with migratedFrom.";

export interface RecordPlan {
  readonly today: PojoType;
  /** The root of the paths in errors. */
  readonly path: string;
  readonly context: SerializerContext;
  /** For each of today's fields, a variable with its stored value, already converted. */
  readonly values: readonly (Code | undefined)[];
  /** Stored fields that become other properties of an open object. */
  readonly moved?: readonly { readonly name: string; readonly value: Code }[];
  /** Today's fields that take a stored field of another name. */
  readonly renamed?: readonly { readonly name: string; readonly storedName: string }[];
  /** The stored properties that no field described. A field without a value looks for its own among them. */
  readonly others?: OtherProperties;
}

export interface OtherProperties {
  /** A variable with an object that has them. */
  readonly holder: Code;
  /** The keys of `holder` that belong to described fields. */
  readonly except: readonly string[];
  /** Whether they are the rest of an open object. If not, the generic serializer merely kept them. */
  readonly isRest: boolean;
  fit(type: TypeDescriptor): Conversion | undefined;
}

/** Declares `target`. */
export function buildFromStored(plan: RecordPlan, target: Code, scope: Scope): Code {
  const { today, values, others } = plan;
  const lacking = scope.name('lacking');
  const keys: Code[] = [];
  const fields = today.fields.map((field, at): Result => {
    const [value, result] = [values[at], scope.name(field.name)];
    if (value) return { code: NOTHING, result: value };
    const fill =
      fillerFor(field, plan.context)?.(scope) ??
      js`${scope.constant(refuseValue)}(${MISSING_FIELD}, ${plan.path}, ${fieldStep(field.name)})`;
    if (others === undefined) return { code: js`const ${result} = ${fill};`, result };
    const key = scope.name('key');
    if (field.aliases.length > 0) keys.push(key);
    const code = js`const ${key} = ${scope.constant(ownKeyAmong)}(${others.holder}, ${scope.constant([field.name, ...field.aliases], 'names')});
      if (${key} === undefined) ${lacking} = ${field.name};
      const ${result} = ${key} === undefined ? ${fill} : ${convertUndescribedField(field, js`${others.holder}[${key}]`, plan, scope)};`;
    return { code, result };
  });
  const clashes = (others?.isRest ? (plan.renamed ?? []) : []).map(
    ({ name, storedName }) =>
      js`if (Object.hasOwn(${others!.holder}, ${name})) ${scope.constant(refuseValue)}(${clashReason(name, storedName)}, ${plan.path}, ${fieldStep(name)});`,
  );
  const rest = restFor(plan, keys, lacking, scope);
  const results = [...fields.map(({ result }) => result), ...(today.rest ? [rest.result] : [])];
  return js`${others ? js`let ${lacking};` : NOTHING} ${clashes} ${fields.map(({ code }) => code)} ${rest.code}
    ${(lower(today) as ProductNode).build(results, target, scope)}`;
}

function clashReason(name: string, storedName: string): string {
  return `stored data has the field ${storedName}, which is called ${name} today, and also a property ${name}. Choose between them with migratedFrom.`;
}

/** The value, or the default in place of an undefined that the field does not admit. */
export function orDefault(
  field: PojoField,
  value: Code,
  present: Code,
  context: SerializerContext,
  scope: Scope,
): Code {
  if (!takesDefault(field)) return present;
  return js`(${value} === undefined ? ${fillerFor(field, context)!(scope)} : ${present})`;
}

export function takesDefault(field: PojoField): boolean {
  return field.default !== undefined && !holdsAbsent(resolve(field.type), 'undefined');
}

function convertUndescribedField(
  field: PojoField,
  value: Code,
  { others, path, context }: RecordPlan,
  scope: Scope,
): Code {
  const conversion = others!.fit(field.type);
  const converted = conversion
    ? convertWithPath(conversion, value, path, fieldStep(field.name), scope)
    : value;
  return orDefault(field, value, converted, context, scope);
}

function convertWithPath(
  conversion: Conversion,
  value: Code,
  root: string,
  step: string,
  scope: Scope,
): Code {
  return js`${scope.constant(convertField)}(${value}, (item) => ${conversion(js`item`, scope)}, ${root}, ${step})`;
}

/** `keys` are the variables that may name a property which a field took under an alias. */
function restFor(
  { today, others, moved = [], path }: RecordPlan,
  keys: readonly Code[],
  lacking: Code,
  scope: Scope,
): Result {
  const [rest, result] = [scope.name('others'), scope.name('rest')];
  const additions = moved.map(
    ({ name, value }) =>
      js`if (${value} !== undefined) ${scope.constant(addProperty)}(${result}, ${name}, ${value});`,
  );
  if (others === undefined)
    return { code: today.rest ? js`const ${result} = {}; ${additions}` : NOTHING, result };
  const removed = today.rest && others.isRest ? [] : (today.removed ?? []);
  const known = new Set([
    ...others.except,
    ...today.fields.map(({ name }) => name),
    ...today.transients,
    ...removed,
  ]);
  const collect = js`const ${rest} = ${scope.constant(restOf)}(${others.holder}, ${scope.constant(known, 'known')});
    ${keys.map((key) => js`if (${key} !== undefined) delete ${rest}[${key}];`)}`;
  if (today.rest) {
    const conversion = others.isRest ? undefined : others.fit(today.rest);
    const converted = conversion ? convertWithPath(conversion, rest, path, '', scope) : rest;
    return { code: js`${collect} const ${result} = { ...${converted} }; ${additions}`, result };
  }
  if (others.isRest)
    return {
      code: js`${collect} ${scope.constant(refuseOtherKeys)}(${rest}, ${OTHER_PROPERTIES}, ${path});`,
      result,
    };
  return {
    code: js`if (${lacking} !== undefined) { ${collect} ${scope.constant(refuseRenamedKeys)}(${rest}, ${lacking}, ${path}); }`,
    result,
  };
}
