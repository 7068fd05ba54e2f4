export {
  avroFormat,
  avroValueType,
  bindingOf,
  describedSchemaText,
  schemaOf,
  storedAvroType,
} from './avro-format.js';
export { bindSchema, type GivenBinding } from './bind.js';
export { type AvroCompression, COMPRESSIONS, loadCompressor } from './compression.js';
export { BlockDecoder, BlockEncoder } from './container-blocks.js';
export { type Header, parseHeader } from './container-format.js';
export { type ByteSource, ContainerParser, encodeContainer, isIterable } from './container-streams.js';
export { isValidDefault } from './defaults.js';
export { deriveBinding } from './derive.js';
export { exportSchema, fingerprintOf } from './export-schema.js';
export { lookUp, qualified, unqualified } from './names.js';
export { type Definitions, definitionsIn, withoutDefinitions, withReferences } from './references.js';
export { type Definition, parseSchemaText, schemaText } from './schema-json.js';
export { type Binding, namedOf, childSchemasOf, type Schema } from './schema.js';
export { compileStrictReader as compileReader, compileTolerantReader, readsAsIs } from './stored-reader.js';
export { compileWriter } from './writer.js';
