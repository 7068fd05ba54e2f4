import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { libraryPath } from './built-in-libraries.js';
import { LAZY_LIBRARY } from './bundler-files.js';

export const BUILT_IN_FILE = './library-*.js';
/** tsx is left as it is: its loader for ES modules must be one. */
const LIBRARY_IMPORT = /\bimport\(("(?!tsx\/)[^"]+")\)/g;
const DECLARATION_OPTIONS = { module: 'nodenext', strict: true, skipLibCheck: true, types: ['node'] };

/**
 * The bundler plugin that lets `import` and `require` share one copy of drey, and one set of declarations. Both are
 * CommonJS, which every runtime, test runner and TypeScript setting can load either way.
 */
export function nodeFiles(publicEntries) {
  return {
    name: 'node-files',
    transform: (code) =>
      code.replace(LAZY_LIBRARY, (_call, name) => `lazyLibrary('${libraryPath(name, BUILT_IN_FILE)}')`),
    // Jest's sandbox has no import(), so a library that loads on first use is required.
    renderChunk: (code) =>
      code.replace(
        LIBRARY_IMPORT,
        'Promise.resolve().then(() => ({ default: require($1), ...require($1) }))',
      ),
    generateBundle(_options, bundle) {
      const emit = (fileName, text) => this.emitFile({ type: 'asset', fileName, source: `${text}\n` });
      emit('package.json', JSON.stringify({ type: 'commonjs' }));
      // For TypeDoc, which reads the declarations, so that it works in an installed package too.
      emit('types/tsconfig.json', JSON.stringify({ compilerOptions: DECLARATION_OPTIONS }));
      for (const entry of publicEntries) {
        const names = bundle[`${entry}.js`].exports.join(', ');
        emit(`${entry}.mjs`, `import entry from './${entry}.js';\nexport const { ${names} } = entry;`);
        for (const extension of ['d.ts', 'd.mts'])
          emit(`${entry}.${extension}`, `export * from './types/src/entries/${entry}.js';`);
      }
    },
    // npm does this when it installs the package, but not when a checkout is built again.
    writeBundle: ({ dir }) => chmodSync(join(dir, 'cli.js'), 0o755),
  };
}
