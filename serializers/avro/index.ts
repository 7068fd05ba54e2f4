import { type Codec, lazyCodec } from '../codec.js';
import type { SerializerContext } from '../context.js';
import type { AvroType, PojoType } from '../descriptor.js';
import { once } from '../once.js';
import type { SchemaEvolution } from '../snapshot/compatibility.js';
import { compileCopy } from '../values/copy.js';
import { deriveBinding } from './derive.js';
import { compileReader } from './reader.js';
import { compileWriter } from './writer.js';

const unfinished = (): never => {
  throw new Error('Types.AVRO is not built yet.');
};

export function createAvroCodec(type: PojoType | AvroType, context: SerializerContext): Codec {
  if (type.kind === 'avro') return { write: unfinished, read: unfinished, copy: unfinished };
  const binding = once(() => deriveBinding(type, context));
  return lazyCodec({
    write: () => compileWriter(binding()),
    read: () => compileReader(binding().shape, binding()),
    copy: () => compileCopy(type, context),
  });
}

export const avroEvolution: SchemaEvolution<AvroType> = { define: unfinished, readerFor: unfinished };
