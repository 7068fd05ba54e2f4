// A library starts fresh on a worker. Comparing what its exports hold there with what they hold in the program finds
// the settings that the program made, however it made them.
import { types } from 'node:util';
import { ClosureError } from './closure-error.js';
import type { LibraryAddress, LibraryState } from './graph.js';
import { chainOf, isFunction, isObject } from './values.js';

/** Deep enough for `axios.defaults.headers.common.Authorization`, below a module's `default`. */
const MAX_DEPTH = 5;
const MAX_OBJECTS = 5000;
/** Private members, caches and stack traces change with ordinary use. pbjs keeps the user's own classes in `roots`. */
const NOT_A_SETTING = /^_|cache|^(length|name|arguments|caller|constructor|stack|roots)$/i;

/** Elsewhere deep in a library, a key that a fresh copy lacks is usually working state, such as a parser's position. */
const SETTINGS_OBJECT = /config|default.|option|setting/i;

interface Holder {
  readonly object: object;
  readonly path: readonly string[];
}

/** Lists the primitive values below a module's exports, and the methods, which a plug-in may have added. */
export function readSettings(exports: object, hasSetUp: boolean): LibraryState['settings'] {
  const settings: [readonly string[], string][] = [];
  const seen = new Set<unknown>([exports, globalThis, process, process.env]);
  const holders: Holder[] = [{ object: exports, path: [] }];
  for (const { object, path } of holders) {
    const isModule = path.length === 0 && !isFunction(object);
    for (const key of Object.getOwnPropertyNames(object)) {
      const value = NOT_A_SETTING.test(key) ? undefined : readMember(object, key);
      if (value === undefined || typeof value === 'symbol') continue;
      const memberPath = [...path, key];
      if (!isObject(value)) {
        // A module's own flags, such as `isMainThread`, describe the thread and are not settings. An ES module's export
        // is exempt if the job has a set-up function, because that function cannot assign to the export.
        const isExempt =
          isModule && (typeof value === 'boolean' || (hasSetUp && types.isModuleNamespaceObject(object)));
        if (!isExempt) settings.push([memberPath, textOf(value)]);
        continue;
      }
      if (isFunction(value) && (isFunction(object) || path.at(-1) === 'prototype') && path.length <= 2)
        settings.push([memberPath, textOf(value)]);
      const isOpaque = types.isProxy(value) || ArrayBuffer.isView(value) || Array.isArray(value);
      if (isOpaque || seen.has(value) || memberPath.length === MAX_DEPTH || holders.length === MAX_OBJECTS)
        continue;
      if (path.at(-1) === 'prototype' || (key === 'prototype' && path.length > 1)) continue;
      seen.add(value);
      holders.push({ object: value, path: memberPath });
    }
  }
  return settings;
}

/**
 * Records the settings that differ on this worker. Call the returned function after the job's set-up functions. It
 * refuses each setting that they left unchanged.
 */
export function watchSettings({ module, settings }: LibraryState, exports: unknown): () => void {
  const current = (path: readonly string[]): string => textOf(path.reduce(readMember, exports));
  const differing = settings
    .filter(([path, text]) => current(path) !== text && !isBehindGetter(exports, path))
    .filter(([path]) => current(path) !== textOf(undefined) || mayBeAddedSetting(path))
    .map(([path]) => ({ path, fresh: current(path) }));
  return () => {
    const lost = differing.find(({ path, fresh }) => current(path) === fresh);
    if (lost !== undefined) throw lostSetting(module, lost.path);
  };
}

function mayBeAddedSetting(path: readonly string[]): boolean {
  const holders = path.slice(0, -1).filter((key) => key !== 'default' && key !== 'prototype');
  return holders.length <= 1 || holders.some((key) => SETTINGS_OBJECT.test(key));
}

/** A lazy getter stores its result when it is first read, which the program may have done and the worker has not. */
function isBehindGetter(holder: unknown, [key, ...rest]: readonly string[]): boolean {
  if (key === undefined || !isObject(holder)) return false;
  const member = readMember(holder, key);
  if (member !== undefined) return isBehindGetter(member, rest);
  const { get, set } =
    chainOf(holder)
      .map((link) => Object.getOwnPropertyDescriptor(link, key))
      .find(Boolean) ?? {};
  return get !== undefined && !(set !== undefined && isFunction(holder));
}

function lostSetting({ name }: LibraryAddress, path: readonly string[]): ClosureError {
  const setting = (path[0] === 'default' && path.length > 1 ? path.slice(1) : path).join('.');
  return new ClosureError(
    name,
    `The job uses ${name}, whose "${setting}" is not the same on a worker as in the program. Workers load ${name} ` +
      'with its defaults. Configure it in a function given to env.addWorkerSetup() as well.',
  );
}

/** Runs no getter, except that of a static property which can also be set, as Luxon's `Settings.defaultZone` can. */
function readMember(holder: unknown, key: string): unknown {
  if (!isObject(holder) || types.isProxy(holder)) return undefined;
  try {
    const { value, get, set } = Object.getOwnPropertyDescriptor(holder, key) ?? {};
    return get !== undefined && set !== undefined && isFunction(holder) ? get.call(holder) : value;
  } catch {
    // The export is not initialised yet, or the getter needs something that is missing.
    return undefined;
  }
}

function textOf(value: unknown): string {
  return isObject(value) ? typeof value : `${typeof value} ${String(value)}`;
}
