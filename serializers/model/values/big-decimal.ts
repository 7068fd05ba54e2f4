import { invalidValue, isIntegerBetween } from '../../core/index.js';

const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const MOST_LEADING_ZEROS = 100;

/**
 * An exact decimal, as Java's: `unscaled` × 10 to the power of minus `scale`. So 1.50 and 1.5 differ.
 *
 * @example
 * ```ts
 * const price = BigDecimal.parse('12.50');
 * price.toString(); // '12.50'
 * price.toJSON(); // '12.50'
 * price.toNumber(); // 12.5
 * ```
 * @see docs/types.md
 */
export class BigDecimal {
  /** 123.45 is `new BigDecimal(12345n, 2)`. */
  constructor(
    /** The digits, without the point. */
    readonly unscaled: bigint,
    /** How many of them follow the point. */
    readonly scale: number = 0,
  ) {
    if (typeof unscaled !== 'bigint' || !isIntegerBetween(scale, -(2 ** 31), 2 ** 31 - 1)) {
      const expectation = {
        expected: 'a bigint and a 32-bit scale',
        remedy: "For text, use BigDecimal.parse('1.50').",
      };
      throw invalidValue(expectation, typeof unscaled === 'bigint' ? scale : unscaled, 'BigDecimal');
    }
    Object.freeze(this);
  }

  /** Reads `-12.50` or `1.25e3`, keeping every digit. */
  static parse(text: string): BigDecimal {
    const match = DECIMAL.exec(text);
    if (!match)
      throw invalidValue(
        { expected: 'a decimal', remedy: "Write it like '-12.50' or '1.25e3'." },
        text,
        'BigDecimal',
      );
    const [, sign, whole, fraction = '', exponent = '0'] = match;
    return new BigDecimal(BigInt(sign + whole + fraction), fraction.length - Number(exponent));
  }

  /** The nearest number. */
  toNumber(): number {
    return Number(this.toString());
  }

  /** Text that {@link parse} reads back to the same digits and scale. */
  toString(): string {
    const { unscaled, scale } = this;
    if (scale === 0) return String(unscaled);
    const digits = String(unscaled < 0n ? -unscaled : unscaled);
    if (scale < 0 || scale > digits.length + MOST_LEADING_ZEROS) return `${unscaled}e${-scale}`;
    const padded = digits.padStart(scale + 1, '0');
    return `${unscaled < 0n ? '-' : ''}${padded.slice(0, -scale)}.${padded.slice(-scale)}`;
  }

  /** The same text, for `JSON.stringify`. */
  toJSON(): string {
    return this.toString();
  }
}
