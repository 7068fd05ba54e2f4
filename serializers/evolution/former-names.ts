// The aliases, removed fields and former names that a version declared. Its snapshot keeps them outside the
// fingerprint, so that older code can read the version after a renaming, as in a rolling deploy or a rollback.
import type { PojoType } from '../model/index.js';
import type { FormerName, NodeIndex, PojoNode, Snapshot, SnapshotNode } from './snapshot.js';

export function formerNamesOf(type: PojoType, node: NodeIndex): FormerName[] {
  return [
    ...type.aliases.filter((name) => name !== Object.name).map((name): FormerName => [node, name]),
    ...type.fields.flatMap((field) => field.aliases.map((alias): FormerName => [node, alias, field.name])),
    ...(type.removed ?? []).map((name): FormerName => [node, name, null]),
  ];
}

function byNode(former: readonly FormerName[] = []): Map<NodeIndex, FormerName[]> {
  const lists = new Map<NodeIndex, FormerName[]>();
  for (const entry of former) (lists.get(entry[0]) ?? lists.set(entry[0], []).get(entry[0])!).push(entry);
  return lists;
}

/** Renumbers the former names after equal nodes were merged. A merged node keeps them only if its originals agree. */
export function renumbered(
  { nodes, former }: Snapshot,
  numberOf: (index: NodeIndex) => NodeIndex | undefined,
): FormerName[] | undefined {
  if (former === undefined) return undefined;
  const lists = byNode(former);
  const texts = new Map<NodeIndex, string>();
  for (const index of nodes.keys()) {
    const number = numberOf(index);
    if (number === undefined) continue;
    const entries = (lists.get(index) ?? []).map(([, ...names]) => JSON.stringify([number, ...names]));
    const text = entries.sort().join();
    texts.set(number, (texts.get(number) ?? text) === text ? text : '');
  }
  const kept = [...texts]
    .sort(([one], [other]) => one - other)
    .flatMap(([, text]) => JSON.parse(`[${text}]`) as FormerName[]);
  return kept.length > 0 ? kept : undefined;
}

/** What the writer of a stored POJO, and the other versions in a history, say about its names. */
export interface OtherNames {
  readonly ofType: readonly string[];
  /** What other versions call each stored field. */
  readonly ofFields: ReadonlyMap<string, readonly string[]>;
  /** The fields that the writer had removed. */
  readonly removed: ReadonlySet<string>;
}

export type NamedNode = SnapshotNode & { readonly otherNames?: OtherNames };

/** The snapshot's nodes, each POJO with its other names. */
export function nodesWithOtherNames(snapshot: Snapshot, history: readonly Snapshot[]): NamedNode[] {
  const lists = byNode(snapshot.former);
  const renamings = renamingsIn(history);
  return snapshot.nodes.map((node, index) => {
    if (node.kind !== 'pojo') return node;
    const entries = lists.get(index) ?? [];
    const ofFields = new Map(
      node.fields.map(({ name }) => [name, laterNamesOf(name, renamings.get(node.name))]),
    );
    for (const [, former, field] of entries) if (field) ofFields.get(field)?.push(former);
    const namesWhere = (field: null | undefined): string[] =>
      entries.flatMap((entry) => (entry[2] === field ? entry[1] : []));
    return {
      ...node,
      otherNames: { ofType: namesWhere(undefined), ofFields, removed: new Set(namesWhere(null)) },
    };
  });
}

/** For each former name of a field, the names that it was given. Null stands for its removal. */
type Renamings = Map<string, Set<string | null>>;

function renamingsIn(history: readonly Snapshot[]): Map<string, Renamings> {
  const byType = new Map<string, Renamings>();
  for (const { nodes, former = [] } of history) {
    for (const [index, name, field] of former) {
      if (field === undefined) continue;
      const type = (nodes[index] as PojoNode).name;
      const renamings = byType.get(type) ?? (new Map() as Renamings);
      byType.set(type, renamings.set(name, (renamings.get(name) ?? new Set<string | null>()).add(field)));
    }
  }
  return byType;
}

/** Follows the renamings of a field. A name that some version removed has no later names. */
function laterNamesOf(name: string, renamings: Renamings | undefined): string[] {
  const names = new Set<string | null>([name]);
  for (const each of names) for (const later of renamings?.get(each!) ?? []) names.add(later);
  return names.has(null) ? [] : ([...names].slice(1) as string[]);
}
