// Flink's way from a key's hash to a subtask.

const LOWEST_DEFAULT = 128;
const HIGHEST_DEFAULT = 32768;

export function defaultMaxParallelism(parallelism: number): number {
  const withRoomToGrow = 2 ** Math.ceil(Math.log2(parallelism + Math.floor(parallelism / 2)));
  return Math.min(Math.max(withRoomToGrow, LOWEST_DEFAULT), HIGHEST_DEFAULT);
}

export function keyGroupOf(hash: number, maxParallelism: number): number {
  return murmur(hash) % maxParallelism;
}

export function subtaskOfKeyGroup(keyGroup: number, parallelism: number, maxParallelism: number): number {
  return Math.floor((keyGroup * parallelism) / maxParallelism);
}

export function subtaskOfHash(hash: number, parallelism: number, maxParallelism: number): number {
  return subtaskOfKeyGroup(keyGroupOf(hash, maxParallelism), parallelism, maxParallelism);
}

/** The first key group of a subtask. Those of the next subtask follow its last. */
export function firstKeyGroup(subtask: number, parallelism: number, maxParallelism: number): number {
  return Math.ceil((subtask * maxParallelism) / parallelism);
}

/** MurmurHash3 of one 32-bit block, made non-negative. */
function murmur(hash: number): number {
  let code = Math.imul(rotateLeft(Math.imul(hash, 0xcc9e2d51), 15), 0x1b873593);
  code = (Math.imul(rotateLeft(code, 13), 5) + 0xe6546b64) ^ 4;
  code = Math.imul(code ^ (code >>> 16), 0x85ebca6b);
  code = Math.imul(code ^ (code >>> 13), 0xc2b2ae35);
  code ^= code >>> 16;
  return (code < 0 ? -code : code) & 0x7fffffff;
}

function rotateLeft(bits: number, distance: number): number {
  return (bits << distance) | (bits >>> (32 - distance));
}
