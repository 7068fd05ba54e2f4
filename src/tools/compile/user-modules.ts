// Where a compiled module imports the user's classes, functions and serializers from.
import { createRequire } from 'node:module';
import { dirname, relative, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Inspector } from '../../closures/index.js';

/** One of the user's files that has run. */
export interface UserModule {
  readonly path: string;
  readonly exports: Readonly<Record<string, unknown>>;
}

const require = createRequire(import.meta.url);
/** This module is bundled into dist. */
const OWN_FOLDER = dirname(fileURLToPath(import.meta.url)) + sep;

/** Every file that this process has loaded, but for libraries and `besides`. Those with the fewest exports come first. */
export async function loadedUserModules(besides: string): Promise<UserModule[]> {
  const isUsers = (path: string): boolean =>
    path !== besides && !path.startsWith(OWN_FOLDER) && !path.split(sep).includes('node_modules');
  const modules = new Map<string, UserModule['exports']>();
  for (const path of loadedEsModules().filter(isUsers))
    modules.set(path, await import(pathToFileURL(path).href));
  for (const path of Object.keys(require.cache).filter(isUsers))
    if (!modules.has(path)) modules.set(path, Object(require.cache[path]!.exports));
  const sizeOf = ({ exports }: UserModule): number => Object.keys(exports).length;
  // A file that only passes on the exports of others has more of them, and would bring more into a bundle.
  return Array.from(modules, ([path, exports]) => ({ path, exports })).sort(
    (one, other) => sizeOf(one) - sizeOf(other) || (one.path < other.path ? -1 : 1),
  );
}

/** Node lists ES modules only to a debugger. */
function loadedEsModules(): string[] {
  const scripts = Inspector.lend((inspector) => [...inspector.scripts().values()]);
  const files = scripts.filter(
    ({ url, isModule }) => isModule && url.startsWith('file:') && !url.includes('?'),
  );
  return files.map(({ url }) => fileURLToPath(url));
}

/** How the file `importer` names the file `path`. */
export function specifierOf(path: string, importer: string): string {
  const steps = relative(dirname(importer), path).replaceAll(sep, '/');
  return steps.startsWith('../') ? steps : `./${steps}`;
}
