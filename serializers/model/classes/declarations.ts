// What a class declares, for the formats that meet its instances where no description names the class.
import { type Class, lineage, SerializationError } from '../../core/index.js';
import type { ClassCatalog } from '../context.js';
import type { PojoType } from '../descriptor.js';

function candidatesFor(target: Class, classes: ClassCatalog, prefersStored = false): readonly PojoType[] {
  const pojo = classes.pojoFor(target);
  const isStored = prefersStored && pojo?.wireName !== undefined;
  return (isStored ? undefined : classes.descriptionsOf?.(target)) ?? (pojo ? [pojo] : []);
}

/**
 * The description of the class, or else that of its nearest described ancestor. With `prefersStored`, the one in a
 * snapshot that is being migrated comes before today's.
 */
export function declarationOf(
  target: Class,
  classes: ClassCatalog,
  prefersStored = false,
): PojoType | undefined {
  for (const ancestor of [target, ...lineage(target)]) {
    const candidates = candidatesFor(ancestor, classes, prefersStored);
    if (candidates.length > 0) return candidates.length === 1 ? candidates[0] : undefined;
  }
  return undefined;
}

/** The fields to leave out of an instance, with those that its ancestors leave out. Ask only in order to write. */
export function transientsOf(target: Class, classes: ClassCatalog): string[] {
  const transients = new Set<string>();
  for (const ancestor of lineage(target).reverse()) {
    const [pojo, rival] = candidatesFor(ancestor, classes);
    if (rival) throw severalDescriptions(ancestor);
    for (const { name } of pojo?.fields ?? []) transients.delete(name);
    for (const name of pojo?.transients ?? []) transients.add(name);
  }
  return [...transients];
}

function severalDescriptions({ name }: Class): SerializationError {
  return new SerializationError({
    expected: `one description of ${name} to follow inside a generic value`,
    received: 'several, which differ in their names, transient fields, aliases or defaults',
    remedy: `Register the one that holds: config.registerKryoType(Types.POJO(${name}, …)).`,
  });
}
