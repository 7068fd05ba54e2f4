import { join } from 'node:path';

/** The JavaScript that scripts/bench.js has made of a `*-process.ts` file beside the running benchmark. */
export function compiledProcess(name: `${string}-process`): string {
  return join(import.meta.dirname, '../.bench', `${name}.js`);
}
