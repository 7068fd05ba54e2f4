// An Avro schema bound to JavaScript values, whether it was derived or given. Readers and writers are generated from it alone.
import { allOf, type Code, commaList, type Expectation, fieldStep, js, type Path } from '../../core/index.js';
import {
  type AvroSchema,
  classOf,
  type Emitter,
  type EnumType,
  HEAVIEST_INLINED,
  type LiteralType,
  lower,
  type MapNode,
  type MappedNode,
  type NullableType,
  type PojoField,
  type ProductNode,
  type ResolvedType,
  type ScalarNode,
  type SequenceNode,
  type SerializerContext,
  withConstantsByValue,
} from '../../model/index.js';

export interface Named {
  /** With its namespace. */
  readonly name: string;
  readonly aliases: readonly string[];
  /** For a described type, all that stored data may call it. */
  readonly storedNames?: readonly string[];
}

export interface NullSchema {
  readonly kind: 'null';
  readonly absent: NullableType['absent'];
}

export type Primitive = 'boolean' | 'int' | 'long' | 'float' | 'double' | 'string' | 'bytes';

export interface LogicalType {
  readonly logicalType: string;
  readonly precision?: number;
  readonly scale?: number;
}

/**
 * Converts between a value and the primitive that is stored for it. Each direction returns undefined for a value that
 * it cannot convert.
 */
export interface Conversion<Value = unknown, Raw = unknown> {
  readonly expectation: Expectation;
  toRaw(value: Value): Raw | undefined;
  fromRaw(raw: Raw): Value | undefined;
}

export interface ScalarSchema extends Annotations {
  readonly kind: Primitive;
  readonly type: ResolvedType;
  /** For bytes that have no length before them. */
  readonly fixed?: Named & { readonly size: number };
  /** For a long that is handled as a bigint. */
  readonly isBigint?: boolean;
  /** Replaces the expectation of `type`, whose remedy would suggest other Types. */
  readonly expectation?: Expectation;
  readonly logical?: LogicalType;
  readonly conversion?: Conversion;
}

/** Bytes that another serializer fills. */
export interface OpaqueSchema {
  readonly kind: 'opaque';
  readonly type: ResolvedType;
}

export interface EnumSchema extends Named {
  readonly kind: 'enum';
  readonly type: EnumType;
  readonly symbols: readonly string[];
  /** The value for a stored symbol that the enum lacks. */
  readonly fallback?: string | number;
}

/** The items of a `Map` are records of a key and a value: Avro's map has the same bytes as an array of those. */
export interface CollectionSchema {
  readonly kind: 'array' | 'map';
  readonly node: SequenceNode | MapNode;
  readonly items: Schema;
}

export interface FieldSchema extends Named {
  /** Its step in a path. */
  readonly step: string;
  readonly schema: Schema;
  /** Says what the field holds when stored data lacks it. */
  readonly declared?: PojoField;
  /** Set for the other properties of an open object, or the other elements of a tuple. */
  readonly isRest?: true;
  /** Its default as a given schema spells it. */
  readonly defaultJson?: unknown;
}

export interface RecordSchema extends Named {
  readonly kind: 'record';
  /** Filled in after the record is made, as they may refer to it. */
  readonly fields: FieldSchema[];
  /** What the record stands for, unless it is only a box. */
  readonly product?: ProductNode['type'];
  /** The one value of a record that stands for a literal. */
  readonly literal?: LiteralType;
  /** Checks the value, and gives `use` an expression for each field. */
  open(value: Code, path: Path, emit: Emitter, use: (fields: readonly Code[]) => Code): Code;
  /** Declares `target` from a variable for each field. */
  build(fields: readonly Code[], target: Code, emit: Emitter): Code;
}

export interface UnionSchema {
  readonly kind: 'union';
  readonly branches: readonly Schema[];
  /** Runs `use` for the branch that holds the value, with the branch's own value if that is another. */
  choose(value: Code, path: Path, emit: Emitter, use: (index: number, content?: Code) => Code): Code;
}

export type Schema = (
  NullSchema | ScalarSchema | OpaqueSchema | EnumSchema | CollectionSchema | RecordSchema | UnionSchema
) &
  Annotations;

interface Annotations {
  /** In a derived schema, the type that this stands for. Avro's own cannot tell a CHAR from an INT, or a set from a list. */
  readonly described?: string;
  /** In a stored schema, the snapshot of the serializer that filled these bytes, or of a literal, in base64. */
  readonly snapshot?: string;
  /** On the root of a stored schema. */
  readonly description?: Description;
  /** The steps from a value to the one that is written, and from the one that is read to a value. */
  readonly opens?: readonly MappedNode[];
  readonly builds?: readonly MappedNode['build'][];
}

/** The described type that a schema was derived from. */
export interface Description {
  /** That of the schema, in decimal. */
  readonly fingerprint: string;
  /** In base64. */
  readonly snapshot: string;
}

/** A whole schema. */
export interface Binding {
  readonly schema: Schema;
  /** The root of paths. */
  readonly name: string;
  readonly context: SerializerContext;
  /** Absent if the schema was derived from a description, so that nobody chose its names and logical types. */
  readonly given?: AvroSchema;
  /** The type that the schema was derived from, if it was. */
  readonly root?: ResolvedType;
  /** What each field or item of a derived schema was derived from. */
  readonly types?: ReadonlyMap<Schema, ResolvedType>;
}

export function withBuilds(schema: Schema, builds: Schema['builds'] = []): Schema {
  return builds.length === 0 ? schema : { ...schema, builds: [...(schema.builds ?? []), ...builds] };
}

/** The type is lowered on first use, when its fields are complete. `subclassRemedy` is for an instance of a subclass. */
export function productRecord(type: ProductNode['type'], named: Named, subclassRemedy: string): RecordSchema {
  const node = (): ProductNode => withConstantsByValue(lower(type) as ProductNode);
  const target = classOf(type);
  const refuseClass = (value: Code, path: Path, emit: Emitter): Code => {
    const { expectation } = node();
    const ofSubclass = { expected: `${expectation.expected} itself`, remedy: subclassRemedy };
    const refuse = emit.refuse(value, expectation, path);
    return target
      ? js`if (${value} instanceof ${emit.constant(target)}) ${emit.refuse(value, ofSubclass, path)} ${refuse}`
      : refuse;
  };
  return {
    kind: 'record',
    ...named,
    product: type,
    fields: [],
    open: (value, path, emit, fields) =>
      node().open(value, path, emit, {
        fields,
        otherClass: refuseClass(value, path, emit),
      }),
    build: (fields, result, emit) => node().build(fields, result, emit),
  };
}

export function fieldSchema(name: string, schema: Schema, step = fieldStep(name)): FieldSchema {
  return { name, aliases: [], step, schema };
}

/** One `[key, value]` of a map. */
export function entryRecord(name: string, key: Schema, value: Schema): RecordSchema {
  return {
    kind: 'record',
    name,
    aliases: [],
    fields: [fieldSchema('key', key, '<key>'), fieldSchema('value', value, '')],
    open: (entry, _path, _emit, use) => use([js`${entry}[0]`, js`${entry}[1]`]),
    build: (fields, target) => js`const ${target} = [${commaList(fields)}];`,
  };
}

/** An expression that says whether a scalar or an enum holds the value. */
export function holds({ type, conversion }: ScalarSchema, value: Code, emit: Emitter): Code {
  const isConverted = conversion ? [js`${emit.constant(conversion.toRaw)}(${value}) !== undefined`] : [];
  return allOf([js`(${(lower(type) as ScalarNode).test(value, emit)})`, ...isConverted]);
}

export function isScalar(schema: Schema): schema is ScalarSchema {
  return ['boolean', 'int', 'long', 'float', 'double', 'string', 'bytes'].includes(schema.kind);
}

export function namedOf(schema: Schema): Named | undefined {
  if (schema.kind === 'record' || schema.kind === 'enum') return schema;
  return schema.kind === 'bytes' ? schema.fixed : undefined;
}

/** What tells the branches of a union apart. */
export function branchName(schema: Schema): string {
  return namedOf(schema)?.name ?? (schema.kind === 'opaque' ? 'bytes' : schema.kind);
}

export function valuesOf(map: CollectionSchema): Schema {
  return (map.items as RecordSchema).fields[1].schema;
}

/** The content of a wrapper record. A derived schema has such a record where Avro does not allow the content itself. */
export function contentOf(schema: Schema): Schema | undefined {
  const isBox = schema.kind === 'record' && /^drey\.(n\d+\.)?(Other|Nested)_[a-zA-Z]+$/.test(schema.name);
  return isBox && schema.fields.length === 1 && schema.fields[0].name === 'value'
    ? schema.fields[0].schema
    : undefined;
}

/** The fewest bytes that a value takes. It bounds what a count may claim. */
export const minSizeOf = measure(0, (schema): number => {
  if (schema.kind === 'record') return sum(schema.fields.map((field) => minSizeOf(field.schema)));
  if (schema.kind === 'bytes') return schema.fixed?.size ?? 1;
  return { null: 0, float: 4, double: 8 }[schema.kind as string] ?? 1;
});

const VALUES_PER_BYTE = 16;

/**
 * How many of a record's values count against the limit on zero-byte elements. Nulls and records are stored in zero
 * bytes, so a schema could otherwise make one byte expand to any amount of memory.
 */
export function excessValuesOf(schema: Schema): number {
  return Math.max(0, valuesIn(schema) - VALUES_PER_BYTE * (minSizeOf(schema) + 1));
}

/** Counts a record and its fields. The parts of unions and collections are counted as they are read or written. */
const valuesIn = measure(0, (schema): number =>
  schema.kind === 'record' ? 1 + sum(childSchemasOf(schema).map(valuesIn)) : 1,
);

/** Whether the record's code is inlined into its parent's. A recursive record is never inlined. */
export function isInlined(record: RecordSchema): boolean {
  return weightOf(record) <= HEAVIEST_INLINED;
}

const weightOf = measure(Infinity, (schema): number => 1 + sum(childSchemasOf(schema).map(weightOf)));

export function childSchemasOf(schema: Schema): readonly Schema[] {
  if (schema.kind === 'record') return schema.fields.map((field) => field.schema);
  if (schema.kind === 'union') return schema.branches;
  return 'items' in schema ? [schema.items] : [];
}

/** Computes a number once for each schema. A schema that is reached again inside itself gives `ofCycle`. */
function measure(ofCycle: number, compute: (schema: Schema) => number): (schema: Schema) => number {
  const results = new WeakMap<Schema, number>();
  return (schema) => {
    if (!results.has(schema)) results.set(schema, ofCycle).set(schema, compute(schema));
    return results.get(schema) as number;
  };
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
