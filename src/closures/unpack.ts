import type { Class } from '../../serializers/core/index.js';
import { decodeGraph } from './graph-bytes.js';
import { watchSettings } from './library-state.js';
import { Assembly } from './receive/assembly.js';
import { Functions } from './receive/functions.js';
import { WriteWatch } from './receive/lost-writes.js';
import { Modules } from './receive/modules.js';
import { Nodes } from './receive/nodes.js';
import { capturedNodes, ownedNodes } from './receive/ownership.js';

export interface Unpacked {
  /** The roots' values, in order. */
  readonly values: unknown[];
  readonly classes: Class[];
  /** Throws a `ClosureError` if anything that a function captured has changed. Takes time in proportion to its size. */
  assertNoLostWrites(): void;
  /** For after the set-up functions. Throws a `ClosureError` if a library still lacks a setting that the program made. */
  assertNoLostSettings(): void;
  /** Returns a second copy of a root, with its own fields. A function object that serves two operators needs that. */
  copyOf(rootIndex: number): unknown;
}

/**
 * Rebuilds the values that `pack` was given. The bytes are code, so they must come from the job's own submitter.
 * On another host, `packageRoot` is the folder whose `node_modules` holds the packages that `pack` listed.
 */
export async function unpack(bytes: Uint8Array, options: { packageRoot?: string } = {}): Promise<Unpacked> {
  const graph = decodeGraph(bytes);
  // Decorators keep their metadata under this symbol, which Node does not have yet.
  (Symbol as { metadata?: symbol }).metadata ??= Symbol.for('Symbol.metadata');

  const modules = new Modules(options.packageRoot);
  await modules.loadReferences(graph);
  const nodes = new Nodes(graph);
  const functions = new Functions(graph, modules);
  new Assembly(nodes, functions).build(graph.starts.map((_start, node) => node));
  const captured = capturedNodes(graph);
  const watch = new WriteWatch(nodes, functions, captured);
  const settingChecks = await Promise.all(
    graph.libraries.map(async (state) => watchSettings(state, (await modules.load(state.module)).exports)),
  );
  return {
    values: nodes.slots(0, graph.valueCount),
    classes: graph.classes.map((node) => nodes.values[node] as Class),
    assertNoLostWrites: () => watch.assertNoLostWrites(),
    assertNoLostSettings: () => settingChecks.forEach((check) => check()),
    copyOf(rootIndex) {
      const copy = new Nodes(graph, [...nodes.values]);
      new Assembly(copy, functions).build(ownedNodes(graph, graph.links[rootIndex], new Set(captured)));
      return copy.slot(rootIndex);
    },
  };
}
