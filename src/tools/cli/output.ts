import { exit } from './exit.js';

export interface OutputOptions {
  readonly json?: boolean;
}

/** A command's result, in both its forms. */
export interface Report {
  readonly data: unknown;
  readonly text: string;
  readonly exitCode?: number;
}

export function finishWith({ data, text, exitCode = 0 }: Report, { json }: OutputOptions): void {
  exit(exitCode, `${json ? JSON.stringify(data, losslessJsonReplacer, 2) : text}\n`);
}

/** Spells out the values that JSON lacks. */
function losslessJsonReplacer(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)))
    return String(value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (value instanceof Set || ArrayBuffer.isView(value)) return [...(value as Iterable<unknown>)];
  if (value instanceof Map && [...value.keys()].some((key) => typeof key === 'object')) return [...value];
  return value instanceof Map ? Object.fromEntries(value) : value;
}
