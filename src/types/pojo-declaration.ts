// One set of checks for a POJO, whether decorators or Types.POJO declare it.
import { type Class, fieldStep, lineage } from '../../serializers/core/index.js';
import type { ClassNameOptions, PojoField, PojoType } from '../../serializers/model/index.js';
import { CLASS_NAME_OPTIONS, NAMES, type OptionRules } from './arguments.js';
import { isDescribed, notAType } from './descriptor-of.js';
import { refuseMistakes } from './type-declaration-error.js';
import type { TypeInformation } from './type-information.js';

/** How a field relates to stored data. */
export interface FieldOptions<T = unknown> {
  /** What the field holds when it is read from stored data that lacks it. Each record gets its own copy. */
  readonly default?: T;
  /** Names that the field had in stored data. */
  readonly aliases?: readonly string[];
}

/** The options of a POJO, apart from its fields. */
export interface PojoOptions extends ClassNameOptions {
  /** The Java class's full name. Bytes carry it for a subclass that is not registered. */
  readonly javaClass?: string;
  /** The subclasses that a reader should know without a registration. */
  readonly subclasses?: () => readonly TypeInformation[];
  /** Fields that stored data may have, and that were removed on purpose. Their values are dropped. */
  readonly removed?: readonly string[];
}

export const FIELD_OPTIONS: OptionRules = { default: ['a value', () => true], aliases: NAMES };

export const POJO_OPTIONS: OptionRules = {
  ...CLASS_NAME_OPTIONS,
  javaClass: ['a string', (value) => typeof value === 'string'],
  removed: NAMES,
  subclasses: ['a function that returns types', (value) => typeof value === 'function'],
};

export interface FieldDeclaration extends FieldOptions {
  readonly name: string;
  readonly type: unknown;
}

export interface PojoDeclaration extends PojoOptions {
  readonly name: string;
  readonly class?: Class;
  readonly parent?: PojoType;
  readonly rest?: PojoType['rest'];
  readonly fields: readonly FieldDeclaration[];
  readonly transients: readonly string[];
  /** The mistakes that the caller has already found, to be reported with the rest. */
  readonly mistakes: readonly string[];
}

export function declarePojo(declaration: PojoDeclaration): PojoType {
  const described = new Set<string>();
  const rest = declaration.rest ?? declaration.parent?.rest;
  refuseMistakes([
    ...(rest && declaration.class
      ? [
          `${declaration.name}, rest: expected plain objects, got a class. Give the class a field of Types.RECORD.`,
        ]
      : []),
    ...declaration.mistakes,
    ...declaration.fields.flatMap((field) => [...fieldMistakes(field, declaration, described)]),
    ...formerFieldMistakes(
      { fields: namesIn(declaration), removed: listed(declaration.removed) },
      declaration.name,
    ),
  ]);
  const { name, parent, javaClass, subclasses } = declaration;
  // A subclass may describe an inherited field again, or make it transient; the field keeps its place.
  const fields = new Map(
    [...(parent?.fields ?? []), ...declaration.fields.map(pojoField)].map((field) => [field.name, field]),
  );
  for (const transient of declaration.transients) fields.delete(transient);
  const inherited = (parent?.removed ?? []).filter((removed) => !fields.has(removed));
  return {
    kind: 'pojo',
    name,
    class: declaration.class,
    javaClass,
    subclasses,
    aliases: declaration.formerNames ?? [],
    fields: [...fields.values()],
    transients: [...new Set([...(parent?.transients ?? []), ...declaration.transients])].filter(
      (transient) => !fields.has(transient),
    ),
    removed: [...inherited, ...(declaration.removed ?? [])],
    ...(rest && { rest }),
    migratedParent: parent?.migration && parent.name,
  };
}

/** A value that is not a list has already been reported as a mistake. */
function listed(names: readonly string[] | undefined): readonly string[] {
  return Array.isArray(names) ? names : [];
}

/** The names and aliases of the own fields, and of those that are inherited. */
function namesIn({ parent, fields, transients }: PojoDeclaration): FieldNames[] {
  const own = new Set([...fields.map(({ name }) => name), ...transients]);
  const inherited = (parent?.fields ?? []).filter(({ name }) => !own.has(name));
  return [...inherited, ...fields.map(({ name, aliases }) => ({ name, aliases: listed(aliases) }))];
}

type FieldNames = Pick<PojoField, 'name' | 'aliases'>;

/** A stored field must have one meaning: it is a field of today, or an alias of one, or it was removed. */
export function formerFieldMistakes(
  { fields, removed = [] }: { readonly fields: readonly FieldNames[]; readonly removed?: readonly string[] },
  path: string,
): string[] {
  const mistakes: string[] = [];
  const owners = new Map(fields.map(({ name }) => [name, name]));
  for (const { name, aliases } of fields) {
    for (const alias of aliases) {
      const owner = owners.get(alias) ?? name;
      if (owner === name) owners.set(alias, name);
      else
        mistakes.push(
          `${path}${fieldStep(name)}: its alias '${alias}' also stands for the field ${owner}. Remove the alias. To give an old name a new meaning, use migratedFrom.`,
        );
    }
  }
  for (const name of removed.filter((each) => owners.has(each)))
    mistakes.push(
      `${path}: '${name}' is listed as removed, but it stands for the field ${owners.get(name)}. Take it out of removed. To give an old name a new meaning, use migratedFrom.`,
    );
  return mistakes;
}

function pojoField(field: FieldDeclaration): PojoField {
  const { descriptor } = field.type as TypeInformation;
  return {
    name: field.name,
    type: descriptor,
    aliases: field.aliases ?? [],
    ...('default' in field && { default: { value: field.default } }),
  };
}

function* fieldMistakes(
  field: FieldDeclaration,
  owner: PojoDeclaration,
  described: Set<string>,
): Generator<string> {
  const path = owner.name + fieldStep(field.name);
  if (!isDescribed(field.type)) yield notAType(path, field.type);
  if (described.has(field.name)) yield `${path}: it is described twice. Remove one.`;
  described.add(field.name);
  if (owner.transients.includes(field.name)) yield `${path}: it is both described and transient. Remove one.`;
  if (owner.class && isAccessor(owner.class, field.name)) {
    yield `${path}: expected a field, got an accessor. Describe the field that holds its value.`;
  }
}

function isAccessor(target: Class, name: string): boolean {
  return lineage(target).some((ancestor) => {
    const property = Object.getOwnPropertyDescriptor(ancestor.prototype, name);
    return property !== undefined && !('value' in property);
  });
}
