export { JsonConverter, type JsonConverterOptions } from './json-converter.js';
export type { JsonTypeOptions } from './json-type.js';
export { ProtobufSerializer } from './protobuf-serializer.js';
export type { ProtobufValue } from './protobuf-type.js';
