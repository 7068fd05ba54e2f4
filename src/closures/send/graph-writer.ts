import { type Graph, type Layout, NO_NODE, poolLink, type Property, type ShippedScript } from '../graph.js';
import type { Primitive } from '../primitives.js';
import { isObject } from '../values.js';
import { Column, Pool } from './columns.js';
import type { Description, OwnProperty } from './description.js';

const NONE: readonly never[] = [];

/** Numbers values as it meets them, and lays their descriptions out as a `Graph`. */
export class GraphWriter {
  /** The value of each node. Those that have not been written yet are the walk's queue. */
  readonly values: (object | symbol)[] = [];
  readonly #nodes = new Map<object | symbol, number>();
  readonly #rootPaths: string[] = [];
  readonly #layouts: Layout[] = [];
  /** The last layout used for each type of object and first key. Objects of one shape mostly come in runs. */
  readonly #recentLayouts = new Map<unknown, number>();
  readonly #layoutIndexes = new Column();
  readonly #starts = new Column();
  readonly #ends = new Column();
  readonly #parents = new Column();
  readonly #links = new Column();
  readonly #pool = new Pool();

  /** All roots must be added before anything is written. */
  addRoot(path: string, value: unknown): void {
    this.#rootPaths.push(path);
    this.#addSlot(value, NO_NODE);
  }

  nodeFor(value: object | symbol, parent: number): number {
    let node = this.#nodes.get(value);
    if (node === undefined) {
      node = this.values.push(value) - 1;
      this.#nodes.set(value, node);
      this.#parents.push(parent);
      this.#layoutIndexes.push(NO_NODE);
      this.#starts.push(0);
      this.#ends.push(0);
    }
    return node;
  }

  write(node: number, description: Description): void {
    const { parts = NONE, properties = NONE, privateFields = NONE, elements = NONE } = description;
    this.#layoutIndexes.set(node, this.#layoutIndexFor(description, node));
    this.#starts.set(node, this.#links.length);
    for (const { value } of parts) this.#addSlot(value, node);
    for (const [, descriptor] of properties) {
      if ('value' in descriptor) {
        this.#addSlot(descriptor.value, node);
      } else {
        this.#addSlot(descriptor.get, node);
        this.#addSlot(descriptor.set, node);
      }
    }
    for (const [, value] of privateFields) this.#addSlot(value, node);
    for (const element of elements) this.#addSlot(element, node);
    this.#ends.set(node, this.#links.length);
  }

  toGraph(scripts: readonly ShippedScript[], classes: readonly number[]): Graph {
    return {
      layouts: this.#layouts,
      scripts,
      rootPaths: this.#rootPaths,
      valueCount: this.#rootPaths.length,
      classes,
      handed: [],
      unwatched: [],
      libraries: [],
      layoutIndexes: this.#layoutIndexes.toArray(),
      starts: this.#starts.toArray(),
      ends: this.#ends.toArray(),
      parents: this.#parents.toArray(),
      links: this.#links.toArray(),
      pool: this.#pool.toBuffer(),
    };
  }

  #addSlot(value: unknown, holder: number): void {
    if (isObject(value) || typeof value === 'symbol') this.#links.push(this.nodeFor(value, holder));
    else this.#links.push(value === undefined ? NO_NODE : poolLink(this.#pool.add(value as Primitive)));
  }

  #layoutIndexFor(description: Description, node: number): number {
    const { form, parts = NONE, properties = NONE, privateFields = NONE, isExtensible = true } = description;
    const hint = form.kind === 'object' ? (properties.at(0)?.[0] ?? form.type) : form.kind;
    const recent = this.#recentLayouts.get(hint);
    if (recent !== undefined && this.#fits(this.#layouts[recent], description)) return recent;

    this.#recentLayouts.set(hint, this.#layouts.length);
    const layout: Layout = {
      form,
      parts: parts.map(({ role, name }) => ({ role, name })),
      properties: properties.map((property) => this.#toProperty(property, node)),
      privateFields: privateFields.map(([name]) => name),
      isExtensible,
    };
    return this.#layouts.push(layout) - 1;
  }

  #toProperty([key, descriptor]: OwnProperty, node: number): Property {
    const { writable = false, enumerable = false, configurable = false } = descriptor;
    return {
      key: typeof key === 'string' ? key : { node: this.nodeFor(key, node) },
      isAccessor: !('value' in descriptor),
      writable,
      enumerable,
      configurable,
    };
  }

  #fits(layout: Layout, description: Description): boolean {
    const { form, properties = NONE, privateFields = NONE, isExtensible = true } = description;
    return (
      form.kind === 'object' &&
      layout.form.kind === 'object' &&
      form.type === layout.form.type &&
      form.isForeign === layout.form.isForeign &&
      form.hasPrivateMembers === layout.form.hasPrivateMembers &&
      isExtensible === layout.isExtensible &&
      privateFields.length === layout.privateFields.length &&
      privateFields.every(([name], index) => name === layout.privateFields[index]) &&
      properties.length === layout.properties.length &&
      properties.every((property, index) => this.#isSameProperty(layout.properties[index], property))
    );
  }

  #isSameProperty(known: Property, [key, descriptor]: OwnProperty): boolean {
    return (
      key === (typeof known.key === 'string' ? known.key : this.values[known.key.node]) &&
      known.isAccessor !== 'value' in descriptor &&
      known.writable === (descriptor.writable ?? false) &&
      known.enumerable === descriptor.enumerable &&
      known.configurable === descriptor.configurable
    );
  }
}
