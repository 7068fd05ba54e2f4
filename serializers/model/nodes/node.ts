// A descriptor is lowered to a node. A node generates the code that checks a value, takes it apart and builds it. A
// format only says how each kind of node is encoded.
import { type Code, type Expectation, js, type Path, type Scope } from '../../core/index.js';
import type {
  BasicType,
  EitherType,
  EnumType,
  ListType,
  LiteralType,
  MapType,
  NullableType,
  OpaqueType,
  PojoField,
  PojoType,
  ResolvedType,
  RowType,
  SetType,
  TupleType,
  TypedArrayType,
  TypeDescriptor,
  UnionType,
} from '../descriptor.js';
import type { Emitter } from '../emitters/emitter.js';
import type { Scalar, Test } from '../scalars/scalar.js';

/** A type inside another. */
export interface Part {
  /** As it was declared: a lazy one may lead back to its holder, so its code cannot be inlined. */
  readonly type: TypeDescriptor;
  readonly node: Node;
}

/** Statements, and then a variable that they declare. */
export interface Result {
  readonly code: Code;
  readonly result: Code;
}

/** A node whose values can be recognised without looking at their parts. */
interface Recognisable {
  readonly category: Scalar['category'];
  readonly expectation: Expectation;
  readonly test: Test;
}

/** A basic type, an enum or a literal. */
export interface ScalarNode extends Scalar {
  readonly kind: 'scalar';
  readonly type: BasicType | EnumType | LiteralType;
  /** Every value of an enum or a literal, in order. */
  readonly values?: readonly unknown[];
  /** A simpler type, for a format that does not support this basic type. Primitives have none. */
  readonly simplified?: MappedNode;
}

export interface OptionNode {
  readonly kind: 'option';
  readonly type: NullableType;
  readonly inner: Part;
  /** `null` or `undefined`. */
  readonly absent: Code;
}

/** The contents of a collection. */
export interface Items<Item> {
  /** Declares `count`. */
  readonly code: Code;
  readonly count: Code;
  forEach(this: void, use: (item: Item) => Code): Code;
}

/** A variable, and where its value stands. */
export interface Located {
  readonly value: Code;
  readonly path: Path;
}

export interface SequenceNode extends Recognisable {
  readonly kind: 'sequence';
  readonly type: ListType | SetType | TypedArrayType;
  readonly element: Part;
  /** A statement that refuses any other value, without looking at its items. */
  check(value: Code, path: Path, emit: Emitter): Code;
  items(value: Code, path: Path, scope: Scope): Items<Located>;
  /**
   * An expression for an empty collection. A typed array is allocated with `count` elements, so check the count first.
   */
  create(count: Code, scope: Scope): Code;
  add(target: Code, index: Code, item: Code): Code;
  /** An expression that makes the collection from an array, which it may keep. */
  fromArray(array: Code, scope: Scope): Code;
  /** For a set: how many items it kept, which is too few if two were equal. */
  readonly distinctCount?: (target: Code) => Code;
}

/** A `Map`, or a plain object that is used as one. */
export interface MapNode extends Recognisable {
  readonly kind: 'map';
  readonly type: MapType;
  readonly key: Part;
  readonly value: Part;
  /** A statement that refuses any other value, without looking at its items. */
  check(value: Code, path: Path, emit: Emitter): Code;
  items(value: Code, path: Path, scope: Scope): Items<{ readonly key: Located; readonly item: Located }>;
  /** An expression for an empty map. */
  readonly empty: Code;
  add(target: Code, key: Code, item: Code, scope: Scope): Code;
  distinctCount(this: void, target: Code): Code;
}

export interface Field extends Part {
  /** A tuple's are `f0`, `f1`, …, and a row has `kind` before those. */
  readonly name: string;
  /** Its step in a path. */
  readonly step: string;
  /** For a POJO's field: its aliases and default. */
  readonly declared?: PojoField;
  /** Set for the last field of an open object or tuple: a record of its other properties, or a list of its other elements. */
  readonly isRest?: true;
  /** An expression for the field of a value that passed `test`. */
  get(value: Code, scope: Scope): Code;
}

export interface ProductUse {
  /** Given a variable for each field. */
  readonly fields: (variables: readonly Code[]) => Code;
  /** For a POJO's value that has another prototype, and so may be of a subclass. By default it is refused. */
  readonly otherClass?: Code;
}

/** A POJO, a tuple or a row. */
export interface ProductNode extends Recognisable {
  readonly kind: 'product';
  readonly type: PojoType | TupleType | RowType;
  readonly fields: readonly Field[];
  /** Checks the value, and that it has no other fields. */
  open(value: Code, path: Path, emit: Emitter, use: ProductUse): Code;
  /** Declares `target` from a variable for each field. */
  build(values: readonly Code[], target: Code, scope: Scope): Code;
}

export interface Member extends Part {
  /** For a side of an `EITHER`, the key under which its value stands. */
  readonly key?: string;
  /** Its step in a path. */
  readonly step: string;
  /** An expression for the member's own value. */
  open(value: Code): Code;
  /** An expression for the sum that holds it. */
  build(item: Code): Code;
}

/** A union, or an `EITHER`. */
export interface SumNode {
  readonly kind: 'sum';
  readonly type: UnionType | EitherType;
  readonly members: readonly Member[];
  /** Runs `use` for the member that holds the value, or else for the closest, whose own checks name the fault. */
  choose(value: Code, path: Path, emit: Emitter, use: (index: number) => Code): Code;
}

/** A type that every format encodes as another type, its base. */
export interface MappedNode {
  readonly kind: 'mapped';
  readonly type: ResolvedType;
  readonly base: Part;
  /** Checks the value, and gives the base's value for it. */
  open(value: Code, path: Path, emit: Emitter): Result;
  /** Declares `target` from the variable `base`. */
  build(base: Code, target: Code, path: Path, emit: Emitter): Code;
}

/** A type that only its own coder knows: `context.coderFor(type)`. */
export interface OpaqueNode {
  readonly kind: 'opaque';
  readonly type: OpaqueType;
}

export type Node =
  ScalarNode | OptionNode | SequenceNode | MapNode | ProductNode | SumNode | MappedNode | OpaqueNode;

/** A statement that refuses a value which the node does not recognise. */
export function check(node: Recognisable, value: Code, path: Path, emit: Emitter): Code {
  return emit.require(node.test(value, emit), value, node.expectation, path);
}

export function isAbsent(node: OptionNode, value: Code): Code {
  return js`${value} === ${node.absent}`;
}

/** The nodes directly inside a node. */
export function childPartsOf(node: Node): readonly Part[] {
  switch (node.kind) {
    case 'option':
      return [node.inner];
    case 'sequence':
      return [node.element];
    case 'map':
      return [node.key, node.value];
    case 'product':
      return node.fields;
    case 'sum':
      return node.members;
    case 'mapped':
      return [node.base];
    default:
      return [];
  }
}

/** The first node below any mapped nodes. */
export function unmapped(node: Node): Exclude<Node, MappedNode> {
  return node.kind === 'mapped' ? unmapped(node.base.node) : node;
}

/** Makes the part for a type, with more members. */
export type PartMaker = <More extends object = object>(type: TypeDescriptor, more?: More) => Part & More;
