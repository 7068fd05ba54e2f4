import type { Codec } from '../codec.js';
import type { SerializerContext } from '../context.js';
import type { AvroType, PojoType } from '../descriptor.js';
import type { SchemaEvolution } from '../snapshot/compatibility.js';

const unfinished = (): never => {
  throw new Error('The avro serializer is not built yet.');
};

export function createAvroCodec(_type: PojoType | AvroType, _context: SerializerContext): Codec {
  return { write: unfinished, read: unfinished, copy: unfinished };
}

export const avroEvolution: SchemaEvolution<AvroType> = { define: unfinished, readerFor: unfinished };
