// What a snapshot says of a type. docs/formats.md specifies it.
import { type CustomNode, describeValue, seal, unseal } from '../core/index.js';
import type {
  BasicType,
  EnumType,
  ListType,
  LiteralType,
  MapType,
  NullableType,
  SetType,
  TypedArrayType,
} from '../model/index.js';

/** The position of a node in its snapshot. Nodes refer to each other by it, which lets types be recursive. */
export type NodeIndex = number;

export interface PojoNode {
  readonly kind: 'pojo';
  readonly carrier: 'flink' | 'avro' | 'generic';
  readonly name: string;
  readonly javaClass?: string;
  readonly isPlain: boolean;
  readonly fields: readonly { readonly name: string; readonly type: NodeIndex }[];
  /** For an open object: the `RECORD` of its other properties. */
  readonly rest?: NodeIndex;
  /** The tagged ones come first, in the order of their tags. */
  readonly subclasses: readonly {
    readonly name: string;
    readonly wireName: string;
    readonly isTagged: boolean;
    readonly type: NodeIndex;
  }[];
}

/** A type whose family knows how it evolves. */
export interface SchemaNode {
  readonly kind: 'avro' | 'protobuf' | 'json';
  readonly definition: unknown;
}

export interface MappedSnapshot {
  readonly kind: 'mapped';
  readonly name: string;
  readonly base: NodeIndex;
}

export interface LiteralSnapshot {
  readonly kind: 'literal';
  /** A bigint is its digits, with `isBigint` set. */
  readonly value: Exclude<LiteralType['value'], bigint>;
  readonly isBigint?: true;
}

export interface NullableSnapshot {
  readonly kind: 'nullable';
  readonly absent: NullableType['absent'];
  readonly inner: NodeIndex;
}

export type ScalarSnapshot = BasicType | EnumType | TypedArrayType | LiteralSnapshot;

export type ContainerSnapshot =
  | { readonly kind: 'list'; readonly layout: ListType['layout']; readonly element: NodeIndex }
  | { readonly kind: 'set'; readonly layout: SetType['layout']; readonly element: NodeIndex }
  | {
      readonly kind: 'map';
      readonly layout: MapType['layout'];
      readonly key: NodeIndex;
      readonly value: NodeIndex;
    }
  | { readonly kind: 'tuple' | 'row'; readonly elements: readonly NodeIndex[]; readonly rest?: NodeIndex }
  | { readonly kind: 'either'; readonly left: NodeIndex; readonly right: NodeIndex };

export type SnapshotNode = {
  /** How many times the type was declared `migratedFrom` an earlier one. Absent for none. */
  readonly revision?: number;
} & (
  | ScalarSnapshot
  | ContainerSnapshot
  | NullableSnapshot
  | MappedSnapshot
  | PojoNode
  | CustomNode
  | SchemaNode
  | { readonly kind: 'union'; readonly members: readonly NodeIndex[] }
  | { readonly kind: 'generic' }
);

/** The members under which each kind of node, and of descriptor, keeps its parts or a list of them. */
const PART_KEYS: Partial<Record<string, readonly string[]>> = {
  list: ['element'],
  set: ['element'],
  map: ['key', 'value'],
  tuple: ['elements', 'rest'],
  row: ['elements'],
  either: ['left', 'right'],
  nullable: ['inner'],
  union: ['members'],
  mapped: ['base'],
};

/** Replaces each part of a node or a descriptor, in order. This converts a node to a descriptor, or the reverse. */
export function withParts<Part>(
  holder: { readonly kind: string },
  replace: (part: Part) => unknown,
): unknown {
  const replaced: Record<string, unknown> = { ...holder };
  for (const key of PART_KEYS[holder.kind] ?? []) {
    const parts = replaced[key] as Part | Part[] | undefined;
    if (parts === undefined) continue;
    replaced[key] = Array.isArray(parts) ? parts.map((part) => replace(part)) : replace(parts);
  }
  return replaced;
}

export function literalIn({ value, isBigint }: LiteralSnapshot): LiteralType {
  return { kind: 'literal', value: isBigint ? BigInt(value as string) : value };
}

/** A name that a POJO once had, or one of its fields. The field is null if it was removed. */
export type FormerName = readonly [node: NodeIndex, former: string, field?: string | null];

export interface Snapshot {
  /** It is no part of the fingerprint, as it does not change what the bytes mean. */
  readonly former?: readonly FormerName[];
  /** Set by a codec: what the `flink` family carries is in the native format. */
  readonly layouts?: 'native';
  /** The first is the root. */
  readonly nodes: readonly SnapshotNode[];
  /** The registered serializers that the generic serializer could call. */
  readonly classes: readonly {
    readonly name: string;
    readonly isInUse: boolean;
    readonly serializer: CustomNode;
  }[];
}

export const writeSnapshot: (snapshot: Snapshot) => Uint8Array = seal;

export function readSnapshot(bytes: Uint8Array): Snapshot {
  return unseal(bytes) as Snapshot;
}

/** How messages name what was stored. */
export function nodeName(node: SnapshotNode): string {
  if ('name' in node) return node.name;
  if (node.kind === 'literal') return `LITERAL(${describeValue(literalIn(node).value)})`;
  if ('layout' in node) return node.layout;
  if (node.kind === 'typedArray') return `PRIMITIVE_ARRAY(${node.element})`;
  if (node.kind === 'nullable') return node.absent === 'null' ? 'NULLABLE' : 'OPTIONAL';
  return node.kind.toUpperCase();
}

/** The remedy for a stored name that is a hash of a class's code. */
export function namingRemedy(storedName: string): string | undefined {
  if (!storedName.includes('#')) return undefined;
  return `Its name was minified or shared. Say which class it is: { name: 'AStableName', formerNames: ['${storedName}'] }.`;
}
