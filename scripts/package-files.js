import { chmodSync } from 'node:fs';
import { join } from 'node:path';

const PUBLIC_ENTRIES = ['index', 'testing'];
const DECLARATION_OPTIONS = { module: 'nodenext', strict: true, skipLibCheck: true, types: ['node'] };

// A plain `require` would pass through loaders such as tsx, which compile an ES module into a second copy of it.
// Going through a re-export also spares Node 20.19.0 a false cycle when one program both imports and requires drey.
const commonJsEntry = (entry) => `const { Module } = require('node:module');

const path = __filename + '.mjs';
const reexport = new Module(path, module);
reexport._compile("export * from './${entry}.js';", path, 'module');
module.exports = reexport.exports;`;

/**
 * The bundler plugin that lets `import` and `require` share one copy of drey, and one set of declarations.
 * The code is ESM, which Node can require. The declarations are CommonJS, which every TypeScript setting can import.
 */
export const packageFiles = {
  name: 'package-files',
  generateBundle() {
    const emit = (fileName, text) => this.emitFile({ type: 'asset', fileName, source: `${text}\n` });
    emit('types/package.json', JSON.stringify({ type: 'commonjs' }));
    // For TypeDoc, which reads the declarations, so that it works in an installed package too.
    emit('types/tsconfig.json', JSON.stringify({ compilerOptions: DECLARATION_OPTIONS }));
    for (const entry of PUBLIC_ENTRIES) {
      emit(`${entry}.cjs`, commonJsEntry(entry));
      for (const extension of ['d.ts', 'd.cts'])
        emit(`${entry}.${extension}`, `export * from './types/src/entries/${entry}.js';`);
    }
  },
  // npm does this when it installs the package, but not when a checkout is built again.
  writeBundle: ({ dir }) => chmodSync(join(dir, 'cli.js'), 0o755),
};
