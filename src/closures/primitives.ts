// A graph keeps its primitives as bytes. An array of them would cost each worker as much again as the data.

const Tag = { Null: 0, False: 1, True: 2, Integer: 3, Double: 4, Latin1: 5, Utf16: 6, BigInt: 7 } as const;

export type Primitive = null | boolean | number | string | bigint;

const HEADER = 5;

/** No less than the bytes that `writePrimitive` needs. */
export function roomFor(value: Primitive): number {
  return typeof value === 'string' || typeof value === 'bigint' ? HEADER + 2 * String(value).length : 9;
}

/** Returns the offset after it. */
export function writePrimitive(pool: Buffer, offset: number, value: Primitive): number {
  if (typeof value === 'number') {
    const isInteger = Object.is(value, value | 0);
    pool[offset] = isInteger ? Tag.Integer : Tag.Double;
    return isInteger ? pool.writeInt32LE(value, offset + 1) : pool.writeDoubleLE(value, offset + 1);
  }
  if (value === null || typeof value === 'boolean') {
    return pool.writeUInt8(value === null ? Tag.Null : value ? Tag.True : Tag.False, offset);
  }
  const text = String(value);
  const isWide = /[\u0100-\uffff]/.test(text);
  pool[offset] = typeof value === 'bigint' ? Tag.BigInt : isWide ? Tag.Utf16 : Tag.Latin1;
  const length = pool.write(text, offset + HEADER, isWide ? 'utf16le' : 'latin1');
  return pool.writeInt32LE(length, offset + 1) + length;
}

export function readPrimitive(pool: Buffer, offset: number): Primitive {
  const tag = pool[offset];
  if (tag < Tag.Integer) return tag === Tag.Null ? null : tag === Tag.True;
  if (tag === Tag.Integer) return pool.readInt32LE(offset + 1);
  if (tag === Tag.Double) return pool.readDoubleLE(offset + 1);
  const start = offset + HEADER;
  const text = pool.toString(
    tag === Tag.Utf16 ? 'utf16le' : 'latin1',
    start,
    start + pool.readInt32LE(offset + 1),
  );
  return tag === Tag.BigInt ? BigInt(text) : text;
}

export function hasPrimitive(pool: Buffer, value: Primitive): boolean {
  const bytes = Buffer.alloc(roomFor(value));
  return pool.includes(bytes.subarray(0, writePrimitive(bytes, 0, value)));
}
