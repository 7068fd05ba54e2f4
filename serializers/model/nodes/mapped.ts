import { js, madeBy } from '../../core/index.js';
import type { MappedType } from '../descriptor.js';
import type { MappedNode, PartMaker } from './node.js';
import { checkedConversion } from '../runtime/checks.js';

export function mappedNode(type: MappedType, partOf: PartMaker): MappedNode {
  const toBase = madeBy(checkedConversion, {
    name: type.name,
    class: type.class,
    to: type.to,
    from: type.from,
  });
  return {
    kind: 'mapped',
    type,
    base: partOf(type.base),
    open(value, path, emit) {
      const result = emit.name('base');
      const convert = js`${result} = ${emit.constant(toBase)}(${value});`;
      return { code: js`let ${result}; ${emit.locate(convert, path)}`, result };
    },
    build(base, target, path, emit) {
      const built = type.convert?.(base, emit) ?? js`${emit.constant(type.from, 'from')}(${base})`;
      return js`let ${target}; ${emit.locate(js`${target} = ${built};`, path)}`;
    },
  };
}
