export { ConfigurationError } from './configuration-error.js';
export { Configuration, type ConfigurationSource } from './configuration.js';
export { DURATION, type Duration, toMillis } from './duration.js';
export { ExecutionConfig } from './execution-config.js';
export {
  flatParameters,
  GlobalJobParameters,
  parametersAsText,
  shownParameters,
} from './global-job-parameters.js';
export { isFlinkKey } from './keys.js';
export { ClosureCleanerLevel, ExecutionMode } from './modes.js';
export { type OptionKey, OPTIONS, readOption } from './options.js';
export { ParameterTool } from './parameter-tool.js';
export { createRestartBackoff } from './restart-backoff.js';
export {
  type ExponentialDelayRestart,
  type FailureRateRestart,
  type FixedDelayRestart,
  type NoRestart,
  RestartStrategies,
  type RestartStrategy,
  strategyOptions,
} from './restart-strategies.js';
export { masked, maskedEntries, secretsAmong } from './secrets.js';
export type { RegisteredDescription, SerializerSettings, SerializerSource } from './serializer-settings.js';
export { readSettings } from './settings.js';
export {
  BOOLEAN,
  integer,
  NON_EMPTY_TEXT,
  oneOf,
  readValue,
  restrict,
  TEXT,
  unexpectedValue,
  type ValueType,
} from './value-types.js';
export { parseTextFile } from './text-file.js';
