// The JSON of scalars. Those that are not listed here are their text form, or else the primitive that stands for them.
import { type Expectation, fitsFloat } from '../../core/index.js';
import {
  type BasicName,
  type BigDecimal,
  type EnumType,
  oneOf,
  type ScalarNode,
  SCALARS,
  type StandIn,
  type TextForm,
} from '../../model/index.js';
import {
  badJson,
  CORRECT_JSON,
  kindOf,
  type JsonKind,
  literalOf,
  SOURCE_NEEDED,
  type TreeReader,
} from './source.js';

export interface ScalarForm {
  /** What `write` gives for an ordinary value. `read` may take other kinds too. */
  readonly kind: JsonKind;
  readonly expectation: Expectation;
  /** The value has been checked. */
  write(this: void, value: unknown): string;
  /** Undefined for JSON that is not such a value. */
  readonly read: TreeReader<unknown>;
}

/** Above it, a few characters such as 1e999999999 would spell a number that fills the memory. */
const LARGEST_EXPONENT = 1000;
/** Room for any padding. Converting millions of digits, only to refuse them, takes seconds. */
const LONGEST_INT64 = 1000;
export const NOT_FINITE = ['NaN', 'Infinity', '-Infinity'];
// eslint-disable-next-line no-control-regex
const NEEDS_ESCAPE = /[\0-\x1f"\\\ud800-\udfff]/;

export function quote(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : '"' + text + '"';
}

export function isLarge(json: unknown): boolean {
  return typeof json === 'number' && Math.abs(json) > Number.MAX_SAFE_INTEGER;
}

export function writeDouble(value: number): string {
  if (Object.is(value, -0)) return '-0.0';
  return Number.isFinite(value) ? '' + value : `"${value}"`;
}

function readDouble(json: unknown): number | undefined {
  const value = typeof json === 'number' ? json : Number(literalOf(json));
  return Number.isFinite(value) ? value : NOT_FINITE.includes(json as string) ? Number(json) : undefined;
}

function readFloat(json: unknown): number | undefined {
  const value = readDouble(json);
  return value !== undefined && fitsFloat(value) ? Math.fround(value) : undefined;
}

function readLong(json: unknown, hasSource: boolean): number | undefined {
  // The error should quote the digits that were sent.
  if (!hasSource && isLarge(json)) throw SOURCE_NEEDED;
  const value = typeof json === 'number' ? json : Number(readInt64(json, true));
  // Adding 0 turns -0 into 0.
  return Number.isSafeInteger(value) ? value + 0 : undefined;
}

function readInt(json: unknown, hasSource: boolean): number | undefined {
  const value = typeof json === 'string' ? undefined : readLong(json, hasSource);
  return value !== undefined && (value | 0) === value ? value : undefined;
}

function readDecimal(json: unknown, hasSource: boolean): BigDecimal | undefined {
  if (typeof json === 'number' && !hasSource) throw SOURCE_NEEDED;
  const text = typeof json === 'number' ? String(json) : literalOf(json);
  return text === undefined ? undefined : (SCALARS.BIG_DEC.text?.parse(text) as BigDecimal | undefined);
}

/** The number times a power of ten, if that is an integer. */
export function readScaled(json: unknown, hasSource: boolean, exponent: number): bigint | undefined {
  const decimal = readDecimal(json, hasSource || Number.isSafeInteger(json));
  if (decimal === undefined || Math.abs(decimal.scale) > LARGEST_EXPONENT) return undefined;
  const power = 10n ** BigInt(Math.abs(decimal.scale - exponent));
  if (decimal.scale <= exponent) return decimal.unscaled * power;
  return decimal.unscaled % power === 0n ? decimal.unscaled / power : undefined;
}

/** Reads a number, or a string of digits, which many writers use so that JavaScript readers lose no precision. */
function readBigInt(json: unknown, hasSource: boolean): bigint | undefined {
  if (Number.isSafeInteger(json)) return BigInt(json as number);
  // Only a host's parser leaves such a number in an exact tree, and it has rounded the digits.
  if (hasSource && isLarge(json)) return undefined;
  const text = typeof json === 'string' ? json : literalOf(json);
  return text !== undefined && /^-?\d+$/.test(text) ? BigInt(text) : readScaled(json, hasSource, 0);
}

function readInt64(json: unknown, hasSource: boolean): bigint | undefined {
  const text = typeof json === 'string' ? json : literalOf(json);
  if (text !== undefined && text.length > LONGEST_INT64) return undefined;
  const value = readBigInt(json, hasSource);
  return value !== undefined && BigInt.asIntN(64, value) === value ? value : undefined;
}

const expecting = (expected: string, remedy = CORRECT_JSON): Expectation => ({ expected, remedy });

function number(
  expectation: Expectation,
  read: ScalarForm['read'],
  write: ScalarForm['write'] = String,
): ScalarForm {
  return { kind: 'number', expectation, write, read };
}

function textual(
  { expected, parse, format }: TextForm,
  remedy?: string,
  readOther?: ScalarForm['read'],
): ScalarForm {
  return {
    kind: 'string',
    expectation: expecting(expected, remedy),
    write: (value) => '"' + format(value) + '"',
    read: (json, hasSource) => (typeof json === 'string' ? parse(json) : readOther?.(json, hasSource)),
  };
}

function ownForm(name: BasicName): ScalarForm | undefined {
  const { expectation, text } = SCALARS[name];
  switch (name) {
    case 'BOOLEAN':
      return {
        kind: 'boolean',
        expectation: expecting('true or false'),
        write: (value) => (value ? 'true' : 'false'),
        read: (json) => (typeof json === 'boolean' ? json : undefined),
      };
    case 'STRING':
      return {
        kind: 'string',
        expectation: expecting('a string'),
        write: quote,
        read: (json) => (typeof json === 'string' ? json : undefined),
      };
    case 'INT':
      return number(expecting(expectation.expected), readInt);
    case 'LONG':
      return number(
        expecting('a safe integer', 'Use Types.INT64 for larger ones, or Types.DOUBLE for fractions.'),
        readLong,
      );
    case 'INT64':
      return number(expecting('an integer of at most 64 bits'), readInt64);
    case 'BIG_INT':
      return number(expecting('an integer'), readBigInt);
    case 'FLOAT':
      return number(expectation, readFloat, writeDouble);
    case 'DOUBLE':
      return number(expecting('a number'), readDouble, writeDouble);
    case 'BIG_DEC':
      return textual(text!, undefined, readDecimal);
    case 'DATE':
      return textual(text!, 'Correct the JSON, or use Types.INSTANT for parts of a millisecond.');
    default:
      return undefined;
  }
}

function standInForm({ name, to, from }: StandIn, { expected }: Expectation): ScalarForm {
  const { kind, write, read } = basicForm(name);
  return {
    kind,
    expectation: expecting(expected),
    write: (value) => write(to(value)),
    read(json, hasSource) {
      const primitive = read(json, hasSource);
      return primitive === undefined ? undefined : from(primitive as never);
    },
  };
}

export function enumKindsOf({ members, isJsonValue }: EnumType): JsonKind[] {
  return isJsonValue ? [...new Set(members.map(({ value }) => typeof value as JsonKind))] : ['string'];
}

/**
 * Both a member's name and its value are accepted. If one member's name is another's value, the form that drey writes
 * wins.
 */
function enumForm(type: EnumType): ScalarForm {
  const { members, isJsonValue } = type;
  const byName = members.map(({ name, value }) => [name, value] as const);
  const byValue = members.map(({ value }) => [value, value] as const);
  const [written, alsoRead] = isJsonValue ? [byValue, byName] : [byName, byValue];
  const texts = new Map<unknown, string>(
    written.toReversed().map(([json, value]) => [value, JSON.stringify(json)]),
  );
  const values = new Map<unknown, unknown>([...alsoRead, ...written]);

  return {
    kind: enumKindsOf(type).includes('string') ? 'string' : 'number',
    expectation: expecting(oneOf(written.map(([json]) => json)).expected),
    write: (value) => texts.get(value) as string,
    read: (json) => values.get(literalOf(json) === undefined ? json : readDouble(json)),
  };
}

/** The scalar's form, which for an enum reads a member that it lacks as its `otherwise`. */
export function withOtherwise(node: ScalarNode): ScalarForm {
  const form = scalarForm(node);
  if (node.type.kind !== 'enum' || node.type.otherwise === undefined) return form;
  const { members, otherwise } = node.type;
  const kinds = new Set<string>([...enumKindsOf(node.type), ...members.map(({ value }) => typeof value)]);
  return {
    ...form,
    read: (json, hasSource) =>
      form.read(json, hasSource) ?? (kinds.has(kindOf(json)) ? otherwise : undefined),
  };
}

const LITERAL_TYPES: Partial<Record<string, BasicName>> = {
  string: 'STRING',
  number: 'DOUBLE',
  bigint: 'BIG_INT',
  boolean: 'BOOLEAN',
};

function literalForm(value: unknown, { expected }: Expectation): ScalarForm {
  const name = LITERAL_TYPES[typeof value];
  const form = name && basicForm(name);
  const text = form?.write(value) ?? 'null';
  return {
    kind: form?.kind ?? 'null',
    expectation: expecting(expected),
    write: () => text,
    read: (json, hasSource) =>
      Object.is(form ? form.read(json, hasSource) : json, value) ? value : undefined,
  };
}

const basicForms: Partial<Record<BasicName, ScalarForm>> = {};

/** The same object on each call. */
export function basicForm(name: BasicName): ScalarForm {
  const { text, standIn, expectation } = SCALARS[name];
  return (basicForms[name] ??= ownForm(name) ?? (text ? textual(text) : standInForm(standIn!, expectation)));
}

const listedForms = new WeakMap<ScalarNode, ScalarForm>();

export function scalarForm(node: ScalarNode): ScalarForm {
  const { type, expectation } = node;
  if (type.kind === 'basic') return basicForm(type.name);
  let form = listedForms.get(node);
  if (form === undefined)
    listedForms.set(
      node,
      (form = type.kind === 'enum' ? enumForm(type) : literalForm(type.value, expectation)),
    );
  return form;
}

/** Whether the scalar reads the JSON, and would write that very JSON for the value. */
export function isExactScalar(node: ScalarNode, json: unknown, hasSource: boolean): boolean {
  const { read, write } = scalarForm(node);
  if (!hasSource && isLarge(json)) throw SOURCE_NEEDED;
  const value = read(json, hasSource);
  if (value === undefined) return false;
  if (value === json && node.type.kind !== 'enum') return true;
  if (typeof json === 'string') return write(value) === quote(json);
  if (kindOf(json) !== 'number') return true;
  const [text, literal] = [write(value), literalOf(json) ?? String(json)];
  return /^-?\d+$/.test(literal) && isLarge(Number(literal))
    ? text === literal
    : Number(text) === Number(literal);
}

export function readScalar(form: ScalarForm, json: unknown, hasSource: boolean): unknown {
  const value = form.read(json, hasSource);
  if (value === undefined) throw badJson(form.expectation, json);
  return value;
}
