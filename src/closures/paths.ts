import { type Graph, type Layout, layoutOf, NO_NODE, primitiveIn } from './graph.js';

/** The path from a root to a node, such as `filter → this.client → socket`. */
export function pathTo(graph: Graph, node: number): string {
  const steps: string[] = [];
  let child = node;
  for (; graph.parents[child] !== NO_NODE; child = graph.parents[child]) {
    steps.push(stepBetween(graph, graph.parents[child], child));
  }
  steps.push(graph.rootPaths[graph.links.indexOf(child)]);
  return shorten(steps.filter((step) => step !== '').reverse())
    .join(' → ')
    .replaceAll(' → [', '[');
}

const STEPS_SHOWN_AT_EACH_END = 8;

function shorten(steps: string[]): string[] {
  if (steps.length <= 2 * STEPS_SHOWN_AT_EACH_END) return steps;
  return [...steps.slice(0, STEPS_SHOWN_AT_EACH_END), '…', ...steps.slice(-STEPS_SHOWN_AT_EACH_END)];
}

function stepBetween(graph: Graph, parent: number, child: number): string {
  const layout = layoutOf(graph, parent);
  const start = graph.starts[parent];
  const offset = graph.links.subarray(start, graph.ends[parent]).indexOf(child);
  // A symbol key and a weak collection's entry hang from a node without filling one of its slots.
  if (offset === -1) return '';
  const names = slotNames(graph, parent);
  if (offset < names.length) return names[offset];

  const element = offset - names.length;
  if (layout.form.kind !== 'object') return '';
  if (layout.form.type !== 'map') return `[${element}]`;
  if (element % 2 === 0) return `[key ${element / 2}]`;
  const key = primitiveIn(graph, start + offset - 1);
  return typeof key === 'string' ? `[${JSON.stringify(key)}]` : `[value ${(element - 1) / 2}]`;
}

/** The names of a node's parts, properties and private fields: of all its slots but its elements. */
export function slotNames(graph: Graph, node: number): string[] {
  const { form, parts, properties, privateFields } = layoutOf(graph, node);
  const propertyNames = properties.flatMap(({ key, isAccessor }) => {
    const name = typeof key === 'string' ? key : symbolName(layoutOf(graph, key.node));
    return isAccessor ? [name, name] : [name];
  });
  const prefix = graph.parents[node] === NO_NODE && form.kind === 'object' ? 'this.' : '';
  return [
    ...parts.map(({ name }) => name),
    ...[...propertyNames, ...privateFields].map((name) => prefix + name),
  ];
}

function symbolName(layout: Layout | undefined): string {
  return `[Symbol(${layout?.form.kind === 'symbol' ? (layout.form.description ?? '') : ''})]`;
}
