import { lazyLibrary } from '../../../serializers/core/index.js';
import { ClosureError } from '../closure-error.js';
import { type Layout, layoutOf, type Part } from '../graph.js';
import { pathTo } from '../paths.js';
import { addTo, type Callable } from '../values.js';
import { fill, fillProvisionally } from './fill.js';
import type { Functions } from './functions.js';
import { dependenciesFirst } from './late-order.js';
import type { Nodes } from './nodes.js';
import { createShell } from './shells.js';

const loadReflectMetadata = lazyLibrary('reflect-metadata');

const CREATED = 0;
const ABSENT = 1;
const CREATING = 2;

/** The parts that must exist before a node can be created. All else is filled in afterwards, so cycles work. */
const NEEDED_TO_CREATE: ReadonlySet<Part['role']> = new Set(['prototype', 'class', 'state', 'this']);

/** A recipe may read a class, or a function's view of a module, before all that they hold exists. */
function isReadEarly({ form, properties }: Layout): boolean {
  return form.kind === 'code' || properties.length <= 16;
}

/**
 * Builds the value of each node. Every node is first created empty and then filled. A recipe runs code that needs
 * finished values, so recipes, and the nodes made from their results, are "late": they are built last, and the slots
 * that hold them are filled afterwards.
 */
export class Assembly {
  readonly #nodes: Nodes;
  readonly #functions: Functions;
  readonly #states: Uint8Array;
  readonly #late = new Set<number>();
  /** The nodes that wait for each late node, and how many slots each of them still misses. */
  readonly #waiting = new Map<number, number[]>();
  readonly #missing = new Map<number, number>();

  constructor(nodes: Nodes, functions: Functions) {
    this.#nodes = nodes;
    this.#functions = functions;
    this.#states = new Uint8Array(nodes.values.length);
  }

  /** Makes the given nodes. All others must have their values already. */
  build(wanted: Int32Array): void {
    for (const node of wanted) this.#states[node] = ABSENT;
    for (const node of wanted) this.#createUnlessLate(node);
    for (const node of wanted) if (this.#states[node] === CREATED) this.#fillOrWait(node);
    if (this.#late.size === 0) return;
    for (const node of dependenciesFirst(this.#nodes.graph, this.#late)) this.#createLate(node);
  }

  #prerequisitesOf(node: number): number[] {
    const { graph } = this.#nodes;
    const { form, parts } = layoutOf(graph, node);
    const start = graph.starts[node];
    const count = form.kind === 'recipe' ? graph.ends[node] - start : parts.length;
    const needsAll = form.kind === 'recipe' || form.kind === 'bound-function';
    const needed: number[] = [];
    for (let index = 0; index < count; index++) {
      const child = graph.links[start + index];
      if (child >= 0 && (needsAll || NEEDED_TO_CREATE.has(parts[index].role))) needed.push(child);
    }
    return needed;
  }

  /** Returns whether the node exists now. */
  #createUnlessLate(node: number): boolean {
    if (this.#states[node] === CREATED) return true;
    if (this.#late.has(node)) return false;
    const isRecipe = layoutOf(this.#nodes.graph, node).form.kind === 'recipe';
    if (isRecipe || !this.#prerequisitesOf(node).every((child) => this.#createUnlessLate(child))) {
      this.#late.add(node);
      return false;
    }
    this.#nodes.values[node] = this.#create(node);
    this.#states[node] = CREATED;
    return true;
  }

  #createLate(node: number): void {
    if (this.#states[node] === CREATED) return;
    if (this.#states[node] === CREATING) throw this.#failure(node, 'it is needed in order to make itself');
    this.#states[node] = CREATING;
    for (const child of this.#prerequisitesOf(node)) this.#createLate(child);
    this.#nodes.values[node] = this.#create(node);
    this.#states[node] = CREATED;
    this.#fillOrWait(node);
    for (const waiter of this.#waiting.get(node) ?? []) {
      this.#missing.set(waiter, this.#missing.get(waiter)! - 1);
      if (this.#missing.get(waiter) === 0) fill(this.#nodes, waiter, this.#functions);
      else if (isReadEarly(layoutOf(this.#nodes.graph, waiter))) fillProvisionally(this.#nodes, waiter);
    }
  }

  #create(node: number): unknown {
    const nodes = this.#nodes;
    const { form, parts } = layoutOf(nodes.graph, node);
    const start = nodes.graph.starts[node];
    switch (form.kind) {
      case 'object': {
        const state = nodes.slots(start + 1, start + parts.length);
        const shell = createShell(form.type, nodes.slot(start) as object | null, state);
        return form.hasPrivateMembers ? this.#functions.privateMembers.stamp(shell) : shell;
      }
      case 'code':
        return this.#functions.create(nodes, node, form);
      case 'array-buffer':
        return form.buffer.slice(0);
      case 'bound-function': {
        const [target, self, ...parameters] = nodes.slots(start, start + parts.length);
        return Function.prototype.bind.call(target as Callable, self, ...parameters);
      }
      case 'class-member':
        return this.#functions.memberOf(nodes.slot(start), form.address);
      case 'class-prototype':
        return (nodes.slot(start) as Callable).prototype;
      case 'recipe':
        return this.#followRecipe(node, form.method);
      case 'reference':
        return this.#functions.modules.valueOf(form.reference);
      case 'require':
        return this.#functions.modules.requireFor(nodes.graph.scripts[form.script]);
      case 'symbol':
        return form.isRegistered ? Symbol.for(form.description!) : Symbol(form.description);
      case 'weak-entry':
        return undefined;
    }
  }

  #followRecipe(node: number, method: string): unknown {
    const [target, ...parameters] = this.#nodes.slotsOf(node);
    if (target === Reflect && method === 'defineMetadata') loadReflectMetadata();
    try {
      return (target as Record<string, Callable>)[method](...parameters);
    } catch (cause) {
      throw this.#failure(node, cause instanceof Error ? cause.message : String(cause), { cause });
    }
  }

  #failure(node: number, reason: string, options?: ErrorOptions): ClosureError {
    const path = pathTo(this.#nodes.graph, node);
    return new ClosureError(path, `Cannot make ${path} again on a worker: ${reason}`, options);
  }

  #fillOrWait(node: number): void {
    const { graph } = this.#nodes;
    const { parts } = layoutOf(graph, node);
    const start = graph.starts[node];
    let missing = 0;
    for (let slot = start; this.#late.size > 0 && slot < graph.ends[node]; slot++) {
      const child = graph.links[slot];
      if (child < 0 || this.#states[child] === CREATED || parts[slot - start]?.role === 'companion') continue;
      addTo(this.#waiting, child, node);
      missing++;
    }
    if (missing === 0) return fill(this.#nodes, node, this.#functions);
    this.#missing.set(node, missing);
    // A class may wait for a serializer in a static field while that serializer's recipe needs the class's metadata.
    fillProvisionally(this.#nodes, node);
  }
}
