// Lists the types that a value may have, by flattening unions and nullable types. A type that has a `migratedFrom` is
// not flattened.
import { type NullableType, resolve, type ResolvedType } from '../model/index.js';
import type { NodeIndex, SnapshotNode } from './snapshot.js';

/** Undefined for a type that is not a union or nullable. */
export function optionsOf(type: ResolvedType): ResolvedType[] | undefined {
  if (type.kind === 'nullable') return [resolve(type.inner)];
  return type.kind === 'union' ? type.members.map(resolve) : undefined;
}

export function storedOptionsOf(node: SnapshotNode): readonly NodeIndex[] | undefined {
  if (node.kind === 'nullable') return [node.inner];
  return node.kind === 'union' ? node.members : undefined;
}

/** The members of a union or a nullable type, and of those directly inside it. Any other type is its own alternative. */
export function alternativesOf(type: ResolvedType, opened = new Set<ResolvedType>()): ResolvedType[] {
  const options = optionsOf(type);
  if (options === undefined) return [type];
  if (opened.has(type)) return [];
  opened.add(type);
  return options.flatMap((option) => (option.migration ? option : alternativesOf(option, opened)));
}

/** The type, and every type that is reached from it through unions and nullable types alone. */
export function optionsWithin(root: ResolvedType): Set<ResolvedType> {
  const types = new Set([root]);
  for (const type of types) for (const option of optionsOf(type) ?? []) types.add(option);
  return types;
}

export function storedOptionsWithin(root: NodeIndex, nodes: readonly SnapshotNode[]): SnapshotNode[] {
  const indices = new Set([root]);
  for (const index of indices) for (const option of storedOptionsOf(nodes[index]) ?? []) indices.add(option);
  return Array.from(indices, (index) => nodes[index]);
}

/** Whether the type, or one of its members, has null or undefined as a value. */
export function holdsAbsent(type: ResolvedType, absent: NullableType['absent']): boolean {
  if (type.kind === 'nullable' && type.absent === absent) return true;
  return [...optionsWithin(type)].some((option) => {
    if (option.kind === 'literal') return option.value === null && absent === 'null';
    if (option.kind === 'generic') return option.class === undefined;
    return option.kind === 'nullable' && option.absent === absent;
  });
}
