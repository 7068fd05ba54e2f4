// About how much of the heap a reader takes for each node. `DataInput.reserveHeap` holds their sum to a limit.
import { HEAP_BYTES } from '../core/index.js';
import type { MapNode, Node, Part, SequenceNode } from './nodes/node.js';

/** Scalars that V8 keeps in the slot that holds them. */
const UNBOXED = ['BOOLEAN', 'BYTE', 'SHORT', 'INT', 'CHAR', 'CHAR_CODE'];

/**
 * The size of the node itself: an object with its fields' slots, or an empty collection. A primitive is counted by the
 * node that contains it.
 */
export function ownHeapBytes(node: Node): number {
  switch (node.kind) {
    case 'scalar':
      if (node.type.kind !== 'basic' || typeof node.category === 'string') return 0;
      return ['BYTES', 'BUFFER'].includes(node.type.name) ? HEAP_BYTES.typedArray : HEAP_BYTES.date;
    case 'sequence':
      return { list: HEAP_BYTES.array, set: HEAP_BYTES.table, typedArray: HEAP_BYTES.typedArray }[
        node.type.kind
      ];
    case 'map':
      return node.type.layout === 'RECORD' ? HEAP_BYTES.array : HEAP_BYTES.table;
    case 'product':
      return node.fields
        .filter((field) => !field.declared?.isDropped)
        .reduce<number>((sum, field) => sum + HEAP_BYTES.slot + boxBytes(field), HEAP_BYTES.object);
    case 'sum':
      return node.type.kind === 'either' ? HEAP_BYTES.array : 0;
    default:
      return 0;
  }
}

/** For one more element or entry. A new key of a plain object may cost V8 a hidden class. */
export function itemHeapBytes(node: SequenceNode | MapNode): number {
  const { node: item } = node.kind === 'sequence' ? node.element : node.value;
  // An array of numbers holds them unboxed.
  if (node.type.kind === 'list' && item.kind === 'scalar' && item.category === 'number')
    return HEAP_BYTES.slot;
  if (node.kind === 'sequence')
    return (node.type.kind === 'set' ? HEAP_BYTES.entry : HEAP_BYTES.slot) + boxBytes(node.element);
  const entry = node.type.layout === 'RECORD' ? 3 * HEAP_BYTES.entry : HEAP_BYTES.entry;
  return entry + boxBytes(node.key) + boxBytes(node.value);
}

function boxBytes({ node }: Part): number {
  return node.type.kind === 'basic' && !UNBOXED.includes(node.type.name) ? HEAP_BYTES.boxed : 0;
}
