import { PathError } from '../../../serializers/core/index.js';
import { ConfigurationError } from '../../config/index.js';
import { ClosureError } from '../../closures/index.js';

/**
 * The job is built wrongly, or cannot continue. A restart would not help, so the job is not restarted.
 *
 * @example
 * ```ts
 * await env.execute().catch((error: unknown) => {
 *   if (error instanceof JobError) console.error(`Correct the job: ${error.message}`);
 * });
 * ```
 * @see docs/streams.md#failure-and-cancellation
 */
export class JobError extends Error {
  /** The class's name. */
  override readonly name: string = 'JobError';
}

/**
 * A checkpoint or savepoint that cannot be written, read, or used for this job.
 *
 * @example
 * ```ts
 * await env.execute().catch((error: unknown) => {
 *   if (error instanceof CheckpointError) console.error(`The stored state cannot be used: ${error.message}`);
 * });
 * ```
 * @see docs/state.md#checkpoints
 */
export class CheckpointError extends JobError {
  /** The class's name. */
  override readonly name: string = 'CheckpointError';
}

/**
 * The result of a job that was cancelled. If an `AbortSignal` did it, `cause` is the signal's reason.
 *
 * @example
 * ```ts
 * await env.execute({ signal: AbortSignal.timeout(60_000) }).catch((error: unknown) => {
 *   if (!(error instanceof JobCancelledError)) throw error;
 * });
 * ```
 * @see docs/streams.md#failure-and-cancellation
 */
export class JobCancelledError extends JobError {
  /** The class's name. */
  override readonly name: string = 'JobCancelledError';
}

/** Whether a restart could get past the error. Any error can say no, with the property `recoverable = false`. */
export function isRecoverable(error: unknown): boolean {
  if ([JobError, PathError, ClosureError, ConfigurationError].some((type) => error instanceof type))
    return false;
  return (error as { recoverable?: unknown } | null | undefined)?.recoverable !== false;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Where in a job an error arose. */
export interface Culprit {
  readonly operator: string;
  /** The record that the operator was handling, as a line of text. */
  readonly record?: string;
  /** Where a source read that record, such as a partition and an offset. */
  readonly origin?: string;
}

/** The culprit as lines in the manner of a stack trace. */
export function culpritAsText({ operator, record, origin }: Partial<Culprit>): string {
  const lines = [
    operator && `in the operator "${operator}"`,
    record && `on the record ${record}`,
    origin && `read from ${origin}`,
  ];
  return lines.map((line) => (line ? `\n    ${line}` : '')).join('');
}

/** The message stays the user's own. The culprit goes into the stack, and the operator also into a property. */
export function nameCulprit(error: Error, culprit: Culprit): void {
  Reflect.set(error, 'stack', error.stack + culpritAsText(culprit));
  if (!('operator' in error)) Reflect.set(error, 'operator', culprit.operator);
}
