const SEED = 0x9747b28c;
const MULTIPLIER = 0x5bd1e995;

/**
 * The partition that Java's producer gives a key, by its MurmurHash2. The library's own hash takes quadratic time in
 * the key's length.
 */
export function partitionOf(key: Buffer, partitionCount: number): number {
  const { length } = key;
  const rest = length % 4;
  let hash = SEED ^ length;
  for (let position = 0; position < length - rest; position += 4) {
    const word = Math.imul(key.readInt32LE(position), MULTIPLIER);
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER);
  }
  if (rest > 0) hash = Math.imul(hash ^ key.readUIntLE(length - rest, rest), MULTIPLIER);
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER);
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitionCount;
}
