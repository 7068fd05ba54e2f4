import { REBUILD, type RebuildRecipe } from '../../serializers/core/index.js';
import { thisWorker } from './this-worker.js';

/**
 * A value that each worker makes for itself, on first use. See {@link perWorker}.
 *
 * @example
 * ```ts
 * const cache = perWorker(() => new Map<string, number>());
 * env.fromElements('a', 'b').map((word) => cache.value.set(word, word.length).size);
 * ```
 * @see docs/closures.md#one-for-each-worker
 */
export class PerWorker<T> {
  readonly #create: () => T;
  #made: { value: T; generation: number } | undefined;

  private constructor(create: () => T) {
    this.#create = create;
  }

  /** @internal */
  static of<T>(create: () => T): PerWorker<T> {
    return new PerWorker(create);
  }

  /** This worker's own value. Changes to it stay on this worker, and are not part of a checkpoint. */
  get value(): T {
    const { generation } = thisWorker;
    if (this.#made?.generation !== generation) this.#made = { value: this.#create(), generation };
    return this.#made.value;
  }

  /** @internal */
  [REBUILD](): RebuildRecipe {
    return { target: PerWorker, method: 'of', parameters: [this.#create] };
  }
}

/**
 * Wraps state that belongs to one worker, such as a cache or a client. Only `create` is sent to the workers, so the
 * value itself need not be sendable, and functions may change it freely.
 *
 * @example
 * ```ts
 * const seen = perWorker(() => new Set<string>());
 * const isNew = (id: string): boolean => !seen.value.has(id) && Boolean(seen.value.add(id));
 * ```
 * @see docs/closures.md#one-for-each-worker
 */
export function perWorker<T>(create: () => T): PerWorker<T> {
  if (typeof create !== 'function') {
    throw new TypeError(
      `perWorker: expected a function, got ${typeof create}. Write perWorker(() => new Map()), for example.`,
    );
  }
  return PerWorker.of(create);
}
