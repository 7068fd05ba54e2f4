// The compiler's half of a codec: it generates the unit, and compiles a reader for each other version that turns up.
import {
  BATCH,
  bytesToText,
  Codec,
  type CodecUnit,
  constructed,
  deferred,
  type Header,
  headerBytes,
  Incompatibility,
  madeBy,
  MESSAGE,
  once,
  REBUILD,
  type RebuildRecipe,
  SELF_DESCRIBING,
  type StoredRead,
  type VersionReader,
} from '../core/index.js';
import type { ResolvedType, SerializerContext } from '../model/index.js';
import { carriedSnapshot, snapshotToCarry } from './carried-snapshot.js';
import { withVersionInErrors } from './conversions.js';
import { traitsOfType } from './described-serializer.js';
import { earlierSnapshotsOf } from './earlier-versions.js';
import { generateMethods } from './generate-methods.js';
import { compareSnapshot } from './migration.js';
import { readSnapshot, type Snapshot, writeSnapshot } from './snapshot.js';
import { takeSnapshot } from './take-snapshot.js';
import { userValuesOf } from './user-values.js';
import { versionOf } from './version.js';

/** How many compiled readers are cached for versions that are known only from the snapshots in messages. */
const MOST_CARRIED_VERSIONS = 32;

/** What `createCodec` returns. */
export class DescribedCodec<T> extends Codec<T> {
  private readonly history = new Map<string, Snapshot>();
  private knownUserValues: Map<string, object> | undefined = undefined;
  private readonly readersByFormerNames = new WeakSet<StoredRead>();
  private readonly carriedReaders = new Map<string, VersionReader>();

  constructor(
    readonly type: ResolvedType,
    readonly context: SerializerContext,
    selfDescribing: boolean,
    private readonly recipeFor: (history: Uint8Array[]) => RebuildRecipe,
  ) {
    super(generateUnit(type, context, selfDescribing));
  }

  /** The same codec with a reader for each version of its history, and no compiler. `drey compile` writes it to a file. */
  precompiled(): Codec<T> {
    this.addEarlierVersions();
    const others = [...this.history].filter(([fingerprint]) => fingerprint !== this.fingerprint);
    const readers = others.map(
      ([fingerprint, snapshot]) => [fingerprint, this.compile(snapshot, fingerprint)] as const,
    );
    return constructed(Codec<T>, { ...this.unit, readers, partialRefusals: [...this.partialRefusals] });
  }

  /** The user's classes, functions and serializers, by their places in the description. */
  userValues(): Map<string, object> {
    return (this.knownUserValues ??= userValuesOf(this.type, this.context));
  }

  /** A compiled module calls this to get each class, function or serializer that no module exports. */
  userValue(place: string): object {
    const value = this.userValues().get(place);
    if (value !== undefined) return value;
    throw new Error(`${this.snapshotName} has changed since it was compiled. Run drey compile again.`);
  }

  /** Whether the version is in the history, or is one that `migratedFrom` describes. */
  knows(fingerprint: string): boolean {
    this.addEarlierVersions();
    return this.history.has(fingerprint);
  }

  [REBUILD](): RebuildRecipe {
    return this.recipeFor(Array.from(this.history.values(), writeSnapshot));
  }

  protected override addVersion(snapshot: Uint8Array): string {
    const version = versionOf(readSnapshot(snapshot));
    // A version may be added twice, and only one of the two snapshots may have its former names.
    if (version.snapshot.former || !this.history.has(version.fingerprint))
      this.history.set(version.fingerprint, version.snapshot);
    return version.fingerprint;
  }

  protected override readerOfUnknownVersion(header: Header): VersionReader {
    const { fingerprint } = header;
    if (!this.history.has(fingerprint)) this.addEarlierVersions();
    const known = this.history.get(fingerprint);
    if (known !== undefined) {
      const reader = this.compile(known, fingerprint);
      this.readers.set(fingerprint, reader);
      return reader;
    }
    if (header.snapshot !== undefined) return this.carriedReader(header);
    throw this.errorFor(header, {
      expected: `version ${this.fingerprint}, or one in the codec's history`,
      received: fingerprint,
      remedy:
        "Run drey lock, and pass drey.lock.json as history. If a newer deploy wrote the message, pass that codec's snapshot() to this codec's learn().",
    });
  }

  /** The versions that `migratedFrom` describes need no history. */
  private readonly addEarlierVersions = once(() => {
    for (const snapshot of earlierSnapshotsOf(this.type, this.context))
      this.addVersion(writeSnapshot(snapshot));
  });

  /**
   * The fingerprint does not cover former names, so a reader is cached for the exact snapshot that a message includes.
   */
  private carriedReader(header: Header): VersionReader {
    const { carriedReaders } = this;
    const key = header.fingerprint + bytesToText(header.snapshot!, 'base64');
    const reader = carriedReaders.get(key) ?? this.compile(carriedSnapshot(header), header.fingerprint);
    // The least recently used comes first.
    carriedReaders.delete(key);
    if (carriedReaders.size === MOST_CARRIED_VERSIONS)
      carriedReaders.delete(carriedReaders.keys().next().value!);
    carriedReaders.set(key, reader);
    return reader;
  }

  protected override isReaderReusable(read: StoredRead): boolean {
    return !this.readersByFormerNames.has(read);
  }

  /**
   * The compiled reader refuses only the values that it cannot read. For a version in the history, this also records
   * whether any such value can exist.
   */
  private compile(snapshot: Snapshot, fingerprint: string): VersionReader {
    try {
      const { history } = this;
      const { read, refusals, needsFormerNames } = compareSnapshot(snapshot, this.type, this.context, [
        ...history.values(),
      ]);
      const reader = refusals.length === 0 ? read : madeBy(withVersionInErrors, read, fingerprint);
      if (!history.has(fingerprint)) {
        if (needsFormerNames) this.readersByFormerNames.add(reader);
      } else if (refusals.length > 0) {
        this.partialRefusals.set(fingerprint, { path: refusals[0].path, reason: refusals[0].reason });
      }
      return reader;
    } catch (error) {
      if (error instanceof Incompatibility) return { path: error.path, reason: error.reason };
      throw error;
    }
  }
}

function generateUnit(type: ResolvedType, context: SerializerContext, selfDescribing: boolean): CodecUnit {
  const coder = context.coderFor(type);
  const { fingerprint, snapshot } = versionOf(takeSnapshot(type, context));
  const carried = snapshotToCarry(snapshot);
  const header = selfDescribing
    ? { kind: SELF_DESCRIBING, fingerprint, snapshot: carried }
    : { kind: MESSAGE, fingerprint };
  return {
    ...traitsOfType(type, context),
    fingerprint,
    snapshot: writeSnapshot(snapshot),
    batchHeader: headerBytes({ kind: BATCH, fingerprint, snapshot: carried }),
    coder,
    methods: deferred(() => generateMethods(coder, context, header)),
    readers: [],
  };
}
