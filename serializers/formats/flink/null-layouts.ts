// The ways in which Flink says that a value is null.
import { allOf, type Code, js, type Path, textToBytes } from '../../core/index.js';
import {
  type BasicName,
  isAbsent,
  type Layout,
  type Layouts,
  mappedLayout,
  type MappedNode,
  type Node,
  type OptionNode,
  type Part,
  type ReadEmitter,
  unmapped,
} from '../../model/index.js';

interface Flags {
  readonly present: number;
  readonly absent: number;
}

const NULL_FLAGS: Flags = { present: 0, absent: 1 };

/** Object arrays have their flags the other way round. */
export const PRESENCE_FLAGS: Flags = { present: 1, absent: 0 };

/**
 * A type in a position where Flink has a way to write null, such as a field's null flag. The outermost NULLABLE or
 * OPTIONAL uses that way.
 */
export interface Slot {
  readonly option?: OptionNode;
  /** The mapped types around the option, from the outside in. */
  readonly mappings: readonly MappedNode[];
  readonly present: Layout;
}

export function slotFor(part: Part, layouts: Layouts): Slot {
  const option = unmapped(part.node);
  if (option.kind !== 'option') return { mappings: [], present: layouts.of(part.type) };
  const mappings: MappedNode[] = [];
  let isDirect = part.type.kind !== 'lazy';
  for (let node = part.node; node.kind === 'mapped'; node = node.base.node) {
    if (!layouts.skip) mappings.push(node);
    isDirect &&= node.base.type.kind !== 'lazy';
  }
  // Only a type that is reached directly is inlined, or a recursive one would never end.
  const inner = option.inner.type;
  const present = layouts.of(isDirect ? inner : { kind: 'lazy', target: { descriptor: inner } });
  return { option, mappings, present };
}

/** The layout of the slot's type, given that of its option. */
export function throughMappings({ mappings }: Slot, layout: Layout): Layout {
  return mappings.reduceRight((base, node) => mappedLayout(node, base), layout);
}

/** Declares `target` from a slot whose null form has been read. */
export function readSlot(slot: Slot, isNull: Code, target: Code, path: Path, emit: ReadEmitter): Code {
  if (slot.option === undefined) {
    return js`if (${isNull}) throw input.nullValue(position, ${path.arguments}); ${slot.present.read(target, path, emit)}`;
  }
  const present = emit.name('present');
  return js`let ${target} = ${slot.option.absent};
    if (!(${isNull})) { ${slot.present.read(present, path, emit)} ${target} = ${present}; }`;
}

/** A flag byte before each value, whether or not the type admits null. */
export function flagged(slot: Slot, flags = NULL_FLAGS): Layout {
  const { option } = slot;
  return throughMappings(slot, {
    minSize: 1 + (option ? 0 : slot.present.minSize),
    write(value, path, emit) {
      const present = js`${emit.put('Uint8', flags.present)} ${slot.present.write(value, path, emit)}`;
      if (option === undefined) return present;
      return js`if (${isAbsent(option, value)}) { ${emit.put('Uint8', flags.absent)} } else { ${present} }`;
    },
    read(target, path, emit) {
      const refuse = js`throw input.badFlag(position, ${flags.absent}, ${path.arguments});`;
      if (option === undefined)
        return js`if (${emit.nextByte} !== ${flags.present}) ${refuse} ${slot.present.read(target, path, emit)}`;
      const flag = emit.name('flag');
      return js`const ${flag} = ${emit.nextByte};
        if (!(${flag} < 2)) ${refuse}
        ${readSlot(slot, js`${flag} === ${flags.absent}`, target, path, emit)}`;
    },
  });
}

/** NULLABLE or OPTIONAL in a position with no null form: the inner type's own form if it has one, or else a flag. */
export function nullableLayout(option: OptionNode, layouts: Layouts): Layout {
  const slot = slotFor({ type: option.type, node: option }, layouts);
  const nullForm = nullFormOf(option.inner.node, layouts);
  if (nullForm === undefined) return flagged(slot);
  const marker = [...textToBytes(nullForm, 'hex')];
  return {
    minSize: Math.min(marker.length, slot.present.minSize),
    write: (value, path, emit) => js`if (${isAbsent(option, value)}) {
        ${marker.map((byte) => emit.put('Uint8', byte))}
      } else {
        ${slot.present.write(value, path, emit)}
      }`,
    read(target, path, emit) {
      const isNull = emit.name('isNull');
      return js`const ${isNull} = ${allOf(marker.map((byte, offset) => js`bytes[position + ${offset}] === ${byte}`))};
        if (${isNull}) position += ${marker.length};
        ${readSlot(slot, isNull, target, path, emit)}`;
    },
  };
}

/** The bytes, in hex, that Flink writes for null in place of a value. */
const BASIC_NULL_FORMS: Partial<Record<BasicName, string>> = {
  STRING: '00',
  BIG_INT: '00000000',
  BIG_DEC: '00000000',
  DATE: '8000000000000000',
  INSTANT: '800000000000000080000000',
  LOCAL_DATE: '800000008000',
  LOCAL_TIME: '80800080000000',
  LOCAL_DATE_TIME: '80000000800080800080000000',
};

function nullFormOf(node: Node, layouts: Layouts): string | undefined {
  const { type } = node;
  if (layouts.context.choose(type).family !== 'flink') return undefined;
  if (node.kind === 'mapped') return nullFormOf(node.base.node, layouts);
  if (type.kind === 'basic') return BASIC_NULL_FORMS[type.name];
  const startsWithFlag = type.kind === 'pojo' || ('layout' in type && type.layout.startsWith('NULLABLE_'));
  return startsWithFlag ? '01' : undefined;
}
