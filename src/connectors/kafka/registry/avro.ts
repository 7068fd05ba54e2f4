import { type Coder, DataInput, DataOutput, Incompatibility } from '../../../../serializers/core/index.js';
import {
  type Binding,
  bindSchema,
  compileReader,
  compileTolerantReader,
  compileWriter,
  fingerprintOf,
  namedOf,
  parseSchemaText,
  readsAsIs,
  schemaOf,
  schemaText,
  withoutDefinitions,
  withReferences,
} from '../../../../serializers/formats/avro/index.js';
import type { AvroType } from '../../../../serializers/model/index.js';
import type { PayloadWriter } from './payload-format.js';
import type { WholeSchema } from './registry-client.js';

export function avroWriter(binding: Binding): PayloadWriter {
  const write = compileWriter(binding);
  return {
    recordName: namedOf(binding.schema)?.name,
    write: isBareBytes(binding) ? withoutLength(write) : write,
    async schemaText(references) {
      const names = references.map(({ name }) => name);
      return { schema: schemaText(withoutDefinitions(schemaOf(binding), names)), references };
    },
    compareWith(schema) {
      const theirs = bindSchema(avroTypeOf(schema));
      compileReader(theirs.schema, binding);
      compileReader(binding.schema, theirs);
    },
    conformTo(schema) {
      const theirs = bindSchema(avroTypeOf(schema));
      if (fingerprintOf(theirs) === fingerprintOf(binding) && readsAsIs(theirs.schema, binding))
        return undefined;
      throw new Incompatibility(
        binding.name,
        "its names, fields, their order or their units differ. Describe it with Types.AVRO and that version's schema.",
      );
    },
  };
}

export function avroTypeOf({ schema, dependencies }: WholeSchema): AvroType {
  const own = parseSchemaText(schema);
  const whole =
    dependencies.length === 0
      ? own
      : withReferences(
          own,
          dependencies.map((each) => parseSchemaText(each.schema)),
        );
  return { kind: 'avro', schema: whole, longs: 'bigint' };
}

export function avroReader(schema: WholeSchema, today: Binding | undefined): Coder['read'] {
  const stored = bindSchema(avroTypeOf(schema));
  const read = compileTolerantReader(stored.schema, today ?? stored);
  return isBareBytes(stored) ? withLength(read) : read;
}

/** Confluent's serializers leave the length out where the whole schema is `bytes`. */
function isBareBytes({ schema }: Binding): boolean {
  return schema.kind === 'opaque' || (schema.kind === 'bytes' && schema.fixed === undefined);
}

function withoutLength(write: Coder['write']): Coder['write'] {
  return (value, output) => {
    const datum = new DataOutput();
    write(value, datum);
    const bytes = datum.toBytes();
    output.writeBytes(bytes.subarray(bytes.findIndex((byte) => byte < 0x80) + 1));
  };
}

function withLength(read: Coder['read']): Coder['read'] {
  return (input) => {
    const datum = new DataOutput();
    datum.writeVarUint(input.remaining * 2);
    datum.writeBytes(input.readBytes(input.remaining));
    return read(new DataInput(datum.toBytes()));
  };
}
