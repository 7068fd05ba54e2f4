import {
  type Described,
  type Migration,
  resolve,
  type TypeDescriptor,
  typeName,
} from '../../serializers/model/index.js';
import { rememberRevision } from './classes/descriptions.js';
import { descriptorOf } from './descriptor-of.js';
import { mistake, TypeDeclarationError } from './type-declaration-error.js';

/** The type as a new version of `earlier`. It checks what the user gave, and names `path` in its errors. */
export function withMigration(
  type: TypeDescriptor,
  earlier: unknown,
  migrate: unknown,
  path: string,
): TypeDescriptor {
  if (typeof migrate !== 'function') {
    const remedy = "Write migratedFrom(earlierType, (earlier) => today's value).";
    throw new TypeDeclarationError([mistake(path, 'a function', migrate, remedy)]);
  }
  const migration: Migration = {
    earlier: descriptorOf(earlier, path),
    migrate: migrate as Migration['migrate'],
  };
  // A bound function of drey's can travel to a worker, as a closure cannot.
  if (type.kind === 'lazy') return { kind: 'lazy', target: migrated.bind(undefined, type, migration) };
  return migrated(type, migration).descriptor;
}

function migrated(descriptor: TypeDescriptor, migration: Migration): Described {
  const type = resolve(descriptor);
  if (type.migration === undefined) {
    const today = { ...type, migration };
    rememberRevision(type, today);
    return { descriptor: today };
  }
  throw new TypeDeclarationError([
    `${typeName(type)}: expected one migratedFrom for each version, got two. Describe each version on its own, and chain them: v3.migratedFrom(v2.migratedFrom(v1, toV2), toV3).`,
  ]);
}
