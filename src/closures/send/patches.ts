// What the program has put in place of, or added to, the built-ins. A fresh worker has none of it.
import { types } from 'node:util';
import type { Reference } from '../graph.js';
import { type Callable, isFunction, isNative, isObject, ownValue } from '../values.js';
import { ownProperties, recipe, referenceStandIn, StandIn } from './description.js';
import { isAddedGlobal } from './globals.js';
import type { Inspector } from './inspector.js';
import { type Author, authorOf } from './scripts.js';
import type { Usage } from './usage.js';

export interface Patch {
  readonly holder: Reference;
  readonly key: string | symbol;
  readonly descriptor: PropertyDescriptor;
  readonly maker: Author;
  /** Whether the job's own code uses it. Otherwise only a library or the language might. */
  readonly isUsed: boolean;
}

/** The language calls these without the code naming them. */
const IMPLICIT_METHODS = ['toJSON', 'toString', 'valueOf'];
const NAMESPACES = ['console', 'Intl', 'JSON', 'Math', 'Reflect'];

/** Finds the user's own patches, and those of libraries that the job uses, unless a set-up function repeats them. */
export function findPatches(job: Usage, setUp: Usage, inspector: Inspector): Patch[] {
  const patches: Patch[] = [];
  const scan = (target: unknown, holder: Reference, isLanguage: boolean): void => {
    if (!isObject(target) || types.isProxy(target)) return;
    const owner = holder.path.at(0);
    const isNamed = owner === undefined || job.words.has(owner);
    for (const [key, descriptor] of ownProperties(target)) {
      const name = String(key);
      const held: unknown = descriptor.value ?? (target === globalThis ? undefined : descriptor.get);
      // Such as `Math.TAU`. The language's own constants are not enumerable, and workers make `Symbol.metadata` themselves.
      const isAddedData =
        isLanguage && descriptor.enumerable === true && descriptor.writable === true && target !== Symbol;
      if (
        !(isFunction(held) || isAddedData) ||
        name === 'constructor' ||
        (target === globalThis && (key !== name || isAddedGlobal(name)))
      )
        continue;
      const isImplicit = isNamed && IMPLICIT_METHODS.includes(name);
      const isUsed =
        isImplicit ||
        (isNamed && job.words.has(name)) ||
        (holder.path.at(1) === 'prototype' && job.members.has(name));
      // Telling Node's own JavaScript from a patch takes the inspector, which is slow.
      if (!isUsed && !isLanguage && !(target === globalThis && descriptor.enumerable)) continue;
      const maker = patchAuthor(held, inspector);
      if (maker === undefined || setUp.words.has(name)) continue;
      const { origin } = maker;
      const counts =
        origin.kind === 'user' ||
        (isUsed &&
          !isInstrumentation(holder) &&
          !(origin.kind === 'library' && setUp.packages.has(origin.name)));
      if (counts) patches.push({ holder, key, descriptor, maker, isUsed });
    }
  };

  const module = { kind: 'global' } as const;
  scan(globalThis, { module, path: [] }, false);
  const replaced = new Set([...patches.map(({ key }) => key), 'global', 'globalThis', 'process']);
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (replaced.has(name) || isAddedGlobal(name)) continue;
    const data = ownValue(globalThis, name);
    const isLanguage = NAMESPACES.includes(name) || (isFunction(data) && isNative(data));
    if (!isLanguage && !job.globals.has(name)) continue;
    const value: unknown = Reflect.get(globalThis, name);
    scan(value, { module, path: [name] }, isLanguage);
    if (isFunction(value)) scan(value.prototype, { module, path: [name, 'prototype'] }, isLanguage);
  }
  for (const name of job.builtins)
    scan(process.getBuiltinModule(name), { module: { kind: 'builtin', name }, path: [] }, false);
  return patches;
}

/** Test runners and monitors wrap the console and Node's modules, and workers load reflect-metadata themselves. */
function isInstrumentation({ module, path }: Reference): boolean {
  return module.kind === 'builtin' || path[0] === 'console' || path[0] === 'Reflect';
}

function patchAuthor(held: unknown, inspector: Inspector): Author | undefined {
  // Neither plain data nor a proxy, such as a mock of node:test, shows who made it.
  if (!isFunction(held) || types.isProxy(held)) return { origin: { kind: 'node' } };
  if (isNative(held) && !String(ownValue(held, 'name')).startsWith('bound ')) return undefined;
  const maker = authorOf(held, inspector);
  return maker.origin.kind === 'node' ? undefined : maker;
}

/** Such as `Date.prototype.toJSON`. */
export function nameOfPatch({ holder: { module, path }, key }: Patch): string {
  const start = module.kind === 'builtin' ? [module.name] : path.length === 0 ? ['globalThis'] : [];
  return [...start, ...path, String(key)].join('.');
}

/** Has a worker make the same patch. */
export function installing({ holder, key, descriptor }: Patch): StandIn {
  return new StandIn(recipe(Object, 'defineProperty', [referenceStandIn(holder), key, descriptor]));
}

/** Where a worker has the function that a patch has replaced here, and may still call. */
export function replacedOriginal(original: Callable, patches: readonly Patch[]): Reference | undefined {
  const [patch, another] = patches.filter(({ key }) => key === original.name);
  if (patch === undefined || another !== undefined) return undefined;
  return { module: patch.holder.module, path: [...patch.holder.path, original.name] };
}
