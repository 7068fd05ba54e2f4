import { isBuiltin } from 'node:module';

// The language's globals and most of Node's are not enumerable, whereas whatever a program assigns is.
const ENUMERABLE_GLOBALS_OF_NODE = new Set([
  'atob',
  'btoa',
  'clearImmediate',
  'clearInterval',
  'clearTimeout',
  'crypto',
  'fetch',
  'global',
  'localStorage',
  'navigator',
  'performance',
  'queueMicrotask',
  'sessionStorage',
  'setImmediate',
  'setInterval',
  'setTimeout',
  'structuredClone',
]);

/** Whether this thread has a global that a fresh worker lacks. `node -e` adds one for each builtin module. */
export function isAddedGlobal(name: string): boolean {
  const descriptor = Object.getOwnPropertyDescriptor(globalThis, name);
  if (descriptor === undefined || ENUMERABLE_GLOBALS_OF_NODE.has(name)) return false;
  return descriptor.enumerable === true || (isBuiltin(name) && name !== 'process' && name !== 'console');
}
