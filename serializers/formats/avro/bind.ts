// Checks a given schema, resolves its names, and says which JavaScript values stand for each of its parts.
import {
  type Class,
  type Coder,
  fieldStep,
  isIntegerBetween,
  once,
  SerializationError,
} from '../../core/index.js';
import {
  type AvroType,
  type Choice,
  type ClassCatalog,
  coderCache,
  enumOfNames,
  type Formats,
  type ListType,
  lower,
  type MapNode,
  type MapType,
  type PojoField,
  type PojoType,
  type ResolvedType,
  SCALARS,
  type SequenceNode,
  type SerializerContext,
  type Subclasses,
  type TypeDescriptor,
  typeName,
} from '../../model/index.js';
import { flinkFormat } from '../flink/index.js';
import { bindUnion, type Bound, NO_VALUES } from './bind-union.js';
import { defaultValue } from './defaults.js';
import { describedScalar } from './derived-scalars.js';
import { descriptionIn } from './description.js';
import { fixedBytes, PRIMITIVES, SAFE_LONG, withLogicalType } from './logical-types.js';
import { isPrimitiveName, lookUp, namespaceOf, qualified, unqualified } from './names.js';
import type { Definition } from './schema-json.js';
import {
  type Binding,
  branchName,
  entryRecord,
  type Named,
  type Primitive,
  productRecord,
  type RecordSchema,
  type ScalarSchema,
} from './schema.js';

const SUBCLASS_REMEDY =
  'Give the subclass a record of its own in the schema, and name it in the classes option.';

const LONGS: Record<AvroType['longs'], ScalarSchema> = {
  bigint: {
    ...PRIMITIVES.long,
    expectation: {
      ...SCALARS.INT64.expectation,
      remedy: "For numbers, give Types.AVRO the option longs: 'number'.",
    },
  },
  number: {
    ...SAFE_LONG,
    expectation: {
      ...SCALARS.LONG.expectation,
      remedy: "For bigints, leave out the option longs: 'number'.",
    },
  },
};

/** Other writers put any name into a file, while a user's own schema is held to Java's rules. */
const NAME_RULES = { 'any name': /^/, 'valid names': /^(?!\d)[\w$\x80-\uffff]+$/ };
type NameRule = keyof typeof NAME_RULES;

export interface GivenBinding extends Binding {
  /** Describes the values. */
  readonly type: TypeDescriptor;
  readonly records: ReadonlyMap<RecordSchema, PojoType>;
}

const bindings = new WeakMap<AvroType, GivenBinding>();

/** Throws a plain Error that says what is wrong with the schema. */
export function bindSchema(type: AvroType, rule: NameRule = 'any name'): GivenBinding {
  let binding = bindings.get(type);
  if (binding === undefined) {
    const binder = new Binder(type, NAME_RULES[rule]);
    const { records, context } = binder;
    binding = { ...binder.bind(type.schema, ''), records, context, name: typeName(type), given: type.schema };
    Object.assign(binding.schema, { description: descriptionIn(type.schema) });
    bindings.set(type, binding);
  }
  return binding;
}

class Binder {
  readonly records = new Map<RecordSchema, PojoType>();
  readonly context = new SchemaContext();
  private readonly defined = new Map<string, Bound>();

  constructor(
    private readonly options: AvroType,
    private readonly validName: RegExp,
  ) {}

  /** `fieldDefault` is that of the field whose type this is. */
  bind(json: unknown, namespace: string, fieldDefault?: unknown): Bound {
    if (Array.isArray(json)) return union(json.map((branch) => this.bind(branch, namespace, fieldDefault)));
    const definition = (typeof json === 'string' ? { type: json } : (json ?? {})) as Definition;
    const { type, 'drey.type': described } = definition;
    if (type === undefined) throw new Error('a type is missing');
    if (typeof type !== 'string') return this.bind(type, namespace, fieldDefault);
    if (type === 'null') {
      return {
        schema: { kind: 'null', absent: 'null', described },
        type: { kind: 'nullable', absent: 'null', inner: NO_VALUES },
      };
    }
    if (isPrimitiveName(type)) {
      const primitive = type === 'long' ? LONGS[this.options.longs] : PRIMITIVES[type as Primitive];
      const schema =
        describedScalar(described, primitive.kind) ??
        withLogicalType({ ...primitive, snapshot: definition['drey.snapshot'] }, definition, fieldDefault);
      return { schema, type: schema.type };
    }
    const bound =
      (definition === json && this.complex(definition, namespace)) || lookUp(type, namespace, this.defined);
    if (bound === undefined) throw new Error(`undefined type name: ${type}`);
    return bound;
  }

  private complex(definition: Definition, namespace: string): Bound | undefined {
    const described = definition['drey.type'];
    switch (definition.type) {
      case 'array': {
        const items = this.bind(definition.items, namespace);
        const type: ListType = { kind: 'list', layout: 'LIST', element: items.type };
        return {
          schema: { kind: 'array', node: lower(type) as SequenceNode, items: items.schema, described },
          type,
        };
      }
      case 'map': {
        const values = this.bind(definition.values, namespace);
        const type: MapType = { kind: 'map', layout: 'MAP', key: PRIMITIVES.string.type, value: values.type };
        const key = describedScalar(described && 'STRING', 'string') ?? PRIMITIVES.string;
        return {
          schema: {
            kind: 'map',
            node: lower(type) as MapNode,
            items: entryRecord('Entry', key, values.schema),
            described,
          },
          type,
        };
      }
      case 'enum':
        return this.define(this.enumeration(definition, this.namesOf(definition, namespace)));
      case 'fixed':
        return this.define(fixed(definition, this.namesOf(definition, namespace)));
      case 'record':
      case 'error':
        return this.record(definition, this.namesOf(definition, namespace));
      default:
        return undefined;
    }
  }

  private define(bound: Bound): Bound {
    this.defined.set(branchName(bound.schema), bound);
    return bound;
  }

  private namesOf(definition: Definition, enclosing: string): Named {
    if (typeof definition.name !== 'string') throw new Error('a name is missing');
    const name = qualified(definition.name, definition.namespace ?? enclosing);
    if (!name.split('.').every((part) => this.validName.test(part)) || isPrimitiveName(name))
      throw new Error(`invalid name: ${name}`);
    if (this.defined.has(name)) throw new Error(`duplicate type name: ${name}`);
    return { name, aliases: aliasesOf(definition) };
  }

  private distinctNames(
    names: readonly unknown[] | undefined,
    noun: string,
    owner: Named,
  ): readonly string[] {
    if (!Array.isArray(names)) throw new Error(`${owner.name} has no list of ${noun}s`);
    for (const name of names)
      if (typeof name !== 'string' || !this.validName.test(name))
        throw new Error(`invalid ${noun} name: ${name}`);
    refuseRepeated(names as string[], noun);
    return names as string[];
  }

  private enumeration(definition: Definition, named: Named): Bound {
    const symbols = this.distinctNames(definition.symbols, 'symbol', named);
    const fallback = definition.default ?? undefined;
    if (fallback !== undefined && !symbols.includes(fallback))
      throw new Error(`the default of ${named.name} is none of its symbols`);
    const type = enumOfNames(symbols);
    return { schema: { kind: 'enum', ...named, type, symbols, fallback }, type };
  }

  private record(definition: Definition, named: Named): Bound {
    const definitions = definition.fields;
    const fieldNames = this.distinctNames(
      definitions?.map?.((field) => field?.name),
      'field',
      named,
    );
    const fields: PojoField[] = [];
    const target = this.classOf(definition, named.name);
    const name = target?.name ?? unqualified(named.name);
    const type: PojoType = { kind: 'pojo', name, class: target, aliases: [], transients: [], fields };
    const { 'drey.snapshot': snapshot, 'drey.type': described } = definition;
    const schema = { ...productRecord(type, named, SUBCLASS_REMEDY), snapshot, described };
    const record = target ?? fieldNames;
    this.records.set(schema, type);
    this.define({ schema, record, type: { kind: 'lazy', target: () => ({ descriptor: type }) } });

    for (const field of definitions!) {
      const { name, default: defaultJson, order = 'ignore' } = field;
      if (!/^(ascending|descending|ignore)$/i.test(order)) throw new Error(`invalid order: ${order}`);
      const bound = this.bind(field.type, namespaceOf(named.name), defaultJson);
      // Lazy, as a default may hold a record that is not complete yet.
      const byDefault = once(() => defaultValue(defaultJson, { ...bound, name, context: this.context }));
      const aliases = aliasesOf(field);
      const declared: PojoField = {
        name,
        type: bound.type,
        aliases,
        get default() {
          return byDefault();
        },
      };
      fields.push(declared);
      schema.fields.push({
        name,
        aliases,
        step: fieldStep(name),
        schema: bound.schema,
        declared,
        defaultJson,
      });
    }
    return { schema, record, type };
  }

  private classOf(definition: Definition, name: string): Class | undefined {
    const { schema, class: root, classes = {} } = this.options;
    if (root && (definition === schema || definition === (schema as Definition).type)) return root;
    const key = [name, unqualified(name)].find((candidate) => Object.hasOwn(classes, candidate));
    return key === undefined ? undefined : classes[key];
  }
}

function union(branches: readonly Bound[]): Bound {
  if (branches.some(({ schema }) => schema.kind === 'union'))
    throw new Error('a union is directly in a union');
  refuseRepeated(
    branches.map(({ schema }) => branchName(schema)),
    'union branch',
  );
  return bindUnion(branches);
}

function fixed(definition: Definition, named: Named): Bound {
  const size = definition.size!;
  if (!isIntegerBetween(size, 0, 2 ** 31 - 1)) throw new Error(`invalid size of ${named.name}`);
  const bytes = { ...PRIMITIVES.bytes, fixed: { ...named, size }, conversion: fixedBytes(size) };
  const schema = withLogicalType(bytes, definition);
  return { schema, type: schema.type };
}

function aliasesOf({ aliases }: Pick<Definition, 'aliases'>): readonly string[] {
  return Array.isArray(aliases) ? aliases.map(String) : [];
}

function refuseRepeated(names: readonly string[], noun: string): void {
  const seen = new Set<string>();
  const repeated = names.find((name) => seen.size === seen.add(name).size);
  if (repeated !== undefined) throw new Error(`duplicate ${noun} name: ${JSON.stringify(repeated)}`);
}

/** A schema alone says how its values are carried: no flag or registration reaches inside it. */
class SchemaContext implements SerializerContext {
  readonly formats: Formats = { flink: flinkFormat };
  readonly coderFor: (type: ResolvedType) => Coder = coderCache(this);
  readonly classes: ClassCatalog = {
    tagged: [],
    known: [],
    registered: [],
    namesOf: (target) => [target.name],
    serializerFor: () => undefined,
    isInUse: () => false,
    pojoFor: () => undefined,
  };

  choose(): Choice {
    return { family: 'flink', kind: 'avro', reason: 'it is part of an Avro schema' };
  }

  subclassesOf(type: PojoType): Subclasses {
    return {
      tagged: [],
      known: () => [],
      describe(subclass) {
        throw new SerializationError({
          expected: `an instance of ${type.name} itself`,
          received: `an instance of ${subclass.name}`,
          remedy: SUBCLASS_REMEDY,
        });
      },
    };
  }
}
