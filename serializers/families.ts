// The one place that knows every family of serializers.
import { avroEvolution, createAvroCodec } from './avro/index.js';
import type { Codec } from './codec.js';
import type { SerializerContext } from './context.js';
import { createCustomCodec } from './custom/custom-codec.js';
import type { AvroType, GenericType, JsonType, PojoType, ProtobufType, ResolvedType } from './descriptor.js';
import { createFlinkCodec } from './flink-codec.js';
import { createGenericCodec } from './generic/index.js';
import { createJsonCodec, jsonEvolution } from './json/index.js';
import { createProtobufCodec, protobufEvolution } from './protobuf/index.js';
import type { SchemaEvolution } from './snapshot/compatibility.js';

export type SchemaType = AvroType | ProtobufType | JsonType;

/** A context's `codecFor`. No family calls it back before returning, so types may contain each other. */
export function codecCache(context: SerializerContext): (type: ResolvedType) => Codec {
  const codecs = new Map<ResolvedType, Codec>();
  return (type) => {
    let codec = codecs.get(type);
    if (codec === undefined) codecs.set(type, (codec = createCodec(type, context)));
    return codec;
  };
}

function createCodec(type: ResolvedType, context: SerializerContext): Codec {
  const choice = context.choose(type);
  switch (choice.family) {
    case 'flink':
      return createFlinkCodec(type, context);
    case 'custom':
      return createCustomCodec(type, choice.serializer, choice.coversSubclasses);
    case 'generic':
      return createGenericCodec(type as PojoType | GenericType, context);
    case 'avro':
      return createAvroCodec(type as PojoType | AvroType, context);
    case 'protobuf':
      return createProtobufCodec(type as ProtobufType);
    case 'json':
      return createJsonCodec(type as JsonType);
  }
}

export function schemaEvolutionOf(kind: SchemaType['kind']): SchemaEvolution<SchemaType> {
  return { avro: avroEvolution, protobuf: protobufEvolution, json: jsonEvolution }[kind];
}
