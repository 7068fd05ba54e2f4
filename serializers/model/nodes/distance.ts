// How far a value is from a type, by its whole structure. It settles which member of a union holds a value.
import { type Code, nextDepth, deferred, join, js, madeBy, NOTHING, Path } from '../../core/index.js';
import type { SerializerContext } from '../context.js';
import { classOf, type MappedType } from '../descriptor.js';
import { Emitter } from '../emitters/emitter.js';
import {
  type Field,
  isAbsent,
  type MapNode,
  type Node,
  type Part,
  type ProductNode,
  type SequenceNode,
  type SumNode,
} from './node.js';
import { isEither } from '../runtime/checks.js';
import {
  countUnknownKeys,
  capDistance,
  type Distance,
  distanceByTrial,
  FAULT,
  INEXACT,
  type Measure,
  measureOnFirstCall,
  memoized,
  WRONG_KIND,
  tryMapping,
  WRONG_LITERAL,
} from '../runtime/distances.js';
import { fieldNamesOf } from './rest.js';

const measures = new WeakMap<SerializerContext, Map<Node, Measure>>();

function measureOf(node: Node, context: SerializerContext): Measure {
  const known = measures.get(context) ?? new Map<Node, Measure>();
  const measure =
    known.get(node) ??
    madeBy(
      measureOnFirstCall,
      deferred(() => compileDistance(node, context)),
    );
  measures.set(context, known.set(node, measure));
  return measure;
}

/** A function for the index of the first member that holds a value exactly, or else of the closest, or else -1. */
export function compileClosest(union: SumNode, context: SerializerContext): (value: unknown) => number {
  const emit = new Emitter(context);
  const hasParts = union.members.some(({ node }) => node.kind !== 'scalar');
  return emit.compile(js`function closest(value) {
    const depth = 0, memo = ${hasParts ? js`new Map()` : js`undefined`};
    ${overMembers(union, emit)}
    return nearest;
  }`);
}

/** Declares `nearest` and its distance, `least`. */
function overMembers({ members }: SumNode, emit: Emitter): Code {
  const trials = members.map(
    (member, index) => js`if (least > 0) {
      const distance = ${distanceTo(member, js`value`, emit)};
      if (distance < least) { least = distance; nearest = ${index}; }
    }`,
  );
  return js`let least = ${WRONG_KIND}, nearest = -1; ${trials}`;
}

/** An expression. */
function distanceTo({ type, node }: Part, value: Code, emit: Emitter): Code {
  if (node.kind === 'scalar') {
    const held = node.isExact ? js`(${node.isExact(value, emit)} ? 0 : ${INEXACT})` : js`0`;
    return js`(${node.test(value, emit)} ? ${held} : ${WRONG_KIND})`;
  }
  const depth = type.kind === 'lazy' ? js`${emit.constant(nextDepth)}(depth)` : js`depth`;
  return js`${emit.constant(measureOf(node, emit.context), 'measure')}.distance(${value}, ${depth}, memo)`;
}

function compileDistance(node: Node, context: SerializerContext): Distance {
  const emit = new Emitter(context);
  const distance = emit.compile<Distance>(
    js`function distance(value, depth, memo) { ${bodyOf(node, emit)} }`,
  );
  return node.kind === 'sum' ? madeBy(memoized, distance) : distance;
}

function bodyOf(node: Node, emit: Emitter): Code {
  const value = js`value`;
  const target = classOf(node.type);
  const isOfClass = target && js`value instanceof ${emit.constant(target)}`;
  const refuseStrangers = isOfClass ? js`if (!(${isOfClass})) return ${WRONG_KIND};` : NOTHING;
  if (node.type.kind === 'generic') return js`${refuseStrangers} return 0;`;
  if (node.kind === 'opaque' || emit.context.choose(node.type).kind === 'custom') {
    if (target) return js`${refuseStrangers} return ${exactnessOfClass(target, emit)};`;
    const coder = emit.constant(emit.context.coderFor(node.type), 'coder');
    return js`return ${emit.constant(distanceByTrial)}(${coder}, value);`;
  }
  switch (node.kind) {
    case 'scalar':
      return js`return ${distanceTo({ type: node.type, node }, value, emit)};`;
    case 'option':
      return js`return ${isAbsent(node, value)} ? 0 : ${distanceTo(node.inner, value, emit)};`;
    case 'sequence':
    case 'map':
      return collectionBody(node, emit);
    case 'product':
      return js`if (!(${node.test(value, emit)})) return ${isOfClass ? js`${isOfClass} ? ${INEXACT} :` : NOTHING} ${WRONG_KIND};
        ${productBody(node, emit)}`;
    case 'sum':
      if (node.type.kind === 'union') return js`${overMembers(node, emit)} return least;`;
      return js`if (!${emit.constant(isEither)}(value)) return ${WRONG_KIND};
        ${node.members.map((side) => js`if (${side.key!} in value) return ${partDistance(side, side.open(value), emit)};`)}`;
    case 'mapped':
      return js`${refuseStrangers}
        const trial = ${emit.constant(tryMapping)}(${emit.constant({ to: (node.type as MappedType).to, from: (node.type as MappedType).from }, 'mapping')}, value);
        return trial === undefined ? ${WRONG_KIND} : trial.distance + ${partDistance(node.base, js`trial.base`, emit)};`;
  }
}

function exactnessOfClass(target: { prototype: unknown }, emit: Emitter): Code {
  return js`(Object.getPrototypeOf(value) === ${emit.constant(target.prototype, 'prototype')} ? 0 : ${INEXACT})`;
}

/** What a part adds to the distance of its parent. It adds at most two faults, and a deeper fault adds less. */
function partDistance(part: Part, value: Code, emit: Emitter): Code {
  return js`${emit.constant(capDistance)}(${distanceTo(part, value, emit)})`;
}

function collectionBody(node: SequenceNode | MapNode, emit: Emitter): Code {
  const value = js`value`;
  const add = (shares: Code): Code => js`if ((total += ${shares}) >= ${FAULT}) return total;`;
  const path = new Path('value');
  let walk: Code;
  if (node.kind === 'sequence') {
    const { code, forEach } = node.items(value, path, emit);
    walk = js`${code} ${forEach((item) => add(partDistance(node.element, item.value, emit)))}`;
  } else {
    const { code, forEach } = node.items(value, path, emit);
    walk = js`${code} ${forEach(({ key, item }) => add(js`${partDistance(node.key, key.value, emit)} + ${partDistance(node.value, item.value, emit)}`))}`;
  }
  return js`if (!(${node.test(value, emit)})) return ${WRONG_KIND};
    let total = 0;
    ${walk}
    return total;`;
}

function productBody({ type, fields }: ProductNode, emit: Emitter): Code {
  const variables = fields.map((field) => emit.name(field.name));
  const shares = fields.map((field, index) =>
    discriminantOf(field)
      ? js`(${distanceTo(field, variables[index], emit)} === 0 ? 0 : ${WRONG_LITERAL})`
      : partDistance(field, variables[index], emit),
  );
  const unknownKeys =
    type.kind === 'pojo' && !type.rest
      ? js`${2 * FAULT} * ${emit.constant(countUnknownKeys)}(${emit.constant(fieldNamesOf(type), 'keys')}, value)`
      : js`0`;
  return js`${fields.map((field, index) => js`const ${variables[index]} = ${field.get(js`value`, emit)};`)}
    return ${join([unknownKeys, ...shares], js` + `)};`;
}

/** The one value that a field admits, if there is only one. */
export function discriminantOf({ node }: Field): { readonly value: unknown } | undefined {
  return node.kind === 'scalar' && node.values?.length === 1 ? { value: node.values[0] } : undefined;
}
