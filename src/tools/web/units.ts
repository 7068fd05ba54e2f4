const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];
const TIME_UNITS = [
  [3_600_000, 'h'],
  [60_000, 'min'],
  [1000, 's'],
] as const;

/** Such as `1,234 records`. */
export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Such as `1.23M`, `7` or `0.25`. */
export function roughly(count: number): string {
  if (count < 1) return count.toLocaleString('en', { maximumSignificantDigits: 2 });
  return Math.round(count).toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 });
}

export function asPercent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** In the largest unit that divides it, such as `1500 ms` or `2 min`. */
export function asExactDuration(millis: number): string {
  const [size, unit] = TIME_UNITS.find(([size]) => millis >= size && millis % size === 0) ?? [1, 'ms'];
  return `${millis / size} ${unit}`;
}

/** Such as `12.3 kB`. */
export function asBytes(bytes: number): string {
  const power = Math.max(
    0,
    BYTE_UNITS.findLastIndex((_, power) => bytes >= 1000 ** power),
  );
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${BYTE_UNITS[power]}`;
}

/** Such as `250 ms`, `4.2 s`, `3 min 7 s` or `2 h 5 min`. */
export function asDuration(millis: number): string {
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (millis < 60_000) return `${(millis / 1000).toFixed(1)} s`;
  const minutes = Math.floor(millis / 60_000);
  if (minutes < 60) return `${minutes} min ${Math.floor(millis / 1000) % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function asWhole(count: number): string {
  return count.toLocaleString('en');
}

/** Event time need not be a date, and then is a small number. */
export function asMoment(millis: number): string {
  const date = new Date(millis);
  const isDate = Math.abs(millis) >= 1e10 && !Number.isNaN(date.getTime());
  return isDate
    ? date
        .toISOString()
        .replace('T', ' ')
        .replace(/\.\d+Z/, ' UTC')
    : `${asWhole(millis)} ms`;
}
