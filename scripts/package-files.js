const PUBLIC_ENTRIES = ['index', 'testing'];

/**
 * The bundler plugin that lets `import` and `require` share one copy of drey, and one set of declarations.
 * The code is ESM, which Node can require. The declarations are CommonJS, which every TypeScript setting can import.
 */
export const packageFiles = {
  name: 'package-files',
  generateBundle() {
    const emit = (fileName, line) => this.emitFile({ type: 'asset', fileName, source: `${line}\n` });
    emit('types/package.json', JSON.stringify({ type: 'commonjs' }));
    for (const entry of PUBLIC_ENTRIES) {
      emit(`${entry}.cjs`, `module.exports = require('./${entry}.js');`);
      for (const extension of ['d.ts', 'd.cts'])
        emit(`${entry}.${extension}`, `export * from './types/src/entries/${entry}.js';`);
    }
  },
};
