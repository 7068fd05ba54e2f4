// Deep copies of described values, with the checks of writing but without the bytes.
import { type Code, type Coder, nextDepth, js, madeBy, Path } from '../core/index.js';
import { constantsByValue } from './classes/constants.js';
import type { SerializerContext } from './context.js';
import type { PojoType, ResolvedType, TypeDescriptor } from './descriptor.js';
import { Emitter } from './emitters/emitter.js';
import { isInlined } from './inlining.js';
import { subclassCoder } from './layouts/subclass-coder.js';
import { lower } from './nodes/lower.js';
import { check, type Located, type Node, type Part, type ProductNode, type Result } from './nodes/node.js';
import { rebuild } from './nodes/rebuild.js';
import { typeName } from './type-name.js';

/** For any type but an opaque one, whichever format carries it. */
export function compileCopy(type: ResolvedType, context: SerializerContext): Coder['copy'] {
  const emit = new Emitter(context);
  const { code, result } = copyOwn(lower(type), { value: js`value`, path: new Path(typeName(type)) }, emit);
  return emit.compile(js`function copy(value, depth) { ${code} return ${result}; }`);
}

/** Whether a copy would be the value itself. */
export function isImmutable(type: TypeDescriptor): boolean {
  if (type.kind === 'lazy') return false;
  const node = lower(type);
  if (node.kind === 'option') return isImmutable(node.inner.type);
  return node.kind === 'scalar' ? !node.copy : type.kind === 'custom' && type.serializer.isImmutable;
}

function copyPart({ type, node }: Part, item: Located, emit: Emitter): Result {
  return isInlined(type, emit.context)
    ? copyOwn(node, item, emit)
    : delegate(emit.context.coderFor(node.type), item, emit);
}

function delegate(coder: Pick<Coder, 'copy'>, { value, path }: Located, emit: Emitter): Result {
  const result = emit.name('copied');
  const call = js`${result} = ${emit.method(coder, 'copy')}(${value}, ${emit.constant(nextDepth)}(depth));`;
  return { code: js`let ${result}; ${emit.locate(call, path)}`, result };
}

function copyOwn(node: Node, item: Located, emit: Emitter): Result {
  const { value, path } = item;
  const result = emit.name('copied');
  const declared = (code: Code): Result => ({ code, result });
  if (node.kind === 'opaque') return delegate(emit.context.coderFor(node.type), item, emit);
  if (node.kind === 'scalar') {
    const code = check(node, value, path, emit);
    return node.copy
      ? declared(js`${code} const ${result} = ${node.copy(value, emit)};`)
      : { code, result: value };
  }
  if (node.kind === 'mapped') {
    const opened = node.open(value, path, emit);
    const base = copyPart(node.base, { value: opened.result, path }, emit);
    return declared(js`${opened.code} ${base.code} ${node.build(base.result, result, path, emit)}`);
  }
  if (node.type.kind === 'typedArray' && node.kind === 'sequence')
    return declared(js`${node.check(value, path, emit)} const ${result} = ${value}.slice();`);
  if (node.type.kind === 'pojo' && node.type.class)
    return copyInstance(node as ProductNode, node.type, item, emit);
  return declared(
    rebuild(node, { ...item, emit, target: result, part: (...part) => copyPart(...part, emit) }),
  );
}

function copyInstance(node: ProductNode, type: PojoType, item: Located, emit: Emitter): Result {
  const { context } = emit;
  const [result, target] = [emit.name('copied'), emit.name('instance')];
  const subclass = delegate(subclassCoder(type, context), item, emit);
  const otherClass = js`${subclass.code} ${target} = ${subclass.result};`;
  const code = rebuild(node, {
    ...item,
    emit,
    target,
    otherClass,
    part: (...part) => copyPart(...part, emit),
  });
  const constants = madeBy(constantsByValue, type.class!);
  if (constants.size === 0) return { code, result: target };
  return {
    code: js`let ${result} = ${item.value};
      if (!${emit.constant(constants, 'constants')}.has(${result})) { ${code} ${result} = ${target}; }`,
    result,
  };
}
