import type { Coder } from '../../../../serializers/core/index.js';
import type { SchemaReference, SchemaText, WholeSchema } from './registry-client.js';

/** Registers or looks up a schema that the main one imports. */
export type ImportResolver = (name: string, text: SchemaText) => Promise<SchemaReference>;

/** How one type is written as Avro, Protobuf or JSON. */
export interface PayloadWriter {
  /** For the subject strategies that use one. */
  readonly recordName: string | undefined;
  readonly write: Coder['write'];
  /** Makes a value that was read without a type fit for `write`. */
  readonly adaptUntyped?: (value: unknown) => unknown;
  /** For Protobuf: where the message is in the schema that {@link schemaText} gives. */
  indexes?(): number[];
  schemaText(references: readonly SchemaReference[], resolveImport: ImportResolver): Promise<SchemaText>;
  /**
   * Throws an Incompatibility unless what `write` writes follows this schema too. For Protobuf, it gives the message's
   * place in it.
   */
  conformTo(schema: WholeSchema): number[] | undefined;
  /** Throws an Incompatibility unless the type and this schema each read all that the other writes. */
  compareWith?(schema: WholeSchema): void;
}
