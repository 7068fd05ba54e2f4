import { isBytes } from '../../serializers/core/index.js';
import {
  type Codec,
  type DescribedCodec,
  type Snapshot,
  writeSnapshot,
} from '../../serializers/evolution/index.js';
import type { ExecutionConfig } from '../config/index.js';
import { LOCK_VERSION, type LockedVersion, type LockFile, ownVersionsIn } from './lock-history.js';
import { mistake, TypeDeclarationError } from './type-declaration-error.js';
import type { TypeInformation } from './type-information.js';

/** An earlier version of a type: its description, a codec of it, that codec's `snapshot()`, or its entry in a lock file. */
export type EarlierVersion = Uint8Array | Codec<unknown> | TypeInformation | LockedVersion;

/** How to make a {@link Codec}. */
export interface CodecOptions {
  /** Chooses the serializers, by the seven rules. Later changes to the config do not reach the codec. */
  readonly config?: ExecutionConfig;
  /**
   * The other versions whose messages the codec reads. From a lock file, the codec takes only the versions of its own
   * type.
   */
  readonly history?: LockFile | readonly (EarlierVersion | LockFile)[];
  /** Puts a compact description of the type into every message, so that older and newer code read it with no history. */
  readonly selfDescribing?: boolean;
}

export function checkCodecOptions(options: CodecOptions): void {
  const remedy = 'Pass { config, history, selfDescribing }.';
  const unknown = Object.keys(options ?? {}).find(
    (key) => !['config', 'history', 'selfDescribing'].includes(key),
  );
  if (typeof options !== 'object' || options === null || unknown !== undefined)
    throw new TypeDeclarationError([
      mistake('createCodec', 'options', 'clone' in Object(options) ? options : (unknown ?? options), remedy),
    ]);
}

const codecOptions = new WeakMap<object, CodecOptions>();

export function learnHistory(codec: DescribedCodec<unknown>, options: CodecOptions): void {
  codecOptions.set(codec, options);
  for (const snapshot of snapshotsIn(options, codec)) codec.learn(snapshot);
}

/** `drey lock` checks that an exported codec was given its history. */
export function optionsOfCodec(codec: DescribedCodec<unknown>): CodecOptions {
  return codecOptions.get(codec) ?? {};
}

function snapshotsIn({ history = [], config }: CodecOptions, codec: DescribedCodec<unknown>): Uint8Array[] {
  return [history].flat().flatMap((entry, index): Uint8Array[] => {
    if (isBytes(entry)) return [entry];
    if (typeof entry === 'object' && entry !== null) {
      if ('createCodec' in entry) return [entry.createCodec({ config }).snapshot()];
      if ('decode' in entry) return [entry.snapshot()];
      if ('snapshot' in entry) return [snapshotOf(entry)];
      if (entry.lockVersion === LOCK_VERSION) return ownVersionsIn(entry, codec).map(snapshotOf);
    }
    const remedy = 'Parse drey.lock.json first, and wrap a class in TypeInformation.of.';
    throw new TypeDeclarationError([
      mistake(
        `createCodec, history[${index}]`,
        `a snapshot, a type or a lock file of version ${LOCK_VERSION}`,
        entry,
        remedy,
      ),
    ]);
  });
}

function snapshotOf({ snapshot }: LockedVersion): Uint8Array {
  return writeSnapshot(snapshot as Snapshot);
}
