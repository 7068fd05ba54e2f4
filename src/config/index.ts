export { Configuration, type ConfigurationSource } from './configuration.js';
export { ConfigurationError } from './configuration-error.js';
export type { Duration } from './duration.js';
export { ExecutionConfig } from './execution-config.js';
export { GlobalJobParameters } from './global-job-parameters.js';
export { ClosureCleanerLevel, ExecutionMode } from './modes.js';
export { ParameterTool } from './parameter-tool.js';
export {
  RestartStrategies,
  type ExponentialDelayRestart,
  type FailureRateRestart,
  type FixedDelayRestart,
  type NoRestart,
  type RestartStrategy,
} from './restart-strategies.js';
export type { SerializerSource } from './serializer-settings.js';
