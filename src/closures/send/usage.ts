import { type Graph, type Layout, layoutOf } from '../graph.js';
import type { Callable } from '../values.js';
import { packageNameOf } from './packages.js';
import type { Packing } from './packing.js';

/** What some of a job's code mentions. */
export interface Usage {
  readonly words: ReadonlySet<string>;
  /** The words after a dot, where what is before it may be a string, an array or the like. */
  readonly members: ReadonlySet<string>;
  /** The names that it takes from outside, or reads from those. */
  readonly globals: ReadonlySet<string>;
  readonly packages: ReadonlySet<string>;
  readonly builtins: ReadonlySet<string>;
  readonly specifiers: ReadonlySet<string>;
}

/** Of all that some nodes reach, or of the whole graph. */
export function usageOf(
  graph: Graph,
  values: readonly unknown[],
  packing: Packing,
  starts?: Iterable<number>,
): Usage {
  let layouts: readonly Layout[] = graph.layouts;
  let closures = [...packing.closures.values()];
  if (starts !== undefined) {
    const reached = new Set(starts);
    for (const node of reached) {
      for (const child of graph.links.subarray(graph.starts[node], graph.ends[node]))
        if (child >= 0) reached.add(child);
    }
    layouts = Array.from(reached, (node) => layoutOf(graph, node));
    closures = [...reached].flatMap((node) => packing.closures.get(values[node] as Callable) ?? []);
  }
  const modules = layouts.flatMap(({ form }) => (form.kind === 'reference' ? form.reference.module : []));
  const specifiers = closures.flatMap(({ syntax }) => [...syntax.specifiers]);
  const variables = closures.flatMap(({ syntax }) => [...syntax.freeVariables]);
  const matches = (pattern: RegExp): Set<string> =>
    new Set(layouts.flatMap(({ form }) => (form.kind === 'code' && form.code.match(pattern)) || []));
  return {
    words: matches(/[\w$]+/g),
    members: matches(/(?<=(?<!\b(?:Math|JSON|console|this))\.)[\w$]+/g),
    globals: new Set(
      variables.flatMap(([name, { members }]) => (name === 'globalThis' ? [...(members ?? [])] : name)),
    ),
    packages: new Set([
      ...modules.flatMap((module) => (module.kind === 'library' ? module.name : [])),
      ...specifiers.flatMap((specifier) => packageNameOf(specifier) ?? []),
    ]),
    builtins: new Set(modules.flatMap((module) => (module.kind === 'builtin' ? module.name : []))),
    specifiers: new Set(specifiers),
  };
}
