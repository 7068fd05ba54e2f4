import { type Coder, lazyCoder, once } from '../../core/index.js';
import {
  type AvroSchema,
  type AvroType,
  compileCopy,
  type Format,
  type PojoType,
  resolve,
  type ResolvedType,
  type SchemaEvolution,
  type SerializerContext,
  type TypeDescriptor,
} from '../../model/index.js';
import { bindSchema } from './bind.js';
import { deriveBinding } from './derive.js';
import { exportSchema } from './export-schema.js';
import { compileReader } from './reader.js';
import { parseSchemaText, schemaText } from './schema-json.js';
import type { Binding } from './schema.js';
import { compileWriter } from './writer.js';

function createAvroCoder(type: PojoType | AvroType, context: SerializerContext): Coder {
  const binding = once(() => bindingOf(type, context));
  return lazyCoder({
    write: () => compileWriter(binding()),
    read: () => compileReader(binding().schema, binding()),
    copy: () => compileCopy(type.kind === 'avro' ? resolve(avroValueType(type)) : type, binding().context),
  });
}

export function bindingOf(type: ResolvedType, context: SerializerContext): Binding {
  if (type.kind !== 'avro') return deriveBinding(type, context);
  const binding = bindSchema(type);
  const { masks } = context;
  // A given schema has a context of its own, which takes nothing from the config but the masks.
  return masks ? { ...binding, context: Object.assign(Object.create(binding.context), { masks }) } : binding;
}

/** A given schema stays as it was given, with the attributes that drey does not know. */
export function schemaOf(binding: Binding): AvroSchema {
  return binding.given ?? exportSchema(binding);
}

/** All that a later reader can use: a derived schema also names the types that its parts stand for. */
export function describedSchemaText(binding: Binding): string {
  return schemaText(binding.given ?? exportSchema(binding, 'described'));
}

/** Describes the JavaScript values of a schema. */
export function avroValueType(type: AvroType): TypeDescriptor {
  return bindSchema(type).type;
}

/** The type of whatever was written with a schema. */
export function storedAvroType(text: string): AvroType {
  return { kind: 'avro', schema: parseSchemaText(text), longs: 'bigint' };
}

const avroEvolution: SchemaEvolution<AvroType> = {
  define: (type) => ({ schema: schemaText(type.schema) }),
  readerFor(definition, today, path) {
    const stored = bindSchema(storedAvroType((definition as { schema: string }).schema));
    if (today === undefined) return compileReader(stored.schema, { ...stored, name: path });
    const binding = { ...bindSchema(today), name: path };
    const [before, now] = [stored, binding].map((each) => JSON.stringify(exportSchema(each, 'logical')));
    return before === now ? undefined : compileReader(stored.schema, binding);
  },
};

export const avroFormat: Format = { createCoder: createAvroCoder, evolution: avroEvolution };
