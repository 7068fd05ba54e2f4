// Builds a new value from the converted parts of an existing value. Copying and migrating both use it.
import { type Code, js, NOTHING, type Path } from '../../core/index.js';
import type { Emitter } from '../emitters/emitter.js';
import {
  isAbsent,
  type Located,
  type MapNode,
  type Node,
  type Part,
  type ProductNode,
  type Result,
  type SequenceNode,
} from './node.js';
import { mergedKeys } from '../runtime/checks.js';

export type Container = Extract<Node, { kind: 'option' | 'sequence' | 'map' | 'product' | 'sum' }>;

export interface Rebuilding extends Located {
  readonly emit: Emitter;
  /** The variable to declare. */
  readonly target: Code;
  readonly part: (part: Part, item: Located) => Result;
  /** Assigns `target` for a POJO's value that has another prototype. */
  readonly otherClass?: Code;
}

export function rebuild(node: Container, rebuilding: Rebuilding): Code {
  const { value, target, path, emit, part } = rebuilding;
  switch (node.kind) {
    case 'option': {
      const { code, result } = part(node.inner, rebuilding);
      return js`let ${target} = ${node.absent}; if (!(${isAbsent(node, value)})) { ${code} ${target} = ${result}; }`;
    }
    case 'sum':
      return js`let ${target}; ${node.choose(value, path, emit, (index) => {
        const member = node.members[index];
        const item = emit.name('item');
        const { code, result } = part(member, { value: item, path: path.step(member.step) });
        return js`const ${item} = ${member.open(value)}; ${code} ${target} = ${member.build(result)};`;
      })}`;
    case 'sequence':
      return rebuildSequence(node, rebuilding);
    case 'map':
      return rebuildMap(node, rebuilding);
    case 'product':
      return rebuildProduct(node, rebuilding);
  }
}

function rebuildSequence(node: SequenceNode, rebuilding: Rebuilding): Code {
  const { value, target, path, emit, part } = rebuilding;
  const { code, count, forEach } = node.items(value, path, emit);
  const index = emit.name('index');
  // A slice keeps the way in which V8 stores the elements.
  const created = node.distinctCount ? node.create(count, emit) : js`${value}.slice()`;
  const fill = forEach((item) => {
    const { code, result } = part(node.element, item);
    const isKept = result === item.value && !node.distinctCount;
    return js`${code} ${isKept ? NOTHING : node.add(target, index, result)} ${index}++;`;
  });
  return js`${node.check(value, path, emit)} ${code}
    const ${target} = ${created};
    let ${index} = 0;
    ${fill}
    ${node.distinctCount ? refuseMerged(node.distinctCount(target), count, path, emit) : NOTHING}`;
}

function rebuildMap(node: MapNode, { value, target, path, emit, part }: Rebuilding): Code {
  const { code, count, forEach } = node.items(value, path, emit);
  let keepsKeys = true;
  const fill = forEach((entry) => {
    const [key, item] = [part(node.key, entry.key), part(node.value, entry.item)];
    keepsKeys = key.result === entry.key.value;
    return js`${key.code} ${item.code} ${node.add(target, key.result, item.result, emit)}`;
  });
  return js`${node.check(value, path, emit)} ${code}
    const ${target} = ${node.empty};
    ${fill}
    ${keepsKeys ? NOTHING : refuseMerged(node.distinctCount(target), count, path, emit)}`;
}

function refuseMerged(distinctCount: Code, count: Code, path: Path, emit: Emitter): Code {
  return js`if (${distinctCount} !== ${count}) throw ${emit.constant(mergedKeys)}(${path.arguments});`;
}

function rebuildProduct(
  node: ProductNode,
  { value, target, path, emit, part, otherClass }: Rebuilding,
): Code {
  const built = emit.name('built');
  const fields = (variables: readonly Code[]): Code => {
    const parts = node.fields.map((field, index) =>
      part(field, { value: variables[index], path: path.step(field.step) }),
    );
    const values = parts.map(({ result }) => result);
    return js`${parts.map(({ code }) => code)} ${node.build(values, built, emit)} ${target} = ${built};`;
  };
  return js`let ${target}; ${node.open(value, path, emit, { fields, otherClass })}`;
}
