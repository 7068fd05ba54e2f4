const MAX_DELAY = 2 ** 31 - 1;

/** `setTimeout` treats a delay above 24 days as no delay. */
export function timerDelay(millis: number): number {
  return Math.min(Math.max(millis, 1), MAX_DELAY);
}
