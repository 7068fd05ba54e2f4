// The schema of a protobufjs Type, which may come from another copy of the library.
import type * as Protobuf from 'protobufjs';
import type { Class } from '../../core/index.js';
import type { ScalarName } from './scalar-types.js';
import {
  type FieldSchema,
  hideDefaults,
  isPackable,
  type Label,
  type MessageSchema,
  scalarValues,
  type Values,
} from './schema.js';

const schemas = new WeakMap<Protobuf.Type, MessageSchema>();

export function isReflectedType(value: unknown): value is Protobuf.Type {
  return typeof value === 'object' && value !== null && 'fieldsArray' in value && 'ctor' in value;
}

/**
 * protobufjs wraps each `optional` field of proto3 in a oneof, also an extension, which is no field of the type or the
 * package that declares it. Such a oneof looks like a message, and protobufjs cannot read its own JSON of it.
 */
export function dropExtensionOneofs(namespace: Protobuf.NamespaceBase): void {
  for (const member of [...namespace.nestedArray]) {
    if ('nestedArray' in member) dropExtensionOneofs(member as Protobuf.Namespace);
    const oneof = 'extend' in member ? (member as Protobuf.Field).partOf : null;
    if (oneof) namespace.remove(oneof.remove(member as Protobuf.Field));
  }
}

const tidiedRoots = new WeakSet<Protobuf.Root>();

export function reflectedSchema(type: Protobuf.Type): MessageSchema {
  let schema = schemas.get(type);
  if (schema === undefined) {
    if (!tidiedRoots.has(type.root)) dropExtensionOneofs(type.root);
    tidiedRoots.add(type.root.resolveAll() as Protobuf.Root);
    schemas.set(
      type,
      (schema = {
        name: type.name,
        fullName: type.fullName.slice(1),
        class: type.ctor as unknown as Class,
        fields: [],
      }),
    );
    schema.fields.push(...type.fieldsArray.map(fieldSchema));
    hideDefaults(schema);
  }
  return schema;
}

function fieldSchema(field: Protobuf.Field): FieldSchema {
  const values = valuesOf(field);
  return {
    name: field.name,
    number: field.id,
    label: labelOf(field, values),
    values,
    keys: field.map ? scalarValues((field as unknown as Protobuf.MapField).keyType as ScalarName) : undefined,
    isPacked: field.repeated && field.packed && isPackable(values),
    oneof: field.partOf?.name,
  };
}

function valuesOf({ type, resolvedType, delimited, map }: Protobuf.Field): Values {
  if (resolvedType === null) return scalarValues(type as ScalarName);
  if (!isReflectedType(resolvedType)) return scalarValues('int32', { ...resolvedType.values });
  return { kind: 'message', message: reflectedSchema(resolvedType), isGroup: delimited && !map };
}

function labelOf(field: Protobuf.Field, values: Values): Label {
  if (field.map) return 'map';
  if (field.repeated) return 'repeated';
  if (field.required) return 'required';
  return values.kind === 'scalar' && field.hasPresence === false ? 'implicit' : 'optional';
}
