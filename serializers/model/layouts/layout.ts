// A binary format as one layout for each kind of node. Nested layouts are compiled into one function per type.
import { type Code, type Coder, js, lazyCoder, lazyFunction, Path } from '../../core/index.js';
import type { SerializerContext } from '../context.js';
import { compileCopy } from '../copy.js';
import type { ResolvedType, TypeDescriptor } from '../descriptor.js';
import { ReadEmitter } from '../emitters/read-emitter.js';
import { WriteEmitter } from '../emitters/write-emitter.js';
import { ownHeapBytes } from '../heap-size.js';
import { isInlined } from '../inlining.js';
import { lower } from '../nodes/lower.js';
import {
  check,
  type Field,
  type MapNode,
  type MappedNode,
  type Node,
  type OptionNode,
  type ProductNode,
  type ScalarNode,
  type SequenceNode,
  type SumNode,
} from '../nodes/node.js';
import { literalOf, openOrdinal } from '../nodes/scalar-nodes.js';
import type { PrimitiveName } from '../scalars/scalar.js';
import type { BasicName } from '../scalars/table.js';
import { typeName } from '../type-name.js';
import { withoutBuilding } from './skipping.js';

/** One type's bytes, as code that is inlined wherever the type occurs. */
export interface Layout {
  /** The fewest bytes that a value takes. It bounds what a count may claim. */
  readonly minSize: number;
  /** Checks and writes the variable `value`. */
  write(value: Code, path: Path, emit: WriteEmitter): Code;
  /** Declares the variable `target`. */
  read(target: Code, path: Path, emit: ReadEmitter): Code;
  /** Steps over a scalar. Without it, a dropped scalar is read and forgotten. */
  skip?(this: void, path: Path, emit: ReadEmitter): Code;
}

/** How a container finds the layouts of what it contains. */
export interface Layouts {
  readonly context: SerializerContext;
  /** Whether these layouts step over values. Their `read` then builds nothing, and gives undefined. */
  readonly skip: boolean;
  of(type: TypeDescriptor): Layout;
  /** The layouts for a field of a product, which skip it if it is dropped. */
  forField(field: Field): Layouts;
}

/**
 * The layouts that define a format. Literals and mapped types need none: a literal has no bytes, and a mapped type has
 * the bytes of its base.
 */
export interface FormatLayouts {
  /** These layouts receive values that have been checked. A scalar that is not listed is written as its stand-in. */
  readonly scalars: Record<PrimitiveName, Layout> & Partial<Record<BasicName, Layout>>;
  /** The layout of an enum's ordinal, given the number of members. */
  ordinal(count: number): Layout;
  option(node: OptionNode, layouts: Layouts): Layout;
  sequence(node: SequenceNode, layouts: Layouts): Layout;
  map(node: MapNode, layouts: Layouts): Layout;
  /** Only the root can be given an instance to overwrite, in the variable `reuse`. */
  product(node: ProductNode, layouts: Layouts, isRoot: boolean): Layout;
  sum(node: SumNode, layouts: Layouts): Layout;
}

/** What a layout's coder offers beside its methods. */
interface LayoutCoderParts {
  /** Undefined for a type that is too large to inline. */
  inlined(): Layout | undefined;
  /** Steps over a value. */
  readonly skipper: Pick<Coder, 'read'>;
}

const layoutCoders = new WeakMap<Coder, LayoutCoderParts>();

export function createLayoutCoder(
  spelling: FormatLayouts,
  type: ResolvedType,
  context: SerializerContext,
): Coder {
  const path = new Path(typeName(type));
  const layoutsThat = (skip: boolean): Layouts => ({
    context,
    skip,
    of: (nested) =>
      isInlined(nested, context) ? ownLayout(nested, skip) : delegated(lower(nested).type, context, skip),
    forField: (field) => (skip || field.declared?.isDropped ? skipping : building),
  });
  const [building, skipping] = [layoutsThat(false), layoutsThat(true)];
  const ownLayout = (own: ResolvedType, skip: boolean): Layout => {
    const node = lower(own);
    return skip
      ? skipped(nodeLayout(withoutBuilding(node), spelling, skipping, false))
      : counted(nodeLayout(node, spelling, building, own === type), ownHeapBytes(node));
  };
  const compileRead = (skip: boolean): Coder['read'] => {
    const emit = new ReadEmitter(context);
    return emit.finish(ownLayout(type, skip).read(js`value`, path, emit), path);
  };
  const coder = lazyCoder({
    write() {
      const emit = new WriteEmitter(context);
      return emit.finish(ownLayout(type, false).write(js`value`, path, emit));
    },
    read: () => compileRead(false),
    copy: () => compileCopy(type, context),
  });
  layoutCoders.set(coder, {
    inlined: () => (isInlined(type, context) ? ownLayout(type, false) : undefined),
    skipper: { read: lazyFunction(() => compileRead(true)) },
  });
  return coder;
}

export function isLayoutCoder(coder: Coder): boolean {
  return layoutCoders.has(coder);
}

/** The coder's own layout, if it has one that is small enough to repeat in a loop. */
export function inlinedLayoutOf(coder: Coder): Layout | undefined {
  return layoutCoders.get(coder)?.inlined();
}

function nodeLayout(node: Node, spelling: FormatLayouts, layouts: Layouts, isRoot: boolean): Layout {
  switch (node.kind) {
    case 'scalar':
      return scalarLayout(node, spelling, layouts);
    case 'mapped':
      return mappedLayout(node, layouts.of(node.base.type));
    case 'opaque':
      return delegated(node.type, layouts.context, layouts.skip);
    case 'product':
      return spelling.product(node, layouts, isRoot);
    default:
      return spelling[node.kind](node as never, layouts);
  }
}

function counted(layout: Layout, heapBytes: number): Layout {
  return {
    ...layout,
    read: (target, path, emit) => js`${emit.countHeap(heapBytes)} ${layout.read(target, path, emit)}`,
  };
}

function skipped(layout: Layout): Layout {
  const { skip } = layout;
  if (skip === undefined) return layout;
  return { ...layout, read: (target, path, emit) => js`${skip(path, emit)} const ${target} = undefined;` };
}

/** The same bytes as the type has when it is inlined, through a call to its coder. */
function delegated(type: ResolvedType, context: SerializerContext, skip: boolean): Layout {
  const coder = context.coderFor(type);
  const parts = layoutCoders.get(coder);
  return {
    minSize: 0,
    write: (value, path, emit) => emit.delegate(coder, value, path, parts !== undefined),
    read: (target, path, emit) => emit.delegate(skip && parts ? parts.skipper : coder, target, path),
  };
}

export function mappedLayout(node: MappedNode, base: Layout): Layout {
  return {
    minSize: base.minSize,
    write(value, path, emit) {
      const { code, result } = node.open(value, path, emit);
      return js`${code} ${base.write(result, path, emit)}`;
    },
    read(target, path, emit) {
      const item = emit.name('base');
      // The user's function must not see what was read past the end.
      return js`${base.read(item, path, emit)} ${emit.need(0, path)} ${node.build(item, target, path, emit)}`;
    },
  };
}

function scalarLayout(node: ScalarNode, spelling: FormatLayouts, layouts: Layouts): Layout {
  const { type } = node;
  if (type.kind === 'enum') return enumLayout(node, spelling.ordinal(type.members.length));
  const layout: Layout | undefined =
    type.kind === 'basic'
      ? spelling.scalars[type.name]
      : {
          minSize: 0,
          write: () => js``,
          read: (target, _path, emit) => js`const ${target} = ${literalOf(type.value, emit)};`,
        };
  if (layout === undefined) {
    const base = layouts.of(node.simplified!.base.type);
    return layouts.skip ? base : mappedLayout(node.simplified!, base);
  }
  return {
    ...layout,
    write: (value, path, emit) => js`${check(node, value, path, emit)} ${layout.write(value, path, emit)}`,
  };
}

function enumLayout(node: ScalarNode, ordinals: Layout): Layout {
  return {
    minSize: ordinals.minSize,
    write(value, path, emit) {
      const ordinal = emit.name('ordinal');
      return js`${openOrdinal(node, value, ordinal, path, emit)} ${ordinals.write(ordinal, path, emit)}`;
    },
    read(target, path, emit) {
      const ordinal = emit.name('ordinal');
      return js`${ordinals.read(ordinal, path, emit)} ${emit.member(target, node.values!, ordinal, path)}`;
    },
  };
}
