// A moment that another program wrote as a number.
import { Instant, validDate } from '../../model/index.js';
import { basicForm, readScaled, type ScalarForm } from './scalar-forms.js';
import { kindOf, withNumbers } from './source.js';

/** What a number in a date field counts, from 1970 in UTC. */
export type EpochUnit = 'seconds' | 'milliseconds' | 'microseconds' | 'nanoseconds';

/** Each unit as a power of ten of nanoseconds. */
const POWERS: Record<EpochUnit, number> = { seconds: 9, milliseconds: 6, microseconds: 3, nanoseconds: 0 };

export const EPOCH_UNITS = Object.keys(POWERS) as EpochUnit[];

const BILLION = 1_000_000_000n;
const DAY_AND_TIME = /^(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d$/;

/** From 1973 to 2286, or as far before 1970. In any other unit, or as digits of a day, these make no likely date. */
function isUnambiguousMillis(json: unknown): boolean {
  const size = Math.abs(json as number);
  return size === 0 || (size >= 1e12 ? size < 1e13 : size >= 1e11 && !DAY_AND_TIME.test(String(size)));
}

function instantOf(json: unknown, hasSource: boolean, unit: EpochUnit): Instant | undefined {
  const nanos = readScaled(json, hasSource, POWERS[unit]);
  if (nanos === undefined || BigInt.asIntN(84, nanos) !== nanos) return undefined;
  const fraction = ((nanos % BILLION) + BILLION) % BILLION;
  return new Instant((nanos - fraction) / BILLION, Number(fraction));
}

function dateOf(json: unknown, hasSource: boolean, unit: EpochUnit): Date | undefined {
  if (unit === 'milliseconds' && typeof json === 'number') return validDate(json);
  const millis = readScaled(json, hasSource, POWERS[unit] - POWERS.milliseconds);
  return millis === undefined ? undefined : validDate(Number(millis));
}

/** The scalar, reading numbers too if it is a moment. */
export function withEpoch(scalar: ScalarForm, unit: EpochUnit | undefined): ScalarForm {
  const { read, expectation } = scalar;
  const momentOf = read === basicForm('DATE').read ? dateOf : read === basicForm('INSTANT').read && instantOf;
  if (!momentOf) return scalar;
  const remedy = `${expectation.remedy} For a number, name its unit, as in epochUnit: 'seconds'.`;
  return {
    ...scalar,
    expectation: unit ? expectation : { ...expectation, remedy },
    read(json, hasSource) {
      if (kindOf(json) !== 'number') return read(json, hasSource);
      if (unit !== undefined) return momentOf(json, hasSource, unit);
      return isUnambiguousMillis(withNumbers(json)) ? momentOf(json, hasSource, 'milliseconds') : undefined;
    },
  };
}
