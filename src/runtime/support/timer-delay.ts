const LONGEST_DELAY = 2 ** 31 - 1;

/** `setTimeout` takes a delay beyond 24 days for none at all. */
export function timerDelay(millis: number): number {
  return Math.min(Math.max(millis, 1), LONGEST_DELAY);
}
