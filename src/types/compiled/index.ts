// What a compiled codec imports for values of the generic serializer.
export { createGenericCoder } from '../../../serializers/formats/generic/index.js';
export { type ClassTables, CompiledContext, type CompiledType } from '../choice/compiled-context.js';
