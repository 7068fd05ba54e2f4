// One version of a codec's type: its snapshot in a canonical form, and the fingerprint of that.
import { fingerprintOf } from '../core/index.js';
import { renumbered } from './former-names.js';
import { type NodeIndex, type Snapshot, type SnapshotNode, withParts } from './snapshot.js';

export interface Version {
  /** Sixteen hexadecimal digits. */
  readonly fingerprint: string;
  readonly snapshot: Snapshot;
}

/** Descriptions that give bytes the same meaning have the same version, however they share or order their parts. */
export function versionOf(given: Snapshot): Version {
  const { nodes, classes } = given;
  const groups = equalNodesAmong(nodes);
  const numbers = new Map<number, NodeIndex>();
  const numbered: SnapshotNode[] = [];
  const numberOf = (index: NodeIndex): NodeIndex => {
    const known = numbers.get(groups[index]);
    if (known !== undefined) return known;
    const number = numbers.size;
    numbers.set(groups[index], number);
    numbered[number] = canonicalNode(nodes[index], numberOf);
    return number;
  };
  numberOf(0);
  const snapshot = withSortedKeys({
    layouts: 'native',
    nodes: numbered,
    former: renumbered(given, (index) => numbers.get(groups[index])),
    // The fingerprint must not depend on which serializers have been used so far.
    classes: sortedByName(classes).map((registration) => ({ ...registration, isInUse: false })),
  }) as Snapshot;
  return { snapshot, fingerprint: fingerprintOf(snapshot) };
}

/** A number for each node, the same for those that describe the same type. Each round looks one level deeper. */
function equalNodesAmong(nodes: readonly SnapshotNode[]): number[] {
  let groups = nodes.map(() => 0);
  for (let count = 1; ;) {
    const numbers = new Map<string, number>();
    const earlier = groups;
    groups = nodes.map((node) => {
      const text = JSON.stringify(withSortedKeys(canonicalNode(node, (index) => earlier[index])));
      return numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;
    });
    if (numbers.size === count) return groups;
    count = numbers.size;
  }
}

/** Only Avro writes fields in their declared order, and only tags depend on the order of subclasses. */
export function canonicalNode(node: SnapshotNode, replace: (index: NodeIndex) => NodeIndex): SnapshotNode {
  if (node.kind !== 'pojo') return withParts(node, replace) as SnapshotNode;
  const fields = node.carrier === 'avro' ? node.fields : sortedByName(node.fields);
  const subclasses = [
    ...node.subclasses.filter(({ isTagged }) => isTagged),
    ...sortedByName(node.subclasses.filter(({ isTagged }) => !isTagged)),
  ];
  const withType = <Part extends { type: NodeIndex }>(part: Part): Part => ({
    ...part,
    type: replace(part.type),
  });
  return {
    ...node,
    fields: fields.map(withType),
    rest: node.rest === undefined ? undefined : replace(node.rest),
    subclasses: subclasses.map(withType),
  };
}

function sortedByName<Item extends { name: string }>(items: readonly Item[]): Item[] {
  return items.toSorted((one, other) => (one.name < other.name ? -1 : Number(one.name > other.name)));
}

/** A definition stays as its format wrote it. */
export function withSortedKeys(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(withSortedKeys);
  const entries = Object.entries(json).filter(([, value]) => value !== undefined);
  entries.sort(([one], [other]) => (one < other ? -1 : 1));
  return Object.fromEntries(
    entries.map(([key, value]) => [key, key === 'definition' ? value : withSortedKeys(value)]),
  );
}
