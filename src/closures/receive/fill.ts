import { type Layout, layoutOf } from '../graph.js';
import type { Functions } from './functions.js';
import type { Nodes } from './nodes.js';
import { addElements } from './shells.js';

/** Puts everything into a node that was created empty. */
export function fill(nodes: Nodes, node: number, functions: Functions): void {
  const layout = layoutOf(nodes.graph, node);
  const { form } = layout;
  const target = nodes.values[node] as object;
  const comesFromCode =
    form.kind === 'object' ? form.hasPrivateMembers : form.kind === 'code' || form.kind === 'class-prototype';
  if (comesFromCode) removeOtherProperties(target, layout);

  let index = defineProperties(nodes, node, Object.defineProperty);
  if (layout.privateFields.length > 0) {
    for (const field of functions.privateMembers.fieldsOf(target)) field.set(target, nodes.slot(index++));
  }
  if (form.kind === 'object') addElements(target, form.type, nodes, index, nodes.graph.ends[node]);
  if (form.kind === 'weak-entry') addWeakEntry(nodes.slotsOf(node));
  if (form.kind === 'code') functions.bind(nodes, node, form);
  if (!layout.isExtensible) Object.preventExtensions(target);
}

/** Sets the properties that are already available on a node that still lacks some values. `fill` must follow. */
export function fillProvisionally(nodes: Nodes, node: number): void {
  defineProperties(nodes, node, (target, key, descriptor) =>
    Reflect.defineProperty(target, key, { ...descriptor, configurable: true }),
  );
}

type Define = (target: object, key: PropertyKey, descriptor: PropertyDescriptor) => unknown;

/** Returns the slot after the last property. */
function defineProperties(nodes: Nodes, node: number, define: Define): number {
  const { parts, properties } = layoutOf(nodes.graph, node);
  const target = nodes.values[node] as Record<PropertyKey, unknown>;
  let index = nodes.graph.starts[node] + parts.length;
  for (const { key: name, isAccessor, writable, enumerable, configurable } of properties) {
    const key = typeof name === 'string' ? name : (nodes.values[name.node] as symbol);
    const value = nodes.slot(index++);
    if (isAccessor) {
      define(target, key, {
        get: value,
        set: nodes.slot(index++),
        enumerable,
        configurable,
      } as PropertyDescriptor);
    } else if (writable && enumerable && configurable && !(key in target)) {
      target[key] = value;
    } else {
      define(target, key, { value, writable, enumerable, configurable });
    }
  }
  return index;
}

/** Evaluating a class, or stamping an instance, can leave properties that the original does not have. */
function removeOtherProperties(target: object, { properties }: Layout): void {
  const keys = new Set(properties.map(({ key }) => key));
  for (const key of Object.getOwnPropertyNames(target))
    if (!keys.has(key)) Reflect.deleteProperty(target, key);
}

function addWeakEntry([collection, key, value]: unknown[]): void {
  if (collection instanceof WeakMap) collection.set(key as object, value);
  else (collection as WeakSet<object>).add(key as object);
}
