import { isBuiltin } from 'node:module';
import { type Callable, isFunction, isObject } from '../values.js';
import { LostAssignment, part, type PartValue, referenceStandIn, Refusal, StandIn } from './description.js';
import { requireEntryIndexed, referenceTo } from './export-index.js';
import type { FreeVariable, FunctionSyntax } from './function-syntax.js';
import { isAddedGlobal } from './globals.js';
import type { Scope } from './inspector.js';
import { importsOf } from './late-imports.js';
import { packageNameOf } from './packages.js';
import type { Packing } from './packing.js';
import { COVERAGE_FUNCTION, isMemo, dummyCoverageCounters } from './private-state.js';
import { enclosingFunctionScopes } from './retained.js';
import type { UserScript } from './scripts.js';

/** One of the user's functions, with all that is known about it. */
export interface Closure {
  readonly target: Callable;
  readonly source: string;
  readonly syntax: FunctionSyntax;
  readonly scopes: readonly Scope[];
  readonly script: UserScript;
  /** Where its source starts in the script. */
  readonly offset: number;
}

export interface Captures {
  readonly parts: PartValue[];
  /** The variables that it assigns to, and whose new value the caller would miss. */
  readonly guarded: string[];
}

/** The temporary variables that tsc and esbuild declare at the top of a module. */
const COMPILER_TEMPORARY = /^_[a-z]$/;

/** Gathers what a function takes from outside itself. */
export function captureVariables(closure: Closure, packing: Packing): Captures {
  const { target, syntax } = closure;
  const parts = [...computedFieldKeys(closure), ...importsOf(closure, packing)];
  const guarded: string[] = [];
  for (const [name, variable] of syntax.freeVariables) {
    refuseDynamicScope(name, syntax);
    const found = lookUp(name, closure);
    if (found === undefined) {
      parts.push(...addedGlobalsIn(name, variable));
      continue;
    }
    const counters = COVERAGE_FUNCTION.test(name) ? dummyCoverageCounters(closure.source) : undefined;
    const value = counters ?? builtinConstant(name, found.value, closure) ?? found.value;
    if (counters !== undefined || (!packing.roots.has(target) && isMemo(name, value, closure)))
      packing.unwatched.add(value);
    parts.push(...captureVariable(name, value, closure, packing));
    // Compilers' helpers replace themselves on their first call.
    const isHarmless = found.value === target || COMPILER_TEMPORARY.test(name);
    if (variable.assignments.length > 0 && !isHarmless) guarded.push(name);
  }
  // An operator's function is certain to run, so its assignment is refused now. Any other assignment may never happen,
  // so it fails only when it runs.
  if (guarded.length > 0 && packing.roots.has(target) && syntax.kind !== 'class')
    throw new LostAssignment(guarded[0]);
  return { parts: [...parts, ...retainedVariables(closure, packing)], guarded };
}

function refuseDynamicScope(name: string, { kind }: FunctionSyntax): void {
  if (name === 'eval') {
    throw new Refusal(
      'it calls eval, which hides the variables that it needs',
      'Use new Function(...) instead.',
    );
  }
  if (name === 'arguments' && kind === 'arrow') {
    throw new Refusal('it uses the enclosing `arguments`', 'Copy what it needs to a local constant first.');
  }
}

function lookUp(name: string, closure: Closure): { value: unknown } | undefined {
  const { target, syntax, scopes, script, offset } = closure;
  const isOwnName = name === syntax.ownName;
  // A function declaration's name is an outer variable, which may have been reassigned. A function expression's name
  // cannot be.
  const isExpression = (): boolean =>
    /(?:[=(,:?|&[>]|\breturn)\s*$/.test(script.text.slice(0, offset).slice(-80));
  if (isOwnName && isExpression()) return { value: target };

  const scope = scopes.find(({ object }) => Object.hasOwn(object, name));
  if (scope !== undefined) return read(scope, name);
  if (isOwnName) return { value: target };
  return isAddedGlobal(name) ? { value: Reflect.get(globalThis, name) } : undefined;
}

function read(scope: Scope, name: string): { value: unknown } | undefined {
  try {
    return { value: scope.object[name] };
  } catch {
    // It is not initialised yet. Left unbound, it fails on a worker as it would here: when it is used.
    return undefined;
  }
}

function captureVariable(
  name: string,
  value: unknown,
  { syntax, script }: Closure,
  packing: Packing,
): PartValue[] {
  if (isFunction(value) && 'resolve' in value && 'cache' in value && 'extensions' in value) {
    const require = new StandIn({ form: { kind: 'require', script: packing.scriptIndex(script) } });
    return [part('variable', require, name)];
  }
  if (value instanceof StandIn) return [part('variable', value, name)];
  const members = syntax.freeVariables.get(name)!.members;
  if (typeof value === 'symbol' || (typeof value === 'object' && value !== null)) {
    const reference = referenceTo(value);
    if (reference === undefined) requireImportIndexed(name, script);
    else if (isObject(value)) return [part('variable', value, name), ...exportedClasses(value, members)];
  }
  return [part('variable', packing.modules.narrow(name, value, members), name)];
}

/** A constant of Node's, such as `threadId`, is read on the worker, unless the variable only shares its name. */
function builtinConstant(name: string, value: unknown, { script, scopes }: Closure): StandIn | undefined {
  const imported = isObject(value) || value === undefined ? undefined : script.importOf(name);
  if (imported === undefined || !isBuiltin(imported.specifier)) return undefined;
  const { specifier, exportName } = imported;
  const isShadowed = scopes.find(({ object }) => Object.hasOwn(object, name))?.description !== 'Module';
  if (script.isModule && isShadowed) return undefined;
  if (Reflect.get(process.getBuiltinModule(specifier)!, exportName) !== value) return undefined;
  return referenceStandIn({ module: { kind: 'builtin', name: specifier }, path: [exportName] });
}

/** Nothing on an object shows that a library made it, so the import declaration is used to find that out. */
function requireImportIndexed(name: string, script: UserScript): void {
  const packageName = script.isModule ? packageNameOf(script.importOf(name)?.specifier ?? '') : undefined;
  if (packageName !== undefined) requireEntryIndexed(packageName);
}

/** `library.Decimal` reaches a class just as a named import of it does. */
function exportedClasses(exports: object, members: ReadonlySet<string> | undefined): PartValue[] {
  if (referenceTo(exports)!.module.kind !== 'library') return [];
  return [...(members ?? [])]
    .filter((name) => /^[A-Z]|^default$/.test(name))
    .map((name): unknown => Reflect.get(exports, name))
    .filter((value) => isFunction(value) && referenceTo(value) !== undefined)
    .map((value) => part('companion', value));
}

function addedGlobalsIn(name: string, { members }: FreeVariable): PartValue[] {
  if (name !== 'globalThis' && name !== 'global') return [];
  return [...(members ?? [])]
    .filter(isAddedGlobal)
    .map((member) => part('global', Reflect.get(globalThis, member), member));
}

/** Works out the keys of fields such as `[KEY] = 1` again, which is safe for names and their properties. */
function computedFieldKeys(closure: Closure): PartValue[] {
  return (closure.syntax.classSyntax?.fieldKeys ?? []).map((expression) => {
    const literal = /^(["'])([^\\]*)\1$/.exec(expression)?.[2];
    const [name, ...path] = expression.split('.');
    const start = lookUp(name, closure)?.value ?? Reflect.get(globalThis, name);
    const key = literal ?? path.reduce((holder, step): unknown => Reflect.get(Object(holder), step), start);
    if (key !== undefined) return part('state', key);
    throw new Refusal(
      `the key of its field [${expression}] is no longer known`,
      `Set the field in the constructor instead: this[${expression}] = ...`,
    );
  });
}

function retainedVariables({ target, syntax, scopes, script }: Closure, packing: Packing): PartValue[] {
  const isInField = syntax.kind !== 'method' && packing.holders.has(target) && !packing.named.has(target);
  if (packing.level === 'RECURSIVE' || (packing.level === 'TOP_LEVEL' && !isInField)) return [];
  return enclosingFunctionScopes(scopes, script).flatMap((scope) =>
    Object.keys(scope.object)
      .filter((name) => !syntax.freeVariables.has(name))
      .map((name) => part('retained', read(scope, name)?.value, name)),
  );
}
