import type { ObjectExpression } from 'acorn';
import { type Graph, layoutOf, nodesOfKind } from '../graph.js';
import { pathTo, slotNames } from '../paths.js';
import { type Callable, chainOf, classOwning, isFunction, isNative, sourceOf } from '../values.js';
import { ownProperties } from './description.js';
import { type FieldOrigins, fieldsOfLiteral, type Origin, readClassFields } from '../field-origins.js';
import { readFunction } from './function-syntax.js';
import { Inspector } from './inspector.js';
import type { Packing } from './packing.js';
import { acornWalk } from './parser.js';
import { authorOf, type UserScript } from './scripts.js';

/** An object with one of these is a function itself, to which another may delegate. */
const FUNCTION_METHODS = ['map', 'flatMap', 'filter', 'reduce', 'invoke', 'processElement', 'createWriter'];

/** The nodes in function objects' fields that came from the caller, who may be waiting for changes to them. */
export function callerOwnedNodes(graph: Graph, values: readonly unknown[], packing: Packing): number[] {
  const handed: number[] = [];
  const opened = new Set<number>();
  const weakEntries = nodesOfKind(graph, 'weak-entry');

  const visit = (node: number, origin: Origin): void => {
    if (node < 0 || origin === 'own' || opened.has(node)) return;
    const { form, parts } = layoutOf(graph, node);
    if (form.kind === 'code') return;
    const value = values[node] as object;
    const isFunctionObject =
      form.kind === 'object' && form.type === 'plain' && FUNCTION_METHODS.some((name) => name in value);
    if (origin === 'handed' && !isFunctionObject) return void handed.push(node);
    if (form.kind !== 'object') return;
    opened.add(node);
    const isRoot = graph.parents[node] < 0;
    const children = graph.links.subarray(graph.starts[node], graph.ends[node]);
    const entries = weakEntries.filter((entry) => graph.parents[entry] === node);
    const holdsData = children
      .subarray(parts.length)
      .some((child) => child >= 0 && !isFunction(values[child]));
    if (!holdsData && entries.length === 0) return;

    const fields = typeof origin === 'string' ? fieldsOf(value, packing) : origin;
    if (fields === undefined && isRoot) return;
    const names = slotNames(graph, node).map((name) => name.replace(/^this\./, ''));
    for (let offset = parts.length; offset < children.length; offset++) {
      // A library's base class has fields that the user's source does not show.
      visit(children[offset], fields?.get(names[offset]) ?? (form.isForeign ? 'own' : 'handed'));
    }
    // Compilers turn a private field into a weak map, which is named after it.
    for (const entry of entries) {
      const [collection, , held] = graph.links.subarray(graph.starts[entry]);
      visit(held, fields?.get(pathTo(graph, collection).split(' → ').at(-1)!) ?? 'own');
    }
  };

  for (const root of graph.links.subarray(0, graph.rootPaths.length)) visit(root, 'shell');
  return handed;
}

/** The origins of an object's fields, read from its classes or from its object literal. Its methods locate the literal. */
function fieldsOf(value: object, { closures }: Packing): FieldOrigins | undefined {
  const classes = chainOf(value).flatMap((link) => classOwning(link) ?? []);
  const own = classes.filter((owner) => closures.has(owner)).reverse();
  if (own.length > 0) return new Map(own.flatMap((owner) => [...readClassFields(owner).origins]));

  const methods = ownProperties(value).flatMap(([, { value: held }]) => closures.get(held as Callable) ?? []);
  const method = methods.find(({ target }) => usesOwnThis(target));
  return method && fieldsOfLiteralAround(method.script, method.offset);
}

/** The same for an object literal that has not been packed. */
export function findLiteralFields(literal: object): FieldOrigins {
  const method = Object.values(literal)
    .filter(isFunction)
    .find((held) => !isNative(held) && usesOwnThis(held));
  if (method === undefined) return new Map();
  const { origin, position } = Inspector.lend((inspector) => authorOf(method, inspector));
  return origin.kind === 'user'
    ? fieldsOfLiteralAround(origin, origin.offsetOf(sourceOf(method), position!))
    : new Map();
}

/** Only such a method can reach the object's fields. */
function usesOwnThis(method: Callable): boolean {
  return /\bthis\b/.test(sourceOf(method)) && readFunction(sourceOf(method)).kind !== 'arrow';
}

function fieldsOfLiteralAround(script: UserScript, offset: number): FieldOrigins {
  const literal = acornWalk().findNodeAround(script.program(), offset, 'ObjectExpression')?.node;
  return literal === undefined ? new Map() : fieldsOfLiteral(literal as ObjectExpression);
}
