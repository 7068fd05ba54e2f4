import {
  type Coder,
  DeserializationError,
  MAX_DEPTH,
  SerializationError,
  TOO_DEEP,
} from '../../core/index.js';
import {
  admits,
  type Node,
  type OptionNode,
  type Part,
  type PojoType,
  type SumNode,
  resolve,
  type SerializerContext,
  type TypeDescriptor,
  unmapped,
} from '../../model/index.js';
import type { EpochUnit } from './epoch.js';
import type { ObjectKeys } from './keys.js';
import type { Matcher, Strictness } from './matcher.js';
import type { UnionMembers } from './union-members.js';

/** One type's way to and from JSON. `depth` counts the recursive levels above the value. */
export interface JsonForm {
  write(value: unknown, depth: number): string;
  /** `json` is a tree from source.ts, and `hasSource` says whether it keeps the digits of numbers and the order of keys. */
  read(json: unknown, depth: number, hasSource: boolean): unknown;
  /** Called after a whole text has been read, to refuse faults that the parsed tree does not show. */
  checkText?(text: string): void;
}

export interface JsonOptions {
  readonly unknownKeys?: 'refuse' | 'ignore';
  readonly epochUnit?: EpochUnit;
  /** False for another program's JSON, in which no key is a tag. */
  readonly tags?: boolean;
  /** Set for JSON that a host will parse: bigints are strings, and a Map does not rely on the order of integer keys. */
  readonly isForHost?: boolean;
}

/** The forms of one type and all that it contains. */
export interface JsonForms {
  readonly context: SerializerContext;
  readonly options: JsonOptions;
  /** The same object on each call. */
  of(type: TypeDescriptor): JsonForm;
  /** The node that the type's JSON looks like. It is never a mapped one. */
  nodeOf(type: TypeDescriptor): Exclude<Node, { kind: 'mapped' }>;
  keysOf(type: PojoType): ObjectKeys;
  membersOf(union: SumNode): UnionMembers;
  matcher(strictness: Strictness): Matcher;
}

export function deeperInText(depth: number): number {
  if (depth >= MAX_DEPTH) throw new DeserializationError({ ...TOO_DEEP, remedy: 'Flatten the JSON.' });
  return depth + 1;
}

/** What is inside every level of `NULLABLE` and `OPTIONAL`. It is lazy if one of them is, as inlining ends there. */
export function presentPart({ inner }: OptionNode): Part {
  if (inner.node.kind !== 'option') return inner;
  const { type, node } = presentPart(inner.node);
  return { node, type: inner.type.kind === 'lazy' ? { kind: 'lazy', target: { descriptor: type } } : type };
}

/** Whether the text `null` stands for null. If not, it is free to stand for undefined. */
export function holdsNull(type: TypeDescriptor, forms: JsonForms): boolean {
  const node = forms.nodeOf(type);
  if (node.kind === 'option') return admits(node.type, 'null') || holdsNull(presentPart(node).type, forms);
  if (node.type.kind === 'union') return node.type.members.some((member) => holdsNull(member, forms));
  return node.type.kind === 'generic' || (node.type.kind === 'literal' && node.type.value === null);
}

/** Whether the type's JSON Schema admits null, and more, which the type lacks. Then null must not be read as undefined. */
export function mayBeAnyJson(descriptor: TypeDescriptor): boolean {
  const type = resolve(descriptor);
  if (type.kind === 'nullable') return mayBeAnyJson(type.inner);
  return type.kind === 'union'
    ? type.members.some(mayBeAnyJson)
    : 'isUntyped' in type && type.isUntyped === true;
}

/** A map whose keys are strings is an object. */
export function isTextKey(key: Part): boolean {
  const node = unmapped(key.node);
  if (node.kind !== 'scalar') return false;
  return node.category === 'string' || (node.type.kind === 'enum' && !node.type.isJsonValue);
}

/** For an opaque type that is spelled by another form. Its coder checks each value, and gives it its usual form. */
export function checkedBy(coder: Coder, form: JsonForm): JsonForm {
  return {
    write: (value, depth) => form.write(coder.copy(value, depth), depth),
    read(json, depth, hasSource) {
      try {
        return coder.copy(form.read(json, depth, hasSource), depth);
      } catch (error) {
        throw error instanceof SerializationError ? error.as(DeserializationError) : error;
      }
    },
  };
}
