import { ConfigurationError } from './configuration-error.js';

/** One kind of setting. Each reads its own JavaScript type, and the text that a file or an argument gives. */
export interface ValueType<T> {
  /** What is allowed, as the end of "expected ...". */
  readonly expected: string;
  /** Gives undefined for a value that is not allowed. */
  parse(value: unknown): T | undefined;
}

/** Reads `value`, or throws an error that starts with `name`. */
export function readValue<T>(name: string, type: ValueType<T>, value: unknown): T {
  const parsed = type.parse(value);
  if (parsed === undefined) throw unexpectedValue(name, type.expected, value);
  return parsed;
}

export function unexpectedValue(name: string, expected: string, value: unknown): ConfigurationError {
  return new ConfigurationError(`${name}: expected ${expected}, got ${describe(value)}`);
}

function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return value.name === '' ? 'a function' : `the function ${value.name}`;
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

/** The values of `type` that pass `test`. */
export function restrict<T>(type: ValueType<T>, expected: string, test: (value: T) => boolean): ValueType<T> {
  return {
    expected,
    parse(value) {
      const parsed = type.parse(value);
      return parsed !== undefined && test(parsed) ? parsed : undefined;
    },
  };
}

function scalarText(value: unknown): string | undefined {
  return ['string', 'number', 'bigint', 'boolean'].includes(typeof value) ? String(value) : undefined;
}

function matching<T>(expected: string, pattern: RegExp, convert: (text: string) => T): ValueType<T> {
  return {
    expected,
    parse(value) {
      const text = scalarText(value)?.trim();
      return text !== undefined && pattern.test(text) ? convert(text) : undefined;
    },
  };
}

export const TEXT: ValueType<string> = { expected: 'text', parse: scalarText };

export const NON_EMPTY_TEXT = restrict(TEXT, 'text that is not empty', (text) => text.trim() !== '');

export const BOOLEAN = matching('true or false', /^(true|false)$/i, (text) => text.toLowerCase() === 'true');

export const DOUBLE = matching(
  'a number',
  /^([+-]?((\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?|Infinity)|NaN)$/,
  Number,
);

export const BIG_INTEGER = matching('an integer', /^[+-]?\d+$/, BigInt);

export const MAX_INT = 2 ** 31 - 1;

export function integer(min: number, max: number = MAX_INT): ValueType<number> {
  return restrict(
    matching('an integer', /^[+-]?\d+$/, Number),
    `an integer from ${min} to ${max}`,
    (value) => value >= min && value <= max,
  );
}

export const INT = integer(-MAX_INT - 1);

export const LONG = integer(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);

/** One of `choices`, or of their other spellings, whatever the letter case, hyphens and underscores. */
export function oneOf<const T extends string>(
  choices: readonly T[],
  otherSpellings: Readonly<Record<string, NoInfer<T>>> = {},
): ValueType<T> {
  const simplify = (text: string): string => text.trim().toLowerCase().replace(/[-_]/g, '');
  const spellings = [
    ...choices.map((choice) => [choice, choice] as const),
    ...Object.entries(otherSpellings),
  ];
  return {
    expected: `one of ${choices.join(', ')}`,
    parse: (value) =>
      typeof value === 'string'
        ? spellings.find(([text]) => simplify(text) === simplify(value))?.[1]
        : undefined,
  };
}
