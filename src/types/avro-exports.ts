export type { AvroCompression } from '../../serializers/avro/compression.js';
export type { ByteSource } from '../../serializers/avro/container-streams.js';
export type { AvroSchema } from '../../serializers/avro/schema-json.js';
export {
  type AvroContainer,
  type AvroHeader,
  type AvroReadOptions,
  type AvroWriteOptions,
  readAvroContainer,
  writeAvroContainer,
} from './avro-container.js';
export { type AvroMessageOptions, AvroMessages } from './avro-messages.js';
export { avroFingerprintOf, avroSchemaOf } from './avro-schema.js';
export type { AvroTypeOptions } from './avro-type.js';
