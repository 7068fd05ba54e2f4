import { keepTraits } from '../../../serializers/model/index.js';
import { type ClosureError, lostWriteError } from '../closure-error.js';
import type { CodeForm, Graph, MemberAddress } from '../graph.js';
import { pathTo } from '../paths.js';
import { type Callable, isFunction } from '../values.js';
import { compile, type Compiled, guard } from './compile.js';
import type { Modules } from './modules.js';
import type { Nodes } from './nodes.js';
import { PrivateMembers } from './private-members.js';

/** Makes the functions and classes of one pack. */
export class Functions {
  readonly modules: Modules;
  readonly privateMembers: PrivateMembers;
  /** The first assignment to a captured variable. It is kept in case the user's code catches it. */
  lostAssignment: ClosureError | undefined;

  readonly #graph: Graph;
  readonly #unbound = new Map<unknown, Compiled>();
  /** Each class's methods as it declared them, before its properties were put back. */
  readonly #declared = new Map<unknown, Record<'instance' | 'static', PropertyDescriptorMap>>();

  constructor(graph: Graph, modules: Modules) {
    this.#graph = graph;
    this.modules = modules;
    const borrowed = graph.layouts.flatMap(({ form }) => (form.kind === 'code' ? form.borrowedPrivates : []));
    this.privateMembers = new PrivateMembers(new Set(borrowed));
  }

  create(nodes: Nodes, node: number, form: CodeForm): Callable {
    const parent = nodes.partsWithRole(node, 'prototype').at(0)?.value;
    const compiled = compile(form, {
      script: this.#graph.scripts[form.script],
      variableNames: nodes.partsWithRole(node, 'variable').map(({ name }) => name),
      self: nodes.partsWithRole(node, 'this').at(0)?.value,
      parent,
      fieldKeys: nodes.partsWithRole(node, 'state').map(({ value }) => value),
      modules: this.modules,
      privateMembers: this.privateMembers,
      refuseAssignment: (variable) => this.#refuseAssignment(node, variable),
    });
    const { value } = compiled;
    this.#unbound.set(value, compiled);
    if (isFunction(parent)) Reflect.setPrototypeOf(value, parent);
    if (form.traits !== undefined) keepTraits(value, form.traits);
    if (form.syntax === 'class') {
      this.#declared.set(value, {
        instance: Object.getOwnPropertyDescriptors(value.prototype as object),
        static: Object.getOwnPropertyDescriptors(value as object),
      });
    }
    return value;
  }

  memberOf(owner: unknown, { key, isStatic, slot }: MemberAddress): unknown {
    return this.#declared.get(owner)![isStatic ? 'static' : 'instance'][key][slot];
  }

  /** Gives a function what it captured, once all of that exists. */
  bind(nodes: Nodes, node: number, form: CodeForm): void {
    this.#unbound
      .get(nodes.values[node])!
      .bind(nodes.partsWithRole(node, 'variable').map(({ value }) => value));
    this.#unbound.delete(nodes.values[node]);
    for (const { name, value } of nodes.partsWithRole(node, 'module')) {
      this.modules.provide(this.#graph.scripts[form.script], name, value);
    }
    for (const { name, value } of nodes.partsWithRole(node, 'global')) {
      guard(globalThis, name, value, () => this.#refuseAssignment(node, name));
    }
  }

  #refuseAssignment(node: number, variable: string): never {
    this.lostAssignment ??= lostWriteError(`${pathTo(this.#graph, node)} → ${variable}`, 'assigns to');
    throw this.lostAssignment;
  }
}
