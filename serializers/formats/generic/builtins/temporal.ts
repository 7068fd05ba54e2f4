// The platform's own Temporal, where it has one.
import { type Builtin, missing } from './builtin.js';
import { constructedFrom, madeOfPrimitives, type Part, type Primitives } from './leaf-classes.js';

interface Value {
  toString(options: object): string;
}

interface TemporalClass {
  new (...parts: Part[]): Value;
  readonly prototype: Value;
  from(text: string): Value;
}

type IsoDate = Record<'year' | 'month' | 'day' | 'calendar', Part>;

const { Temporal } = globalThis as { Temporal?: Record<string, TemporalClass> };

/**
 * Stores a value as its constructor's arguments, because its text would lose something: 1,500 milliseconds print as 1.5
 * seconds.
 */
function byParts(name: string, parts: Record<string, keyof Primitives>): Builtin {
  return Temporal ? constructedFrom(Temporal[name], parts) : missing('Temporal');
}

function byText(name: string, primitivesOf?: (date: IsoDate) => Part[]): Builtin {
  if (Temporal === undefined) return missing('Temporal');
  const target = Temporal[name];
  const textOf = (value: Value): [string] => [
    target.prototype.toString.call(value, { calendarName: 'always' }),
  ];
  return madeOfPrimitives(target, ['string'], textOf, (text) =>
    primitivesOf ? new target(...primitivesOf(isoDateIn(text))) : target.from(text),
  );
}

function isoDateIn(text: string): IsoDate {
  const [, year, month, day, calendar] = /^([+-]?\d+)-(\d+)-(\d+)\[u-ca=(.+)\]$/.exec(text) ?? [];
  return { year: Number(year), month: Number(month), day: Number(day), calendar };
}

const UNITS = 'years months weeks days hours minutes seconds milliseconds microseconds nanoseconds';

/** In the order of their tags. */
export const TEMPORAL_CLASSES: readonly Builtin[] = [
  byParts('Instant', { epochNanoseconds: 'bigint' }),
  byParts('ZonedDateTime', { epochNanoseconds: 'bigint', timeZoneId: 'string', calendarId: 'string' }),
  byParts('Duration', Object.fromEntries(UNITS.split(' ').map((unit) => [unit, 'number']))),
  ...['PlainDate', 'PlainTime', 'PlainDateTime'].map((name) => byText(name)),
  // `from` would drop the day or year that these hold for reference, and that `equals` compares.
  byText('PlainYearMonth', ({ year, month, day, calendar }) => [year, month, calendar, day]),
  byText('PlainMonthDay', ({ year, month, day, calendar }) => [month, day, calendar, year]),
];
