// Plain data as the source text of an expression.
import { bytesToText, isPlainObject } from '../../../serializers/core/index.js';

/** Gives the expression for a value that is nested in another. */
export type ExpressionOf = (value: unknown) => string;

export const PURE = '/* @__PURE__ */';

export function primitiveLiteral(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  return Object.is(value, -0) ? '-0' : String(value);
}

export function propertyKey(name: string): string {
  if (name === '__proto__') return '["__proto__"]';
  return isIdentifier(name) ? name : JSON.stringify(name);
}

export function memberAccess(name: string): string {
  return isIdentifier(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
}

function isIdentifier(name: string): boolean {
  return /^[a-z_$][\w$]*$/i.test(name);
}

export function objectLiteral(value: object, expressionOf: ExpressionOf): string {
  const properties = Object.entries(value).map(([key, item]) => `${propertyKey(key)}: ${expressionOf(item)}`);
  return `{ ${properties.join(', ')} }`;
}

/** Undefined for an object that is not plain data. */
export function dataLiteral(value: object, expressionOf: ExpressionOf, runtime: string): string | undefined {
  const list = (items: Iterable<unknown>): string => `[${Array.from(items, expressionOf).join(', ')}]`;
  if (isPlainObject(value)) return hasGetter(value) ? undefined : objectLiteral(value, expressionOf);
  switch (Object.getPrototypeOf(value)?.constructor) {
    case Array:
      // Holes and added properties have no literal.
      return Object.keys(value).length === (value as unknown[]).length ? list(value as unknown[]) : undefined;
    case Set:
      return `${PURE} new Set(${list(value as Set<unknown>)})`;
    case Map:
      return `${PURE} new Map([${Array.from(value as Map<unknown, unknown>, list).join(', ')}])`;
    case Date:
      return `${PURE} new Date(${(value as Date).getTime()})`;
    case RegExp:
      return String(value);
    case Uint8Array:
      return bytesLiteral(value as Uint8Array, runtime);
    case Buffer:
      return `${PURE} ${runtime}.asBuffer(${bytesLiteral(value as Buffer, runtime)})`;
  }
  const { name } = value.constructor ?? {};
  const isTypedArray = ArrayBuffer.isView(value) && 'length' in value && Reflect.get(globalThis, name);
  return isTypedArray ? `${PURE} new ${name}(${list(value as Float64Array)})` : undefined;
}

function hasGetter(object: object): boolean {
  return Object.values(Object.getOwnPropertyDescriptors(object)).some((property) => 'get' in property);
}

/** Text in the bytes stays text, so that it compresses. The file is ASCII, whatever a server calls its encoding. */
function bytesLiteral(bytes: Uint8Array, runtime: string): string {
  const text = JSON.stringify(bytesToText(bytes, 'latin1')).replace(
    /[\x7f-\xff]/g,
    (character) => `\\x${character.charCodeAt(0).toString(16)}`,
  );
  return `${PURE} ${runtime}.textToBytes(${text}, "latin1")`;
}
