// Flink's own formats: basic types, containers and POJOs, compiled into one function per type.
import { eitherLayout, unionLayout } from './basic/choice-layouts.js';
import { listLayout, mapLayout, setLayout } from './basic/collection-layouts.js';
import type { Layout, Layouts } from './basic/layout.js';
import { nullableLayout } from './basic/null-layouts.js';
import { typedArrayLayout } from './basic/number-layouts.js';
import { rowLayout, tupleLayout } from './basic/product-layouts.js';
import { basicLayout, enumLayout } from './basic/scalar-layouts.js';
import { type Codec, lazyCodec } from './codec.js';
import { js } from './codegen/code.js';
import { Path } from './codegen/path.js';
import { ReadEmitter } from './codegen/read-emitter.js';
import { WriteEmitter } from './codegen/write-emitter.js';
import type { SerializerContext } from './context.js';
import { resolve, type ResolvedType } from './descriptor.js';
import { pojoLayout } from './pojo/pojo-layout.js';
import { typeName } from './type-name.js';
import { compileCopy } from './values/copy.js';
import { isInlined } from './values/inlining.js';

export function createFlinkCodec(type: ResolvedType, context: SerializerContext): Codec {
  const path = new Path(typeName(type));
  const layouts: Layouts = {
    context,
    of: (nested) =>
      isInlined(nested, context) ? ownLayout(nested, layouts) : delegatedLayout(resolve(nested), layouts),
  };
  const layout = (): Layout =>
    type.kind === 'pojo' ? pojoLayout(type, layouts, true) : ownLayout(type, layouts);
  return lazyCodec({
    write() {
      const emit = new WriteEmitter(context);
      return emit.finish(layout().write(js`value`, path, emit));
    },
    read() {
      const emit = new ReadEmitter(context);
      return emit.finish(layout().read(js`value`, path, emit), path);
    },
    copy: () => compileCopy(type, context),
  });
}

function ownLayout(type: ResolvedType, layouts: Layouts): Layout {
  switch (type.kind) {
    case 'basic':
      return basicLayout(type);
    case 'enum':
      return enumLayout(type);
    case 'typedArray':
      return typedArrayLayout(type);
    case 'list':
      return listLayout(type, layouts);
    case 'set':
      return setLayout(type, layouts);
    case 'map':
      return mapLayout(type, layouts);
    case 'tuple':
      return tupleLayout(type, layouts);
    case 'row':
      return rowLayout(type, layouts);
    case 'either':
      return eitherLayout(type, layouts);
    case 'union':
      return unionLayout(type, layouts);
    case 'nullable':
      return nullableLayout(type, layouts);
    case 'pojo':
      return pojoLayout(type, layouts, false);
    default:
      return delegatedLayout(type, layouts);
  }
}

/** The same bytes as the type has when it is inlined, through a call to its codec. */
function delegatedLayout(type: ResolvedType, layouts: Layouts): Layout {
  const codec = layouts.context.codecFor(type);
  return {
    minSize: 0,
    write: (value, path, emit) => emit.delegate(codec, value, path),
    read: (target, path, emit) => emit.delegate(codec, target, path),
  };
}
