import type { Codec } from '../codec.js';
import type { SerializerContext } from '../context.js';
import type { JsonType } from '../descriptor.js';
import type { SchemaEvolution } from '../snapshot/compatibility.js';

const unfinished = (): never => {
  throw new Error('The json serializer is not built yet.');
};

export function createJsonCodec(_type: JsonType, _context: SerializerContext): Codec {
  return { write: unfinished, read: unfinished, copy: unfinished };
}

export const jsonEvolution: SchemaEvolution<JsonType> = { define: unfinished, readerFor: unfinished };
