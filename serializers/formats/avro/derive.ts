// The Avro schema of a described type. Migration derives it again from a snapshot, so the bytes must not depend on
// what a snapshot lacks: classes, defaults, and where LAZY stands. Names and boxes take no bytes.
import { js } from '../../core/index.js';
import { convertingType, migrating } from '../../evolution/index.js';
import {
  check,
  isAbsent,
  literalOf,
  type LiteralType,
  lower,
  type MapNode,
  type MappedNode,
  type Member,
  type Node,
  childPartsOf,
  type PojoType,
  type ProductNode,
  prototypeOf,
  type ResolvedType,
  revisionOf,
  type ScalarNode,
  type SequenceNode,
  type SerializerContext,
  storedNamesOf,
  type SumNode,
  typeName,
} from '../../model/index.js';
import { basicSchema, BYTE_ARRAY } from './derived-scalars.js';
import { escapeName, fullNameOf, NameTable } from './names.js';
import {
  type Binding,
  branchName,
  entryRecord,
  type FieldSchema,
  fieldSchema,
  type Named,
  productRecord,
  type RecordSchema,
  type Schema,
  type UnionSchema,
  withBuilds,
} from './schema.js';

const SUBCLASS_REMEDY = 'An Avro schema lists every class: register the subclass with registerPojoType.';

/** With `'earliest'`, the schema is that of the types before every `migratedFrom`, and reading runs the migrations. */
export function deriveBinding(
  root: ResolvedType,
  context: SerializerContext,
  version: 'today' | 'earliest' = 'today',
): Binding {
  const derivation = new Derivation(context, version === 'earliest');
  const schema = derivation.schemaOf(lower(root));
  return { schema, name: typeName(root), context, root, types: derivation.types };
}

class Derivation {
  readonly types = new Map<Schema, ResolvedType>();
  private readonly names = new NameTable();
  /** The named schemas, which are defined once and may be met again while their fields are derived. */
  private readonly named = new Map<Node, Schema>();

  constructor(
    private readonly context: SerializerContext,
    private readonly isEarliest: boolean,
  ) {}

  schemaOf(node: Node): Schema {
    const loose = this.looseSchemaOf(node, false);
    const schema = loose.kind === 'union' ? this.withDistinctBranches(loose) : loose;
    this.types.set(schema, node.type);
    return schema;
  }

  /** A union that this returns may repeat a kind of branch, as it may yet become part of a larger one. */
  private looseSchemaOf(node: Node, isInUnion: boolean): Schema {
    const type: ResolvedType = node.type;
    const hasSubclasses = type.kind === 'pojo' && this.context.subclassesOf(type).tagged.length > 0;
    if (this.isEarliest && revisionOf(type) > 0 && !hasSubclasses) return this.earlier(type, isInUnion);
    if (node.kind === 'opaque' || this.isOpaque(node.type)) return { kind: 'opaque', type: node.type };
    switch (node.kind) {
      case 'scalar':
        if (node.type.kind === 'basic') return basicSchema(node.type.name);
        return node.type.kind === 'literal' ? this.literal(node, node.type) : this.enumeration(node, 'Enum');
      case 'mapped':
        return mapped(node, this.looseSchemaOf(node.base.node, isInUnion));
      case 'option': {
        const { absent } = node.type;
        return flatUnion(
          [{ kind: 'null', absent, described: absent }, this.looseSchemaOf(node.inner.node, isInUnion)],
          (value, _path, _emit, use) => js`if (${isAbsent(node, value)}) { ${use(0)} } else { ${use(1)} }`,
        );
      }
      case 'sum':
        if (node.members[0]?.key) return this.keyedSum(node);
        // Flattened, a member that is added to the inner union would renumber the outer one's.
        if (isInUnion) return this.boxed(node, () => this.schemaOf(node));
        return flatUnion(
          node.members.map((member) => this.looseSchemaOf(member.node, true)),
          node.choose.bind(node),
        );
      case 'product':
        return node.type.kind === 'pojo' ? this.pojoOrSubclass(node.type) : this.product(node);
      default:
        // Only a record can refer to itself.
        return containsItself(node) ? this.boxed(node, () => this.collection(node)) : this.collection(node);
    }
  }

  private earlier(type: ResolvedType, isInUnion: boolean): Schema {
    const step = { stored: type.migration!.earlier, convert: migrating(type, this.context) };
    return this.looseSchemaOf(lower(convertingType(step)), isInUnion);
  }

  private isOpaque(type: ResolvedType): boolean {
    return !['flink', 'avro'].includes(this.context.choose(type).family);
  }

  private enumeration(node: ScalarNode, name: string): Schema {
    const type = node.type as Extract<ResolvedType, { kind: 'enum' }>;
    const symbols = type.members.map((member) => escapeName(member.name));
    return this.define(node, () => ({
      kind: 'enum',
      name: this.names.claim(name),
      aliases: [],
      type,
      symbols,
      fallback: type.otherwise,
    }));
  }

  /** A record without fields, whose name says the value. */
  private literal(node: ScalarNode, literal: LiteralType): Schema {
    const { value } = literal;
    if (value === null) return { kind: 'null', absent: 'null', described: 'null' };
    const name = `Literal_${typeof value === 'string' ? '' : `${typeof value}_`}${value}`.replaceAll(
      '.',
      '_dot_',
    );
    return this.define(node, () => ({
      ...this.box(name),
      literal,
      open: (item, path, emit) => check(node, item, path, emit),
      build: (_fields, target, emit) => js`const ${target} = ${literalOf(value, emit)};`,
    }));
  }

  private collection(node: SequenceNode | MapNode): Schema {
    const { type } = node;
    if (type.kind === 'typedArray' && type.element === 'BYTE') return BYTE_ARRAY;
    if (node.kind === 'sequence')
      return { kind: 'array', node, described: type.kind, items: this.schemaOf(node.element.node) };
    const key = this.schemaOf(node.key.node);
    const isAvroMap = key.kind === 'string';
    const items = entryRecord(
      isAvroMap ? 'Entry' : this.names.claim('Entry'),
      key,
      this.schemaOf(node.value.node),
    );
    return {
      kind: isAvroMap ? 'map' : 'array',
      node,
      described: node.type.layout === 'RECORD' ? 'plain map' : 'map',
      items,
    };
  }

  private product(node: ProductNode): Schema {
    const { type } = node;
    const kind = capitalised(type.kind);
    const named = (): Named =>
      type.kind === 'pojo'
        ? this.namesOf(type)
        : { name: this.names.claim(kind + type.elements.length), aliases: [] };
    return this.define(
      node,
      () => productRecord(type, named(), SUBCLASS_REMEDY),
      () =>
        node.fields.map(({ name, step, declared, isRest, node: part }) => ({
          name: escapeName(name),
          aliases: declared?.aliases.map((alias) => escapeName(alias)) ?? [],
          step,
          // An enum that the user did not declare is named after its place.
          schema:
            declared || isRest || /\d/.test(name)
              ? this.schemaOf(part)
              : this.enumeration(part as ScalarNode, kind + capitalised(name)),
          declared,
          isRest,
        })),
    );
  }

  /**
   * A class without a stable name, such as a minified class, has a hash in its stored name. The schema's name leaves
   * the hash out.
   */
  private namesOf(type: PojoType): Named & Pick<Schema, 'described'> {
    const storedNames = storedNamesOf(type, this.context);
    const isHashed = storedNames[0].includes('#') && storedNames[0] !== type.name;
    return {
      name: this.names.claim(type.javaClass ?? (isHashed ? type.name : storedNames[0])),
      aliases: type.aliases.map(fullNameOf),
      storedNames,
      described: isHashed && !type.javaClass ? storedNames[0] : undefined,
    };
  }

  private pojoOrSubclass(base: PojoType): Schema {
    const { tagged } = this.context.subclassesOf(base);
    const branches = [base, ...tagged].map((type): Schema => {
      if (this.isEarliest && type.migration) return this.earlier(type, true);
      return this.isOpaque(type) ? { kind: 'opaque', type } : this.product(lower(type) as ProductNode);
    });
    if (tagged.length === 0) return branches[0];
    const choose: UnionSchema['choose'] = (value, _path, emit, use) =>
      js`switch (${value} == null ? null : Object.getPrototypeOf(${value})) {
        ${tagged.map((type, tag) => js`case ${emit.constant(prototypeOf(type), 'prototype')}: { ${use(tag + 1)} break; }`)}
        default: { ${use(0)} }
      }`;
    return { kind: 'union', branches, choose };
  }

  /** Each member is a record whose one field has the member's key. */
  private keyedSum(node: SumNode): Schema {
    const known = this.named.get(node);
    if (known) return known;
    const branches = node.members.map((member) => this.box(capitalised(member.key!), member));
    this.named.set(node, { kind: 'union', branches, choose: node.choose.bind(node) });
    node.members.forEach((member, index) =>
      branches[index].fields.push(fieldSchema(member.key!, this.schemaOf(member.node))),
    );
    return this.named.get(node)!;
  }

  private define(node: Node, create: () => Schema, fields: () => FieldSchema[] = () => []): Schema {
    const known = this.named.get(node);
    if (known) return known;
    const schema = create();
    this.named.set(node, schema);
    for (const field of fields()) (schema as RecordSchema).fields.push(field);
    return schema;
  }

  /** Avro allows only one branch of each kind in a union, so a second branch of that kind is wrapped in a record. */
  private withDistinctBranches(union: UnionSchema): UnionSchema {
    const names = union.branches.map(branchName);
    const branches = union.branches.map((branch, index) =>
      names.indexOf(names[index]) === index
        ? branch
        : { ...this.box(`Other_${branch.kind}`), fields: [fieldSchema('value', branch, '')] },
    );
    return { ...union, branches };
  }

  private boxed(node: Node, content: () => Schema): Schema {
    return this.define(
      node,
      () => this.box(`Nested_${node.type.kind}`),
      () => [fieldSchema('value', content(), '')],
    );
  }

  /** A record of one field. By default, its value is the field's. */
  private box(name: string, member?: Member): RecordSchema {
    return {
      kind: 'record',
      name: this.names.claim(name),
      aliases: [],
      fields: [],
      open: (value, _path, _emit, use) => use([member?.open(value) ?? value]),
      build: ([item], target) => js`const ${target} = ${member?.build(item) ?? item};`,
    };
  }
}

/** A union may yet be flattened, so each of its branches builds the value. */
function mapped(node: MappedNode, base: Schema): Schema {
  const builds = [node.build.bind(node)];
  if (base.kind !== 'union') return { ...withBuilds(base, builds), opens: [node, ...(base.opens ?? [])] };
  return {
    kind: 'union',
    branches: base.branches.map((branch) => withBuilds(branch, builds)),
    choose(value, path, emit, use) {
      const { code, result } = node.open(value, path, emit);
      return js`${code} ${base.choose(result, path, emit, (index, content = result) => use(index, content))}`;
    },
  };
}

/** Avro's unions do not nest, so a member that is a union brings its own branches. `choose` picks the member. */
function flatUnion(members: readonly Schema[], choose: UnionSchema['choose']): UnionSchema {
  const branches = members.map((member) => (member.kind === 'union' ? member.branches : [member]));
  return {
    kind: 'union',
    branches: branches.flat(),
    choose: (value, path, emit, use) =>
      choose(value, path, emit, (index) => {
        const member = members[index];
        const first = branches.slice(0, index).flat().length;
        return member.kind === 'union'
          ? member.choose(value, path, emit, (inner, content) => use(first + inner, content))
          : use(first);
      }),
  };
}

/** Whether a collection holds its own type with no record on the way. */
function containsItself(collection: Node): boolean {
  const inside = (node: Node): Node[] =>
    node.kind === 'product' || (node.kind === 'sum' && node.members[0]?.key)
      ? []
      : childPartsOf(node).map((part) => part.node);
  const within = new Set(inside(collection));
  for (const node of within) for (const part of inside(node)) within.add(part);
  return within.has(collection);
}

function capitalised(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}
