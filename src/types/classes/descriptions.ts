// Remembers what `Types.POJO(Class, …)` has declared for each class, so that its transient fields and stable name also
// apply to an instance inside a generic value.
import type { Class } from '../../../serializers/core/index.js';
import { type PojoType, type ResolvedType, revisionOf } from '../../../serializers/model/index.js';
import { ownDeclarationsOf, TYPE_INFO } from './class-metadata.js';

/** The descriptions of one class, by what each of them says. */
export type Descriptions = ReadonlyMap<string, PojoType>;

const byClass = new WeakMap<Class, Descriptions>();

export function rememberDescription(type: ResolvedType): void {
  if (type.kind !== 'pojo' || type.class === undefined) return;
  const { name, aliases, transients, removed, fields } = type;
  const fieldKeys = fields.map((field) => [field.name, field.aliases, field.default !== undefined]);
  const key = JSON.stringify([name, aliases, transients, removed, revisionOf(type), fieldKeys]);
  addDescriptions(type.class, new Map([[key, type]]));
}

/** A later version of a class's description takes the place of the one that it was made from. */
export function rememberRevision(type: ResolvedType, revised: ResolvedType): void {
  const known = type.kind === 'pojo' && type.class ? byClass.get(type.class) : undefined;
  if ([...(known?.values() ?? [])].some((each) => each === type)) rememberDescription(revised);
}

/** A worker calls this for each class that it receives. The descriptions may not be complete yet. */
export function addDescriptions(target: Class, descriptions: Descriptions): void {
  byClass.set(target, new Map([...(byClass.get(target) ?? []), ...descriptions]));
}

export function allDescriptionsOf(target: object): Descriptions | undefined {
  return byClass.get(target as Class);
}

/**
 * The description that applies to the class, if any. Several are returned if they contradict each other. The class's
 * own decorators win, unless they would write a field that another description marks as transient.
 */
export function currentDescriptionsOf(target: Class, declared: PojoType | undefined): PojoType[] {
  const given = [...(byClass.get(target)?.values() ?? [])];
  if (declared === undefined) return currentAmong(given);
  const isOwn = ownDeclarationsOf(target) !== undefined || Object.hasOwn(target, TYPE_INFO);
  const hidesMore = (type: PojoType): boolean =>
    type.transients.some((name) => !declared.transients.includes(name));
  const current = currentAmong(isOwn ? [...given.filter(hidesMore), declared] : given);
  return current.length === 0 ? [declared] : current;
}

function currentAmong(all: readonly PojoType[]): PojoType[] {
  const revision = Math.max(...all.map(revisionOf));
  const latest = all.filter((type) => revisionOf(type) === revision);
  if (latest.length === 1) return latest;
  const transients = new Set(latest.flatMap((type) => type.transients));
  return latest.filter(
    (type) => declaresMoreThanFields(type) || type.fields.some(({ name }) => transients.has(name)),
  );
}

function declaresMoreThanFields(type: PojoType): boolean {
  return (
    type.name !== type.class?.name ||
    type.migration !== undefined ||
    [type.aliases, type.transients, type.removed ?? []].some((names) => names.length > 0) ||
    type.fields.some((field) => field.aliases.length > 0 || field.default !== undefined)
  );
}
