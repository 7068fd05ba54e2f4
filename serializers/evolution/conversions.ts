// What the code of a migration calls while it reads. The reading code adds the path to each error.
import {
  type Coder,
  type DataInput,
  type DataOutput,
  describeValue,
  DeserializationError,
  fieldStep,
  isInstance,
  PathError,
  readFailure,
  type StoredRead,
  TypeSerializer,
} from '../core/index.js';
import { BigDecimal, Instant } from '../model/index.js';

/**
 * Replaces a custom or schema-based serializer while its stored bytes are read. `today` checks and copies the values.
 */
export class StoredReader extends TypeSerializer<unknown> {
  constructor(
    private readonly read: StoredRead,
    private readonly today?: Coder,
  ) {
    super();
  }

  serialize(value: unknown, output: DataOutput): void {
    this.today?.write(value, output);
  }

  deserialize(input: DataInput): unknown {
    return this.read(input);
  }

  override copy(value: unknown): unknown {
    return this.today ? this.today.copy(value, 0) : value;
  }
}

export function deserializerOf(serializer: Pick<TypeSerializer<unknown>, 'deserialize'>): StoredRead {
  return (input) => serializer.deserialize(input);
}

export function refusingReader(reason: string): StoredRead {
  return () => refuseValue(reason);
}

/** A reader whose errors say which version the value was of. */
export function withVersionInErrors(read: StoredRead, fingerprint: string): StoredRead {
  return (input) => {
    try {
      return read(input);
    } catch (error) {
      throw error instanceof DeserializationError ? Object.assign(error, { fingerprint }) : error;
    }
  };
}

export function readerOf(coder: Pick<Coder, 'read'>): StoredRead {
  return (input) => coder.read(input);
}

/**
 * The error for a stored value that cannot be migrated. The first sentence of `reason` says what changed, and the rest
 * gives the remedy.
 */
export function unreadable(reason: string, root?: string, steps?: string): DeserializationError {
  const split = reason.indexOf('. ');
  const problem = {
    expected: 'data that the type can read',
    received: `a mismatch: ${split < 0 ? reason : reason.slice(0, split)}`,
    remedy: split < 0 ? 'Read it with the type that wrote it.' : reason.slice(split + 2),
  };
  return new DeserializationError(problem, root, steps);
}

export function refuseValue(reason: string, root?: string, steps?: string): never {
  throw unreadable(reason, root, steps);
}

/** Each of the maps lists only the members that it concerns. */
export function convertMember(
  value: unknown,
  changed: ReadonlyMap<unknown, unknown>,
  refusals: ReadonlyMap<unknown, string>,
): unknown {
  return refusals.has(value) ? refuseValue(refusals.get(value)!) : (changed.get(value) ?? value);
}

export function memberOr(value: unknown, members: ReadonlySet<unknown>, otherwise: unknown): unknown {
  return members.has(value) ? value : otherwise;
}

export function replaceAbsent(value: unknown, stored: null | undefined): unknown {
  if (value !== stored) return value;
  return stored === null ? undefined : null;
}

export function requirePresent(value: unknown, absent: null | undefined, reason: string): unknown {
  return value === absent ? refuseValue(reason) : value;
}

export function requireEmpty(items: readonly unknown[], reason: string): unknown {
  return items.length > 0 ? refuseValue(reason) : items;
}

/** Undoes a widening where that loses nothing: a whole decimal or a bigint becomes a number, and an instant a Date. */
export function narrowIfLossless(value: unknown): unknown {
  if (value instanceof BigDecimal) return value.scale === 0 ? narrowIfLossless(value.unscaled) : value;
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  return value instanceof Instant && value.nanos % 1e6 === 0 ? value.toDate() : value;
}

export function recordAsMap(record: object): Map<string, unknown> {
  return new Map(Object.entries(record));
}

/** Generic keys may be anything. Such a map is left for today's checks to refuse. */
export function mapAsRecord(map: Map<unknown, unknown>): unknown {
  return [...map.keys()].every((key) => typeof key === 'string') ? Object.fromEntries(map) : map;
}

export function ownKeyAmong(holder: object, keys: readonly string[]): string | undefined {
  return keys.find((key) => Object.hasOwn(holder, key));
}

export function renamingReason(dropped: string, added: string): string {
  return `stored data has the field ${dropped} and lacks ${added}, which may be a renaming. If so, give ${added} the alias '${dropped}'. If not, declare removed: ['${dropped}'].`;
}

/** `lacking` is a field of today that the stored object did not have. */
export function refuseRenamedKeys(others: object, lacking: string, root: string): void {
  for (const key of Object.keys(others)) refuseValue(renamingReason(key, lacking), root, fieldStep(key));
}

export function refuseOtherKeys(others: object, reason: string, root: string): void {
  for (const key of Object.keys(others)) refuseValue(reason, root, fieldStep(key));
}

/** Runs the checks of writing on a value that was read. */
export function checked(value: unknown, coder: Pick<Coder, 'copy'>): unknown {
  try {
    return coder.copy(value, 0);
  } catch (error) {
    throw asReadError(error);
  }
}

export function convertValue(value: unknown, convert: (value: unknown) => unknown): unknown {
  try {
    return convert(value);
  } catch (error) {
    throw asReadError(error);
  }
}

export function convertField(
  value: unknown,
  convert: (value: unknown) => unknown,
  root: string,
  step: string,
): unknown {
  try {
    return convertValue(value, convert);
  } catch (error) {
    throw readFailure(error, root, step);
  }
}

function asReadError(error: unknown): unknown {
  return error instanceof PathError && !(error instanceof DeserializationError)
    ? error.as(DeserializationError)
    : error;
}

const CORRECT_MIGRATION = 'Correct the function that migratedFrom was given.';

/** Calls the user's function, and checks its result as a value of the type `name`. */
export function runMigration(
  earlier: unknown,
  migrate: (earlier: unknown) => unknown,
  coder: Pick<Coder, 'copy'>,
  name: string,
): unknown {
  let result: unknown;
  try {
    result = migrate(earlier);
  } catch (cause) {
    const received = isInstance(cause, Error) ? `${cause.name} (${cause.message})` : describeValue(cause);
    const problem = { expected: 'a value from migratedFrom', received, remedy: CORRECT_MIGRATION };
    throw new DeserializationError(problem, name, '', { cause });
  }
  try {
    return coder.copy(result, 0);
  } catch (error) {
    if (!(error instanceof PathError)) throw error;
    const steps = error.path.startsWith(name) ? error.path.slice(name.length) : '';
    throw new DeserializationError({ ...error.problem, remedy: CORRECT_MIGRATION }, name, steps);
  }
}
