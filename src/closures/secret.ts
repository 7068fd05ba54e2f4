import { REBUILD, type RebuildRecipe } from '../../serializers/core/index.js';

/**
 * A credential that a job carries. See {@link secret}.
 *
 * @example
 * ```ts
 * const password = secret(process.env.DATABASE_PASSWORD);
 * const url = (): string => `postgres://app:${password.value}@database/shop`;
 * ```
 * @see docs/closures.md#resuming
 */
export class Secret<T = string> {
  readonly #value: T;

  private constructor(value: T) {
    this.#value = value;
  }

  /** @internal */
  static conceal<T>(value: T): Secret<T> {
    return new Secret(value);
  }

  /** The credential itself. */
  get value(): T {
    return this.#value;
  }

  /** @internal */
  [REBUILD](): RebuildRecipe {
    return { target: Secret, method: 'conceal', parameters: [this.#value] };
  }
}

/**
 * Wraps a credential. It reaches the workers, but is not part of what identifies the job. No checkpoint holds a
 * trace of it, and a job resumes after it has changed. Printing the wrapper does not show it.
 *
 * @example
 * ```ts
 * const token = secret(process.env.API_TOKEN);
 * const headers = (): object => ({ authorization: `Bearer ${token.value}` });
 * ```
 * @see docs/closures.md#resuming
 */
export function secret<T>(value: T): Secret<T> {
  return Secret.conceal(value);
}
