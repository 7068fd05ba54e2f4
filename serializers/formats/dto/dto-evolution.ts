// JSON includes its keys, so stored DTOs need no migration. This file refuses stored data if a key has changed its
// meaning.
import { type Class, fieldStep, Incompatibility } from '../../core/index.js';
import type { JsonType } from '../../model/index.js';
import { DtoClasses } from './dto-class.js';
import type { DtoProperty } from './dto-metadata.js';
import { type Declared, declaredBy, scalarOfClass } from './dto-value.js';

interface StoredProperty {
  readonly name: string;
  readonly key: string;
  /** What its `@Type` makes of plain JSON, such as `a Set of Date`. */
  readonly type?: string;
  /** The index of each class that it holds, by discriminator. The declared class is under the empty name. */
  readonly classes: readonly (readonly [name: string, index: number])[];
}

/** What a snapshot holds: the decorated properties of each class. The first is the root. */
export interface Definition {
  /** The name of the root class. Snapshots of version 0.1 lack it. */
  readonly name?: string;
  readonly classes: readonly (readonly StoredProperty[])[];
}

export function define(type: JsonType): Definition {
  const dtos = new DtoClasses(type);
  const indices = new Map([[type.class, 0]]);
  const indexOf = (target: Class): number =>
    indices.get(target) ?? indices.set(target, indices.size).size - 1;
  const stored = (property: DtoProperty): StoredProperty => ({
    name: property.name,
    key: property.key,
    type: describe(declaredOf(property)),
    classes: Array.from(classesOf(property), ([name, target]) => [name, indexOf(target)]),
  });
  // The iterator also visits the classes that the properties add on the way.
  const classes = Array.from(indices.keys(), (target) =>
    dtos
      .of(target)
      .decorated.filter(({ toPlain, member }) => toPlain.isCarried && (!member || member.set))
      .map(stored),
  );
  return { classes, name: type.class.name };
}

export function refuseChangedMeanings({ classes }: Definition, today: JsonType, rootPath: string): void {
  const dtos = new DtoClasses(today);
  const compared = classes.map(() => new Set<Class>());
  const compare = (index: number, target: Class, path: string): void => {
    if (compared[index].has(target)) return;
    compared[index].add(target);
    for (const stored of classes[index]) {
      const property = dtos.of(target).fieldAt(stored.key);
      if (!property.toClass.isCarried) continue;
      const place = path + fieldStep(stored.name);
      const reason = changeOf(stored, property, dtos.of(target).field(stored.name));
      if (reason) throw new Incompatibility(place, reason);
      for (const [name, nested] of stored.classes)
        compare(nested, classesOf(property).get(name) as Class, place);
    }
  };
  compare(0, today.class, rootPath);
}

/** `reader` is today's property that reads the stored key, and `sameNamed` is today's property with the stored name. */
function changeOf(stored: StoredProperty, reader: DtoProperty, sameNamed: DtoProperty): string | undefined {
  if (reader.name !== stored.name && !reader.isExposed && sameNamed.toClass.isCarried)
    return `stored under the key '${stored.key}', which today is not its key. Give it @Expose({ name: '${stored.key}' }), or mark it with @Exclude().`;
  const type = describe(declaredOf(reader));
  if (stored.type !== undefined && stored.type !== type)
    return `stored as ${stored.type}, but today it ${type ? `is ${type}` : 'has no @Type'}. Restore its @Type, or mark it with @Exclude().`;
  const [gone] = stored.classes.find(([name]) => !classesOf(reader).has(name)) ?? [];
  return gone === undefined
    ? undefined
    : `may be stored as '${gone}', which today's discriminator lacks. Keep that subtype.`;
}

/** A `@Type` function that inspects the object has no single result. */
function declaredOf(property: DtoProperty): Declared {
  const { typeFunction, reflectedType } = property.type ?? {};
  return declaredBy(
    property,
    typeFunction ? (typeFunction.length === 0 ? typeFunction() : undefined) : reflectedType,
  );
}

function classesOf(property: DtoProperty): Map<string, Class> {
  const { class: declared, options } = declaredOf(property);
  const subtypes = options?.discriminator?.subTypes.map(({ name, value }) => [name, value] as const) ?? [];
  return new Map<string, Class>([
    ...(declared && !scalarOfClass(declared) ? [['', declared] as const] : []),
    ...subtypes,
  ]);
}

function describe({ class: declared, collection, options }: Declared): string | undefined {
  const objects = options?.discriminator
    ? `objects told apart by ${options.discriminator.property}`
    : 'objects';
  const values = declared && (scalarOfClass(declared) ? declared.name : objects);
  return collection ? `a ${collection.name} of ${values ?? 'plain data'}` : values;
}
