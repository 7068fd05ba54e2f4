// What reading any library's schema involves: recursion, what a schema declares of its earlier versions, and
// collecting every mistake.
import type { PojoField, TypeDescriptor } from '../../../serializers/model/index.js';
import { NAMES, optionMistakes, type OptionRules } from '../arguments.js';
import { otherwiseMistakes } from '../enum-type.js';
import { formerFieldMistakes } from '../pojo-declaration.js';
import { refuseMistakes, TypeDeclarationError } from '../type-declaration-error.js';
import { anything, NEVER, unionOf, alternativesOf } from './descriptors.js';

/** Each level takes a dozen calls, so many more would overflow the stack. */
const MOST_LEVELS = 350;

export interface TranslationOptions {
  readonly overrides: Iterable<readonly [unknown, TypeDescriptor]>;
  /** Whether an object whose schema says nothing of other keys keeps them. */
  readonly isOpen: boolean;
}

/** What a schema says of stored data, as the user wrote it. */
export interface Declarations {
  readonly aliases?: unknown;
  readonly formerNames?: unknown;
  readonly removed?: unknown;
  readonly otherwise?: unknown;
}

const DECLARATIONS: OptionRules = { aliases: NAMES, formerNames: NAMES, removed: NAMES };

/** The target of a lazy type. */
interface Placeholder {
  descriptor: TypeDescriptor;
}

export abstract class Translation<Schema> {
  readonly isOpen: boolean;
  /** The fields that have a default, which may yet prove not to fit. */
  readonly fieldsWithDefaults: PojoField[] = [];
  private readonly mistakes = new Set<string>();
  /** A schema that is still being translated is represented by a lazy type. */
  private readonly types = new Map<Schema, TypeDescriptor>();
  /** The path of each placeholder that something refers to. */
  private readonly recursions = new Map<Placeholder, string>();
  private readonly pending = new Map<Placeholder, () => TypeDescriptor>();
  private depth = 0;

  constructor({ overrides, isOpen }: TranslationOptions) {
    this.isOpen = isOpen;
    for (const [schema, type] of overrides) this.types.set(schema as Schema, type);
  }

  /** Throws a `TypeDeclarationError` with every mistake in the schema. */
  typeOf(schema: Schema, path: string): TypeDescriptor {
    const type = this.part(schema, path);
    if (type === NEVER) this.refuse(path, 'one that admits no value', 'Correct the schema.');
    for (const placeholder of this.pending.keys()) this.settle(placeholder);
    for (const [placeholder, at] of this.recursions) {
      if (isOwnAlternative(placeholder))
        this.refuse(
          at,
          'one that is only a reference to itself',
          'Refer to it from inside an object or an array.',
        );
    }
    refuseMistakes([...this.mistakes]);
    return type;
  }

  /**
   * Translates the schema of a whole value, such as a property. By contrast, `of` is also called for one side of an
   * intersection.
   */
  protected part(schema: Schema, path: string): TypeDescriptor {
    return this.of(schema, path);
  }

  protected of(schema: Schema, path: string): TypeDescriptor {
    const known = this.types.get(schema);
    if (known?.kind === 'lazy' && typeof known.target !== 'function' && !this.recursions.has(known.target))
      this.recursions.set(known.target, path);
    if (known) return known;
    if (++this.depth > MOST_LEVELS) {
      throw new TypeDeclarationError([
        `${path.slice(0, 100)}…: expected at most ${MOST_LEVELS} levels of schemas, got more. A recursive schema must refer to itself, not make a new one each time.`,
      ]);
    }
    const placeholder = { descriptor: NEVER };
    this.types.set(schema, { kind: 'lazy', target: placeholder });
    const type = this.translate(schema, path);
    placeholder.descriptor = type === NEVER ? anything('its schema admits no value') : type;
    this.types.set(schema, type);
    this.depth--;
    return type;
  }

  protected abstract translate(schema: Schema, path: string): TypeDescriptor;

  /** A type that can be worked out only when the schemas around it have been read. */
  later(translate: () => TypeDescriptor): TypeDescriptor {
    const placeholder = { descriptor: anything('its schema is an intersection with itself') };
    this.pending.set(placeholder, translate);
    return { kind: 'lazy', target: placeholder };
  }

  /** For use inside `later`: what a lazy type stands for. */
  settled(type: TypeDescriptor): TypeDescriptor {
    if (type.kind !== 'lazy') return type;
    if (typeof type.target === 'function') return this.settled(type.target().descriptor);
    this.settle(type.target);
    return isOwnAlternative(type.target) ? NEVER : this.settled(type.target.descriptor);
  }

  private settle(placeholder: Placeholder): void {
    const translate = this.pending.get(placeholder);
    this.pending.delete(placeholder);
    const type = translate?.() ?? NEVER;
    if (type !== NEVER) placeholder.descriptor = type;
  }

  refuse(path: string, received: string, remedy: string): TypeDescriptor {
    this.mistakes.add(`${path}: expected a schema that says what its values are, got ${received}. ${remedy}`);
    return { kind: 'generic' };
  }

  protected report(mistakes: readonly string[]): void {
    for (const mistake of mistakes) this.mistakes.add(mistake);
  }

  field(field: PojoField): PojoField {
    if (field.default) this.fieldsWithDefaults.push(field);
    return field;
  }

  /** Checks the aliases of an object's fields against each other. */
  checked(type: TypeDescriptor, path: string): TypeDescriptor {
    if (type.kind === 'pojo') this.report(formerFieldMistakes(type, path));
    return type;
  }

  protected aliasesIn(declarations: readonly Declarations[], path: string): string[] {
    return [...new Set(declarations.flatMap(({ aliases }) => this.names({ aliases }, path)))];
  }

  /** A declaration beside a nullable type, a union or a reference is for the objects or the enum inside it. */
  protected declared(type: TypeDescriptor, declarations: Declarations, path: string): TypeDescriptor {
    const formerNames = this.names({ formerNames: declarations.formerNames }, path);
    const removed = this.names({ removed: declarations.removed }, path);
    const otherwise = declarations.otherwise as string | number | undefined;
    if (formerNames.length + removed.length === 0 && otherwise === undefined) return type;
    const isUsed = { removed: removed.length === 0, otherwise: otherwise === undefined };
    const declare = (member: TypeDescriptor): TypeDescriptor => {
      if (member.kind === 'lazy') {
        isUsed.removed = isUsed.otherwise = true;
        return this.later(() => unionOf(alternativesOf(this.settled(member)).map(declare)));
      }
      if (member.kind === 'pojo') {
        isUsed.removed = true;
        const aliases = [...formerNames, ...member.aliases];
        return this.checked({ ...member, aliases, removed: [...(member.removed ?? []), ...removed] }, path);
      }
      if (otherwise === undefined) return member;
      const listed: TypeDescriptor =
        member.kind === 'literal' && member.value === otherwise
          ? { kind: 'enum', members: [{ name: String(otherwise), value: otherwise }], isJsonValue: true }
          : member;
      if (listed.kind !== 'enum') return member;
      isUsed.otherwise = true;
      this.report(otherwiseMistakes({ ...listed, otherwise }, path));
      return { ...listed, otherwise };
    };
    const result = withEachAlternative(type, declare);
    if (!isUsed.removed)
      this.report([
        `${path}: expected an object with fields, as it declares removed. Move removed to the object.`,
      ]);
    if (!isUsed.otherwise)
      this.report([`${path}: expected an enum, as it declares otherwise. Move otherwise to the enum.`]);
    return result;
  }

  /** The names in one declaration. */
  private names(declaration: Declarations, path: string): readonly string[] {
    const mistakes = optionMistakes(path, declaration, DECLARATIONS);
    this.report(mistakes);
    return mistakes.length > 0 ? [] : ((Object.values(declaration)[0] as string[] | undefined) ?? []);
  }
}

/** It keeps the type's structure, and so its bytes. */
function withEachAlternative(
  type: TypeDescriptor,
  replace: (member: TypeDescriptor) => TypeDescriptor,
): TypeDescriptor {
  if (type.kind === 'union' && type !== NEVER)
    return { ...type, members: type.members.map((member) => withEachAlternative(member, replace)) };
  if (type.kind !== 'nullable') return replace(type);
  const inner = withEachAlternative(type.inner, replace);
  return inner === type.inner ? type : { ...type, inner };
}

/** Whether a type leads back to itself with no object or array on the way, so that checking a value would never end. */
function isOwnAlternative(placeholder: Placeholder): boolean {
  const reached = new Set(alternativesOf(placeholder.descriptor));
  for (const type of reached) {
    if (type.kind !== 'lazy' || typeof type.target === 'function') continue;
    if (type.target === placeholder) return true;
    for (const alternative of alternativesOf(type.target.descriptor)) reached.add(alternative);
  }
  return false;
}
