import { once, readFailure, REBUILD, type RebuildRecipe } from '../../../serializers/core/index.js';
import { EPOCH_UNITS, type JsonValue, jsonValueOf, treeOf } from '../../../serializers/formats/json/index.js';
import { resolve, typeName } from '../../../serializers/model/index.js';
import type { ExecutionConfig } from '../../config/index.js';
import { ConfigContext, ownConfig } from '../choice/config-context.js';
import { descriptorOf } from '../descriptor-of.js';
import { mistake, TypeDeclarationError } from '../type-declaration-error.js';
import type { TypeInformation } from '../type-information.js';
import { jsonForms, jsonText } from './json-text.js';

/** How a {@link JsonConverter} works. */
export interface JsonConverterOptions {
  /** Supplies the subclasses, generic classes and serializers that are registered. */
  readonly config?: ExecutionConfig;
  /** What `parse` does with a key that the type does not describe. By default it is an error. */
  readonly unknownKeys?: 'refuse' | 'ignore';
  /**
   * The unit of a number in a `DATE` or `INSTANT` field. Without this option, a number is read only if it is a date
   * from 1973 to 2286 in milliseconds, or as far before 1970. Any other number is an error.
   */
  readonly epochUnit?: 'seconds' | 'milliseconds' | 'microseconds' | 'nanoseconds';
  /**
   * Pass false for JSON that other programs write or read. Then keys such as `$class` and `$type` are ordinary data,
   * and a value that JSON cannot hold without one of drey's tags is an error.
   */
  readonly tags?: boolean;
}

/**
 * Converts the values of any type to JSON text and back, without loss.
 *
 * @example
 * ```ts
 * const json = new JsonConverter(Types.POJO('Payment', { id: Types.INT64 }));
 * json.parse(json.stringify({ id: 9007199254740993n })).id; // 9007199254740993n
 * ```
 * @see docs/json.md
 */
export class JsonConverter<T> {
  /**
   * Converts the value to one line of JSON.
   * @throws {@link SerializationError} for a value that is not of the type.
   */
  readonly stringify: (value: T) => string;

  /**
   * Parses JSON text, which another program may have written.
   * @throws {@link DeserializationError} for text that is not JSON, or not of the type.
   */
  readonly parse: (text: string) => T;

  /**
   * The value as plain objects, arrays and primitives, for a library that calls `JSON.stringify` and `JSON.parse`
   * itself. A bigint becomes a string, so that it keeps its digits.
   *
   * @example
   * ```ts
   * const json = new JsonConverter(Types.POJO('Payment', { id: Types.INT64 }));
   * json.toJsonValue({ id: 9007199254740993n }); // { id: '9007199254740993' }
   * ```
   * @throws {@link SerializationError} for a value that is not of the type.
   * @see docs/json.md#plain-json-values
   */
  readonly toJsonValue: (value: T) => JsonValue;

  /**
   * Converts the result of `toJsonValue` back to the value. It leaves its argument unchanged.
   *
   * @example
   * ```ts
   * const json = new JsonConverter(Types.POJO('Payment', { id: Types.INT64 }));
   * json.fromJsonValue({ id: '9007199254740993' }).id; // 9007199254740993n
   * ```
   * @throws {@link DeserializationError} for anything that is not JSON of the type.
   * @see docs/json.md#plain-json-values
   */
  readonly fromJsonValue: (json: unknown) => T;

  private readonly options: JsonConverterOptions;

  /** Make one for each type and keep it: its code is compiled on first use. */
  constructor(
    private readonly type: TypeInformation<T>,
    { config, unknownKeys = 'refuse', epochUnit, tags = true }: JsonConverterOptions = {},
  ) {
    if (unknownKeys !== 'refuse' && unknownKeys !== 'ignore')
      throw new TypeDeclarationError([
        mistake('unknownKeys', "'refuse' or 'ignore'", unknownKeys, 'Correct it.'),
      ]);
    if (epochUnit !== undefined && !EPOCH_UNITS.includes(epochUnit))
      throw new TypeDeclarationError([
        mistake('epochUnit', `one of ${EPOCH_UNITS.join(', ')}`, epochUnit, 'Correct it.'),
      ]);
    if (typeof tags !== 'boolean')
      throw new TypeDeclarationError([mistake('tags', 'true or false', tags, 'Correct it.')]);
    const root = resolve(descriptorOf(type, 'JsonConverter'));
    const frozen = ownConfig(config);
    const context = ConfigContext.verified(root, frozen);
    this.options = { config: frozen, unknownKeys, epochUnit, tags };
    ({ parse: this.parse, stringify: this.stringify } = jsonText<T>(root, context, this.options));
    const name = typeName(root);
    const hostForm = once(() => jsonForms(context, { ...this.options, isForHost: true }).of(root));
    this.toJsonValue = (value) => jsonValueOf(hostForm().write(value, 0), name);
    this.fromJsonValue = (json) => {
      try {
        return hostForm().read(treeOf(json, 0), 0, true) as T;
      } catch (error) {
        throw readFailure(error, name);
      }
    };
  }

  /** @internal */
  [REBUILD](): RebuildRecipe {
    return { target: Reflect, method: 'construct', parameters: [JsonConverter, [this.type, this.options]] };
  }
}
