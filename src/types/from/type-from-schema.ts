import { CodeGenerationError, describeValue, PathError } from '../../../serializers/core/index.js';
import {
  classOf,
  type PojoField,
  resolve,
  type ResolvedType,
  typesWithin,
} from '../../../serializers/model/index.js';
import { ExecutionConfig } from '../../config/index.js';
import { CLASS_NAME_OPTIONS, OBJECT, optionMistakes, type OptionRules } from '../arguments.js';
import { ConfigContext } from '../choice/config-context.js';
import { descriptorOf } from '../descriptor-of.js';
import { refuseMistakes, TypeDeclarationError } from '../type-declaration-error.js';
import { TypeInformation } from '../type-information.js';
import { named, UNNAMED } from './descriptors.js';
import { earlierTypes } from './earlier-types.js';
import { hasAssertion, isKeywords, type JsonSchema } from './json-keywords.js';
import { JsonSchemaTranslation } from './json-schema.js';
import { References } from './references.js';
import { outputSchemaOf, type StandardProperties } from './standard-json-schema.js';
import { type ZodSchema, ZodTranslation } from './zod.js';

/** How `Types.from` reads a schema. */
export interface SchemaOptions {
  /** What messages, snapshots and Avro schemas call the object. */
  readonly name?: string;
  /**
   * Pass true to take every document that a JSON Schema admits. An object whose schema says nothing of other keys then
   * keeps them, and a reference to a schema that is not supplied admits any value.
   */
  readonly open?: boolean;
  /** The other JSON Schemas that `$ref` refers to: an array of schemas that have an `$id`, or schemas by address. */
  readonly references?: readonly object[] | Readonly<Record<string, object | boolean>>;
  /** Types for parts of the schema, such as a `z.custom()` that would otherwise be `GENERIC`. */
  readonly overrides?: Iterable<readonly [schema: object, type: TypeInformation]>;
}

const OPTIONS: OptionRules = {
  name: CLASS_NAME_OPTIONS.name,
  open: ['true or false', (value) => typeof value === 'boolean'],
  references: OBJECT,
  overrides: [
    'an array of [schema, type] pairs',
    (value) => (Array.isArray(value) ? value.every(Array.isArray) : Symbol.iterator in Object(value)),
  ],
};

/** The values of another library's schema: a Standard Schema's output, or TypeBox's static type. */
export type SchemaOutput<Schema> = Schema extends {
  readonly '~standard': { readonly types?: infer Declared };
}
  ? NonNullable<Declared> extends { readonly output: infer Output }
    ? Output
    : unknown
  : Schema extends { static: infer Static }
    ? Static
    : unknown;

/** The type of a schema's output. */
export function typeFromSchema<Schema extends object>(
  schema: Schema,
  options?: SchemaOptions,
): TypeInformation<SchemaOutput<Schema>>;
/** The type of a plain JSON Schema's values, with the static type that you name. */
export function typeFromSchema<T>(schema: object, options?: SchemaOptions): TypeInformation<T>;
export function typeFromSchema(schema: object, options: SchemaOptions = {}): TypeInformation {
  if (schema instanceof TypeInformation) return schema;
  refuseMistakes(optionMistakes('Types.from', options, OPTIONS));
  const { name, open: isOpen = false, references = [] } = options;
  const overrides = Array.from(
    options.overrides ?? [],
    ([part, type]) => [part, descriptorOf(type, 'Types.from, overrides')] as const,
  );
  const path = name ?? UNNAMED;
  const source = '_zod' in Object(schema) ? undefined : jsonSchemaFor(schema, path);
  const documents = Object.entries(references).map(
    ([address, document]) => [Array.isArray(references) ? undefined : address, document] as const,
  );
  const translation =
    source === undefined
      ? new ZodTranslation({ overrides, isOpen })
      : new JsonSchemaTranslation(new References(source, documents), { overrides, isOpen });
  const type = resolve(named(translation.typeOf((source ?? schema) as ZodSchema & JsonSchema, path), name));
  dropUnfitDefaults(translation.fieldsWithDefaults, type);
  if (translation instanceof JsonSchemaTranslation && translation.mayDifferFromEarlier && !isOpen) {
    const earlier = new JsonSchemaTranslation(new References(source, [], false), { overrides, isOpen }, true);
    try {
      earlierTypes.set(type, resolve(named(earlier.typeOf(source!, path), name)));
      dropUnfitDefaults(earlier.fieldsWithDefaults, earlierTypes.get(type)!);
    } catch (error) {
      // Nothing can have been stored under a schema that was refused.
      if (!(error instanceof TypeDeclarationError)) throw error;
    }
  }
  return new TypeInformation(type);
}

function jsonSchemaFor(schema: unknown, path: string): JsonSchema {
  const standard = (Object(schema) as { '~standard'?: StandardProperties })['~standard'];
  const refusal = (received: string, remedy: string): Error =>
    new TypeDeclarationError([
      `${path}: expected a schema of zod 4, a Standard JSON Schema or a JSON Schema, got ${received}. ${remedy}`,
    ]);
  if (standard?.jsonSchema) {
    try {
      return outputSchemaOf({ vendor: standard.vendor, jsonSchema: standard.jsonSchema });
    } catch (error) {
      throw refusal(
        `one that ${standard.vendor} cannot describe (${(error as Error).message})`,
        'Describe it with Types.',
      );
    }
  }
  if (standard?.vendor === 'zod') throw refusal('one of zod 3', "Import from 'zod/v4'.");
  if (standard?.vendor === 'valibot')
    throw refusal('one of Valibot', "Pass toJsonSchema(schema), from the package '@valibot/to-json-schema'.");
  if (standard)
    throw refusal(`one of ${standard.vendor} that has no JSON Schema`, 'Convert it with that library first.');
  if (typeof schema === 'function' && 'ast' in schema)
    throw refusal('one of Effect', 'Pass Schema.toStandardJSONSchemaV1(schema).');
  if (typeof schema === 'boolean') return schema;
  if (typeof schema === 'string')
    throw refusal(describeValue(schema), 'Pass the parsed schema: JSON.parse(text).');
  if (isKeywords(schema) && (hasAssertion(schema) || Object.keys(schema).length === 0)) return schema;
  const section = ['$defs', 'definitions'].find((keyword) => keyword in Object(schema));
  if (section)
    throw refusal(
      `one that has ${section} but defines no value`,
      `Choose a definition: { ...schema, $ref: '#/${section}/Name' }.`,
    );
  if ('$schema' in Object(schema))
    throw refusal('one that defines no value', 'Give it a type, or use Types.GENERIC() for any value.');
  throw refusal(describeValue(schema), 'Pass the schema itself, such as z.object({ … }).');
}

/** In a schema, a default is an annotation that need not be a value of its type. */
function dropUnfitDefaults(fields: readonly PojoField[], root: ResolvedType): void {
  if (fields.length === 0) return;
  const context = new ConfigContext(root, new ExecutionConfig().getSerializerSettings());
  for (const field of fields) {
    try {
      context.coderFor(resolve(field.type)).copy(field.default!.value, 0);
    } catch (error) {
      // A compiled codec may import its source where no code can be generated. It has the defaults that fit.
      if (error instanceof CodeGenerationError) continue;
      // What a class accepts depends on the user's config, which checks the default again.
      const hasClass = [...typesWithin(resolve(field.type))].some((type) => classOf(type) !== undefined);
      if (!(error instanceof PathError)) throw error;
      if (!hasClass) Reflect.deleteProperty(field, 'default');
    }
  }
}
