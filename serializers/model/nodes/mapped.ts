import { describeValue, invalidValue, js } from '../../core/index.js';
import type { MappedType } from '../descriptor.js';
import { kindOf } from '../values/likeness.js';
import type { MappedNode, PartMaker } from './node.js';

export function mappedNode(type: MappedType, partOf: PartMaker): MappedNode {
  const toBase = checkedConversion(type);
  return {
    kind: 'mapped',
    type,
    base: partOf(type.base),
    open(value, path, emit) {
      const result = emit.name('base');
      const convert = js`${result} = ${emit.constant(toBase)}(${value});`;
      return { code: js`let ${result}; ${emit.locate(convert, path)}`, result };
    },
    build: (base, target, path, emit) =>
      type.convert
        ? js`const ${target} = ${type.convert(base, path, emit)};`
        : js`let ${target}; ${emit.locate(js`${target} = ${emit.constant(type.from, 'from')}(${base});`, path)}`,
  };
}

/** `to` may well take a number or a subclass, which would come back as something else. One trial per kind shows that. */
function checkedConversion({ name, class: target, to, from }: MappedType): (value: unknown) => unknown {
  const provenKinds = new Set<unknown>();
  const remedy = `Correct the value, or the functions of Types.MAPPED('${name}').`;
  return (value) => {
    const kind = kindOf(value);
    if (provenKinds.has(kind)) return to(value);
    if (target && !(value instanceof target))
      throw invalidValue({ expected: `an instance of ${name}`, remedy }, value);
    const base = to(value);
    const back = from(base);
    if (kindOf(back) !== kind)
      throw invalidValue({ expected: `what ${name} reads back as, ${describeValue(back)}`, remedy }, value);
    provenKinds.add(kind);
    return base;
  };
}
