import { fieldStep } from '../../../serializers/core/index.js';

/**
 * Finds a mutable object that both values contain, and gives its path in the second value. An object that a decoded
 * value also contains does not count, because it is a constant or its class interns it.
 */
export function sharedObject(first: unknown, second: unknown, decoded: unknown): string | undefined {
  const [originals, interned] = [objectsIn(first), objectsIn(decoded)];
  for (const [object, path] of objectsIn(second)) {
    if (originals.has(object) && !interned.has(object) && !Object.isFrozen(object)) return path;
  }
  return undefined;
}

function objectsIn(root: unknown): Map<object, string> {
  const paths = new Map<object, string>();
  const visit = (value: unknown, path: string): void => {
    if (typeof value === 'object' && value !== null && !paths.has(value)) paths.set(value, path);
  };
  visit(root, 'value');
  for (const [object, path] of paths) {
    if (ArrayBuffer.isView(object)) continue;
    if (object instanceof Map || object instanceof Set)
      for (const item of [...object.entries()].flat()) visit(item, `${path}[]`);
    for (const [key, item] of Object.entries(object)) visit(item, path + fieldStep(key));
  }
  return paths;
}
