// The classes, functions and serializers that a user gave a codec. A compiled codec has no source text for them, and
// asks the codec of the user's own module for each one that no module exports.
import { isPlainObject } from '../core/index.js';
import { resolve, type ResolvedType, type SerializerContext, type TypeDescriptor } from '../model/index.js';
import { DescribedSerializer } from './described-serializer.js';

/**
 * Lists the values by their path, such as `type.fields.price.type.to`. A field is identified by name, so reordering
 * fields changes no path.
 */
export function userValuesOf(type: ResolvedType, context: SerializerContext): Map<string, object> {
  const { known, registered, pojoFor, descriptionsOf } = context.classes;
  const descriptions = known.map((target) => [pojoFor(target), descriptionsOf?.(target)]);
  const places = new Map<unknown, string>();
  const visit = (value: unknown, place: string): void => {
    if (Object(value) === value && !places.has(value)) places.set(value, place);
  };
  for (const entry of Object.entries({ type, known, registered, descriptions })) visit(entry[1], entry[0]);
  for (const [value, place] of places)
    for (const [step, part] of objectsWithin(value, place)) visit(part, `${place}.${step}`);
  return new Map(Array.from(places, ([value, place]) => [place, value as object]));
}

function objectsWithin(value: unknown, place: string): [step: string, part: unknown][] {
  if (value instanceof DescribedSerializer) return [['type', value.type]];
  if (value instanceof Map || value instanceof Set) return Object.entries([...value]);
  if (Array.isArray(value)) {
    const isFields = place.endsWith('.fields');
    return Array.from(value, (item, index) => [(isFields && item?.name) || String(index), item]);
  }
  if (!isPlainObject(value)) return [];
  const isLazy = value.kind === 'lazy' && 'target' in value;
  return isLazy ? [['target', resolve(value as unknown as TypeDescriptor)]] : Object.entries(value);
}
