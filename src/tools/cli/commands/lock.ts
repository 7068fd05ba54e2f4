import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { isPlainObject } from '../../../../serializers/core/index.js';
import { DescribedCodec, type Snapshot, versionOf } from '../../../../serializers/evolution/index.js';
import {
  LOCK_VERSION,
  type LockedVersion,
  type LockFile,
  TypeDeclarationError,
  type TypeInformation,
  Types,
} from '../../../types/index.js';
import { EMPTY_LOCK, type Export, type LockedType, reviewLock } from '../../lock/index.js';
import { FAILURE, UsageError } from '../exit.js';
import { loadJobAndTypes, type JobAndTypes } from '../job-and-types.js';
import { finishWith, type OutputOptions } from '../output.js';
import type { Program } from '../program.js';

interface LockOptions extends OutputOptions {
  readonly check?: boolean;
  readonly lockFile: string;
}

export async function lock(program: Program, options: LockOptions): Promise<void> {
  const { check = false, lockFile } = options;
  const recorded = readLockFile(lockFile);
  // The program may import the lock file.
  if (!check && !existsSync(lockFile)) writeLockFile(lockFile, recorded);
  const exports = exportsIn(await loadJobAndTypes(program));
  const { types, missing, updated } = reviewLock(recorded, exports);
  if (exports.length === 0 && missing.length === 0) {
    throw new UsageError(
      `${program.file} exports no type. Export a type, a zod schema, a class with @field or a codec.`,
    );
  }
  const isSafe = missing.length === 0 && types.every(({ unreadable }) => unreadable.length === 0);
  const isUpToDate = types.every(({ change }) => change === undefined);
  const records = isSafe && !check;
  if (records && !isDeepStrictEqual(JSON.parse(JSON.stringify(updated)), recorded))
    writeLockFile(lockFile, updated);
  const lines = [
    ...types.flatMap((type) => linesFor(type, records)),
    ...missing.map(
      (name) =>
        `${name} is recorded, but ${program.file} no longer exports it. If another file exports it, give each file its own --lock-file. If you renamed the export, rename its key in ${lockFile} too. Delete that key only if no stored data of the type is left.`,
    ),
  ];
  if (types.some(({ unreadable }) => unreadable.length > 0))
    lines.push(
      `If no stored data of a version is left, you may instead delete that version from ${lockFile}.`,
    );
  if (!isSafe && !check) lines.push(`${lockFile} was not changed.`);
  if (isSafe && check && !isUpToDate) lines.push(`Run drey lock ${program.file}, and commit ${lockFile}.`);
  const exitCode = isSafe && (isUpToDate || !check) ? 0 : FAILURE;
  finishWith({ data: { types, missing }, text: lines.join('\n'), exitCode }, options);
}

/** A class without a description has no versions. An exported codec has its own config and history. */
function exportsIn({ types, exports, config }: JobAndTypes): Export[] {
  const all = new Map<string, Export>();
  const addType = (name: string, type: TypeInformation): unknown =>
    all.set(name, { name, codec: type.createCodec({ config }) as DescribedCodec<unknown>, isCodec: false });
  for (const [name, type] of types)
    if (type.descriptor.kind !== 'generic' || !type.descriptor.cause) addType(name, type);
  for (const [name, value] of Object.entries(exports)) {
    if (value instanceof DescribedCodec) all.set(name, { name, codec: value, isCodec: true });
    else if (!all.has(name) && '~standard' in Object(value)) {
      try {
        addType(name, Types.from(value as object));
      } catch (error) {
        // A file may also export schemas that only validate input.
        if (!(error instanceof TypeDeclarationError)) throw error;
        console.warn(`${name} is left out, as no codec can be made for it. ${error.message}`);
      }
    }
  }
  return [...all.values()];
}

function linesFor(type: LockedType, isRecordedNow: boolean): string[] {
  const { name, fingerprint, change, earlier, unreadable, previous } = type;
  const readsAll = earlier > 0 && unreadable.length === 0 ? ' It reads every earlier version.' : '';
  const state =
    change === undefined
      ? `is recorded${unreadable.length > 0 ? ', but is not safe:' : ''}`
      : `is ${isRecordedNow ? 'now' : 'not'} recorded: ${change}.${readsAll}`;
  return [
    `${name} ${fingerprint} ${state}`,
    ...unreadable.map((each) => `  It cannot read ${each.fingerprint}. ${each.path}: ${each.reason}`),
    ...(previous && unreadable.length === 0 ? linesForPrevious(previous) : []),
  ];
}

function linesForPrevious({ fingerprint, refusals, doubt }: NonNullable<LockedType['previous']>): string[] {
  const subject = `  The previous version, ${fingerprint},`;
  if (refusals.length === 0)
    return [doubt ? `${subject} may be unable to read it. ${doubt}` : `${subject} can read it.`];
  return [
    `${subject} cannot read all of it, which matters in a rolling deploy or a rollback. These are its errors, in which "today" means that previous version:`,
    ...refusals.map(({ path, reason }) => `    ${path}: ${reason}`),
    ...(doubt ? [`  ${doubt}`] : []),
  ];
}

function readLockFile(path: string): LockFile {
  if (!existsSync(path)) return EMPTY_LOCK;
  let file: LockFile | null;
  try {
    file = JSON.parse(new TextDecoder().decode(readFileSync(path))) as LockFile | null;
  } catch (error) {
    throw new UsageError(
      `${path}: expected JSON, but ${(error as Error).message}. After a merge conflict, keep both sides' versions.`,
    );
  }
  if (file?.lockVersion !== LOCK_VERSION || !isPlainObject(file.types)) {
    throw new UsageError(
      `${path}: expected a lock file of version ${LOCK_VERSION}, got another file. Upgrade drey, or name another with --lock-file.`,
    );
  }
  for (const [name, versions] of Object.entries(file.types)) {
    if (!Array.isArray(versions) || !versions.every(isIntact)) {
      throw new UsageError(
        `${path}: expected a list of versions under ${name}, each with the snapshot of its fingerprint, got something else. Restore the file from version control. After a merge conflict, keep each side's versions whole.`,
      );
    }
  }
  return file;
}

function isIntact(version: LockedVersion): boolean {
  try {
    return versionOf(version.snapshot as Snapshot).fingerprint === version.fingerprint;
  } catch {
    return false;
  }
}

function writeLockFile(path: string, file: LockFile): void {
  writeFileSync(path, `${JSON.stringify(file, null, 2)}\n`);
}
