import type { Class } from '../../serializers/class.js';
import { TypeInformation } from './type-information.js';

/** A class-transformer DTO, as JSON. */
export function jsonType<T>(target: Class<T>): TypeInformation<T> {
  return new TypeInformation({ kind: 'json', class: target });
}
