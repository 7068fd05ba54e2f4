// Zod 4's own definitions, which its authors publish for libraries to read. They describe a schema's output here.
import { type Class, describeValue, fieldStep, NodeBuffer } from '../../../serializers/core/index.js';
import {
  type BasicName,
  basicType,
  type PojoField,
  type TypeDescriptor,
} from '../../../serializers/model/index.js';
import { describeClass } from '../classes/describe-class.js';
import { withMigration } from '../migration-declaration.js';
import { TypeInformation } from '../type-information.js';
import {
  admitting,
  ANY_PROPERTY,
  anything,
  listOf,
  literalType,
  named,
  NEVER,
  objectType,
  required,
  tupleOf,
  UNDEFINED,
  unionOf,
} from './descriptors.js';
import { Intersections } from './intersection.js';
import { type Declarations, Translation } from './translation.js';
import { defaultOf } from './zod-default.js';

export interface ZodSchema {
  readonly _zod: {
    readonly def: Definition;
    readonly bag: { readonly Class?: Class };
    /** The schema that `.refine()`, `.describe()` or `.meta()` was called on. */
    readonly parent?: ZodSchema;
    /** Set if the input may lack the field or the element. */
    readonly optin?: string;
    /** Set if the output may lack it. */
    readonly optout?: 'optional';
    /** What a lazy schema stands for. */
    readonly innerType: ZodSchema;
    readonly values: ReadonlySet<string | number>;
  };
  readonly '~standard': { validate(input: unknown): { readonly value?: unknown } };
  meta?(): Metadata | undefined;
}

interface Metadata extends Declarations {
  readonly id?: string;
  readonly migratedFrom?: unknown;
}

type Parts = 'innerType' | 'element' | 'keyType' | 'valueType' | 'left' | 'right' | 'in' | 'out';

/** Each kind of schema has some of these. */
interface Definition extends Readonly<Record<Parts, ZodSchema>> {
  readonly type: string;
  readonly format?: string;
  readonly checks?: readonly { readonly _zod: { readonly def: { readonly format?: string } } }[];
  readonly mode?: string;
  readonly defaultValue?: unknown;
  readonly shape: Readonly<Record<string, ZodSchema>>;
  readonly catchall?: ZodSchema;
  readonly items: readonly ZodSchema[];
  readonly rest?: ZodSchema | null;
  readonly options: readonly ZodSchema[];
  readonly values: readonly unknown[];
  readonly entries: Readonly<Record<string, string | number>>;
}

/** By kind, or by kind and format. A `float32` is only checked for its range, so it must not be rounded. */
const BASICS: Partial<Record<string, BasicName>> = {
  boolean: 'BOOLEAN',
  success: 'BOOLEAN',
  string: 'STRING',
  template_literal: 'STRING',
  'string uuid': 'UUID',
  'string guid': 'UUID',
  number: 'DOUBLE',
  nan: 'DOUBLE',
  'number int32': 'INT',
  'number uint32': 'LONG',
  'number safeint': 'LONG',
  bigint: 'BIG_INT',
  'bigint int64': 'INT64',
  date: 'DATE',
};

export class ZodTranslation extends Translation<ZodSchema> {
  private readonly intersections: Intersections = new Intersections(this);

  protected translate(schema: ZodSchema, path: string): TypeDescriptor {
    if (!('_zod' in Object(schema)))
      return this.refuse(
        path,
        describeValue(schema),
        'Use a schema of zod 4. If it is declared later, wrap it in z.lazy.',
      );
    const metadata = metadataOf(schema);
    const type = this.declared(this.undeclared(schema, path), metadata, path);
    return metadata.migratedFrom === undefined ? type : this.migrated(type, metadata.migratedFrom, path);
  }

  private migrated(type: TypeDescriptor, declaration: unknown, path: string): TypeDescriptor {
    if (!Array.isArray(declaration))
      return this.refuse(
        path,
        `migratedFrom: ${describeValue(declaration)}`,
        'Write migratedFrom: [earlierSchema, migrate].',
      );
    const [earlier, migrate] = declaration as unknown[];
    const isZod = '_zod' in Object(earlier);
    return withMigration(
      type,
      isZod ? new TypeInformation(this.of(earlier as ZodSchema, path)) : earlier,
      migrate,
      `${path}, migratedFrom`,
    );
  }

  private undeclared(schema: ZodSchema, path: string): TypeDescriptor {
    const { def } = schema._zod;
    const formats = [def, ...(def.checks ?? []).map((check) => check._zod.def)].map(({ format }) => format);
    const basic = formats.map((format) => BASICS[`${def.type} ${format}`]).find(Boolean) ?? BASICS[def.type];
    if (basic) return basicType(basic);
    const inner = (): TypeDescriptor => this.of(def.innerType, path);
    switch (def.type) {
      case 'null':
        return literalType(null);
      case 'undefined':
      case 'void':
        return UNDEFINED;
      case 'never':
        return NEVER;
      case 'any':
      case 'unknown':
        return anything(`its schema is z.${def.type}()`);
      case 'literal':
        return unionOf(def.values.map(literalType));
      case 'enum':
        return enumOf(schema);
      case 'optional':
        return admitting('undefined', inner());
      case 'nullable':
        return admitting('null', inner());
      case 'default':
      case 'nonoptional':
        return required(inner());
      case 'prefault':
      case 'catch':
      case 'readonly':
        return inner();
      case 'lazy':
        return this.of(schema._zod.innerType, path);
      case 'pipe': {
        // For a key that is missing, a transform may give undefined, and then zod leaves the key out.
        const mayBeMissing =
          def.out._zod.def.type === 'transform' && schema._zod.optin !== undefined && !hasDefault(schema);
        const output = this.of(def.out, path);
        return mayBeMissing && output.kind === 'generic' ? admitting('undefined', output) : output;
      }
      case 'union':
        return unionOf(def.options.map((option) => this.of(option, path)));
      case 'intersection':
        return this.intersections.of(this.of(def.left, path), this.of(def.right, path), path);
      case 'array':
        return listOf(this.of(def.element, `${path}[]`));
      case 'set':
        return { kind: 'set', layout: 'SET', element: this.entryPart(def.valueType, `${path}[]`) };
      case 'map': {
        const [key, value] = [
          this.entryPart(def.keyType, `${path}<key>`),
          this.entryPart(def.valueType, `${path}[]`),
        ];
        return { kind: 'map', layout: 'MAP', key, value };
      }
      case 'record': {
        if (def.keyType._zod.def.type === 'symbol')
          return anything('its schema is a record with symbols as keys');
        const value = this.of(def.valueType, `${path}[]`);
        return objectType([], def.mode === 'loose' ? unionOf([value, ANY_PROPERTY]) : value);
      }
      case 'tuple':
        return this.tuple(def, path);
      case 'object':
        return this.object(schema, path);
      case 'transform':
        return anything('its schema is a transform with no .pipe(schema) after it');
      default: {
        const target = classCheckedBy(schema);
        if (target === undefined) return anything(`its schema is z.${def.type}()`);
        return target === (NodeBuffer as unknown) ? basicType('BUFFER') : describeClass(target);
      }
    }
  }

  /** A Set or a Map of `z.never()` is always empty, so any type will do for its entries. */
  private entryPart(schema: ZodSchema, path: string): TypeDescriptor {
    const type = this.of(schema, path);
    return type === NEVER ? literalType(null) : type;
  }

  private tuple({ items, rest }: Definition, path: string): TypeDescriptor {
    const elements = items.map((item, index) => this.of(item, `${path}[${index}]`));
    const fewest = items.findLastIndex((item) => item._zod.optout !== 'optional') + 1;
    return tupleOf(elements, fewest, rest ? this.of(rest, `${path}[]`) : NEVER);
  }

  private object(schema: ZodSchema, path: string): TypeDescriptor {
    const { shape, catchall } = schema._zod.def;
    const fields = Object.entries(shape).map(([name, field]): PojoField => {
      const fieldPath = path + fieldStep(name);
      const type = this.of(field, fieldPath);
      const layers = layersOf(field);
      return this.field({
        name,
        type,
        aliases: this.aliasesIn(layers.map(metadataOf), fieldPath),
        default: defaultOf(field, layersOf(field)),
      });
    });
    const type = objectType(fields, catchall ? this.of(catchall, `${path}[]`) : NEVER);
    return this.checked(named(type, metadataOf(schema).id), path);
  }
}

function classCheckedBy({ _zod: { bag, parent } }: ZodSchema): Class | undefined {
  return bag.Class ?? (parent && classCheckedBy(parent));
}

/** The schemas of zod/mini have no method for it. */
function metadataOf(schema: ZodSchema): Metadata {
  const registry = Reflect.get(globalThis, '__zod_globalRegistry') as WeakMap<object, Metadata> | undefined;
  return schema.meta?.() ?? registry?.get(schema) ?? {};
}

/** The schema, and each schema inside it that stands for the same value. */
function layersOf(schema: ZodSchema): ZodSchema[] {
  const layers = new Set<ZodSchema>();
  const add = (layer: ZodSchema | undefined): unknown => '_zod' in Object(layer) && layers.add(layer!);
  add(schema);
  for (const { _zod } of layers) {
    const { type, innerType, in: input, out, left, right, options = [] } = _zod.def;
    for (const layer of [type === 'lazy' ? _zod.innerType : innerType, input, out, left, right, ...options])
      add(layer);
  }
  return [...layers];
}

function hasDefault(schema: ZodSchema): boolean {
  return layersOf(schema).some(({ _zod: { def } }) => def.type === 'default' || def.type === 'prefault');
}

function enumOf({ _zod: { def, values } }: ZodSchema): TypeDescriptor {
  const names = new Map(
    Object.entries(def.entries)
      .map(([name, value]) => [value, name] as const)
      .reverse(),
  );
  const members = Array.from(values, (value) => ({ name: names.get(value) ?? String(value), value }));
  return members.length === 0 ? NEVER : { kind: 'enum', members, isJsonValue: true };
}
