// Java's time values, with their full range and precision. They carry data; arithmetic is for a date library.
import { invalidValue, isIntegerBetween } from '../../core/index.js';

const MAX_YEAR = 999_999_999;
const MAX_NANO = 999_999_999;
const SECONDS_PER_DAY = 86_400n;
const MILLIS_PER_DAY = 86_400_000;

// The calendar repeats every 400 years, so Date can do the work for years far beyond its own range.
const YEARS_PER_ERA = 400;
const DAYS_PER_ERA = 146_097;
const BASE_YEAR = 2000;
const BASE_DAY = 10_957;

const DATE = String.raw`([+-]?\d{4,10})-(\d\d)-(\d\d)`;
const TIME = String.raw`(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?`;
const FORMS = {
  LocalDate: { pattern: new RegExp(`^${DATE}$`), example: '2024-02-29' },
  LocalTime: { pattern: new RegExp(`^${TIME}$`), example: '13:14:15.5' },
  LocalDateTime: { pattern: /^([^T]+)T(.+)$/, example: '2024-02-29T13:14:15' },
  Instant: {
    pattern: new RegExp(String.raw`^${DATE}T([\d:.]+)(?:Z|([+-])(\d\d):(\d\d))$`),
    example: '2024-02-29T13:14:15Z',
  },
};

/**
 * A day of the ISO calendar, in no time zone.
 *
 * @example
 * ```ts
 * const day = LocalDate.parse('2024-02-29');
 * LocalDate.ofEpochDay(day.toEpochDay() + 1).toString(); // '2024-03-01'
 * day.toJSON(); // '2024-02-29'
 * ```
 * @see docs/types.md
 */
export class LocalDate {
  /** The day must exist. */
  constructor(
    /** From -999,999,999 to 999,999,999. */
    readonly year: number,
    /** From 1 to 12. */
    readonly month: number,
    /** From 1 to 31. */
    readonly day: number,
  ) {
    requirePart('LocalDate.year', year, -MAX_YEAR, MAX_YEAR);
    requireDay(year, month, day);
    Object.freeze(this);
  }

  /** Reads `2024-02-29`. */
  static parse(text: string): LocalDate {
    const [year, month, day] = parseIsoFields('LocalDate', text).map(Number);
    return new LocalDate(year, month, day);
  }

  /** The day that lies so many days after 1970-01-01. */
  static ofEpochDay(epochDay: number): LocalDate {
    return new LocalDate(...calendarDay(epochDay));
  }

  /** Days since 1970-01-01. */
  toEpochDay(): number {
    return epochDayOf(this.year, this.month, this.day);
  }

  /** ISO 8601. */
  toString(): string {
    return dayText(this.year, this.month, this.day);
  }

  /** The same text, for `JSON.stringify`. */
  toJSON(): string {
    return this.toString();
  }
}

/**
 * A time of day to the nanosecond, in no time zone.
 *
 * @example
 * ```ts
 * const time = LocalTime.parse('13:14:15');
 * LocalTime.ofSecondOfDay(time.toSecondOfDay() + 60).toString(); // '13:15:15'
 * time.toJSON(); // '13:14:15'
 * ```
 * @see docs/types.md
 */
export class LocalTime {
  /** Each part must be within its range. */
  constructor(
    /** From 0 to 23. */
    readonly hour: number,
    /** From 0 to 59. */
    readonly minute: number,
    /** From 0 to 59. */
    readonly second: number = 0,
    /** From 0 to 999,999,999. */
    readonly nano: number = 0,
  ) {
    requirePart('LocalTime.hour', hour, 0, 23);
    requirePart('LocalTime.minute', minute, 0, 59);
    requirePart('LocalTime.second', second, 0, 59);
    requirePart('LocalTime.nano', nano, 0, MAX_NANO);
    Object.freeze(this);
  }

  /** Reads `13:14`, `13:14:15` or `13:14:15.000000016`. */
  static parse(text: string): LocalTime {
    const [hour, minute, second = '0', fraction = ''] = parseIsoFields('LocalTime', text);
    return new LocalTime(Number(hour), Number(minute), Number(second), Number(fraction.padEnd(9, '0')));
  }

  /** The time that lies so many seconds and nanoseconds after midnight. */
  static ofSecondOfDay(seconds: number, nano = 0): LocalTime {
    return new LocalTime(Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60, nano);
  }

  /** Whole seconds since midnight. */
  toSecondOfDay(): number {
    return this.hour * 3600 + this.minute * 60 + this.second;
  }

  /** ISO 8601. */
  toString(): string {
    const fraction = this.nano === 0 ? '' : `.${pad(this.nano, 9).replace(/(000)+$/, '')}`;
    return `${pad(this.hour, 2)}:${pad(this.minute, 2)}:${pad(this.second, 2)}${fraction}`;
  }

  /** The same text, for `JSON.stringify`. */
  toJSON(): string {
    return this.toString();
  }
}

/**
 * A day and a time, in no time zone.
 *
 * @example
 * ```ts
 * const start = LocalDateTime.parse('2024-02-29T13:14:15');
 * start.date.toString(); // '2024-02-29'
 * start.toJSON(); // '2024-02-29T13:14:15'
 * ```
 * @see docs/types.md
 */
export class LocalDateTime {
  /** Joins the two. */
  constructor(
    /** The day. */
    readonly date: LocalDate,
    /** The time on that day. */
    readonly time: LocalTime,
  ) {
    if (!(date instanceof LocalDate && time instanceof LocalTime)) {
      const expectation = {
        expected: 'a LocalDate and a LocalTime',
        remedy: 'For text, use LocalDateTime.parse.',
      };
      throw invalidValue(expectation, date instanceof LocalDate ? time : date, 'LocalDateTime');
    }
    Object.freeze(this);
  }

  /** Reads `2024-02-29T13:14:15`. */
  static parse(text: string): LocalDateTime {
    const [date, time] = parseIsoFields('LocalDateTime', text);
    return new LocalDateTime(LocalDate.parse(date), LocalTime.parse(time));
  }

  /** ISO 8601. */
  toString(): string {
    return `${this.date.toString()}T${this.time.toString()}`;
  }

  /** The same text, for `JSON.stringify`. */
  toJSON(): string {
    return this.toString();
  }
}

/**
 * A moment to the nanosecond.
 *
 * @example
 * ```ts
 * const moment = Instant.parse('2024-02-29T13:14:15+01:00');
 * moment.toString(); // '2024-02-29T12:14:15Z'
 * Instant.fromDate(moment.toDate()).toJSON(); // '2024-02-29T12:14:15Z'
 * ```
 * @see docs/types.md
 */
export class Instant {
  /** The moment must lie within a billion years of year 0. */
  constructor(
    /** Whole seconds since 1970-01-01T00:00:00Z, rounded down. */
    readonly seconds: bigint,
    /** From 0 to 999,999,999. */
    readonly nanos: number = 0,
  ) {
    if (typeof seconds !== 'bigint' || seconds < -31557014167219200n || seconds > 31556889864403199n) {
      const expectation = {
        expected: 'a bigint within a billion years',
        remedy: 'For a Date, use Instant.fromDate.',
      };
      throw invalidValue(expectation, seconds, 'Instant.seconds');
    }
    requirePart('Instant.nanos', nanos, 0, MAX_NANO);
    Object.freeze(this);
  }

  /** Reads `2024-02-29T13:14:15.5Z`, or the same with an offset such as `+01:00`. */
  static parse(text: string): Instant {
    const [yearText, monthText, dayText, timeText, sign, hours = '0', minutes = '0'] = parseIsoFields(
      'Instant',
      text,
    );
    const [year, month, day] = [yearText, monthText, dayText].map(Number);
    requireDay(year, month, day);
    const time = LocalTime.parse(timeText);
    const offset = (sign === '-' ? -1 : 1) * new LocalTime(Number(hours), Number(minutes)).toSecondOfDay();
    return new Instant(
      BigInt(epochDayOf(year, month, day)) * SECONDS_PER_DAY + BigInt(time.toSecondOfDay() - offset),
      time.nano,
    );
  }

  /** The same moment as the Date. */
  static fromDate(date: Date): Instant {
    const seconds = Math.floor(date.getTime() / 1000);
    return new Instant(BigInt(seconds), (date.getTime() - seconds * 1000) * 1e6);
  }

  /** The Date of this moment's millisecond. */
  toDate(): Date {
    return new Date(Number(this.seconds) * 1000 + Math.floor(this.nanos / 1e6));
  }

  /** ISO 8601, in UTC. */
  toString(): string {
    const secondOfDay = ((this.seconds % SECONDS_PER_DAY) + SECONDS_PER_DAY) % SECONDS_PER_DAY;
    const day = calendarDay(Number((this.seconds - secondOfDay) / SECONDS_PER_DAY));
    return `${dayText(...day)}T${LocalTime.ofSecondOfDay(Number(secondOfDay), this.nanos).toString()}Z`;
  }

  /** The same text, for `JSON.stringify`. */
  toJSON(): string {
    return this.toString();
  }
}

function epochDayOf(year: number, month: number, day: number): number {
  const eras = Math.floor((year - BASE_YEAR) / YEARS_PER_ERA);
  return Date.UTC(year - eras * YEARS_PER_ERA, month - 1, day) / MILLIS_PER_DAY + eras * DAYS_PER_ERA;
}

function calendarDay(epochDay: number): [year: number, month: number, day: number] {
  const eras = Math.floor((epochDay - BASE_DAY) / DAYS_PER_ERA);
  const date = new Date((epochDay - eras * DAYS_PER_ERA) * MILLIS_PER_DAY);
  return [date.getUTCFullYear() + eras * YEARS_PER_ERA, date.getUTCMonth() + 1, date.getUTCDate()];
}

function requireDay(year: number, month: number, day: number): void {
  requirePart('LocalDate.month', month, 1, 12);
  requirePart(
    'LocalDate.day',
    day,
    1,
    day <= 28 ? 31 : epochDayOf(year, month + 1, 1) - epochDayOf(year, month, 1),
  );
}

function requirePart(path: string, value: number, least: number, most: number): void {
  if (isIntegerBetween(value, least, most)) return;
  throw invalidValue({ expected: `an integer from ${least} to ${most}`, remedy: 'Correct it.' }, value, path);
}

function parseIsoFields(form: keyof typeof FORMS, text: string): string[] {
  const { pattern, example } = FORMS[form];
  const match = pattern.exec(text);
  if (!match)
    throw invalidValue({ expected: 'ISO 8601 text', remedy: `Write it like '${example}'.` }, text, form);
  return match.slice(1);
}

function dayText(year: number, month: number, day: number): string {
  const sign = year < 0 ? '-' : year > 9999 ? '+' : '';
  return `${sign}${pad(Math.abs(year), 4)}-${pad(month, 2)}-${pad(day, 2)}`;
}

function pad(value: number, digits: number): string {
  return String(value).padStart(digits, '0');
}
