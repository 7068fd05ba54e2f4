// What a compiled codec imports for the generic serializer and for Avro. It is larger than serializers/compiled, and
// may import generators of code, but must not run them.
export { BYTE_ARRAY, SCALAR_SCHEMAS } from '../../../serializers/formats/avro/derived-scalars.js';
export {
  decimalConversion,
  fixedConversion,
  LOGICAL_TYPES,
  uuidConversion,
} from '../../../serializers/formats/avro/logical-types.js';
export * as avro from '../../../serializers/formats/avro/wire.js';
export { createGenericCoder } from '../../../serializers/formats/generic/index.js';
export { constantFinderOf, lookalikeCheck } from '../../../serializers/model/nodes/constants-by-value.js';
export { SCALARS } from '../../../serializers/model/scalars/table.js';
export { type ClassTables, CompiledContext, type CompiledType } from '../choice/compiled-context.js';
