import { lostWriteError } from '../closure-error.js';
import { layoutOf, type Layout } from '../graph.js';
import { pathTo } from '../paths.js';
import { ownValue } from '../values.js';
import type { Functions } from './functions.js';
import type { Nodes } from './nodes.js';

const END_OF_NODE = Symbol('end of node');

/** Notices changes to captured objects, which the caller would never see, by comparing them with a snapshot. */
export class WriteWatch {
  readonly #nodes: Nodes;
  readonly #functions: Functions;
  readonly #watched: readonly number[];
  /** The contents of all watched nodes, end to end. */
  readonly #snapshot: unknown[] = [];
  #isRecording = true;
  #position = 0;

  constructor(nodes: Nodes, functions: Functions, watched: readonly number[]) {
    this.#nodes = nodes;
    this.#functions = functions;
    this.#watched = watched;
    for (const node of watched) this.#matchesNode(node);
    this.#isRecording = false;
  }

  assertNoLostWrites(): void {
    if (this.#functions.lostAssignment !== undefined) throw this.#functions.lostAssignment;
    this.#position = 0;
    const changed = this.#watched.find((node) => !this.#matchesNode(node));
    if (changed !== undefined) throw lostWriteError(pathTo(this.#nodes.graph, changed), 'changed');
  }

  #matches(item: unknown): boolean {
    if (!this.#isRecording) return Object.is(item, this.#snapshot[this.#position++]);
    this.#snapshot.push(item);
    return true;
  }

  #matchesNode(node: number): boolean {
    const layout = layoutOf(this.#nodes.graph, node);
    const { form } = layout;
    const target = this.#nodes.values[node] as object;
    if (form.kind === 'array-buffer')
      return Buffer.from(form.buffer).equals(Buffer.from(target as ArrayBuffer));
    if (form.kind === 'weak-entry') {
      const [collection, key] = this.#nodes.slotsOf(node) as [WeakSet<object>, object];
      return this.#matches(collection instanceof WeakMap ? collection.get(key) : collection.has(key));
    }
    return (
      this.#matchesPrivateFields(target, layout) &&
      this.#matchesContents(target, layout) &&
      this.#matches(END_OF_NODE)
    );
  }

  #matchesPrivateFields(target: object, { privateFields }: Layout): boolean {
    if (privateFields.length === 0) return true;
    return this.#functions.privateMembers.fieldsOf(target).every((field) => this.#matches(field.get(target)));
  }

  #matchesContents(target: object, layout: Layout): boolean {
    switch (layout.form.kind === 'object' && layout.form.type) {
      case 'view':
        return true;
      case 'array':
        // A sparse or frozen array came as properties, `length` among them.
        if (layout.properties.some(({ key }) => key === 'length')) break;
        return this.#matchesAll(target as unknown[]);
      case 'date':
        if (!this.#matches(Date.prototype.getTime.call(target))) return false;
        break;
      case 'map':
        if (!this.#matchesAll(Map.prototype.keys.call(target))) return false;
        if (!this.#matchesAll(Map.prototype.values.call(target))) return false;
        break;
      case 'set':
        if (!this.#matchesAll(Set.prototype.values.call(target))) return false;
    }
    return this.#matchesProperties(target as Record<string, unknown>, layout);
  }

  #matchesAll(items: Iterable<unknown>): boolean {
    for (const item of items) if (!this.#matches(item)) return false;
    return true;
  }

  #matchesProperties(target: Record<string, unknown>, { properties }: Layout): boolean {
    // A getter is the user's code, and must not run.
    const hasAccessors = properties.some(({ isAccessor }) => isAccessor);
    for (const key of Object.keys(target)) {
      if (!this.#matches(key) || !this.#matches(hasAccessors ? ownValue(target, key) : target[key]))
        return false;
    }
    return true;
  }
}
