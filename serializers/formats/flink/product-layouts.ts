// POJOs, tuples and rows.
import { type Code, join, js, NOTHING, times } from '../../core/index.js';
import {
  constantsByValue,
  defineField,
  type Emitter,
  fieldsInOrder,
  hasPrototype,
  instanceLayout,
  isAbsent,
  isOptional,
  type Layout,
  type Layouts,
  ordinalOf,
  type PojoType,
  type ProductNode,
  prototypeOf,
  type ScalarNode,
  unmapped,
  withConstantsByValue,
} from '../../model/index.js';
import { flagged, readSlot, slotFor, throughMappings } from './null-layouts.js';

export function productLayout(node: ProductNode, layouts: Layouts, isRoot: boolean): Layout {
  const { type } = node;
  if (type.kind === 'pojo') return pojoLayout(node, type, layouts, isRoot);
  return type.kind === 'row' ? rowLayout(node, layouts) : fieldsInOrder(node, layouts);
}

function pojoLayout(node: ProductNode, type: PojoType, layouts: Layouts, isRoot: boolean): Layout {
  const fields = node.fields
    .toSorted((first, second) => (first.name < second.name ? -1 : 1))
    .map((field) => ({
      field,
      layout:
        unmapped(field.node).type.kind === 'literal'
          ? layouts.forField(field).of(field.type)
          : flagged(slotFor(field, layouts.forField(field))),
    }));
  const namesConstants = type.javaClass === undefined;
  return instanceLayout(
    namesConstants || layouts.skip ? node : withConstantsByValue(node),
    { fields, namesConstants, orElse: isRoot ? (...reused) => overwriteReused(type, ...reused) : undefined },
    layouts.context,
  );
}

/** Ends in `else`. An instance with a transient or optional field could keep something of its last value. */
function overwriteReused(type: PojoType, variables: readonly Code[], target: Code, emit: Emitter): Code {
  const isUnsafe = type.class ? constantsByValue(type.class).size > 0 : type.fields.some(isOptional);
  if (isUnsafe || type.rest || type.transients.length > 0) return NOTHING;
  const prototype = prototypeOf(type);
  return js`if (typeof reuse === 'object' && reuse !== null && ${hasPrototype(js`reuse`, prototype, emit)} && Object.isExtensible(reuse)) {
      ${type.fields.map((field, index) => defineField(prototype, js`reuse`, field.name, variables[index]))}
      ${target} = reuse;
    } else`;
}

/** The mask is filled from its top bit: first the row's kind, then one bit for each field that is null. */
const KIND_BITS = 2;
const maskByteOf = (field: number): number => (field + KIND_BITS) >> 3;
const maskBitOf = (field: number): number => 0x80 >> ((field + KIND_BITS) & 7);

function rowLayout(node: ProductNode, layouts: Layouts): Layout {
  const [kind, ...fields] = node.fields;
  const kinds = (kind.node as ScalarNode).values!;
  const slots = fields.map((field) => slotFor(field, layouts));
  const maskSize = Math.ceil((slots.length + KIND_BITS) / 8);
  /** The field's bytes, if `isNull` holds its bit of the mask. Writing sets that variable. */
  const fieldLayout = (index: number, isNull: Code): Layout => {
    const slot = slots[index];
    return throughMappings(slot, {
      minSize: 0,
      write: (
        value,
        path,
        emit,
      ) => js`const ${isNull} = ${slot.option ? isAbsent(slot.option, value) : js`false`};
        if (!${isNull}) { ${slot.present.write(value, path, emit)} }`,
      read: (target, path, emit) => readSlot(slot, isNull, target, path, emit),
    });
  };
  return {
    minSize: maskSize,
    write: (value, path, emit) =>
      node.open(value, path, emit, {
        fields([kindValue, ...items]) {
          const [start, ...isNull] = ['start', ...items.map(() => 'isNull')].map((hint) => emit.name(hint));
          const mask: Code[][] = times(maskSize, () => []);
          mask[0].push(js`${ordinalOf(kinds, kindValue, emit)} << ${8 - KIND_BITS}`);
          isNull.forEach((test, index) =>
            mask[maskByteOf(index)].push(js`(${test} ? ${maskBitOf(index)} : 0)`),
          );
          return js`const ${start} = position - output.start;
            position += ${emit.allow(maskSize)};
            ${items.map((item, index) => fieldLayout(index, isNull[index]).write(item, path.index(index), emit))}
            ${mask.map((bits, byte) => js`view.setUint8(output.start + ${start} + ${byte}, ${join(bits, js` | `)});`)}`;
        },
      }),
    read(target, path, emit) {
      const mask = times(maskSize, () => emit.name('mask'));
      const items = slots.map(() => emit.name('item'));
      const isNull = (index: number): Code => js`(${mask[maskByteOf(index)]} & ${maskBitOf(index)}) !== 0`;
      return js`${mask.map((byte) => emit.take(byte, 'Uint8', path))}
        ${items.map((item, index) => fieldLayout(index, isNull(index)).read(item, path.index(index), emit))}
        ${node.build([js`${emit.constant(kinds, 'kinds')}[${mask[0]} >> ${8 - KIND_BITS}]`, ...items], target, emit)}`;
    },
  };
}
