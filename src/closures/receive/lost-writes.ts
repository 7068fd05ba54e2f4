import { isDeepStrictEqual } from 'node:util';
import { lostWriteError } from '../closure-error.js';
import { type Layout, layoutOf } from '../graph.js';
import { pathTo } from '../paths.js';
import { keysAndValues } from '../values.js';
import type { Functions } from './functions.js';
import type { Nodes } from './nodes.js';

/** Notices changes to captured objects, which the caller would never see, by comparing them with the graph. */
export class WriteWatch {
  readonly #nodes: Nodes;
  readonly #functions: Functions;
  readonly #watched: Int32Array;
  /** The next slot to compare. */
  #slot = 0;

  constructor(nodes: Nodes, functions: Functions, captured: Int32Array) {
    this.#nodes = nodes;
    this.#functions = functions;
    // If rebuilding a library's value has already changed an object, later changes by that library are allowed too.
    this.#watched = captured.filter((node) => this.#isUnchanged(node));
    for (const node of nodes.graph.unwatched) if (nodes.values[node] instanceof Map) this.#keepAsMemo(node);
  }

  /** A memo may gain entries. If an existing entry changes, the map is collecting results and is not a memo. */
  #keepAsMemo(node: number): void {
    const memo = this.#nodes.values[node] as Map<unknown, unknown>;
    const set = (key: unknown, value: unknown): unknown => {
      if (memo.has(key) && !isDeepStrictEqual(memo.get(key), value))
        throw (this.#functions.lostAssignment ??= lostWriteError(pathTo(this.#nodes.graph, node), 'changed'));
      return Map.prototype.set.call(memo, key, value);
    };
    Object.defineProperty(memo, 'set', { value: set });
  }

  assertNoLostWrites(): void {
    if (this.#functions.lostAssignment !== undefined) throw this.#functions.lostAssignment;
    const changed = this.#watched.find((node) => !this.#isUnchanged(node));
    if (changed !== undefined) throw lostWriteError(pathTo(this.#nodes.graph, changed), 'changed');
  }

  #isUnchanged(node: number): boolean {
    const nodes = this.#nodes;
    const layout = layoutOf(nodes.graph, node);
    const { form } = layout;
    const target = nodes.values[node] as object;
    switch (form.kind) {
      case 'array-buffer':
        return Buffer.from(form.buffer).equals(Buffer.from(target as ArrayBuffer));
      case 'recipe':
        return String(target) === (nodes.slotsOf(node)[2] as unknown[])[0];
      case 'weak-entry': {
        const [collection, key, value] = nodes.slotsOf(node) as [WeakSet<object>, object, unknown];
        return collection instanceof WeakMap ? Object.is(collection.get(key), value) : collection.has(key);
      }
    }
    const type = form.kind === 'object' && form.type;
    const end = nodes.graph.ends[node];
    this.#slot = nodes.graph.starts[node] + layout.parts.length;
    if (type === 'view') return true;
    if (type === 'date' && !Object.is(Date.prototype.getTime.call(target), nodes.slot(this.#slot - 1)))
      return false;
    const enumerable = this.#matchProperties(target, layout);
    if (enumerable === undefined || !this.#matchesPrivateFields(target, layout)) return false;
    if (type === 'array' && this.#slot < end) {
      // Listing an array's keys would make a string of each index.
      const array = target as unknown[];
      return Object.values(array).length === array.length + enumerable && this.#matchesRest(array, end);
    }
    if (Object.keys(target).length !== enumerable) return false;
    if (type === 'map') return this.#matchesRest(keysAndValues(target as Map<unknown, unknown>), end);
    return type !== 'set' || this.#matchesRest(Set.prototype.values.call(target), end);
  }

  #matches(item: unknown): boolean {
    return Object.is(item, this.#nodes.slot(this.#slot++));
  }

  /** Gives the number of its enumerable names, unless a property differs. No getter runs, as that is the user's code. */
  #matchProperties(target: object, { properties }: Layout): number | undefined {
    let count = 0;
    for (const { key, isAccessor, enumerable } of properties) {
      if (enumerable && typeof key === 'string') count++;
      if (isAccessor) this.#slot += 2;
      else if (typeof key !== 'string' || (typeof target === 'function' && !enumerable)) this.#slot++;
      else if (!Object.hasOwn(target, key) || !this.#matches(Reflect.get(target, key))) return undefined;
    }
    return count;
  }

  #matchesPrivateFields(target: object, { privateFields }: Layout): boolean {
    if (privateFields.length === 0) return true;
    return this.#functions.privateMembers.fieldsOf(target).every((field) => this.#matches(field.get(target)));
  }

  #matchesRest(items: Iterable<unknown>, end: number): boolean {
    for (const item of items) if (this.#slot === end || !this.#matches(item)) return false;
    return this.#slot === end;
  }
}
