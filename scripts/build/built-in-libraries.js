import { readFileSync } from 'node:fs';
import { build } from 'rolldown';

const licenceOf = (name) => `${name}\n${readFileSync(`node_modules/${name}/LICENSE`, 'utf8')}`;

/**
 * Libraries that drey carries inside, as one file each. Their packages take 5 MB, of which drey uses a tenth, and two
 * of them fail in a bundle. Each has an entry in libraries/.
 */
const BUILT_IN = {
  yaml: { entry: 'yaml', notice: licenceOf('yaml') },
  '@dagrejs/dagre': { entry: 'dagre', notice: `@dagrejs/graphlib and ${licenceOf('@dagrejs/dagre')}` },
  '@bokuweb/zstd-wasm': {
    entry: 'zstd',
    notice:
      '@bokuweb/zstd-wasm, under the MIT licence. It holds Zstandard, Copyright Meta Platforms, Inc. and affiliates, under the BSD licence.',
  },
};

/** Where a build finds a library. `pattern` is the place of the built-in ones, with a `*` for the entry's name. */
export function libraryPath(name, pattern) {
  return Object.hasOwn(BUILT_IN, name) ? pattern.replace('*', BUILT_IN[name].entry) : name;
}

/** The bundler plugin that writes those files. */
export const builtInLibraries = {
  name: 'built-in-libraries',
  async generateBundle() {
    for (const { entry, notice } of Object.values(BUILT_IN)) {
      const { output } = await build({
        input: `scripts/build/libraries/${entry}.js`,
        platform: 'browser',
        moduleTypes: { '.wasm': 'base64' },
        write: false,
        output: { format: 'cjs', minify: true, postBanner: `/*! ${notice} */` },
      });
      this.emitFile({ type: 'asset', fileName: `library-${entry}.js`, source: output[0].code });
    }
  },
};
