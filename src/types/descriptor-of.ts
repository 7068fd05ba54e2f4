import type { MapType, Described, TypeDescriptor } from '../../serializers/model/index.js';
import { mistake, TypeDeclarationError } from './type-declaration-error.js';

export function isDescribed(type: unknown): type is Described {
  return typeof type === 'object' && type !== null && 'descriptor' in type;
}

export function notAType(path: string, given: unknown): string {
  const remedy =
    typeof given === 'function'
      ? 'For a class, write TypeInformation.of(Class); call a function such as Types.LIST(…).'
      : 'Use one from Types. If it is declared later or imported in a cycle, wrap it in Types.LAZY(() => …).';
  return mistake(path, 'a type', given, remedy);
}

/** Checks an argument that plain JavaScript, or an import cycle, may have got wrong. */
export function descriptorOf(type: unknown, path: string): TypeDescriptor {
  if (!isDescribed(type)) throw new TypeDeclarationError([notAType(path, type)]);
  return type.descriptor;
}

export function recordOf(value: TypeDescriptor): MapType {
  return { kind: 'map', layout: 'RECORD', key: { kind: 'basic', name: 'STRING' }, value };
}
