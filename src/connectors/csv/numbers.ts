// Numbers as people and spreadsheets write them.
import { unitAt } from '../../../serializers/core/index.js';
import { BigDecimal } from '../../../serializers/model/index.js';
import { badCell } from './bad-cell.js';
import type { DecimalMark } from './options.js';

/** What is known about a column's numbers. */
export interface NumberStyle {
  readonly decimalMark: DecimalMark | undefined;
  /** Where the mark is unknown, the usual meaning of `1.234` or `1,234` may still be assumed. */
  readonly assumed: 'decimal point' | 'thousands comma' | undefined;
}

const SIGNED = /^(?:\((?<bracketed>.+)\)|(?<sign>[+-]?)\s?(?<body>.+?)(?<trailingMinus>-?))$/s;
const GROUPED = String.raw`[1-9]\d{0,2}(?:[,\s'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3}`;
const WITH_POINT = new RegExp(
  String.raw`^(?=\.?\d)(?:(?:${GROUPED})(?:\.\d*)?|\d*(?:\.\d*)?(?:e[+-]?\d{1,10})?)$`,
  'i',
);
const CURRENCY = /^([-+(]?)\s?\p{Sc}\s?|\s?\p{Sc}(?=[-)]?$)/u;
const FULL_WIDTH_OFFSET = 0xfee0;

/** Parses the text once for each decimal mark, and gives each valid result in plain form. */
function parseWithEachDecimalMark(cell: string): Record<DecimalMark, string | undefined> {
  const text = cell
    .replace(/[！-～]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - FULL_WIDTH_OFFSET))
    .replace(/[−–]/g, '-')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(CURRENCY, '$1');
  const { bracketed, sign, body = bracketed ?? '', trailingMinus } = SIGNED.exec(text)?.groups ?? {};
  const minus = bracketed !== undefined || sign === '-' || trailingMinus ? '-' : '';
  const plain = (digits: string): string | undefined =>
    WITH_POINT.test(digits) && !(sign && trailingMinus) ? minus + digits.replace(/[,\s'’]/g, '') : undefined;
  return { '.': plain(body), ',': plain(body.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.'))) };
}

/** The decimal mark that the cell proves, or `either` if the cell is ambiguous. */
export function decimalMarkIn(cell: string): DecimalMark | 'either' | undefined {
  if (!/[.,]/.test(cell)) return undefined;
  const { '.': withPoint, ',': withComma } = parseWithEachDecimalMark(cell);
  if (withPoint === withComma) return undefined;
  return withComma === undefined ? '.' : withPoint === undefined ? ',' : 'either';
}

export function isAssumed(cell: string, assumed: NumberStyle['assumed']): boolean {
  return assumed === (cell.includes('.') ? 'decimal point' : 'thousands comma');
}

/** The number as JavaScript writes it. A cell that leaves a doubt is refused. */
function plainNumber(cell: string, { decimalMark: mark, assumed }: NumberStyle): string {
  const reading = parseWithEachDecimalMark(cell);
  const { '.': withPoint, ',': withComma } = reading;
  const any = withPoint ?? withComma;
  if (any === undefined) throw badCell('a number');
  if (mark !== undefined) {
    const plain = reading[mark];
    if (plain !== undefined) return plain;
    throw badCell(
      `a number with the decimal mark "${mark}"`,
      'Correct the cell, or set the decimalMark option.',
    );
  }
  if (any === (withComma ?? withPoint) || isAssumed(cell, assumed)) return any;
  throw badCell(
    'a number with one meaning',
    `It could be ${withPoint} or ${withComma}: set the decimalMark option to '.' or ','.`,
  );
}

const MOST_EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: MOST_EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));
const [MINUS, ZERO] = ['-', '0'].map((character) => character.charCodeAt(0));
const NO_MARK = -1;

/** The common case, such as `-12.5`, or else NaN. It is exact: both the digits and the divisor fit a double. */
function shortNumber(cell: string, markCode: number): number {
  const { length } = '' + cell;
  if (length === 0 || length > MOST_EXACT_DIGITS) return NaN;
  const first = unitAt(cell, 0) === MINUS ? 1 : 0;
  let digits = 0;
  let decimals = 0;
  for (let index = first; index < length; index++) {
    const digit = unitAt(cell, index) - ZERO;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (digit + ZERO === markCode && decimals === 0 && index < length - 1) decimals = length - 1 - index;
    else return NaN;
  }
  if (length === first) return NaN;
  const magnitude = decimals === 0 ? digits : digits / POWERS_OF_TEN[decimals];
  return first === 0 ? magnitude : -magnitude;
}

const LONG_NUMBER = /^-?\d+(?:\.\d{4,})?(?:e[+-]\d\d?)?$/;

export function readDouble(cell: string, style: NumberStyle): number {
  const mark = style.decimalMark ?? (style.assumed === 'decimal point' ? '.' : undefined);
  const short = shortNumber(cell, mark === undefined ? NO_MARK : mark.charCodeAt(0));
  if (!Number.isNaN(short)) return short;
  const isPlain = mark !== ',' && LONG_NUMBER.test(cell);
  if (!isPlain && /^\s*nan\s*$/i.test(cell)) return NaN;
  if (!isPlain && /^\s*[+-]?inf(inity)?\s*$/i.test(cell)) return cell.includes('-') ? -Infinity : Infinity;
  const value = Number(isPlain ? cell : plainNumber(cell, style));
  if (!Number.isFinite(value))
    throw badCell('a number within the range of a double', 'Use Types.BIG_DEC for more range.');
  return value;
}

export function readFloat(cell: string, style: NumberStyle): number {
  const value = readDouble(cell, style);
  // A number that is too large stays as it is, for the type's check to refuse.
  return Number.isFinite(Math.fround(value)) ? Math.fround(value) : value;
}

/** Beyond the safe integers, the result is not a safe integer either. */
export function readInteger(cell: string, style: NumberStyle): number {
  const short = shortNumber(cell, NO_MARK);
  // Adding zero turns -0 into 0.
  return Number.isNaN(short) ? Number(readBigInt(cell, style)) : short + 0;
}

/** From this exponent on, a spreadsheet shows an integer as 1.23457E+11, and saves only those digits. */
const ROUNDED_EXPONENT = 11;

export function readBigInt(cell: string, style: NumberStyle): bigint {
  if (/^-?\d+$/.test(cell)) return BigInt(cell);
  const { unscaled, scale } = readDecimal(cell, style);
  if (unscaled === 0n) return 0n;
  const { length } = String(unscaled < 0n ? -unscaled : unscaled);
  if (scale < 0 && length - scale > ROUNDED_EXPONENT) {
    throw badCell(
      'an integer with all its digits',
      'A spreadsheet has rounded it: export the column as text.',
    );
  }
  if (scale <= 0) return unscaled * 10n ** BigInt(-scale);
  if (scale < length && unscaled % 10n ** BigInt(scale) === 0n) return unscaled / 10n ** BigInt(scale);
  throw badCell('an integer', 'Use Types.DOUBLE or Types.BIG_DEC for fractions.');
}

export function readDecimal(cell: string, style: NumberStyle): BigDecimal {
  return BigDecimal.parse(
    style.decimalMark === '.' && /^-?\d+(\.\d+)?$/.test(cell) ? cell : plainNumber(cell, style),
  );
}
