import { CORRECT_IT, EXPECTED, js } from '../../core/index.js';
import type { Scalar } from './scalar.js';
import { itself, parseUuid, UUID_PATTERN } from '../runtime/scalars.js';

export const STRING: Scalar<string> = {
  expectation: EXPECTED.STRING,
  category: 'string',
  test: (value) => js`typeof ${value} === 'string'`,
};

export const CHAR: Scalar<string> = {
  expectation: { expected: 'a string of one UTF-16 unit', remedy: 'Use Types.STRING for other text.' },
  category: 'string',
  test: (value) => js`typeof ${value} === 'string' && ${value}.length === 1`,
  standIn: {
    name: 'STRING',
    to: (character) => character,
    from: (text: string) => (text.length === 1 ? text : undefined),
  },
  widensTo: ['STRING'],
};

const A_UUID = 'a UUID such as 123e4567-e89b-12d3-a456-426614174000';

/** Text, so that its letters keep their case. */
export const UUID: Scalar<string> = {
  expectation: { expected: A_UUID, remedy: CORRECT_IT },
  category: 'string',
  test: (value, scope) =>
    js`typeof ${value} === 'string' && ${scope.constant(UUID_PATTERN, 'uuid')}.test(${value})`,
  text: {
    expected: A_UUID,
    format: itself,
    parse: parseUuid,
  },
  widensTo: ['STRING'],
};
