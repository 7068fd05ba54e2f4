// A format that other programs read has no place for a constant's name, so a constant is recognised by the values of
// its fields.
import { type Class, js, madeBy, SerializationError } from '../../core/index.js';
import { type Constant, constantsByValue } from '../classes/constants.js';
import type { PojoType } from '../descriptor.js';
import { isDeepEqual } from '../values/deep-equal.js';
import type { ProductNode } from './node.js';

/**
 * Wraps a product, so that reading returns the constants of its class, and writing refuses any other instance that
 * would be read as a constant.
 */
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
    // A frozen constant cannot be changed, so it may replace an equal instance, unless that instance is another
    // constant.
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
    return typeof one === 'object' ? isDeepEqual(one, other) : Object.is(one, other);
  };
  return (instance) =>
    constants.find(({ value }) => fieldNames.every((name) => haveSameField(value, instance, name)));
}
