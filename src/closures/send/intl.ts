import { isDeepStrictEqual } from 'node:util';
import { type Callable, ownValue } from '../values.js';
import { type Description, recipe } from './description.js';

interface Formatter {
  resolvedOptions?(): { locale: string; hour12?: boolean };
  format(time: number): string;
}

/** Times whose fields are of one digit and of two, around midnight and noon. */
const SAMPLE_TIMES = Array.from({ length: 24 }, (_, hour) =>
  Date.UTC(2001, hour % 12, 1 + hour, hour, hour, hour),
);

/** An `Intl` object is rebuilt from its resolved options, unless the rebuilt object behaves differently. */
export function describeIntl(target: object, prototype: object | null): Description | undefined {
  const tag = prototype && ownValue(prototype, Symbol.toStringTag);
  if (typeof tag !== 'string' || !tag.startsWith('Intl.')) return undefined;
  const maker = target.constructor as Callable;
  const original = target as Formatter;
  const resolved = original.resolvedOptions?.();
  if (resolved === undefined) return recipe(Reflect, 'construct', [maker, [String(target)]]);
  // `hour12` would override `hourCycle`, which says more.
  const parameters = [resolved.locale, { ...resolved, hour12: undefined }];
  const copy = new maker(...parameters) as Formatter;
  const isSame =
    tag === 'Intl.DateTimeFormat'
      ? SAMPLE_TIMES.every((time) => copy.format(time) === original.format(time))
      : isDeepStrictEqual(copy.resolvedOptions!(), resolved);
  return isSame ? recipe(Reflect, 'construct', [maker, parameters]) : undefined;
}
