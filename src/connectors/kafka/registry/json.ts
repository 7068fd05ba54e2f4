import { type Coder, textToBytes } from '../../../../serializers/core/index.js';
import type { ExecutionConfig } from '../../../config/index.js';
import { JsonConverter, jsonSchemaOf, type TypeInformation } from '../../../types/index.js';
import { textOf } from '../text.js';
import type { PayloadWriter } from './payload-format.js';
import type { WholeSchema } from './registry-client.js';

const DRAFT_7 = 'http://json-schema.org/draft-07/schema#';

/** drey registers JSON Schemas as draft 7. Messages under any other are another program's, and have no tags of drey's. */
export function mayHaveTags({ schema }: WholeSchema): boolean {
  return (JSON.parse(schema) as { $schema?: unknown }).$schema === DRAFT_7;
}

export function jsonWriter(
  type: TypeInformation,
  config: ExecutionConfig | undefined,
  tags = true,
): PayloadWriter {
  const { stringify } = new JsonConverter(type, { config, tags });
  // Registries before Confluent's 7.6 know no later draft.
  const schema = jsonSchemaOf(type, { config, target: 'draft-07' });
  return {
    recordName: typeof schema.title === 'string' ? schema.title : undefined,
    write: (value, output) => output.writeBytes(textToBytes(stringify(value))),
    schemaText: async (references) => ({ schemaType: 'JSON', schema: JSON.stringify(schema), references }),
    // JSON names its fields, so no reader can take one for another.
    conformTo: () => undefined,
  };
}

/** As with Avro, a field that only the writer has is passed over. */
export function jsonReader(
  type: TypeInformation,
  config: ExecutionConfig | undefined,
  tags: boolean,
): Coder['read'] {
  const { parse } = new JsonConverter(type, { config, tags, unknownKeys: 'ignore' });
  return (input) => parse(textOf(input.bytes.subarray(input.advance(input.remaining), input.end)));
}
