import {
  type Code,
  CORRECT_IT,
  type Expectation,
  isForeignExactly,
  js,
  LONGEST_PREALLOCATED,
  NOTHING,
  type Path,
} from '../../core/index.js';
import {
  basicType,
  type ListType,
  type MapType,
  type SetType,
  type TypedArrayElement,
  type TypedArrayType,
} from '../descriptor.js';
import type { Emitter } from '../emitters/emitter.js';
import { exactlyBuiltin, type Test, withoutProperties } from '../scalars/scalar.js';
import { arrayOfDoubles } from '../values/doubles.js';
import { check, type MapNode, type Node, type Part, type PartMaker, type SequenceNode } from './node.js';
import { isObjectOf } from './record.js';
import { addProperty } from './rest.js';
import { refuseMergedKeys } from '../runtime/checks.js';

export const TYPED_ARRAYS = {
  BYTE: Int8Array,
  SHORT: Int16Array,
  INT: Int32Array,
  INT64: BigInt64Array,
  FLOAT: Float32Array,
  DOUBLE: Float64Array,
  CHAR: Uint16Array,
} as const satisfies Record<TypedArrayElement, unknown>;

export const expecting = (expected: string): Expectation => ({ expected, remedy: CORRECT_IT });

export const isArray: Test = (value, scope) =>
  js`Array.isArray(${value}) && (${value}.constructor === Array || ${scope.constant(isForeignExactly)}(${value}, Array))`;

export function sequenceNode(type: ListType | SetType | TypedArrayType, partOf: PartMaker): SequenceNode {
  if (type.kind === 'set') return setNode(type, partOf(type.element));
  if (type.kind === 'list') return listNode(type, partOf(type.element));
  return typedArrayNode(type, partOf(basicType(type.element === 'CHAR' ? 'CHAR_CODE' : type.element)));
}

function indexed(node: Omit<SequenceNode, 'kind' | 'check' | 'items' | 'add'>): SequenceNode {
  return {
    ...node,
    kind: 'sequence',
    check: (array, path, emit) => check(node, array, path, emit),
    items(array, path, scope) {
      const [count, index, value] = ['count', 'index', 'item'].map((hint) => scope.name(hint));
      return {
        code: js`const ${count} = ${array}.length;`,
        count,
        forEach: (use) => js`for (let ${index} = 0; ${index} < ${count}; ${index}++) {
          const ${value} = ${array}[${index}];
          ${use({ value, path: path.index(index) })}
        }`,
      };
    },
    add: (target, index, item) => js`${target}[${index}] = ${item};`,
  };
}

function listNode(type: ListType, element: Part): SequenceNode {
  const holdsDoubles = element.type.kind === 'basic' && ['DOUBLE', 'FLOAT'].includes(element.type.name);
  return indexed({
    type,
    element,
    category: Array,
    expectation: expecting('an array'),
    test: isArray,
    create: (count, scope) =>
      holdsDoubles
        ? js`${scope.constant(arrayOfDoubles)}(${count})`
        : js`new Array(Math.min(${count}, ${LONGEST_PREALLOCATED}))`,
    fromArray: (array) => array,
  });
}

function typedArrayNode(type: TypedArrayType, element: Part): SequenceNode {
  const target = TYPED_ARRAYS[type.element];
  const create: Test = (source, scope) => js`new ${scope.constant(target)}(${source})`;
  return indexed({
    type,
    element,
    category: target,
    expectation: expecting(`an instance of ${target.name}`),
    test: exactlyBuiltin(target),
    create,
    fromArray: create,
  });
}

function setNode(type: SetType, element: Part): SequenceNode {
  const node: SequenceNode = {
    kind: 'sequence',
    type,
    element,
    category: Set,
    expectation: expecting('a Set'),
    test: withoutProperties(Set),
    check: (set, path, emit) => js`${check(node, set, path, emit)} ${checkKeys(element, set, path, emit)}`,
    items(set, path, scope) {
      const [count, value] = ['count', 'item'].map((hint) => scope.name(hint));
      return {
        code: js`const ${count} = ${set}.size;`,
        count,
        forEach: (use) => js`for (const ${value} of ${set}) { ${use({ value, path: path.step('[]') })} }`,
      };
    },
    create: () => js`new Set()`,
    add: (target, _index, item) => js`${target}.add(${item});`,
    fromArray: (array) => js`new Set(${array})`,
    distinctCount: (target) => js`${target}.size`,
  };
  return node;
}

export function mapNode(type: MapType, partOf: PartMaker): MapNode {
  if (type.isFlat) return flatEntriesNode(type, partOf);
  const isObject = type.layout === 'RECORD';
  const node: MapNode = {
    ...(isObject ? AS_OBJECT : AS_MAP),
    kind: 'map',
    type,
    key: partOf(type.key),
    value: partOf(type.value),
    check: (map, path, emit) => js`${check(node, map, path, emit)} ${checkKeys(node.key, map, path, emit)}`,
    items(map, path, scope) {
      const [count, keys, entry, key, value] = ['count', 'keys', 'entry', 'key', 'item'].map((hint) =>
        scope.name(hint),
      );
      const located = {
        key: { value: key, path: path.step('<key>') },
        item: { value, path: path.key(key, scope) },
      };
      const measure = isObject
        ? js`const ${keys} = Object.keys(${map}), ${count} = ${keys}.length;`
        : js`const ${count} = ${map}.size;`;
      return {
        code: measure,
        count,
        forEach: (use) =>
          isObject
            ? js`for (const ${key} of ${keys}) { const ${value} = ${map}[${key}]; ${use(located)} }`
            : js`for (const ${entry} of ${map}) { const ${key} = ${entry}[0], ${value} = ${entry}[1]; ${use(located)} }`,
      };
    },
  };
  return node;
}

/** Only an open object makes and takes such an array, and it checks that no key repeats. */
function flatEntriesNode(type: MapType, partOf: PartMaker): MapNode {
  return {
    ...AS_OBJECT,
    kind: 'map',
    type,
    key: partOf(type.key),
    value: partOf(type.value),
    test: () => js`true`,
    check: () => NOTHING,
    empty: js`[]`,
    add: (target, key, item) => js`${target}.push(${key}, ${item});`,
    distinctCount: (target) => js`(${target}.length >> 1)`,
    items(entries, path, scope) {
      const [count, index, key, value] = ['count', 'index', 'key', 'item'].map((hint) => scope.name(hint));
      const located = {
        key: { value: key, path: path.step('<key>') },
        item: { value, path: path.key(key, scope) },
      };
      return {
        code: js`const ${count} = ${entries}.length >> 1;`,
        count,
        forEach: (use) => js`for (let ${index} = 0; ${index} < ${entries}.length; ${index} += 2) {
          const ${key} = ${entries}[${index}], ${value} = ${entries}[${index} + 1];
          ${use(located)}
        }`,
      };
    },
  };
}

type Container = Omit<MapNode, 'kind' | 'type' | 'key' | 'value' | 'check' | 'items'>;

const AS_MAP: Container = {
  category: Map,
  expectation: expecting('a Map'),
  test: withoutProperties(Map),
  empty: js`new Map()`,
  add: (target, key, item) => js`${target}.set(${key}, ${item});`,
  distinctCount: (target) => js`${target}.size`,
};

const AS_OBJECT: Container = {
  category: 'plain',
  expectation: { expected: 'a plain object', remedy: 'Pass { ...value }, or use Types.MAP for a Map.' },
  test: (value, scope) => isObjectOf(value, Object.prototype, scope),
  empty: js`{}`,
  add: (target, key, item, scope) => js`${scope.constant(addProperty)}(${target}, ${key}, ${item});`,
  distinctCount: (target) => js`Object.keys(${target}).length`,
};

function checkKeys(key: Part, collection: Code, path: Path, emit: Emitter): Code {
  if (!mayRound(key.node)) return NOTHING;
  const coder = emit.constant(emit.context.coderFor(key.node.type), 'coder');
  return emit.locate(js`${emit.constant(refuseMergedKeys)}(${collection}, ${coder});`, path);
}

function mayRound(node: Node): boolean {
  if (node.kind === 'option') return mayRound(node.inner.node);
  if (node.kind === 'sum')
    return node.type.kind === 'union' && node.members.some((member) => mayRound(member.node));
  return node.kind === 'scalar' && node.category === 'number' && node.isExact !== undefined;
}
