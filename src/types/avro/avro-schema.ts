import {
  type Binding,
  bindingOf,
  fingerprintOf,
  parseSchemaText,
  schemaOf,
  schemaText,
} from '../../../serializers/formats/avro/index.js';
import { type AvroSchema, resolve } from '../../../serializers/model/index.js';
import type { ExecutionConfig } from '../../config/index.js';
import { ConfigContext, ownConfig } from '../choice/config-context.js';
import { descriptorOf } from '../descriptor-of.js';
import { TypeDeclarationError } from '../type-declaration-error.js';
import type { TypeInformation } from '../type-information.js';

/** Any type as Avro, whatever mode the config is in. The config's registrations still count. */
export function avroBindingOf(type: TypeInformation, config?: ExecutionConfig): Binding {
  const root = resolve(descriptorOf(type, 'the type'));
  if (root.kind === 'avro' && root.migration) {
    throw new TypeDeclarationError([
      'Types.AVRO: expected no migratedFrom on the type of an Avro file or message, as a given schema cannot say which version wrote it. Use the aliases and defaults of the schema, or convert the values after reading.',
    ]);
  }
  return bindingOf(
    root,
    ConfigContext.verified(root, ownConfig(config).disableForceKryo().enableForceAvro()).forOtherPrograms(),
  );
}

/**
 * The Avro schema that the bytes of the type's serializer follow: the one given to `Types.AVRO`, or the one that Avro
 * mode derives for a POJO. The config says which subclasses and serializers are registered.
 * @throws {@link TypeDeclarationError} for a type whose serializer does not write Avro, such as a list or a union.
 * The schema of its messages and files is {@link AvroMessages.schema}.
 * @example
 * ```ts
 * const schema = avroSchemaOf(Types.POJO('Point', { x: Types.INT }));
 * ```
 * @see docs/avro.md#avro-mode
 */
export function avroSchemaOf(type: TypeInformation, config?: ExecutionConfig): AvroSchema {
  const binding = avroBindingOf(type, config);
  const { kind, reason } = binding.context.choose(resolve(type.descriptor));
  if (kind === 'avro') return ownSchemaOf(binding);
  throw new TypeDeclarationError([
    `avroSchemaOf: expected a POJO or a Types.AVRO, got ${binding.name}, whose serializer does not write Avro even in Avro mode: ${reason}. Make it a field of a POJO. For the schema of its messages and files, use new AvroMessages(type).schema.`,
  ]);
}

/** A copy that the user may change. */
export function ownSchemaOf(binding: Binding): AvroSchema {
  return parseSchemaText(schemaText(schemaOf(binding)));
}

/**
 * The CRC-64-AVRO fingerprint of the type's schema. Java's `SchemaNormalization.parsingFingerprint64` gives the same.
 * @example
 * ```ts
 * const fingerprint = avroFingerprintOf(Types.POJO('Point', { x: Types.INT }));
 * ```
 * @see docs/avro.md#messages
 */
export function avroFingerprintOf(type: TypeInformation, config?: ExecutionConfig): bigint {
  return fingerprintOf(avroBindingOf(type, config));
}
