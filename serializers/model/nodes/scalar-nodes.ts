import {
  badBytes,
  type Code,
  CORRECT_IT,
  describeValue,
  type Expectation,
  js,
  type Path,
  type Scope,
} from '../../core/index.js';
import { type BasicType, basicType, type EnumType, type LiteralType } from '../descriptor.js';
import type { Emitter } from '../emitters/emitter.js';
import type { Scalar, StandIn } from '../scalars/scalar.js';
import { SCALARS } from '../scalars/table.js';
import { check, type MappedNode, type PartMaker, type ScalarNode } from './node.js';

export function basicNode(type: BasicType, partOf: PartMaker): ScalarNode {
  const scalar = SCALARS[type.name];
  const { text } = scalar;
  const isTextual = text !== undefined && type.name !== 'BYTES';
  const standIn = scalar.standIn ?? (isTextual && { name: 'STRING', to: text.format, from: text.parse });
  const simplified = standIn ? standInNode(type, scalar, standIn, partOf) : undefined;
  return { ...scalar, kind: 'scalar', type, simplified };
}

function standInNode(type: BasicType, scalar: Scalar, standIn: StandIn, partOf: PartMaker): MappedNode {
  const { expected } = scalar.text ?? scalar.expectation;
  return {
    kind: 'mapped',
    type,
    base: partOf(basicType(standIn.name)),
    open(value, path, emit) {
      const result = emit.name('primitive');
      const code = js`${check(scalar, value, path, emit)} const ${result} = ${emit.constant(standIn.to)}(${value});`;
      return { code, result };
    },
    build: (base, target, path, emit) => js`const ${target} = ${emit.constant(standIn.from)}(${base});
      if (${target} === undefined) throw ${emit.constant(badBytes)}(${expected}, ${emit.constant(describeValue)}(${base}), ${path.arguments});`,
  };
}

export function enumNode(type: EnumType): ScalarNode {
  const values = type.members.map((member) => member.value);
  return valuesNode(type, values, oneOf(values));
}

export function literalNode(type: LiteralType): ScalarNode {
  return valuesNode(type, [type.value], { expected: describeValue(type.value), remedy: CORRECT_IT });
}

function valuesNode(type: EnumType | LiteralType, values: unknown[], expectation: Expectation): ScalarNode {
  const [category, ...others] = new Set(values.map((value) => typeof value));
  return {
    kind: 'scalar',
    type,
    values,
    expectation,
    category: others.length === 0 ? category : Object,
    test: (value, scope) => js`${ordinalOf(values, value, scope)} !== undefined`,
  };
}

const VALUES_SHOWN = 10;

export function oneOf(values: readonly unknown[]): Expectation {
  const shown = values.slice(0, VALUES_SHOWN).map(describeValue);
  return {
    expected: `one of ${shown.join(', ')}${values.length > VALUES_SHOWN ? ', …' : ''}`,
    remedy: CORRECT_IT,
  };
}

const MOST_COMPARED_VALUES = 8;

/** An expression for the position of a primitive among the values, or undefined. */
export function ordinalOf(values: readonly unknown[], value: Code, scope: Scope): Code {
  // Both ways of comparing take -0 for 0.
  const isNotMinusZero = values.includes(0) ? js`Object.is(${value}, -0) ? undefined :` : js``;
  if (values.length > MOST_COMPARED_VALUES) {
    const ordinals = new Map(values.map((each, ordinal) => [each, ordinal]));
    return js`(${isNotMinusZero} ${scope.constant(ordinals, 'ordinals')}.get(${value}))`;
  }
  const compared = values.reduceRight<Code>(
    (otherwise, each, ordinal) => js`(${value} === ${literalOf(each, scope)} ? ${ordinal} : ${otherwise})`,
    js`undefined`,
  );
  return js`(${isNotMinusZero} ${compared})`;
}

export function literalOf(value: unknown, scope: Scope): Code {
  return typeof value === 'string' || typeof value === 'number' ? js`${value}` : scope.constant(value);
}

/** Checks the value of an enum or a literal, and declares its `ordinal`. */
export function openOrdinal(node: ScalarNode, value: Code, ordinal: Code, path: Path, emit: Emitter): Code {
  return js`const ${ordinal} = ${ordinalOf(node.values ?? [], value, emit)};
    ${emit.require(js`${ordinal} !== undefined`, value, node.expectation, path)}`;
}
