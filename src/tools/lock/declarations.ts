// What a type declares about reading other versions. Snapshots leave that out, as it does not change the bytes, so
// the lock file keeps it. It lets `drey lock` say what a version whose code is gone could read.
import {
  type DescribedCodec,
  type NodeIndex,
  readSnapshot,
  type SnapshotNode,
} from '../../../serializers/evolution/index.js';
import {
  childrenOf,
  resolve,
  type ResolvedType,
  type SerializerContext,
  storedNamesOf,
  type TypeDescriptor,
} from '../../../serializers/model/index.js';
import { childrenByStep } from './difference.js';

export interface NodeDeclarations {
  readonly formerNames?: readonly string[];
  /** Pairs of a field and one of its aliases. */
  readonly aliases?: readonly (readonly [field: string, alias: string])[];
  /** The fields that have a default. */
  readonly defaults?: readonly string[];
  readonly removed?: readonly string[];
  /** One value at most. */
  readonly otherwise?: readonly (string | number)[];
}

export interface Declarations {
  /** Set if only a `selfDescribing` codec was ever exported for this version. Its messages need no history. */
  readonly isSelfDescribing?: true;
  /** By the index of a node in the version's snapshot. */
  readonly nodes: Readonly<Record<NodeIndex, NodeDeclarations | undefined>>;
}

/** Types of the same structure share a node, which then has only what they all declare. */
export function declarationsOf(codec: DescribedCodec<unknown>): Declarations['nodes'] {
  const { nodes } = readSnapshot(codec.snapshot());
  const declared = new Map<NodeIndex, NodeDeclarations>();
  const indices = new Map([[codec.type, 0]]);
  for (const [type, index] of indices) {
    const own = ownDeclarations(type, codec.context);
    declared.set(index, common(own, declared.get(index) ?? own));
    for (const [child, childIndex] of childrenWithNodes(type, nodes[index], codec.context))
      indices.set(resolve(child), childIndex);
  }
  return Object.fromEntries([...declared].filter(([, each]) => Object.keys(each).length > 0));
}

function ownDeclarations(type: ResolvedType, context: SerializerContext): NodeDeclarations {
  if (type.kind === 'enum') return { otherwise: type.otherwise === undefined ? [] : [type.otherwise] };
  if (type.kind !== 'pojo') return {};
  return {
    // A name with # in it is made from a class's code, and would change the file at each edit of that.
    formerNames: storedNamesOf(type, context).filter((name, index) => index > 0 && !name.includes('#')),
    aliases: type.fields.flatMap(({ name, aliases }) => aliases.map((alias) => [name, alias] as const)),
    defaults: type.fields.filter((field) => field.default !== undefined).map(({ name }) => name),
    removed: type.removed ?? [],
  };
}

/** Empty lists are left out. */
function common(one: NodeDeclarations, other: NodeDeclarations): NodeDeclarations {
  const lists = Object.entries(one).map(([key, items]: [string, readonly unknown[]]) => {
    const others = new Set(other[key as keyof NodeDeclarations]?.map((item) => JSON.stringify(item)));
    return [key, items.filter((item) => others.has(JSON.stringify(item)))] as const;
  });
  return Object.fromEntries(lists.filter(([, items]) => items.length > 0));
}

function childrenWithNodes(
  type: ResolvedType,
  node: SnapshotNode,
  context: SerializerContext,
): [TypeDescriptor, NodeIndex][] {
  if (node.kind === 'custom') return [];
  const indices = childrenByStep(node);
  if (type.kind !== 'pojo') {
    const inOrder = [...indices.values()];
    return childrenOf(type).map((child, position) => [child.type, inOrder[position]]);
  }
  const { tagged, known } = context.subclassesOf(type);
  const subclasses = [...tagged, ...known()].map((subclass) => ({
    step: `<${storedNamesOf(subclass, context)[0]}>`,
    type: subclass,
  }));
  return [...childrenOf(type), ...subclasses].map((child) => [child.type, indices.get(child.step)!]);
}
