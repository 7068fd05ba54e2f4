import {
  type Class,
  type Code,
  describeValue,
  fieldStep,
  type Scope,
  type TypeSerializer,
} from '../core/index.js';
import type { BasicName } from './scalars/table.js';

export interface BasicType {
  readonly kind: 'basic';
  readonly name: BasicName;
}

export function basicType(name: BasicName): BasicType {
  return { kind: 'basic', name };
}

export interface EnumType {
  readonly kind: 'enum';
  /** In ordinal order. A member of a list of strings is its own name. */
  readonly members: readonly { readonly name: string; readonly value: string | number }[];
  /** Set for an enum from a schema, whose JSON is a member's value and not its name. Snapshots leave it out. */
  readonly isJsonValue?: true;
  /** The value that a stored member is read as if this enum lacks it. Snapshots leave it out. */
  readonly otherwise?: string | number;
}

export interface LiteralType {
  readonly kind: 'literal';
  readonly value: string | number | bigint | boolean | null;
}

/** Named after the array's elements. BOOLEAN has no typed array, and is a list. */
export type TypedArrayElement = 'BYTE' | 'SHORT' | 'INT' | 'INT64' | 'FLOAT' | 'DOUBLE' | 'CHAR';

export interface TypedArrayType {
  readonly kind: 'typedArray';
  readonly element: TypedArrayElement;
}

export interface ListType {
  readonly kind: 'list';
  readonly layout: 'LIST' | 'OBJECT_ARRAY' | 'NULLABLE_LIST';
  readonly element: TypeDescriptor;
}

export interface SetType {
  readonly kind: 'set';
  readonly layout: 'SET' | 'NULLABLE_SET';
  readonly element: TypeDescriptor;
}

/** What an object's JSON Schema admits beyond its type. Such JSON is refused, never coerced. Snapshots leave it out. */
export interface SchemaGaps {
  /** The schema has no `type`, and so admits values that are no objects. */
  readonly isUntyped?: true;
  /** The schema says nothing of other keys, and so admits them with any value. */
  readonly isClosedByDefault?: true;
  /** For a record: the keys that its schema does speak of, as regular expressions. */
  readonly keyPatterns?: readonly RegExp[];
}

export interface MapType extends SchemaGaps {
  readonly kind: 'map';
  /** A `RECORD` is a plain object, and the others are a `Map`. */
  readonly layout: 'MAP' | 'NULLABLE_MAP' | 'RECORD';
  /** Set only in an open object's node: its rest is held as `[key, value, key, …]`, which is quicker to make than an object. */
  readonly isFlat?: true;
  readonly key: TypeDescriptor;
  readonly value: TypeDescriptor;
}

export interface TupleType {
  readonly kind: 'tuple';
  readonly elements: readonly TypeDescriptor[];
  /** A `LIST` of the elements that follow those. Without it, the length is fixed. */
  readonly rest?: TypeDescriptor;
}

export interface RowType {
  readonly kind: 'row';
  readonly elements: readonly TypeDescriptor[];
}

export interface EitherType {
  readonly kind: 'either';
  readonly left: TypeDescriptor;
  readonly right: TypeDescriptor;
}

/** `NULLABLE` admits null and `OPTIONAL` undefined; they nest to admit both. */
export interface NullableType {
  readonly kind: 'nullable';
  readonly absent: 'null' | 'undefined';
  readonly inner: TypeDescriptor;
}

export interface UnionType {
  readonly kind: 'union';
  readonly members: readonly TypeDescriptor[];
}

export interface MappedType {
  readonly kind: 'mapped';
  readonly name: string;
  /** Set if every value is an instance of it. */
  readonly class?: Class;
  readonly base: TypeDescriptor;
  to(this: void, value: unknown): unknown;
  from(this: void, base: unknown): unknown;
  /** Set on a type that was rebuilt from a snapshot: the code that stands in for `from`. */
  readonly convert?: Conversion;
}

/** An expression for what a stored value becomes. It evaluates the expression `value` exactly once. */
export type Conversion = (value: Code, scope: Scope) => Code;

export interface LazyType {
  readonly kind: 'lazy';
  /**
   * Read it through `resolve`. A target that is not a function is filled in later, and is sent to workers as plain
   * data.
   */
  readonly target: Described | (() => Described);
}

export interface Described {
  readonly descriptor: TypeDescriptor;
}

export interface PojoField {
  readonly name: string;
  readonly type: TypeDescriptor;
  /** Names that the field had in stored data. */
  readonly aliases: readonly string[];
  /** What the field holds when stored data lacks it. Hand out copies only. */
  readonly default?: { readonly value: unknown };
  /** Set on a type that was rebuilt from a snapshot: nothing uses the value, so a reader may skip it and give undefined. */
  readonly isDropped?: true;
}

export interface PojoType extends Versioned, SchemaGaps {
  readonly kind: 'pojo';
  readonly name: string;
  /** Absent for plain objects. */
  readonly class?: Class;
  readonly javaClass?: string;
  /** Set on a type that was rebuilt from a snapshot: what the bytes call it as a subclass. */
  readonly wireName?: string;
  /** Names that the type had in stored data. */
  readonly aliases: readonly string[];
  /** In declaration order, inherited fields first. */
  readonly fields: readonly PojoField[];
  /** Makes a plain object open: a `RECORD` of the properties that no field names. */
  readonly rest?: TypeDescriptor;
  /** Own fields that are left out on purpose. */
  readonly transients: readonly string[];
  readonly subclasses?: () => readonly { readonly descriptor: TypeDescriptor }[];
  /** Stored fields that were removed on purpose, and not renamed. */
  readonly removed?: readonly string[];
  /** The name of its parent, if that has a `migration`. The type then needs its own. */
  readonly migratedParent?: string;
  /** Set on a type that was rebuilt from a snapshot: declares `target` as today's value, given the stored fields. */
  readonly build?: (values: readonly Code[], target: Code, scope: Scope) => Code;
}

export interface GenericType {
  readonly kind: 'generic';
  readonly class?: Class;
  /** Why the value has no description, when the user did not ask for the generic serializer. */
  readonly cause?: string;
}

/** An Avro schema, as JSON. */
export type AvroSchema = string | readonly AvroSchema[] | { readonly [attribute: string]: unknown };

export interface AvroType {
  readonly kind: 'avro';
  /** The schema as the user gave it, in JSON. */
  readonly schema: AvroSchema;
  /** Classes for records: the first is the root's, and the others go by name. */
  readonly class?: Class;
  readonly classes?: Readonly<Record<string, Class>>;
  readonly longs: 'bigint' | 'number';
}

export interface ProtobufType {
  readonly kind: 'protobuf';
  /** A protobufjs `Type`, or a generated message class. */
  readonly messageType: object;
}

export interface JsonType {
  readonly kind: 'json';
  readonly class: Class;
  /** As in class-transformer's options. */
  readonly groups?: readonly string[];
  readonly version?: number;
}

export interface CustomType {
  readonly kind: 'custom';
  readonly serializer: TypeSerializer<unknown>;
}

export type OpaqueType = GenericType | AvroType | ProtobufType | JsonType | CustomType;

/** What `migratedFrom` declares. */
export interface Migration {
  readonly earlier: TypeDescriptor;
  /** The user's function from a value of the earlier type to one of today's. */
  migrate(this: void, earlier: unknown): unknown;
}

interface Versioned {
  readonly migration?: Migration;
}

export type ResolvedType = Versioned &
  (
    | BasicType
    | EnumType
    | LiteralType
    | TypedArrayType
    | ListType
    | SetType
    | MapType
    | TupleType
    | RowType
    | EitherType
    | NullableType
    | UnionType
    | PojoType
    | MappedType
    | OpaqueType
  );

/** What a value is. It says nothing of the serializer that carries it, which depends on the config. */
export type TypeDescriptor = ResolvedType | LazyType;

// A thunk may build a new description on each call; recursion ends only if it is asked once.
const lazyTargets = new WeakMap<LazyType['target'], ResolvedType>();

export function resolve(type: TypeDescriptor): ResolvedType {
  if (type.kind !== 'lazy') return type;
  let target = lazyTargets.get(type.target);
  if (target === undefined) lazyTargets.set(type.target, (target = resolve(targetOf(type))));
  return target;
}

function targetOf(type: LazyType): TypeDescriptor {
  const target: Partial<Described> | undefined =
    typeof type.target === 'function' ? type.target() : type.target;
  if (target?.descriptor) return target.descriptor;
  throw new TypeError(
    `Types.LAZY: expected its function to return a type, got ${describeValue(target)}. Return one from Types, or TypeInformation.of(Class).`,
  );
}

/** Null while the revision is being counted. */
const revisions = new WeakMap<Migration, number | null>();

/**
 * The length of the type's chain of `migratedFrom` declarations. Wrapping a type needs no declaration, so the chain
 * goes on inside an earlier type that is nullable, a union or mapped.
 */
export function revisionOf({ migration }: ResolvedType): number {
  if (migration === undefined) return 0;
  const known = revisions.get(migration);
  if (known) return known;
  if (known === null)
    throw new TypeError(
      'migratedFrom: expected an earlier type, got the type itself. Describe the earlier version on its own.',
    );
  revisions.set(migration, null);
  try {
    const earlier = new Set([resolve(migration.earlier)]);
    for (const type of earlier)
      if (['nullable', 'union', 'mapped'].includes(type.kind))
        for (const child of childrenOf(type)) earlier.add(resolve(child.type));
    const revision = 1 + Math.max(...Array.from(earlier, revisionOf));
    revisions.set(migration, revision);
    return revision;
  } catch (error) {
    revisions.delete(migration);
    throw error;
  }
}

export function hasMigrationWithin(root: ResolvedType): boolean {
  return [...typesWithin(root)].some((type) => type.migration !== undefined);
}

/** The types directly inside a type, each with its step in a path. */
export function childrenOf(type: ResolvedType): { step: string; type: TypeDescriptor }[] {
  switch (type.kind) {
    case 'list':
    case 'set':
      return [{ step: '[]', type: type.element }];
    case 'map':
      return [
        { step: '<key>', type: type.key },
        { step: '[]', type: type.value },
      ];
    case 'tuple':
    case 'row':
      return withRest(
        type,
        type.elements.map((element, index) => ({ step: `[${index}]`, type: element })),
      );
    case 'either':
      return [
        { step: '<left>', type: type.left },
        { step: '<right>', type: type.right },
      ];
    case 'nullable':
      return [{ step: '', type: type.inner }];
    case 'mapped':
      return [{ step: '', type: type.base }];
    case 'union':
      return type.members.map((member, index) => ({ step: `<${index}>`, type: member }));
    case 'pojo':
      return withRest(
        type,
        type.fields.map((field) => ({ step: fieldStep(field.name), type: field.type })),
      );
    default:
      return [];
  }
}

export const REST_STEP = '<rest>';

function withRest(type: ResolvedType, children: ReturnType<typeof childrenOf>): typeof children {
  return 'rest' in type && type.rest ? [...children, { step: REST_STEP, type: type.rest }] : children;
}

/** The type and every type inside it, once each. */
export function typesWithin(root: ResolvedType): Set<ResolvedType> {
  const types = new Set([root]);
  for (const type of types) for (const child of childrenOf(type)) types.add(resolve(child.type));
  return types;
}

/** Whether `NULLABLE` or `OPTIONAL`, at any of their levels, lets the type hold that value. */
export function admits(type: TypeDescriptor, absent: NullableType['absent']): boolean {
  const resolved = resolve(type);
  return resolved.kind === 'nullable' && (resolved.absent === absent || admits(resolved.inner, absent));
}

/** The class whose instances the type describes. */
export function classOf(type: ResolvedType): Class | undefined {
  return 'class' in type ? type.class : undefined;
}

/** An enum whose members are their own names. */
export function enumOfNames(names: readonly string[]): EnumType {
  return { kind: 'enum', members: names.map((name) => ({ name, value: name })) };
}
