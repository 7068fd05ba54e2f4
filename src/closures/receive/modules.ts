import { createRequire, isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { once } from '../../../serializers/core/index.js';
import { loadedChunks } from '../chunks.js';
import type { Graph, ModuleAddress, Reference, ShippedScript } from '../graph.js';
import { resolveImport } from '../resolve-import.js';
import { findTsx } from '../tsx.js';

const require = createRequire(import.meta.url);

/** Loads what references name, and what shipped code imports as it runs. */
export class Modules {
  /** The folder whose `node_modules` holds the packages, on a host other than the sender's. */
  readonly #packageRoot: string | undefined;
  readonly #resolved = new Map<Reference, unknown>();
  /** The user's modules that came by value, by script and specifier. */
  readonly #shipped = new Map<string, unknown>();

  constructor(packageRoot: string | undefined) {
    this.#packageRoot = packageRoot;
  }

  async loadReferences(graph: Graph): Promise<void> {
    for (const { form } of graph.layouts) {
      if (form.kind !== 'reference') continue;
      const { module, path } = form.reference;
      let { exports: value } = await this.load(module);
      for (const name of path) value = (value as Record<string, unknown> | undefined)?.[name];
      if (value === undefined) {
        throw new Error(
          `A worker cannot find ${path.join('.')} in ${nameOf(module)}. ` +
            'If your program puts it there, do the same in a function given to addWorkerSetup().',
        );
      }
      this.#resolved.set(form.reference, value);
    }
  }

  valueOf(reference: Reference): unknown {
    return this.#resolved.get(reference);
  }

  provide(script: ShippedScript, specifier: string, exports: unknown): void {
    this.#shipped.set(keyOf(script, specifier), exports);
  }

  requireFor(script: ShippedScript): unknown {
    const load = (specifier: string): unknown => {
      const shipped = this.#shipped.get(keyOf(script, specifier));
      if (shipped !== undefined) return shipped;
      if (needsTsx(specifier, script)) return commonJsLoader().require(specifier, script.url);
      return createRequire(this.#baseFor(specifier, script))(specifier);
    };
    return Object.assign(load, createRequire(script.url));
  }

  importFor(script: ShippedScript): (specifier: unknown, options?: ImportCallOptions) => Promise<unknown> {
    return async (given, options) => {
      const specifier = String(given);
      const shipped = this.#shipped.get(keyOf(script, specifier));
      if (shipped !== undefined) return { default: shipped, ...shipped };
      if (needsTsx(specifier, script)) return (await esmLoader()).import(specifier, script.url);
      return import(isBuiltin(specifier) ? specifier : this.#resolve(specifier, script), options);
    };
  }

  /** What `import.meta` is in a script. */
  metaFor(script: ShippedScript): object {
    const filename = fileURLToPath(script.url);
    const resolve = (specifier: string): string => this.#resolve(specifier, script);
    return { url: script.url, filename, dirname: dirname(filename), resolve };
  }

  #resolve(specifier: string, script: ShippedScript): string {
    return resolveImport(specifier, this.#baseFor(specifier, script));
  }

  #baseFor(specifier: string, script: ShippedScript): string {
    if (this.#packageRoot === undefined || specifier.startsWith('.')) return script.url;
    return pathToFileURL(join(this.#packageRoot, 'job.js')).href;
  }

  /** The exports are wrapped in an object, because a promise would call an export named `then`. */
  async load(module: ModuleAddress): Promise<{ exports: unknown }> {
    switch (module.kind) {
      case 'global':
        return { exports: globalThis };
      case 'builtin':
        return { exports: require(module.name) };
      case 'drey': {
        const url = new URL(module.file, import.meta.url).href;
        if (!loadedChunks().some((chunk) => chunk.url === url)) await import(url);
        return {
          exports: loadedChunks()
            .find((chunk) => chunk.url === url)
            ?.bindings(),
        };
      }
      case 'library': {
        const root = this.#packageRoot;
        const path = join(
          root === undefined ? module.directory : join(root, 'node_modules', module.name),
          module.file,
        );
        return { exports: module.isEsm ? await import(pathToFileURL(path).href) : require(path) };
      }
    }
  }
}

/**
 * A TypeScript file that imports its neighbour ran under a loader, which a worker lacks. Without tsx, Node itself ran
 * it.
 */
function needsTsx(specifier: string, script: ShippedScript): boolean {
  return (
    specifier.startsWith('.') && /\.[cm]?tsx?$/.test(new URL(script.url).pathname) && findTsx() !== undefined
  );
}

const TSX_SCOPE = { namespace: 'drey' };
const esmLoader = once(async () => (await import('tsx/esm/api')).register(TSX_SCOPE));
const commonJsLoader = once(() =>
  (require('tsx/cjs/api') as typeof import('tsx/cjs/api')).register(TSX_SCOPE),
);

function keyOf(script: ShippedScript, specifier: string): string {
  return new URL(specifier, script.url).href;
}

function nameOf(module: ModuleAddress): string {
  if (module.kind === 'global') return 'globalThis';
  return module.kind === 'drey' ? 'drey' : module.name;
}
