// The format of codecs, made for V8: little-endian, with text as V8 holds it. docs/formats.md specifies it.
import { js } from '../../core/index.js';
import {
  BOOLEAN_BYTE,
  countedMap,
  countedSequence,
  createLayoutCoder,
  fieldsInOrder,
  type Format,
  instanceLayout,
  isAbsent,
  type Layout,
  type Layouts,
  NUMBER_WIDTHS,
  numberLayout,
  numberRun,
  type OptionNode,
  type ProductNode,
  readCount,
  type SequenceNode,
  type FormatLayouts,
  taggedLayout,
  unmapped,
  type Width,
  WIDTHS,
} from '../../model/index.js';
import { SCALAR_LAYOUTS, VARINT } from './scalar-layouts.js';

const LAYOUTS: FormatLayouts = {
  scalars: SCALAR_LAYOUTS,
  ordinal: (count) => (count <= 0x80 ? numberLayout('Uint8') : VARINT),
  option: optionLayout,
  sequence: sequenceLayout,
  map: (node, layouts) => countedMap(node, VARINT, layouts.of(node.key.type), layouts.of(node.value.type)),
  product: productLayout,
  sum: (node, layouts) => taggedLayout(node, layouts),
};

export const nativeFormat: Format = {
  createCoder: (type, context) => createLayoutCoder(LAYOUTS, type, context),
};

function optionLayout(node: OptionNode, layouts: Layouts): Layout {
  const inner = layouts.of(node.inner.type);
  return {
    minSize: 1,
    write: (value, path, emit) => js`if (${isAbsent(node, value)}) { ${emit.put('Uint8', 0)} }
      else { ${emit.put('Uint8', 1)} ${inner.write(value, path, emit)} }`,
    read(target, path, emit) {
      const [isPresent, item] = [emit.name('isPresent'), emit.name('item')];
      return js`${BOOLEAN_BYTE.read(isPresent, path, emit)}
        let ${target} = ${node.absent};
        if (${isPresent}) { ${inner.read(item, path, emit)} ${target} = ${item}; }`;
    },
  };
}

function productLayout(node: ProductNode, layouts: Layouts): Layout {
  const { type } = node;
  const fields =
    type.kind === 'pojo'
      ? node.fields.toSorted((one, other) => (one.name < other.name ? -1 : 1))
      : node.fields;
  const isInstance = type.kind === 'pojo' && type.class !== undefined;
  // Every object or tuple takes at least one byte, so that no snapshot can make a few bytes expand to any number of
  // objects.
  const isEmpty = fields.every((field) => unmapped(field.node).type.kind === 'literal');
  if (!isInstance && !isEmpty) return fieldsInOrder(node, layouts, fields);
  const spelled = fields.map((field) => ({ field, layout: layouts.forField(field).of(field.type) }));
  return isInstance
    ? instanceLayout(node, { fields: spelled, namesConstants: true }, layouts.context)
    : padded(fieldsInOrder(node, layouts));
}

function padded(layout: Layout): Layout {
  return {
    minSize: 1,
    write: (value, path, emit) => js`${emit.put('Uint8', 0)} ${layout.write(value, path, emit)}`,
    read: (
      target,
      path,
      emit,
    ) => js`${emit.expect(js`${emit.nextByte} === 0`, 'a zero', js`bytes[position - 1]`, path)}
      ${emit.need(0, path)} ${layout.read(target, path, emit)}`,
  };
}

function sequenceLayout(node: SequenceNode, layouts: Layouts): Layout {
  const { type, element } = node;
  const width = type.kind !== 'set' && element.type.kind === 'basic' && NUMBER_WIDTHS[element.type.name];
  if (!width) return countedSequence(node, VARINT, layouts.of(element.type));
  const looped = numberRun(node, VARINT, width, true);
  return type.kind === 'typedArray' && IS_LITTLE_ENDIAN && !layouts.skip
    ? copiedWhenLong(node, width, looped)
    : looped;
}

const IS_LITTLE_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1;

/** A shorter array lives on V8's heap, and asking for its buffer would move it. */
const MOST_LOOPED_BYTES = 256;

/** A long typed array is copied as a block, because its memory already has the stored form. */
function copiedWhenLong(node: SequenceNode, width: Width, looped: Layout): Layout {
  return {
    minSize: 1,
    write: (array, path, emit) => js`${node.check(array, path, emit)}
      if (${array}.byteLength <= ${MOST_LOOPED_BYTES}) { ${looped.write(array, path, emit)} }
      else {
        ${VARINT.write(js`${array}.length`, path, emit)}
        ${emit.reserve(js`${array}.byteLength`)}
        output.bytes.set(new Uint8Array(${array}.buffer, ${array}.byteOffset, ${array}.byteLength), position);
        position += ${array}.byteLength;
      }`,
    read(target, path, emit) {
      const [start, count, short] = ['start', 'count', 'short'].map((hint) => emit.name(hint));
      const memory = js`bytes.slice(position, (position += ${count} * ${WIDTHS[width]})).buffer`;
      return js`const ${start} = position;
        ${readCount(VARINT, count, WIDTHS[width], path, emit)}
        let ${target};
        if (${count} * ${WIDTHS[width]} > ${MOST_LOOPED_BYTES}) ${target} = ${node.fromArray(memory, emit)};
        else { position = ${start}; ${looped.read(short, path, emit)} ${target} = ${short}; }`;
    },
  };
}
