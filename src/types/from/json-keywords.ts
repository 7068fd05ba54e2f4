// The keywords of JSON Schema that say what a value is. Those that only narrow the values, such as `minimum`, `not`
// and `if`, are not read.
import { describeValue } from '../../../serializers/core/index.js';
import type { Declarations } from './translation.js';

export type JsonSchema = boolean | Keywords;

export interface Keywords extends Declarations {
  readonly $ref?: string;
  readonly type?: string | readonly string[];
  readonly format?: string;
  readonly nullable?: boolean;
  readonly const?: unknown;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly anyOf?: readonly JsonSchema[];
  readonly oneOf?: readonly JsonSchema[];
  readonly allOf?: readonly JsonSchema[];
  readonly not?: JsonSchema;
  readonly items?: JsonSchema | readonly JsonSchema[];
  readonly prefixItems?: readonly JsonSchema[];
  readonly additionalItems?: JsonSchema;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly properties?: Readonly<Record<string, JsonSchema>>;
  readonly patternProperties?: Readonly<Record<string, JsonSchema>>;
  readonly additionalProperties?: JsonSchema;
  readonly required?: readonly string[];
}

/** An object literal, or one without a prototype as some parsers make. */
export function isKeywords(value: unknown): value is Keywords {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

const isString = (value: unknown): boolean => typeof value === 'string';
const isCount = (value: unknown): boolean => Number.isInteger(value) && (value as number) >= 0;

const SHAPES: Record<string, readonly [expected: string, test: (value: unknown) => boolean]> = {
  $ref: ['a string', isString],
  type: ['a name or an array of names', (type) => [type].flat().every(isString)],
  enum: ['an array', Array.isArray],
  anyOf: ['an array', Array.isArray],
  oneOf: ['an array', Array.isArray],
  allOf: ['an array', Array.isArray],
  prefixItems: ['an array', Array.isArray],
  minItems: ['a count', isCount],
  properties: ['an object', isKeywords],
  patternProperties: ['an object', isKeywords],
};

/** What is wrong with the first keyword that cannot be read, and the remedy. */
export function malformedKeywordOf(schema: Keywords): [received: string, remedy: string] | undefined {
  for (const [keyword, [expected, test]] of Object.entries(SHAPES)) {
    const value: unknown = Reflect.get(schema, keyword);
    if (value !== undefined && value !== null && !test(value))
      return [`one whose ${keyword} is ${describeValue(value)}`, `Make ${keyword} ${expected}.`];
  }
  return undefined;
}

const NARROWING_KEYWORDS =
  'const not if items additionalProperties required propertyNames dependencies dependentSchemas dependentRequired ' +
  'unevaluatedProperties unevaluatedItems contains minProperties maxProperties maxItems uniqueItems minimum maximum ' +
  'exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength pattern format $dynamicRef $recursiveRef';

/** Whether it says anything of its values. Definitions and annotations alone do not. */
export function hasAssertion(schema: Keywords): boolean {
  return [...Object.keys(SHAPES), ...NARROWING_KEYWORDS.split(' ')].some((keyword) => keyword in schema);
}

/** Other tools use these words too, so a boolean or an object in their place is not taken for drey's. */
export function declarationsIn({ aliases, formerNames, removed, otherwise }: Keywords): Declarations {
  const own = (value: unknown): unknown =>
    typeof value === 'boolean' || isKeywords(value) ? undefined : value;
  return {
    aliases: own(aliases),
    formerNames: own(formerNames),
    removed: own(removed),
    otherwise: own(otherwise),
  };
}
