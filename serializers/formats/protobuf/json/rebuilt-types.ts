// protobufjs's ProtoJSON accepts only types from its own copy of the library, so any other type is rebuilt with that
// copy.
import type * as ProtoJson from 'protobufjs/ext/protojson.js';
import type * as Protobuf from 'protobufjs/light.js';
import { lazyLibrary, SerializationError } from '../../../core/index.js';
import { isReflectedType } from '../reflected-schema.js';
import type { FieldSchema, MessageSchema, Values } from '../schema.js';
import { snakeCase } from './field-by-field.js';

const protobuf = lazyLibrary<typeof Protobuf>('protobufjs/light.js');
export const protojson = lazyLibrary<typeof ProtoJson>('protobufjs/ext/protojson.js');

const KEPT_CASE = {
  expected: 'a google.protobuf.Value with the field nullValue',
  received: 'one with null_value',
  remedy: 'Import google/protobuf/struct.proto, which protobufjs supplies, or parse it without keepCase.',
};

const rebuiltRoots = new WeakMap<object, Protobuf.Root>();

export function jsonTypeOf(messageType: object, schema: MessageSchema): Protobuf.Type {
  const { Root, Type } = protobuf();
  if (!isReflectedType(messageType)) return new GeneratedTypeReflector().of(schema);
  const { root, fullName } = messageType;
  // ProtoJSON would write null for every value under the names that `keepCase` gives a copy of struct.proto.
  if ((root.lookup('.google.protobuf.Value') as Protobuf.Type | null)?.fields.null_value)
    throw new SerializationError(KEPT_CASE, messageType.name);
  if (messageType instanceof Type) return messageType;
  if (!rebuiltRoots.get(root)?.lookup(fullName))
    rebuiltRoots.set(root, Root.fromJSON(root.toJSON()).resolveAll() as Protobuf.Root);
  return (rebuiltRoots.get(root) as Protobuf.Root).lookupType(fullName);
}

/** A message without fields. */
export function emptyType(): Protobuf.Type {
  return protobuf()
    .Root.fromJSON({ nested: { Empty: { fields: {} } } })
    .lookupType('Empty');
}

/** Generated code has no `json_name`, so each field has the name in JSON that it has there. */
class GeneratedTypeReflector {
  private readonly root = new (protobuf().Root)();
  private readonly types = new Map<MessageSchema, Protobuf.Type>();
  private count = 0;

  of(schema: MessageSchema): Protobuf.Type {
    const type = this.message(schema);
    this.root.resolveAll();
    return type;
  }

  private message(schema: MessageSchema): Protobuf.Type {
    const { Field, MapField, OneOf, Type } = protobuf();
    let type = this.types.get(schema);
    if (type !== undefined) return type;
    const path = (schema.fullName ?? `part${this.count++}.${schema.name}`).split('.');
    const [packageName, name] = [path.slice(0, -1).join('.'), path[path.length - 1]];
    type = Type.fromJSON(name, { fields: {}, edition: '2023' });
    this.types.set(schema, type);
    (packageName === '' ? this.root : this.root.define(packageName)).add(type);
    for (const field of schema.fields)
      type.add((field.keys ? MapField : Field).fromJSON(field.name, this.field(field)));
    for (const [index, oneof] of [...new Set(schema.fields.map((field) => field.oneof))].entries()) {
      const members = schema.fields.filter((field) => field.oneof === oneof).map((field) => field.name);
      if (oneof !== undefined) type.add(new OneOf(`oneof ${index}`, members));
    }
    return type;
  }

  private field({
    name,
    number,
    label,
    values,
    keys,
  }: FieldSchema): Protobuf.IMapField & Pick<Protobuf.Field, 'protoName' | 'jsonName'> {
    return {
      id: number,
      type: this.typeName(values),
      keyType: keys?.name as string,
      rule: label === 'repeated' ? label : undefined,
      protoName: snakeCase(name),
      jsonName: protobuf().util.jsonName(snakeCase(name)),
      options: label === 'implicit' ? { features: { field_presence: 'IMPLICIT' } } : undefined,
    };
  }

  private typeName(values: Values): string {
    if (values.kind === 'message') return this.message(values.message).fullName;
    if (values.members === undefined) return values.name;
    const isNull = Object.keys(values.members).join() === 'NULL_VALUE';
    const parent = this.root.define(isNull ? 'google.protobuf' : `enum${this.count++}`);
    const name = isNull ? 'NullValue' : 'Enum';
    if (!parent.get(name)) parent.add(protobuf().Enum.fromJSON(name, { values: values.members }));
    return `${parent.fullName}.${name}`;
  }
}
