export {
  type AvroContainer,
  type AvroHeader,
  type AvroReadOptions,
  type AvroWriteOptions,
  readAvroContainer,
  writeAvroContainer,
} from './avro/avro-container.js';
export { type AvroMessageOptions, AvroMessages } from './avro/avro-messages.js';
export { avroBindingOf, avroFingerprintOf, avroSchemaOf } from './avro/avro-schema.js';
export { avroType, type AvroTypeOptions } from './avro/avro-type.js';
export { CodecContext } from './choice/codec-context.js';
export { ConfigContext, ownConfig } from './choice/config-context.js';
export { explainType, type TypeExplanation } from './choice/explain.js';
export {
  field,
  type FieldDecorator,
  migratedFrom,
  pojo,
  transient,
  type TypeDecorator,
  typeInfo,
} from './classes/decorators.js';
export { addDescriptions, allDescriptionsOf } from './classes/descriptions.js';
export { type CodecOptions, type EarlierVersion, optionsOfCodec } from './codec-options.js';
export { descriptorOf } from './descriptor-of.js';
export type { SchemaOptions, SchemaOutput } from './from/type-from-schema.js';
export { JsonConverter, type JsonConverterOptions } from './json/json-converter.js';
export { jsonSchemaOf, type JsonSchemaOptions } from './json/json-schema.js';
export { jsonText } from './json/json-text.js';
export type { JsonTypeOptions } from './json/json-type.js';
export { LOCK_VERSION, type LockedVersion, type LockFile, ownVersionsIn } from './lock-history.js';
export type { Mapping } from './mapped-type.js';
export type { EnumOptions } from './enum-type.js';
export type { FieldOptions, PojoOptions } from './pojo-declaration.js';
export type {
  ExactFields,
  ExactPojo,
  FieldTypes,
  OpenPojoOptions,
  PlainObject,
  PojoTypeOptions,
} from './pojo-type.js';
export type { NumberType } from './primitive-array-type.js';
export { ProtobufSerializer } from './protobuf/protobuf-serializer.js';
export type { ProtobufValue } from './protobuf/protobuf-type.js';
export type { StandardSchemaProperties, StandardSchemaResult } from './standard-schema.js';
export { TypeDeclarationError } from './type-declaration-error.js';
export { type Infer, TypeInformation } from './type-information.js';
export { type InferEach, Types } from './types.js';
