// How far a value is from a type, by its whole structure. It settles which member of a union holds a value.
import {
  type Code,
  type Coder,
  decode,
  deeper,
  isPlainObject,
  join,
  js,
  NOTHING,
  Path,
  withWorkspace,
} from '../../core/index.js';
import type { SerializerContext } from '../context.js';
import { classOf, type MappedType, type PojoType } from '../descriptor.js';
import { Emitter } from '../emitters/emitter.js';
import { isAlike, kindOf } from '../values/likeness.js';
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

/** Held, but not exactly: rounded, or as a subclass. Any number of these stay below one fault. */
const INEXACT = 2 ** -40;
const FAULT = 1;
/** A literal field is there to tell members apart, so it outweighs other faults. */
const WRONG_LITERAL = 1000;
/** Not even the right kind of value. */
export const STRANGER = 2 ** 30;

/** The distances to unions that were found on the way. Without them, each level would multiply the work. */
type Memo = Map<Measure, Map<unknown, number>>;

interface Measure {
  distance(value: unknown, depth: number, memo: Memo): number;
}

const measures = new WeakMap<SerializerContext, Map<Node, Measure>>();

function measureOf(node: Node, context: SerializerContext): Measure {
  const known = measures.get(context) ?? new Map<Node, Measure>();
  const measure: Measure = known.get(node) ?? {
    distance: (...parameters) => (measure.distance = compileDistance(node, measure, context))(...parameters),
  };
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
  return js`let least = ${STRANGER}, nearest = -1; ${trials}`;
}

/** An expression. */
function distanceTo({ type, node }: Part, value: Code, emit: Emitter): Code {
  if (node.kind === 'scalar') {
    const held = node.isExact ? js`(${node.isExact(value, emit)} ? 0 : ${INEXACT})` : js`0`;
    return js`(${node.test(value, emit)} ? ${held} : ${STRANGER})`;
  }
  const depth = type.kind === 'lazy' ? js`${emit.constant(deeper)}(depth)` : js`depth`;
  return js`${emit.constant(measureOf(node, emit.context), 'measure')}.distance(${value}, ${depth}, memo)`;
}

function compileDistance(node: Node, measure: Measure, context: SerializerContext): Measure['distance'] {
  const emit = new Emitter(context);
  const distance = emit.compile<Measure['distance']>(
    js`function distance(value, depth, memo) { ${bodyOf(node, emit)} }`,
  );
  if (node.kind !== 'sum') return distance;
  return (value, depth, memo) => {
    if (typeof value !== 'object') return distance(value, depth, memo);
    const found = memo.get(measure) ?? new Map<unknown, number>();
    memo.set(measure, found);
    if (!found.has(value)) found.set(value, distance(value, depth, memo));
    return found.get(value) as number;
  };
}

function bodyOf(node: Node, emit: Emitter): Code {
  const value = js`value`;
  const target = classOf(node.type);
  const isOfClass = target && js`value instanceof ${emit.constant(target)}`;
  const refuseStrangers = isOfClass ? js`if (!(${isOfClass})) return ${STRANGER};` : NOTHING;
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
      return js`if (!(${node.test(value, emit)})) return ${isOfClass ? js`${isOfClass} ? ${INEXACT} :` : NOTHING} ${STRANGER};
        ${productBody(node, emit)}`;
    case 'sum':
      if (node.type.kind === 'union') return js`${overMembers(node, emit)} return least;`;
      return js`if (!${emit.constant(isEither)}(value)) return ${STRANGER};
        ${node.members.map((side) => js`if (${side.key!} in value) return ${share(side, side.open(value), emit)};`)}`;
    case 'mapped':
      return js`${refuseStrangers}
        const trial = ${emit.constant(tryMapping)}(${emit.constant(node.type, 'type')}, value);
        return trial === undefined ? ${STRANGER} : trial.distance + ${share(node.base, js`trial.base`, emit)};`;
  }
}

function exactnessOfClass(target: { prototype: unknown }, emit: Emitter): Code {
  return js`(Object.getPrototypeOf(value) === ${emit.constant(target.prototype, 'prototype')} ? 0 : ${INEXACT})`;
}

/** What a part adds to its holder's distance: at most two faults, and fewer the deeper they lie. */
function share(part: Part, value: Code, emit: Emitter): Code {
  return js`${emit.constant(damped)}(${distanceTo(part, value, emit)})`;
}

function damped(distance: number): number {
  return distance < FAULT ? distance : 2 * FAULT - FAULT / distance;
}

function collectionBody(node: SequenceNode | MapNode, emit: Emitter): Code {
  const value = js`value`;
  const add = (shares: Code): Code => js`if ((total += ${shares}) >= ${FAULT}) return total;`;
  const path = new Path('value');
  let walk: Code;
  if (node.kind === 'sequence') {
    const { code, forEach } = node.items(value, path, emit);
    walk = js`${code} ${forEach((item) => add(share(node.element, item.value, emit)))}`;
  } else {
    const { code, forEach } = node.items(value, path, emit);
    walk = js`${code} ${forEach(({ key, item }) => add(js`${share(node.key, key.value, emit)} + ${share(node.value, item.value, emit)}`))}`;
  }
  return js`if (!(${node.test(value, emit)})) return ${STRANGER};
    let total = 0;
    ${walk}
    return total;`;
}

function productBody({ type, fields }: ProductNode, emit: Emitter): Code {
  const variables = fields.map((field) => emit.name(field.name));
  const shares = fields.map((field, index) =>
    discriminantOf(field)
      ? js`(${distanceTo(field, variables[index], emit)} === 0 ? 0 : ${WRONG_LITERAL})`
      : share(field, variables[index], emit),
  );
  const unknownKeys =
    type.kind === 'pojo' && !type.rest
      ? js`${2 * FAULT} * ${emit.constant(countUnknownKeys)}(${emit.constant(keysOf(type), 'keys')}, value)`
      : js`0`;
  return js`${fields.map((field, index) => js`const ${variables[index]} = ${field.get(js`value`, emit)};`)}
    return ${join([unknownKeys, ...shares], js` + `)};`;
}

/** The one value that a field admits, if there is only one. */
export function discriminantOf({ node }: Field): { readonly value: unknown } | undefined {
  return node.kind === 'scalar' && node.values?.length === 1 ? { value: node.values[0] } : undefined;
}

export function keysOf({ fields, transients }: PojoType): Set<string> {
  return new Set([...fields.map((field) => field.name), ...transients]);
}

function countUnknownKeys(known: ReadonlySet<string>, value: object): number {
  let count = 0;
  for (const key of Object.keys(value)) if (!known.has(key)) count++;
  return count;
}

export function isEither(value: unknown): boolean {
  if (!isPlainObject(value)) return false;
  const keys = Object.keys(value);
  return keys.length === 1 && (keys[0] === 'left' || keys[0] === 'right');
}

/** A class may keep caches among its fields, so only plain data is compared. */
function distanceAfterTrip(value: unknown, back: unknown): number {
  const isInstance = (object: object): boolean => !Array.isArray(object) && !isPlainObject(object);
  if (isAlike(value, back, isInstance)) return 0;
  return kindOf(value) === kindOf(back) ? INEXACT : 2 * INEXACT;
}

/** Only its serializer knows what an opaque type holds, and it may write what it would not give back. */
function distanceByTrial(coder: Coder, value: unknown): number {
  try {
    return withWorkspace((output) => {
      coder.write(value, output);
      return distanceAfterTrip(
        value,
        decode({ deserialize: (input) => coder.read(input) }, output.toBytes()),
      );
    });
  } catch {
    return STRANGER;
  }
}

function tryMapping(
  { to, from }: MappedType,
  value: unknown,
): { base: unknown; distance: number } | undefined {
  try {
    const base = to(value);
    const back = from(base);
    return kindOf(back) === kindOf(value) ? { base, distance: distanceAfterTrip(value, back) } : undefined;
  } catch {
    return undefined;
  }
}
