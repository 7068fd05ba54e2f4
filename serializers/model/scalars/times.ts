import { CORRECT_IT, js, RealDate, unitAt } from '../../core/index.js';
import { Instant, LocalDate, LocalDateTime, LocalTime } from '../values/time.js';
import { exactly, orUndefined, type Scalar, withoutProperties } from './scalar.js';
import { adoptAsInstant } from '../runtime/scalars.js';

const MOMENT = /^([+-]?\d{4,10}-\d\d-\d\d)(?:[T ]([\d:.]+) ?(?:Z|([+-]\d\d)(?::?(\d\d))?)?)?$/i;
/** A day alone, or what `toISOString` writes. */
const USUAL_DATE = /^[1-9]\d{3}-(?:0[1-9]|1[0-2])-\d\d(?:T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{3})?Z)?$/;
const MILLIS_PER_DAY = 86_400_000;
const ZERO = 0x30;

export const DATE: Scalar<Date> = {
  expectation: { expected: 'a valid Date', remedy: CORRECT_IT },
  category: RealDate,
  test: (value, scope) => js`${withoutProperties(Date)(value, scope)} && !Number.isNaN(${value}.getTime())`,
  copy: (value) => js`new Date(${value}.getTime())`,
  text: {
    expected: 'a moment such as 2024-02-29T13:14:15.500Z',
    format: formatDate,
    parse: orUndefined(parseDate),
  },
  widensTo: ['INSTANT'],
};

export const INSTANT: Scalar<Instant> = {
  expectation: {
    expected: 'an Instant',
    remedy: 'Make one with Instant.fromDate or Instant.parse, or use Types.DATE.',
  },
  category: Instant,
  test: exactly(Instant),
  text: {
    expected: 'a moment such as 2024-02-29T13:14:15.5Z',
    format: String,
    parse: orUndefined(parseInstant),
  },
  adopt: adoptAsInstant,
};

function local<T>(
  target: { readonly prototype: T; parse(text: string): T },
  name: string,
  noun: string,
  example: string,
): Scalar<T> {
  return {
    expectation: { expected: `a ${name}`, remedy: `Make one with ${name}.parse('${example}').` },
    category: target,
    test: exactly(target),
    text: {
      expected: `${noun} such as ${example}`,
      format: String,
      parse: orUndefined((text) => target.parse(text.replace(' ', 'T'))),
    },
  };
}

export const LOCAL_DATE = local(LocalDate, 'LocalDate', 'a day', '2024-02-29');
export const LOCAL_TIME = local(LocalTime, 'LocalTime', 'a time', '13:14:15');
export const LOCAL_DATE_TIME = local(
  LocalDateTime,
  'LocalDateTime',
  'a day and a time',
  '2024-02-29T13:14:15',
);

/** Without an offset the time is in UTC, so that the result does not depend on the machine. */
function parseInstant(text: string): Instant | undefined {
  const match = MOMENT.exec(text);
  if (!match) return undefined;
  const [, day, time = '00:00', hours = '+00', minutes = '00'] = match;
  return Instant.parse(`${day}T${time}${hours}:${minutes}`);
}

function parseDate(text: string): Date | undefined {
  if (USUAL_DATE.test(text)) return parseUsualDate(text);
  const instant = parseInstant(text);
  return instant && instant.nanos % 1e6 === 0 ? validDate(instant.toDate().getTime()) : undefined;
}

/** `Date.parse` and `Date.UTC` are slower, and take February 30 for a day in March. */
function parseUsualDate(text: string): Date | undefined {
  const { length } = '' + text;
  const year = twoDigitsAt(text, 0) * 100 + twoDigitsAt(text, 2);
  const month = twoDigitsAt(text, 5);
  const dayOfMonth = twoDigitsAt(text, 8);
  const day = daysBefore(year, month) + dayOfMonth - 1;
  if (dayOfMonth === 0 || (dayOfMonth > 28 && day >= daysBefore(year, month + 1))) return undefined;
  if (length === 10) return new Date(day * MILLIS_PER_DAY);
  const seconds = twoDigitsAt(text, 11) * 3600 + twoDigitsAt(text, 14) * 60 + twoDigitsAt(text, 17);
  const millis = length === 20 ? 0 : twoDigitsAt(text, 20) * 10 + unitAt(text, 22) - ZERO;
  return new Date(day * MILLIS_PER_DAY + seconds * 1000 + millis);
}

function twoDigitsAt(text: string, index: number): number {
  return (unitAt(text, index) - ZERO) * 10 + unitAt(text, index + 1) - ZERO;
}

/** The days from 1970 to the month's start. Years are counted from March, so that a leap day ends one. */
function daysBefore(year: number, month: number): number {
  const years = month > 2 ? year : year - 1;
  const leapDays = (years >> 2) - ((years / 100) | 0) + ((years / 400) | 0);
  return 365 * years + leapDays + (((153 * ((month + 9) % 12) + 2) / 5) | 0) - 719_468;
}

export function validDate(millis: number): Date | undefined {
  const date = new Date(millis);
  return date.getTime() === millis ? date : undefined;
}

const TWO_DIGITS = Array.from({ length: 100 }, (_, index) => String(index).padStart(2, '0'));

/** As `toISOString`, which takes several times as long. */
function formatDate(date: Date): string {
  const year = date.getUTCFullYear();
  if (year < 1000 || year > 9999) return date.toISOString();
  const millis = date.getTime() - Math.floor(date.getTime() / MILLIS_PER_DAY) * MILLIS_PER_DAY;
  const part = (unit: number, count: number): string => TWO_DIGITS[Math.floor(millis / unit) % count];
  const day = `${year}-${TWO_DIGITS[date.getUTCMonth() + 1]}-${TWO_DIGITS[date.getUTCDate()]}`;
  return `${day}T${part(3_600_000, 24)}:${part(60_000, 60)}:${part(1000, 60)}.${part(10, 100)}${millis % 10}Z`;
}
