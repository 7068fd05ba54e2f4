import {
  type Class,
  type Compatibility,
  type DataInput,
  type DataOutput,
  type Encodable,
  type GeneratedMethods,
  once,
  REBUILD,
  type RebuildRecipe,
  type SerializerKind,
  TypeSerializer,
} from '../../../serializers/core/index.js';
import { type DescribedSerializer, generateMethods } from '../../../serializers/evolution/index.js';
import { bareCoder, schemaOf } from '../../../serializers/formats/protobuf/index.js';
import type { ProtobufType } from '../../../serializers/model/index.js';
import { protobufType } from './protobuf-type.js';

/**
 * The serializer of `Types.PROTOBUF`, to register for a message class or to exchange single messages with other
 * programs. `encode` writes a length before the message; {@link encodeMessage} does not.
 *
 * @example
 * ```ts
 * const messages = new ProtobufSerializer(protobuf.loadSync('shop.proto').lookupType('shop.Order'));
 * messages.decodeMessage(messages.encodeMessage({ id: 1n }));
 * messages.decode(messages.encode({ id: 1n }));
 * messages.decodeAll(messages.encodeAll([{ id: 1n }, messages.copy({ id: 2n })]));
 * ```
 * @see docs/protobuf.md
 */
export class ProtobufSerializer<T = Record<string, unknown>> extends TypeSerializer<T> {
  /** Always `'protobuf'`. */
  override readonly kind: SerializerKind = 'protobuf';
  /** The class's name, whatever a bundler makes of it. */
  override readonly snapshotName: string = 'ProtobufSerializer';
  private readonly records: TypeSerializer<T>;
  private readonly messages: () => GeneratedMethods;

  /** Takes the same argument as `Types.PROTOBUF`. */
  constructor(private readonly messageType: Class<T> | object) {
    super();
    const type = protobufType<T>(messageType);
    this.records = type.createSerializer();
    const { context } = this.records as DescribedSerializer<T>;
    this.messages = once(() =>
      generateMethods(bareCoder(schemaOf(type.descriptor as ProtobufType)), context),
    );
  }

  /**
   * Encodes the message in Protobuf's standard form, with no length before it. As with {@link encode}, the bytes may be
   * a view of a pool.
   */
  encodeMessage(value: T): Uint8Array {
    return this.messages().encode(value);
  }

  /**
   * Decodes a message that has no length before it. Protobuf cannot detect bytes that were cut off between two fields.
   */
  decodeMessage(bytes: Uint8Array): T {
    return this.messages().decode(bytes) as T;
  }

  /** Encodes the message with its length before it, as Java's `writeDelimitedTo` does. */
  override encode(value: Encodable<T>): Uint8Array {
    return this.records.encode(value);
  }

  /** Decodes the bytes that {@link encode} wrote. */
  override decode(bytes: Uint8Array): T {
    return this.records.decode(bytes);
  }

  /** Encodes a count, and then each message with its length. */
  override encodeAll(values: readonly Encodable<T>[]): Uint8Array<ArrayBuffer> {
    return this.records.encodeAll(values);
  }

  /** Decodes the bytes that {@link encodeAll} wrote. */
  override decodeAll(bytes: Uint8Array): T[] {
    return this.records.decodeAll(bytes);
  }

  /**
   * Appends the message after its length.
   *
   * @example
   * ```ts
   * declare const messages: ProtobufSerializer;
   * const output = new DataOutput();
   * messages.serialize({ id: 1n }, output);
   * messages.deserialize(new DataInput(output.toBytes()));
   * ```
   */
  serialize(value: T, output: DataOutput): void {
    this.records.serialize(value, output);
  }

  /** Reads a length and a message. */
  deserialize(input: DataInput): T {
    return this.records.deserialize(input);
  }

  /** A deep copy, in the form that decoding gives. */
  override copy(value: T): T {
    return this.records.copy(value);
  }

  /**
   * Describes the message's fields. Store it beside the bytes.
   *
   * @example
   * ```ts
   * declare const before: ProtobufSerializer, today: ProtobufSerializer;
   * today.resolveCompatibility(before.snapshot()).verdict; // 'as-is', after adding a field
   * ```
   */
  override snapshot(): Uint8Array {
    return this.records.snapshot();
  }

  /** Compares the stored fields with today's, by number. */
  override resolveCompatibility(snapshot: Uint8Array): Compatibility<T> {
    return this.records.resolveCompatibility(snapshot);
  }

  /** @internal */
  [REBUILD](): RebuildRecipe {
    return { target: Reflect, method: 'construct', parameters: [ProtobufSerializer, [this.messageType]] };
  }
}
