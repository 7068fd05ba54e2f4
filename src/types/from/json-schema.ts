// JSON Schema, from draft 4 on, with the kinds that TypeBox adds. The type holds every value that the schema admits.
import { describeValue, fieldStep } from '../../../serializers/core/index.js';
import {
  type BasicName,
  basicType,
  isDeepEqual,
  type PojoField,
  type TypeDescriptor,
} from '../../../serializers/model/index.js';
import {
  admitting,
  alternativesOf,
  ANY_PROPERTY,
  anything,
  listOf,
  literalType,
  NEVER,
  objectType,
  tupleOf,
  UNDEFINED,
  unionOf,
} from './descriptors.js';
import { Intersections, isUntyped } from './intersection.js';
import {
  declarationsIn,
  isKeywords,
  type JsonSchema,
  type Keywords,
  malformedKeywordOf,
} from './json-keywords.js';
import type { References } from './references.js';
import { Translation, type TranslationOptions } from './translation.js';

const BASICS = new Map<string, BasicName>([
  ['boolean', 'BOOLEAN'],
  ['string', 'STRING'],
  ['integer', 'LONG'],
  ['number', 'DOUBLE'],
  ['bigint', 'BIG_INT'],
  ['Date', 'DATE'],
  ['RegExp', 'STRING'],
  ['Uint8Array', 'BYTES'],
]);

const ANY_VALUE = 'its schema admits any value';

export class JsonSchemaTranslation extends Translation<JsonSchema> {
  private readonly intersections: Intersections = new Intersections(this);
  private hasTypeListBesideParts = false;

  constructor(
    private readonly references: References,
    options: TranslationOptions,
    /** Reads the schema as drey 0.2 did, which lost the other kinds of value beside `properties`. */
    private readonly isEarlier = false,
  ) {
    super(options);
  }

  /** Whether drey 0.2 may have given the schema another type. */
  get mayDifferFromEarlier(): boolean {
    return (
      this.hasTypeListBesideParts || this.intersections.hasKeptOtherKinds || this.references.hasUsedScope
    );
  }

  protected translate(schema: JsonSchema, path: string): TypeDescriptor {
    if (typeof schema === 'boolean') return schema ? anything(ANY_VALUE) : NEVER;
    if (!isKeywords(schema))
      return this.refuse(path, describeValue(schema), 'Write the schema as an object, or as true or false.');
    const malformed = malformedKeywordOf(schema);
    if (malformed) return this.refuse(path, ...malformed);
    const type = this.declared(this.withoutNull(schema, path), declarationsIn(schema), path);
    return schema.nullable === true ? admitting('null', type) : type;
  }

  private withoutNull(schema: Keywords, path: string): TypeDescriptor {
    const { $ref, allOf, properties } = schema;
    const choices = schema.anyOf ?? schema.oneOf;
    const values = 'const' in schema ? [schema.const] : schema.enum;
    if (values?.every((value) => typeof value !== 'object' || value === null))
      return unionOf(values.map(literalType));
    const referenced = typeof $ref === 'string' ? this.referenced($ref, schema, path) : undefined;
    const parts = [
      ...(referenced ? [referenced] : []),
      ...(allOf ?? []).map((part) => this.of(part, path)),
      ...(choices ? [unionOf(choices.map((choice) => this.of(choice, path)))] : []),
    ].filter((part) => !onlyAddsConditions(part));
    const kinds = [schema.type ?? []].flat();
    const ofKinds = (keywords: Keywords): TypeDescriptor =>
      unionOf(kinds.map((kind) => this.ofKind(kind, keywords, path)));
    if (properties && kinds.length > 1 && parts.length > 0) this.hasTypeListBesideParts = true;
    if (properties && this.isEarlier && (parts.length > 0 || kinds.length === 0))
      parts.push(this.object(schema, path));
    else if (properties && kinds.length === 0) parts.push(this.object(schema, path, true));
    else if (properties || (parts.length === 0 && kinds.length > 0)) parts.push(ofKinds(schema));
    // A part without a type describes only objects, and this schema's type says which other values there are.
    else if (kinds.length > 0 && parts.some(hasUntypedObject))
      parts.push(ofKinds({ ...schema, additionalProperties: undefined, patternProperties: undefined }));
    if (parts.length > 0) return parts.reduce((first, second) => this.intersections.of(first, second, path));
    const isNever = schema.not === true || (isKeywords(schema.not) && Object.keys(schema.not).length === 0);
    return isNever ? NEVER : anything((referenced?.kind === 'generic' && referenced.cause) || ANY_VALUE);
  }

  private referenced(reference: string, from: Keywords, path: string): TypeDescriptor {
    const target = this.references.find(reference, from);
    if (target !== undefined) return this.of(target as JsonSchema, path);
    if (this.references.hasDocument(reference, from))
      return this.refuse(
        path,
        `a reference to ${reference}, where there is no schema`,
        'Correct the reference.',
      );
    if (this.isOpen) return anything(`its schema refers to ${reference}, which the option references lacks`);
    return this.refuse(
      path,
      `a reference to ${reference}, which it does not contain`,
      'Pass that schema in the option references, or pass open: true to take any value there.',
    );
  }

  private ofKind(kind: string, schema: Keywords, path: string): TypeDescriptor {
    if (kind === 'string' && schema.format === 'uuid') return basicType('UUID');
    if (BASICS.has(kind)) return basicType(BASICS.get(kind)!);
    if (kind === 'null') return literalType(null);
    if (kind === 'undefined' || kind === 'void') return UNDEFINED;
    if (kind === 'any') return anything(ANY_VALUE);
    if (kind === 'array') return this.array(schema, path);
    if (kind === 'object') return this.object(schema, path);
    return this.refuse(
      path,
      `the type ${describeValue(kind)}`,
      'Correct it, or give it a type in the option overrides.',
    );
  }

  private array(schema: Keywords, path: string): TypeDescriptor {
    const { items = true, prefixItems, additionalItems = true, maxItems = Infinity } = schema;
    const [listed, further] = Array.isArray(items)
      ? [items as JsonSchema[], additionalItems]
      : [prefixItems ?? [], items as JsonSchema];
    if (listed.length === 0 && maxItems !== 0) return listOf(this.part(further, `${path}[]`));
    const elements = listed.map((item, index) => this.part(item, `${path}[${index}]`));
    const fewest = Math.min(schema.minItems ?? 0, elements.length);
    return tupleOf(elements, fewest, maxItems <= elements.length ? NEVER : this.part(further, `${path}[]`));
  }

  private object(schema: Keywords, path: string, lacksType = false): TypeDescriptor {
    const required = schema.required ?? [];
    if (!Array.isArray(required))
      return this.refuse(
        path,
        `required: ${describeValue(required)}`,
        "List the names in the parent's required.",
      );
    const fields = Object.entries(schema.properties ?? {}).map(([name, field]) =>
      this.property(name, field, required.includes(name), path + fieldStep(name)),
    );
    const type = this.checked(objectType(fields, this.otherProperties(schema, `${path}[]`)), path);
    if (lacksType && type.kind !== 'pojo' && (this.isOpen || type === NEVER)) return anything(ANY_VALUE);

    if (type.kind === 'map')
      return {
        ...type,
        isUntyped: lacksType || undefined,
        keyPatterns: this.isOpen ? undefined : keyPatternsOf(schema),
      };
    if (type.kind !== 'pojo') return type;
    const isSealed = !type.rest && schema.additionalProperties === false;
    const object = {
      ...type,
      isClosedByDefault: (!type.rest && !isSealed) || undefined,
      isUntyped: lacksType || undefined,
    };
    if (isSealed) this.intersections.sealed.add(object);
    return object;
  }

  /** The type of the keys that `properties` does not name. */
  private otherProperties(
    { properties, patternProperties, additionalProperties }: Keywords,
    path: string,
  ): TypeDescriptor {
    const patterned = Object.values(patternProperties ?? {});
    const described = [...patterned, ...(additionalProperties ? [additionalProperties] : [])];
    const types = described.map((schema) => this.part(schema, path));
    const hasFields = Object.keys(properties ?? {}).length > 0;
    // Without additionalProperties, a key that matches no pattern may hold any value.
    const isUnconstrained =
      (additionalProperties ?? undefined) === undefined &&
      (this.isOpen || (patterned.length > 0 ? hasFields : !properties));
    if (isUnconstrained) types.push(ANY_PROPERTY);
    return hasFields && types.length > 0 && types.every(onlyAddsConditions) ? ANY_PROPERTY : unionOf(types);
  }

  /** Only a required property takes its default: filling in an optional one would change a valid document. */
  private property(name: string, schema: JsonSchema, isRequired: boolean, path: string): PojoField {
    const type = this.part(schema, path);
    const layers = this.layersOf(schema);
    const aliases = this.aliasesIn(layers.map(declarationsIn), path);
    if (!isRequired) {
      const mayBeNull = this.isOpen && isUntyped(type);
      return { name, aliases, type: admitting('undefined', mayBeNull ? admitting('null', type) : type) };
    }
    const [first, ...others] = layers.filter((layer) => 'default' in layer);
    // The members of a union may have different defaults. The property then has no default.
    const isAgreed = first === schema || others.every((other) => isDeepEqual(other.default, first.default));
    const withDefault = isAgreed ? (first as Keywords | undefined) : undefined;
    return this.field({
      name,
      aliases,
      type,
      ...(withDefault && { default: { value: withDefault.default } }),
    });
  }

  /**
   * An object without a `type` admits every other kind of value too, and no other
   * member of its union may coerce such a value.
   */
  protected override part(schema: JsonSchema, path: string): TypeDescriptor {
    const type = this.of(schema, path);
    const isWider = this.isOpen && type.kind !== 'pojo' && hasUntypedObject(type);
    return isWider && !alternativesOf(type).some(onlyAddsConditions)
      ? unionOf([type, anything(ANY_VALUE)])
      : type;
  }

  /** The schema, and then each one that applies to the same value through a reference or a combination. */
  private layersOf(schema: JsonSchema): Keywords[] {
    const layers = new Set<Keywords>();
    const add = (layer: unknown): void => {
      if (isKeywords(layer) && !malformedKeywordOf(layer)) layers.add(layer);
    };
    add(schema);
    for (const layer of layers) {
      if (typeof layer.$ref === 'string') add(this.references.find(layer.$ref, layer));
      for (const part of [layer.allOf, layer.anyOf, layer.oneOf].flat()) add(part);
    }
    return [...layers];
  }
}

/** Undefined unless the patterns are all that the schema says of an object's keys. */
function keyPatternsOf({ patternProperties, additionalProperties }: Keywords): RegExp[] | undefined {
  const patterns = Object.keys(patternProperties ?? {});
  if (patterns.length === 0 || additionalProperties !== undefined) return undefined;
  return patterns.flatMap((pattern) => {
    try {
      return [new RegExp(pattern, 'u')];
    } catch {
      // The keys of a pattern that JavaScript cannot run are read exactly, like those that match none.
      return [];
    }
  });
}

function hasUntypedObject(type: TypeDescriptor): boolean {
  return alternativesOf(type).some(isUntyped);
}

/** A part that only adds conditions, such as `{ required: ['a'] }`. */
function onlyAddsConditions(type: TypeDescriptor): boolean {
  return (
    type.kind === 'generic' ||
    (type.kind === 'union' && type !== NEVER && type.members.every(onlyAddsConditions))
  );
}
