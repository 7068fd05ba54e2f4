import { type Code, js } from '../../core/index.js';
import type { EitherType, UnionType } from '../descriptor.js';
import { expecting } from './collections.js';
import { chooseMember } from './member-choice.js';
import type { PartMaker, SumNode } from './node.js';
import { isEither } from '../runtime/checks.js';

const same = (value: Code): Code => value;

export function unionNode(type: UnionType, partOf: PartMaker): SumNode {
  const node: SumNode = {
    kind: 'sum',
    type,
    members: type.members.map((member) => partOf(member, { step: '', open: same, build: same })),
    choose: (value, path, emit, use) => chooseMember(node, value, path, emit, use),
  };
  return node;
}

const AN_EITHER = expecting('either { left } or { right }');

export function eitherNode(type: EitherType, partOf: PartMaker): SumNode {
  return {
    kind: 'sum',
    type,
    members: (['left', 'right'] as const).map((key) =>
      partOf(type[key], {
        key,
        step: `.${key}`,
        open: (value: Code) => js`${value}[${key}]`,
        build: (item: Code) => js`({ ${key}: ${item} })`,
      }),
    ),
    choose: (value, path, emit, use) =>
      js`${emit.require(js`${emit.constant(isEither)}(${value})`, value, AN_EITHER, path)}
        if ('left' in ${value}) { ${use(0)} } else { ${use(1)} }`,
  };
}
