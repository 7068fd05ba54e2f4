import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { libraryPath } from './built-in-libraries.js';

export const BUILT_IN_PATH = '#built-in/*';
export const LAZY_LIBRARY = /\blazyLibrary(?:<[^;]*?>)?\(\s*'([^']+)',?\s*\)/g;
const PLATFORM = /[\\/]core[\\/]platform[\\/]index\.js$/;

/** These start workers from drey's own files, which a bundle lacks. The runtime refuses before it gets to them. */
const NEEDS_OWN_FILES =
  /[\\/](threads[\\/]executor|flink[\\/]submit[\\/]executor|closures[\\/]send[\\/]pack)\.ts$/;

/**
 * The bundler plugin for the build that users' bundlers read. It leaves them to choose the host and find libraries,
 * through the `imports` of package.json.
 */
export function bundlerFiles() {
  const libraries = new Set();
  return {
    name: 'bundler-files',
    load: (id) => (NEEDS_OWN_FILES.test(id) ? 'export {};' : null),
    transform(code) {
      const imports = [];
      // A `require` in a function is the one form that bundlers follow, and yet run only on first use.
      const rest = code.replace(LAZY_LIBRARY, (_call, name) => {
        libraries.add(name);
        return `library${imports.push(`import library${imports.length} from '#libraries/${name}';`) - 1}`;
      });
      return imports.join('') + rest;
    },
    resolveId: (source, importer = '') =>
      PLATFORM.test(join(importer, '..', source)) ? { id: '#platform', external: true } : null,
    generateBundle(_options, bundle) {
      if ('serializers/core/load-library.js' in bundle)
        this.error(
          'A call of lazyLibrary has no literal name, which would break every bundle for a browser.',
        );
      // No module has a side effect, and esbuild warns of an import that names nothing.
      for (const chunk of Object.values(bundle))
        chunk.code &&= chunk.code.replace(/^import "[^"]+";\n/gm, '');
      for (const name of libraries)
        this.emitFile({ type: 'asset', fileName: `libraries/${name}.cjs`, source: loaderOf(name) });
    },
  };
}

function loaderOf(name) {
  if (name === 'class-transformer/cjs/storage.js')
    return readFileSync('scripts/build/libraries/class-transformer-storage.cjs', 'utf8');
  return `module.exports = () => require('${libraryPath(name, BUILT_IN_PATH)}');`;
}
