// Flink's own bytes for basic types, containers and POJOs. docs/formats.md has what drey adds to them.
import {
  countedMap,
  countedSequence,
  createLayoutCoder,
  type Format,
  type Layout,
  type Layouts,
  type MapNode,
  type Node,
  NUMBER_WIDTHS,
  numberRun,
  type SequenceNode,
  type FormatLayouts,
  taggedLayout,
  unmapped,
} from '../../model/index.js';
import { flagged, nullableLayout, PRESENCE_FLAGS, slotFor } from './null-layouts.js';
import { productLayout } from './product-layouts.js';
import { SCALAR_LAYOUTS } from './scalar-layouts.js';

const COUNTS = SCALAR_LAYOUTS.INT;

const LAYOUTS: FormatLayouts = {
  scalars: SCALAR_LAYOUTS,
  ordinal: () => SCALAR_LAYOUTS.INT,
  option: nullableLayout,
  sequence: sequenceLayout,
  map: mapLayout,
  product: productLayout,
  // Flink's Either writes whether it is the left.
  sum: (node, layouts) =>
    taggedLayout(node, layouts, node.type.kind === 'either' ? (side) => 1 - side : undefined),
};

export const flinkFormat: Format = {
  createCoder: (type, context) => createLayoutCoder(LAYOUTS, type, context),
};

function sequenceLayout(node: SequenceNode, layouts: Layouts): Layout {
  const { type, element } = node;
  const layout = 'layout' in type ? type.layout : 'LIST';
  const width = layout === 'LIST' && element.type.kind === 'basic' && NUMBER_WIDTHS[element.type.name];
  if (width) return numberRun(node, COUNTS, width);
  const isBare = layout === 'LIST' || (layout === 'OBJECT_ARRAY' && isString(element.node));
  const elements = isBare
    ? layouts.of(element.type)
    : flagged(slotFor(element, layouts), layout === 'OBJECT_ARRAY' ? PRESENCE_FLAGS : undefined);
  return flaggedIf(layout.startsWith('NULLABLE_'), countedSequence(node, COUNTS, elements));
}

function isString(declared: Node): boolean {
  const node = unmapped(declared);
  if (node.kind === 'option') return isString(node.inner.node);
  return node.type.kind === 'basic' && node.type.name === 'STRING';
}

function mapLayout(node: MapNode, layouts: Layouts): Layout {
  const isNullable = node.type.layout === 'NULLABLE_MAP';
  const keys = isNullable ? flagged(slotFor(node.key, layouts)) : layouts.of(node.key.type);
  return flaggedIf(isNullable, countedMap(node, COUNTS, keys, flagged(slotFor(node.value, layouts))));
}

function flaggedIf(isNullable: boolean, present: Layout): Layout {
  return isNullable ? flagged({ mappings: [], present }) : present;
}
