/**
 * Thrown if a value that a job's functions use cannot be sent to the workers, or if a worker's change to it would be
 * lost.
 *
 * @example
 * ```ts
 * await env.execute().catch((error: unknown) => {
 *   if (error instanceof ClosureError) console.error(`Workers cannot use ${error.path}`);
 * });
 * ```
 * @see docs/closures.md
 */
export class ClosureError extends Error {
  /** The class's name, which survives a trip between threads. */
  override readonly name: string = 'ClosureError';

  /** The path from the operator to the value, such as `filter → this.client → socket`. */
  readonly path: string;

  /** @internal */
  constructor(path: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.path = path;
  }
}

export function lostWriteError(path: string, how: 'assigns to' | 'changed'): ClosureError {
  return new ClosureError(
    path,
    `A function ${how} the captured value ${path}, but each worker has its own copy, so the caller would never see the write. ` +
      'Return results with executeAndCollect(), keep running values in keyed state, ' +
      'or wrap per-worker state such as a cache in perWorker(() => ...).' +
      (path.includes(' → this.')
        ? " If that is the function's own working state, make it in the class, not in a parameter."
        : ''),
  );
}
