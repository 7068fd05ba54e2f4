/**
 * An option, parameter or configuration file that cannot be used. The message names it and what is allowed.
 *
 * @example
 * ```ts
 * try {
 *   new ExecutionConfig({ 'parallelism.default': 'many' });
 * } catch (error) {
 *   if (error instanceof ConfigurationError) console.error(error.message);
 * }
 * ```
 * @see docs/configuration.md
 */
export class ConfigurationError extends Error {
  /** The name of this class. */
  override readonly name = 'ConfigurationError';
  /** Restarting the job would give the same error. @internal */
  readonly recoverable = false;
}
