// A script's variables: where each is declared, and what it holds now, as far as that can be read.
import { createRequire, isBuiltin } from 'node:module';
import { dirname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { AnyNode, ImportDeclaration, VariableDeclarator } from 'acorn';
import type { Scope as DeclaredScope, Variable } from 'eslint-scope';
import { resolveImport } from '../resolve-import.js';
import { isObject } from '../values.js';
import { namespaceOfLoadedModule } from './export-index.js';
import type { Scope } from './inspector.js';
import { loadedExports } from './late-imports.js';
import type { Packing } from './packing.js';
import type { UserScript } from './scripts.js';
import { namePathOf, loadedSpecifierOf, loadingText } from './statements.js';

/** A place in a script, with what can be seen from there. V8 keeps only the variables that some function names. */
export interface SourceLocation {
  readonly script: UserScript;
  readonly offset: number;
  readonly scopes: readonly Scope[];
  readonly exports?: unknown;
}

type Found = { value: unknown } | undefined;

function scopeAt(script: UserScript, offset: number): DeclaredScope {
  const { scopes } = script.declarations();
  const holds = ({ block }: DeclaredScope): boolean => block.range![0] < offset && offset < block.range![1];
  return scopes.findLast((scope) => scope.block.type === 'Program' || holds(scope))!;
}

/** The variables that code at this place can name, by name. */
export function variablesAt(script: UserScript, offset: number): Map<string, Variable> {
  const variables = new Map<string, Variable>();
  for (let scope: DeclaredScope | null = scopeAt(script, offset); scope !== null; scope = scope.upper) {
    for (const variable of scope.variables)
      if (!variables.has(variable.name)) variables.set(variable.name, variable);
  }
  return variables;
}

export function declarationOf(variable: Variable): AnyNode | undefined {
  return variable.defs.at(0)?.node as AnyNode | undefined;
}

/** What a variable holds, if a function's scopes or the module's exports show it. */
export function currentValueOf(
  { name, scope }: Variable,
  { script, scopes, exports }: SourceLocation,
): Found {
  try {
    const holder = scopes.find(({ object }) => Object.hasOwn(object, name));
    if (holder !== undefined) return { value: holder.object[name] };
    const exported = scope.block.type === 'Program' ? exportNameOf(name, script) : undefined;
    return exported !== undefined && isObject(exports)
      ? { value: Reflect.get(exports, exported) }
      : undefined;
  } catch {
    // It is not initialised yet.
    return undefined;
  }
}

function exportNameOf(name: string, script: UserScript): string | undefined {
  // As esbuild lists the exports of a CommonJS module.
  const listed = /__export\(\w+, ?\{([^}]*)/
    .exec(script.text)?.[1]
    .matchAll(/([\w$]+): ?\(\) ?=> ?([\w$]+)/g);
  for (const [, exported, local] of listed ?? []) if (local === name) return exported;
  for (const node of script.program().body) {
    if (node.type !== 'ExportNamedDeclaration' || node.source) continue;
    const declared =
      node.declaration?.type === 'VariableDeclaration' ? node.declaration.declarations : [node.declaration];
    if (declared.some((each) => each && namePathOf(each.id)[0] === name)) return name;
    const specifier = node.specifiers.find(({ local }) => namePathOf(local)[0] === name);
    if (specifier !== undefined) return namePathOf(specifier.exported)[0];
  }
  return undefined;
}

/** What a variable holds, if it comes from another module. That module has run, so loading it repeats nothing. */
export function importedValueOf(variable: Variable, script: UserScript, packing: Packing): Found {
  const node = declarationOf(variable);
  if (node?.type === 'VariableDeclarator') return requiredValueOf(node, variable.name, script);
  if (variable.defs.at(0)?.type !== 'ImportBinding') return undefined;
  const specifier = String((variable.defs[0].parent as unknown as ImportDeclaration).source.value);
  const { url } = script.shipped;
  const exports = specifier.startsWith('.')
    ? loadedExports(new URL(specifier, url), packing)
    : (importedPackage(specifier, url) ?? importedByAlias(specifier, url, packing));
  if (!isObject(exports)) return undefined;
  if (node?.type === 'ImportNamespaceSpecifier') return { value: exports };
  const name = node?.type === 'ImportSpecifier' ? namePathOf(node.imported)[0] : 'default';
  return { value: name in exports ? Reflect.get(exports, name) : exports };
}

function requiredValueOf({ id, init }: VariableDeclarator, name: string, script: UserScript): Found {
  const specifier = init ? loadedSpecifierOf(init, script) : undefined;
  if (specifier === undefined) return undefined;
  const text = loadingText(init!, script);
  const { url } = script.shipped;
  let value: unknown = text.includes('__vite_ssr_import__')
    ? importedByVitest(specifier, url)
    : createRequire(url)(specifier);
  if (!isObject(value)) return undefined;
  // A compiler's helper, such as __importDefault, makes a CommonJS module look like an ES module.
  if (/^[\w$.]+\(require/.test(text) && !('__esModule' in value))
    value = { ...value, __esModule: true, default: value };
  const properties =
    id.type === 'ObjectPattern' ? id.properties.filter((each) => each.type === 'Property') : [];
  const keys = properties.flatMap(({ key, value: local }) =>
    namePathOf(local)[0] === name ? namePathOf(key) : [],
  );
  const path = [...text.slice(text.lastIndexOf(')')).split('.').slice(1), ...keys];
  return { value: path.reduce((holder, key): unknown => Reflect.get(Object(holder), key), value) };
}

/** Vitest may give a file as a path from the project's root. It evaluates the user's own modules itself. */
function importedByVitest(specifier: string, url: string): unknown {
  if (!specifier.startsWith('/')) return importedPackage(specifier, url);
  const file = resolve(specifier.startsWith('/@fs/') ? specifier.slice(4) : `.${specifier}`);
  if (specifier.includes('/node_modules/')) return namespaceOfLoadedModule(pathToFileURL(file).href);
  const { moduleCache, evaluatedModules } = (Reflect.get(globalThis, '__vitest_worker__') ??
    {}) as VitestWorker;
  const modules = [...(evaluatedModules?.idToModuleMap ?? moduleCache ?? [])];
  const found =
    modules.find(([id]) => resolve(id) === file) ?? modules.find(([id]) => id.endsWith(specifier));
  return found?.[1].exports;
}

/** Where Vitest keeps the modules that it has evaluated: `moduleCache` until version 3, and the other since. */
interface VitestWorker {
  readonly moduleCache?: ReadonlyMap<string, { exports?: unknown }>;
  readonly evaluatedModules?: { readonly idToModuleMap: ReadonlyMap<string, { exports?: unknown }> };
}

/** A loader that knows the `paths` of tsconfig.json, as tsx does, teaches them to `require` too. */
function importedByAlias(specifier: string, url: string, packing: Packing): unknown {
  let path: string;
  try {
    path = createRequire(url).resolve(specifier);
  } catch {
    return undefined;
  }
  return loadedExports(pathToFileURL(path), packing);
}

function importedPackage(specifier: string, url: string): unknown {
  if (isBuiltin(specifier)) return process.getBuiltinModule(specifier);
  try {
    url = resolveImport(specifier, url);
  } catch {
    // It is an alias, which only the user's loader knows.
    return undefined;
  }
  return namespaceOfLoadedModule(url);
}

/** What Node gives to a CommonJS module. */
export function commonJsNames({ script, exports }: SourceLocation): Record<string, unknown> {
  if (script.isModule) return {};
  const { url } = script.shipped;
  const __filename = fileURLToPath(url);
  return {
    require: createRequire(url),
    __filename,
    __dirname: dirname(__filename),
    ...(isObject(exports) && { exports }),
  };
}
