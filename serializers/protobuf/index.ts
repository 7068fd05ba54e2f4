import type { Codec } from '../codec.js';
import type { SerializerContext } from '../context.js';
import type { ProtobufType } from '../descriptor.js';
import type { SchemaEvolution } from '../snapshot/compatibility.js';

const unfinished = (): never => {
  throw new Error('The protobuf serializer is not built yet.');
};

export function createProtobufCodec(_type: ProtobufType, _context: SerializerContext): Codec {
  return { write: unfinished, read: unfinished, copy: unfinished };
}

export const protobufEvolution: SchemaEvolution<ProtobufType> = { define: unfinished, readerFor: unfinished };
