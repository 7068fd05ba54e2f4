import { fileURLToPath } from 'node:url';
import type { Closure } from './captures.js';
import { part, type PartValue } from './description.js';
import { namespaceOfLoadedModule } from './export-index.js';
import { findPackage } from './packages.js';
import type { Packing } from './packing.js';
import { commonJsModules, loadedEsModules, loadedScripts } from './scripts.js';

/**
 * Deals with the `import()` and `require()` calls in a function. A package is noted, for another host. A module of
 * the user's that has run here travels by value, so that it does not run again. The worker loads anything else.
 */
export function importsOf({ syntax, script }: Closure, packing: Packing): PartValue[] {
  return [...syntax.specifiers].flatMap((specifier) => {
    const location = findPackage(specifier, script.shipped.url);
    if (location !== undefined) packing.packages.add(location);
    if (!specifier.startsWith('.')) return [];
    const exports = loadedExports(new URL(specifier, script.shipped.url), packing);
    return exports === undefined ? [] : [part('module', exports, specifier)];
  });
}

export function loadedExports(url: URL, packing: Packing): unknown {
  // CommonJS and tsx let a specifier omit the extension or give another.
  const stemOf = (path: string): string => path.replace(/([\\/]index)?\.([cm]?[jt]sx?|json)$/, '');
  const isWanted = (path: string): boolean => stemOf(path) === stemOf(fileURLToPath(url));

  loadedScripts(packing.inspector);
  const esModule = loadedEsModules().find((candidate) => isWanted(fileURLToPath(candidate)));
  if (esModule !== undefined) return namespaceOfLoadedModule(esModule);
  return commonJsModules[Object.keys(commonJsModules).find(isWanted) ?? '']?.exports;
}
