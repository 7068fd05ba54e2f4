import { lazyLibrary } from '../../../../serializers/load-library.js';
import { ClosureError, lostWriteError } from '../closure-error.js';
import { layoutOf, NO_NODE, type CodeForm, type Graph, type Layout, type Part } from '../graph.js';
import { pathTo } from '../paths.js';
import { isFunction, type Callable } from '../values.js';
import { compile, type Compiled } from './compile.js';
import { dependenciesFirst } from './late-order.js';
import type { Modules } from './modules.js';
import { PrivateMembers } from './private-members.js';
import { addElements, createShell } from './shells.js';

const loadReflectMetadata = lazyLibrary('reflect-metadata');

enum State {
  Absent,
  Creating,
  Created,
}

/** The parts that must exist before a node can be created. All else is filled in afterwards, so cycles work. */
const NEEDED_TO_CREATE: ReadonlySet<Part['role']> = new Set(['prototype', 'class', 'state', 'this']);

/**
 * Makes the values of a graph again. Every node is first created empty and then filled. A recipe runs code, which
 * needs finished values, so recipes and whatever is made from their results come last, and slots wait for them.
 */
export class Assembly {
  readonly graph: Graph;
  readonly values: unknown[];
  readonly privateMembers: PrivateMembers;
  /** The first assignment to a captured variable. It is kept in case the user's code catches it. */
  lostAssignment: ClosureError | undefined;

  readonly #modules: Modules;
  readonly #states: Uint8Array;
  readonly #compiled = new Map<number, Compiled>();
  /** A class's methods as it declared them, before its properties were put back. */
  readonly #declaredMethods = new Map<unknown, Record<'instance' | 'static', PropertyDescriptorMap>>();
  readonly #late = new Set<number>();
  /** The nodes that wait for each late node, and how many slots each of them still misses. */
  readonly #waiting = new Map<number, number[]>();
  readonly #missing = new Map<number, number>();

  constructor(graph: Graph, modules: Modules) {
    this.graph = graph;
    this.#modules = modules;
    this.values = new Array<unknown>(graph.starts.length).fill(undefined);
    this.#states = new Uint8Array(graph.starts.length);
    const borrowed = graph.layouts.flatMap(({ form }) => (form.kind === 'code' ? form.borrowedPrivates : []));
    this.privateMembers = new PrivateMembers(new Set(borrowed));
  }

  build(): void {
    const count = this.values.length;
    for (let node = 0; node < count; node++) this.#createUnlessLate(node);
    for (let node = 0; node < count; node++) if (this.#states[node] === State.Created) this.#fillOrWait(node);
    if (this.#late.size > 0)
      for (const node of dependenciesFirst(this.graph, this.#late)) this.#createLate(node);
  }

  /** The value in a slot, or undefined while that is a late node that does not exist yet. */
  slot(index: number): unknown {
    const node = this.graph.links[index];
    return node === NO_NODE ? this.graph.primitives[index] : this.values[node];
  }

  slots(start: number, end: number): unknown[] {
    const values: unknown[] = [];
    for (let index = start; index < end; index++) values.push(this.slot(index));
    return values;
  }

  #parts(node: number, role: Part['role']): { name: string; value: unknown }[] {
    const start = this.graph.starts[node];
    return layoutOf(this.graph, node).parts.flatMap((part, index) =>
      part.role === role ? [{ name: part.name, value: this.slot(start + index) }] : [],
    );
  }

  #prerequisites(node: number): number[] {
    const { form, parts } = layoutOf(this.graph, node);
    const { starts, ends, links } = this.graph;
    const count = form.kind === 'recipe' ? ends[node] - starts[node] : parts.length;
    const needsAll = form.kind === 'recipe' || form.kind === 'bound-function';
    const needed: number[] = [];
    for (let index = 0; index < count; index++) {
      const child = links[starts[node] + index];
      if (child !== NO_NODE && (needsAll || NEEDED_TO_CREATE.has(parts[index].role))) needed.push(child);
    }
    return needed;
  }

  /** Returns whether the node exists now. */
  #createUnlessLate(node: number): boolean {
    if (this.#states[node] === State.Created) return true;
    if (this.#late.has(node)) return false;
    const isRecipe = layoutOf(this.graph, node).form.kind === 'recipe';
    if (isRecipe || !this.#prerequisites(node).every((child) => this.#createUnlessLate(child))) {
      this.#late.add(node);
      return false;
    }
    this.values[node] = this.#create(node);
    this.#states[node] = State.Created;
    return true;
  }

  #createLate(node: number): void {
    if (this.#states[node] === State.Created) return;
    if (this.#states[node] === State.Creating)
      throw this.#failure(node, 'it is needed in order to make itself');
    this.#states[node] = State.Creating;
    for (const child of this.#prerequisites(node)) this.#createLate(child);
    this.values[node] = this.#create(node);
    this.#states[node] = State.Created;
    this.#fillOrWait(node);
    for (const waiter of this.#waiting.get(node) ?? []) {
      this.#missing.set(waiter, this.#missing.get(waiter)! - 1);
      if (this.#missing.get(waiter) === 0) this.#fill(waiter, true);
    }
  }

  #create(node: number): unknown {
    const { form, parts } = layoutOf(this.graph, node);
    const start = this.graph.starts[node];
    switch (form.kind) {
      case 'object': {
        const prototype = this.slot(start) as object | null;
        const shell = createShell(form.type, prototype, this.slots(start + 1, start + parts.length));
        return form.hasPrivateMembers ? this.privateMembers.stamp(shell) : shell;
      }
      case 'code':
        return this.#createFunction(node, form);
      case 'array-buffer':
        return form.buffer;
      case 'bound-function': {
        const [target, self, ...parameters] = this.slots(start, start + parts.length);
        return Function.prototype.bind.call(target as Callable, self, ...parameters);
      }
      case 'class-member': {
        const { key, isStatic, slot } = form.address;
        return this.#declaredMethods.get(this.slot(start))![isStatic ? 'static' : 'instance'][key][slot];
      }
      case 'class-prototype':
        return (this.slot(start) as Callable).prototype;
      case 'recipe':
        return this.#followRecipe(node, form.method);
      case 'reference':
        return this.#modules.valueOf(form.reference);
      case 'require':
        return this.#modules.requireFor(this.graph.scripts[form.script]);
      case 'symbol':
        return form.isRegistered ? Symbol.for(form.description!) : Symbol(form.description);
      case 'weak-entry':
        return undefined;
    }
  }

  #createFunction(node: number, form: CodeForm): Callable {
    const parent = this.#parts(node, 'prototype').at(0)?.value;
    const compiled = compile(form, {
      script: this.graph.scripts[form.script],
      variableNames: this.#parts(node, 'variable').map(({ name }) => name),
      self: this.#parts(node, 'this').at(0)?.value,
      parent,
      fieldKeys: this.#parts(node, 'state').map(({ value }) => value),
      modules: this.#modules,
      privateMembers: this.privateMembers,
      refuseAssignment: (variable) => this.#refuseAssignment(node, variable),
    });
    this.#compiled.set(node, compiled);
    const { value } = compiled;
    if (isFunction(parent)) Reflect.setPrototypeOf(value, parent);
    if (form.syntax === 'class') {
      this.#declaredMethods.set(value, {
        instance: Object.getOwnPropertyDescriptors(value.prototype as object),
        static: Object.getOwnPropertyDescriptors(value as object),
      });
    }
    return value;
  }

  #followRecipe(node: number, method: string): unknown {
    const [target, ...parameters] = this.slots(this.graph.starts[node], this.graph.ends[node]);
    if (target === Reflect && method === 'defineMetadata') loadReflectMetadata();
    try {
      return (target as Record<string, Callable>)[method](...parameters);
    } catch (cause) {
      throw this.#failure(node, cause instanceof Error ? cause.message : String(cause), { cause });
    }
  }

  #failure(node: number, reason: string, options?: ErrorOptions): ClosureError {
    const path = pathTo(this.graph, node);
    return new ClosureError(path, `Cannot make ${path} again on a worker: ${reason}`, options);
  }

  #fillOrWait(node: number): void {
    const { starts, ends, links } = this.graph;
    const { parts } = layoutOf(this.graph, node);
    let missing = 0;
    for (let index = starts[node]; index < ends[node] && this.#late.size > 0; index++) {
      const child = links[index];
      if (child === NO_NODE || this.#states[child] === State.Created) continue;
      if (parts[index - starts[node]]?.role === 'companion') continue;
      missing++;
      if (this.#waiting.has(child)) this.#waiting.get(child)!.push(node);
      else this.#waiting.set(child, [node]);
    }
    if (missing > 0) this.#missing.set(node, missing);
    this.#fill(node, missing === 0);
  }

  /** A node that waits gets the properties that exist meanwhile: a recipe may need, say, its class's metadata. */
  #fill(node: number, isComplete: boolean): void {
    const layout = layoutOf(this.graph, node);
    const { form } = layout;
    if (form.kind === 'recipe' || form.kind === 'reference' || form.kind === 'symbol') return;
    const target = this.values[node] as object;
    let index = this.#defineProperties(
      target,
      layout,
      this.graph.starts[node] + layout.parts.length,
      isComplete,
    );
    if (!isComplete) return;

    if (layout.privateFields.length > 0) {
      for (const field of this.privateMembers.fieldsOf(target)) field.set(target, this.slot(index++));
    }
    const end = this.graph.ends[node];
    if (form.kind === 'object' && index < end) addElements(target, form.type, this.slots(index, end));
    if (form.kind === 'weak-entry') addWeakEntry(this.slots(index, end));
    if (form.kind === 'code') this.#bindVariables(node, form);
    if (!layout.isExtensible) Object.preventExtensions(target);
  }

  /** Returns the slot after the last property. */
  #defineProperties(target: object, layout: Layout, start: number, isComplete: boolean): number {
    const { form, properties } = layout;
    const comesFromCode =
      form.kind === 'object'
        ? form.hasPrivateMembers
        : form.kind === 'code' || form.kind === 'class-prototype';
    if (comesFromCode) removeOtherProperties(target, layout);
    let index = start;
    for (const { key: name, isAccessor, writable, enumerable, configurable } of properties) {
      const key = typeof name === 'string' ? name : (this.values[name.node] as symbol);
      const value = this.slot(index++);
      if (isAccessor) {
        const accessors = { get: value, set: this.slot(index++) } as PropertyDescriptor;
        Object.defineProperty(target, key, {
          ...accessors,
          enumerable,
          configurable: configurable || !isComplete,
        });
      } else if (writable && enumerable && configurable && !(key in target)) {
        (target as Record<PropertyKey, unknown>)[key] = value;
      } else if (isComplete || value !== undefined || configurable) {
        Object.defineProperty(target, key, { value, writable, enumerable, configurable });
      }
    }
    return index;
  }

  #bindVariables(node: number, form: CodeForm): void {
    this.#compiled.get(node)!.bind(this.#parts(node, 'variable').map(({ value }) => value));
    for (const { name, value } of this.#parts(node, 'module')) {
      this.#modules.provide(this.graph.scripts[form.script], name, value);
    }
    for (const { name, value } of this.#parts(node, 'global')) {
      Object.defineProperty(globalThis, name, {
        configurable: true,
        enumerable: true,
        get: () => value,
        set: (assigned) => Object.is(assigned, value) || this.#refuseAssignment(node, name),
      });
    }
  }

  #refuseAssignment(node: number, variable: string): never {
    throw (this.lostAssignment ??= lostWriteError(`${pathTo(this.graph, node)} → ${variable}`, 'assigns to'));
  }
}

/** Evaluating a class, or stamping an instance, can leave properties that the original does not have. */
function removeOtherProperties(target: object, { properties }: Layout): void {
  const keys = new Set(properties.map(({ key }) => key));
  for (const key of Object.getOwnPropertyNames(target))
    if (!keys.has(key)) Reflect.deleteProperty(target, key);
}

function addWeakEntry([collection, key, value]: unknown[]): void {
  if (collection instanceof WeakMap) collection.set(key as object, value);
  else (collection as WeakSet<object>).add(key as object);
}
