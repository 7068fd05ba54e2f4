import type { ClosureCleanerLevel } from '../../config/index.js';
import type { MemberAddress, ShippedScript } from '../graph.js';
import type { Callable } from '../values.js';
import type { Closure } from './captures.js';
import type { Inspector } from './inspector.js';
import { ModuleViews } from './module-views.js';
import { PackageList } from './packages.js';
import type { Patch } from './patches.js';
import type { Remakes } from './remake.js';
import type { UserScript } from './scripts.js';

/** An object that has a function in one of its fields or elements. */
export interface Holder {
  readonly object: object;
  readonly key: string | symbol | undefined;
}

export interface Method {
  readonly owner: Callable;
  readonly address: MemberAddress;
}

/** What one walk over a job's values has learnt so far. */
export class Packing {
  readonly modules = new ModuleViews();
  readonly packages = new PackageList();
  readonly scripts: ShippedScript[] = [];
  /** The user's functions and classes that travel. */
  readonly closures = new Map<Callable, Closure>();
  readonly holders = new Map<Callable, Holder[]>();
  /** The functions that are roots or that a variable names, as opposed to those only held in fields. */
  readonly named = new Set<unknown>();
  /** The methods of the classes met, by their source. */
  readonly methods = new Map<string, Method[]>();
  /** Captured values that a worker may change. */
  readonly unwatched = new Set<unknown>();

  constructor(
    readonly inspector: Inspector,
    readonly level: ClosureCleanerLevel,
    readonly roots: ReadonlySet<unknown>,
    readonly patches: readonly Patch[],
    readonly remakes: Remakes,
  ) {}

  scriptIndex({ shipped }: UserScript): number {
    const index = this.scripts.indexOf(shipped);
    return index === -1 ? this.scripts.push(shipped) - 1 : index;
  }
}
