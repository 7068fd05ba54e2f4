import type { ClassTraits } from '../../serializers/model/index.js';
import { readPrimitive } from './primitives.js';

/**
 * What `pack` writes and `unpack` reads. Each object, function and symbol is a numbered node. A node is a layout,
 * which nodes of one shape share, and a run of slots that hold its parts, properties, private fields and elements,
 * in that order. Nothing nests, so depth costs no stack.
 */
export interface Graph {
  readonly layouts: readonly Layout[];
  readonly scripts: readonly ShippedScript[];
  /** The roots fill the first slots. */
  readonly rootPaths: readonly string[];
  /** How many of the roots were given. The others patch built-ins. */
  readonly valueCount: number;
  readonly classes: readonly number[];
  /** The caller's data in the fields of function objects. */
  readonly handed: readonly number[];
  /** Captured data that a worker may change, and functions that may change what they capture. */
  readonly unwatched: readonly number[];
  readonly libraries: readonly LibraryState[];

  // By node.
  readonly layoutIndexes: Int32Array;
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  /** For each node, the node through which it was first reached, or `NO_NODE` for a root. */
  readonly parents: Int32Array;

  // By slot.
  /** The node in each slot. Otherwise `NO_NODE` for `undefined`, and below that a place in the pool. */
  readonly links: Int32Array;
  readonly pool: Buffer;
}

/** What a library's exports held when the job was packed: a text for the value at each path. */
export interface LibraryState {
  readonly module: LibraryAddress;
  readonly settings: readonly (readonly [path: readonly string[], text: string])[];
}

export const GRAPH_VERSION = 3;
export const NO_NODE = -1;

export interface Layout {
  readonly form: Form;
  readonly parts: readonly Part[];
  readonly properties: readonly Property[];
  readonly privateFields: readonly string[];
  readonly isExtensible: boolean;
}

/** Something that a node needs and that is not one of its properties. */
export interface Part {
  readonly role:
    | 'prototype' // What it inherits from.
    | 'class' // The class that it belongs to.
    | 'state' // What it is made from.
    | 'this' // An arrow function's `this`.
    | 'variable' // A variable that a function captures.
    | 'global' // A property that the user added to `globalThis`.
    | 'module' // A loaded module of the user's that a function imports as it runs.
    | 'retained' // A variable that a function keeps alive without naming it.
    | 'companion'; // Travels along, though nothing points to it.
  /** How a path shows it. Paths skip a part that has no name. */
  readonly name: string;
}

export interface Property {
  readonly key: string | { readonly node: number };
  /** An accessor takes two slots: its getter and its setter. */
  readonly isAccessor: boolean;
  readonly writable: boolean;
  readonly enumerable: boolean;
  readonly configurable: boolean;
}

export type Form =
  | ObjectForm
  | CodeForm
  | { readonly kind: 'array-buffer'; readonly buffer: ArrayBuffer }
  | { readonly kind: 'bound-function' }
  | { readonly kind: 'class-member'; readonly address: MemberAddress }
  | { readonly kind: 'class-prototype' }
  | { readonly kind: 'recipe'; readonly method: string; readonly isText?: boolean }
  | { readonly kind: 'reference'; readonly reference: Reference }
  | { readonly kind: 'require'; readonly script: number }
  | { readonly kind: 'symbol'; readonly description: string | undefined; readonly isRegistered: boolean }
  | { readonly kind: 'weak-entry' };

export type ObjectType =
  | 'plain'
  | 'array'
  | 'map'
  | 'set'
  | 'weak-map'
  | 'weak-set'
  | 'date'
  | 'regexp'
  | 'error'
  | 'boxed'
  | 'view';

export interface ObjectForm {
  readonly kind: 'object';
  readonly type: ObjectType;
  /** Its class comes from drey or a library, which may change it as it likes. */
  readonly isForeign: boolean;
  readonly hasPrivateMembers: boolean;
}

export interface CodeForm {
  readonly kind: 'code';
  readonly syntax: 'class' | 'function' | 'arrow' | 'method';
  readonly code: string;
  readonly isStrict: boolean;
  readonly script: number;
  readonly position: Position;
  readonly shifts: readonly Shift[];
  /** Captured variables whose assignments the code hands to a guard. */
  readonly guarded: readonly string[];
  /** Whether the code assigns to its own copy of any other captured variable. */
  readonly assignsVariables: boolean;
  /** What distinguishes a class from another class of the same name. It is taken before the source is rewritten. */
  readonly traits: ClassTraits | undefined;
  /** Private names of an enclosing class that the code uses. */
  readonly borrowedPrivates: readonly string[];
}

/** Where a method sits in a class that has just been evaluated. */
export interface MemberAddress {
  readonly key: string;
  readonly isStatic: boolean;
  readonly slot: 'value' | 'get' | 'set';
}

/** Counted from zero. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

/** Rewriting made the code `by` characters longer at this position of its script. */
export interface Shift extends Position {
  readonly by: number;
}

export interface ShippedScript {
  /** As stack traces show it. */
  readonly name: string;
  readonly url: string;
  readonly sourceMap: { readonly sources: string[]; readonly mappings: string } | undefined;
}

/** A value that the worker has already, or can load. */
export interface Reference {
  readonly module: ModuleAddress;
  readonly path: readonly string[];
}

export type ModuleAddress =
  | { readonly kind: 'global' }
  | { readonly kind: 'builtin'; readonly name: string }
  | { readonly kind: 'drey'; readonly file: string }
  | LibraryAddress;

export interface LibraryAddress extends PackageLocation {
  readonly kind: 'library';
  /** Relative to the package's directory. */
  readonly file: string;
  readonly isEsm: boolean;
}

export interface PackageLocation {
  /** The package's folder below `node_modules`. */
  readonly name: string;
  readonly directory: string;
}

/** The name under which rewritten code finds its `CodeSupport`. */
export const SUPPORT = '$drey';

export function layoutOf(graph: Graph, node: number): Layout {
  return graph.layouts[graph.layoutIndexes[node]];
}

/** Turns an offset in the pool into a link, and back. */
export function poolLink(offset: number): number {
  return -2 - offset;
}

/** The value of a slot that holds no node. */
export function primitiveIn({ links, pool }: Graph, slot: number): unknown {
  return links[slot] < NO_NODE ? readPrimitive(pool, poolLink(links[slot])) : undefined;
}

export function nodesOfKind({ layouts, layoutIndexes }: Graph, kind: Form['kind']): number[] {
  const nodes: number[] = [];
  layoutIndexes.forEach((layout, node) => layouts[layout].form.kind === kind && nodes.push(node));
  return nodes;
}
