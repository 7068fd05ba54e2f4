import { layoutOf, NO_NODE, type Graph, type Layout } from './graph.js';

/** The way from a root to a node, such as `filter → this.client → socket`. */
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
  if (offset < layout.parts.length) return layout.parts[offset].name;

  const fields = fieldNames(graph, layout);
  const index = offset - layout.parts.length;
  if (index < fields.length) {
    const isOwnField = graph.parents[parent] === NO_NODE && layout.form.kind === 'object';
    return isOwnField ? `this.${fields[index]}` : fields[index];
  }

  const element = index - fields.length;
  if (layout.form.kind !== 'object') return '';
  if (layout.form.type !== 'map') return `[${element}]`;
  if (element % 2 === 0) return `[key ${element / 2}]`;
  const key = graph.primitives[start + offset - 1];
  return typeof key === 'string' ? `[${JSON.stringify(key)}]` : `[value ${(element - 1) / 2}]`;
}

function fieldNames(graph: Graph, layout: Layout): string[] {
  const properties = layout.properties.flatMap(({ key, isAccessor }) => {
    const name = typeof key === 'string' ? key : symbolName(layoutOf(graph, key.node));
    return isAccessor ? [name, name] : [name];
  });
  return [...properties, ...layout.privateFields];
}

function symbolName(layout: Layout | undefined): string {
  return `[Symbol(${layout?.form.kind === 'symbol' ? (layout.form.description ?? '') : ''})]`;
}
