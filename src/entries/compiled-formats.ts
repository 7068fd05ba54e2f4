// What the output of `drey compile` imports for the generic serializer and Avro. Programs do not import it themselves.
export * from '../types/compiled/index.js';
