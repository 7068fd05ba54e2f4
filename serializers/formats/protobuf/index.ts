export { define, schemaForStored } from './evolution.js';
export { isGeneratedClass } from './generated-schema.js';
export { protobufJson } from './json/opaque-json.js';
export { bareCoder, bareSerializer } from './message-coder.js';
export { protobufFormat, schemaOf } from './protobuf-format.js';
export { dropExtensionOneofs, isReflectedType, reflectedSchema } from './reflected-schema.js';
export type { FieldSchema, MessageSchema } from './schema.js';
