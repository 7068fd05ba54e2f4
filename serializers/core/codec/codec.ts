// The run-time half of a codec. It imports no compiler, so that a compiled codec stays small.
import { type Compatibility, Incompatibility, resolveVerdict, type StoredRead } from '../compatibility.js';
import { crc64 } from '../crc64.js';
import { DeserializationError, type Problem } from '../errors.js';
import type { DataInput } from '../io/data-input.js';
import type { DataOutput } from '../io/data-output.js';
import { decode, readBatch, readWhole } from '../io/decoding.js';
import { encodeOwned } from '../io/encoding.js';
import { hostView, textToBytes } from '../platform/index.js';
import { unseal } from '../snapshot.js';
import { type Encodable, type SerializerKind, TypeSerializer } from '../type-serializer.js';
import { BatchWriter, beginBatch } from './batch-writer.js';
import { decodeBatches, valuesIn } from './decode-stream.js';
import { encodeStream } from './encode-stream.js';
import {
  halvesOf,
  type Header,
  isBatch,
  MESSAGE,
  MESSAGE_HEADER_BYTES,
  readHeader,
  sealBatch,
  skipHeaderOf,
} from './frames.js';
import type { CodecUnit, GeneratedMethods, Refusal, VersionReader } from './generated.js';
import type { StreamSource } from './stream-source.js';
import { encodeText, openTextInput } from './text.js';

/** A `Buffer` where the program has Node's types, and a `Uint8Array` elsewhere. */
export type CodecBytes = typeof globalThis extends { Buffer: { alloc(size: number): infer NodeBuffer } }
  ? NodeBuffer
  : Uint8Array<ArrayBuffer>;

interface RecentVersion {
  readonly low: number;
  readonly read: StoredRead;
  /**
   * Whether the last message of this version included its snapshot. If so, the codec may be unable to read a message
   * that does not.
   */
  readonly includedSnapshot: boolean;
}

const MOST_RECENT_VERSIONS = 32;

/**
 * Turns values into bytes that are safe to keep. Each message names the version of the type that wrote it, so a later
 * version migrates the message or refuses it. Make a codec once with `createCodec`, and keep it.
 *
 * @example
 * ```ts
 * const users = Types.POJO('User', { id: Types.INT, name: Types.STRING }).createCodec();
 * const bytes = users.encode({ id: 7, name: 'Ann' });
 * users.decode(bytes); // { id: 7, name: 'Ann' }
 * ```
 * @see docs/codecs.md
 */
export class Codec<T> extends TypeSerializer<T> {
  override readonly kind: SerializerKind;
  override readonly isImmutable: boolean;
  override readonly snapshotName: string;
  /** Sixteen hexadecimal digits that name this version of the type. They are the same in every process and release. */
  readonly fingerprint: string;
  /** @internal */
  readonly unit: CodecUnit;
  /** @internal */
  protected readonly readers: Map<string, VersionReader>;
  /** @internal */
  protected readonly partialRefusals: Map<string, Refusal>;
  private generated: GeneratedMethods | undefined = undefined;
  /** By the high half of the fingerprint, so that a message of another version needs no parsed header. */
  private readonly recentVersions = new Map<number, RecentVersion>();

  /** @internal */
  constructor(unit: CodecUnit) {
    super();
    this.unit = unit;
    this.kind = unit.kind;
    this.isImmutable = unit.isImmutable;
    this.snapshotName = unit.name;
    this.fingerprint = unit.fingerprint;
    this.partialRefusals = new Map(unit.partialRefusals);
    this.readers = new Map(unit.readers).set(unit.fingerprint, (input) => unit.coder.read(input));
  }

  /**
   * Appends a message: its header, then the value.
   * @example
   * ```ts
   * const output = new DataOutput();
   * Types.INT.createCodec().serialize(7, output);
   * ```
   * @see docs/serializers.md#writing-a-serializer
   */
  serialize(value: T, output: DataOutput): void {
    this.methods.serialize(value, output);
  }

  /**
   * Reads the next message, of any version that the codec knows or that the message describes.
   * @example
   * ```ts
   * const numbers = Types.INT.createCodec();
   * numbers.deserialize(new DataInput(numbers.encode(7))); // 7
   * ```
   * @see docs/serializers.md#writing-a-serializer
   */
  deserialize(input: DataInput): T {
    return this.methods.deserialize(input, this) as T;
  }

  /**
   * Checks a value, and returns a deep copy of it.
   * @example
   * ```ts
   * const copy = Types.LIST(Types.DATE).createCodec().copy([new Date()]);
   * ```
   * @see docs/serializers.md
   */
  override copy(value: T): T {
    return this.unit.coder.copy(value, 0) as T;
  }

  /**
   * Encodes one message. As with `Buffer.from`, the result may be a view of a pool that holds other messages too. It
   * is never rewritten, and must not be transferred: for `postMessage` or a byte stream, use {@link encodeOwned}.
   * @example
   * ```ts
   * const bytes = Types.STRING.createCodec().encode('Ann');
   * ```
   * @see docs/codecs.md
   */
  override encode(value: Encodable<T>): CodecBytes {
    return this.methods.encode(value) as CodecBytes;
  }

  /**
   * Decodes one message, and migrates it if another version of the type wrote it.
   * @throws {@link DeserializationError} if the bytes are malformed, or the codec cannot read their version.
   * @example
   * ```ts
   * const names = Types.STRING.createCodec();
   * names.decode(names.encode('Ann')); // 'Ann'
   * ```
   * @see docs/codecs.md
   */
  override decode(bytes: Uint8Array): T {
    return this.methods.decode(bytes, this) as T;
  }

  /**
   * Encodes one message into a buffer of its own, which can be transferred.
   * @example
   * ```ts
   * const bytes = Types.STRING.createCodec().encodeOwned('Ann');
   * structuredClone(bytes, { transfer: [bytes.buffer] });
   * ```
   * @see docs/worker-threads.md
   */
  override encodeOwned(value: Encodable<T>): CodecBytes {
    return asCodecBytes(encodeOwned(this.methods, value));
  }

  /**
   * Encodes a batch into a buffer of its own. A batch has a checksum and carries its snapshot, so its reader needs no
   * history.
   * @example
   * ```ts
   * const bytes = Types.STRING.createCodec().encodeAll(['Ann', 'Bob']);
   * ```
   * @see docs/codecs.md#batches
   */
  override encodeAll(values: readonly Encodable<T>[]): CodecBytes {
    const serialize = (all: readonly unknown[], output: DataOutput): void => {
      beginBatch(this.unit, output);
      this.methods.writeAll(all, output);
      sealBatch(output);
    };
    return asCodecBytes(encodeOwned({ serialize }, values));
  }

  /**
   * Decodes a batch, and migrates its values if another version of the type wrote it.
   * @throws {@link DeserializationError} if the batch is damaged, or the codec cannot read its version.
   * @example
   * ```ts
   * const names = Types.STRING.createCodec();
   * names.decodeAll(names.encodeAll(['Ann', 'Bob'])); // ['Ann', 'Bob']
   * ```
   * @see docs/codecs.md#batches
   */
  override decodeAll(bytes: Uint8Array): T[] {
    const deserialize = (input: DataInput): unknown[] => {
      const header = readHeader(input);
      if (!isBatch(header.kind)) throw this.errorFor(header, NOT_A_BATCH);
      if (header.fingerprint === this.fingerprint) return this.methods.readAll(input);
      return readBatch({ deserialize: this.readerOf(header) }, input);
    };
    return decode({ deserialize }, bytes) as T[];
  }

  /**
   * Encodes one message as base64, for queues and stores that take only strings.
   * @example
   * ```ts
   * const text = Types.INT64.createCodec().encodeText(7n);
   * ```
   * @see docs/transports.md#a-bullmq-job
   */
  encodeText(value: Encodable<T>): string {
    return encodeText(this.methods, value);
  }

  /**
   * Decodes the text that {@link encodeText} returned.
   * @throws {@link DeserializationError} if the text is not base64, or as {@link decode} does.
   * @example
   * ```ts
   * const ids = Types.INT64.createCodec();
   * ids.decodeText(ids.encodeText(7n)); // 7n
   * ```
   * @see docs/transports.md#a-bullmq-job
   */
  decodeText(text: string): T {
    return readWhole(this, openTextInput(text));
  }

  /**
   * Encodes any number of values as a sequence of batches, each in a buffer of its own. It reads the source only as
   * fast as the batches are taken, and sends what it has when an asynchronous source goes quiet.
   * @throws {@link SerializationError} for a value that does not fit, after it has sent the values before that one.
   * @example
   * ```ts
   * for await (const batch of Types.INT.createCodec().encodeStream([1, 2, 3])) fs.appendFileSync('ids.log', batch);
   * ```
   * @see docs/transports.md#an-append-only-file
   */
  encodeStream(source: StreamSource<Encodable<T>>): AsyncGenerator<Uint8Array<ArrayBuffer>, void> {
    return encodeStream(new BatchWriter(this.unit), source);
  }

  /**
   * Decodes the batches that {@link encodeStream} or {@link encodeAll} wrote, by any versions of the type, however the
   * source cuts their bytes into chunks.
   * @throws {@link DeserializationError} with the `offset` of a batch that it cannot read, after the values before it.
   * @example
   * ```ts
   * for await (const id of Types.INT.createCodec().decodeStream(fs.createReadStream('ids.log'))) console.log(id);
   * ```
   * @see docs/transports.md#an-append-only-file
   */
  decodeStream(source: StreamSource<Uint8Array> | Uint8Array): AsyncIterableIterator<T> {
    return valuesIn(decodeBatches(source, (batch) => this.decodeAll(batch)));
  }

  /**
   * Describes this version, for a later codec's `history` or an earlier codec's {@link learn}.
   * @example
   * ```ts
   * const snapshot = Types.INT.createCodec().snapshot();
   * const longs = Types.INT64.createCodec({ history: [snapshot] });
   * ```
   * @see docs/codecs.md#other-versions
   */
  override snapshot(): Uint8Array {
    return this.unit.snapshot.slice();
  }

  /**
   * Lets the codec read the messages of another version, such as those of a newer deploy.
   * @throws {@link DeserializationError} from a compiled codec, which cannot add a version.
   * @example
   * ```ts
   * const [ints, longs] = [Types.INT.createCodec(), Types.INT64.createCodec()];
   * longs.learn(ints.snapshot());
   * longs.decode(ints.encode(7)); // 7n
   * ```
   * @see docs/codecs.md#other-versions
   */
  learn(snapshot: Uint8Array): void {
    this.addVersion(snapshot);
  }

  /**
   * Says whether this codec can read every message of another version. The result's `reader` is the codec itself, which has
   * then learned that version.
   * @example
   * ```ts
   * Types.INT64.createCodec().resolveCompatibility(Types.INT.createCodec().snapshot()).verdict; // 'after-migration'
   * ```
   * @see docs/evolution.md
   */
  override resolveCompatibility(snapshot: Uint8Array): Compatibility<T> {
    const result = resolveVerdict<T>(() => {
      if (!('layouts' in (unseal(snapshot) as object)))
        throw new Incompatibility(
          this.snapshotName,
          'stored by a serializer, with no header. Read it with createSerializer.',
        );
      const fingerprint = this.addVersion(snapshot);
      if (fingerprint === this.fingerprint) return undefined;
      const reader = this.findReader({ kind: MESSAGE, fingerprint });
      const refusal = typeof reader === 'function' ? this.partialRefusals.get(fingerprint) : reader;
      if (refusal) throw new Incompatibility(refusal.path, refusal.reason);
      return reader as StoredRead;
    });
    return result.verdict === 'after-migration' ? { ...result, reader: this } : result;
  }

  /** The generated code calls this for each message that is not of today's version. @internal */
  readOtherVersion(input: DataInput): unknown {
    const { position } = input;
    if (input.end - position >= MESSAGE_HEADER_BYTES) {
      const high = input.view.getInt32(position + 1);
      const recent = this.recentVersions.get(high);
      const mayReuse =
        recent !== undefined && !(recent.includedSnapshot && input.bytes[position] === MESSAGE);
      if (mayReuse && skipHeaderOf(input, high, recent.low)) return recent.read(input);
    }
    return this.readerAfterHeader(input)(input);
  }

  /** Makes a version known, and returns its fingerprint. A compiled codec accepts only those that it has. @internal */
  protected addVersion(snapshot: Uint8Array): string {
    const fingerprint = fingerprintOf(unseal(snapshot) as object);
    this.findReader({ kind: MESSAGE, fingerprint });
    return fingerprint;
  }

  /** The hook for a version that has no reader. `createCodec` compiles one, and a compiled codec refuses. @internal */
  protected readerOfUnknownVersion(header: Header): VersionReader {
    throw this.errorFor(header, {
      expected: `version ${this.fingerprint}, or one that was known when the codec was compiled`,
      received: header.fingerprint,
      remedy: "Add that version to the codec's history, and run drey compile again.",
    });
  }

  /**
   * Whether the reader can be used for every message with its fingerprint, whichever snapshot the message includes.
   * @internal
   */
  protected isReaderReusable(_read: StoredRead): boolean {
    return true;
  }

  /** @internal */
  protected errorFor(
    { fingerprint }: Header,
    problem: Problem,
    path = this.snapshotName,
  ): DeserializationError {
    return Object.assign(new DeserializationError(problem, path), { fingerprint });
  }

  private get methods(): GeneratedMethods {
    return (this.generated ??= this.unit.methods());
  }

  private readerAfterHeader(input: DataInput): StoredRead {
    const header = readHeader(input);
    if (isBatch(header.kind)) throw this.errorFor(header, A_BATCH);
    const read = this.readerOf(header);
    if (!this.isReaderReusable(read)) return read;
    const [high, low] = halvesOf(header.fingerprint);
    if (this.recentVersions.size === MOST_RECENT_VERSIONS) this.recentVersions.clear();
    this.recentVersions.set(high, { low, read, includedSnapshot: header.kind !== MESSAGE });
    return read;
  }

  private findReader(header: Header): VersionReader {
    return this.readers.get(header.fingerprint) ?? this.readerOfUnknownVersion(header);
  }

  private readerOf(header: Header): StoredRead {
    const reader = this.findReader(header);
    if (typeof reader === 'function') return reader;
    const { path, reason } = reader;
    const remedy = reason[0].toUpperCase() + reason.slice(1);
    const problem = {
      expected: "a version that today's type can read",
      received: header.fingerprint,
      remedy,
    };
    throw this.errorFor(header, problem, path);
  }
}

const A_BATCH: Problem = { expected: 'one message', received: 'a batch', remedy: 'Read it with decodeAll.' };
const NOT_A_BATCH: Problem = { expected: 'a batch', received: 'one message', remedy: 'Read it with decode.' };

function asCodecBytes({ buffer, length }: Uint8Array): CodecBytes {
  return hostView(buffer, 0, length) as CodecBytes;
}

/** The fingerprint of a snapshot that is in its canonical form, as a codec's snapshot is. Former names do not count. */
export function fingerprintOf(snapshot: object): string {
  return crc64(textToBytes(JSON.stringify({ ...snapshot, former: undefined })))
    .toString(16)
    .padStart(16, '0');
}
