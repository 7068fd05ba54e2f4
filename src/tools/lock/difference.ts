import { fieldStep } from '../../../serializers/core/index.js';
import {
  canonicalNode,
  type NodeIndex,
  nodeName,
  type Snapshot,
  type SnapshotNode,
} from '../../../serializers/evolution/index.js';
import { REST_STEP } from '../../../serializers/model/index.js';

/** Says where two versions first differ, and how. */
export function firstDifference(before: Snapshot, after: Snapshot, root: string): string {
  const seen = new Set<string>();
  const pending: [NodeIndex, NodeIndex, string][] = [[0, 0, root]];
  for (const [oldIndex, newIndex, path] of pending) {
    if (seen.size === seen.add(`${oldIndex} ${newIndex}`).size) continue;
    const [was, is] = [before.nodes[oldIndex], after.nodes[newIndex]];
    if ((is.revision ?? 0) > (was.revision ?? 0)) return `${path} is migrated from its earlier type`;
    if (nodeName(was) !== nodeName(is)) return `${path} was ${nodeName(was)}, and is ${nodeName(is)}`;
    const [oldChildren, newChildren] = [childrenByStep(was), childrenByStep(is)];
    const renamed = renamedFields(after, newIndex).filter(
      ([from, to]) => oldChildren.has(from) && !newChildren.has(from) && !oldChildren.has(to),
    );
    const renamedSteps = new Set(renamed.flat());
    const onlyIn = (children: Map<string, NodeIndex>, others: Map<string, NodeIndex>): string[] =>
      [...children.keys()]
        .filter((step) => !others.has(step) && !renamedSteps.has(step))
        .map((step) => path + step);
    const changes = Object.entries({
      renamed: renamed.map(([from, to]) => `${path}${from} to ${path}${to}`),
      added: onlyIn(newChildren, oldChildren),
      removed: onlyIn(oldChildren, newChildren),
    })
      .filter(([, fields]) => fields.length > 0)
      .map(([change, fields]) => `${change} ${fields.join(', ')}`);
    if (changes.length > 0) return changes.join('; ');
    const [oldOwn, newOwn] = [was, is].map((node) => JSON.stringify(canonicalNode(node, () => 0)));
    if (oldOwn !== newOwn) return `${path} has changed${whatChanged(was, is)}`;
    for (const [step, index] of oldChildren) pending.push([index, newChildren.get(step)!, path + step]);
  }
  return `${root} has other serializers registered`;
}

/** Each alias that a node declares, with its field, as steps in a path. */
function renamedFields({ former = [] }: Snapshot, index: NodeIndex): [from: string, to: string][] {
  return former.flatMap(([node, alias, field]) =>
    node === index && typeof field === 'string' ? [[fieldStep(alias), fieldStep(field)]] : [],
  );
}

/** The nodes directly inside a node, by their steps in a path. */
export function childrenByStep(node: SnapshotNode): Map<string, NodeIndex> {
  if (node.kind === 'pojo') {
    return new Map([
      ...node.fields.map(({ name, type }) => [fieldStep(name), type] as const),
      ...(node.rest === undefined ? [] : [[REST_STEP, node.rest] as const]),
      ...node.subclasses.map(({ name, type }) => [`<${name}>`, type] as const),
    ]);
  }
  const children: NodeIndex[] = [];
  canonicalNode(node, (index) => children.push(index));
  const stepAt = (position: number): string => {
    if (node.kind === 'list' || node.kind === 'set') return '[]';
    if (node.kind === 'nullable' || node.kind === 'mapped') return '';
    return node.kind === 'tuple' && position === node.elements.length ? REST_STEP : `<${position}>`;
  };
  return new Map(children.map((index, position) => [stepAt(position), index]));
}

function whatChanged(was: SnapshotNode, is: SnapshotNode): string {
  if (was.kind === 'enum') return ' its members';
  if (was.kind === 'custom') return ' its version';
  return was.kind === 'pojo' && is.kind === 'pojo' && was.carrier !== is.carrier ? ' its mode' : '';
}
