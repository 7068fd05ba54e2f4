// Dates and times as people and spreadsheets write them. Each spelling becomes ISO 8601, which the time classes read.
import { DATE, Instant, LocalDate, LocalDateTime, LocalTime } from '../../../serializers/model/index.js';
import { badCell } from './bad-cell.js';
import type { DateOrder } from './options.js';

/** What is known about a column's dates. */
export interface DateStyle {
  readonly dateOrder: DateOrder | undefined;
}

const parseDate = DATE.text!.parse;

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);

const WEEKDAY = String.raw`(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s)?`;
const DAYS = [
  String.raw`(?<year>[+-]\d{4,10}|\d{4})(?:[-/年]|\.\s?)(?<month>\d\d?)(?:[-/月]|\.\s?)(?<day>\d\d?)[.日]?`,
  String.raw`(?<year>19\d\d|20\d\d)(?<month>\d\d)(?<day>\d\d)`,
  String.raw`(?<day>\d\d?)\.\s?(?<month>\d\d?)\.\s?(?<year>\d{4}|\d\d)\.?`,
  String.raw`(?<first>\d\d?)[-/](?<second>\d\d?)[-/](?<year>\d{4}|\d\d)`,
  String.raw`(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-\s](?<monthName>\p{L}{3,12})\.?,?[-\s](?<year>\d{4}|\d\d)`,
  String.raw`(?<monthName>\p{L}{3,12})\.?\s(?<day>\d\d?)(?:st|nd|rd|th)?,?\s(?<year>\d{4}|\d\d)`,
].map((day) => new RegExp(String.raw`^${WEEKDAY}${day}(?:(?:T|,?\s+)(?<time>\d.*))?$`, 'iu'));

const TIME =
  /^(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:[.,](?<fraction>\d{1,9}))?)?\s?(?<half>[ap]m)?\s?(?<utc>Z|UTC|GMT)?(?:(?<offsetHours>[+-]\d\d):?(?<offsetMinutes>\d\d)?)?$/i;

/** ISO 8601 without separators, as in 20240131T131415Z. */
const BASIC_TIME = /(?<=^\d{8}T)(\d\d)(\d\d)(\d\d)/;

const A_DATE = 'a date such as 2024-01-31';

type Parts = Partial<Record<string, string>>;

interface IsoTime {
  readonly time: string;
  readonly offset: string | undefined;
}

function dayParts(cell: string): Parts | undefined {
  const text = cell.trim().replace(BASIC_TIME, '$1:$2:$3');
  for (const form of DAYS) {
    const match = form.exec(text);
    if (match) return match.groups;
  }
  return undefined;
}

function orderOf({ first, second }: Parts): DateOrder | 'either' | undefined {
  if (first === undefined || Number(first) === Number(second)) return undefined;
  return Number(first) > 12 ? 'day-first' : Number(second) > 12 ? 'month-first' : 'either';
}

/** The order of day and month that the cell proves, or `either` if the cell is ambiguous. */
export function dateOrderIn(cell: string): DateOrder | 'either' | undefined {
  return orderOf(dayParts(cell) ?? {});
}

function monthAndDay(parts: Parts, order: DateOrder | undefined): (string | number | undefined)[] {
  const { month, day, monthName, first, second } = parts;
  if (monthName !== undefined) {
    const index = MONTHS.findIndex((name) => name.startsWith(monthName.toLowerCase()));
    if (index === -1)
      throw badCell('the English name of a month', 'Export dates as numbers, such as 2024-01-31.');
    return [index + 1, day];
  }
  if (first === undefined) return [month, day];
  const proven = orderOf(parts);
  if (order === undefined && proven === 'either') {
    throw badCell('a date with one meaning', "Set the dateOrder option to 'day-first' or 'month-first'.");
  }
  if (order !== undefined && proven !== undefined && proven !== 'either' && proven !== order) {
    throw badCell(`a ${order} date`, 'Correct the cell, or set the dateOrder option.');
  }
  return (order ?? proven) === 'day-first' ? [second, first] : [first, second];
}

function isoMoment(cell: string, order: DateOrder | undefined): IsoTime & { readonly date: string } {
  const parts = dayParts(cell);
  if (parts === undefined) {
    if (Number.isNaN(Number(cell))) throw badCell(A_DATE);
    throw badCell(
      A_DATE,
      'A bare number may count days, seconds or milliseconds: format the column as dates, or read it as a number.',
    );
  }
  if (parts.year?.length === 2)
    throw badCell('a date with a year of four digits', 'Two leave the century open: export all four.');
  const date = [parts.year, ...monthAndDay(parts, order).map(twoDigits)].join('-');
  return { date, ...isoTime(parts.time ?? '00:00') };
}

function isoTime(text: string): IsoTime {
  const parts: Parts | undefined = TIME.exec(text)?.groups;
  if (parts === undefined || (parts.half !== undefined && Number(parts.hour) > 12)) {
    throw badCell('a time such as 13:14:15, with any time zone as an offset such as +01:00');
  }
  const { half, minute, second = '00', fraction = '000', utc, offsetHours, offsetMinutes = '00' } = parts;
  const hour =
    half === undefined ? parts.hour : (Number(parts.hour) % 12) + (half.toLowerCase() === 'pm' ? 12 : 0);
  return {
    time: `${twoDigits(hour)}:${minute}:${second}.${fraction}`,
    offset: offsetHours === undefined ? utc && 'Z' : `${offsetHours}:${offsetMinutes}`,
  };
}

function twoDigits(value: string | number | undefined): string {
  return String(value).padStart(2, '0');
}

function parseOrRefuse<T>(parse: (text: string) => T, text: string): T {
  try {
    return parse(text);
  } catch {
    throw badCell('a date or time that exists');
  }
}

function withoutOffset({ time, offset }: IsoTime): string {
  if (offset !== undefined)
    throw badCell('a time in no time zone', 'Use Types.DATE or Types.INSTANT to keep the offset.');
  return time;
}

/** A time without an offset is UTC, so that a file means the same on every machine. */
function isoInstant(cell: string, order: DateOrder | undefined): string {
  const { date, time, offset = 'Z' } = isoMoment(cell, order);
  return `${date}T${time}${offset}`;
}

export function readInstant(cell: string, { dateOrder: order }: DateStyle): Instant {
  return parseOrRefuse(Instant.parse, isoInstant(cell, order));
}

export function readDate(cell: string, style: DateStyle): Date {
  const date = parseDate(cell) ?? parseDate(isoInstant(cell, style.dateOrder));
  if (date !== undefined) return date;
  const { nanos } = readInstant(cell, style);
  const expected = nanos % 1e6 === 0 ? 'a moment within the range of a Date' : 'a time in whole milliseconds';
  throw badCell(expected, 'Use Types.INSTANT for more range and finer digits.');
}

export function readLocalDateTime(cell: string, { dateOrder: order }: DateStyle): LocalDateTime {
  const moment = isoMoment(cell, order);
  return parseOrRefuse(LocalDateTime.parse, `${moment.date}T${withoutOffset(moment)}`);
}

export function readLocalDate(cell: string, { dateOrder: order }: DateStyle): LocalDate {
  if (/^\d{4}-\d\d-\d\d$/.test(cell)) return parseOrRefuse(LocalDate.parse, cell);
  const { date, time } = isoMoment(cell, order);
  if (/[1-9]/.test(time))
    throw badCell('a date without a time', 'Use Types.DATE or Types.LOCAL_DATE_TIME to keep the time.');
  return parseOrRefuse(LocalDate.parse, date);
}

export function readLocalTime(cell: string): LocalTime {
  return parseOrRefuse(LocalTime.parse, withoutOffset(isoTime(cell.trim())));
}
