// The peers that need a schema, each in the fastest configuration that we found.
import { createRequire } from 'node:module';
import type Avsc from 'avsc';
import type Protobuf from 'protobufjs';
import type { PojoType, TypeDescriptor } from '../../serializers/model/index.js';
import type { Entrant } from './contestant.js';
import { resolved, type Shape, toShape } from './shapes.js';

const require = createRequire(import.meta.url);

const SLAB_BYTES = 64 * 1024;
const BATCH_BYTES = 8 * 1024 * 1024;

export function shaped(
  type: TypeDescriptor,
  shape: Shape,
): { prepare(value: unknown): unknown; normalize(value: unknown): unknown } {
  const convert = toShape(type, shape);
  return { prepare: convert, normalize: convert };
}

function avroSchema(descriptor: TypeDescriptor, long: string, defined = new Set<string>()): unknown {
  const type = resolved(descriptor);
  switch (type.kind) {
    case 'pojo':
      if (defined.has(type.name)) return type.name;
      defined.add(type.name);
      return {
        type: 'record',
        name: type.name,
        fields: type.fields.map((field) => ({
          name: field.name,
          type: avroSchema(field.type, long, defined),
        })),
      };
    case 'list':
      return { type: 'array', items: avroSchema(type.element, long, defined) };
    case 'map':
      return { type: 'map', values: avroSchema(type.value, long, defined) };
    case 'enum':
      return { type: 'enum', name: 'Member', symbols: type.members.map((member) => member.name) };
    case 'nullable':
      return ['null', avroSchema(type.inner, long, defined)];
    default:
      return ['LONG', 'DATE'].includes(basicName(type)) ? long : basicName(type).toLowerCase();
  }
}

function basicName(type: TypeDescriptor): string {
  if (type.kind !== 'basic')
    throw new Error(`The benchmark has no peer schema for a type of kind ${type.kind}.`);
  return type.name;
}

export function avscType(descriptor: TypeDescriptor, long: 'long' | 'double' = 'long'): Avsc.Type {
  return (require('avsc') as typeof Avsc).Type.forSchema(avroSchema(descriptor, long) as Avsc.Schema);
}

/** Encodes into a slab, as `toBuffer` encodes a record above 1 KiB twice. */
export const avsc =
  (long: 'long' | 'double'): Entrant =>
  ({ descriptor }) => {
    const { Type } = require('avsc') as typeof Avsc;
    const one = avscType(descriptor, long);
    const many = Type.forSchema({ type: 'array', items: one } as Avsc.Schema);
    const batch = Buffer.allocUnsafeSlow(BATCH_BYTES);
    let slab = Buffer.allocUnsafeSlow(SLAB_BYTES);
    let position = 0;
    return {
      ...shaped(descriptor, { maps: 'objects', dates: 'numbers' }),
      encode(value) {
        let end = one.encode(value, slab, position);
        if (end < 0) end = one.encode(value, (slab = Buffer.allocUnsafeSlow(SLAB_BYTES)), (position = 0));
        return slab.subarray(position, (position = end));
      },
      decode: (bytes) => one.fromBuffer(bytes) as unknown,
      encodeAll(values) {
        const bytes = Buffer.allocUnsafe(many.encode(values, batch, 0));
        batch.copy(bytes);
        return bytes;
      },
      decodeAll: (bytes) => many.fromBuffer(bytes) as unknown[],
    };
  };

// protobufjs and Fury name these alike. A double is their cheapest way to carry a long as a number.
const SCALARS: Record<string, string> = {
  BOOLEAN: 'bool',
  INT: 'int32',
  LONG: 'double',
  DATE: 'double',
  DOUBLE: 'double',
  STRING: 'string',
};

function protoType(descriptor: TypeDescriptor, messages: Map<string, string>): string {
  const type = resolved(descriptor);
  switch (type.kind) {
    case 'pojo': {
      const fields = type.fields.map(
        (field, index) => `${protoType(field.type, messages)} ${field.name} = ${index + 1};`,
      );
      messages.set(type.name, `message ${type.name} { ${fields.join(' ')} }`);
      return type.name;
    }
    case 'list':
      return `repeated ${protoType(type.element, messages)}`;
    case 'map':
      return `map<string, ${protoType(type.value, messages)}>`;
    case 'enum':
      return 'int32';
    case 'nullable':
      return `optional ${protoType(type.inner, messages)}`;
    default:
      return SCALARS[basicName(type)];
  }
}

export function protoMessages(descriptor: TypeDescriptor): {
  one: Protobuf.Type;
  many: Protobuf.Type;
  source: string;
} {
  const messages = new Map<string, string>();
  const name = protoType(descriptor, messages);
  const source = `syntax = "proto3"; ${[...messages.values()].join(' ')} message Batch { repeated ${name} values = 1; }`;
  const { root } = (require('protobufjs') as typeof Protobuf).parse(source, { keepCase: true });
  return { one: root.lookupType(name), many: root.lookupType('Batch'), source };
}

export const protobufjs =
  (writers: 'fresh' | 'reused'): Entrant =>
  ({ descriptor }) => {
    const { one, many } = protoMessages(descriptor);
    const reused = (require('protobufjs') as typeof Protobuf).Writer.create();
    const writer = writers === 'reused' ? () => reused.reset() : () => undefined;
    return {
      ...shaped(descriptor, { maps: 'objects', dates: 'numbers', enums: 'ordinals' }),
      encode: (value) => one.encode(value as object, writer()).finish(),
      decode: (bytes) => one.decode(bytes),
      encodeAll: (values) => many.encode({ values }, writer()).finish(),
      decodeAll: (bytes) => (many.decode(bytes) as unknown as { values: unknown[] }).values,
    };
  };

/** Fury's own declarations do not compile under strict module resolution. */
interface FuryModule {
  readonly Type: Record<string, (...parameters: unknown[]) => unknown>;
  readonly default: new (options: object) => {
    registerSerializer(type: unknown): {
      serialize(this: void, value: unknown): Uint8Array;
      deserialize(this: void, bytes: Uint8Array): never;
    };
  };
}

function furyType(descriptor: TypeDescriptor, Type: FuryModule['Type']): unknown {
  const type = resolved(descriptor);
  switch (type.kind) {
    case 'pojo':
      return Type.object(type.name, furyFields(type, Type));
    case 'list':
      return type.element.kind === 'basic' && type.element.name === 'DOUBLE'
        ? Type.doubleTypedArray()
        : Type.array(furyType(type.element, Type));
    case 'map':
      return Type.map(Type.string(), furyType(type.value, Type));
    case 'enum':
      return Type.enum(Object.fromEntries(type.members.map(({ name }) => [name, name])));
    case 'nullable':
      return furyType(type.inner, Type);
    default:
      return Type[SCALARS[basicName(type)]]();
  }
}

function furyFields(type: PojoType, Type: FuryModule['Type']): object {
  return Object.fromEntries(type.fields.map((field) => [field.name, furyType(field.type, Type)]));
}

export const fury =
  (useSliceString: boolean): Entrant =>
  ({ descriptor }) => {
    const { default: Fury, Type } = require('@furyjs/fury') as FuryModule;
    const instance = new Fury({ refTracking: false, useSliceString, hooks: {} });
    const one = instance.registerSerializer(furyType(descriptor, Type));
    const many = instance.registerSerializer(Type.array(furyType(descriptor, Type)));
    return {
      ...shaped(descriptor, { dates: 'numbers' }),
      encode: one.serialize,
      decode: one.deserialize,
      encodeAll: many.serialize,
      decodeAll: many.deserialize,
    };
  };
