import { layoutOf, NO_NODE, type Graph, type Layout } from '../graph.js';

/**
 * The nodes that a captured variable or a static field reaches. A function object may change its own fields, and
 * drey and libraries their own objects, so the search stops at those.
 */
export function capturedNodes(graph: Graph): number[] {
  const isRoot = (node: number): boolean => graph.parents[node] === NO_NODE;
  const seeds: number[] = [];
  for (let node = 0; node < graph.starts.length; node++) {
    const { form, parts } = layoutOf(graph, node);
    if (form.kind === 'bound-function' && isRoot(node)) seeds.push(node);
    if (form.kind !== 'code') continue;
    if (form.syntax === 'class') seeds.push(node);
    parts.forEach(({ role }, index) => {
      if (role === 'variable' || role === 'global' || role === 'module') {
        seeds.push(graph.links[graph.starts[node] + index]);
      }
    });
  }
  return reachedThroughFields(graph, seeds, (node) => {
    const { form } = layoutOf(graph, node);
    if (form.kind === 'object') return !isRoot(node) && !form.isForeign && form.type !== 'regexp';
    if (form.kind === 'code') return !isRoot(node) || form.syntax === 'class';
    return ['array-buffer', 'bound-function', 'weak-entry'].includes(form.kind);
  });
}

/** The nodes that make up a function object: itself, and what its fields hold and no variable shares. */
export function ownedNodes(graph: Graph, root: number, captured: ReadonlySet<number>): number[] {
  return reachedThroughFields(graph, [root], (node) => {
    const { form, parts } = layoutOf(graph, node);
    if (captured.has(node)) return false;
    if (form.kind === 'code') return parts.some(({ role }) => role === 'this');
    return ['object', 'array-buffer', 'bound-function', 'weak-entry'].includes(form.kind);
  });
}

function reachedThroughFields(graph: Graph, seeds: number[], admits: (node: number) => boolean): number[] {
  const isReached = new Uint8Array(graph.starts.length);
  const reached: number[] = [];
  const add = (node: number): void => {
    if (node === NO_NODE || isReached[node] || !admits(node)) return;
    isReached[node] = 1;
    reached.push(node);
  };
  seeds.forEach(add);

  const weakEntries: number[] = [];
  graph.layoutIndexes.forEach((layout, node) => {
    if (graph.layouts[layout].form.kind === 'weak-entry') weakEntries.push(node);
  });
  for (let done = 0; done < reached.length;) {
    for (; done < reached.length; done++) {
      const node = reached[done];
      const layout = layoutOf(graph, node);
      for (let slot = graph.starts[node]; slot < graph.ends[node]; slot++) {
        if (graph.links[slot] !== NO_NODE && isField(layout, slot - graph.starts[node]))
          add(graph.links[slot]);
      }
    }
    // Compilers turn private fields into weak maps, so an entry counts as a field of its key.
    for (const entry of weakEntries) if (isReached[graph.parents[entry]]) add(entry);
  }
  return reached;
}

function isField({ form, parts, properties }: Layout, offset: number): boolean {
  if (form.kind === 'object') return parts[offset]?.role !== 'prototype';
  if (form.kind === 'weak-entry') return offset === 2;
  if (form.kind !== 'code') return true;
  if (offset < parts.length) return false;
  // What a class holds under a symbol is its decorators' business.
  const keys = properties.flatMap(({ key, isAccessor }) => (isAccessor ? [key, key] : [key]));
  return typeof keys[offset - parts.length] !== 'object';
}
