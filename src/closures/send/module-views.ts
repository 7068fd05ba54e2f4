import { types } from 'node:util';
import { hasClassSyntax, isFunction, isObject, ownValue, sourceOf } from '../values.js';
import {
  type Description,
  ownProperties,
  type OwnProperty,
  part,
  referenceStandIn,
  StandIn,
} from './description.js';
import { referenceTo } from './export-index.js';
import { commonJsModules } from './scripts.js';

/**
 * Module scope is always cleaned, and so is a module seen as an object: `import * as util`, `require('./util')`, or
 * the wrapper that a compiler puts around either. Only the exports that a function names travel.
 */
export class ModuleViews {
  readonly #exports = new Set(Object.values(commonJsModules).map((module) => module?.exports as unknown));

  readonly narrowed = new Set<object>();

  /** An ES module or a compiled one, whose getters are bindings and not behaviour. */
  hasBindings(value: object): boolean {
    return isNamespace(value) || Object.hasOwn(value, '__esModule') || this.#isWrapper(value);
  }

  /** What to ship for a variable of which a function reads only `members`. */
  narrow(name: string, value: unknown, members: ReadonlySet<string> | undefined): unknown {
    if (members === undefined || typeof value !== 'object' || value === null) return value;
    const isVitestImport = /^__vi(te_ssr)?_import_/.test(name);
    if ((types.isProxy(value) && !isNamespace(value) && !isVitestImport) || referenceTo(value) !== undefined)
      return value;
    const canNarrow =
      isVitestImport ||
      this.hasBindings(value) ||
      commonJsModules[String(ownValue(value, 'filename'))] === value ||
      (this.#exports.has(value) && [...members].every((member) => worksWithoutSiblings(value, member)));
    if (!canNarrow) return value;
    this.narrowed.add(value);
    return new StandIn(describeModule(value, members));
  }

  /** A compiler's wrapper holds a CommonJS module as `default`, and read-only views of its exports. */
  #isWrapper(value: object): boolean {
    const wrapped = ownValue(value, 'default');
    if (!isObject(wrapped) || !(this.#exports.has(wrapped) || referenceTo(wrapped) !== undefined))
      return false;
    return (
      [Object.prototype, Reflect.getPrototypeOf(wrapped)].includes(Reflect.getPrototypeOf(value)) &&
      ownProperties(value).every(([key, { writable }]) => key === 'default' || !writable)
    );
  }
}

/** A module's namespace, or what a test runner such as Vitest puts in its place, which may be a proxy. */
function isNamespace(value: object): boolean {
  return ownValue(value, Symbol.toStringTag) === 'Module';
}

/** Whether a member of `module.exports` works without the others. */
function worksWithoutSiblings(exports: object, name: string): boolean {
  const descriptor = Object.getOwnPropertyDescriptor(exports, name);
  if (descriptor === undefined || descriptor.get !== undefined) return false;
  const value: unknown = descriptor.value;
  return !isFunction(value) || hasClassSyntax(value) || !/\bthis\b/.test(sourceOf(value));
}

export function describeModule(module: object, names: Iterable<string>): Description {
  const properties = Array.from(names, (name): OwnProperty => {
    const enumerable = name !== '__esModule';
    return [name, { value: exportOf(module, name), writable: true, enumerable, configurable: true }];
  });
  return {
    form: { kind: 'object', type: 'plain', isForeign: false, hasPrivateMembers: false },
    parts: [part('prototype', Object.prototype)],
    properties,
  };
}

/** A constant of Node's, such as `threadId`, is read on the worker. */
function exportOf(module: object, name: string): unknown {
  const value: unknown = Reflect.get(module, name);
  const wrapped = ownValue(module, 'default');
  const reference = isObject(wrapped) ? referenceTo(wrapped) : undefined;
  const isOfNode = reference?.module.kind === 'builtin' || wrapped === process;
  if (!isOfNode || isObject(value) || value === undefined || !(name in (wrapped as object))) return value;
  return referenceStandIn({ module: reference!.module, path: [...reference!.path, name] });
}
