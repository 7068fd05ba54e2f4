import type { SerializerContext } from '../context.js';
import { resolve, type ResolvedType, type TypeDescriptor } from '../descriptor.js';
import { typeName } from '../type-name.js';
import { hiddenStateOf } from '../values/hidden-state.js';
import { compileReader } from './compile-reader.js';
import { compileWriter } from './compile-writer.js';
import type { JsonForm, JsonForms } from './form.js';
import { ANY_VALUE, bytesForm, genericForm } from './generic-form.js';
import { parserFor } from './source.js';

export interface JsonText<T> {
  parse(this: void, text: string): T;
  /** One line. */
  stringify(this: void, value: T): string;
}

export function jsonText<T>(
  type: TypeDescriptor,
  context: SerializerContext,
  { unknownKeys = 'refuse' }: { readonly unknownKeys?: 'refuse' | 'ignore' } = {},
): JsonText<T> {
  const form = new Forms(context, unknownKeys === 'ignore').of(type);
  return {
    parse: parserFor(typeName(type), (json, isExact) => form.read(json, 0, isExact) as T),
    stringify: (value) => form.write(value, 0),
  };
}

class Forms implements JsonForms {
  private readonly forms = new Map<ResolvedType, JsonForm>();

  constructor(
    readonly context: SerializerContext,
    readonly ignoresUnknownKeys: boolean,
  ) {}

  of(descriptor: TypeDescriptor): JsonForm {
    const type = resolve(descriptor);
    let form = this.forms.get(type);
    if (form === undefined) this.forms.set(type, (form = this.create(type)));
    return form;
  }

  shapeOf(descriptor: TypeDescriptor): ResolvedType {
    const type = resolve(descriptor);
    if (type.kind === 'avro' || type.kind === 'protobuf') return ANY_VALUE;
    if (type.kind !== 'pojo') return type;
    // A registered serializer may carry a class that its fields alone would not rebuild.
    const choice = this.context.choose(type);
    const isOpaque = choice.family === 'custom' && type.class && hiddenStateOf(type.class);
    return isOpaque ? { kind: 'custom', serializer: choice.serializer } : type;
  }

  private create(type: ResolvedType): JsonForm {
    const shape = this.shapeOf(type);
    if (shape.kind === 'custom' || shape.kind === 'json') return bytesForm(this.context.codecFor(type));
    if (shape.kind === 'generic') return genericForm(shape, this.context);
    // Each function is compiled on its first call, so that types can refer to each other.
    const form: JsonForm = {
      write: (value, depth) => (form.write = compileWriter(shape, this))(value, depth),
      read: (json, depth, isExact) => (form.read = compileReader(shape, this))(json, depth, isExact),
    };
    return form;
  }
}
