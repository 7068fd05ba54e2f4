import type { Class, Coder, SerializerKind, TypeSerializer } from '../core/index.js';
import type { MappedType, PojoField, PojoType, ResolvedType } from './descriptor.js';

/** Which serializer carries a type, and why. `flink` is the family of the POJO, basic and container layouts. */
export type Choice = {
  readonly kind: SerializerKind;
  readonly reason: string;
  /** How to leave the generic path. */
  readonly remedy?: string;
} & (
  | { readonly family: 'flink' | 'avro' | 'generic' | 'protobuf' | 'json' }
  | {
      readonly family: 'custom';
      readonly serializer: TypeSerializer<unknown>;
      readonly coversSubclasses: boolean;
    }
);

/** The subclasses that can stand where a POJO type is declared. */
export interface Subclasses {
  /** Registered ones; the index is the tag. */
  readonly tagged: readonly PojoType[];
  /** Those that are declared, registered, reached by the job or written so far. */
  known(this: void): readonly PojoType[];
  /** Describes a subclass that is about to be written, which makes it known. */
  describe(subclass: Class): PojoType;
}

/** What the config and the described type say about classes, for a serializer that meets them in values. */
export interface ClassCatalog {
  /** Classes to write as a short tag in place of their name. */
  readonly tagged: readonly Class[];
  /** Every class that a reader may build before it has written one, the tagged ones included. */
  readonly known: readonly Class[];
  /** The names that bytes may give a known class: its own, then those that it had before. */
  namesOf(target: Class): readonly string[];
  /** Each registration of a serializer, exact or default. */
  readonly registered: readonly (readonly [Class, TypeSerializer<unknown>])[];
  /** While stored data is migrated, what to build for a class that is gone. Otherwise an unknown class is an error. */
  placeholderFor?(name: string): Class | undefined;
  /** The serializer that is registered for the class or, as a default, for its nearest ancestor. */
  serializerFor(target: Class): TypeSerializer<unknown> | undefined;
  /** Whether `serializerFor` has handed the serializer out, so that stored data may depend on it. */
  isInUse(serializer: TypeSerializer<unknown>): boolean;
  /** The class's description, if the type or decorators give one: it names transient and explicitly typed fields. */
  pojoFor(target: Class): PojoType | undefined;
  /** As `pojoFor`, with what `Types.POJO` has said anywhere in the program. If there are several, they contradict each other. */
  readonly descriptionsOf?: (target: Class) => readonly PojoType[];
}

/** What other programs get in place of the value of an instance's field. */
export type Mask = (value: unknown, instance: object) => unknown;

/** What the decorators of a class hide from other programs. */
export interface Masks {
  ofField(target: Class, field: PojoField): Mask | undefined;
  /** For the instances inside generic values, if the class hides anything. */
  serializerFor(target: Class, classes: ClassCatalog): TypeSerializer<unknown> | undefined;
}

/** How an explicit Avro, Protobuf or JSON type evolves. */
export interface SchemaEvolution<Type = ResolvedType> {
  /** A JSON object that says all that a later reader needs. */
  define(type: Type): unknown;
  /** The type's name, where it helps to find a stored type among the members of a union. */
  nameIn?(definition: unknown): string | undefined;
  /**
   * Undefined if today's coder reads the stored bytes as they are; throws an `Incompatibility` if nothing does.
   * With no type for today, the field was removed, and the reader has only to get past its bytes.
   */
  readerFor(definition: unknown, today: Type | undefined, path: string): Coder['read'] | undefined;
}

/** A format encodes values as bytes. */
export interface Format {
  /** It must not ask the context for a coder before it returns, so that types may contain each other. */
  createCoder(type: ResolvedType, context: SerializerContext): Coder;
  readonly evolution?: SchemaEvolution;
}

/** The format of each family that a context may choose. */
export type Formats = Readonly<Partial<Record<Choice['family'], Format>>>;

/** One config, applied to one type and all that it contains. Every answer stays the same for its lifetime. */
export interface SerializerContext {
  readonly formats: Formats;
  readonly classes: ClassCatalog;
  /** False in a compiled codec, which runs where `new Function` is forbidden. */
  readonly generatesCode?: boolean;
  /** Set where the bytes or the text are written for other programs. */
  readonly masks?: Masks;
  choose(type: ResolvedType): Choice;
  /** The coder of the chosen family; the same object on each call. */
  coderFor(type: ResolvedType): Coder;
  subclassesOf(type: PojoType): Subclasses;
}

/** A context's `coderFor`. */
export function coderCache(context: SerializerContext): (type: ResolvedType) => Coder {
  const coders = new Map<ResolvedType, Coder>();
  return (type) => {
    let coder = coders.get(type);
    if (coder === undefined)
      coders.set(type, (coder = context.formats[context.choose(type).family]!.createCoder(type, context)));
    return coder;
  };
}

export function evolutionOf(
  family: 'avro' | 'protobuf' | 'json',
  context: SerializerContext,
): SchemaEvolution {
  return context.formats[family]!.evolution!;
}

/** The stored name of a POJO or a mapped type, followed by each other name that stored data may use for it. */
export function storedNamesOf(type: PojoType | MappedType, { classes }: SerializerContext): string[] {
  const ofClass = type.class ? classes.namesOf(type.class) : [];
  const hasOwnName = type.name !== type.class?.name && !ofClass.includes(type.name);
  return [...(hasOwnName ? [type.name] : []), ...ofClass, ...(type.kind === 'pojo' ? type.aliases : [])];
}
