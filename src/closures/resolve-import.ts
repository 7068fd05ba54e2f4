import { lazyLibrary } from '../../serializers/core/index.js';

const loadResolver = lazyLibrary<typeof import('import-meta-resolve')>('import-meta-resolve');

/** The URL that a module at `parent` would import. */
export function resolveImport(specifier: string, parent: string): string {
  return loadResolver().resolve(specifier, parent);
}
