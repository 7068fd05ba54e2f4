// The versions that a type's `migratedFrom` declarations describe. A codec reads them with no history.
import { resolve, type ResolvedType, type SerializerContext } from '../model/index.js';
import type { Snapshot } from './snapshot.js';
import { NodeTable } from './take-snapshot.js';

type Replacements = ReadonlyMap<ResolvedType, ResolvedType>;

/** Migrations in different places may have come in any order. Only this many of their combinations are listed. */
const MOST_COMBINATIONS = 32;

export function earlierSnapshotsOf(root: ResolvedType, context: SerializerContext): Snapshot[] {
  const snapshots = new Map<string, Snapshot>();
  const pending: Replacements[] = [new Map()];
  let combinations = 0;
  for (const replacements of pending) {
    const table = new NodeTable(context, replacements);
    const snapshot = table.snapshotOf(root);
    const text = JSON.stringify(snapshot);
    if (snapshots.has(text)) continue;
    snapshots.set(text, snapshot);
    const stepBack = (types: readonly ResolvedType[]): void => {
      for (const keepsClass of [true, false])
        pending.push(
          new Map([...replacements, ...types.map((type) => [type, earlierOf(type, keepsClass)] as const)]),
        );
    };
    const migrated = [...table.indices.keys()].filter((type) => type.migration);
    if (migrated.length > 0 && snapshots.size <= MOST_COMBINATIONS ** 2) stepBack(migrated);
    if (migrated.length > 1)
      for (const type of migrated) if (combinations++ < MOST_COMBINATIONS) stepBack([type]);
  }
  return [...snapshots.values()].slice(1);
}

/** Users often describe an earlier version of a class as a plain object, although the stored values were instances. */
function earlierOf(type: ResolvedType, keepsClass: boolean): ResolvedType {
  const earlier = resolve(type.migration!.earlier);
  if (!keepsClass || type.kind !== 'pojo' || earlier.kind !== 'pojo' || earlier.class || !type.class)
    return earlier;
  return { ...earlier, class: type.class, javaClass: earlier.javaClass ?? type.javaClass };
}
