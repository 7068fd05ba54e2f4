import type { ObjectType } from '../graph.js';
import type { Callable } from '../values.js';
import type { Nodes } from './nodes.js';

/** An object of the given type and prototype that has no properties or elements yet. */
export function createShell(type: ObjectType, prototype: object | null, state: readonly unknown[]): object {
  if (type === 'plain') return prototype === Object.prototype ? {} : (Object.create(prototype) as object);
  return Object.setPrototypeOf(createBuiltin(type, state), prototype) as object;
}

function createBuiltin(type: Exclude<ObjectType, 'plain'>, [first, second]: readonly unknown[]): object {
  switch (type) {
    case 'array':
      return [];
    case 'map':
      return new Map();
    case 'set':
      return new Set();
    case 'weak-map':
      return new WeakMap();
    case 'weak-set':
      return new WeakSet();
    case 'date':
      return new Date(first as number);
    case 'regexp':
      return new RegExp(first as string, second as string);
    case 'error':
      return new Error();
    case 'boxed':
      return Object(first) as object;
    case 'view':
      return new (Reflect.get(globalThis, first as string) as Callable)(second);
  }
}

/** Uses the built-in methods, because the object's own class may have overridden them. */
export function addElements(
  target: object,
  type: ObjectType,
  nodes: Nodes,
  start: number,
  end: number,
): void {
  for (let slot = start; slot < end; slot++) {
    if (type === 'map') Map.prototype.set.call(target, nodes.slot(slot), nodes.slot(++slot));
    else if (type === 'set') Set.prototype.add.call(target, nodes.slot(slot));
    else Array.prototype.push.call(target, nodes.slot(slot));
  }
}
