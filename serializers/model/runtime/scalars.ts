// The functions of scalars that a codec's generated code calls. `Scalar.adopt` says what the `adoptAs` ones do.
import { hostView, isInstance, isPlainBytes, NodeBuffer } from '../../core/index.js';
import { BigDecimal } from '../values/big-decimal.js';
import { Instant } from '../values/time.js';

export const UUID_PATTERN = /^[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}$/i;

export function parseUuid(text: string): string | undefined {
  return UUID_PATTERN.test(text) ? text : undefined;
}

export function itself<T>(value: T): T {
  return value;
}

export function isBuffer(value: unknown): value is Uint8Array {
  return isPlainBytes(value) && (NodeBuffer === undefined || value.constructor === NodeBuffer);
}

export function asBuffer(bytes: Uint8Array): Uint8Array {
  return hostView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function adoptAsBytes(value: unknown): unknown {
  return isBuffer(value) ? new Uint8Array(value) : value;
}

export function adoptAsBuffer(value: unknown): unknown {
  return isPlainBytes(value) ? asBuffer(value) : value;
}

export function adoptAsBigInt(value: unknown): unknown {
  return Number.isSafeInteger(value) ? BigInt(value as number) : value;
}

export function adoptAsBigDecimal(value: unknown): unknown {
  const integer = adoptAsBigInt(value);
  return typeof integer === 'bigint' ? new BigDecimal(integer) : value;
}

export function adoptAsInstant(value: unknown): unknown {
  return isInstance(value, Date) ? Instant.fromDate(value) : value;
}
