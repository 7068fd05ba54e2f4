// A generic value has no snapshot, so a reader compares the keys of an instance with today's description of its class.
// Where the keys alone would mislead that reader, the definition starts with a note.
import type { DataInput } from '../../core/index.js';
import { matchFields } from '../../evolution/index.js';
import {
  childrenOf,
  isOptional,
  type PojoField,
  type PojoType,
  resolve,
  type ResolvedType,
  revisionOf,
  type TypeDescriptor,
  typesWithin,
} from '../../model/index.js';
import { bytesOf } from './definitions.js';
import { NOTED } from './format.js';
import { readCount } from './primitives.js';

export interface VersionNote {
  /** The length of the class's chain of `migratedFrom`. */
  readonly revision: number;
  /** For each field with any, the `migratedFrom` calls within its type. */
  readonly migrations: ReadonlyMap<string, number>;
  /**
   * The fields that the instance lacked, and the aliases and removed names that it had. A reader must not take these
   * for a change of the type.
   */
  readonly asWritten: readonly string[];
}

export const NO_NOTE: VersionNote = { revision: 0, migrations: new Map(), asWritten: [] };

/** The note that an instance with these keys needs. Nearly always that is none. */
export function noteFor(type: PojoType, keys: readonly string[]): VersionNote {
  const counts = type.fields.map(({ name, type: fieldType }) => [name, countMigrations(fieldType)] as const);
  const lacking = type.fields.filter(({ name }) => !keys.includes(name));
  const formerNames = [...type.fields.flatMap(({ aliases }) => aliases), ...(type.removed ?? [])];
  const former = formerNames.filter((name) => keys.includes(name));
  const looksChanged =
    former.length > 0 || !lacking.every(mayBeLeftOut) || matchFields(keys, type).mayBeRenaming;
  return {
    revision: revisionOf(type),
    migrations: new Map(counts.filter(([, count]) => count > 0)),
    asWritten: looksChanged ? [...lacking.map(({ name }) => name), ...former] : [],
  };
}

/** In the note of an explicit value, the names of the type's revision and of the sum of the revisions inside it. */
export const [OWN_REVISION, INNER_REVISIONS] = ['', '*'];

export function sumInnerRevisions(type: ResolvedType): number {
  return [...typesWithin(type)].reduce((sum, inner) => sum + (inner === type ? 0 : revisionOf(inner)), 0);
}

export function mayBeLeftOut(field: PojoField): boolean {
  return field.default === undefined && (isOptional(field) || resolve(field.type).kind === 'generic');
}

/** No bytes, if the note says nothing. */
export function bytesOfNote({ revision, migrations, asWritten }: VersionNote): Uint8Array {
  return bytesOf((output) => {
    if (revision === 0 && migrations.size === 0 && asWritten.length === 0) return;
    output.writeByte(NOTED);
    output.writeVarUint(revision);
    output.writeVarUint(migrations.size);
    for (const [name, count] of migrations) {
      output.writeString(name);
      output.writeVarUint(count);
    }
    output.writeVarUint(asWritten.length);
    for (const name of asWritten) output.writeString(name);
  });
}

export function readNote(input: DataInput): VersionNote {
  const list = <T>(read: () => T): T[] => Array.from({ length: readCount(input, 1) }, read);
  return {
    revision: input.readVarUint(),
    migrations: new Map(list(() => [input.readString(), input.readVarUint()] as const)),
    asWritten: list(() => input.readString()),
  };
}

/**
 * Leaves out classes, whose instances have their own notes, and mapped and opaque types, which have their own coders.
 */
export function plainTypesWithin(descriptor: TypeDescriptor): ResolvedType[] {
  const types = new Set([resolve(descriptor)]);
  for (const type of types) {
    if (type.kind === 'mapped' || isClassType(type)) continue;
    for (const child of childrenOf(type)) types.add(resolve(child.type));
  }
  return [...types].filter((type) => !isClassType(type));
}

export function isClassType(type: ResolvedType): boolean {
  return type.kind === 'pojo' && type.class !== undefined;
}

/** It grows with each `migratedFrom` that is added within the type, and so tells the type's versions apart. */
export function countMigrations(type: TypeDescriptor): number {
  return sumOverPlaces(type, countOwnMigrations);
}

/** Sums over the types of `plainTypesWithin`, once for each place where one is used. Recursion adds no places. */
export function sumOverPlaces(root: TypeDescriptor, count: (type: ResolvedType) => number): number {
  const sums = new Map<ResolvedType, number>();
  const sumOf = (type: ResolvedType): number => {
    if (isClassType(type)) return 0;
    if (!sums.has(type)) {
      sums.set(type, 0);
      const children = type.kind === 'mapped' ? [] : childrenOf(type);
      sums.set(
        type,
        children.reduce((sum, child) => sum + sumOf(resolve(child.type)), count(type)),
      );
    }
    return sums.get(type)!;
  };
  return sumOf(resolve(root));
}

export function countOwnMigrations({ migration }: ResolvedType): number {
  return migration ? 1 + countMigrations(migration.earlier) : 0;
}
