import { deserialize } from 'node:v8';
import type { Class } from '../../../serializers/class.js';
import { GRAPH_VERSION, type Graph } from './graph.js';
import { Assembly } from './receive/assembly.js';
import { watchForLostWrites } from './receive/lost-writes.js';
import { Modules } from './receive/modules.js';

export interface Unpacked {
  /** The roots' values, in order. */
  readonly values: unknown[];
  readonly classes: Class[];
  /** Throws a `ClosureError` if anything that a function captured has changed. Takes time in proportion to its size. */
  assertNoLostWrites(): void;
}

/**
 * Makes again the values that `pack` was given. The bytes are code, so they must come from the job's own submitter.
 * On another host, `packageRoot` is the folder whose `node_modules` holds the packages that `pack` listed.
 */
export async function unpack(bytes: Uint8Array, options: { packageRoot?: string } = {}): Promise<Unpacked> {
  const graph = deserialize(bytes) as Graph;
  if (graph.version !== GRAPH_VERSION) {
    throw new Error('These functions were packed by another release of drey. Use one release on both sides.');
  }
  // Decorators keep their metadata under this symbol, which Node does not have yet.
  (Symbol as { metadata?: symbol }).metadata ??= Symbol.for('Symbol.metadata');

  const modules = new Modules(options.packageRoot);
  await modules.loadReferences(graph);
  const assembly = new Assembly(graph, modules);
  assembly.build();
  return {
    values: assembly.slots(0, graph.rootPaths.length),
    classes: graph.classes.map((node) => assembly.values[node] as Class),
    assertNoLostWrites: watchForLostWrites(assembly),
  };
}
