import { type Graph, layoutOf, type Part, primitiveIn } from '../graph.js';

/** A graph, and the values that have been made for its nodes so far. */
export class Nodes {
  constructor(
    readonly graph: Graph,
    readonly values: unknown[] = new Array<unknown>(graph.starts.length).fill(undefined),
  ) {}

  /** The value in a slot, or undefined while it has not been made. */
  slot(index: number): unknown {
    const node = this.graph.links[index];
    return node < 0 ? primitiveIn(this.graph, index) : this.values[node];
  }

  slots(start: number, end: number): unknown[] {
    const values: unknown[] = [];
    for (let index = start; index < end; index++) values.push(this.slot(index));
    return values;
  }

  slotsOf(node: number): unknown[] {
    return this.slots(this.graph.starts[node], this.graph.ends[node]);
  }

  partsWithRole(node: number, role: Part['role']): { name: string; value: unknown }[] {
    const start = this.graph.starts[node];
    return layoutOf(this.graph, node).parts.flatMap((part, index) =>
      part.role === role ? [{ name: part.name, value: this.slot(start + index) }] : [],
    );
  }
}
