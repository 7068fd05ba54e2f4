// What becomes of a value that was refused: it is made again on the workers, or the job gets an error.
import { ClosureError } from '../closure-error.js';
import { type Graph, layoutOf, NO_NODE } from '../graph.js';
import { pathTo } from '../paths.js';
import { PerWorker } from '../per-worker.js';
import { chainOf, classOwning, isFunction, isObject } from '../values.js';
import { type Definition, findDefinition } from './definitions.js';
import { CREATE_ON_WORKER, Refusal, StandIn } from './description.js';
import type { Packing } from './packing.js';
import { isRepeatable } from './repeatable.js';
import { makerOf } from './scripts.js';
import { usageOf } from './usage.js';

/** A walk, finished or not. */
export interface Progress {
  readonly graph: Graph;
  /** By node. */
  readonly values: readonly unknown[];
  readonly packing: Packing;
}

/** The node, and those through which it was first reached. */
function ancestry({ parents }: Graph, node: number): number[] {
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
    .filter((node) => ancestry(graph, node).some((each) => givers.includes(each)));
}

function isInPerWorker({ graph, values }: Progress, node: number): boolean {
  return ancestry(graph, node).some((each) => values[each] instanceof PerWorker);
}

/** Arranges for the next walk to make the refused value again, or the nearest that holds it. Throws if it cannot. */
export function rescue(progress: Progress, node: number, refusal: Refusal): void {
  const { graph, values, packing } = progress;
  if (refusal.remedy !== CREATE_ON_WORKER || isOnlyRetained(graph, node))
    throw refusalError(progress, node, refusal);
  const isAsked = isInPerWorker(progress, node);
  for (const holder of ancestry(graph, node)) {
    const value = values[holder];
    if (value instanceof PerWorker || packing.remakes.byValue.has(value)) break;
    if (!isObject(value) || value instanceof StandIn) continue;
    if (!isAsked && holder !== node && isUsersOwn(value, packing)) break;
    const definition = findDefinition(value, packing);
    if (definition === undefined) continue;
    if (!isAsked && refusal.isLive) throw refusalError(progress, node, mustAsk(refusal, definition));
    try {
      return packing.remakes.add(
        value,
        definition,
        holder === node ? refusal : held(refusal),
        isAsked,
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
  throw refusalError(progress, node, isAsked ? new Refusal(refusal.reason, CREATE_INSIDE) : refusal);
}

function held({ reason }: Refusal): Refusal {
  return new Refusal(
    reason.startsWith('it is ') ? reason.replace('is', 'holds') : `it holds a value, and ${reason}`,
  );
}

const CREATE_INSIDE =
  "No constant shows how it was made, so create it inside perWorker's function, or in open().";

/** The program may have changed its own objects since it made them. */
function isUsersOwn(value: object, { closures, inspector }: Packing): boolean {
  if (isFunction(value)) return makerOf(value, inspector).origin.kind === 'user';
  return Symbol.iterator in value || chainOf(value).some((link) => closures.has(classOwning(link)!));
}

/** After the last walk, when all that each expression uses is known. */
export function refuseUnaskedEffects(progress: Progress): void {
  const { graph, values, packing } = progress;
  for (const [value, remake] of packing.remakes.byValue) {
    const node = values.indexOf(value);
    if (node === -1 || remake.isAsked) continue;
    if (isRepeatable(value as object, remake, usageOf(graph, values, packing, [node]), packing)) continue;
    throw refusalError(progress, node, mustAsk(remake.refusal, remake.definition));
  }
}

function mustAsk({ reason }: Refusal, { name, expression, viewpoint }: Definition): Refusal {
  const variable = name === 'default' || name === 'exports' ? 'value' : name;
  return new Refusal(
    reason,
    `Use perWorker(() => ${variable}) to have each worker make its own, as ${viewpoint.script.placeOf(expression.start)} does.`,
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
  return ancestry(graph, node)
    .slice(0, -1)
    .some((child) => {
      const parent = graph.parents[child];
      const slot = graph.links.subarray(graph.starts[parent], graph.ends[parent]).indexOf(child);
      return layoutOf(graph, parent).parts[slot]?.role === 'retained';
    });
}
