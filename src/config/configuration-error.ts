/** An option, parameter or configuration file that cannot be used. The message names it and what is allowed. */
export class ConfigurationError extends Error {
  /** The name of this class. */
  override readonly name = 'ConfigurationError';
  /** A restart would meet it again. @internal */
  readonly recoverable = false;
}
