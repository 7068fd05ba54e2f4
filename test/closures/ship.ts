import { unpack } from '../../src/closures/index.js';
import { pack } from '../../src/closures/send/pack.js';

/** Packs one value and unpacks it on this thread. */
export async function ship<T>(value: T, level: 'NONE' | 'TOP_LEVEL' | 'RECURSIVE' = 'RECURSIVE') {
  const { bytes } = await pack([{ path: 'filter', value }], { level });
  const unpacked = await unpack(bytes);
  return { ...unpacked, value: unpacked.values[0] as T };
}
