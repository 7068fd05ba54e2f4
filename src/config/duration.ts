import { readValue, type ValueType } from './value-types.js';

/** A length of time: milliseconds, or text such as `'500 ms'`, `'10 s'`, `'1 min'`, `'2 h'`, `'1 d'` or `'PT1M'`. */
export type Duration = number | string;

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const UNITS: readonly (readonly [RegExp, (count: number) => number])[] = [
  [/^(ns|nanos?|nanoseconds?)$/i, (count) => count / 1e6],
  [/^(µs|micros?|microseconds?)$/i, (count) => count / 1e3],
  [/^(|ms|millis?|milliseconds?)$/i, (count) => count],
  [/^(s|secs?|seconds?)$/i, (count) => count * SECOND],
  [/^(m|mins?|minutes?)$/i, (count) => count * MINUTE],
  [/^(h|hours?)$/i, (count) => count * HOUR],
  [/^(d|days?)$/i, (count) => count * DAY],
];

function parseWithUnit(text: string): number | undefined {
  const match = /^(\d+)\s*(\D*)$/.exec(text);
  if (match === null) return undefined;
  return UNITS.find(([names]) => names.test(match[2]))?.[1](Number(match[1]));
}

function parseIso(text: string): number | undefined {
  const match = /^P(?!$)(?:(\d+)D)?(?:T(?!$)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d{1,3})?)S)?)?$/i.exec(text);
  if (match === null) return undefined;
  const [days, hours, minutes, seconds] = match.slice(1).map((count) => Number(count ?? 0));
  return days * DAY + hours * HOUR + minutes * MINUTE + Math.round(seconds * SECOND);
}

export const DURATION: ValueType<number> = {
  expected:
    "a duration of 0 or more, as milliseconds or as a whole number with the unit ms, s, min, h or d, such as '10 s'",
  parse(value) {
    const millis =
      typeof value === 'string' ? (parseWithUnit(value.trim()) ?? parseIso(value.trim())) : value;
    return typeof millis === 'number' && millis >= 0 && millis <= Number.MAX_SAFE_INTEGER
      ? millis
      : undefined;
  },
};

/** The milliseconds in `duration`. An error starts with `name`. */
export function toMillis(duration: Duration, name: string): number {
  return readValue(name, DURATION, duration);
}
