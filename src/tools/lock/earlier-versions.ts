// Checks that today's type reads each recorded version, and drops no field that was not declared as removed.
import {
  type DescribedCodec,
  readSnapshot,
  reviewSnapshot,
  type Snapshot,
} from '../../../serializers/evolution/index.js';
import type { LockedVersion } from '../../types/index.js';

/** A reason for which a recorded version is not safely read. */
export interface Unreadable {
  readonly fingerprint: string;
  readonly path: string;
  readonly reason: string;
}

/** The versions are in the order in which they were recorded. */
export function findUnreadable(
  codec: DescribedCodec<unknown>,
  versions: readonly LockedVersion[],
): Unreadable[] {
  const reviews = versions.map(({ fingerprint, snapshot }) => ({
    fingerprint,
    ...reviewSnapshot(snapshot as Snapshot, codec.type, codec.context),
  }));
  // A field of a type that is given to migratedFrom goes through the user's function, so only today's fields count.
  const today = reviewSnapshot(readSnapshot(codec.snapshot()), codec.type, codec.context);
  const todaysFields = new Set(today.read.map(({ field }) => field));
  // For each of them, the latest version that did not have it.
  const lastWithout = new Map<object, number>();
  for (const [position, { read, filled }] of reviews.entries()) {
    const stored = new Set(read.map(({ field }) => field));
    for (const { field } of filled)
      if (todaysFields.has(field) && !stored.has(field)) lastWithout.set(field, position);
  }
  return reviews.flatMap(({ fingerprint, refusals, dropped, read }, position) => {
    const undeclared = dropped
      .filter(({ isDeclared }) => !isDeclared && refusals.length === 0)
      .map(({ path, name }) => ({
        path,
        reason: `stored, but today's type drops it. If it was renamed, add '${name}' to the aliases of its new name. Otherwise declare { removed: ['${name}'] }.`,
      }));
    const returned = read
      .filter(({ field }) => (lastWithout.get(field) ?? -1) > position)
      .map(({ path, field }) => ({
        path,
        reason: `dropped by version ${reviews[lastWithout.get(field)!].fingerprint}, so today's field would get a value from before that. Choose another name, or declare today's type migratedFrom the one that lacked the field.`,
      }));
    return [...refusals, ...undeclared, ...returned].map(({ path, reason }) => ({
      fingerprint,
      path,
      reason,
    }));
  });
}
