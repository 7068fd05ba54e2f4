import { isDeepStrictEqual } from 'node:util';
import { runInThisContext } from 'node:vm';
import { type CodeForm, type ShippedScript, SUPPORT } from '../graph.js';
import type { Callable } from '../values.js';
import type { Modules } from './modules.js';
import { privateKey, type PrivateMember, type PrivateMembers } from './private-members.js';
import { traceNameFor } from './stack-traces.js';

/** What rewritten code finds under the name `SUPPORT`. */
interface CodeSupport {
  readonly parent: unknown;
  readonly fieldKeys: readonly unknown[];
  readonly privateKeys: Record<string, symbol>;
  readonly guards: object;
  readonly meta: object;
  readonly import: (specifier: unknown) => Promise<unknown>;
  isBlank: boolean;
  declarePrivates(owner: Callable, members: PrivateMember[]): void;
}

/** What a function needs before it can be evaluated. */
export interface Surroundings {
  readonly script: ShippedScript;
  readonly variableNames: readonly string[];
  readonly self: unknown;
  readonly parent: unknown;
  readonly fieldKeys: readonly unknown[];
  readonly modules: Modules;
  readonly privateMembers: PrivateMembers;
  refuseAssignment(variable: string): never;
}

export interface Compiled {
  readonly value: Callable;
  /** Gives the captured variables their values. The function must not run before. */
  bind(values: readonly unknown[]): void;
}

type Wrapper = (this: unknown, support: CodeSupport) => Generator<object, void, readonly unknown[]>;

/**
 * Evaluates a function inside a generator that pauses before it binds the captured variables. So functions can
 * capture each other in cycles, and yet each variable is a plain constant that V8 can optimise.
 */
export function compile(form: CodeForm, surroundings: Surroundings): Compiled {
  const { script, variableNames } = surroundings;
  const strict = form.isStrict ? "'use strict'; " : '';
  const isMethod = form.syntax === 'method';
  const variables = `${form.assignsVariables ? 'let' : 'const'} [${variableNames.join(', ')}]`;
  const before = `(function* (${SUPPORT}) { ${strict}${variables} = yield (${isMethod ? '{' : ''}`;
  const wrapper = runInThisContext(`${before}${form.code}${isMethod ? '}' : ''}); })`, {
    filename: traceNameFor(form, script),
    lineOffset: form.position.line,
    columnOffset: form.position.column - before.length,
  }) as Wrapper;

  const support = createSupport(form, surroundings);
  const generator = wrapper.call(surroundings.self, support);
  const evaluated = generator.next().value as object;
  return {
    value: isMethod ? onlyMemberOf(evaluated) : (evaluated as Callable),
    bind(values) {
      for (const name of form.guarded) {
        guard(support.guards, name, values[variableNames.indexOf(name)], () =>
          surroundings.refuseAssignment(name),
        );
      }
      generator.next(values);
    },
  };
}

/** Defines a property that refuses any different value. A set-up function may repeat a bundled library's setting. */
export function guard(holder: object, name: string, value: unknown, refuse: () => never): void {
  Object.defineProperty(holder, name, {
    configurable: true,
    get: () => value,
    set: (assigned) => isDeepStrictEqual(assigned, value) || refuse(),
  });
}

function createSupport(form: CodeForm, surroundings: Surroundings): CodeSupport {
  const { script, parent, fieldKeys, modules, privateMembers } = surroundings;
  const support: CodeSupport = {
    parent,
    fieldKeys,
    privateKeys: Object.fromEntries(form.borrowedPrivates.map((name) => [name, privateKey(name)])),
    guards: {},
    meta: modules.metaFor(script),
    import: modules.importFor(script),
    isBlank: false,
    declarePrivates: (owner, members) => privateMembers.declare({ owner, members, control: support }),
  };
  return support;
}

function onlyMemberOf(literal: object): Callable {
  const [{ value, get, set }] = Object.values(Object.getOwnPropertyDescriptors(literal));
  return (value ?? get ?? set) as Callable;
}
