export type { Class } from './class.js';
export { DeserializationError, PathError, type Problem, SerializationError } from './errors.js';
export { DataInput } from './io/data-input.js';
export { DataOutput, type DataOutputOptions } from './io/data-output.js';
export type { Compatibility, MigrationReader } from './snapshot/compatibility.js';
export { type SerializerKind, TypeSerializer } from './type-serializer.js';
export { BigDecimal } from './values/big-decimal.js';
export { type Either, Row, type RowKind } from './values/row.js';
export { Instant, LocalDate, LocalDateTime, LocalTime } from './values/time.js';
