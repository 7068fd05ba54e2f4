import { type Compatibility, resolveVerdict } from './compatibility.js';
import type { DataInput } from './io/data-input.js';
import type { DataOutput } from './io/data-output.js';
import { decode, decodeAll } from './io/decoding.js';
import { encodeAll, encodeOwned, encodePooled, withWorkspace } from './io/encoding.js';
import { type CustomNode, customNode, readerOfVersion, seal, unseal } from './snapshot.js';

/** The family of a serializer. Basic types and containers that keep Flink's layout are `'basic'` and `'container'`. */
export type SerializerKind =
  'basic' | 'container' | 'pojo' | 'avro' | 'generic' | 'protobuf' | 'json' | 'custom';

/** What can be written as a `T`: the same, with any of its arrays, sets and maps `readonly`. */
export type Encodable<T> = T | ReadonlyWithin<T>;

/**
 * The same type with `readonly` collections at every depth. Classes with methods stay as they are. The generated
 * interface of a Protobuf `Timestamp` also takes a `Date`.
 */
export type ReadonlyWithin<T> =
  T extends Map<infer Key, infer Value>
    ? ReadonlyMap<Key, ReadonlyWithin<Value>>
    : T extends Set<infer Member>
      ? ReadonlySet<ReadonlyWithin<Member>>
      : T extends readonly unknown[]
        ? number extends T['length']
          ? readonly ReadonlyWithin<T[number]>[]
          : { readonly [Index in keyof T]: ReadonlyWithin<T[Index]> }
        : T extends Record<string, unknown>
          ? { readonly [Name in keyof T]: ReadonlyWithin<T[Name]> }
          : T extends object
            ? keyof T extends 'seconds' | 'nanos'
              ? T | (T extends { seconds: bigint; nanos: number } ? Date : never)
              : [Extract<T[keyof T], CallableFunction>] extends [never]
                ? { readonly [Name in keyof T]: ReadonlyWithin<T[Name]> }
                : T
            : T;

/**
 * Turns values into bytes and back. To write your own, implement `serialize` and `deserialize`.
 * A serializer may call another, or itself, while it is running.
 *
 * @example
 * ```ts
 * class UrlSerializer extends TypeSerializer<URL> {
 *   serialize(url: URL, output: DataOutput): void {
 *     output.writeString(url.href);
 *   }
 *   deserialize(input: DataInput): URL {
 *     return new URL(input.readString());
 *   }
 * }
 * ```
 * @see docs/serializers.md#writing-a-serializer
 */
export abstract class TypeSerializer<T> {
  /** Which family carries the values. */
  readonly kind: SerializerKind = 'custom';

  /** Set this to true if values never change. `copy` then returns the value itself. */
  declare readonly isImmutable: boolean;

  /** Raise this number when you change the bytes, and read the earlier versions in {@link deserializeVersion}. */
  declare readonly version: number;

  /** What snapshots call this serializer. Set it to the old name when you rename the class. */
  declare readonly snapshotName: string;

  /** By default, a serializer is version 1 of its class's name, for values that can change. */
  constructor() {
    // Field initialisers would hide a subclass's getters.
    this.isImmutable ??= false;
    this.version ??= 1;
    this.snapshotName ??= this.constructor.name;
  }

  /** Appends the value. */
  abstract serialize(value: T, output: DataOutput): void;

  /** Reads exactly what `serialize` wrote. `reuse`, if given, is an instance that may be overwritten and returned. */
  abstract deserialize(input: DataInput, reuse?: T): T;

  /**
   * Reads what an earlier {@link version} wrote. Without it, that data is incompatible.
   *
   * @example
   * ```ts
   * class CentsSerializer extends TypeSerializer<number> {
   *   override readonly version = 2;
   *   serialize(cents: number, output: DataOutput): void {
   *     output.writeLong(cents);
   *   }
   *   deserialize(input: DataInput): number {
   *     return input.readLong();
   *   }
   *   override deserializeVersion(input: DataInput, _version: number): number {
   *     return input.readInt(); // what version 1 wrote
   *   }
   * }
   * ```
   */
  deserializeVersion?(input: DataInput, version: number): T;

  /**
   * A deep copy. By default it goes through the bytes.
   *
   * @example
   * ```ts
   * const copy = Types.LIST(Types.DATE).createSerializer().copy([new Date()]);
   * ```
   */
  copy(value: T): T {
    if (this.isImmutable) return value;
    return withWorkspace((output) => {
      this.serialize(value, output);
      return decode(this, output.toBytes());
    });
  }

  /**
   * Encodes one value. As with `Buffer.from`, the result may be a view of a pool that holds other values' bytes too. It
   * is never rewritten and cannot be transferred. For `postMessage`, use {@link encodeOwned}.
   *
   * @example
   * ```ts
   * const names = Types.STRING.createSerializer();
   * names.decode(names.encode('Ann')); // 'Ann'
   * ```
   */
  encode(value: Encodable<T>): Uint8Array {
    return encodePooled(this, value as T);
  }

  /**
   * Encodes one value into a buffer of its own, which can be transferred.
   *
   * @example
   * ```ts
   * const bytes = Types.STRING.createSerializer().encodeOwned('Ann');
   * structuredClone(bytes, { transfer: [bytes.buffer] });
   * ```
   */
  encodeOwned(value: Encodable<T>): Uint8Array<ArrayBuffer> {
    return encodeOwned(this, value as T);
  }

  /**
   * Encodes a four-byte count and then each value, into a buffer of their own.
   *
   * @example
   * ```ts
   * const names = Types.STRING.createSerializer();
   * names.decodeAll(names.encodeAll(['Ann', 'Bob'])); // ['Ann', 'Bob']
   * ```
   */
  encodeAll(values: readonly Encodable<T>[]): Uint8Array<ArrayBuffer> {
    return encodeAll(this, values as readonly T[]);
  }

  /**
   * Decodes one value. The value shares no memory with the bytes.
   * @throws {@link DeserializationError} for bytes that are cut short, corrupt or followed by others.
   */
  decode(bytes: Uint8Array): T {
    return decode(this, bytes);
  }

  /** Decodes the values that {@link encodeAll} wrote. */
  decodeAll(bytes: Uint8Array): T[] {
    return decodeAll(this, bytes);
  }

  /** Describes the bytes that this serializer has written. Store it beside them. */
  snapshot(): Uint8Array {
    return seal({ nodes: [customNode(this)], classes: [] });
  }

  /**
   * Says whether, and how, today's serializer reads the data that was stored with a {@link snapshot}.
   *
   * @example
   * ```ts
   * const ints = Types.INT.createSerializer();
   * const result = Types.INT64.createSerializer().resolveCompatibility(ints.snapshot());
   * if (result.verdict === 'after-migration') result.reader.decode(ints.encode(7)); // 7n
   * ```
   */
  resolveCompatibility(snapshot: Uint8Array): Compatibility<T> {
    const [root] = (unseal(snapshot) as { nodes: CustomNode[] }).nodes;
    return resolveVerdict(() => readerOfVersion(root, this, this.snapshotName));
  }
}
