// The codecs of container files. No block may expand beyond MAX_BLOCK_BYTES.
import type * as Zstd from '@bokuweb/zstd-wasm';
import { concatBytes, crc32, DataInput, deflateRaw, equalBytes, inflateRaw, once } from '../../core/index.js';

export const MAX_BLOCK_BYTES = 256 * 1024 * 1024;

/** How the blocks of a container file are compressed. */
export type AvroCompression = 'null' | 'deflate' | 'snappy' | 'zstandard';

export interface Compressor {
  compress(bytes: Uint8Array): Uint8Array;
  decompress(bytes: Uint8Array): Uint8Array;
}

const CHECKSUM_BYTES = 4;

const LOADERS: Record<AvroCompression, () => Compressor | Promise<Compressor>> = {
  null: () => ({ compress: (bytes) => bytes, decompress: (bytes) => bytes }),
  deflate: () => ({ compress: deflateRaw, decompress: (bytes) => inflateRaw(bytes, MAX_BLOCK_BYTES) }),
  snappy: loadSnappy,
  zstandard: /* @__PURE__ */ once(loadZstd),
};

export const COMPRESSIONS: readonly AvroCompression[] = ['null', 'deflate', 'snappy', 'zstandard'];

export async function loadCompressor(name: AvroCompression): Promise<Compressor> {
  return LOADERS[name]();
}

async function loadSnappy(): Promise<Compressor> {
  const { default: snappy } = await import('snappyjs');
  return {
    compress: (bytes) => concatBytes([snappy.compress(bytes), checksumOf(bytes)]),
    decompress(block) {
      const compressed = block.subarray(0, -CHECKSUM_BYTES);
      checkSnappyLengths(new DataInput(compressed));
      const bytes = snappy.uncompress(compressed);
      if (!equalBytes(checksumOf(bytes), block.subarray(-CHECKSUM_BYTES)))
        throw new Error('its checksum does not match');
      return bytes;
    },
  };
}

async function loadZstd(): Promise<Compressor> {
  const zstd = await import('@bokuweb/zstd-wasm');
  await zstd.init();
  return { compress: (bytes) => zstd.compress(bytes), decompress: (bytes) => decompressZstd(zstd, bytes) };
}

function checksumOf(bytes: Uint8Array): Uint8Array {
  const checksum = new DataView(new ArrayBuffer(CHECKSUM_BYTES));
  checksum.setUint32(0, crc32(bytes));
  return new Uint8Array(checksum.buffer);
}

/**
 * snappyjs trusts every length in its input: it allocates the declared size, and loops forever on a literal of 2³¹
 * bytes or more.
 */
function checkSnappyLengths(input: DataInput): void {
  const announced = input.readVarUint();
  if (announced > MAX_BLOCK_BYTES) throw new Error(`it announces ${announced} bytes`);
  const { bytes, end } = input;
  let total = 0;
  for (let position = input.position; position < end;) {
    const tag = bytes[position++];
    const kind = tag & 3;
    let length = kind === 1 ? ((tag >> 2) & 7) + 4 : (tag >> 2) + 1;
    if (kind === 0 && length > 60) {
      const lengthBytes = bytes.subarray(position, (position += length - 60));
      length = lengthBytes.reduceRight((sum, byte) => sum * 256 + byte, 0) + 1;
    }
    position += kind === 0 ? length : 1 << (kind - 1);
    total += length;
  }
  if (total !== announced) throw new Error(`it announces ${announced} bytes and holds ${total}`);
}

/**
 * The library allocates the size that the first frame declares, so this empty frame, which declares no size, goes
 * first.
 */
const UNSIZED_FRAME = Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0, 0, 1, 0, 0);
const ZSTD_NEEDS_ROOM = /code -70$/;

function decompressZstd(zstd: typeof Zstd, bytes: Uint8Array): Uint8Array {
  const frames = concatBytes([UNSIZED_FRAME, bytes]);
  for (let room = Math.max(2 ** 20, 8 * bytes.length); ; room *= 4) {
    try {
      return zstd.decompress(frames, { defaultHeapSize: Math.min(room, MAX_BLOCK_BYTES) });
    } catch (cause) {
      const needsRoom = ZSTD_NEEDS_ROOM.test((cause as Error).message);
      if (!needsRoom || room >= MAX_BLOCK_BYTES)
        throw new Error(needsRoom ? 'it is larger' : 'it is not valid', { cause });
    }
  }
}
