import {
  type Code,
  CORRECT_IT,
  type Expectation,
  EXPECTED,
  fitsFloat,
  isIntegerBetween,
  js,
} from '../../core/index.js';
import { BigDecimal } from '../values/big-decimal.js';
import { exactly, orUndefined, type Scalar } from './scalar.js';
import { adoptAsBigDecimal, adoptAsBigInt } from '../runtime/scalars.js';

const isNotMinusZero = (value: Code): Code => js`!Object.is(${value}, -0)`;

function signedInteger(bits: number, expectation: Expectation, widensTo: string[]): Scalar<number> {
  return {
    expectation,
    category: 'number',
    test: (value) =>
      js`typeof ${value} === 'number' && (${value} << ${32 - bits}) >> ${32 - bits} === ${value} && ${isNotMinusZero(value)}`,
    widensTo,
  };
}

function asInt(least: number, most: number): Scalar<number>['standIn'] {
  return {
    name: 'INT',
    to: (value) => value,
    from: (int: number) => (isIntegerBetween(int, least, most) ? int : undefined),
  };
}

export const BYTE: Scalar<number> = {
  ...signedInteger(8, EXPECTED.BYTE, ['SHORT']),
  standIn: asInt(-0x80, 0x7f),
};

export const SHORT: Scalar<number> = {
  ...signedInteger(16, EXPECTED.SHORT, ['INT', 'FLOAT']),
  standIn: asInt(-0x8000, 0x7fff),
};

/** An element of a Uint16Array. */
export const CHAR_CODE: Scalar<number> = {
  expectation: { expected: 'an integer from 0 to 65535', remedy: CORRECT_IT },
  category: 'number',
  test: (value, scope) => js`${scope.constant(isIntegerBetween)}(${value}, 0, 0xffff)`,
  standIn: asInt(0, 0xffff),
};

export const INT: Scalar<number> = signedInteger(32, EXPECTED.INT, ['LONG']);

export const LONG: Scalar<number> = {
  expectation: EXPECTED.LONG,
  category: 'number',
  test: (value) => js`Number.isSafeInteger(${value}) && ${isNotMinusZero(value)}`,
  widensTo: ['INT64', 'DOUBLE'],
};

export const FLOAT: Scalar<number> = {
  expectation: EXPECTED.FLOAT,
  category: 'number',
  test: (value, scope) => js`${scope.constant(fitsFloat)}(${value})`,
  isExact: (value) => js`Object.is(Math.fround(${value}), ${value})`,
  // Rounded as writing does, so that a job's results do not depend on which operators are chained.
  copy: (value) => js`Math.fround(${value})`,
  widensTo: ['DOUBLE'],
};

export const DOUBLE: Scalar<number> = {
  expectation: EXPECTED.DOUBLE,
  category: 'number',
  test: (value) => js`typeof ${value} === 'number'`,
};

export const INT64: Scalar<bigint> = {
  expectation: EXPECTED.INT64,
  category: 'bigint',
  test: (value) => js`typeof ${value} === 'bigint' && BigInt.asIntN(64, ${value}) === ${value}`,
  widensTo: ['BIG_INT'],
  adopt: adoptAsBigInt,
};

export const BIG_INT: Scalar<bigint> = {
  expectation: { expected: 'a bigint', remedy: CORRECT_IT },
  category: 'bigint',
  test: (value) => js`typeof ${value} === 'bigint'`,
  text: {
    expected: 'an integer',
    format: String,
    parse: (text) => (/^-?\d+$/.test(text) ? BigInt(text) : undefined),
  },
  widensTo: ['BIG_DEC'],
  adopt: adoptAsBigInt,
};

export const BIG_DEC: Scalar<BigDecimal> = {
  expectation: { expected: 'a BigDecimal', remedy: "Make one with BigDecimal.parse('1.50')." },
  category: BigDecimal,
  test: exactly(BigDecimal),
  text: { expected: 'a decimal', format: String, parse: orUndefined((text) => BigDecimal.parse(text)) },
  adopt: adoptAsBigDecimal,
};
