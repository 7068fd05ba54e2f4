// The host in a browser, or wherever else Node's modules are missing. node.ts says what each export does.
import { deflateSync, Inflate } from 'fflate';
import { concatBytes, equalBytes } from './bytes.js';
import type { TextEncoding, TextSlice, TextWrite } from './node.js';
import { readShortLatin1 } from './short-strings.js';

const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { ignoreBOM: true });

const MOST_ARGUMENTS = 8192;

/** TextDecoder would not do: its Latin-1 is Windows-1252, and its UTF-16 replaces lone surrogates. */
function textOfUnits(units: Uint8Array | Uint16Array): string {
  let text = '';
  for (let done = 0; done < units.length; done += MOST_ARGUMENTS)
    text += Reflect.apply(
      String.fromCharCode,
      undefined,
      units.subarray(done, done + MOST_ARGUMENTS),
    ) as string;
  return text;
}

export const utf8Write: TextWrite = function (text, offset, length) {
  return encoder.encodeInto(text, this.subarray(offset, offset + length)).written;
};

export const latin1Write: TextWrite = function (text, offset, length) {
  const count = Math.min(text.length, length);
  for (let index = 0; index < count; index++) this[offset + index] = text.charCodeAt(index);
  return count;
};

export const ucs2Write: TextWrite = function (text, offset, length) {
  const count = Math.min(text.length, length >> 1);
  for (let index = 0; index < count; index++) {
    const unit = text.charCodeAt(index);
    this[offset + 2 * index] = unit;
    this[offset + 2 * index + 1] = unit >> 8;
  }
  return 2 * count;
};

export const base64Write: TextWrite = function (text, offset, length) {
  try {
    return latin1Write.call(this, unitsOfBase64(text), offset, length);
  } catch {
    // As in Node, text that is not base64 shows in the count.
    return 0;
  }
};

function unitsOfBase64(text: string): string {
  return atob(text.replaceAll('-', '+').replaceAll('_', '/'));
}

export const utf8Slice: TextSlice = function (start, end) {
  return decoder.decode(this.subarray(start, end));
};

export const latin1Slice: TextSlice = function (start, end) {
  return textOfUnits(this.subarray(start, end));
};

export const ucs2Slice: TextSlice = function (start, end) {
  // A copy, as the units may start at an odd offset.
  return textOfUnits(
    new Uint16Array(new Uint8Array(this.subarray(start, end)).buffer, 0, (end - start) >> 1),
  );
};

export const base64Slice: TextSlice = function (start, end) {
  return btoa(textOfUnits(this.subarray(start, end)));
};

// Node's unrolled forms of these two would add a tenth to a compiled codec's bundle.
export function readShortAscii(bytes: Uint8Array, start: number, length: number): string | undefined {
  for (let index = start; index < start + length; index++) if (bytes[index] >= 0x80) return undefined;
  return readShortLatin1(bytes, start, length);
}

export function readShortUtf16(view: DataView, start: number, length: number): string {
  let text = '';
  for (let index = 0; index < length; index++)
    text += String.fromCharCode(view.getUint16(start + 2 * index, true));
  return text;
}

export function isUtf8(bytes: Uint8Array): boolean {
  return equalBytes(encoder.encode(decoder.decode(bytes)), bytes);
}

export const LONGEST_LOOPED_WRITE: number = 40;

/** V8's, which is the lowest of the browsers'. */
export const MAX_STRING_LENGTH: number = 2 ** 29 - 24;

export const NodeBuffer: BufferConstructor | undefined = undefined;

export function textToBytes(text: string, encoding: TextEncoding = 'utf8'): Uint8Array<ArrayBuffer> {
  if (encoding === 'utf8') return encoder.encode(text);
  if (encoding === 'hex') return Uint8Array.from(text.match(/../g) ?? [], (pair) => parseInt(pair, 16));
  const units = encoding === 'base64' ? unitsOfBase64(text) : text;
  const bytes = new Uint8Array(units.length);
  latin1Write.call(bytes, units, 0, bytes.length);
  return bytes;
}

export function bytesToText(bytes: Uint8Array, encoding: TextEncoding = 'utf8'): string {
  if (encoding === 'utf8') return decoder.decode(bytes);
  if (encoding === 'hex') return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
  return encoding === 'base64' ? btoa(textOfUnits(bytes)) : textOfUnits(bytes);
}

export function hostView(buffer: ArrayBufferLike, offset: number, length: number): Uint8Array {
  return new Uint8Array(buffer, offset, length);
}

export function allocateUnzeroed(size: number): ArrayBuffer {
  return new ArrayBuffer(size);
}

export const pinBuffer: ((buffer: ArrayBufferLike) => void) | undefined = undefined;

/** A browser has no way to ask for the size of its heap. */
export function heapLimit(): number {
  return 2 ** 31;
}

const CRC_TABLE = /* @__PURE__ */ Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (0xedb88320 & -(crc & 1));
  return crc;
});

export function crc32(bytes: Uint8Array): number {
  return ~bytes.reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8), -1) >>> 0;
}

export function deflateRaw(bytes: Uint8Array): Uint8Array {
  return deflateSync(bytes);
}

/** Deflate expands at most about a thousandfold, so a piece of this size cannot far overshoot a limit. */
const INFLATED_PIECE_BYTES = 16 * 1024;

export function inflateRaw(bytes: Uint8Array, maxOutputLength: number): Uint8Array {
  const pieces: Uint8Array[] = [];
  let size = 0;
  const stream = new Inflate((piece) => {
    if ((size += piece.length) > maxOutputLength) throw new RangeError(`it exceeds ${maxOutputLength} bytes`);
    pieces.push(piece);
  });
  for (let start = 0; start < bytes.length; start += INFLATED_PIECE_BYTES) {
    const end = start + INFLATED_PIECE_BYTES;
    stream.push(bytes.subarray(start, end), end >= bytes.length);
  }
  return concatBytes(pieces);
}

export function surelyHasOnlyElements(_array: ArrayLike<unknown>): boolean {
  return false;
}

export function isProtoDisabled(): boolean {
  return false;
}

export function readFile(_path: string | URL): Uint8Array {
  throw new Error('there are no files outside Node. Fetch the text, and pass that.');
}

export function loadYaml(): never {
  throw new Error('YAML can be read only under Node. Pass the entries as an object.');
}

export function programArguments(): string[] {
  return [];
}

export function environmentVariables(): Readonly<Record<string, string | undefined>> {
  return {};
}
