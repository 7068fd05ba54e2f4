import { chmodSync } from 'node:fs';
import { join } from 'node:path';

const PUBLIC_ENTRIES = ['index', 'testing'];
const DECLARATION_OPTIONS = { module: 'nodenext', strict: true, skipLibCheck: true, types: ['node'] };

/**
 * The bundler plugin that lets `import` and `require` share one copy of drey, and one set of declarations.
 * The code is ESM, which Node can require. The declarations are CommonJS, which every TypeScript setting can import.
 */
export const packageFiles = {
  name: 'package-files',
  generateBundle() {
    const emit = (fileName, line) => this.emitFile({ type: 'asset', fileName, source: `${line}\n` });
    emit('types/package.json', JSON.stringify({ type: 'commonjs' }));
    // For TypeDoc, which reads the declarations, so that it works in an installed package too.
    emit('types/tsconfig.json', JSON.stringify({ compilerOptions: DECLARATION_OPTIONS }));
    for (const entry of PUBLIC_ENTRIES) {
      // Under a loader such as tsx, the plain `require` of Node 20 cannot load an ES module.
      emit(`${entry}.cjs`, `module.exports = module.require('./${entry}.js');`);
      for (const extension of ['d.ts', 'd.cts'])
        emit(`${entry}.${extension}`, `export * from './types/src/entries/${entry}.js';`);
    }
  },
  // npm does this when it installs the package, but not when a checkout is built again.
  writeBundle: ({ dir }) => chmodSync(join(dir, 'cli.js'), 0o755),
};
