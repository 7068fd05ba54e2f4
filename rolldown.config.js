import { readdirSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { packageFiles } from './scripts/package-files.js';
import { registerChunks } from './src/runtime/closures/register-chunks.js';

// Node spends about a millisecond on each module that it loads, in every worker, so the package is a few chunks.
export default {
  input: readdirSync('src/entries').map((file) => `src/entries/${file}`),
  platform: 'node',
  external: (id) => !id.startsWith('.') && !id.startsWith('src/') && !isAbsolute(id),
  plugins: [registerChunks, packageFiles],
  output: {
    dir: 'dist',
    format: 'esm',
    cleanDir: true,
    // V8 folds a module's constant only if it is not exported, so the serializers' hot paths must share a chunk.
    codeSplitting: { groups: [{ name: 'serializers', test: /[\\/]serializers[\\/]/ }] },
  },
};
