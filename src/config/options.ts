import { DURATION } from './duration.js';
import { ClosureCleanerLevel, ExecutionMode } from './modes.js';
import {
  BOOLEAN,
  DOUBLE,
  INT,
  integer,
  MAX_INT,
  NON_EMPTY_TEXT,
  oneOf,
  readValue,
  restrict,
  TEXT,
  type ValueType,
} from './value-types.js';

interface Option<T, Default> {
  readonly type: ValueType<T>;
  readonly defaultValue: Default;
}

function option<T>(type: ValueType<T>, defaultValue: NoInfer<T>): Option<T, T> {
  return { type, defaultValue };
}

function optional<T>(type: ValueType<T>): Option<T, undefined> {
  return { type, defaultValue: undefined };
}

const MAX_KEY_GROUPS = 32768;
const PARALLELISM = restrict(
  INT,
  `an integer from 1 to ${MAX_KEY_GROUPS}, or -1 for the default`,
  (count) => count === -1 || (count >= 1 && count <= MAX_KEY_GROUPS),
);
const POSITIVE_DURATION = restrict(
  DURATION,
  "a duration of at least 1 ms, as milliseconds or as a whole number with the unit ms, s, min, h or d, such as '10 s'",
  (millis) => millis >= 1,
);
const MULTIPLIER = restrict(DOUBLE, 'a number of at least 1', (factor) => factor >= 1 && factor < Infinity);
const FRACTION = restrict(DOUBLE, 'a number from 0 to 1', (fraction) => fraction >= 0 && fraction <= 1);
const RESTART_TYPE = oneOf(['none', 'fixed-delay', 'failure-rate', 'exponential-delay'], {
  off: 'none',
  disable: 'none',
});
const RUNTIME_MODE = oneOf(Object.values(ExecutionMode), { STREAMING: 'PIPELINED' });

const LISTEN_ADDRESS = restrict(
  NON_EMPTY_TEXT,
  "a host and a port, such as '0.0.0.0:9249'",
  (address) => /^([\w.-]+|\[[\da-f:.]+\]):\d+$/i.test(address) && URL.canParse(`http://${address}`),
);

/** Every key that drey acts on. Durations are in milliseconds. docs/configuration.md has a row for each. */
export const OPTIONS = {
  'parallelism.default': option(PARALLELISM, 1),
  'pipeline.max-parallelism': option(integer(1, MAX_KEY_GROUPS), -1),
  'pipeline.name': optional(NON_EMPTY_TEXT),
  'pipeline.closure-cleaner-level': option(oneOf(Object.values(ClosureCleanerLevel)), 'RECURSIVE'),
  'pipeline.object-reuse': option(BOOLEAN, false),
  'execution.runtime-mode': option(RUNTIME_MODE, 'PIPELINED'),
  'task.cancellation.interval': option(DURATION, 30_000),
  'task.cancellation.timeout': option(DURATION, 180_000),

  'pipeline.force-kryo': option(BOOLEAN, false),
  'pipeline.force-avro': option(BOOLEAN, false),
  'pipeline.generic-types': option(BOOLEAN, true),
  'pipeline.auto-type-registration': option(BOOLEAN, true),

  'restart-strategy.type': optional(RESTART_TYPE),
  'restart-strategy.fixed-delay.attempts': option(integer(0), 1),
  'restart-strategy.fixed-delay.delay': option(DURATION, 1000),
  'restart-strategy.failure-rate.max-failures-per-interval': option(integer(1), 1),
  'restart-strategy.failure-rate.failure-rate-interval': option(POSITIVE_DURATION, 60_000),
  'restart-strategy.failure-rate.delay': option(DURATION, 1000),
  'restart-strategy.exponential-delay.initial-backoff': option(POSITIVE_DURATION, 1000),
  'restart-strategy.exponential-delay.max-backoff': option(POSITIVE_DURATION, 60_000),
  'restart-strategy.exponential-delay.backoff-multiplier': option(MULTIPLIER, 1.5),
  'restart-strategy.exponential-delay.reset-backoff-threshold': option(POSITIVE_DURATION, 3_600_000),
  'restart-strategy.exponential-delay.jitter-factor': option(FRACTION, 0.1),
  'restart-strategy.exponential-delay.attempts-before-reset-backoff': option(integer(1), MAX_INT),

  'execution.checkpointing.interval': optional(POSITIVE_DURATION),
  'execution.checkpointing.dir': optional(NON_EMPTY_TEXT),
  'execution.checkpointing.savepoint-dir': optional(NON_EMPTY_TEXT),
  'execution.state-recovery.path': optional(NON_EMPTY_TEXT),
  'execution.state-recovery.ignore-unclaimed-state': option(BOOLEAN, false),
  'drey.resume.allowed-changes': option(TEXT, ''),

  'execution.target': option(oneOf(['local', 'inline', 'remote']), 'local'),
  'rest.address': option(NON_EMPTY_TEXT, 'localhost'),
  'rest.port': option(integer(0, 65535), 8081),
  'rest.path': option(TEXT, ''),
  'rest.retry.max-attempts': option(integer(0), 20),
  'rest.retry.delay': option(DURATION, 3000),
  'security.ssl.rest.enabled': option(BOOLEAN, false),
  'drey.cluster.node-path': option(NON_EMPTY_TEXT, 'node'),

  'drey.web.enabled': option(BOOLEAN, false),
  'drey.web.port': option(integer(0, 65535), 0),
  'drey.metrics.address': optional(LISTEN_ADDRESS),
};

export type OptionKey = keyof typeof OPTIONS;

/** What an option holds once it is set. */
export type SetValue<Key extends OptionKey> = NonNullable<ReturnType<(typeof OPTIONS)[Key]['type']['parse']>>;

export type OptionValue<Key extends OptionKey> = SetValue<Key> | (typeof OPTIONS)[Key]['defaultValue'];

/** Checks a value for `key`. An error starts with `name`. */
export function readOption<Key extends OptionKey>(
  key: Key,
  value: unknown,
  name: string = key,
): SetValue<Key> {
  return readValue<unknown>(name, OPTIONS[key].type, value) as SetValue<Key>;
}
