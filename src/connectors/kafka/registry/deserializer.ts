import {
  type Coder,
  concatBytes,
  type DataInput,
  decode,
  DeserializationError,
  Incompatibility,
  REBUILD,
  type RebuildRecipe,
} from '../../../../serializers/core/index.js';
import { resolve } from '../../../../serializers/model/index.js';
import type { ExecutionConfig } from '../../../config/index.js';
import { avroBindingOf, TypeInformation } from '../../../types/index.js';
import { avroReader } from './avro.js';
import { BoundedCache } from './bounded-cache.js';
import {
  badFrame,
  idHeaderOf,
  lastHeader,
  type MessageHeaders,
  type MessagePart,
  readSchemaId,
} from './framing.js';
import { jsonReader, mayHaveTags } from './json.js';
import { protobufReader } from './protobuf.js';
import { hasCode, NO_SUCH_SCHEMA, type SchemaId, type WholeSchema } from './registry-client.js';
import { refuseRules } from './rules.js';
import type { SchemaRegistry } from './schema-registry.js';

/** How to read a registry's messages. */
export interface DeserializerOptions {
  /** Which half of a message it is for. The default is `'value'`. */
  readonly part?: 'key' | 'value';
  /** Says which subclasses and serializers are registered. */
  readonly config?: ExecutionConfig;
  /**
   * The subject of the messages' schemas. Reading needs it only for a schema context, as each context counts its own
   * ids: `':.staging:orders-value'`.
   */
  readonly subject?: string;
  /**
   * The names of the registry's rules to disregard. drey runs no rule, such as one that encrypts a field, and refuses
   * a schema with a rule that is not listed here.
   */
  readonly ignoreRules?: readonly string[];
  /**
   * For JSON: whether keys such as `$class` and `$type` are drey's tags. By default they are only if a type is given
   * and the registered schema is of draft 7, as drey's are.
   */
  readonly tags?: boolean;
}

/** What reading gives in place of a value while the message's schema is not at hand. */
export const UNKNOWN_SCHEMA: unique symbol = Symbol('unknown schema');

type Bytes = Uint8Array | null | undefined;

/**
 * Reads messages in Confluent's framing, whichever version or format of the schema wrote them.
 *
 * @example
 * ```ts
 * const registry = new SchemaRegistry({ url: 'http://127.0.0.1:8081' });
 * const orders = registry.deserializer(Types.POJO('Order', { id: Types.INT }));
 * await orders.decode(Uint8Array.of(0, 0, 0, 0, 1, 14)); // { id: 7 }
 * await orders.decodeAll([Uint8Array.of(0, 0, 0, 0, 1, 14), null]); // [{ id: 7 }, null]
 * ```
 * @see docs/schema-registry.md
 */
export class RegistryDeserializer<T> {
  /** @internal */
  readonly part: MessagePart;
  /** @internal */
  protected subjectOfIds: string | undefined;
  private readonly idHeader: string;
  private readonly readers = new BoundedCache<SchemaId, Coder['read']>();
  /** The id of the message that was looked at last, and its reader if there is one yet. */
  private lastId: SchemaId = NaN;
  private lastRead: Coder['read'] | undefined = undefined;
  private readonly framed = { deserialize: (input: DataInput): unknown => this.readFramed(input) };

  /** @internal */
  constructor(
    /** @internal */ protected readonly registry: SchemaRegistry,
    /** The type that values are read as. Without one, each has the shape of its writer's schema. */
    readonly type: TypeInformation<T> | undefined,
    /** @internal */ protected readonly options: DeserializerOptions,
  ) {
    this.part = options.part ?? 'value';
    this.subjectOfIds = options.subject;
    this.idHeader = idHeaderOf(this.part);
  }

  /**
   * The value of a message, or null for a tombstone. Pass the headers if writers may have put the schema's id there.
   * @throws {@link drey!DeserializationError} for a bad message, and {@link SchemaRegistryError} if the registry fails.
   */
  async decode(bytes: Uint8Array | null | undefined, headers?: MessageHeaders): Promise<T | null> {
    const value = this.decodeIfKnown(bytes, headers);
    return value === UNKNOWN_SCHEMA ? this.fetchAndDecode(bytes, headers) : value;
  }

  /** The values of many messages, with `headers[i]` for `messages[i]`. It waits only for schemas that are new. */
  async decodeAll(
    messages: readonly (Uint8Array | null | undefined)[],
    headers?: readonly (MessageHeaders | undefined)[],
  ): Promise<(T | null)[]> {
    const values = new Array<T | null>(messages.length);
    for (let index = 0; index < messages.length; index++) {
      try {
        const value = this.decodeIfKnown(messages[index], headers?.[index]);
        values[index] =
          value === UNKNOWN_SCHEMA ? await this.fetchAndDecode(messages[index], headers?.[index]) : value;
      } catch (error) {
        throw error instanceof DeserializationError ? error.within('messages', `[${index}]`) : error;
      }
    }
    return values;
  }

  /** @internal */
  decodeIfKnown(bytes: Bytes, headers: MessageHeaders | undefined): T | null | typeof UNKNOWN_SCHEMA {
    if (bytes === null || bytes === undefined) return null;
    const frame = headers ? lastHeader(headers, this.idHeader) : undefined;
    return decode(this.framed, frame === undefined ? bytes : concatBytes([frame, bytes])) as T;
  }

  /** @internal */
  [REBUILD](): RebuildRecipe {
    const parameters = [RegistryDeserializer, [this.registry, this.type, this.options]];
    return { target: Reflect, method: 'construct', parameters };
  }

  private readFramed(input: DataInput): unknown {
    const id = readSchemaId(input);
    if (id !== this.lastId || this.lastRead === undefined) {
      this.lastId = id;
      this.lastRead = this.readers.get(id);
    }
    if (this.lastRead === undefined) {
      input.position = input.end;
      return UNKNOWN_SCHEMA;
    }
    try {
      return this.lastRead(input);
    } catch (error) {
      throw error instanceof Incompatibility ? this.unreadable(id, error) : error;
    }
  }

  private async fetchAndDecode(bytes: Bytes, headers: MessageHeaders | undefined): Promise<T | null> {
    // Other messages may push the reader out of the cache meanwhile.
    for (;;) {
      const value = this.decodeIfKnown(bytes, headers);
      if (value !== UNKNOWN_SCHEMA) return value;
      const id = this.lastId;
      await this.readers.load(id, async () => {
        const schema = await this.fetch(id);
        refuseRules(`Schema ${id}`, schema.ruleSet, 'READ', this.options.ignoreRules);
        return this.readerOf(id, schema);
      });
    }
  }

  private async fetch(id: SchemaId): Promise<WholeSchema> {
    try {
      return await this.registry.client.schemaWith(id, this.subjectOfIds);
    } catch (error) {
      if (!hasCode(error, NO_SUCH_SCHEMA)) throw error;
      const remedy =
        'The message is damaged, or was written for another registry or context. For a context, pass its subject.';
      throw badFrame('the id of a schema in the registry', String(id), remedy);
    }
  }

  /** A schema that cannot be read gets a reader that says so, which spares its other messages the attempt. */
  private readerOf(id: SchemaId, schema: WholeSchema): Coder['read'] {
    try {
      return this.compile(schema);
    } catch (error) {
      return () => {
        throw this.unreadable(id, error as Error);
      };
    }
  }

  private unreadable(id: SchemaId, error: Error): DeserializationError {
    const reason = error instanceof Incompatibility ? `${error.path}: ${error.reason}` : error.message;
    return badFrame(`a schema that ${this.type ?? 'drey'} can read`, `schema ${id}`, reason);
  }

  private compile(schema: WholeSchema): Coder['read'] {
    const { type } = this;
    const { config, tags } = this.options;
    const today = type && resolve(type.descriptor);
    if (schema.schemaType === 'JSON')
      return jsonReader(
        type ?? new TypeInformation({ kind: 'generic' }),
        config,
        tags ?? (type !== undefined && mayHaveTags(schema)),
      );
    if (schema.schemaType === 'PROTOBUF' && (today === undefined || today.kind === 'protobuf'))
      return protobufReader(schema, today);
    if (schema.schemaType === 'AVRO' && today?.kind !== 'protobuf')
      return avroReader(schema, type && avroBindingOf(type, config));
    throw new Error(`It is ${schema.schemaType}. Read it with a type of that format, or without a type.`);
  }
}
