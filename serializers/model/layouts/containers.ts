// The ways of laying out containers that formats have in common.
import { type Code, js, NOTHING, type Path, times } from '../../core/index.js';
import { type Width, WIDTHS } from '../emitters/emitter.js';
import { advance } from '../emitters/position.js';
import type { ReadEmitter } from '../emitters/read-emitter.js';
import type { WriteEmitter } from '../emitters/write-emitter.js';
import { itemHeapBytes } from '../heap-size.js';
import {
  check,
  type MapNode,
  type ProductNode,
  type ScalarNode,
  type SequenceNode,
  type SumNode,
} from '../nodes/node.js';
import type { BasicName } from '../scalars/table.js';
import type { Layout, Layouts } from './layout.js';
import { isSkipped } from './skipping.js';

export const NUMBER_WIDTHS: Partial<Record<BasicName, Width>> = {
  BYTE: 'Int8',
  SHORT: 'Int16',
  CHAR_CODE: 'Uint16',
  INT: 'Int32',
  INT64: 'BigInt64',
  FLOAT: 'Float32',
  DOUBLE: 'Float64',
};

export function numberLayout(width: Width, littleEndian = false): Layout {
  return {
    minSize: WIDTHS[width],
    write: (value, _path, emit) => emit.put(width, value, littleEndian),
    read: (target, path, emit) => emit.take(target, width, path, littleEndian),
    skip: (_path, emit) => emit.skip(WIDTHS[width]),
  };
}

export const BOOLEAN_BYTE: Layout = {
  minSize: 1,
  write: (value, _path, emit) => emit.put('Uint8', js`+(${value} === true)`),
  read: (target, path, emit) => emit.takeBoolean(target, path),
  skip: (_path, emit) => emit.skip(1),
};

/** Each field in turn. */
export function fieldsInOrder(node: ProductNode, layouts: Layouts, order = node.fields): Layout {
  const fields = order.map((field) => ({
    ...field,
    layout: layouts.forField(field).of(field.type),
    index: node.fields.indexOf(field),
  }));
  return {
    minSize: fields.reduce((sum, { layout }) => sum + layout.minSize, 0),
    write: (value, path, emit) =>
      node.open(value, path, emit, {
        fields: (items) =>
          js`${fields.map(({ layout, index, step }) => layout.write(items[index], path.step(step), emit))}`,
      }),
    read(target, path, emit) {
      const items = node.fields.map((field) => emit.name(field.name));
      return js`${fields.map(({ layout, index, step }) => layout.read(items[index], path.step(step), emit))}
        ${node.build(items, target, emit)}`;
    },
  };
}

/** A byte for the member, then the member. */
export function taggedLayout(node: SumNode, layouts: Layouts, tagOf = (index: number) => index): Layout {
  const members = node.members.map((member) => ({ member, layout: layouts.of(member.type) }));
  return {
    minSize: 1,
    write: (value, path, emit) =>
      node.choose(value, path, emit, (index) => {
        const { member, layout } = members[index];
        const item = emit.name('item');
        return js`const ${item} = ${member.open(value)};
          ${emit.put('Uint8', tagOf(index))}
          ${layout.write(item, path.step(member.step), emit)}`;
      }),
    read(target, path, emit) {
      const item = emit.name('item');
      const cases = members.map(
        ({ member, layout }, index) => js`case ${tagOf(index)}: {
          ${layout.read(item, path.step(member.step), emit)}
          ${target} = ${member.build(item)};
          break;
        }`,
      );
      return js`let ${target};
        switch (${emit.nextByte}) {
          ${cases}
          default: ${emit.reject(`a tag below ${members.length}`, js`bytes[position - 1]`, path)}
        }`;
    },
  };
}

/** A count, then each element. */
export function countedSequence(node: SequenceNode, counts: Layout, element: Layout): Layout {
  return {
    minSize: counts.minSize,
    write(value, path, emit) {
      const { code, count, forEach } = node.items(value, path, emit);
      return js`${node.check(value, path, emit)} ${code} ${counts.write(count, path, emit)}
        ${forEach((item) => writeIteration(element.minSize, element.write(item.value, item.path, emit), path, emit))}`;
    },
    read(target, path, emit) {
      const [count, index, item] = ['count', 'index', 'item'].map((hint) => emit.name(hint));
      const itemPath = node.distinctCount ? path.step('[]') : path.index(index);
      const readItem = js`${element.read(item, itemPath, emit)} ${node.add(target, index, item)}`;
      return js`${readCount(counts, count, element.minSize, path, emit)}
        const ${target} = ${node.create(count, emit)};
        let ${index} = 0;
        ${readLoop({ count, index, minSize: element.minSize, heapBytes: heapBytesOf(node) }, readItem, path, emit)}
        ${expectDistinct(node, target, count, path, emit)}`;
    },
  };
}

/** A count, then each key and its value. */
export function countedMap(node: MapNode, counts: Layout, keys: Layout, values: Layout): Layout {
  const entrySize = keys.minSize + values.minSize;
  return {
    minSize: counts.minSize,
    write(value, path, emit) {
      const { code, count, forEach } = node.items(value, path, emit);
      const writeEntries = forEach(({ key, item }) => {
        const writeEntry = js`${keys.write(key.value, key.path, emit)} ${values.write(item.value, item.path, emit)}`;
        return writeIteration(entrySize, writeEntry, path, emit);
      });
      return js`${node.check(value, path, emit)} ${code} ${counts.write(count, path, emit)} ${writeEntries}`;
    },
    read(target, path, emit) {
      const [count, index, key, item] = ['count', 'index', 'key', 'item'].map((hint) => emit.name(hint));
      const readEntry = js`${keys.read(key, path.step('<key>'), emit)}
        ${values.read(item, path.key(key, emit), emit)}
        ${node.add(target, key, item, emit)}`;
      return js`${readCount(counts, count, entrySize, path, emit)}
        const ${target} = ${node.empty};
        let ${index} = 0;
        ${readLoop({ count, index, minSize: entrySize, heapBytes: heapBytesOf(node) }, readEntry, path, emit)}
        ${expectDistinct(node, target, count, path, emit)}`;
    },
  };
}

/** Declares `count`, if that many elements can follow. */
export function readCount(counts: Layout, count: Code, size: number, path: Path, emit: ReadEmitter): Code {
  return js`${counts.read(count, path, emit)}
    ${emit.expect(js`${count} >= 0`, 'a count', count, path)}
    ${emit.need(js`${count} * ${size}`, path)}`;
}

function heapBytesOf(node: SequenceNode | MapNode): number {
  return isSkipped(node) ? 0 : itemHeapBytes(node);
}

function expectDistinct(
  node: SequenceNode | MapNode,
  target: Code,
  count: Code,
  path: Path,
  emit: ReadEmitter,
): Code {
  return node.distinctCount && !isSkipped(node)
    ? emit.expectDistinct(node.distinctCount(target), count, path)
    : NOTHING;
}

/** One iteration of a loop that writes items. */
export function writeIteration(minSize: number, writeItem: Code, path: Path, emit: WriteEmitter): Code {
  return js`${minSize === 0 ? emit.countIfEmpty(writeItem, path) : writeItem} ${emit.reserve()}`;
}

interface ReadLoop {
  readonly count: Code;
  /** A variable that starts at 0. */
  readonly index: Code;
  /** The fewest bytes that one iteration reads. */
  readonly minSize: number;
  /** The heap bytes that one iteration adds to the collection. */
  readonly heapBytes: number;
}

export function readLoop(
  { count, index, minSize, heapBytes }: ReadLoop,
  turn: Code,
  path: Path,
  emit: ReadEmitter,
): Code {
  return js`for (; ${index} < ${count}; ${index}++) {
    ${emit.reserveHeap(heapBytes, path)}
    ${minSize === 0 ? emit.countIfEmpty(turn, path) : turn}
  }`;
}

/** A count, then numbers of one width. Their bounds are checked once, and their loops are unrolled. */
export function numberRun(node: SequenceNode, counts: Layout, width: Width, littleEndian = false): Layout {
  const size = WIDTHS[width];
  return {
    minSize: counts.minSize,
    write(array, path, emit) {
      const { code, count } = node.items(array, path, emit);
      const writeItems = (indices: readonly Code[]): Code => {
        const items = indices.map(() => emit.name('item'));
        const checked = (item: Code, index: Code): Code =>
          node.type.kind === 'typedArray'
            ? NOTHING
            : check(node.element.node as ScalarNode, item, path.index(index), emit);
        const loads = items.map(
          (item, turn) => js`const ${item} = ${array}[${indices[turn]}]; ${checked(item, indices[turn])}`,
        );
        return js`${loads} ${emit.poke(width, items, littleEndian)}`;
      };
      return js`${node.check(array, path, emit)} ${code} ${counts.write(count, path, emit)}
        ${emit.reserve(js`${count} * ${size}`)}
        ${unrolledLoop(count, size, emit.name('index'), writeItems)}`;
    },
    read(target, path, emit) {
      const count = emit.name('count');
      const readItems = (indices: readonly Code[]): Code =>
        js`${indices.map((index, turn) => node.add(target, index, emit.peek(width, turn * size, littleEndian)))}`;
      const counted = readCount(counts, count, size, path, emit);
      if (isSkipped(node))
        return js`${counted} ${advance(js`${count} * ${size}`)} const ${target} = undefined;`;
      return js`${counted}
        ${node.type.kind === 'typedArray' ? NOTHING : emit.reserveHeap(js`${count} * ${itemHeapBytes(node)}`, path)}
        const ${target} = ${node.create(count, emit)};
        ${unrolledLoop(count, size, emit.name('index'), readItems)}`;
    },
  };
}

const UNROLLED = 8;

function unrolledLoop(
  count: Code,
  size: number,
  index: Code,
  step: (indices: readonly Code[]) => Code,
): Code {
  return js`let ${index} = 0;
    for (; ${index} <= ${count} - ${UNROLLED}; ${index} += ${UNROLLED}) {
      ${step(times(UNROLLED, (turn) => js`((${index} + ${turn}) | 0)`))}
      ${advance(UNROLLED * size)}
    }
    for (; ${index} < ${count}; ${index}++) { ${step([index])} ${advance(size)} }`;
}
