// Where other programs read the bytes, there is no place for a constant's name, so its fields stand for it.
import { type Class, js, madeBy, SerializationError } from '../../core/index.js';
import { type Constant, constantsByValue } from '../classes/constants.js';
import type { PojoType } from '../descriptor.js';
import { isAlike } from '../values/likeness.js';
import type { ProductNode } from './node.js';

/** The same product, which gives back the constants of its class, and refuses what it would take for one. */
export function withConstantsByValue(node: ProductNode): ProductNode {
  const { type } = node;
  const constantLike = type.kind === 'pojo' && constantFinder(type);
  if (!constantLike) return node;
  const refuseLookalike = madeBy(lookalikeCheck, constantLike);
  return {
    ...node,
    open: (value, path, emit, use) =>
      node.open(value, path, emit, {
        ...use,
        fields: (variables) =>
          js`${emit.constant(refuseLookalike)}(${value}, ${path.arguments}); ${use.fields(variables)}`,
      }),
    build(values, target, scope) {
      const built = scope.name('built');
      return js`${node.build(values, built, scope)}
        const ${target} = ${scope.constant(constantLike)}(${built})?.value ?? ${built};`;
    },
  };
}

type ConstantFinder = (instance: object) => Constant | undefined;

export function lookalikeCheck(
  constantLike: ConstantFinder,
): (value: object, root: string, steps: string) => void {
  return (value, root, steps) => {
    const constant = constantLike(value);
    // Nothing can tell a frozen constant from its equal by changing it, unless that is a constant too.
    if (constant === undefined || constant.value === value) return;
    if (Object.isFrozen(constant.value) && !constantsByValue(constant.owner).has(value)) return;
    const name = `${constant.owner.name}.${constant.name}`;
    const problem = {
      expected: `an instance whose fields differ from those of ${name}, as it would come back as that`,
      received: 'an equal one',
      remedy: `Use ${name} itself, freeze it, or add a field that tells them apart.`,
    };
    throw new SerializationError(problem, root, steps);
  };
}

/** Finds the constant that has an instance's fields. Undefined for a class without constants. */
export function constantFinder({ class: target, fields }: PojoType): ConstantFinder | undefined {
  return (
    target &&
    madeBy(
      constantFinderOf,
      target,
      fields.map(({ name }) => name),
    )
  );
}

export function constantFinderOf(target: Class, fieldNames: readonly string[]): ConstantFinder | undefined {
  const constants = [...constantsByValue(target).values()].filter(
    ({ value, isFixed, owner }) =>
      Object.getPrototypeOf(value) === target.prototype && (isFixed || constantsByValue(owner).size > 1),
  );
  if (constants.length === 0) return undefined;
  const haveSameField = (first: object, second: object, name: string): boolean => {
    const [one, other]: unknown[] = [Reflect.get(first, name), Reflect.get(second, name)];
    return typeof one === 'object' ? isAlike(one, other) : Object.is(one, other);
  };
  return (instance) =>
    constants.find(({ value }) => fieldNames.every((name) => haveSameField(value, instance, name)));
}
