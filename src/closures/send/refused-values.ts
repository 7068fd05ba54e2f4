// A value that cannot be sent is either remade on the workers from its definition, or fails the job with an error.
import { ClosureError } from '../closure-error.js';
import { type Graph, layoutOf, NO_NODE } from '../graph.js';
import { pathTo } from '../paths.js';
import { PerWorker } from '../per-worker.js';
import { chainOf, classOwning, isFunction, isObject } from '../values.js';
import { type Definition, findDefinition } from './definitions.js';
import { CREATE_ON_WORKER, Refusal, StandIn } from './description.js';
import type { Packing } from './packing.js';
import { isRepeatable } from './repeatable.js';
import { authorOf } from './scripts.js';
import { usageOf } from './usage.js';

/** A walk, finished or not. */
export interface Progress {
  readonly graph: Graph;
  /** By node. */
  readonly values: readonly unknown[];
  readonly packing: Packing;
}

/** The node, and those through which it was first reached. */
function pathToRoot({ parents }: Graph, node: number): number[] {
  const nodes: number[] = [];
  for (let each = node; each !== NO_NODE; each = parents[each]) nodes.push(each);
  return nodes;
}

/** The functions that came through `perWorker(() => name)`, which gives each worker that value to change. */
export function perWorkerCode(
  { graph, values, packing }: Progress,
  nodeOf: (value: unknown) => number,
): number[] {
  const closures = [...packing.closures.values()];
  const givers = closures
    .filter(({ source }) => /(=>|\breturn)\s*[\w$.]+;?\s*\}?$/.test(source))
    .map(({ target }) => nodeOf(target))
    .filter((node) => values[graph.parents[node]] instanceof PerWorker);
  return closures
    .map(({ target }) => nodeOf(target))
    .filter((node) => pathToRoot(graph, node).some((each) => givers.includes(each)));
}

function isInPerWorker({ graph, values }: Progress, node: number): boolean {
  return pathToRoot(graph, node).some((each) => values[each] instanceof PerWorker);
}

/**
 * Makes the next walk remake the refused value, or the nearest object that holds it. Throws if neither has a
 * definition.
 */
export function remakeOrRefuse(progress: Progress, node: number, refusal: Refusal): void {
  const { graph, values, packing } = progress;
  if (refusal.remedy !== CREATE_ON_WORKER || isOnlyRetained(graph, node))
    throw refusalError(progress, node, refusal);
  const isInsidePerWorker = isInPerWorker(progress, node);
  for (const holder of pathToRoot(graph, node)) {
    const value = values[holder];
    if (value instanceof PerWorker || packing.remakes.byValue.has(value)) break;
    if (!isObject(value) || value instanceof StandIn) continue;
    if (!isInsidePerWorker && holder !== node && isUserDefined(value, packing)) break;
    const definition = findDefinition(value, packing);
    if (definition === undefined) continue;
    if (!isInsidePerWorker && refusal.isLive)
      throw refusalError(progress, node, suggestPerWorker(refusal, definition));
    try {
      return packing.remakes.add(
        value,
        definition,
        holder === node ? refusal : held(refusal),
        isInsidePerWorker,
        packing,
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw refusalError(
        progress,
        holder,
        new Refusal(`${refusal.reason}, and ${error.reason}`, error.remedy),
      );
    }
  }
  throw refusalError(
    progress,
    node,
    isInsidePerWorker ? new Refusal(refusal.reason, CREATE_INSIDE) : refusal,
  );
}

function held({ reason }: Refusal): Refusal {
  return new Refusal(
    reason.startsWith('it is ') ? reason.replace('is', 'holds') : `it holds a value, and ${reason}`,
  );
}

const CREATE_INSIDE =
  "No constant shows how it was made, so create it inside perWorker's function, or in open().";

/** The program may have changed its own objects since it made them. */
function isUserDefined(value: object, { closures, inspector }: Packing): boolean {
  if (isFunction(value)) return authorOf(value, inspector).origin.kind === 'user';
  return Symbol.iterator in value || chainOf(value).some((link) => closures.has(classOwning(link)!));
}

/**
 * Refuses to repeat a definition with side effects outside `perWorker`. It runs after the last walk, when each
 * definition's uses are known.
 */
export function refuseRemakesWithEffects(progress: Progress): void {
  const { graph, values, packing } = progress;
  for (const [value, remake] of packing.remakes.byValue) {
    const node = values.indexOf(value);
    if (node === -1 || remake.isInsidePerWorker) continue;
    if (isRepeatable(value as object, remake, usageOf(graph, values, packing, [node]), packing)) continue;
    throw refusalError(progress, node, suggestPerWorker(remake.refusal, remake.definition));
  }
}

function suggestPerWorker({ reason }: Refusal, { name, expression, location }: Definition): Refusal {
  const variable = name === 'default' || name === 'exports' ? 'value' : name;
  return new Refusal(
    reason,
    `Use perWorker(() => ${variable}) to have each worker make its own, as ${location.script.placeOf(expression.start)} does.`,
  );
}

function refusalError({ graph, packing }: Progress, node: number, { reason, remedy }: Refusal): ClosureError {
  const path = pathTo(graph, node);
  const advice = isOnlyRetained(graph, node)
    ? `The function does not use it, but the closure cleaner level is ${packing.level}: ` +
      'call setClosureCleanerLevel(ClosureCleanerLevel.RECURSIVE).'
    : remedy;
  return new ClosureError(path, `Cannot send ${path} to the workers: ${reason}. ${advice}`);
}

function isOnlyRetained(graph: Graph, node: number): boolean {
  return pathToRoot(graph, node)
    .slice(0, -1)
    .some((child) => {
      const parent = graph.parents[child];
      const slot = graph.links.subarray(graph.starts[parent], graph.ends[parent]).indexOf(child);
      return layoutOf(graph, parent).parts[slot]?.role === 'retained';
    });
}
