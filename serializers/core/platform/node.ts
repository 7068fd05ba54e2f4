// The host under Node, Bun and Deno. web.ts has the same exports.
import { Buffer, constants, isUtf8 } from 'node:buffer';
import { lazyLibrary } from '../load-library.js';

export { isUtf8 };
export { readShortAscii, readShortUtf16 } from './short-strings.js';

export type TextEncoding = 'utf8' | 'latin1' | 'hex' | 'base64';

/** Writes at most `length` bytes, and returns their count. */
export type TextWrite = (this: Uint8Array, text: string, offset: number, length: number) => number;
export type TextSlice = (this: Uint8Array, start: number, end: number) => string;

// Buffer's methods without their argument handling, which costs more than a short string does. They take any Uint8Array.
const rawMethods = Buffer.prototype as Record<string, unknown>;
export const utf8Write = rawMethods.utf8Write as TextWrite;
export const latin1Write = rawMethods.latin1Write as TextWrite;
export const ucs2Write = rawMethods.ucs2Write as TextWrite;
export const base64Write = rawMethods.base64Write as TextWrite;
export const utf8Slice = rawMethods.utf8Slice as TextSlice;
export const latin1Slice = rawMethods.latin1Slice as TextSlice;
export const ucs2Slice = rawMethods.ucs2Slice as TextSlice;
export const base64Slice = rawMethods.base64Slice as TextSlice;

/** Up to this length, a loop writes a string faster than `latin1Write` does. Node 22 halved the cost of that call. */
export const LONGEST_LOOPED_WRITE: number = parseInt(process.versions.node) < 22 ? 40 : 24;

export const MAX_STRING_LENGTH: number = constants.MAX_STRING_LENGTH;

/** Undefined where the host has no Buffer. */
export const NodeBuffer: BufferConstructor | undefined = Buffer;

/** A plain Uint8Array with a buffer of its own. The caller has checked that hex and base64 are well formed. */
export function textToBytes(text: string, encoding: TextEncoding = 'utf8'): Uint8Array<ArrayBuffer> {
  return new Uint8Array(Buffer.from(text, encoding));
}

/** Bytes that are not UTF-8 become U+FFFD, and a byte order mark stays. */
export function bytesToText(bytes: Uint8Array, encoding: TextEncoding = 'utf8'): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(encoding);
}

// What Buffer.from ends up calling, at half the cost.
const BufferView = Reflect.get(Buffer, Symbol.species) as Uint8ArrayConstructor;

/** A view of the host's usual class: a Buffer here, and a Uint8Array elsewhere. */
export function hostView(buffer: ArrayBufferLike, offset: number, length: number): Uint8Array {
  return new BufferView(buffer, offset, length);
}

/** Memory that the caller overwrites whole, so that it need not be zeroed. */
export function allocateUnzeroed(size: number): ArrayBuffer {
  return Buffer.allocUnsafeSlow(size).buffer;
}

/**
 * Prevents a buffer that messages share from being transferred. If the host cannot do that, messages share no buffer.
 */
export const pinBuffer: ((buffer: ArrayBufferLike) => void) | undefined = (buffer) =>
  process.getBuiltinModule('node:worker_threads').markAsUntransferable(buffer);

/** The most that V8 sets aside for new objects. Its limit counts that room, but a value that stays alive cannot use it. */
const LARGEST_YOUNG_GENERATION = (parseInt(process.versions.node) < 23 ? 48 : 192) * 2 ** 20;

let knownHeapLimit: number | undefined;

/** The most bytes that this thread's lasting values may take. */
export function heapLimit(): number {
  knownHeapLimit ??= process.getBuiltinModule('node:v8').getHeapStatistics().heap_size_limit;
  // On a small machine the young generation is smaller too.
  return Math.max(knownHeapLimit - LARGEST_YOUNG_GENERATION, knownHeapLimit / 4);
}

export function crc32(bytes: Uint8Array): number {
  return process.getBuiltinModule('node:zlib').crc32(bytes);
}

export function deflateRaw(bytes: Uint8Array): Uint8Array {
  return process.getBuiltinModule('node:zlib').deflateRawSync(bytes);
}

/** Throws for bytes that are damaged, or expand beyond the limit. */
export function inflateRaw(bytes: Uint8Array, maxOutputLength: number): Uint8Array {
  return process
    .getBuiltinModule('node:zlib')
    .inflateRawSync(bytes, { maxOutputLength, chunkSize: 128 * 1024 });
}

const WITHOUT_ELEMENTS = {
  maxArrayLength: 0,
  depth: 0,
  customInspect: false,
  showHidden: false,
  colors: false,
};

/**
 * Whether a long array or typed array certainly has no property besides its elements. `Object.keys` would list every
 * index too. Only `inspect` finds the other properties in a time that does not depend on the length.
 */
export function surelyHasOnlyElements(array: ArrayLike<unknown>): boolean {
  const shown = process.getBuiltinModule('node:util').inspect(array, WITHOUT_ELEMENTS);
  return /\[\s+\.\.\. \d+ more items\s+\]$/.test(shown);
}

/** Whether reading `__proto__` may throw. */
export function isProtoDisabled(): boolean {
  return [...process.execArgv, process.env.NODE_OPTIONS].some((option) =>
    option?.includes('--disable-proto'),
  );
}

export function readFile(path: string | URL): Uint8Array {
  return process.getBuiltinModule('node:fs').readFileSync(path);
}

/** YAML comes from files, so a browser is spared its 100 KB. */
export const loadYaml = lazyLibrary<{ parse(text: string, options: object): unknown }>('yaml');

export function programArguments(): string[] {
  return process.argv.slice(2);
}

export function environmentVariables(): Readonly<Record<string, string | undefined>> {
  return process.env;
}
