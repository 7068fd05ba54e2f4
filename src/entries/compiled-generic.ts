// What the output of `drey compile` imports for values of the generic serializer. Programs do not import it themselves.
export { CompiledContext, createGenericCoder } from '../types/compiled/index.js';
