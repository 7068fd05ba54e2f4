import { types } from 'node:util';
import {
  type Class,
  REBUILD,
  type RebuildRecipe,
  type VariableReader,
} from '../../../serializers/core/index.js';
import { lostWriteError } from '../closure-error.js';
import { type Graph, NO_NODE, type Reference } from '../graph.js';
import { pathTo } from '../paths.js';
import {
  addTo,
  type Callable,
  classOwning,
  hasClassSyntax,
  isFunction,
  isNative,
  isObject,
  sourceOf,
} from '../values.js';
import { describeFunction, isConstructor } from './describe-function.js';
import { ObjectDescriber } from './describe-object.js';
import { type Description, LostAssignment, part, recipe, Refusal, StandIn } from './description.js';
import { exportedOwnerOf, referenceTo } from './export-index.js';
import { authorName } from './foreign.js';
import { GraphWriter } from './graph-writer.js';
import { callerOwnedNodes } from './handed.js';
import { givenTypeOf } from './metadata.js';
import type { Packing } from './packing.js';
import { describeProtobuf } from './protobuf.js';
import { Remakes } from './remake.js';
import { perWorkerCode, type Progress, refuseRemakesWithEffects, remakeOrRefuse } from './refused-values.js';
import { authorOf } from './scripts.js';

/** A value to ship, and the name under which errors show it. */
export interface Root {
  readonly path: string;
  readonly value: unknown;
  /** A function that runs on each worker before the others. */
  readonly isSetUp?: boolean;
}

export interface Walked extends Progress {
  readonly classes: Class[];
}

interface WeakCollection {
  readonly collection: WeakMap<object, unknown> | WeakSet<object>;
  /** How many nodes have been tried as its keys. */
  tried: number;
}

/** Goes breadth first through everything that the roots reach, so an error shows the shortest path. */
export class Walk {
  readonly #packing: Packing;
  readonly #objects: ObjectDescriber;
  readonly #writer = new GraphWriter();
  readonly #classNodes: number[] = [];
  readonly #weakCollections: WeakCollection[] = [];
  /** Functions that use `this` or `super` wait until the classes and objects that they may belong to are known. */
  readonly #postponed: number[] = [];
  /** The first library object that had each unexported symbol as a key. */
  readonly #librarySymbols = new Map<symbol, number>();
  #next = 0;
  #current = 0;

  /** Restarts whenever a value must be remade on the workers, because the parts of that value are then not sent. */
  static through(roots: readonly Root[], start: (remakes: Remakes) => Packing): Walked {
    const remakes = new Remakes();
    for (;;) {
      const walk = new Walk(start(remakes));
      try {
        return walk.#run(roots);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        remakeOrRefuse(walk.#progress(), walk.#current, error);
      }
    }
  }

  private constructor(packing: Packing) {
    this.#packing = packing;
    this.#objects = new ObjectDescriber(packing);
  }

  #run(roots: readonly Root[]): Walked {
    for (const { path, value } of roots) {
      this.#writer.addRoot(path, value);
      this.#packing.named.add(value);
    }
    const { values } = this.#writer;
    while (this.#next < values.length || this.#postponed.length > 0 || this.#addWeakEntries()) {
      if (this.#next === values.length) this.#visit(this.#postponed.shift()!);
      else if (usesThisOrSuper(values[this.#next])) this.#postponed.push(this.#next++);
      else this.#visit(this.#next++);
    }
    this.#refuseHiddenState();
    const progress = this.#progress();
    const { graph, packing } = progress;
    refuseRemakesWithEffects(progress);
    const nodeOf = (value: unknown): number => this.#writer.nodeFor(value as object, NO_NODE);
    const handed = callerOwnedNodes(graph, values, packing);
    const unwatched = [...Array.from(packing.unwatched, nodeOf), ...perWorkerCode(progress, nodeOf)];
    const classes = this.#classNodes.map((node) => values[node] as Class);
    return { ...progress, graph: { ...graph, handed, unwatched }, classes };
  }

  #progress(): Progress {
    return { graph: this.#graph(), values: this.#writer.values, packing: this.#packing };
  }

  #graph(): Graph {
    return this.#writer.toGraph(this.#packing.scripts, this.#classNodes);
  }

  #visit(node: number): void {
    const value = this.#writer.values[node];
    this.#current = node;
    try {
      const description = this.#withPackageNoted(this.#describe(value));
      this.#writer.write(node, description);
      if (isObject(value)) this.#takeNotes(value, node, description);
    } catch (error) {
      if (error instanceof LostAssignment) {
        throw lostWriteError(`${pathTo(this.#graph(), node)} → ${error.variable}`, 'assigns to');
      }
      throw error;
    }
  }

  #describe(value: object | symbol): Description {
    if (typeof value === 'symbol') return describeSymbol(value);
    const remake = this.#packing.remakes.byValue.get(value);
    if (remake !== undefined) return remake.standIn.description;
    const reference = referenceTo(value);
    if (reference !== undefined && !this.#isPatch(value, reference)) return describeExport(value, reference);
    if (types.isProxy(value)) throw new Refusal('it is a Proxy');
    if (value instanceof StandIn) return value.description;
    if (REBUILD in value && classOwning(value) === undefined) {
      const { target, method, parameters } = (value[REBUILD] as (reader: VariableReader) => RebuildRecipe)(
        this.#readVariable,
      );
      return recipe(target, method, parameters);
    }
    return (
      describeProtobuf(value) ??
      (isFunction(value) ? describeFunction(value, this.#packing) : this.#objects.describe(value))
    );
  }

  readonly #readVariable: VariableReader = (fn, name) => {
    const internals = this.#packing.inspector.internalsOf(fn as Callable);
    const scopes = internals.kind === 'source' ? internals.scopes : [];
    const scope = scopes.find(({ object }) => Object.hasOwn(object, name));
    return scope && { value: scope.object[name] };
  };

  /** The export index assumes that Node made everything on a built-in, so a user's patch has to be told apart here. */
  #isPatch(value: object, { module }: Reference): boolean {
    if (!isFunction(value) || (module.kind !== 'global' && module.kind !== 'builtin')) return false;
    if (this.#packing.patches.some(({ descriptor }) => descriptor.value === value)) return true;
    return !isNative(value) && authorOf(value, this.#packing.inspector).origin.kind === 'user';
  }

  #withPackageNoted(description: Description): Description {
    const { form } = description;
    if (form.kind !== 'reference' || form.reference.module.kind !== 'library') return description;
    const module = { ...form.reference.module, ...this.#packing.packages.add(form.reference.module) };
    return { ...description, form: { kind: 'reference', reference: { module, path: form.reference.path } } };
  }

  #takeNotes(value: object, node: number, description: Description): void {
    const { form, parts, properties, privateFields, elements } = description;
    if (isFunction(value) && isConstructor(value) && !isFromNode(description)) this.#classNodes.push(node);
    if (form.kind === 'object' && (form.type === 'weak-map' || form.type === 'weak-set')) {
      this.#weakCollections.push({ collection: value as WeakCollection['collection'], tried: 0 });
    }

    const { holders, named } = this.#packing;
    const note = (held: unknown, key?: string | symbol): void => {
      if (!isFunction(held)) return;
      if (value instanceof StandIn || form.kind === 'recipe' || key === 'constructor') named.add(held);
      else addTo(holders, held, { object: value, key });
    };
    for (const { value: held } of parts ?? []) if (isFunction(held)) named.add(held);
    for (const [key, descriptor] of properties ?? []) {
      note(descriptor.value, key);
      if (typeof key === 'symbol' && form.kind === 'object' && form.isForeign) this.#noteSymbolKey(key, node);
    }
    for (const [name, held] of privateFields ?? []) note(held, name);
    for (const element of elements ?? []) note(element);
  }

  /** A weak collection cannot be listed, so each key that is sent is looked up in it. */
  #addWeakEntries(): boolean {
    const { values } = this.#writer;
    const count = values.length;
    for (const weak of this.#weakCollections) {
      const { collection } = weak;
      for (; weak.tried < count; weak.tried++) {
        const key = values[weak.tried] as object;
        if (!collection.has(key)) continue;
        const value = 'get' in collection ? collection.get(key) : undefined;
        if (isFunction(value)) addTo(this.#packing.holders, value, { object: key, key: undefined });
        const entry = new StandIn({ form: { kind: 'weak-entry' }, elements: [collection, key, value] });
        this.#writer.nodeFor(entry, weak.tried);
      }
    }
    return values.length > count;
  }

  #noteSymbolKey(key: symbol, node: number): void {
    const isKnown = Symbol.keyFor(key) !== undefined || referenceTo(key) !== undefined;
    if (!isKnown && !this.#librarySymbols.has(key)) this.#librarySymbols.set(key, node);
  }

  /** A copy of a library's own symbol would be a different key, so the library would not find its state. */
  #refuseHiddenState(): void {
    for (const [key, node] of this.#librarySymbols) {
      const isUserDefined = this.#graph().links.includes(this.#writer.nodeFor(key, node));
      if (isUserDefined || EVENT_EMITTER_KEYS.includes(key.description)) continue;
      const prototype = Reflect.getPrototypeOf(this.#writer.values[node] as object);
      const origin = this.#objects.lineageOf(prototype).foreignBase!;
      const reason = `it keeps state under ${String(key)}, which ${authorName(origin)} does not export`;
      this.#current = node;
      throw new Refusal(reason);
    }
  }
}

/** Node's EventEmitter works without these. */
const EVENT_EMITTER_KEYS: unknown[] = ['kCapture', 'shapeMode'];

function usesThisOrSuper(value: unknown): value is Callable {
  return isFunction(value) && !hasClassSyntax(value) && /\b(this|super)\b/.test(sourceOf(value));
}

function describeSymbol(symbol: symbol): Description {
  const isRegistered = Symbol.keyFor(symbol) !== undefined;
  const reference = isRegistered ? undefined : referenceTo(symbol);
  if (reference !== undefined) return { form: { kind: 'reference', reference } };
  return { form: { kind: 'symbol', description: symbol.description, isRegistered } };
}

/** An instance reaches its class, even where nothing else names that class. */
function describeExport(value: object, reference: Reference): Description {
  const owner = exportedOwnerOf(value);
  const parts = owner
    ? [part('companion', owner)]
    : reference.module.kind === 'drey'
      ? []
      : givenTypeOf(value);
  return { form: { kind: 'reference', reference }, parts };
}

function isFromNode({ form }: Description): boolean {
  return form.kind === 'reference' && ['global', 'builtin'].includes(form.reference.module.kind);
}
