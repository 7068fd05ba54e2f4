import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { type Codec, DescribedCodec } from '../../../../serializers/evolution/index.js';
import { LOCK_VERSION, type LockFile } from '../../../types/index.js';
import { compareWithLock, EMPTY_LOCK, type LockedType, withVersion } from '../../lock/index.js';
import { FAILURE, UsageError } from '../exit.js';
import { examine, type Findings } from '../findings.js';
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
  const codecs = codecsIn(await examine(program));
  if (codecs.size === 0)
    throw new UsageError(`${program.file} exports no type. Export a class with @field, a type or a codec.`);
  const types = Array.from(codecs, ([name, codec]) => compareWithLock(name, codec, recorded));
  const changed = types.filter(({ change }) => change !== undefined);
  if (!check && changed.length > 0)
    writeLockFile(
      lockFile,
      changed.reduce((file, { name }) => withVersion(file, name, codecs.get(name)!), recorded),
    );
  const hasFailed = check && (changed.length > 0 || types.some(({ unreadable }) => unreadable.length > 0));
  const text = types.flatMap((type) => linesFor(type, program.file, options)).join('\n');
  finishWith({ data: { types }, text, exitCode: hasFailed ? FAILURE : 0 }, options);
}

/** A class without a description has no versions. An exported codec has its own config, so it speaks for its type. */
function codecsIn({ types, exports, config }: Findings): Map<string, Codec<unknown>> {
  const exported = Object.entries(exports).filter(
    (entry): entry is [string, Codec<unknown>] => entry[1] instanceof DescribedCodec,
  );
  const described = [...types].filter(
    ([, { descriptor }]) => descriptor.kind !== 'generic' || !descriptor.cause,
  );
  return new Map([
    ...described.map(([name, type]) => [name, type.createCodec({ config })] as const),
    ...exported,
  ]);
}

function linesFor(
  { name, fingerprint, change, earlier, unreadable }: LockedType,
  file: string,
  options: LockOptions,
): string[] {
  const state =
    change === undefined
      ? 'is recorded'
      : options.check
        ? `is not recorded: ${change}. Run drey lock ${file}, and commit ${options.lockFile}.`
        : `is now recorded: ${change}.${earlier > 0 && unreadable.length === 0 ? ' It reads every earlier version.' : ''}`;
  return [
    `${name} ${fingerprint} ${state}`,
    ...unreadable.map(
      (version) =>
        `  It cannot read ${version.fingerprint}. ${version.path}: ${version.reason} Once no such bytes are left, delete that version from ${options.lockFile}.`,
    ),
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
  if (file?.lockVersion === LOCK_VERSION && typeof file.types === 'object') return file;
  throw new UsageError(
    `${path}: expected a lock file of version ${LOCK_VERSION}, got another file. Upgrade drey, or name another with --lock-file.`,
  );
}

function writeLockFile(path: string, file: LockFile): void {
  writeFileSync(path, `${JSON.stringify(file, null, 2)}\n`);
}
