import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'rolldown';

const PLATFORM = /[\\/]core[\\/]platform[\\/]index\.js$/;
const LAZY_LIBRARY = /\blazyLibrary(?:<[^;]*?>)?\(\s*'([^']+)',?\s*\)/g;

/** These start workers from drey's own files, which a bundle lacks. The runtime refuses before it gets to them. */
const NEEDS_OWN_FILES =
  /[\\/](threads[\\/]executor|flink[\\/]submit[\\/]executor|closures[\\/]send[\\/]pack)\.ts$/;

/** Libraries that bundlers get from drey, as their own files fail in a bundle. Their entries in libraries/ say how. */
const BUILT_IN_NOTICES = {
  yaml: `yaml\n${readFileSync('node_modules/yaml/LICENSE', 'utf8')}`,
  zstd: '@bokuweb/zstd-wasm, under the MIT licence. It holds Zstandard, Copyright Meta Platforms, Inc. and affiliates, under the BSD licence.',
};

/**
 * The bundler plugin for the build that users' bundlers read. It leaves them to choose the host and find libraries,
 * through the `imports` of package.json.
 */
export function bundlerFiles() {
  const libraries = new Set(['zstd']);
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
      return imports.join('') + rest.replace("import('@bokuweb/zstd-wasm')", "import('#libraries/zstd')");
    },
    resolveId: (source, importer = '') =>
      PLATFORM.test(join(importer, '..', source)) ? { id: '#platform', external: true } : null,
    // No module has a side effect, and esbuild warns of an import that names nothing.
    renderChunk: (code) => code.replace(/^import "[^"]+";\n/gm, ''),
    async generateBundle() {
      for (const name of libraries)
        this.emitFile({ type: 'asset', fileName: `libraries/${name}.cjs`, source: await loaderOf(name) });
    },
  };
}

async function loaderOf(name) {
  if (name === 'class-transformer/cjs/storage.js')
    return readFileSync('scripts/build/libraries/class-transformer-storage.cjs', 'utf8');
  if (!(name in BUILT_IN_NOTICES)) return `module.exports = () => require('${name}');`;
  const { output } = await build({
    input: `scripts/build/libraries/${name}.js`,
    platform: 'browser',
    moduleTypes: { '.wasm': 'base64' },
    write: false,
    output: { format: 'cjs', postBanner: `/*! ${BUILT_IN_NOTICES[name]} */` },
  });
  return output[0].code;
}
