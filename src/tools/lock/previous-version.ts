// During a rolling deploy, or after a rollback, the previous version reads what the new one wrote. Its code is gone, so
// a stand-in for its type is rebuilt from the lock file, and the ordinary matcher judges that.
import { TypeSerializer } from '../../../serializers/core/index.js';
import {
  type NodeIndex,
  reviewSnapshot,
  type Snapshot,
  type SnapshotNode,
  literalIn,
  versionOf,
  withParts,
} from '../../../serializers/evolution/index.js';
import { storedAvroType } from '../../../serializers/formats/avro/index.js';
import { NATIVE_FORMATS } from '../../../serializers/formats/index.js';
import { resolve, type ResolvedType, type TypeDescriptor } from '../../../serializers/model/index.js';
import { ExecutionConfig } from '../../config/index.js';
import { ConfigContext, type LockedVersion } from '../../types/index.js';
import type { Declarations, NodeDeclarations } from './declarations.js';

export interface PreviousVersion {
  readonly fingerprint: string;
  /** What it cannot read of the new version. The reasons are worded as its own errors would be. */
  readonly refusals: readonly { readonly path: string; readonly reason: string }[];
  /** Why the answer may be incomplete. */
  readonly doubt?: string;
}

export function reviewPreviousVersion(previous: LockedVersion, today: Snapshot): PreviousVersion {
  const before = versionOf(previous.snapshot as Snapshot).snapshot;
  const declarations = previous.declarations as Declarations | undefined;
  const type = rebuildType(
    withoutClasses(before),
    (index) => declarations?.nodes[index % before.nodes.length],
  );
  const context = new ConfigContext(
    type,
    new ExecutionConfig().getSerializerSettings(),
    NATIVE_FORMATS,
    true,
  );
  const refusals = reviewSnapshot(withoutClasses(today), type, context).refusals.map(({ path, reason }) => ({
    path,
    reason,
  }));
  const doubt =
    codeBoundParts(before) !== codeBoundParts(today)
      ? 'A Protobuf message, a DTO class or a registered serializer has changed, and only the previous code can judge that.'
      : declarations === undefined && refusals.length > 0
        ? 'Its defaults and aliases were not recorded, so it may read more.'
        : undefined;
  return { fingerprint: previous.fingerprint, refusals, doubt };
}

function needsCode({ kind }: SnapshotNode): boolean {
  return kind === 'protobuf' || kind === 'json';
}

function codeBoundParts({ nodes, classes }: Snapshot): string {
  return JSON.stringify([nodes.filter(needsCode), classes]);
}

/**
 * A class becomes a plain object, and one with subclasses a union of plain objects. Those members are in a second copy
 * of the nodes, which follows the first.
 */
function withoutClasses({ layouts, nodes, former = [] }: Snapshot): Snapshot {
  const plain = nodes.map((node): SnapshotNode => {
    if (needsCode(node)) return { kind: 'literal', value: node.kind };
    if (node.kind === 'custom') return { ...node, snapshot: undefined };
    return node.kind === 'pojo' ? { ...node, carrier: 'flink', isPlain: true, subclasses: [] } : node;
  });
  const unions = nodes.map((node, index): SnapshotNode => {
    if (node.kind !== 'pojo' || node.subclasses.length === 0) return plain[index];
    const members = [index, ...node.subclasses.map(({ type }) => type)];
    return { kind: 'union', members: members.map((member) => nodes.length + member) };
  });
  const formerOfCopies = former.map(([index, ...names]) => [nodes.length + index, ...names] as const);
  return { layouts, nodes: [...unions, ...plain], classes: [], former: [...former, ...formerOfCopies] };
}

function rebuildType(
  { nodes }: Snapshot,
  declarationsAt: (index: NodeIndex) => NodeDeclarations | undefined,
): ResolvedType {
  const types = nodes.map((node, index): TypeDescriptor => {
    const target = (): { descriptor: ResolvedType } => ({
      descriptor: withRevision(
        typeOfNode(node, declarationsAt(index) ?? {}, (part) => types[part]),
        node.revision ?? 0,
      ),
    });
    return { kind: 'lazy', target };
  });
  return resolve(types[0]);
}

function typeOfNode(
  node: SnapshotNode,
  { formerNames = [], aliases = [], defaults = [], removed, otherwise = [] }: NodeDeclarations,
  typeAt: (index: NodeIndex) => TypeDescriptor,
): ResolvedType {
  switch (node.kind) {
    case 'pojo':
      return {
        kind: 'pojo',
        name: node.name,
        aliases: formerNames,
        fields: node.fields.map(({ name, type }) => ({
          name,
          type: typeAt(type),
          aliases: aliases.filter(([field]) => field === name).map(([, alias]) => alias),
          default: defaults.includes(name) ? { value: undefined } : undefined,
        })),
        rest: node.rest === undefined ? undefined : typeAt(node.rest),
        transients: [],
        removed,
      };
    case 'enum':
      return { ...node, otherwise: otherwise[0] };
    case 'literal':
      return literalIn(node);
    case 'mapped':
      return { kind: 'mapped', name: node.name, base: typeAt(node.base), to: neverCalled, from: neverCalled };
    case 'avro':
      return storedAvroType((node.definition as { schema: string }).schema);
    case 'custom':
      return { kind: 'custom', serializer: new RecordedSerializer(node.name, node.version) };
    default:
      return withParts(node, typeAt) as ResolvedType;
  }
}

/** A revision counts the `migratedFrom` calls in a type's chain. A snapshot does not say what the earlier types were. */
function withRevision(type: ResolvedType, revision: number): ResolvedType {
  if (revision === 0) return type;
  const earlier = withRevision({ kind: 'literal', value: 'an earlier type' }, revision - 1);
  return { ...type, migration: { earlier, migrate: neverCalled } };
}

class RecordedSerializer extends TypeSerializer<unknown> {
  override serialize = neverCalled;
  override deserialize = neverCalled;

  constructor(
    override readonly snapshotName: string,
    override readonly version: number,
  ) {
    super();
  }
}

function neverCalled(): never {
  throw new Error('A type that was rebuilt from a lock file is only compared, and carries no values.');
}
