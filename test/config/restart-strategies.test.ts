import test from 'ava';
import { ExecutionConfig, RestartStrategies } from 'drey';
import { createRestartBackoff } from '../../src/config/restart-backoff.js';

const delaysAt = (strategy, times, random) => {
  const backoff = createRestartBackoff(strategy, random);
  return times.map((time) => backoff(time));
};

test('fixed delay allows as many restarts as attempts', (t) => {
  t.deepEqual(delaysAt(RestartStrategies.noRestart(), [0]), [undefined]);
  t.deepEqual(delaysAt(RestartStrategies.fixedDelayRestart(2, '3 s'), [0, 1, 2]), [3000, 3000, undefined]);
});

test('failure rate gives up only when failures crowd one interval', (t) => {
  const strategy = RestartStrategies.failureRateRestart(2, 100, 5);
  t.deepEqual(delaysAt(strategy, [0, 60, 120, 180, 190]), [5, 5, 5, 5, undefined]);
});

test('exponential delay grows to its maximum, and starts afresh after a quiet spell', (t) => {
  const strategy = RestartStrategies.exponentialDelayRestart(100, 500, 2, 10_000, 0, 5);
  t.deepEqual(delaysAt(strategy, [0, 200, 500, 1000, 20_000]), [100, 200, 400, 500, 100]);
  t.is(delaysAt(strategy, [0, 1, 2, 3, 4, 5]).at(-1), undefined);
});

test('jitter moves a delay by its fraction, within the bounds', (t) => {
  const strategy = RestartStrategies.exponentialDelayRestart(100, 400, 2, 10_000, 0.1);
  t.deepEqual(
    delaysAt(strategy, [0, 1, 2], () => 0),
    [100, 180, 360],
  );
  t.deepEqual(
    delaysAt(strategy, [0, 1, 2], () => 1),
    [110, 220, 400],
  );
});

test('the default is no restart, or exponential delay with checkpoints', (t) => {
  t.deepEqual(new ExecutionConfig().getRestartStrategy(), { type: 'none' });
  t.deepEqual(new ExecutionConfig({ 'execution.checkpointing.interval': '1 s' }).getRestartStrategy(), {
    type: 'exponential-delay',
    initialBackoff: 1000,
    maxBackoff: 60_000,
    backoffMultiplier: 1.5,
    resetBackoffThreshold: 3_600_000,
    jitterFactor: 0.1,
    attemptsBeforeResetBackoff: 2147483647,
  });
});

test('a strategy beats execution retries, which beat the keys', (t) => {
  const config = new ExecutionConfig({
    'restart-strategy': 'FixedDelay',
    'restart-strategy.fixed-delay.attempts': 7,
  });
  const configured = { type: 'fixed-delay', attempts: 7, delay: 1000 };
  t.deepEqual(config.getRestartStrategy(), configured);
  t.deepEqual(config.setNumberOfExecutionRetries(0).getRestartStrategy(), { type: 'none' });
  t.deepEqual(config.setNumberOfExecutionRetries(-1).getRestartStrategy(), configured);
  t.deepEqual(config.setNumberOfExecutionRetries(3).getRestartStrategy(), {
    type: 'fixed-delay',
    attempts: 3,
    delay: 10_000,
  });
  t.is(
    config.setRestartStrategy(RestartStrategies.failureRateRestart()).getRestartStrategy().type,
    'failure-rate',
  );
});

test('bad strategies are refused', (t) => {
  t.throws(() => new ExecutionConfig({ 'restart-strategy.type': 'often' }), {
    message:
      'restart-strategy.type: expected one of none, fixed-delay, failure-rate, exponential-delay, got "often"',
  });
  t.throws(() => RestartStrategies.fixedDelayRestart(-1), {
    message: /^restart-strategy.fixed-delay.attempts: expected/,
  });
  t.throws(() => RestartStrategies.exponentialDelayRestart('2 s', '1 s'), {
    message: /max-backoff: expected at least the initial backoff of 2000 ms, got 1000 ms$/,
  });
});
