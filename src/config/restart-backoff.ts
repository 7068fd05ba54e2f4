import type {
  ExponentialDelayRestart,
  FailureRateRestart,
  FixedDelayRestart,
  RestartStrategy,
} from './restart-strategies.js';

/** Records a failure at the time `now`. Gives the milliseconds until the next attempt, or undefined to give up. */
export type RestartBackoff = (now: number) => number | undefined;

/** Follows the failures of one job. */
export function createRestartBackoff(
  strategy: RestartStrategy,
  random: () => number = Math.random,
): RestartBackoff {
  switch (strategy.type) {
    case 'none':
      return () => undefined;
    case 'fixed-delay':
      return fixedDelay(strategy);
    case 'failure-rate':
      return failureRate(strategy);
    case 'exponential-delay':
      return exponentialDelay(strategy, random);
  }
}

function fixedDelay({ attempts, delay }: FixedDelayRestart): RestartBackoff {
  let failures = 0;
  return () => (++failures <= attempts ? delay : undefined);
}

function failureRate({
  maxFailuresPerInterval,
  failureRateInterval,
  delay,
}: FailureRateRestart): RestartBackoff {
  let recentFailures: number[] = [];
  return (now) => {
    recentFailures = [...recentFailures.filter((time) => now - time <= failureRateInterval), now];
    return recentFailures.length <= maxFailuresPerInterval ? delay : undefined;
  };
}

function exponentialDelay(strategy: ExponentialDelayRestart, random: () => number): RestartBackoff {
  const { initialBackoff, maxBackoff, backoffMultiplier, jitterFactor } = strategy;
  let attempts = 0;
  let restartedAt = -Infinity;
  return (now) => {
    if (now - restartedAt >= strategy.resetBackoffThreshold) attempts = 0;
    if (attempts >= strategy.attemptsBeforeResetBackoff) return undefined;
    const backoff = Math.min(initialBackoff * backoffMultiplier ** attempts++, maxBackoff);
    const jittered = backoff * (1 + jitterFactor * (2 * random() - 1));
    const delay = Math.round(Math.min(Math.max(jittered, initialBackoff), maxBackoff));
    restartedAt = now + delay;
    return delay;
  };
}
