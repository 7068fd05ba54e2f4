import { inspect } from 'node:util';

/** One line of JSON, which spells out the values that JSON lacks. */
export function jsonLine(value: unknown): string {
  return `${JSON.stringify(toJsonValue(value, new Set()))}\n`;
}

function toJsonValue(value: unknown, owners: Set<unknown>): unknown {
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)))
    return String(value);
  if (typeof value !== 'object' || value === null) return value ?? null;
  if (owners.has(value)) return '[Circular]';
  owners.add(value);
  const result = objectToJsonValue(value, (part) => toJsonValue(part, owners));
  owners.delete(value);
  return result;
}

function objectToJsonValue(value: object, spell: (part: unknown) => unknown): unknown {
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString('base64');
  if (value instanceof DataView)
    return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString('base64');
  if (value instanceof RegExp || value instanceof Error || value instanceof URLSearchParams)
    return String(value);
  if ('toJSON' in value && typeof value.toJSON === 'function') return value.toJSON();
  const isRecord = value instanceof Map && [...value.keys()].every((key) => typeof key === 'string');
  if (!isRecord && Symbol.iterator in value) return Array.from(value as Iterable<unknown>, spell);
  const fields: [string, unknown][] = isRecord ? [...value] : Object.entries(value);
  // Such as a boxed number, whose content is no field.
  if (fields.length === 0 && !isRecord && Object.prototype.toString.call(value) !== '[object Object]')
    return inspect(value);
  return Object.fromEntries(fields.map(([name, part]) => [name, spell(part)]));
}
