// Migrates a stored instance by what its class declares: aliases, `removed`, defaults, `otherwise` and `migratedFrom`.
// Objects are changed in place, so that cycles and shared references are preserved.
import {
  DeserializationError,
  describeValue,
  fieldStep,
  isPlainObject,
  readFailure,
} from '../../core/index.js';
import { matchFields, renamingReason, runMigration, unreadable } from '../../evolution/index.js';
import {
  addProperty,
  admits,
  isOptional,
  type PojoField,
  type PojoType,
  prototypeOf,
  resolve,
  type ResolvedType,
  revisionOf,
  type SerializerContext,
  type TypeDescriptor,
  typeName,
  typesWithin,
} from '../../model/index.js';
import type { Fields } from './layout-code.js';
import { ROOT } from './properties.js';
import {
  countMigrations,
  countOwnMigrations,
  isClassType,
  mayBeLeftOut,
  plainTypesWithin,
  sumOverPlaces,
  type VersionNote,
} from './version-note.js';
import { changeMember, changeParts } from './value-parts.js';

/** How many of a type's own migrations the stored value has already been through. */
type Progress = (type: ResolvedType) => number;

export class InstanceMigration {
  /** What each plain object or collection has become. One that is shared must not be migrated twice. */
  private readonly results = new WeakMap<object, unknown>();
  private readonly declaring = new Map<ResolvedType, boolean>();

  constructor(
    private readonly context: SerializerContext,
    private readonly copyGeneric: (value: unknown) => unknown,
  ) {}

  /** Whether an instance with these keys may need any change. */
  isNeeded(type: PojoType, note: VersionNote, keys: readonly string[]): boolean {
    const { renamed, removed, added, undeclared } = compareKeys(type, keys, note.asWritten);
    return (
      note.revision !== revisionOf(type) ||
      renamed.length + removed.length > 0 ||
      added.some((field) => undeclared.length > 0 || !mayBeLeftOut(field)) ||
      type.fields.some((field) => this.mayChange(field, note.migrations))
    );
  }

  migrate(instance: Fields, type: PojoType, note: VersionNote): void {
    if (note.revision > revisionOf(type)) throw fromNewerCode(type);
    if (note.revision === revisionOf(type)) return this.migrateFields(instance, type, note);
    const earlierType = resolve(type.migration!.earlier);
    const prototype = earlierType.kind === 'pojo' ? prototypeOf(earlierType) : Object.prototype;
    const earlier = Object.create(prototype, Object.getOwnPropertyDescriptors(instance)) as Fields;
    if (earlierType.kind === 'pojo') this.migrate(earlier, earlierType, note);
    const today = this.runFunction(earlier, type) as Fields;
    // Properties that the earlier type does not describe, such as a subclass's fields, bypass the migration function.
    const isKept = (key: string): boolean =>
      earlierType.kind === 'pojo' &&
      !earlierType.rest &&
      Object.hasOwn(earlier, key) &&
      !hasField(earlierType, key);
    for (const key of Object.keys(instance))
      if (!isKept(key) || type.removed?.includes(key)) delete instance[key];
    for (const key of Object.keys(today))
      if (!type.transients.includes(key)) addProperty(instance, key, today[key]);
  }

  /** JSON has no note on the version that wrote it, so only the class's own aliases, `removed` and defaults apply. */
  migrateKeys(instance: Fields, type: PojoType): void {
    const keys = compareKeys(type, Object.keys(instance), []);
    this.changeKeys(instance, { ...keys, added: keys.added.filter((field) => field.default !== undefined) });
  }

  private migrateFields(instance: Fields, type: PojoType, { migrations, asWritten }: VersionNote): void {
    const keys = compareKeys(type, keysOf(instance, type), asWritten);
    const counts = new Map(migrations);
    for (const [from, { name }] of keys.renamed) counts.set(name, migrations.get(from) ?? 0);
    const stored = type.fields.filter(
      (field) => !keys.added.includes(field) && this.mayChange(field, counts),
    );
    // A missing field with no default stays missing: released versions stored incomplete instances with no note.
    this.changeKeys(instance, keys);
    for (const { name, type: fieldType } of stored) {
      if (!Object.hasOwn(instance, name)) continue;
      try {
        instance[name] = this.fromCount(instance[name], resolve(fieldType), counts.get(name) ?? 0);
      } catch (error) {
        throw readFailure(error, ROOT, fieldStep(name));
      }
    }
  }

  private changeKeys(object: Fields, { renamed, removed, added, undeclared }: KeyChanges): void {
    if (undeclared.length > 0 && added.length > 0) {
      const reason = `${renamingReason(undeclared[0], added[0].name)} If it is still in use, describe it.`;
      throw unreadable(reason, ROOT, fieldStep(undeclared[0]));
    }
    for (const [from, { name }] of renamed) addProperty(object, name, object[from]);
    for (const key of [...renamed.map(([from]) => from), ...removed]) delete object[key];
    for (const field of added) {
      const fill = this.fillerFor(field);
      if (fill) addProperty(object, field.name, fill());
    }
  }

  private fillerFor(field: PojoField): (() => unknown) | undefined {
    const { default: declared } = field;
    const type = resolve(field.type);
    if (declared) return () => this.copy(declared.value, type);
    if (type.kind === 'literal') return () => type.value;
    return admits(type, 'null') && !isOptional(field) ? () => null : undefined;
  }

  /** A compiled codec has coders only for the types that the generic serializer hands over. */
  private copy(value: unknown, type: ResolvedType): unknown {
    const hasCoder = this.context.generatesCode !== false || 'coder' in type;
    return hasCoder ? this.context.coderFor(type).copy(value, 0) : this.copyGeneric(value);
  }

  private mayChange({ name, type }: PojoField, migrations: VersionNote['migrations']): boolean {
    return migrations.has(name) || this.declaresChanges(resolve(type));
  }

  private declaresChanges(type: ResolvedType): boolean {
    if (!this.declaring.has(type)) this.declaring.set(type, plainTypesWithin(type).some(declaresChange));
    return this.declaring.get(type)!;
  }

  /** For a value that was stored when its type had `count` migrations within it. */
  private fromCount(value: unknown, type: ResolvedType, count: number): unknown {
    const [own, total] = [isClassType(type) ? 0 : countOwnMigrations(type), countMigrations(type)];
    if (count > total) throw fromNewerCode(type);
    if (count === total) return this.change(value, type, countOwnMigrations);
    if (count < own) return this.change(value, type, () => count);
    const migratedPlaces = sumOverPlaces(type, (inner) => (inner !== type && inner.migration ? 1 : 0));
    if (migratedPlaces > 1 && count > own) {
      throw unreadable(
        `stored after only some of the migratedFrom within ${typeName(type)}, and a generic value does not say which. Give the class one migratedFrom for this change.`,
      );
    }
    return this.change(value, type, (inner) => (inner === type ? own : count - own));
  }

  private change(value: unknown, descriptor: TypeDescriptor, progress: Progress): unknown {
    const type = resolve(descriptor);
    if (!this.declaresChanges(type)) return value;
    const isObject = typeof value === 'object' && value !== null;
    const isWrapper = type.kind === 'nullable' || type.kind === 'union';
    if (!isObject || isWrapper) return this.changeOnce(value, type, progress);
    if (!this.results.has(value))
      this.results.set(value, value).set(value, this.changeOnce(value, type, progress));
    return this.results.get(value);
  }

  private changeOnce(value: unknown, type: ResolvedType, progress: Progress): unknown {
    if (progress(type) < countOwnMigrations(type)) {
      if (typeof value === 'object' && value !== null) this.results.delete(value);
      return this.runFunction(this.fromCount(value, resolve(type.migration!.earlier), progress(type)), type);
    }
    if (type.kind === 'enum') {
      const isUnknown = !type.members.some((member) => member.value === value);
      return isUnknown && typeof value === typeof type.otherwise ? (type.otherwise ?? value) : value;
    }
    const changePart = (part: unknown, partType: TypeDescriptor): unknown =>
      this.change(part, partType, progress);
    if (type.kind === 'union') {
      const isPending = (inner: ResolvedType): boolean => progress(inner) < countOwnMigrations(inner);
      return changeMember(value, type, changePart, (member) => plainTypesWithin(member).some(isPending));
    }
    if (type.kind !== 'pojo' || !isPlainObject(value)) return changeParts(value, type, changePart);
    // A plain object has no version note, so a missing optional field is not treated as a newly added field.
    const keys = compareKeys(type, Object.keys(value), []);
    this.changeKeys(value, {
      ...keys,
      // In an open object, a removed name may be one of the other properties.
      removed: type.rest ? [] : keys.removed,
      added: keys.added.filter((field) => !isOptional(field) && this.fillerFor(field)),
    });
    // A default is already of today's type.
    const fields = type.fields.map((field) =>
      keys.added.includes(field) ? { ...field, type: { kind: 'generic' } as const } : field,
    );
    return changeParts(value, { ...type, fields }, changePart);
  }

  private runFunction(earlier: unknown, type: ResolvedType): unknown {
    const copy = (result: unknown): unknown => {
      this.check(result, type);
      return result;
    };
    return runMigration(earlier, type.migration!.migrate, { copy }, typeName(type));
  }

  /** The instances and generic values inside the result may be part of a cycle, so they are taken as they are. */
  private check(value: unknown, type: ResolvedType): void {
    const holdsGraph = [...typesWithin(type)].some((inner) => isClassType(inner) || inner.kind === 'generic');
    if (!holdsGraph) return void this.copy(value, type);
    if (type.kind !== 'pojo') return;
    if (typeof value !== 'object' || value === null || (type.class && !(value instanceof type.class))) {
      const problem = { expected: `a ${type.name}`, received: describeValue(value), remedy: '' };
      throw new DeserializationError(problem, type.name);
    }
    for (const field of type.fields) {
      try {
        if (!isClassType(resolve(field.type))) this.check((value as Fields)[field.name], resolve(field.type));
      } catch (error) {
        throw readFailure(error, type.name, fieldStep(field.name));
      }
    }
  }
}

interface KeyChanges {
  readonly renamed: readonly (readonly [from: string, to: PojoField])[];
  readonly removed: readonly string[];
  readonly added: readonly PojoField[];
  /**
   * The keys that the description does not mention. They are kept, unless one of them may be the old name of an added
   * field.
   */
  readonly undeclared: readonly string[];
}

function hasField(type: PojoType, key: string): boolean {
  return type.fields.some(({ name }) => name === key);
}

/** A property that is not enumerable, such as an error's `stack`, counts only if it is described. */
function keysOf(instance: object, type: PojoType): string[] {
  const enumerable = new Set(Object.keys(instance));
  return Object.getOwnPropertyNames(instance).filter((key) => enumerable.has(key) || hasField(type, key));
}

function compareKeys(type: PojoType, keys: readonly string[], asWritten: readonly string[]): KeyChanges {
  // A field that the instance lacked is listed among its keys, so that it can still be matched after a renaming.
  const lacked = asWritten.filter((name) => !keys.includes(name));
  const compared = [...keys.filter((key) => hasField(type, key) || !asWritten.includes(key)), ...lacked];
  const { sources, dropped, undeclared } = matchFields(compared, type);
  const isStored = (key: string | undefined): key is string => key !== undefined && keys.includes(key);
  return {
    renamed: type.fields.flatMap((field, at) => {
      const source = sources[at];
      return isStored(source) && source !== field.name ? [[source, field] as const] : [];
    }),
    removed: dropped.filter((key) => isStored(key) && type.removed?.includes(key)),
    added: type.fields.filter((_field, at) => sources[at] === undefined),
    undeclared: type.rest ? [] : undeclared.filter(isStored),
  };
}

function declaresChange(type: ResolvedType): boolean {
  if (type.migration !== undefined) return true;
  if (type.kind === 'enum') return type.otherwise !== undefined;
  if (type.kind !== 'pojo') return false;
  const hasHistory = (field: PojoField): boolean => field.aliases.length > 0 || field.default !== undefined;
  return (type.removed ?? []).length > 0 || type.fields.some(hasHistory);
}

function fromNewerCode(type: ResolvedType): DeserializationError {
  return unreadable(
    `stored after a migratedFrom that today's ${typeName(type)} lacks. Read it with the newer code. Do not delete a migratedFrom while the type has stored data.`,
  );
}
