import {
  type Class,
  classOfInstance,
  lineage,
  SerializationError,
  type TypeSerializer,
} from '../../../serializers/core/index.js';
import {
  childrenOf,
  type ClassCatalog,
  ClassNames,
  classOf,
  constantsOf,
  type Masks,
  type PojoType,
  resolve,
  type ResolvedType,
  typeName,
} from '../../../serializers/model/index.js';
import type { RegisteredDescription, SerializerSettings } from '../../config/index.js';
import { declaredMappingOf, declaredPojoOf } from '../classes/describe-class.js';
import { currentDescriptionsOf } from '../classes/descriptions.js';
import { TypeDeclarationError } from '../type-declaration-error.js';
import type { Registrations } from './registrations.js';
import { declaredSubclassesOf } from './subclasses.js';

const MOST_TYPES = 100_000;

export function createClassCatalog(
  root: ResolvedType,
  settings: SerializerSettings,
  registrations: Registrations,
  { isFixed, masks }: { isFixed: boolean; masks: Masks | undefined },
): ClassCatalog {
  const registeredTypes = Array.from(settings.descriptions.values(), ({ descriptor }) => resolve(descriptor));
  // The root's descriptions come last, and so replace those that are registered for the same class.
  const types = [...registeredTypes, root].flatMap((type) => [...typesAndSubclassesWithin(type)]);
  const described = types.flatMap((type) => classOf(type) ?? []);
  const registered = [
    ...settings.kryoTypes,
    ...settings.pojoTypes,
    ...registrations.all.map(([target]) => target),
  ];
  const reached = [...registered, ...described, ...settings.knownClasses];
  const ofConstants = reached.flatMap(constantsOf).flatMap(({ value }) => classOfInstance(value) ?? []);
  const known = [...new Set([...reached, ...ofConstants])];
  const pojos = new Map(
    types.flatMap((type) => (type.kind === 'pojo' && type.class ? [[type.class, type] as const] : [])),
  );
  const pojoFor = (target: Class): PojoType | undefined => pojos.get(target) ?? declaredPojoOf(target);
  const mappingSerializerOf = serializersByDescription(settings);
  /** A description that the serializer was not given must not change its snapshot, and with that its fingerprint. */
  const isNamedInSnapshot = (target: Class): boolean =>
    lineage(target).some((ancestor) => described.includes(ancestor)) ||
    registrations.all.some(([registeredClass]) => registeredClass === target) ||
    mappingSerializerOf(target) !== undefined;
  const namingDescriptionsOf = (target: Class): PojoType[] => {
    const pojo = pojoFor(target);
    return pojo ? [pojo] : isNamedInSnapshot(target) ? [] : currentDescriptionsOf(target, undefined);
  };
  const names = new ClassNames(known, (target) => {
    const { name, formerNames = [] } = settings.classNames.get(target) ?? {};
    const descriptions = namingDescriptionsOf(target);
    const declared = descriptions.map((pojo) => pojo.name).filter((each) => each !== target.name);
    return {
      name: name ?? declared.at(0),
      formerNames: [
        ...formerNames,
        ...declared.slice(name ? 0 : 1),
        ...descriptions.flatMap((pojo) => pojo.aliases),
      ],
    };
  });
  const inUse = new Set<TypeSerializer<unknown>>();
  const mappedInUse = new Set<Class>();
  const mappingFor = (target: Class): TypeSerializer<unknown> | undefined => {
    const serializer = mappingSerializerOf(target);
    if (serializer === undefined || known.includes(target)) return serializer;
    if (isFixed) {
      throw new SerializationError({
        expected: 'a mapped class that the codec was made with, so that its fingerprint covers the mapping',
        received: `an instance of ${target.name}`,
        remedy: `Describe the field, or register ${target.name} with registerKryoType.`,
      });
    }
    mappedInUse.add(target);
    return serializer;
  };
  const catalog: ClassCatalog = {
    known,
    tagged: [...new Set(settings.autoTypeRegistration ? [...registered, ...described] : registered)],
    get registered() {
      // The root's own mapping is left out, as its snapshot would contain itself.
      const mapped = [...new Set([...known, ...mappedInUse])].filter(
        (target) => (root.kind === 'generic' || target !== classOf(root)) && mappingSerializerOf(target),
      );
      return [
        ...registrations.all,
        ...mapped.map((target) => [target, mappingSerializerOf(target)!] as const),
      ];
    },
    pojoFor,
    descriptionsOf: (target) =>
      pojos.has(target) ? [pojos.get(target)!] : currentDescriptionsOf(target, declaredPojoOf(target)),
    namesOf: (target) => names.of(target),
    isInUse: (serializer) => inUse.has(serializer),
    serializerFor(target) {
      const given = registrations.exactFor(target) ?? registrations.defaultFor(target)?.serializer;
      const serializer = given ?? mappingFor(target);
      if (serializer) inUse.add(serializer);
      return serializer ?? masks?.serializerFor(target, catalog);
    },
  };
  return catalog;
}

const serializers = new WeakMap<RegisteredDescription, TypeSerializer<unknown>>();

/** A `MAPPED`, `JSON` or `AVRO` type that is registered, or a `MAPPED` one that a class supplies, carries the class. */
function serializersByDescription({
  descriptions,
}: SerializerSettings): (target: Class) => TypeSerializer<unknown> | undefined {
  return (target) => {
    const description = descriptions.get(target) ?? declaredMappingOf(target);
    if (!description || ['pojo', 'generic'].includes(resolve(description.descriptor).kind)) return undefined;
    if (!serializers.has(description)) serializers.set(description, description.createSerializer());
    return serializers.get(description);
  };
}

function typesAndSubclassesWithin(root: ResolvedType): Set<ResolvedType> {
  const types = new Set([root]);
  for (const type of types) {
    if (types.size > MOST_TYPES) {
      throw new TypeDeclarationError([
        `${typeName(root)}: expected at most ${MOST_TYPES} types in one description, got more. A Types.LAZY must return a type that exists, not describe a new one each time.`,
      ]);
    }
    for (const child of childrenOf(type)) types.add(resolve(child.type));
    if (type.kind === 'pojo') for (const subclass of declaredSubclassesOf(type)) types.add(subclass);
  }
  return types;
}
