import { type Graph, type Layout, layoutOf, NO_NODE, nodesOfKind } from '../graph.js';

/**
 * The nodes that are reachable from a captured variable, a static field or a field that the caller supplied. A function
 * object may change its own fields, and drey and libraries may change their own objects, so the search stops at those.
 */
export function capturedNodes(graph: Graph): Int32Array {
  const isRoot = (node: number): boolean => graph.parents[node] === NO_NODE;
  const unwatched = new Set(graph.unwatched);
  const seeds = [...graph.handed];
  for (let node = 0; node < graph.starts.length; node++) {
    const { form, parts } = layoutOf(graph, node);
    if (form.kind === 'bound-function' && isRoot(node)) seeds.push(node);
    if (form.kind !== 'code' || unwatched.has(node)) continue;
    if (form.syntax === 'class') seeds.push(node);
    parts.forEach(({ role }, index) => {
      if (
        role === 'variable' ||
        role === 'global' ||
        role === 'module' ||
        (role === 'this' && isRoot(node))
      ) {
        seeds.push(graph.links[graph.starts[node] + index]);
      }
    });
  }
  return reachedThroughFields(graph, seeds, (node) => {
    const { form } = layoutOf(graph, node);
    if (unwatched.has(node)) return false;
    if (form.kind === 'object') return !isRoot(node) && !form.isForeign && form.type !== 'regexp';
    if (form.kind === 'code') return !isRoot(node) || form.syntax === 'class';
    if (form.kind === 'recipe') return form.isText === true;
    return ['array-buffer', 'bound-function', 'weak-entry'].includes(form.kind);
  });
}

/** The nodes that make up a function object: itself, and what its fields hold and no variable shares. */
export function ownedNodes(graph: Graph, root: number, captured: ReadonlySet<number>): Int32Array {
  return reachedThroughFields(graph, [root], (node) => {
    const { form, parts } = layoutOf(graph, node);
    if (captured.has(node)) return false;
    if (form.kind === 'code') return parts.some(({ role }) => role === 'this');
    return ['object', 'array-buffer', 'bound-function', 'weak-entry'].includes(form.kind);
  });
}

function reachedThroughFields(graph: Graph, seeds: number[], admits: (node: number) => boolean): Int32Array {
  const isReached = new Uint8Array(graph.starts.length);
  const reached = new Int32Array(graph.starts.length);
  let count = 0;
  const add = (node: number): void => {
    if (node < 0 || isReached[node] || !admits(node)) return;
    isReached[node] = 1;
    reached[count++] = node;
  };
  seeds.forEach(add);

  const weakEntries = nodesOfKind(graph, 'weak-entry');
  for (let done = 0; done < count;) {
    for (; done < count; done++) {
      const node = reached[done];
      const layout = layoutOf(graph, node);
      for (let slot = graph.starts[node]; slot < graph.ends[node]; slot++) {
        if (graph.links[slot] >= 0 && isField(layout, slot - graph.starts[node])) add(graph.links[slot]);
      }
    }
    // Compilers turn private fields into weak maps, so an entry counts as a field of its key.
    for (const entry of weakEntries) if (isReached[graph.parents[entry]]) add(entry);
  }
  return reached.subarray(0, count);
}

function isField({ form, parts, properties }: Layout, offset: number): boolean {
  if (form.kind === 'object') return parts[offset]?.role !== 'prototype';
  if (form.kind === 'weak-entry') return offset === 2;
  if (form.kind !== 'code') return true;
  if (offset < parts.length) return false;
  // A class's properties under symbols belong to its decorators, which may change them.
  const keys = properties.flatMap(({ key, isAccessor }) => (isAccessor ? [key, key] : [key]));
  return typeof keys[offset - parts.length] !== 'object';
}
