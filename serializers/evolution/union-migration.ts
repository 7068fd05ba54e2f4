// Stored unions and nullable types, and stored types that have become a member of a union.
import { type CustomNode, Incompatibility } from '../core/index.js';
import { type Conversion, resolve, type ResolvedType, typeName, type UnionType } from '../model/index.js';
import { alternativesOf, holdsAbsent, storedOptionsOf } from './alternatives.js';
import type { Comparison, TargetType, Step } from './comparison.js';
import { calling, convertParts, composeConversions } from './conversion-code.js';
import { replaceAbsent, requirePresent } from './conversions.js';
import { matchMembers } from './member-matching.js';
import { migrateGeneric, migrateOpaque } from './opaque-migration.js';
import { migrateMembers } from './scalar-migration.js';
import { literalIn, type NodeIndex, nodeName, type NullableSnapshot } from './snapshot.js';

export function migrateNullable(
  node: NullableSnapshot,
  today: TargetType,
  path: string,
  comparison: Comparison,
): Step {
  const todaysInner = innerAtSameLevel(node, today);
  comparison.note('changed', todaysInner === undefined);
  return aroundInner(node, comparison.part(node.inner, todaysInner ?? today, path), today, path, comparison);
}

function innerAtSameLevel(node: NullableSnapshot, today: TargetType): ResolvedType | undefined {
  return today?.kind === 'nullable' && today.absent === node.absent ? resolve(today.inner) : undefined;
}

function aroundInner(
  node: NullableSnapshot,
  inner: Step,
  today: TargetType,
  path: string,
  comparison: Comparison,
): Step {
  const stored = { kind: 'nullable', absent: node.absent, inner: inner.stored } as const;
  const ofInner = convertParts(stored, [inner.convert], comparison.storedContext);
  return { stored, convert: composeConversions(ofInner, convertAbsent(node, today, path, comparison)) };
}

/** If today's type admits only undefined, a stored null is read as undefined, and the reverse. */
function convertAbsent(
  node: NullableSnapshot,
  today: TargetType,
  path: string,
  comparison: Comparison,
): Conversion | undefined {
  if (today === undefined || today.kind === 'generic' || holdsAbsent(today, node.absent)) return undefined;
  const absent = node.absent === 'null' ? null : undefined;
  if (holdsAbsent(today, absent === null ? 'undefined' : 'null')) return calling(replaceAbsent, absent);
  const reason = `stored data may hold ${node.absent}, which ${typeName(today)} does not admit. Keep it ${nodeName(node)}, or convert it with migratedFrom.`;
  return calling(requirePresent, absent, comparison.refuse(path, reason));
}

/** Either side, or both, is a union. Unions and nullable types directly inside count as part of it. */
export function migrateUnion(root: NodeIndex, today: TargetType, path: string, comparison: Comparison): Step {
  const { nodes } = comparison;
  const enclosing = new Set<NodeIndex>();
  const optionsAt = (index: NodeIndex): readonly NodeIndex[] | undefined =>
    nodes[index].revision && today ? undefined : storedOptionsOf(nodes[index]);
  const opening = <Result>(index: NodeIndex, visit: () => Result): Result => {
    enclosing.add(index);
    const result = visit();
    enclosing.delete(index);
    return result;
  };
  const membersAt = (index: NodeIndex): NodeIndex[] =>
    enclosing.has(index) ? [] : opening(index, () => optionsAt(index)?.flatMap(membersAt) ?? [index]);

  const isMatched = today !== undefined && today.kind !== 'generic';
  const successors = isMatched ? matchMembers(membersAt(root), today, path, comparison).values() : undefined;

  /**
   * `placed` is today's member at the same index. If that member is the match, it can read the stored bytes unchanged.
   */
  const migrate = (index: NodeIndex, placed: TargetType): Step => {
    const node = nodes[index];
    if (enclosing.has(index)) return comparison.step(index, today, path);
    if (optionsAt(index) === undefined) {
      const successor = successors?.next().value ?? today;
      comparison.note('changed', successor !== placed);
      if (successor instanceof Incompatibility)
        return comparison.refusedStep(index, successor, index === root);
      if (successor !== 'by value') return comparison.step(index, successor, path);
      return migrateByValue(index, today!, index === root, path, comparison);
    }
    const open = placed?.migration && index !== root ? undefined : placed;
    return opening(index, () => {
      if (node.kind === 'nullable') {
        const inner = comparison.asPart(migrate(node.inner, innerAtSameLevel(node, open)));
        return aroundInner(node, inner, today, path, comparison);
      }
      const members = optionsAt(index)!.map((member, tag) => {
        const inPlace = open?.kind === 'union' ? open.members.at(tag) : undefined;
        return comparison.asPart(migrate(member, inPlace && resolve(inPlace)));
      });
      const stored: UnionType = { kind: 'union', members: members.map((member) => member.stored) };
      const conversions = members.map((member) => member.convert);
      return { stored, convert: convertParts(stored, conversions, comparison.storedContext) };
    });
  };
  return migrate(root, today);
}

function migrateByValue(
  index: NodeIndex,
  today: ResolvedType,
  isRoot: boolean,
  path: string,
  comparison: Comparison,
): Step {
  const node = comparison.nodes[index];
  if (node.kind === 'literal' && node.value === null && holdsAbsent(today, 'null'))
    return { stored: { kind: 'literal', value: null } };
  if (node.kind === 'generic') return migrateGeneric(today, comparison);
  const { unreadable } = comparison.findings;
  try {
    if (node.kind === 'enum') return migrateMembers(node, alternativesOf(today), path, comparison);
    if (node.kind === 'literal')
      return migrateMembers(literalIn(node), alternativesOf(today), path, comparison);
    return migrateOpaque(node as CustomNode, today, path, comparison);
  } catch (error) {
    if (!(error instanceof Incompatibility)) throw error;
    return comparison.refusedStep(index, error, true);
  } finally {
    // The union's other members can still be read.
    if (!isRoot) comparison.findings.unreadable = unreadable;
  }
}
