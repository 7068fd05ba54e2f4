// The JSON Schema of the text that drey writes. The readers accept more than this schema does.
import {
  admits,
  lower,
  type MapNode,
  type OptionNode,
  childPartsOf,
  type PojoType,
  type ProductNode,
  resolve,
  ROW_KINDS,
  type ScalarNode,
  type SumNode,
  type TypeDescriptor,
} from '../../model/index.js';
import { namesOf } from './containers.js';
import { holdsNull, isTextKey, presentPart } from './form.js';
import type { Forms } from './forms.js';
import { isOmittedIfUndefined } from './keys.js';
import { kindsOf } from './matcher.js';
import { NOT_FINITE, scalarForm } from './scalar-forms.js';
import { CLASS_KEY } from './tags.js';

/** A JSON Schema, as plain JSON. */
export type JsonSchema = Record<string, unknown>;

export type SchemaDraft = 'draft-2020-12' | 'draft-07';

/** Gives the schema of a type that may contain itself. `identity` tells it from others of that name. */
export type SchemaDefiner = (identity: object, name: string, create: () => JsonSchema) => JsonSchema;

const integer = (bits: number): JsonSchema => ({
  type: 'integer',
  minimum: -(2 ** (bits - 1)),
  maximum: 2 ** (bits - 1) - 1,
});
const ANY_NUMBER = { anyOf: [{ type: 'number' }, { enum: NOT_FINITE }] };
/** RFC 3339 has no year beyond 9999 or before 0, which ISO 8601 writes with a sign. */
const dated = (format: string, rest: string): JsonSchema => ({
  type: 'string',
  anyOf: [{ format }, { pattern: `^[+-]\\d{4,}-\\d\\d-\\d\\d${rest}$` }],
});
const TIME = '\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?';

/** What can be said of a basic type beyond its kind of JSON. */
export function basicSchema(name: string): JsonSchema | undefined {
  const bytes = { type: 'string', contentEncoding: 'base64', pattern: '^[A-Za-z0-9+/]*={0,2}$' };
  const schemas: Partial<Record<string, JsonSchema>> = {
    BYTE: integer(8),
    SHORT: integer(16),
    INT: integer(32),
    LONG: { ...integer(54), minimum: Number.MIN_SAFE_INTEGER },
    INT64: integer(64),
    BIG_INT: { type: 'integer' },
    CHAR_CODE: { type: 'integer', minimum: 0, maximum: 0xffff },
    FLOAT: ANY_NUMBER,
    DOUBLE: ANY_NUMBER,
    BIG_DEC: { type: 'string', pattern: '^-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?$' },
    CHAR: { type: 'string', minLength: 1, maxLength: 1 },
    UUID: { type: 'string', format: 'uuid' },
    BYTES: bytes,
    BUFFER: bytes,
    DATE: dated('date-time', `T${TIME}Z`),
    INSTANT: dated('date-time', `T${TIME}Z`),
    LOCAL_DATE: dated('date', ''),
    LOCAL_TIME: { type: 'string', pattern: `^${TIME}$` },
    LOCAL_DATE_TIME: { type: 'string', pattern: `^[+-]?\\d{4,}-\\d\\d-\\d\\dT${TIME}$` },
  };
  return schemas[name];
}

export function objectOf(
  properties: readonly (readonly [string, JsonSchema])[],
  required = properties.map(([key]) => key),
): JsonSchema {
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    required,
    additionalProperties: false,
  };
}

function anyOf(schemas: readonly JsonSchema[]): JsonSchema {
  const choices = schemas.flatMap((schema) =>
    Object.keys(schema).join() === 'anyOf' ? (schema.anyOf as JsonSchema[]) : [schema],
  );
  return choices.length === 1 ? choices[0] : { anyOf: choices };
}

function taggedAs(name: string, schema: JsonSchema): JsonSchema {
  return objectOf([
    ['$type', { const: name }],
    ['$value', schema],
  ]);
}

export class SchemaWriter {
  private readonly names = new Map<object, string>();
  private readonly definitions = new Map<string, JsonSchema>();
  private readonly referred = new Set<string>();
  private readonly section: string;

  constructor(
    private readonly forms: Forms,
    private readonly draft: SchemaDraft,
  ) {
    this.section = draft === 'draft-07' ? 'definitions' : '$defs';
  }

  document(type: TypeDescriptor): JsonSchema {
    const root = this.of(type);
    const $schema =
      this.draft === 'draft-07'
        ? 'http://json-schema.org/draft-07/schema#'
        : 'https://json-schema.org/draft/2020-12/schema';
    // A root that is defined stands at the top itself: draft 7 ignores whatever is beside a `$ref`.
    const rootName = typeof root.$ref === 'string' ? root.$ref.slice(root.$ref.lastIndexOf('/') + 1) : '';
    const definitions = [...this.definitions].filter(
      ([name]) => name !== rootName || this.referred.has(name),
    );
    const document = {
      $schema,
      ...(this.definitions.get(rootName) ?? root),
      [this.section]: definitions.length > 0 ? Object.fromEntries(definitions) : undefined,
    };
    return JSON.parse(JSON.stringify(document)) as JsonSchema;
  }

  private readonly define: SchemaDefiner = (identity, title, create) => {
    let name = this.names.get(identity);
    if (name !== undefined) this.referred.add(name);
    else {
      const stem = title.replace(/^$|[^\w.]/g, '_');
      for (let count = 1; this.definitions.has((name = count > 1 ? `${stem}_${count}` : stem));) count++;
      this.names.set(identity, name);
      this.definitions.set(name, {}).set(name, create());
    }
    return { $ref: `#/${this.section}/${name}` };
  };

  private of(descriptor: TypeDescriptor): JsonSchema {
    const type = resolve(descriptor);
    const isNamed = type.kind === 'pojo' || type.kind === 'protobuf';
    return descriptor.kind === 'lazy' && !isNamed
      ? this.define(type, type.kind, () => this.schemaOfNode(type))
      : this.schemaOfNode(type);
  }

  private schemaOfNode(type: TypeDescriptor): JsonSchema {
    const own = lower(type);
    if (own.kind === 'mapped') return this.of(own.base.type);
    const given = own.kind === 'opaque' && this.forms.opaqueJsonOf(own.type)?.schema?.(own.type, this.define);
    if (given) return given;
    const node = this.forms.nodeOf(type);
    switch (node.kind) {
      case 'scalar':
        return scalarSchema(node);
      case 'option':
        return this.option(node);
      case 'sequence':
        return { type: 'array', items: this.of(node.element.type) };
      case 'map':
        return this.map(node);
      case 'product':
        return this.product(node);
      case 'sum':
        return this.sum(node);
      case 'opaque':
        return node.type.kind === 'generic' ? {} : basicSchema('BYTES')!;
    }
  }

  /** `isOmitted` says that undefined is a missing key. */
  private option(node: OptionNode, isOmitted = false): JsonSchema {
    const hasUndefined = admits(node.type, 'undefined') && !isOmitted;
    const isTagged = hasUndefined && holdsNull(node.type, this.forms);
    return anyOf([
      this.of(presentPart(node).type),
      ...(admits(node.type, 'null') || (hasUndefined && !isTagged) ? [{ type: 'null' }] : []),
      ...(isTagged ? [taggedAs('undefined', { type: 'null' })] : []),
    ]);
  }

  private tuple(items: readonly JsonSchema[], rest?: JsonSchema): JsonSchema {
    const [keyword, restKeyword] =
      this.draft === 'draft-07' && items.length > 0 ? ['items', 'additionalItems'] : ['prefixItems', 'items'];
    return {
      type: 'array',
      [keyword]: items.length > 0 ? items : undefined,
      minItems: items.length,
      ...(rest ? { [restKeyword]: rest } : { maxItems: items.length }),
    };
  }

  private map(node: MapNode): JsonSchema {
    const [key, value] = [this.of(node.key.type), this.of(node.value.type)];
    const pairs = { type: 'array', items: this.tuple([key, value]) };
    if (!isTextKey(node.key)) return pairs;
    const object = {
      type: 'object',
      propertyNames: Object.keys(key).join() === 'type' ? undefined : key,
      additionalProperties: value,
    };
    if (node.key.node.kind === 'mapped') return anyOf([object, pairs]);
    // Pairs stand for the one object that would be read as the tag of undefined.
    const isText = kindsOf(node.value.type, this.forms).includes('string');
    const mimic = { ...pairs, minItems: 2, maxItems: 2, contains: { const: ['$type', 'undefined'] } };
    return isText ? anyOf([object, mimic]) : object;
  }

  private product(node: ProductNode): JsonSchema {
    const { type } = node;
    if (type.kind === 'pojo') return this.define(type, type.name, () => this.withSubclasses(type));
    const fields = this.tuple(
      type.elements.map((element) => this.of(element)),
      this.restOf(node),
    );
    const kinds = { enum: ROW_KINDS.filter((kind) => kind !== 'INSERT') };
    return type.kind === 'tuple'
      ? fields
      : anyOf([
          fields,
          objectOf([
            ['kind', kinds],
            ['fields', fields],
          ]),
        ]);
  }

  private withSubclasses(type: PojoType): JsonSchema {
    const subclasses = this.forms.context.subclassesOf(type).known();
    return anyOf([
      this.pojo(type, []),
      ...subclasses.map((subclass) =>
        this.pojo(subclass, [[CLASS_KEY, { const: namesOf(subclass, this.forms.context)[0] }]]),
      ),
    ]);
  }

  private pojo(type: PojoType, properties: [string, JsonSchema][]): JsonSchema {
    const node = this.forms.nodeOf(type);
    if (node.kind !== 'product') return objectOf([...properties, ['$value', this.of(type)]]);
    const required = properties.map(([key]) => key);
    for (const field of node.fields) {
      if (field.declared === undefined) continue;
      const [isOmitted, [key]] = [isOmittedIfUndefined(field), this.forms.keysOf(type).of(field.declared)];
      properties.push([
        key,
        isOmitted && field.node.kind === 'option' ? this.option(field.node, true) : this.of(field.type),
      ]);
      if (!isOmitted) required.push(key);
    }
    return {
      title: type.name,
      ...objectOf(properties, required),
      additionalProperties: this.restOf(node) ?? false,
    };
  }

  /** The schema of each other property of an open object, or of each further element of a tuple. */
  private restOf({ fields }: ProductNode): JsonSchema | undefined {
    const rest = fields.find(({ isRest }) => isRest);
    return rest && this.of(childPartsOf(rest.node).at(-1)!.type);
  }

  private sum(node: SumNode): JsonSchema {
    if (node.type.kind === 'either')
      return anyOf(node.members.map(({ key, type }) => objectOf([[key!, this.of(type)]])));
    const union = this.forms.membersOf(node);
    const schemas = node.members.map(({ type }) => this.of(type));
    const tagged = schemas.flatMap((schema, index) =>
      union.mayTag(index) ? [taggedAs(union.names[index], schema)] : [],
    );
    return anyOf([...schemas, ...tagged]);
  }
}

function scalarSchema(node: ScalarNode): JsonSchema {
  const { type, values } = node;
  const { kind, write } = scalarForm(node);
  if (type.kind === 'basic') return basicSchema(type.name) ?? { type: kind };
  const spelled = [...new Set(values!.map((value) => JSON.parse(write(value)) as unknown))];
  return type.kind === 'literal'
    ? { const: spelled[0] }
    : { type: spelled.every((json) => typeof json === kind) ? kind : undefined, enum: spelled };
}
