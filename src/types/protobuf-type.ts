import { TypeInformation } from './type-information.js';

/** Protobuf messages. */
export function protobufType<T = unknown>(messageType: object): TypeInformation<T> {
  return new TypeInformation({ kind: 'protobuf', messageType });
}
