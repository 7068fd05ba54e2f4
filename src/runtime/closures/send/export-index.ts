import { createRequire, isBuiltin } from 'node:module';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { types } from 'node:util';
import { loadedChunks } from '../chunks.js';
import type { LibraryAddress, ModuleAddress, Reference } from '../graph.js';
import { isFunction, isObject, ownValue, sourceOf, type Callable } from '../values.js';
import { isAddedGlobal } from './globals.js';
import { libraryAddressOf } from './packages.js';
import { isDreyFile, loadedEsModules } from './scripts.js';

// What Node, drey and the loaded libraries export, by identity. These values travel as references.

interface Exported {
  readonly value: unknown;
  readonly reference: Reference;
}

export const commonJsModules = createRequire(import.meta.url).cache;

const references = new WeakMap<object, Reference>();
const symbolReferences = new Map<symbol, Reference>();
const prototypeOwners = new WeakMap<object, Callable>();
const modules: Exported[] = [];
const userNamespaces = new Map<string, unknown>();
/** The builtins, chunks and files that were indexed or passed over. */
const visited = new Set<unknown>();

export function referenceTo(value: object | symbol): Reference | undefined {
  return typeof value === 'symbol' ? symbolReferences.get(value) : references.get(value);
}

/** The exported class that has this prototype. */
export function exportedOwnerOf(prototype: object): Callable | undefined {
  return prototypeOwners.get(prototype);
}

/** Brings the index up to date with everything that can be listed without the debugger. */
export function indexLoadedModules(): void {
  if (isNew(globalThis)) indexGlobals();
  indexBuiltins();
  for (const chunk of loadedChunks().filter(isNew)) {
    indexModule(chunk.bindings(), { kind: 'drey', file: basename(fileURLToPath(chunk.url)) }, 2);
  }
  for (const [path, module] of Object.entries(commonJsModules)) {
    if (!module?.loaded || !isNew(path)) continue;
    const address = libraryAddressOf(path, false);
    if (address !== undefined && !isDreyFile(path)) indexModule(module.exports, address, 1);
  }
}

function isNew(key: unknown): boolean {
  return !visited.has(key) && Boolean(visited.add(key));
}

function indexGlobals(): void {
  const module = { kind: 'global' } as const;
  indexModule(globalThis, module, 1);
  // Reading Node's other global getters would load large modules.
  for (const name of ['process', 'Buffer', 'performance'] as const) {
    index({ value: globalThis[name], reference: { module, path: [name] } }, 0);
  }
  index({ value: process.env, reference: { module, path: ['process', 'env'] } }, 0);
  for (const name of Object.getOwnPropertyNames(Symbol)) {
    const value = ownValue(Symbol, name);
    if (typeof value === 'symbol') symbolReferences.set(value, { module, path: ['Symbol', name] });
  }
}

function indexBuiltins(): void {
  const require = createRequire(import.meta.url);
  for (const entry of Reflect.get(process, 'moduleLoadList') as string[]) {
    const name = /^NativeModule ([^_].*)/.exec(entry)?.[1];
    if (name !== undefined && isBuiltin(`node:${name}`) && isNew(entry)) {
      indexModule(require(`node:${name}`), { kind: 'builtin', name: `node:${name}` }, 1);
    }
  }
}

function indexModule(exports: unknown, module: ModuleAddress, depth: number): void {
  const root = { value: exports, reference: { module, path: [] } };
  modules.push(root);
  index(root, depth);
}

/** Goes level by level, so that each value gets its shortest path. */
function index(root: Exported, depth: number): void {
  let level = [root].filter(remember);
  for (let step = 0; step < depth; step++)
    level = level.flatMap((parent) => membersOf(parent)).filter(remember);
}

function remember({ value, reference }: Exported): boolean {
  if (typeof value === 'symbol' && !symbolReferences.has(value)) symbolReferences.set(value, reference);
  if (!isObject(value) || references.has(value)) return false;
  references.set(value, reference);
  const prototype = isFunction(value) ? ownValue(value, 'prototype') : undefined;
  if (isObject(prototype) && !references.has(prototype)) {
    references.set(prototype, { module: reference.module, path: [...reference.path, 'prototype'] });
    prototypeOwners.set(prototype, value as Callable);
  }
  return true;
}

/** A getter that only passes on a value, as compilers write for `export`. Any other might load or create something. */
const FORWARDING_GETTER = /^[^(]*\(\)[^(]*$/;

function membersOf({ value: holder, reference }: Exported, wantedName?: string): Exported[] {
  if (!isObject(holder) || isList(holder) || ArrayBuffer.isView(holder) || types.isProxy(holder)) return [];
  const { module, path } = reference;
  const isNode = module.kind === 'global' || module.kind === 'builtin';
  const isCompiledModule = ownValue(holder, '__esModule') === true;
  const members: Exported[] = [];
  for (const name of Object.getOwnPropertyNames(holder)) {
    if (holder === globalThis && isAddedGlobal(name)) continue;
    const { get, value: data } = Object.getOwnPropertyDescriptor(holder, name) as PropertyDescriptor;
    const mayRun =
      get !== undefined &&
      ((name === wantedName && path.length === 0) ||
        (isCompiledModule && FORWARDING_GETTER.test(sourceOf(get))));
    const value: unknown = mayRun ? Reflect.get(holder, name) : data;
    if (!isObject(value) && typeof value !== 'symbol') continue;
    // The likes of process.argv and process.mainModule describe this thread.
    if (isNode && (isList(value) || name === 'mainModule')) continue;
    members.push({ value, reference: { module, path: [...path, name] } });
  }
  return members;
}

function isList(value: unknown): boolean {
  return Array.isArray(value) && value !== Array.prototype;
}

const SEARCH_DEPTH = 4;

/** Looks deeper than the index does for one function, such as a static method, in the modules that could have it. */
export function searchExports(
  wanted: Callable,
  couldHave: (module: ModuleAddress) => boolean,
): Reference | undefined {
  const name = ownValue(wanted, 'name') as string | undefined;
  const seen = new Set<unknown>();
  let level = modules.filter(({ reference }) => couldHave(reference.module));
  for (let depth = 0; depth < SEARCH_DEPTH; depth++) {
    const next: Exported[] = [];
    for (const parent of level) {
      for (const member of membersOf(parent, name)) {
        if (member.value === wanted) return (remember(member), member.reference);
        if (!seen.has(member.value)) next.push(member);
        seen.add(member.value);
      }
    }
    level = next;
  }
  return undefined;
}

/** Thrown to have `pack` index ES modules, which only `import()` can show, and then start again. */
export class UnindexedModules {
  constructor(readonly urls: readonly string[]) {}
}

/** Makes sure that the entry of a library is indexed, as a worker should load it the way that the user did. */
export function demandEntryOf(packageName: string): void {
  demand(esModulesOf(packageName).slice(0, 1));
}

/** Makes sure that every module which might export something from this file is indexed, likeliest first. */
export function demandExportersOf({ name, directory, file }: LibraryAddress): void {
  const urls = esModulesOf(name);
  demand(urls.filter((url) => fileURLToPath(url).replaceAll('\\', '/') === `${directory}/${file}`));
  demand(urls);
}

/** The namespace of one of the user's ES modules that is loaded already. */
export function demandUserModule(url: string): unknown {
  demand([url]);
  return userNamespaces.get(url);
}

function esModulesOf(packageName: string): string[] {
  if (packageName === 'drey') return [];
  return loadedEsModules().filter((url) => libraryAddressOf(fileURLToPath(url), true)?.name === packageName);
}

function demand(urls: string[]): void {
  const missing = urls.filter((url) => !visited.has(url));
  if (missing.length > 0) throw new UnindexedModules(missing);
}

/** Importing a module that is still in a top-level `await`, as a test runner's entry is, may never finish. */
const PATIENCE_MS = 2000;

export async function indexEsModules(urls: readonly string[]): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  await new Promise((finish) => {
    timer = setTimeout(finish, PATIENCE_MS);
    const imports = urls.map(async (url) => {
      const namespace: unknown = await import(url);
      const address = libraryAddressOf(fileURLToPath(url), true);
      if (address === undefined) userNamespaces.set(url, namespace);
      else indexModule(namespace, address, 1);
      timer?.refresh();
    });
    void Promise.allSettled(imports).then(finish);
  });
  clearTimeout(timer);
  timer = undefined;
  for (const url of urls) visited.add(url);
}
