// drey.lock.json: every version that a program's types have had.
import {
  type DescribedCodec,
  readSnapshot,
  type Snapshot,
  versionOf,
} from '../../../serializers/evolution/index.js';
import {
  LOCK_VERSION,
  type LockedVersion,
  type LockFile,
  optionsOfCodec,
  ownVersionsIn,
} from '../../types/index.js';
import { type Declarations, declarationsOf } from './declarations.js';
import { firstDifference } from './difference.js';
import { findUnreadable, type Unreadable } from './earlier-versions.js';
import { type PreviousVersion, reviewPreviousVersion } from './previous-version.js';

export const EMPTY_LOCK: LockFile = { lockVersion: LOCK_VERSION, types: {} };

/** An exported codec, or a codec that was made for an exported type. */
export interface Export {
  readonly name: string;
  readonly codec: DescribedCodec<unknown>;
  readonly isCodec: boolean;
}

/** How one export compares with the lock file. */
export interface LockedType {
  readonly name: string;
  readonly fingerprint: string;
  /** What is new, if the file lacks today's version. */
  readonly change?: string;
  /** How many other versions are recorded. */
  readonly earlier: number;
  /** Why recorded versions cannot be read, or would lose a field. */
  readonly unreadable: readonly Unreadable[];
  /** For a new version: whether the one before it can read it. */
  readonly previous?: PreviousVersion;
}

export interface LockReview {
  readonly types: readonly LockedType[];
  /** The recorded names that are no longer exported. */
  readonly missing: readonly string[];
  /** The lock file with today's versions in it. */
  readonly updated: LockFile;
}

export function reviewLock(lock: LockFile, exports: readonly Export[]): LockReview {
  const updated = withTodaysVersions(lock, exports);
  const missing = Object.keys(lock.types).filter(
    (recorded) => lock.types[recorded].length > 0 && !exports.some(({ name }) => name === recorded),
  );
  return { types: exports.map((each) => reviewExport(each, lock, updated)), missing, updated };
}

function reviewExport(exported: Export, lock: LockFile, updated: LockFile): LockedType {
  const { name, codec } = exported;
  const { fingerprint } = codec;
  const versions = versionsOf(name, lock);
  const others = versions.filter((version) => version.fingerprint !== fingerprint);
  // A type that returns to a recorded version must still be able to read the versions that came after that version.
  const unreadable = findUnreadable(codec, versions);
  const isReadable = (version: LockedVersion): boolean =>
    !unreadable.some((each) => each.fingerprint === version.fingerprint);
  unreadable.push(...findUnknown(exported, others.filter(isReadable), updated));
  const locked = { name, fingerprint, earlier: others.length, unreadable };
  if (others.length < versions.length) return locked;
  const last = versions.at(-1);
  if (last === undefined) return { ...locked, change: 'it is new' };
  const today = readSnapshot(codec.snapshot());
  const change = firstDifference(versionOf(last.snapshot as Snapshot).snapshot, today, codec.snapshotName);
  return { ...locked, change, previous: reviewPreviousVersion(last, today) };
}

/** The versions that the type could migrate, but that its codec would not find in its history. */
function findUnknown(
  { codec, isCodec }: Export,
  versions: readonly LockedVersion[],
  updated: LockFile,
): Unreadable[] {
  const { history = [], selfDescribing } = optionsOfCodec(codec);
  const fingerprintsIn = (all: readonly LockedVersion[]): Set<string> =>
    new Set(all.map(({ fingerprint }) => fingerprint));
  // The program ran before today's version was recorded, and a type with no name is found by that version. So what
  // counts is what the codec will take from the updated file.
  const isOwn = fingerprintsIn(ownVersionsIn(updated, codec));
  const locks = isCodec ? [history].flat().filter((entry) => 'lockVersion' in entry) : [updated];
  const given = fingerprintsIn(locks.flatMap(({ types }) => Object.values(types).flat()));
  return versions
    .filter(
      ({ fingerprint }) => !(isOwn.has(fingerprint) && given.has(fingerprint)) && !codec.knows(fingerprint),
    )
    .filter((version) => !(selfDescribing && isSelfDescribing(version)))
    .map(({ fingerprint }) => ({
      fingerprint,
      path: codec.snapshotName,
      reason: isOwn.has(fingerprint)
        ? "not in the codec's history. Pass the content of the lock file to createCodec as history."
        : "another exported type has the same structure today, so a codec cannot tell which history is its own. Give the types names, as in .meta({ id: 'Order' }) or Types.from(schema, { name: 'Order' }).",
    }));
}

/** Today's version of each export comes last, also if it was recorded before. */
function withTodaysVersions(lock: LockFile, exports: readonly Export[]): LockFile {
  const histories = exports.map(({ name, codec }) => {
    const { fingerprint } = codec;
    const versions = versionsOf(name, lock);
    const recorded = versions.find((version) => version.fingerprint === fingerprint);
    const isAlwaysSelfDescribing =
      optionsOfCodec(codec).selfDescribing && (recorded === undefined || isSelfDescribing(recorded));
    const declarations: Declarations = {
      isSelfDescribing: isAlwaysSelfDescribing || undefined,
      nodes: declarationsOf(codec),
    };
    const today = { fingerprint, snapshot: readSnapshot(codec.snapshot()), declarations };
    return [name, [...versions.filter((version) => version !== recorded), today]] as const;
  });
  return { ...lock, types: { ...lock.types, ...Object.fromEntries(histories) } };
}

function isSelfDescribing({ declarations }: LockedVersion): boolean {
  return (declarations as Declarations | undefined)?.isSelfDescribing === true;
}

function versionsOf(name: string, { types }: LockFile): readonly LockedVersion[] {
  return Object.hasOwn(types, name) ? types[name] : [];
}
