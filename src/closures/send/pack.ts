import type { Class } from '../../../serializers/core/index.js';
import type { ClosureCleanerLevel } from '../../config/index.js';
import { ClosureError } from '../closure-error.js';
import { decodeGraph, encodeGraph } from '../graph-bytes.js';
import type { PackageLocation } from '../graph.js';
import { release } from './columns.js';
import { indexEsModules, indexLoadedModules, UnindexedModules } from './export-index.js';
import { authorName } from './foreign.js';
import { Inspector } from './inspector.js';
import { Packing } from './packing.js';
import type { RootDescriptions } from './parameters.js';
import { findPatches, installing, nameOfPatch, type Patch } from './patches.js';
import { checkSettings } from './settings.js';
import { usageOf } from './usage.js';
import { type Root, Walk, type Walked } from './walk.js';

export { findLiteralFields } from './handed.js';
export type { Root };

/** The descriptions are empty unless `describe` is set. */
export interface Packed extends RootDescriptions {
  readonly bytes: Uint8Array;
  /** Every class reached, apart from Node's, in the order in which `unpack` gives them. */
  readonly classes: Class[];
  /** The installed packages that the values refer to, apart from drey. Their own dependencies are not listed. */
  readonly packages: PackageLocation[];
}

export interface PackOptions {
  readonly level: ClosureCleanerLevel;
  readonly describe?: boolean;
}

/**
 * Turns values into bytes from which `unpack` makes them again on another thread or host. The user's code and data
 * travel by value; what Node, drey and installed packages export travels by reference.
 */
export async function pack(roots: readonly Root[], { level, describe }: PackOptions): Promise<Packed> {
  const packed = await packWithFullIndex(roots, level);
  const description = describe
    ? (await import('./parameters.js')).describeRoots(decodeGraph(packed.bytes), roots)
    : { parameters: new Map(), internalPaths: new Set<string>(), code: new Map() };
  // This thread is about to idle, and would keep the walk's tables while the workers make their copies.
  if (packed.bytes.length > LARGE_JOB_BYTES) await Inspector.collectGarbage();
  return { ...packed, ...description };
}

const LARGE_JOB_BYTES = 8 << 20;

async function packWithFullIndex(
  roots: readonly Root[],
  level: ClosureCleanerLevel,
): Promise<Omit<Packed, keyof RootDescriptions>> {
  for (;;) {
    try {
      indexLoadedModules();
      // There is no pause in this, so the bytes show all values as they were at one moment.
      const { graph, classes, packing } = Inspector.lend((inspector) => walkJob(roots, level, inspector));
      const bytes = encodeGraph({ ...graph, valueCount: roots.length }, release);
      return { bytes, classes, packages: packing.packages.toArray() };
    } catch (error) {
      if (!(error instanceof UnindexedModules)) throw error;
      await indexEsModules(error.urls);
    }
  }
}

/** Walks the roots, and what the program has set up for them. */
function walkJob(roots: readonly Root[], level: ClosureCleanerLevel, inspector: Inspector): Walked {
  const walk = (all: readonly Root[], patches: readonly Patch[] = []): Walked =>
    Walk.through(
      all,
      (remakes) => new Packing(inspector, level, new Set(all.map(({ value }) => value)), patches, remakes),
    );
  const walked = walk(roots);
  const { graph, values, packing } = walked;
  const job = usageOf(graph, values, packing);
  const setUpNodes = roots.flatMap(({ isSetUp }, index) => (isSetUp ? graph.links[index] : []));
  const setUp = usageOf(graph, values, packing, setUpNodes);
  const libraries = checkSettings(graph, job, setUp, packing);

  const patches = findPatches(job, setUp, inspector);
  const rootOf = (patch: Patch): Root => ({ path: nameOfPatch(patch), value: installing(patch) });
  const travelling = patches.filter((patch) => {
    try {
      return Boolean(walk([rootOf(patch)], patches));
    } catch (error) {
      if (!(error instanceof ClosureError)) throw error;
      if (patch.isUsed) throw lostPatch(patch, error);
      return false;
    }
  });
  const whole = travelling.length === 0 ? walked : walk([...roots, ...travelling.map(rootOf)], patches);
  return { ...whole, graph: { ...whole.graph, libraries } };
}

function lostPatch(patch: Patch, cause: ClosureError): ClosureError {
  const name = nameOfPatch(patch);
  const { origin, position } = patch.maker;
  const author =
    origin.kind === 'user' ? `at ${origin.placeOf(origin.offsetAt(position!))}` : `by ${authorName(origin)}`;
  return new ClosureError(
    name,
    `The job uses ${name}, which was replaced ${author} with a function that cannot travel. Workers start without ` +
      'that. Replace it in a function given to env.addWorkerSetup(), or run the job with execution.target: inline.',
    { cause },
  );
}
