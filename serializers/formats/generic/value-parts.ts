// Changes the parts of a generic value in place, where a description says what type each part has.
import { fieldStep, isPlainObject, readFailure } from '../../core/index.js';
import {
  classOf,
  lower,
  resolve,
  type ResolvedType,
  Row,
  type ScalarNode,
  type TypeDescriptor,
  typeName,
  type UnionType,
} from '../../model/index.js';
import { unreadable } from '../../evolution/index.js';
import type { Fields } from './layout-code.js';
import { ROOT } from './properties.js';

type Change = (part: unknown, type: TypeDescriptor) => unknown;

/** A value that is not of the type stays as it is. For a union, use `changeMember`. */
export function changeParts(value: unknown, type: ResolvedType, change: Change): unknown {
  const changeAt = (holder: object, key: string | number, partType: TypeDescriptor | undefined): void => {
    try {
      if (partType && Object.hasOwn(holder, key))
        (holder as Fields)[key] = change((holder as Fields)[key], partType);
    } catch (error) {
      throw readFailure(error, ROOT, typeof key === 'number' ? `[${key}]` : fieldStep(key));
    }
  };
  if (value === null || value === undefined) return value;
  if (type.kind === 'nullable') return change(value, type.inner);
  const items = value instanceof Row ? value.fields : value;
  if (Array.isArray(items)) {
    items.forEach((_item, index) => changeAt(items, index, elementType(type, index)));
  } else if (value instanceof Set && type.kind === 'set') {
    const elements = Array.from(value, (element) => change(element, type.element));
    value.clear();
    for (const element of elements) value.add(element);
  } else if (value instanceof Map && type.kind === 'map') {
    const entries = Array.from(value, ([key, item]) => [change(key, type.key), change(item, type.value)]);
    value.clear();
    for (const [key, item] of entries) value.set(key, item);
    if (value.size < entries.length)
      throw unreadable('two stored keys are read as one. Give the map a migratedFrom.');
  } else if (isPlainObject(value)) {
    for (const key of Object.keys(value)) changeAt(value, key, propertyType(type, key));
  }
  return value;
}

function elementType(type: ResolvedType, index: number): TypeDescriptor | undefined {
  if (type.kind === 'list') return type.element;
  if (type.kind !== 'tuple' && type.kind !== 'row') return undefined;
  return (
    type.elements.at(index) ?? ('rest' in type && type.rest ? elementType(resolve(type.rest), 0) : undefined)
  );
}

function propertyType(type: ResolvedType, key: string): TypeDescriptor | undefined {
  if (type.kind === 'map') return type.value;
  if (type.kind === 'either') return key === 'left' || key === 'right' ? type[key] : undefined;
  if (type.kind !== 'pojo') return undefined;
  const field = type.fields.find(({ name }) => name === key);
  return field ? field.type : type.rest && propertyType(resolve(type.rest), key);
}

/** A value goes to the only member of its kind, or to the plain object with its literal tags. */
export function changeMember(
  value: unknown,
  union: UnionType,
  change: Change,
  needsMigration: (member: ResolvedType) => boolean,
): unknown {
  if (value === null || value === undefined) return value;
  const holders = union.members.map(resolve).filter((member) => mayHold(member, value));
  if (holders.length > 1 && holders.some(needsMigration)) {
    throw unreadable(
      `stored as a value that several members of ${typeName(union)} could be. Give the class a migratedFrom in place of the member's.`,
    );
  }
  return holders.length === 1 ? change(value, holders[0]) : value;
}

function mayHold(type: ResolvedType, value: unknown): boolean {
  if (type.migration && mayHold(resolve(type.migration.earlier), value)) return true;
  switch (type.kind) {
    case 'pojo':
      return (
        type.class === undefined &&
        isPlainObject(value) &&
        type.fields.every(({ name, type: fieldType }) => {
          const tag = resolve(fieldType);
          return tag.kind !== 'literal' || !Object.hasOwn(value, name) || value[name] === tag.value;
        })
      );
    case 'list':
    case 'tuple':
      return Array.isArray(value);
    case 'set':
      return value instanceof Set;
    case 'map':
      return type.layout === 'RECORD' ? isPlainObject(value) : value instanceof Map;
    case 'enum':
      return typeof value === typeof type.members[0].value;
    case 'literal':
      return value === type.value;
    case 'basic': {
      const { category } = lower(type) as ScalarNode;
      return typeof category === 'string'
        ? typeof value === category
        : typeof value === 'object' && !isPlainObject(value) && !Array.isArray(value);
    }
    case 'nullable':
      return mayHold(resolve(type.inner), value);
    case 'union':
      return type.members.some((member) => mayHold(resolve(member), value));
    case 'either':
      return isPlainObject(value) && ('left' in value || 'right' in value);
    case 'row':
      return value instanceof Row;
    case 'typedArray':
      return ArrayBuffer.isView(value) || Array.isArray(value);
    default: {
      // A mapped or opaque type that names no class may hold any value.
      const target = classOf(type);
      return target === undefined || value instanceof target;
    }
  }
}
