import { isInstance, localPrototypeOf } from './platform/realm.js';

/** What is wrong, and what to do about it. */
export interface Problem {
  /** What belongs here, as a noun phrase. */
  readonly expected: string;
  /** What came instead, as a noun phrase. */
  readonly received: string;
  /** A whole sentence. */
  readonly remedy: string;
}

/** A `Problem` without the value that was received, which is added when the problem occurs. */
export type Expectation = Omit<Problem, 'received'>;

const LONGEST_PATH_SHOWN = 200;

/**
 * An error at a place inside a value. It is the parent of {@link SerializationError} and {@link DeserializationError}.
 * @example
 * ```ts
 * try {
 *   Types.LIST(Types.INT).createCodec().encode([1, 0.5]);
 * } catch (error) {
 *   if (error instanceof PathError) console.log(error.path, error.problem.expected);
 * }
 * ```
 * @see docs/codecs.md
 */
export abstract class PathError extends Error {
  /** @internal */
  constructor(
    /** What was expected, what came, and the remedy. */
    readonly problem: Problem,
    private root = 'value',
    private steps = '',
    options?: ErrorOptions,
  ) {
    super(sentence(problem, root + steps), options);
  }

  /** Where in the value, such as `Order.items[2].price`. */
  get path(): string {
    return this.root + this.steps;
  }

  /**
   * Makes the path start at an enclosing value. `steps` lead from that value to this error's root.
   * @internal
   */
  within(root: string, steps: string): this {
    const before = this.message;
    this.root = root;
    this.steps = steps + this.steps;
    const stack = this.stack;
    this.message = sentence(this.problem, this.path);
    this.stack = stack?.replace(before, () => this.message);
    return this;
  }

  /**
   * The same problem at the same place, as the other class of error.
   * @internal
   */
  as<Kind>(Kind: new (problem: Problem, root: string, steps: string) => Kind): Kind {
    return new Kind(this.problem, this.root, this.steps);
  }
}

/**
 * Thrown for a value that its serializer cannot carry exactly.
 * @example
 * ```ts
 * try {
 *   Types.INT.createCodec().encode(0.5);
 * } catch (error) {
 *   if (error instanceof SerializationError) console.log(error.problem.remedy);
 * }
 * ```
 * @see docs/types.md
 */
export class SerializationError extends PathError {
  /** The class's name, which survives a trip between threads. */
  override name = 'SerializationError';
}

/**
 * Thrown for bytes that are cut short, corrupt, followed by others, or written for another type.
 * @example
 * ```ts
 * try {
 *   Types.INT.createCodec().decode(Types.STRING.createCodec().encode('Ann'));
 * } catch (error) {
 *   if (error instanceof DeserializationError) console.log('unreadable version:', error.fingerprint);
 * }
 * ```
 * @see docs/codecs.md
 */
export class DeserializationError extends PathError {
  /** The class's name, which survives a trip between threads. */
  override name = 'DeserializationError';
  /** From a codec that cannot read a version: the fingerprint in the bytes. */
  declare readonly fingerprint?: string;
  /** From `decodeStream`: how many bytes of the stream come before the batch that it could not read. */
  declare readonly offset?: number;
  /** From `decodeStream`: true if the stream ends inside that batch, as it does when its writer was killed. */
  declare readonly isTornEnd?: boolean;
}

/** Code could not be generated. Neither the value nor the bytes are at fault, so it gets no path. */
export class CodeGenerationError extends Error {}

function sentence({ expected, received, remedy }: Problem, path: string): string {
  const half = LONGEST_PATH_SHOWN / 2;
  const shown = path.length > LONGEST_PATH_SHOWN ? `${path.slice(0, half)}…${path.slice(-half)}` : path;
  return `${shown}: expected ${expected}, got ${received}. ${remedy}`;
}

/** A short noun phrase for any value. It shows no object's contents, which may be large or secret. */
export function describeValue(value: unknown): string {
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return describePrimitive(value).slice(0, 80);
  const prototype = localPrototypeOf(value) as { constructor?: { name: string } } | null;
  if (prototype === null) return 'an object without a prototype';
  if (prototype === Object.prototype) return 'a plain object';
  if (prototype === Array.prototype) return `an array of length ${(value as unknown[]).length}`;
  if (isInstance(value, Date) && Number.isNaN(value.getTime())) return 'an invalid Date';
  const instance = `an instance of ${prototype.constructor?.name || 'an anonymous class'}`;
  return hasAddedKey(value)
    ? `${instance} with the added property ${describeValue(addedKeyOf(value))}`
    : instance;
}

const LONGEST_TEXT_SHOWN = 40;

function describePrimitive(value: unknown): string {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'string') return Object.is(value, -0) ? '-0' : String(value);
  const shown = value.slice(0, LONGEST_TEXT_SHOWN);
  const escaped = JSON.stringify(shown);
  const quoted = shown.includes("'") ? escaped : `'${escaped.slice(1, -1).replaceAll('\\"', '"')}'`;
  const rest = value.length - shown.length;
  return rest === 0 ? quoted : `${quoted}... ${rest} more character${rest === 1 ? '' : 's'}`;
}

/** Whether it is a Date, a Set or a Map with a property besides its contents. */
export function hasAddedKey(value: unknown): boolean {
  return (
    (isInstance(value, Date) || isInstance(value, Set) || isInstance(value, Map)) &&
    addedKeyOf(value) !== undefined
  );
}

/** The first own key, if there is one. Unlike `Object.keys`, it allocates nothing. */
export function addedKeyOf(builtin: object): string | undefined {
  for (const key in builtin) if (Object.hasOwn(builtin, key)) return key;
  return undefined;
}

/** A field's step in a path. */
export function fieldStep(name: string): string {
  return /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
}

const ABSENT_REMEDY = 'Set it, or describe it with Types.NULLABLE for null and Types.OPTIONAL for undefined.';

export function invalidValue(
  expectation: Expectation,
  value: unknown,
  root?: string,
  steps?: string,
): SerializationError {
  const received = describeValue(value);
  const remedy = value === null || value === undefined ? ABSENT_REMEDY : expectation.remedy;
  return new SerializationError({ expected: expectation.expected, received, remedy }, root, steps);
}

export const BAD_BYTES_REMEDY = 'The bytes are damaged, or were written with another type or config.';

export function badBytes(
  expected: string,
  received: string,
  root?: string,
  steps?: string,
): DeserializationError {
  return new DeserializationError({ expected, received, remedy: BAD_BYTES_REMEDY }, root, steps);
}

/** Adds the path to an error that a nested serializer threw while writing or copying. */
export function writeFailure(error: unknown, root: string, steps = ''): PathError {
  if (error instanceof CodeGenerationError) throw error;
  if (error instanceof PathError) return error.within(root, steps);
  const problem = {
    expected: 'a value that its serializer accepts',
    received: describeThrown(error),
    remedy: "See this error's cause.",
  };
  return new SerializationError(problem, root, steps, { cause: error });
}

/**
 * Adds the path to an error that a nested serializer threw while reading. Bad bytes always give a
 * `DeserializationError`, whichever serializer read them.
 */
export function readFailure(error: unknown, root: string, steps = ''): DeserializationError {
  if (error instanceof CodeGenerationError) throw error;
  if (error instanceof DeserializationError) return error.within(root, steps);
  const problem = {
    expected: 'bytes that its serializer accepts',
    received: describeThrown(error),
    remedy: BAD_BYTES_REMEDY,
  };
  return new DeserializationError(problem, root, steps, { cause: error });
}

function describeThrown(error: unknown): string {
  return isInstance(error, Error) ? `${error.name} (${error.message})` : describeValue(error);
}
