import type { Codec } from '../codec.js';
import type { SerializerContext } from '../context.js';
import type { GenericType, PojoType } from '../descriptor.js';

const unfinished = (): never => {
  throw new Error('The generic serializer is not built yet.');
};

export function createGenericCodec(_type: PojoType | GenericType, _context: SerializerContext): Codec {
  return { write: unfinished, read: unfinished, copy: unfinished };
}
