import { type Class, once, type TypeSerializer } from '../../serializers/core/index.js';
import { type Codec, DescribedCodec, DescribedSerializer } from '../../serializers/evolution/index.js';
import { resolve, type TypeDescriptor, typeName } from '../../serializers/model/index.js';
import type { ExecutionConfig } from '../config/index.js';
import { NATIVE_FORMATS } from '../../serializers/formats/index.js';
import { CodecContext } from './choice/codec-context.js';
import { ConfigContext, ownConfig } from './choice/config-context.js';
import { describeClass } from './classes/describe-class.js';
import { checkCodecOptions, type CodecOptions, learnHistory } from './codec-options.js';
import { earlierTypes } from './from/earlier-types.js';
import { withMigration } from './migration-declaration.js';
import { standardSchemaOf, type StandardSchemaProperties } from './standard-schema.js';

const standardSchemas = new WeakMap<object, StandardSchemaProperties<unknown>>();

/**
 * The description of a type. It is made by {@link Types} or {@link TypeInformation.of}, and never changes.
 *
 * @example
 * ```ts
 * const names: TypeInformation<string[]> = Types.LIST(Types.STRING);
 * const bytes = names.createCodec().encode(['Ada']);
 * ```
 * @see docs/tutorial.md
 */
export class TypeInformation<T = unknown> {
  /** @internal */
  constructor(
    /** @internal */
    readonly descriptor: TypeDescriptor,
  ) {}

  /**
   * The type of a class: what its `@typeInfo` supplies, a POJO of its `@field`s, or else generic.
   * @throws {@link TypeDeclarationError} with every mistake in the class's declaration.
   * @example
   * ```ts
   * class Order {
   *   @field(Types.INT) id = 7;
   * }
   * const orders = TypeInformation.of(Order).createCodec();
   * ```
   * @see docs/types.md#describing-an-object
   */
  static of<T>(target: Class<T>): TypeInformation<T> {
    return new TypeInformation(describeClass(target));
  }

  /**
   * Declares this type as a new version of an earlier type. Data that was stored before this declaration is read as the
   * earlier type, and then passed through the function, whose result is checked. Keep the declaration for as long as
   * the type has stored data.
   * @throws {@link TypeDeclarationError} if this type already has an earlier one.
   * @example
   * ```ts
   * const pricesV1 = Types.POJO('Price', { cents: Types.INT });
   * const prices = Types.POJO('Price', { dollars: Types.DOUBLE }).migratedFrom(pricesV1, ({ cents }) => ({
   *   dollars: cents / 100,
   * }));
   * ```
   * @see docs/evolution.md
   */
  migratedFrom<Earlier>(
    earlier: TypeInformation<Earlier>,
    migrate: (earlier: Earlier) => T,
  ): TypeInformation<T> {
    return new TypeInformation(withMigration(this.descriptor, earlier, migrate, 'migratedFrom'));
  }

  /**
   * Creates the serializer that the config chooses for this type. Later changes to the config do not affect it. Its
   * bytes do not say which version of the type wrote them, so use {@link createCodec} for values that you store.
   * @throws {@link TypeDeclarationError} if the config forbids a serializer that a field needs.
   * @example
   * ```ts
   * const points = Types.POJO('Point', { x: Types.INT, y: Types.INT });
   * const forFlink = points.createSerializer();
   * const forAvroReaders = points.createSerializer(new ExecutionConfig().enableForceAvro());
   * ```
   * @see docs/serializers.md
   */
  createSerializer(config?: ExecutionConfig): TypeSerializer<T> {
    const type = resolve(this.descriptor);
    if (type.kind === 'custom' && !type.migration) return type.serializer as TypeSerializer<T>;
    const frozen = ownConfig(config);
    return new DescribedSerializer(type, ConfigContext.verified(type, frozen), {
      target: this,
      method: 'createSerializer',
      parameters: [frozen],
    });
  }

  /**
   * Creates a serializer for bytes that the same program reads at once and never stores. It uses the quicker native
   * format in place of Flink's layouts.
   * @internal
   */
  createExchangeSerializer(config: ExecutionConfig): TypeSerializer<T> {
    const type = resolve(this.descriptor);
    const context = new ConfigContext(type, config.getSerializerSettings(), NATIVE_FORMATS);
    return new DescribedSerializer(type, context, {
      target: this,
      method: 'createExchangeSerializer',
      parameters: [config],
    });
  }

  /**
   * Creates a codec for this type. Its bytes say which version wrote them, so they are safe in caches, queues and
   * files, and across deploys.
   * @throws {@link TypeDeclarationError} if the config forbids a serializer that a field needs.
   * @example
   * ```ts
   * const before = Types.POJO('User', { id: Types.INT });
   * const users = Types.POJO('User', { id: Types.INT64 }).createCodec({ history: [before] });
   * users.decode(before.createCodec().encode({ id: 7 })); // { id: 7n }
   * ```
   * @see docs/codecs.md
   */
  createCodec(options: CodecOptions = {}): Codec<T> {
    checkCodecOptions(options);
    const type = resolve(this.descriptor);
    const config = ownConfig(options.config);
    const selfDescribing = options.selfDescribing === true;
    const codec = new DescribedCodec<T>(type, new CodecContext(type, config), selfDescribing, (history) => ({
      target: this,
      method: 'createCodec',
      parameters: [{ config, history, selfDescribing }],
    }));
    learnHistory(codec, options);
    const earlier = earlierTypes.get(type);
    if (earlier) codec.learn(new TypeInformation(earlier).createCodec({ config }).snapshot());
    return codec;
  }

  /** Makes every type a Standard Schema. */
  get '~standard'(): StandardSchemaProperties<T> {
    if (!standardSchemas.has(this))
      standardSchemas.set(this, standardSchemaOf(once(() => this.createSerializer())));
    return standardSchemas.get(this) as StandardSchemaProperties<T>;
  }

  /**
   * Such as `Order` or `LIST(STRING)`.
   *
   * @example
   * ```ts
   * Types.LIST(Types.STRING).toString(); // 'LIST(STRING)'
   * ```
   */
  toString(): string {
    return typeName(this.descriptor);
  }
}

/** The TypeScript type of the values that a description stands for. */
export type Infer<Type> = Type extends TypeInformation<infer T> ? T : never;
