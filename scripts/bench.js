// Compiles a benchmark and runs it under plain node, as programs are deployed. A TypeScript loader would slow it.
// Usage: node scripts/bench.js bench/serializers/main.ts [its arguments]
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, transform } from 'esbuild';

const [benchmark, ...parameters] = process.argv.slice(2);
const outdir = join(import.meta.dirname, '../.bench');

/** Compiled code finds its data files beside its source. */
const keepSourceLocations = {
  name: 'keep-source-locations',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const define = {
        'import.meta.url': JSON.stringify(pathToFileURL(path).href),
        'import.meta.dirname': JSON.stringify(dirname(path)),
      };
      const { code } = await transform(readFileSync(path), { loader: 'ts', target: 'node20', define });
      return { contents: code };
    });
  },
};

const processes = readdirSync(dirname(benchmark))
  .filter((name) => name.endsWith('-process.ts'))
  .map((name) => join(dirname(benchmark), name));
await build({
  entryPoints: [benchmark, ...processes],
  outdir,
  entryNames: '[name]',
  bundle: true,
  // The package says that it has no side effects, but a benchmark may import a program in order to run it.
  ignoreAnnotations: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  plugins: [keepSourceLocations],
});
const program = join(outdir, `${basename(benchmark, '.ts')}.js`);
process.exitCode = spawnSync(process.execPath, [program, ...parameters], { stdio: 'inherit' }).status ?? 1;
