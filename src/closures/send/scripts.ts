import { existsSync, readFileSync } from 'node:fs';
import { createRequire, findSourceMap, type SourceMapPayload } from 'node:module';
import { dirname, isAbsolute, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Program } from 'acorn';
import type * as Esbuild from 'esbuild';
import type { ScopeManager } from 'eslint-scope';
import { once } from '../../../serializers/core/index.js';
import { loadedChunks } from '../chunks.js';
import type { LibraryAddress, Position, ShippedScript } from '../graph.js';
import { originalPlace } from '../source-maps.js';
import type { Callable } from '../values.js';
import { type Import, readImports } from './imports.js';
import type { Inspector, ParsedScript } from './inspector.js';
import { libraryAddressOf } from './packages.js';
import { analyzeScopes, parseScript } from './parser.js';
import { findTsx, INSTALL_TSX } from '../tsx.js';

/** Who wrote a script. Only the user's code is sent by value. */
export type Origin = { readonly kind: 'node' | 'drey' } | LibraryAddress | UserScript;

export const LINE_BREAK = /\r\n|[\n\r\u2028\u2029]/g;

/** One of the user's scripts, as V8 runs it: after tsc or tsx. */
export class UserScript {
  readonly kind = 'user';
  readonly text: string;
  readonly isModule: boolean;
  readonly shipped: ShippedScript;
  readonly #startColumn: number;
  #lines: number[] | undefined;
  #program: Program | undefined;
  #declarations: ScopeManager | undefined;
  #imports: Map<string, Import> | undefined;

  constructor({ url, isModule, startColumn = 0 }: ParsedScript, text: string) {
    this.#startColumn = startColumn;
    this.text = text;
    this.isModule = isModule;
    const isFile = url.startsWith('file:');
    const name = isFile && !isModule ? fileURLToPath(url) : url || '<anonymous>';
    const sourceMap = once(() => (isFile ? sourceMapOf(url, text) : undefined));
    this.shipped = {
      name,
      url: isFile ? url : pathToFileURL(resolve('[eval]')).href,
      get sourceMap() {
        return sourceMap();
      },
    };
  }

  get #lineStarts(): number[] {
    return (this.#lines ??= [
      0,
      ...Array.from(this.text.matchAll(LINE_BREAK), (match) => match.index + match[0].length),
    ]);
  }

  offsetAt({ line, column }: Position): number {
    return (this.#lineStarts.at(line) ?? this.text.length) + column - (line === 0 ? this.#startColumn : 0);
  }

  /** Where a function's source starts, given the position that V8 reports, which lies somewhere inside it. */
  offsetOf(source: string, inside: Position): number {
    return Math.max(0, this.text.lastIndexOf(source, this.offsetAt(inside)));
  }

  positionAt(offset: number): Position {
    const line = this.#lineStarts.findLastIndex((start) => start <= offset);
    return { line, column: offset - this.#lineStarts[line] };
  }

  /** The file and line that the user wrote. */
  placeOf(offset: number): string {
    const { file, line } = originalPlace(this.shipped, this.positionAt(offset));
    return `${file.startsWith('file:') ? fileURLToPath(file) : file}:${line + 1}`;
  }

  isStrictAt(offset: number): boolean {
    return this.isModule || /(["'])use strict\1/.test(this.text.slice(0, offset));
  }

  program(): Program {
    return (this.#program ??= parseScript(this.text));
  }

  declarations(): ScopeManager {
    return (this.#declarations ??= analyzeScopes(this.program(), this.isModule));
  }

  /** Where a name comes from, if an import declaration or a destructured `require` brings it in. */
  importOf(name: string): Import | undefined {
    this.#imports ??= readImports(this.text);
    return this.#imports.get(name);
  }
}

/** Test runners keep their source maps inline, and do not tell Node. */
function sourceMapOf(url: string, text: string): ShippedScript['sourceMap'] {
  const inline = /^\/\/# sourceMappingURL=data:[^,]*base64,(.+)/m.exec(text)?.[1];
  const map = findSourceMap(url)?.payload ?? (inline && (JSON.parse(atob(inline)) as SourceMapPayload));
  if (!map) return undefined;
  const locate = (source: string): string => (isAbsolute(source) ? source : new URL(source, url).href);
  return { sources: map.sources.map(locate), mappings: map.mappings };
}

// Starting the debugger is the slowest step of packing, so its list of scripts is cached for later jobs.
let parsedScripts: ReadonlyMap<string, ParsedScript> = new Map();
const origins = new Map<string, Origin>();

export function originOf(scriptId: string, inspector: Inspector): Origin {
  let origin = origins.get(scriptId);
  if (origin === undefined) {
    const script = loadedScripts(inspector).get(scriptId);
    origin = script === undefined ? { kind: 'node' } : foreignOrigin(script);
    origin ??= new UserScript(script!, inspector.sourceOfScript(scriptId));
    origins.set(scriptId, origin);
  }
  return origin;
}

/** Who wrote a function, or the function that it is bound from, and where. */
export interface Author {
  readonly origin: Origin;
  readonly position?: Position;
}

const authors = new WeakMap<Callable, Author>();

export function authorOf(target: Callable, inspector: Inspector): Author {
  if (!authors.has(target)) {
    const internals = inspector.internalsOf(target);
    if (internals.kind === 'bound') return authorOf(internals.target, inspector);
    if (internals.kind === 'native') return { origin: { kind: 'node' } };
    authors.set(target, { origin: originOf(internals.scriptId, inspector), position: internals.position });
  }
  return authors.get(target)!;
}

export const commonJsModules = createRequire(import.meta.url).cache;
const forgottenScripts = new Map<string, UserScript>();

/** The files that the user's program has loaded. V8 forgets a CommonJS file that left no function behind. */
export function userScripts(inspector: Inspector): UserScript[] {
  const files = [...loadedScripts(inspector)].filter(
    ([, { url, isElsewhere }]) => url.startsWith('file:') && !isElsewhere,
  );
  const scripts = files.map(([id]) => originOf(id, inspector)).filter((origin) => origin.kind === 'user');
  const names = new Set(scripts.map(({ shipped }) => fileURLToPath(shipped.url)));
  for (const path of Object.keys(commonJsModules)) {
    const script = { url: pathToFileURL(path).href, isModule: false };
    if (names.has(path) || !/\.c?[jt]sx?$/.test(path) || foreignOrigin(script) || !existsSync(path)) continue;
    if (!forgottenScripts.has(path)) forgottenScripts.set(path, new UserScript(script, readAsCommonJs(path)));
    scripts.push(forgottenScripts.get(path)!);
  }
  return scripts;
}

function readAsCommonJs(path: string): string {
  const text = readFileSync(path, 'utf8');
  if (/\.c?js$/.test(path) && !/^(import|export)\b/m.test(text)) return text;
  // Jest or ts-node compiled it, and kept no copy that can be reached.
  const tsx = findTsx();
  if (tsx === undefined)
    throw new Error(
      `To send a job to workers, drey has to compile ${path}, which needs the package tsx. ${INSTALL_TSX}`,
    );
  const { transformSync } = createRequire(tsx)('esbuild') as typeof Esbuild;
  const loader = path.endsWith('ts') ? 'ts' : 'tsx';
  try {
    return transformSync(text, { loader, format: 'cjs', sourcemap: 'inline', sourcefile: path }).code;
  } catch {
    // Syntax that only the user's own compiler knows.
    return '';
  }
}

export function loadedScripts(inspector: Inspector): ReadonlyMap<string, ParsedScript> {
  if (parsedScripts === inspector.scripts()) return parsedScripts;
  parsedScripts = inspector.scripts();
  for (const scriptId of origins.keys()) if (!parsedScripts.has(scriptId)) origins.delete(scriptId);
  return parsedScripts;
}

function foreignOrigin({ url, isModule }: ParsedScript): Origin | undefined {
  if (url.startsWith('node:')) return { kind: 'node' };
  if (!url.startsWith('file:')) return undefined;
  return isDreyFile(fileURLToPath(url)) ? { kind: 'drey' } : libraryAddressOf(fileURLToPath(url), isModule);
}

export function isDreyFile(path: string): boolean {
  return loadedChunks().some((chunk) => dirname(fileURLToPath(chunk.url)) === dirname(path));
}

/** The URLs of the ES modules loaded when the debugger last ran. A package's entry comes before its other files. */
export function loadedEsModules(): string[] {
  return [...parsedScripts]
    .filter(([, { url, isModule, isElsewhere }]) => isModule && !isElsewhere && url.startsWith('file:'))
    .sort(([a], [b]) => Number(a) - Number(b))
    .map(([, { url }]) => url);
}
