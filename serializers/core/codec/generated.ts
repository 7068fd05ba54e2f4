// What the compiler hands to the runtime. All of it is plain data or generated code, so it can be written to a file.
import type { Coder } from '../coder.js';
import type { StoredRead } from '../compatibility.js';
import type { DataInput } from '../io/data-input.js';
import type { DataOutput } from '../io/data-output.js';
import type { SerializerKind } from '../type-serializer.js';

/** Reads a message that the generated code does not recognise as its own version. */
export interface OtherVersions {
  readOtherVersion(input: DataInput): unknown;
}

/** The methods of one serializer or codec. Each type has its own copy, so that V8 optimises each for one type. */
export interface GeneratedMethods {
  serialize(value: unknown, output: DataOutput): void;
  deserialize(input: DataInput, codec?: OtherVersions): unknown;
  encode(value: unknown): Uint8Array;
  decode(bytes: Uint8Array, codec?: OtherVersions): unknown;
  /** Whether a batch may put the type's strings into its dictionary. */
  readonly usesDictionary: boolean;
  /** A count, and then each value with no header. */
  writeAll(values: readonly unknown[], output: DataOutput): void;
  readAll(input: DataInput): unknown[];
}

/** The function that reads another version's values as today's type, or the reason why they cannot be read. */
export type VersionReader = StoredRead | Refusal;

/** An `Incompatibility` as plain data. */
export interface Refusal {
  readonly path: string;
  readonly reason: string;
}

/** All that a `Codec` needs. */
export interface CodecUnit {
  readonly kind: SerializerKind;
  readonly isImmutable: boolean;
  readonly name: string;
  readonly fingerprint: string;
  /** What `snapshot()` returns. */
  readonly snapshot: Uint8Array;
  /** The header of a batch, with the snapshot in it. */
  readonly batchHeader: Uint8Array;
  readonly coder: Coder;
  /** Generates the methods. A codec calls it on first use. */
  readonly methods: () => GeneratedMethods;
  /** The readers of other versions, by fingerprint. */
  readonly readers: readonly (readonly [fingerprint: string, reader: VersionReader])[];
  /** For each version whose values can be read only in part, the first reason why a value may be refused. */
  readonly partialRefusals?: readonly (readonly [fingerprint: string, refusal: Refusal])[];
}
