import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import Module, { type ResolveHook } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import { findTsx, INSTALL_TSX } from '../../closures/index.js';
import { messageOf } from '../../runtime/index.js';
import { resolvingAsEsModule } from './es-module-hook.js';
import { UsageError } from './exit.js';

/** One of the user's files, and the arguments for it. */
export interface Program {
  readonly file: string;
  readonly args: readonly string[];
}

export type Exports = Readonly<Record<string, unknown>>;

/** Runs the file on this thread as the main module, as `node` or `tsx` would. */
export async function runProgram({ file, args }: Program): Promise<Exports> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(
      `There is no file ${file}. Give a .ts or .js file, before any of its own arguments.`,
    );
  const path = realpathSync(file);
  const url = pathToFileURL(path).href;
  process.argv = [process.execPath, path, ...args];
  if (findTsx() === undefined) return runWithoutTsx(file, path);
  const isModule = isEsModule(path);
  if (!isModule || /\.m?tsx?$/.test(path)) await compileOnLoad();
  if (isModule) return import(url);
  try {
    return loadAsMain(path);
  } catch (error) {
    if (!isTopLevelAwaitIn(path, error)) throw error;
    // `npm init` makes a CommonJS package, and most jobs end in `await env.execute()`.
    treatAsEsModule(url);
    return import(url);
  }
}

/** The codes of Node's errors for a file that only a compiler can load. */
const NEEDS_COMPILER: readonly unknown[] = [
  'ERR_UNKNOWN_FILE_EXTENSION',
  'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX',
  'ERR_MODULE_NOT_FOUND',
];

/** From version 22.18, Node runs TypeScript that has no enums or decorators, and whose imports end in `.ts`. */
async function runWithoutTsx(file: string, path: string): Promise<Exports> {
  try {
    const url = pathToFileURL(path).href;
    if (path.endsWith('js') && !isEsModule(path)) {
      if (parsesAsCommonJs(path)) return loadAsMain(path);
      treatAsEsModule(url);
    }
    return await import(url);
  } catch (error) {
    const { name, code } = Object(error) as NodeJS.ErrnoException;
    if (name !== 'SyntaxError' && !NEEDS_COMPILER.includes(code)) throw error;
    throw new UsageError(
      `Node could not load ${file}: ${messageOf(error)}\nFor TypeScript, drey uses the package tsx, which is not installed. ${INSTALL_TSX}`,
    );
  }
}

function parsesAsCommonJs(path: string): boolean {
  try {
    compileFunction(readFileSync(path, 'utf8'));
    return true;
  } catch {
    return false;
  }
}

function treatAsEsModule(url: string): void {
  // Node 22.15 added `registerHooks`, and Node 26 deprecates `register`.
  const { registerHooks } = Module as { registerHooks?: (hooks: { resolve: ResolveHook }) => void };
  if (registerHooks === undefined) Module.register('./module-format.js', import.meta.url, { data: url });
  else registerHooks({ resolve: resolvingAsEsModule(url) });
}

/** `Module.runMain` would take a .cts file in a package of type module for an ES module. */
function loadAsMain(path: string): Exports {
  const loader = Module as unknown as { _load(path: string, parent: null, isMain: true): Exports };
  return loader._load(path, null, true);
}

async function compileOnLoad(): Promise<void> {
  const [esm, cjs] = await Promise.all([import('tsx/esm/api'), import('tsx/cjs/api')]);
  esm.register();
  cjs.register();
}

function isEsModule(path: string): boolean {
  const [, format] = /\.([mc])[jt]s$/.exec(path) ?? [];
  return format === undefined ? packageTypeIn(dirname(path)) === 'module' : format === 'm';
}

export function packageTypeIn(folder: string): string | undefined {
  const manifest = join(folder, 'package.json');
  if (existsSync(manifest)) return (JSON.parse(readFileSync(manifest, 'utf8')) as { type?: string }).type;
  return dirname(folder) === folder ? undefined : packageTypeIn(dirname(folder));
}

/** The compiler raises it before any of the file has run. */
function isTopLevelAwaitIn(path: string, error: unknown): boolean {
  return messageOf(error)
    .split('\n')
    .some((line) => line.startsWith(`${path}:`) && line.includes('Top-level await'));
}
