import { describeValue } from '../core/index.js';
import { childrenOf, resolve, type ResolvedType, REST_STEP, type TypeDescriptor } from './descriptor.js';

const LEVELS_SHOWN = 3;
const CHILDREN_SHOWN = 16;

/** How messages name a type: `Order`, `LIST(STRING)`. */
export function typeName(descriptor: TypeDescriptor, nameOf = ownName, levels = LEVELS_SHOWN): string {
  const type = resolve(descriptor);
  const named = 'name' in type ? [] : childrenOf(type);
  const children = type.kind === 'map' && type.layout === 'RECORD' ? named.slice(1) : named;
  if (children.length === 0) return nameOf(type);
  const shown =
    levels === 0
      ? []
      : children
          .slice(0, CHILDREN_SHOWN)
          .map(({ step, type }) => (step === REST_STEP ? '...' : '') + typeName(type, nameOf, levels - 1));
  const inside = [...shown, ...(shown.length < children.length ? ['…'] : [])].join(', ');
  return `${nameOf(type)}(${inside})`;
}

/** Without the types inside it. */
export function ownName(type: ResolvedType): string {
  switch (type.kind) {
    case 'basic':
    case 'pojo':
    case 'mapped':
      return type.name;
    case 'literal':
      return `LITERAL(${describeValue(type.value)})`;
    case 'typedArray':
      return `PRIMITIVE_ARRAY(${type.element})`;
    case 'list':
    case 'set':
    case 'map':
      return type.layout;
    case 'nullable':
      return type.absent === 'null' ? 'NULLABLE' : 'OPTIONAL';
    case 'generic':
    case 'json':
      return type.class?.name ?? 'GENERIC';
    case 'avro':
      return type.class?.name ?? nameProperty(type.schema) ?? 'AVRO';
    case 'protobuf':
      return nameProperty(type.messageType) ?? 'PROTOBUF';
    case 'custom':
      return type.serializer.constructor.name;
    default:
      return type.kind.toUpperCase();
  }
}

function nameProperty(definition: unknown): string | undefined {
  return (definition as { name?: string } | null)?.name;
}
