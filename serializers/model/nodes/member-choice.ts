// Which member of a union a value belongs to. A shallow test settles most unions; the others are measured.
import {
  allOf,
  anyOf,
  type Class,
  type Code,
  deferred,
  isSubclass,
  js,
  type Path,
} from '../../core/index.js';
import { classOf, type PojoType } from '../descriptor.js';
import type { Emitter } from '../emitters/emitter.js';
import type { Scalar } from '../scalars/scalar.js';
import { typeName } from '../type-name.js';
import { compileClosest, discriminantOf } from './distance.js';
import { type Field, isAbsent, type Node, type ProductNode, type SumNode } from './node.js';
import { mayAcceptUndefined } from './record.js';
import { oneOf, ordinalOf } from './scalar-nodes.js';
import { fieldNamesOf } from './rest.js';

export function chooseMember(
  union: SumNode,
  value: Code,
  path: Path,
  emit: Emitter,
  use: (index: number) => Code,
): Code {
  const nodes = union.members.map((member) => member.node);
  const cases = nodes.map((_node, index) => js`case ${index}: { ${use(index)} break; }`);
  const refuse = emit.refuse(
    value,
    {
      expected: `one of ${nodes.map((node) => typeName(node.type)).join(', ')}`,
      remedy: 'Correct the value, or add its type to the union.',
    },
    path,
  );
  const discriminator = discriminatorOf(nodes);
  if (discriminator) {
    const { field, values } = discriminator;
    const tag = emit.name('tag');
    return js`if (typeof ${value} !== 'object' || ${value} === null) ${refuse}
      const ${tag} = ${value}[${field.name}];
      switch (${ordinalOf(values, tag, emit)}) {
        ${cases}
        default: ${emit.refuse(tag, oneOf(values), path.step(field.step))}
      }`;
  }
  const closest = deferred(() => compileClosest(union, emit.context));
  const index = nodes.reduceRight(
    (otherwise, node, at) => {
      const isSole = nodes.every((other, otherAt) => otherAt === at || excludes(node, other));
      return isSole ? js`${shallowTest(node, value, emit)} ? ${at} : ${otherwise}` : otherwise;
    },
    js`${emit.constant(closest, 'closest')}()(${value})`,
  );
  return js`switch (${index}) { ${cases} default: ${refuse} }`;
}

const isPojo = (node: Node): node is ProductNode & { type: PojoType } => node.type.kind === 'pojo';

/** A field that every member has, with a literal of its own. A subclass may set it otherwise, so classes go by class. */
function discriminatorOf(nodes: readonly Node[]): { field: Field; values: unknown[] } | undefined {
  if (nodes.length < 2 || !nodes.every(isPojo) || nodes.some(({ type }) => type.class)) return undefined;
  for (const field of nodes[0].fields) {
    const literals = nodes.flatMap((node) => literalIn(node, field.name) ?? []);
    const values = literals.map((literal) => literal.value);
    if (new Set(values).size === nodes.length) return { field, values };
  }
  return undefined;
}

function literalIn(node: ProductNode, name: string): { readonly value: unknown } | undefined {
  const field = node.fields.find((candidate) => candidate.name === name);
  return field && discriminantOf(field);
}

/** A test that looks at none of the value's parts, but for a plain object's literals and which fields it has. */
function shallowTest(node: Node, value: Code, emit: Emitter): Code {
  const target = classOf(node.type);
  if (target) return js`(${value} instanceof ${emit.constant(target)})`;
  if (node.kind === 'option')
    return anyOf([isAbsent(node, value), shallowTest(node.inner.node, value, emit)]);
  if (!('test' in node)) return js`false`;
  const fields = isPojo(node)
    ? node.fields.filter((field) => !field.isRest && !mayAcceptUndefined(field.type))
    : [];
  const fieldTests = fields.map((field) =>
    field.node.kind === 'scalar' && discriminantOf(field)
      ? field.node.test(field.get(value, emit), emit)
      : js`${field.get(value, emit)} !== undefined`,
  );
  return allOf([node.test(value, emit), ...fieldTests]);
}

/** Whether `other` holds no value that passes the shallow test of `node`. */
function excludes(node: Node, other: Node): boolean {
  if (isPojo(node) && isPojo(other) && !node.type.class && !other.type.class) {
    const known = fieldNamesOf(other.type);
    return node.fields.some((field) => {
      const [own, others] = [discriminantOf(field), literalIn(other, field.name)];
      if (own && others) return own.value !== others.value;
      return !other.type.rest && !field.isRest && !known.has(field.name) && !mayAcceptUndefined(field.type);
    });
  }
  if (node.kind === 'scalar' && other.kind === 'scalar' && node.values && other.values)
    return !node.values.some((value) => other.values!.includes(value));
  const others = categoriesOf(other);
  return categoriesOf(node).every((own) => others.every((category) => areDisjoint(own, category)));
}

type Category = Scalar['category'];

/** `Object` stands for any value. */
function categoriesOf(node: Node): Category[] {
  const target = classOf(node.type);
  if (target) return [target];
  // The absent values share a category with the literal null.
  if (node.kind === 'option') return ['object', ...categoriesOf(node.inner.node)];
  return ['category' in node ? node.category : Object];
}

function areDisjoint(first: Category, second: Category): boolean {
  if (first === second || first === Object || second === Object) return false;
  if (typeof first === 'string' || typeof second === 'string') return true;
  return !isSubclass(first as Class, second as Class) && !isSubclass(second as Class, first as Class);
}
