// Chooses the JSON form of each type, and builds the functions that `JsonConverter` offers.
import {
  hiddenStateOf,
  lower,
  type OpaqueType,
  type PojoType,
  type SumNode,
  resolve,
  type ResolvedType,
  type SerializerContext,
  type TypeDescriptor,
  typeName,
} from '../../model/index.js';
import { compileReader } from './compile-reader.js';
import { compileWriter } from './compile-writer.js';
import type { JsonForm, JsonForms, JsonOptions } from './form.js';
import { bytesForm, genericForm } from './generic-form.js';
import type { JsonSchema, SchemaDefiner } from './json-schema.js';
import { ObjectKeys } from './keys.js';
import { Matcher, type Strictness } from './matcher.js';
import { parserFor } from './source.js';
import { UnionMembers } from './union-members.js';

/** The JSON of an opaque type, which its own format supplies. Without one, a value is its bytes in base64. */
export interface OpaqueJson<Type extends OpaqueType = OpaqueType> {
  form(type: Type, forms: JsonForms): JsonForm;
  /** A described type whose JSON looks the same. A reader uses it to tell the members of a union apart. */
  describedAs?(type: Type): TypeDescriptor;
  /** By default, that of `describedAs`. */
  schema?(type: Type, define: SchemaDefiner): JsonSchema;
}

export type OpaqueJsonByKind = { readonly [Type in OpaqueType as Type['kind']]?: OpaqueJson<Type> };

export interface JsonText<T> {
  parse(this: void, text: string): T;
  /** One line. */
  stringify(this: void, value: T): string;
}

export class Forms implements JsonForms {
  private readonly forms = new Map<ResolvedType, JsonForm>();
  readonly keysOf = memoized((type: PojoType) => new ObjectKeys(type, this.options));
  readonly membersOf = memoized((union: SumNode): UnionMembers => new UnionMembers(union, this));
  readonly matcher = memoized((strictness: Strictness): Matcher => new Matcher(this, strictness));

  constructor(
    readonly context: SerializerContext,
    readonly options: JsonOptions,
    private readonly opaques: OpaqueJsonByKind,
  ) {}

  textOf<T>(type: TypeDescriptor): JsonText<T> {
    const form = this.of(type);
    const parse = parserFor(typeName(type), (json, hasSource) => form.read(json, 0, hasSource) as T);
    const parseChecked = (text: string): T => {
      const value = parse(text);
      form.checkText?.(text);
      return value;
    };
    return { parse: form.checkText ? parseChecked : parse, stringify: (value) => form.write(value, 0) };
  }

  of(descriptor: TypeDescriptor): JsonForm {
    const type = resolve(descriptor);
    let form = this.forms.get(type);
    if (form === undefined) this.forms.set(type, (form = this.create(type)));
    return form;
  }

  nodeOf(type: TypeDescriptor): ReturnType<JsonForms['nodeOf']> {
    const node = lower(this.carrierOf(resolve(type)));
    if (node.kind === 'mapped') return this.nodeOf(node.base.type);
    const described = node.kind === 'opaque' && this.opaqueJsonOf(node.type)?.describedAs?.(node.type);
    return described ? this.nodeOf(described) : node;
  }

  opaqueJsonOf(type: OpaqueType): OpaqueJson | undefined {
    return this.opaques[type.kind];
  }

  /** A registered serializer may carry a class that its fields alone would not rebuild. */
  private carrierOf(type: ResolvedType): ResolvedType {
    if (type.kind !== 'pojo') return type;
    const choice = this.context.choose(type);
    const isOpaque = choice.family === 'custom' && type.class && hiddenStateOf(type.class);
    return isOpaque ? { kind: 'custom', serializer: choice.serializer } : type;
  }

  private create(type: ResolvedType): JsonForm {
    if (type.kind === 'generic') return genericForm(type, this.context, this.options);
    const node = lower(this.carrierOf(type));
    if (node.kind === 'opaque')
      return this.opaqueJsonOf(node.type)?.form(node.type, this) ?? bytesForm(this.context.coderFor(type));
    // Each function is compiled on its first call, so that types can refer to each other.
    const form: JsonForm = {
      write: (value, depth) => (form.write = compileWriter(node, this))(value, depth),
      read: (json, depth, hasSource) => (form.read = compileReader(node, this))(json, depth, hasSource),
    };
    return form;
  }
}

function memoized<Key, Value>(create: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => values.get(key) ?? values.set(key, create(key)).get(key)!;
}
