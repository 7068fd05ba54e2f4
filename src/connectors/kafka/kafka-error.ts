/**
 * A fault in reading from Kafka or in writing to it.
 *
 * @example
 * ```ts
 * await env.execute().catch((error) => {
 *   if (error instanceof KafkaError) console.error(error.code);
 * });
 * ```
 * @see docs/kafka.md#connections
 */
export class KafkaError extends Error {
  /** The class's name. */
  override readonly name = 'KafkaError';

  /** @internal */
  constructor(
    message: string,
    /** Whether a restart of the job could help. */
    readonly recoverable: boolean,
    /** Kafka's name for the fault, such as `OFFSET_OUT_OF_RANGE`, if a broker reported it. */
    readonly code?: string,
  ) {
    super(message);
  }
}
