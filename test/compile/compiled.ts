import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { project } from '../cli/project.js';

/** Compiles the project's codecs.ts. `load` imports one of its files. */
export async function compileProject(t, files, ...options) {
  const made = project(t, files);
  const result = await made.drey('compile', 'codecs.ts', ...options);
  if (result.code !== 0) throw new Error(result.stderr);
  const load = (name) => import(pathToFileURL(join(made.folder, name)).href);
  return { ...made, load, printed: result.stdout };
}

/** Runs the function as a strict Content-Security-Policy would. */
export function withoutCodeGeneration(run) {
  const original = globalThis.Function;
  globalThis.Function = new Proxy(original, {
    construct() {
      throw new EvalError('Code generation from strings disallowed for this context');
    },
  });
  try {
    return run();
  } finally {
    globalThis.Function = original;
  }
}

/** What the function returns as text, in which two invalid dates are equal, or its error's class and message. */
export function outcomeOf(run) {
  try {
    return inspect(run(), { depth: null, maxArrayLength: null, maxStringLength: null });
  } catch (error) {
    return `${error.name}: ${error.message}`;
  }
}
