import {
  type Class,
  type Coder,
  once,
  SerializationError,
  type TypeSerializer,
} from '../../../serializers/core/index.js';
import {
  type ClassCatalog,
  type ClassNameOptions,
  placeholderClass,
  type PojoType,
  type ResolvedType,
  type SerializerContext,
  type Subclasses,
  typeName,
} from '../../../serializers/model/index.js';
import { createClassCatalog } from './class-catalog.js';
import { Registrations } from './registrations.js';

/** A description with the code that `drey compile` generated for it. */
export type CompiledType = ResolvedType & {
  readonly coder?: () => Coder;
  readonly memberOf?: (value: unknown) => number;
  readonly subclassNames?: readonly string[];
};

interface KnownClass {
  readonly names: readonly string[];
  readonly pojo: PojoType | undefined;
  readonly descriptions: readonly PojoType[] | undefined;
  readonly serializer: TypeSerializer<unknown> | undefined;
}

/** The answers that a codec's `ClassCatalog` gave when it was compiled. A minifier changes none of them. */
export interface ClassTables extends Pick<ClassCatalog, 'tagged' | 'registered'> {
  readonly known: ReadonlyMap<Class, KnownClass>;
  readonly classNames: ReadonlyMap<Class, ClassNameOptions>;
  readonly defaultSerializers: ReadonlyMap<Class, TypeSerializer<unknown>>;
  /** Set while stored data is migrated: whether an empty class stands in for one that is gone. */
  readonly placeholders: boolean | undefined;
}

/** The context of the generic serializer in a compiled codec. */
export class CompiledContext implements SerializerContext {
  readonly formats = {};
  readonly generatesCode = false;
  private readonly catalog: () => ClassCatalog;

  constructor(tables: () => ClassTables) {
    this.catalog = once(() => catalogOf(tables()));
  }

  get classes(): ClassCatalog {
    return this.catalog();
  }

  choose(type: ResolvedType): never {
    throw notCompiled(type);
  }

  coderFor(type: CompiledType): Coder {
    if (type.coder === undefined) throw notCompiled(type);
    return type.coder();
  }

  /** The generic serializer asks only for the names of stored subclasses. */
  subclassesOf(type: PojoType & CompiledType): Subclasses {
    const known = (type.subclassNames ?? []).map((name) => ({ ...type, name }));
    return { tagged: [], known: () => known, describe: () => type };
  }
}

/** A value may be of any class, so the usual catalog answers for those that the tables lack. */
function catalogOf({
  known,
  tagged,
  registered,
  classNames,
  defaultSerializers,
  placeholders,
}: ClassTables): ClassCatalog {
  const settings = {
    forceKryo: false,
    forceAvro: false,
    genericTypes: true,
    autoTypeRegistration: false,
    kryoTypes: [],
    pojoTypes: [],
    knownClasses: [...known.keys()],
    classNames,
    descriptions: new Map(),
    typeSerializers: new Map(),
    defaultSerializers,
  };
  const others = createClassCatalog({ kind: 'generic' }, settings, new Registrations(settings), {
    isFixed: true,
    masks: undefined,
  });
  const standIns = new Map<string, Class>();
  const placeholderFor = (name: string): Class | undefined => {
    if (placeholders && !standIns.has(name)) standIns.set(name, placeholderClass(name));
    return standIns.get(name);
  };
  return {
    known: settings.knownClasses,
    tagged,
    registered,
    isInUse: others.isInUse,
    descriptionsOf: (target) => known.get(target)?.descriptions ?? others.descriptionsOf!(target),
    placeholderFor: placeholders === undefined ? undefined : placeholderFor,
    namesOf: (target) => known.get(target)?.names ?? others.namesOf(target),
    pojoFor: (target) => known.get(target)?.pojo ?? others.pojoFor(target),
    serializerFor: (target) =>
      known.has(target) ? known.get(target)!.serializer : others.serializerFor(target),
  };
}

function notCompiled(type: ResolvedType): SerializationError {
  return new SerializationError({
    expected: 'a class that the codec was compiled with',
    received: `another, which has a field of type ${typeName(type)}`,
    remedy: 'Register the class with registerKryoType, and run drey compile again.',
  });
}
