// Avro's longs, strings and bytes. A `put` returns the position after what it wrote, and its caller has reserved the
// room. A `take` moves the input past what it read.
import {
  badBytes,
  beginLength,
  type Coder,
  type DataInput,
  type DataOutput,
  DeserializationError,
  endLength,
  MAX_STRING_LENGTH,
  MAX_VARINT64_BYTES,
  putUtf8,
  putVarUint,
  takeVarUint,
  takeZigzag64,
  textAt,
} from '../../core/index.js';

/** Four bytes hold the sign and this much of a magnitude. */
const LOW_RANGE = 2 ** 27;

/** Without a loop, whose end would be mispredicted. It may write up to three zeros past the number. */
export function putInt(view: DataView, position: number, value: number): number {
  const zigzag = (value << 1) ^ (value >> 31);
  if (zigzag >>> 28 !== 0) return putVarUint(view, position, zigzag >>> 0);
  const size = (((38 - Math.clz32(zigzag | 1)) * 37) >> 8) | 0;
  view.setInt32(position, inGroups(zigzag) | (0x808080 >> (32 - 8 * size)), true);
  return position + size;
}

/** The lowest 28 bits, seven to a byte. */
function inGroups(bits: number): number {
  return (bits & 0x7f) | ((bits << 1) & 0x7f00) | ((bits << 2) & 0x7f0000) | ((bits << 3) & 0x7f000000);
}

/** For a safe integer. Doubling it, as zigzag coding does, could leave the safe range, so it is split first. */
export function putLong(view: DataView, position: number, value: number): number {
  const magnitude = value < 0 ? -value - 1 : value;
  const high = Math.floor(magnitude / LOW_RANGE) | 0;
  const low = ((magnitude - high * LOW_RANGE) << 1) | (value < 0 ? 1 : 0);
  if (high === 0) return putVarUint(view, position, low);
  view.setInt32(position, inGroups(low) | 0x80808080, true);
  return putVarUint(view, position + 4, high);
}

/** NaN means that there is no whole long, or that it is not a safe integer. */
export function takeLong(input: DataInput, start: number): number {
  const { bytes } = input;
  let position = start;
  let low = 0;
  let high = 0;
  let byte = 0x80;
  for (let shift = 0; byte > 0x7f && shift < 28; shift += 7)
    low |= ((byte = bytes[position++]) & 0x7f) << shift;
  for (let shift = 0; byte > 0x7f && shift < 28; shift += 7)
    high |= ((byte = bytes[position++]) & 0x7f) << shift;
  if (byte > 0x7f || high >= 2 ** 26 - 1 || position > input.end) return takeLongExactly(input, start);
  input.position = position;
  const magnitude = high * LOW_RANGE + (low >> 1);
  return low & 1 ? -magnitude - 1 : magnitude;
}

function takeLongExactly(input: DataInput, start: number): number {
  const value = Number(takeZigzag64(input, start));
  return Number.isSafeInteger(value) ? value : NaN;
}

/** Says why there is no integer of the wanted range at `position`. */
export function badInteger(
  input: DataInput,
  position: number,
  expected: string,
  root?: string,
  steps?: string,
  remedy?: string,
): DeserializationError {
  const value = takeZigzag64(input, position);
  if (value === undefined && input.end - position < MAX_VARINT64_BYTES)
    return input.cutShort(input.end, 1, root, steps);
  if (value === undefined || remedy === undefined)
    return badBytes(expected, String(value ?? 'more than 64 bits'), root, steps);
  return new DeserializationError({ expected, received: String(value), remedy }, root, steps);
}

/** Reserves its own room, and `headroom` after it. -1 means that UTF-8 cannot carry the text. */
export function putString(output: DataOutput, position: number, value: string, headroom: number): number {
  return putUtf8(output, position, value, headroom, 1);
}

/** Undefined means that there is no whole string in UTF-8. */
export function takeString(input: DataInput, position: number): string | undefined {
  const { bytes } = input;
  let zigzag = bytes[position];
  let start = position + 1;
  if (!(zigzag < 0x80)) {
    zigzag = takeVarUint(input, position);
    start = input.position;
  }
  const length = zigzag >>> 1;
  if (zigzag & 1 || length > input.end - start || length > MAX_STRING_LENGTH) return undefined;
  input.position = start + length;
  return textAt(bytes, input.view, start, length);
}

/** Says why there is no string at `position`. */
export function badString(
  input: DataInput,
  position: number,
  root: string,
  steps: string,
): DeserializationError {
  const length = takeLong(input, position);
  if (!(length >= 0)) return badInteger(input, position, 'a length', root, steps);
  if (length > input.remaining) return input.cutShort(input.position, length, root, steps);
  return badBytes('text in UTF-8', 'other bytes', root, steps);
}

export function writeLong(output: DataOutput, value: number): void {
  output.reserve(MAX_VARINT64_BYTES);
  output.position = putLong(output.view, output.position, value);
}

export function writeBytes(output: DataOutput, bytes: Uint8Array): void {
  writeLong(output, bytes.length);
  output.writeBytes(bytes);
}

export function readLong(input: DataInput): number {
  const { position } = input;
  const value = takeLong(input, position);
  if (Number.isNaN(value)) throw badInteger(input, position, 'a length or a count');
  return value;
}

export function readBytes(input: DataInput): Uint8Array {
  return input.readBytes(readLong(input));
}

/** Builds its function on the first call, so that a record may contain itself. */
export function writerOnFirstCall(build: () => Coder['write']): Pick<Coder, 'write'> {
  const writer: Pick<Coder, 'write'> = { write: (value, output) => (writer.write = build())(value, output) };
  return writer;
}

export function readerOnFirstCall(build: () => Coder['read']): Pick<Coder, 'read'> {
  const reader: Pick<Coder, 'read'> = { read: (input) => (reader.read = build())(input) };
  return reader;
}

/** Reads the next Avro bytes with the reader. */
export function framedReader(reader: Pick<Coder, 'read'>): Pick<Coder, 'read'> {
  const read: Coder['read'] = (input) => reader.read(input);
  return { read: (input) => readFrame(input, read) };
}

/** Wraps the coder, so that its output is written as an Avro `bytes` value. */
export function framed(coder: Coder): Pick<Coder, 'write'> {
  return {
    write(value, output) {
      const offset = beginLength(output);
      coder.write(value, output);
      endLength(output, offset, 1);
    },
  };
}

/** Lets `read` see the next Avro bytes and nothing after them. */
function readFrame(input: DataInput, read: (input: DataInput) => unknown): unknown {
  const length = readLong(input);
  if (length < 0) throw badBytes('a length', String(length));
  if (length > input.remaining) throw input.cutShort(input.position, length);
  const { end } = input;
  input.end = input.position + length;
  try {
    const value = read(input);
    if (input.remaining !== 0)
      throw badBytes(`a value of ${length} bytes`, `one of ${length - input.remaining}`);
    return value;
  } finally {
    input.end = end;
  }
}
