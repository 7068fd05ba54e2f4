// Descriptions for object types that hold only data.
import { ts } from 'ts-morph';
import { bracketed, call, keyOf, literal, onePerLine } from '../module.js';
import { defaultValueOf } from './default-value.js';
import type { Describer } from './describer.js';
import { type Place, refusal } from './place.js';
import { constantsIn } from './primitives.js';
import { isInLibrary } from './program.js';
import { namesIn, type Tag, tagOf } from './tags.js';
import { isAlwaysAbsent, isNever, literalOf, membersOf } from './type-kinds.js';
import { elementNodes } from './written-types.js';

/**
 * With `checkedAs`, the compiler compares each field with that of the static type. An inline type is stored with no name
 * of its own, as a name made from its place would change with the names around it, and no tag could declare that.
 */
export function describeObject(
  describer: Describer,
  type: ts.Type,
  place: Place,
  checkedAs?: string,
): string {
  const { checker, output } = describer;
  const properties = propertiesOf(type, checker);
  const rest = describeRest(describer, type, place);
  if (rest !== undefined && properties.length === 0) return call(`${output.Types}.RECORD`, rest);

  const transients = properties.filter((property) => isTransient(property, place, checker));
  const fields = properties.filter((property) => !transients.includes(property));
  const perField = (entry: (field: ts.Symbol) => string | undefined): string[] =>
    fields.flatMap((field) => {
      const text = entry(field);
      return text === undefined ? [] : `${keyOf(field.name)}: ${text}`;
    });
  const owners = [...(place.owners ?? []), type.aliasSymbol, type.getSymbol()];
  // A field that a parent removed may be declared again here.
  const removedAbove = namesIn(ancestorsOf(type), 'removed').filter((name) => !type.getProperty(name));
  const options = Object.entries({
    aliases: objectOf(perField((field) => listOf(namesIn([field], 'alias')))),
    defaults: objectOf(perField((field) => describeDefault(describer, field, checkedAs))),
    formerNames: listOf(namesIn(owners, 'formerName')),
    removed: listOf([...new Set([...namesIn(owners, 'removed'), ...removedAbove])]),
    rest,
    transient: listOf(transients.map(({ name }) => name)),
  }).flatMap(([name, text]) => (text === undefined ? [] : `${name}: ${text}`));
  return call(
    `${output.Types}.POJO${checkedAs === undefined ? '' : `<${checkedAs}>()`}`,
    literal(place.owners ? place.path : Object.name),
    onePerLine(
      '{}',
      perField((field) =>
        describer.describeTagged(checker.getTypeOfSymbol(field), field, placeOf(field, place)),
      ),
    ),
    ...(options.length > 0 ? [bracketed('{}', options)] : []),
  );
}

/**
 * A suffix that tells an inline object type from the other members of its union. It is made from the literal fields, or
 * else from all fields.
 */
export function memberSuffixOf(type: ts.Type, checker: ts.TypeChecker): string {
  const properties = propertiesOf(type, checker).filter(
    (each) => !isAlwaysAbsent(checker.getTypeOfSymbol(each)),
  );
  const tags = properties.flatMap((each) => literalOf(checker.getTypeOfSymbol(each), checker) ?? []);
  return (tags.length > 0 ? tags : properties.map(({ name }) => name)).join('_') || 'empty';
}

/** Sorted, so that reordering the source changes no stored byte. A property under a symbol is a brand. */
function propertiesOf(type: ts.Type, checker: ts.TypeChecker): ts.Symbol[] {
  return checker
    .getPropertiesOfType(type)
    .filter(({ escapedName }) => !String(escapedName).startsWith('__@'))
    .sort((first, second) => (first.name < second.name ? -1 : 1));
}

function ancestorsOf(type: ts.Type): ts.Symbol[] {
  const parents = type.isIntersection()
    ? type.types
    : (((type as Partial<ts.TypeReference>).target ?? type).getBaseTypes() ?? []);
  return parents.flatMap((parent) =>
    [parent.aliasSymbol ?? parent.getSymbol() ?? [], ancestorsOf(parent)].flat(),
  );
}

function placeOf(field: ts.Symbol, owner: Place): Place {
  const declaration = field.declarations?.find((each) => !isInLibrary(each));
  return {
    path: `${owner.path}.${field.name}`,
    declaration: declaration ?? owner.declaration,
    node: declaration && ts.isPropertySignature(declaration) ? declaration.type : undefined,
    storedAs: owner.storedAs,
  };
}

function isTransient(property: ts.Symbol, owner: Place, checker: ts.TypeChecker): boolean {
  const type = checker.getTypeOfSymbol(property);
  const isOptional = Boolean(property.flags & ts.SymbolFlags.Optional);
  if (!tagOf(property, 'transient')) return isOptional && isAlwaysAbsent(type);
  if (isOptional) return true;
  throw refusal(
    placeOf(property, owner),
    'an optional field with @transient',
    'a required one',
    `Write ${property.name}?, as a decoded value lacks it.`,
  );
}

/** The description for the values of an index signature. */
function describeRest(describer: Describer, type: ts.Type, place: Place): string | undefined {
  const [first, ...others] = describer.checker
    .getIndexInfosOfType(type)
    .filter((index) => !isNever(index.type));
  if (first === undefined) return undefined;
  if (others.some((other) => other.type !== first.type) || first.keyType.flags & ts.TypeFlags.ESSymbol)
    throw refusal(
      place,
      'one index signature, for strings or numbers',
      'others',
      'Use one signature, or a Map.',
    );
  const node =
    first.declaration?.type ??
    (type.aliasSymbol?.name === 'Record' ? elementNodes(place.node)[1] : undefined);
  return describer.describe(first.type, { ...place, owners: undefined, node });
}

function describeDefault(
  describer: Describer,
  field: ts.Symbol,
  checkedAs: string | undefined,
): string | undefined {
  const tag: Tag | undefined = tagOf(field, 'default');
  if (tag === undefined) return undefined;
  const { checker, output } = describer;
  const members = membersOf(checker.getTypeOfSymbol(field));
  const constants = constantsIn(members, checker);
  const value = defaultValueOf(tag, {
    global: (name) => output.global(name),
    enumMember: (name) => constants.find((each) => each.name === name)?.value as string | number | undefined,
  });
  // The module imports only types, so it cannot name a member of an enum.
  if (!members.some(({ flags }) => flags & ts.TypeFlags.EnumLiteral)) return value;
  return `${value} as ${checkedAs === undefined ? 'never' : `${checkedAs}[${literal(field.name)}]`}`;
}

function listOf(names: readonly string[]): string | undefined {
  return names.length === 0 ? undefined : literal(names);
}

function objectOf(entries: readonly string[]): string | undefined {
  return entries.length === 0 ? undefined : bracketed('{}', entries);
}
