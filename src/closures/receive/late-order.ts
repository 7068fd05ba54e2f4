import type { Graph } from '../graph.js';

/** Sorts nodes so that each comes after the nodes that it refers to, as far as cycles allow. */
export function dependenciesFirst(graph: Graph, nodes: ReadonlySet<number>): number[] {
  const ordered: number[] = [];
  const isSeen = new Uint8Array(graph.starts.length);
  const nextSlots = graph.starts.slice();
  for (const start of nodes) {
    if (isSeen[start]) continue;
    isSeen[start] = 1;
    const stack = [start];
    while (stack.length > 0) {
      const node = stack.at(-1)!;
      if (nextSlots[node] === graph.ends[node]) {
        stack.pop();
        if (nodes.has(node)) ordered.push(node);
        continue;
      }
      const child = graph.links[nextSlots[node]++];
      if (child < 0 || isSeen[child]) continue;
      isSeen[child] = 1;
      stack.push(child);
    }
  }
  return ordered;
}
