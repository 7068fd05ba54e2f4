import { bytesToText, customNode, type CustomNode, TypeSerializer } from '../core/index.js';
import {
  evolutionOf,
  type PojoType,
  resolve,
  type ResolvedType,
  revisionOf,
  type SerializerContext,
  storedNamesOf,
  type TypeDescriptor,
  wireNameOf,
} from '../model/index.js';
import { formerNamesOf } from './former-names.js';
import { type NodeIndex, type PojoNode, type Snapshot, type SnapshotNode, withParts } from './snapshot.js';

type IndexOf = (type: TypeDescriptor) => NodeIndex;

/** The described type with the serializer chosen for each part: all that its bytes depend on. */
export function takeSnapshot(root: ResolvedType, context: SerializerContext): Snapshot {
  return new NodeTable(context).snapshotOf(root);
}

/** Gives each type a node, and the types inside it too. */
export class NodeTable {
  readonly nodes: SnapshotNode[] = [];
  readonly indices = new Map<ResolvedType, NodeIndex>();

  constructor(
    private readonly context: SerializerContext,
    /** Types to describe in place of others. */
    private readonly replacements: ReadonlyMap<ResolvedType, ResolvedType> = new Map(),
  ) {}

  readonly indexOf: IndexOf = (descriptor) => {
    const type = resolve(descriptor);
    if (this.replacements.has(type)) return this.indexOf(this.replacements.get(type)!);
    let index = this.indices.get(type);
    if (index === undefined) {
      this.indices.set(type, (index = this.indices.size));
      const node = nodeFor(type, this.context, this.indexOf);
      this.nodes[index] = type.migration ? { ...node, revision: revisionOf(type) } : node;
    }
    return index;
  };

  /** For an empty table. */
  snapshotOf(root: ResolvedType): Snapshot {
    const { context, nodes, indices } = this;
    this.indexOf(root);
    const isGeneric = [...indices.keys()].some((type) => context.choose(type).family === 'generic');
    const former = [...indices].flatMap(([type, index]) =>
      type.kind === 'pojo' && nodes[index].kind === 'pojo' ? formerNamesOf(type, index) : [],
    );
    return { nodes, classes: isGeneric ? registrations(context) : [], ...(former.length > 0 && { former }) };
  }
}

function registrations({ classes }: SerializerContext): Snapshot['classes'] {
  return classes.registered.map(([target, serializer]) => ({
    name: classes.namesOf(target)[0],
    isInUse: classes.isInUse(serializer),
    serializer: nestedCustomNode(serializer),
  }));
}

function nestedCustomNode(serializer: TypeSerializer<unknown>): CustomNode {
  if (serializer.snapshot === TypeSerializer.prototype.snapshot) return customNode(serializer);
  return { ...customNode(serializer), snapshot: bytesToText(serializer.snapshot(), 'base64') };
}

function nodeFor(type: ResolvedType, context: SerializerContext, indexOf: IndexOf): SnapshotNode {
  const choice = context.choose(type);
  if (choice.family === 'custom') return nestedCustomNode(choice.serializer);
  switch (type.kind) {
    case 'literal':
      return typeof type.value === 'bigint'
        ? { kind: 'literal', value: String(type.value), isBigint: true }
        : { kind: 'literal', value: type.value };
    case 'enum':
      return { kind: 'enum', members: type.members };
    case 'map':
      return { kind: 'map', layout: type.layout, key: indexOf(type.key), value: indexOf(type.value) };
    case 'mapped':
      return { kind: 'mapped', name: storedNamesOf(type, context)[0], base: indexOf(type.base) };
    case 'pojo':
      return pojoNode(type, choice.family as PojoNode['carrier'], context, indexOf);
    case 'generic':
      return { kind: 'generic' };
    case 'avro':
    case 'protobuf':
    case 'json':
      return { kind: type.kind, definition: evolutionOf(type.kind, context).define(type) };
    default:
      return withParts({ ...type, migration: undefined } as ResolvedType, indexOf) as SnapshotNode;
  }
}

function pojoNode(
  type: PojoType,
  carrier: PojoNode['carrier'],
  context: SerializerContext,
  indexOf: IndexOf,
): PojoNode {
  const { tagged, known } = context.subclassesOf(type);
  return {
    kind: 'pojo',
    carrier,
    name: storedNamesOf(type, context)[0],
    javaClass: type.javaClass,
    isPlain: type.class === undefined,
    fields: type.fields.map((field) => ({ name: field.name, type: indexOf(field.type) })),
    rest: type.rest && indexOf(type.rest),
    subclasses: [...new Set([...tagged, ...known()])].map((subclass) => ({
      name: storedNamesOf(subclass, context)[0],
      wireName: wireNameOf(subclass, context),
      isTagged: tagged.includes(subclass),
      type: indexOf(subclass),
    })),
  };
}
