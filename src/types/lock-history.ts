// A lock file holds the versions of many types. A codec must take only those of its own type, or it could read an
// Order as a User.
import type { DescribedCodec, Snapshot } from '../../serializers/evolution/index.js';
import { storedNamesOf } from '../../serializers/model/index.js';
import { UNNAMED } from './from/descriptors.js';

export const LOCK_VERSION = 1;

/** One version of a type, as `drey.lock.json` records it. */
export interface LockedVersion {
  /** The sixteen hexadecimal digits that name the version. */
  readonly fingerprint: string;
  /** The description of the version's bytes. */
  readonly snapshot: object;
  /** The aliases, defaults and other declarations that the version had. Only `drey lock` reads them. */
  readonly declarations?: object;
}

/** The content of `drey.lock.json`, which `drey lock` writes. */
export interface LockFile {
  /** The version of this file's format. */
  readonly lockVersion: number;
  /** Each exported type's versions, oldest first, under the name of the export. */
  readonly types: Readonly<Record<string, readonly LockedVersion[]>>;
}

type History = readonly LockedVersion[];

/** Finds a type's versions by its name, if it has one, and by the fingerprint that it has today. */
export function ownVersionsIn({ types }: LockFile, codec: DescribedCodec<unknown>): History {
  const histories = Object.values(types).filter((history) => history.length > 0);
  const hasToday = (history: History): boolean => includes(history, codec);
  const names = namesOf(codec);
  if (names.length > 0)
    return histories.filter((history) => hasToday(history) || names.includes(latestNameIn(history))).flat();
  // Another type may once have looked as this one does today.
  const endingToday = histories.filter((history) => history.at(-1)!.fingerprint === codec.fingerprint);
  return agreedVersions(endingToday.length > 0 ? endingToday : histories.filter(hasToday));
}

/**
 * A type has several histories if it is exported under several names, and the oldest export then has all versions.
 * Histories that disagree belong to different types, so only the versions that they share are certain to be this
 * codec's.
 */
function agreedVersions(histories: readonly History[]): History {
  const isWithin = (whole: History, part: History): boolean => part.every((each) => includes(whole, each));
  const complete = histories.find((whole) => histories.every((part) => isWithin(whole, part)));
  return complete ?? histories.flat().filter((version) => histories.every((each) => includes(each, version)));
}

function includes(history: History, { fingerprint }: { fingerprint: string }): boolean {
  return history.some((version) => version.fingerprint === fingerprint);
}

function namesOf({ type, context }: DescribedCodec<unknown>): string[] {
  if (type.kind === 'custom') return [type.serializer.snapshotName];
  if (type.kind !== 'pojo' && type.kind !== 'mapped') return [];
  return storedNamesOf(type, context).filter((name) => name !== UNNAMED);
}

function latestNameIn(history: History): string {
  const [root] = (history.at(-1)!.snapshot as Snapshot).nodes;
  return root.kind !== 'basic' && 'name' in root ? root.name : UNNAMED;
}
