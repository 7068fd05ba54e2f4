import type { Class } from '../../serializers/class.js';
import { TypeInformation } from './type-information.js';

/** Values of an Avro schema. */
export function avroType<T = unknown>(schema: unknown, target?: Class<T>): TypeInformation<T> {
  return new TypeInformation({ kind: 'avro', schema, class: target, longs: 'bigint' });
}
