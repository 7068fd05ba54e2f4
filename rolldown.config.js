import { readdirSync, readFileSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import { build } from 'rolldown';
import { builtInLibraries, libraryPath } from './scripts/build/built-in-libraries.js';
import { BUILT_IN_PATH, bundlerFiles } from './scripts/build/bundler-files.js';
import { BUILT_IN_FILE, nodeFiles } from './scripts/build/node-files.js';
import { CHUNK_LIST, registerChunks } from './scripts/build/register-chunks.js';
import { RUNTIME_CHUNK, runtimeChunk } from './scripts/build/runtime-chunk.js';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const define = { DREY_VERSION: JSON.stringify(manifest.version) };
// A public entry is a file in src/entries that package.json exports.
const publicSources = Object.values(manifest.exports).flatMap(
  (conditions) => conditions['drey-source'] ?? [],
);
const external = (id) => !id.startsWith('.') && !isAbsolute(id);

const runtimeModules = await modulesOf('./serializers/compiled/index.ts');

/** What Node, Jest, Bun and Deno run. Node spends about a millisecond on each file, in every worker, so they are few. */
const forNode = {
  input: readdirSync('src/entries').map((file) => `./src/entries/${file}`),
  platform: 'node',
  // An entry runs when it is loaded, so no other file may find shared code in it.
  preserveEntrySignatures: 'strict',
  external,
  // A folder's index names more than any one importer needs.
  treeshake: { moduleSideEffects: false },
  transform: { define },
  checks: { circularDependency: true },
  onLog: (level, log, report) => report(log.code === 'CIRCULAR_DEPENDENCY' ? 'error' : level, log),
  plugins: [
    builtInLibraries,
    runtimeChunk,
    registerChunks,
    nodeFiles(publicSources.map((source) => basename(source, '.ts'))),
  ],
  output: {
    dir: 'dist',
    format: 'cjs',
    paths: (id) => libraryPath(id, BUILT_IN_FILE),
    strict: true,
    cleanDir: true,
    // V8 folds a constant only within its own file, so the serializers get only two: one without the generators.
    codeSplitting: {
      groups: [
        { name: RUNTIME_CHUNK, test: (id) => runtimeModules.has(id) || CHUNK_LIST.test(id) },
        { name: 'serializers', test: /[\\/]serializers[\\/](core|model|evolution|formats)[\\/]/ },
      ],
    },
  },
};

/** What bundlers read: a file for each module, so that they can leave out those that a program does not use. */
const forBundlers = {
  input: [...publicSources, './serializers/core/platform/node.ts', './serializers/core/platform/web.ts'],
  platform: 'neutral',
  external,
  // Inside a bundle drey has no file of its own, and a CommonJS bundle has no import.meta. This URL is valid on any system.
  transform: { define: { ...define, 'import.meta.url': JSON.stringify('file:///Z:/bundled/drey.js') } },
  treeshake: { moduleSideEffects: false },
  plugins: [bundlerFiles()],
  output: {
    dir: 'esm',
    cleanDir: true,
    format: 'esm',
    preserveModules: true,
    preserveModulesRoot: '.',
    paths: (id) => libraryPath(id, BUILT_IN_PATH),
  },
};

export default [forNode, forBundlers];

/** The modules that give the entry any code. */
async function modulesOf(input) {
  const options = {
    input,
    platform: 'node',
    external,
    treeshake: { moduleSideEffects: false },
    write: false,
  };
  const [{ modules }] = (await build(options)).output;
  return new Set(Object.keys(modules).filter((id) => modules[id].renderedLength > 0));
}
