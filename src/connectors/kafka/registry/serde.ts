import {
  type DataOutput,
  type Encodable,
  encodePooled,
  REBUILD,
  type RebuildRecipe,
} from '../../../../serializers/core/index.js';
import { resolve } from '../../../../serializers/model/index.js';
import type { Secret } from '../../../closures/index.js';
import { avroBindingOf, type TypeInformation } from '../../../types/index.js';
import { avroWriter } from './avro.js';
import { type DeserializerOptions, RegistryDeserializer } from './deserializer.js';
import { frameOf, idHeaderOf } from './framing.js';
import { jsonWriter } from './json.js';
import type { PayloadWriter } from './payload-format.js';
import { protobufWriter } from './protobuf.js';
import { ifInContext, type SchemaReference } from './registry-client.js';
import type { SchemaRegistry } from './schema-registry.js';

/** Where a type's schema belongs in the registry. */
export interface SubjectOptions extends DeserializerOptions {
  /** The topic, for the subject's name. */
  readonly topic?: string;
  /**
   * How the subject is named: `orders-value` by `'topic'`, which is the default, `shop.Order` by `'record'`, and
   * `orders-shop.Order` by `'topic-record'`.
   */
  readonly subjectStrategy?: 'topic' | 'record' | 'topic-record';
  /** The subject's name, in place of a strategy's. It may name a context: `':.staging:orders-value'`. */
  readonly subject?: string;
  /** The default is Protobuf for a `Types.PROTOBUF`, and Avro for any other type. */
  readonly format?: 'avro' | 'protobuf' | 'json';
  /** Avro types and Protobuf imports that are registered already. Other Protobuf imports get their path as subject. */
  readonly references?: readonly SchemaReference[];
  /** Asks the registry to disregard what does not change a schema's meaning. */
  readonly normalize?: boolean;
}

/** The options of {@link SchemaRegistry.serde}. */
export interface SerdeOptions extends SubjectOptions {
  /** With false, the schema is only looked up. The default is to register it. */
  readonly register?: boolean;
  /** Writes with the id of this version, which the type must match. Nothing is registered. */
  readonly version?: number | 'latest';
  /** With `'header'`, the schema's GUID is in {@link RegistrySerde.headers}, and the bytes are the payload alone. */
  readonly schemaIdIn?: 'prefix' | 'header';
}

/** What the registry said of a serde's schema. */
export interface Registration {
  readonly subject: string;
  readonly id: number;
  /** Only for the header form. */
  readonly guid?: string;
  readonly indexes: readonly number[] | undefined;
  /** For JSON: whether values may be written with drey's tags. */
  readonly tags: boolean | undefined;
}

export function payloadWriterOf(
  type: TypeInformation,
  { format, config, tags }: SubjectOptions,
): PayloadWriter {
  const root = resolve(type.descriptor);
  if (format === 'json') return jsonWriter(type, config, tags);
  return root.kind === 'protobuf' ? protobufWriter(root) : avroWriter(avroBindingOf(type, config));
}

/**
 * Writes and reads one type in Confluent's framing. Make one with {@link SchemaRegistry.serde}, and keep it.
 *
 * @example
 * ```ts
 * const registry = new SchemaRegistry({ url: 'http://127.0.0.1:8081' });
 * const orders = await registry.serde(Types.POJO('Order', { id: Types.INT }), { topic: 'orders' });
 * await orders.decode(orders.encode({ id: 7 })); // { id: 7 }
 * ```
 * @see docs/schema-registry.md
 */
export class RegistrySerde<T> extends RegistryDeserializer<T> {
  /** The subject of the schema that it writes. */
  readonly subject: string;
  /** The id of that schema. */
  readonly id: number;
  /** The headers to send with each message that is no tombstone. There are none unless `schemaIdIn` is `'header'`. */
  readonly headers: Readonly<Record<string, Buffer>>;
  private readonly writer: { serialize(value: unknown, output: DataOutput): void };

  /** @internal */
  constructor(
    registry: SchemaRegistry,
    type: TypeInformation<T> | undefined,
    options: SerdeOptions,
    private readonly writtenAs: TypeInformation,
    /** Wrapped as a secret only so that a job can resume after the 'latest' version has changed. */
    private readonly registration: Secret<Registration>,
  ) {
    super(registry, type, options);
    const { subject, id, guid, indexes, tags } = registration.value;
    const frame = frameOf(guid ?? id, indexes);
    const prefix = guid === undefined ? frame : new Uint8Array(0);
    const { write, adaptUntyped } = payloadWriterOf(writtenAs, { ...options, tags });
    const adapt = type === undefined ? adaptUntyped : undefined;
    this.subject = subject;
    this.subjectOfIds = ifInContext(subject);
    this.id = id;
    this.headers = guid === undefined ? {} : { [idHeaderOf(this.part)]: Buffer.from(frame) };
    this.writer = {
      serialize(value, output) {
        const position = output.advance(prefix.length);
        const { bytes } = output;
        for (let index = 0; index < prefix.length; index++) bytes[position + index] = prefix[index];
        write(adapt === undefined ? value : adapt(value), output);
      },
    };
  }

  /**
   * The bytes for any Kafka client. As with `Buffer.from`, they may be a view of a pool.
   * @throws {@link drey!SerializationError} for a value that is not of the type.
   */
  encode(value: NonNullable<Encodable<T>>): Buffer;
  /** Null is a tombstone, and stays null. */
  encode(value: Encodable<T> | null): Buffer | null;
  encode(value: Encodable<T> | null): Buffer | null {
    return value === null ? null : (encodePooled(this.writer, value, true) as Buffer);
  }

  /** @internal */
  override [REBUILD](): RebuildRecipe {
    const parts = [this.registry, this.type, this.options, this.writtenAs, this.registration];
    return { target: Reflect, method: 'construct', parameters: [RegistrySerde, parts] };
  }
}
