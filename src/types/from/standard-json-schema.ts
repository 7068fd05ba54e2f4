// The JSON Schema that a library makes of its own schema: https://standardschema.dev/json-schema
import { isDeepEqual } from '../../../serializers/model/index.js';
import { isKeywords, type JsonSchema } from './json-keywords.js';

type Convert = (options: { target: string; libraryOptions?: object }) => JsonSchema;

export interface StandardProperties {
  readonly vendor: string;
  readonly jsonSchema?: { readonly input: Convert; readonly output: Convert };
}

interface ArkTypeGap {
  readonly code: string;
  readonly domain?: string;
  /** What is known of the value without the part that JSON Schema cannot say. */
  readonly base: object;
}

/** These libraries throw for a part that JSON Schema cannot describe, unless they are told what to put there. */
const LIBRARY_OPTIONS: Partial<Record<string, object>> = {
  arktype: {
    fallback: ({ code, domain, base }: ArkTypeGap) =>
      code === 'date' ? { type: 'Date' } : domain === 'bigint' ? { type: 'bigint' } : base,
  },
  valibot: { errorMode: 'ignore' },
};

/** It throws whatever the library throws. */
export function outputSchemaOf({ vendor, jsonSchema }: Required<StandardProperties>): JsonSchema {
  const options = { target: 'draft-2020-12', libraryOptions: LIBRARY_OPTIONS[vendor] };
  const output = jsonSchema.output(options);
  try {
    return withDefaultsOf(jsonSchema.input(options), output) as JsonSchema;
  } catch {
    // A library may be able to describe only the output.
    return output;
  }
}

/** A default is applied to the input, so some libraries show it only in the input's schema. */
function withDefaultsOf(input: unknown, output: unknown): unknown {
  if (Array.isArray(output) && Array.isArray(input))
    return output.map((part, index) =>
      withDefaultsOf(input.find((each) => hasSameFields(each, part)) ?? input[index], part),
    );
  if (!isKeywords(input) || !isKeywords(output) || !hasSameFields(input, output)) return output;
  const merged = Object.fromEntries(
    Object.entries(output).map(([key, part]) => [key, withDefaultsOf(Reflect.get(input, key), part)]),
  );
  // If the input is converted, its default is not the output's.
  const isKept =
    Object.hasOwn(input, 'default') &&
    isDeepEqual({ ...input, default: undefined, required: undefined }, { ...merged, required: undefined });
  return isKept ? { ...merged, default: input.default } : merged;
}

/** Tells the members of a union apart, which the two schemas may list in different orders. */
function hasSameFields(one: unknown, other: unknown): boolean {
  const [ones, others] = [one, other].map((schema) =>
    Object.entries((isKeywords(schema) && schema.properties) || {})
      .map(([name, field]) => JSON.stringify([name, isKeywords(field) ? field.const : undefined]))
      .sort(),
  );
  return isDeepEqual(ones, others);
}
