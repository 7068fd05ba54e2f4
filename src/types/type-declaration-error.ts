import { describeValue } from '../../serializers/core/index.js';

/**
 * Thrown when a type is declared wrongly. It lists every mistake, each with its path and remedy.
 *
 * @example
 * ```ts
 * try {
 *   Types.ENUM([]);
 * } catch (error) {
 *   if (error instanceof TypeDeclarationError) console.error(error.mistakes);
 * }
 * ```
 * @see docs/types.md
 */
export class TypeDeclarationError extends TypeError {
  /** The class's name, which survives a trip between threads. */
  override name = 'TypeDeclarationError';

  /** @internal */
  constructor(
    /** One sentence or two for each mistake. */
    readonly mistakes: readonly string[],
  ) {
    super(
      mistakes.length === 1
        ? mistakes[0]
        : `${mistakes.length} mistakes:\n${mistakes.map((mistake) => `- ${mistake}`).join('\n')}`,
    );
  }
}

export function mistake(path: string, expected: string, received: unknown, remedy: string): string {
  return `${path}: expected ${expected}, got ${describeValue(received)}. ${remedy}`;
}

export function refuseMistakes(mistakes: readonly string[]): void {
  if (mistakes.length > 0) throw new TypeDeclarationError(mistakes);
}
