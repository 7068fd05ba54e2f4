import { lostWriteError } from '../closure-error.js';
import { layoutOf, NO_NODE, type Graph, type Layout } from '../graph.js';
import { pathTo } from '../paths.js';
import { ownValue } from '../values.js';
import type { Assembly } from './assembly.js';

/**
 * Remembers the contents of captured objects, and returns a function that throws once any has changed: the caller
 * would never see that change.
 */
export function watchForLostWrites(assembly: Assembly): () => void {
  const watched = capturedNodes(assembly.graph);
  const snapshot: unknown[] = [];
  const END = Symbol('end of contents');
  const remember = (item: unknown): boolean => snapshot.push(item instanceof Bytes ? item.copy() : item) > 0;
  for (const node of watched) {
    everyItem(assembly, node, remember);
    snapshot.push(END);
  }

  return () => {
    if (assembly.lostAssignment !== undefined) throw assembly.lostAssignment;
    let index = 0;
    const isSame = (item: unknown): boolean => {
      const before = snapshot[index++];
      return Object.is(item, before) || (before instanceof Bytes && before.equals(item));
    };
    for (const node of watched) {
      if (everyItem(assembly, node, isSame) && isSame(END)) continue;
      throw lostWriteError(pathTo(assembly.graph, node), 'changed');
    }
  };
}

/**
 * The nodes that a variable or a static field reaches. A function object may change its own fields, and drey and
 * libraries their own objects, so the search stops at those.
 */
function capturedNodes(graph: Graph): number[] {
  const { starts, ends, links } = graph;
  const isCaptured = new Uint8Array(starts.length);
  const captured: number[] = [];
  const isRoot = (node: number): boolean => graph.parents[node] === NO_NODE;
  const add = (node: number): void => {
    if (node === NO_NODE || isCaptured[node] || !isWatchable(layoutOf(graph, node), isRoot(node))) return;
    isCaptured[node] = 1;
    captured.push(node);
  };

  const weakEntries: number[] = [];
  for (let node = 0; node < starts.length; node++) {
    const layout = layoutOf(graph, node);
    if (layout.form.kind === 'object') continue;
    if (layout.form.kind === 'weak-entry') weakEntries.push(node);
    if (isClass(layout)) add(node);
    layout.parts.forEach(({ role }, index) => {
      if (role === 'variable' || role === 'global' || role === 'module') add(links[starts[node] + index]);
    });
  }

  for (let done = 0; done < captured.length;) {
    for (; done < captured.length; done++) {
      const node = captured[done];
      const layout = layoutOf(graph, node);
      const first = starts[node] + (layout.form.kind === 'object' ? 1 : layout.parts.length);
      const skipped = layout.form.kind === 'code' ? metadataSlots(layout, first) : undefined;
      for (let slot = first; slot < ends[node]; slot++) if (!skipped?.includes(slot)) add(links[slot]);
    }
    // Compilers turn private fields into weak maps, so an entry counts as a field of its key.
    for (const entry of weakEntries) if (isCaptured[graph.parents[entry]]) add(entry);
  }
  return captured;
}

function isClass({ form }: Layout): boolean {
  return form.kind === 'code' && form.syntax === 'class';
}

function isWatchable(layout: Layout, isRoot: boolean): boolean {
  const { form } = layout;
  if (form.kind === 'object') return !isRoot && !form.isForeign && form.type !== 'regexp';
  if (form.kind === 'code') return !isRoot || isClass(layout);
  return form.kind === 'array-buffer' || form.kind === 'weak-entry';
}

/** What a class holds under symbols is its decorators' business. */
function metadataSlots({ properties }: Layout, first: number): number[] {
  const keys = properties.flatMap(({ key, isAccessor }) => (isAccessor ? [key, key] : [key]));
  return keys.flatMap((key, index) => (typeof key === 'string' ? [] : [first + index]));
}

/** The contents of an ArrayBuffer as one item. */
class Bytes {
  constructor(readonly buffer: Buffer) {}

  copy(): Bytes {
    return new Bytes(Buffer.from(this.buffer));
  }

  equals(other: unknown): boolean {
    return other instanceof Bytes && this.buffer.equals(other.buffer);
  }
}

/** Shows `accept` each thing that a node holds at present, until it says no. Runs none of the user's code. */
function everyItem(assembly: Assembly, node: number, accept: (item: unknown) => boolean): boolean {
  const { graph, values, privateMembers } = assembly;
  const { form, properties, privateFields } = layoutOf(graph, node);
  if (form.kind === 'array-buffer') return accept(new Bytes(Buffer.from(form.buffer)));
  if (form.kind === 'weak-entry') {
    const [collection, key] = assembly.slots(graph.starts[node], graph.ends[node]) as [
      WeakSet<object>,
      object,
    ];
    return accept(collection instanceof WeakMap ? collection.get(key) : collection.has(key));
  }

  const target = values[node] as Record<string, unknown>;
  if (
    privateFields.length > 0 &&
    !privateMembers.fieldsOf(target).every((field) => accept(field.get(target)))
  ) {
    return false;
  }
  const type = form.kind === 'object' ? form.type : 'plain';
  if (type === 'view') return true;
  if (Array.isArray(target) && !properties.some(({ key }) => key === 'length')) {
    for (let index = 0; index < target.length; index++) if (!accept(target[index])) return false;
    return true;
  }
  if (type === 'date' && !accept(Date.prototype.getTime.call(target))) return false;
  if (type === 'map' || type === 'set') {
    let isAccepted = true;
    const collection = type === 'map' ? Map.prototype : Set.prototype;
    Reflect.apply(collection.forEach, target, [
      (value: unknown, key: unknown) => (isAccepted &&= accept(key) && accept(value)),
    ]);
    if (!isAccepted) return false;
  }

  const hasAccessors = properties.some(({ isAccessor }) => isAccessor);
  for (const key of Object.keys(target)) {
    if (!accept(key) || !accept(hasAccessors ? ownValue(target, key) : target[key])) return false;
  }
  return true;
}
