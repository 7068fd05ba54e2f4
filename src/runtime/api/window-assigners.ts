import { type Duration, toMillis } from '../../config/index.js';
import type { TimeDomain } from './functions.js';
import { JobError } from './job-error.js';

const MAX_WINDOWS_PER_RECORD = 100_000;

/**
 * A span of time, in milliseconds.
 *
 * @example
 * ```ts
 * const window = new TimeWindow(0, 60_000);
 * console.log(window.getStart(), window.getEnd(), window.maxTimestamp()); // 0 60000 59999
 * ```
 * @see docs/state.md#windows
 */
export class TimeWindow {
  /** Makes a window. */
  constructor(
    /** The first moment inside the window. */
    readonly start: number,
    /** The first moment after the window. */
    readonly end: number,
  ) {}

  /** The first moment inside the window. */
  getStart(): number {
    return this.start;
  }

  /** The first moment after the window. */
  getEnd(): number {
    return this.end;
  }

  /** The last moment inside the window, which is the timestamp of its results. */
  maxTimestamp(): number {
    return this.end - 1;
  }
}

/** Windows of one size, which start at regular intervals. */
export interface FixedWindows {
  /** The clock that places records. */
  readonly domain: TimeDomain;
  /** Each window's length, in milliseconds. */
  readonly size: number;
  /** The time from one window's start to the next. */
  readonly slide: number;
  /** How far the starts are shifted from the epoch. */
  readonly offset: number;
}

/** Windows that last for as long as a key's records keep coming. */
export interface SessionWindows {
  /** The clock that places records. */
  readonly domain: TimeDomain;
  /** The silence that ends a session, in milliseconds. */
  readonly gap: number;
}

/** Says which windows a record belongs to. */
export type WindowAssigner = FixedWindows | SessionWindows;

/** Makes windows that follow one another. */
export interface TumblingWindows {
  /** Windows of that size, aligned to the epoch plus the offset, which may be negative. */
  of(size: Duration, offset?: Duration): FixedWindows;
}

/** Makes windows that overlap. */
export interface SlidingWindows {
  /** Windows of that size, one starting every `slide`, aligned to the epoch plus the offset. */
  of(size: Duration, slide: Duration, offset?: Duration): FixedWindows;
}

/** Makes sessions. */
export interface GapWindows {
  /** Sessions that end after that long without a record. */
  withGap(gap: Duration): SessionWindows;
}

/**
 * Tumbling windows by the records' timestamps.
 *
 * @example
 * ```ts
 * declare const sales: DataStream<{ shop: string; cents: number }>;
 * sales.keyBy('shop').window(TumblingEventTimeWindows.of('1 h')).sum('cents');
 * ```
 * @see docs/state.md#windows
 */
export const TumblingEventTimeWindows: TumblingWindows = {
  of: (size, offset) => fixedWindows('EVENT_TIME', size, size, offset),
};

/** Tumbling windows by the wall clock. */
export const TumblingProcessingTimeWindows: TumblingWindows = {
  of: (size, offset) => fixedWindows('PROCESSING_TIME', size, size, offset),
};

/** Sliding windows by the records' timestamps. */
export const SlidingEventTimeWindows: SlidingWindows = {
  of: (size, slide, offset) => fixedWindows('EVENT_TIME', size, slide, offset),
};

/** Sliding windows by the wall clock. */
export const SlidingProcessingTimeWindows: SlidingWindows = {
  of: (size, slide, offset) => fixedWindows('PROCESSING_TIME', size, slide, offset),
};

/** Sessions by the records' timestamps. */
export const EventTimeSessionWindows: GapWindows = {
  withGap: (gap) => ({ domain: 'EVENT_TIME', gap: lengthOf(gap, 'session gap') }),
};

/** Sessions by the wall clock. */
export const ProcessingTimeSessionWindows: GapWindows = {
  withGap: (gap) => ({ domain: 'PROCESSING_TIME', gap: lengthOf(gap, 'session gap') }),
};

function fixedWindows(
  domain: TimeDomain,
  size: Duration,
  slide: Duration,
  offset: Duration = 0,
): FixedWindows {
  const windows = {
    domain,
    size: lengthOf(size, 'window size'),
    slide: lengthOf(slide, 'window slide'),
    offset: signedMillis(offset, 'window offset'),
  };
  if (windows.size / windows.slide > MAX_WINDOWS_PER_RECORD) {
    throw new JobError(
      `A record may be in at most ${MAX_WINDOWS_PER_RECORD} windows, but ${describeWindows(windows)} put it in ` +
        `${Math.ceil(windows.size / windows.slide)}. Use a longer slide.`,
    );
  }
  return windows;
}

/** A whole number of milliseconds that may be negative, such as `'-8 h'`. */
export function signedMillis(duration: Duration, name: string): number {
  const isNegative = typeof duration === 'number' ? duration < 0 : /^\s*-/.test(String(duration));
  const length =
    typeof duration === 'string' ? duration.replace(/^\s*[-+]/, '') : isNegative ? -duration : duration;
  const millis = toMillis(length, name);
  if (Number.isInteger(millis)) return isNegative ? 0 - millis : millis;
  throw new JobError(`${name}: expected a whole number of milliseconds, got ${millis}.`);
}

function lengthOf(duration: Duration, name: string): number {
  const millis = toMillis(duration, name);
  if (Number.isInteger(millis) && millis > 0) return millis;
  throw new JobError(`${name}: expected a whole number of milliseconds above 0, got ${millis}.`);
}

export function describeWindows(assigner: WindowAssigner): string {
  const clock = assigner.domain === 'EVENT_TIME' ? 'event-time' : 'processing-time';
  if ('gap' in assigner) return `${clock} sessions with a gap of ${assigner.gap} ms`;
  const slide = assigner.slide === assigner.size ? '' : ` every ${assigner.slide} ms`;
  const offset = assigner.offset === 0 ? '' : ` offset by ${assigner.offset} ms`;
  return `${clock} windows of ${assigner.size} ms${slide}${offset}`;
}
