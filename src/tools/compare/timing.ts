import { type Code, js, Scope, type TypeSerializer } from '../../../serializers/core/index.js';

const OPERATIONS = ['encode', 'decode', 'roundTrip', 'batchRoundTrip', 'copy'] as const;
type Operation = (typeof OPERATIONS)[number];

/** Nanoseconds per record. */
export type Times = Record<Operation, number>;

const ROUNDS = 8;
/**
 * A small set of samples is repeated up to this many bytes, so that the clock's resolution and a batch's fixed cost do
 * not affect the result.
 */
const SMALLEST_TURN_BYTES = 32 * 1024;
const MOST_REPEATED_RECORDS = 1000;

/**
 * Times each serializer for about `millis`. The serializers take turns, so that a busy machine slows all of them
 * equally. The best round counts, which leaves out the time before the code is optimised.
 */
export function timeEach<T>(
  serializers: readonly TypeSerializer<T>[],
  samples: readonly T[],
  millis: number,
): Times[] {
  const records = repeated(samples, serializers[0]);
  const turns = serializers.map((serializer) => turnsOf(serializer, records));
  const times = serializers.map(
    () => Object.fromEntries(OPERATIONS.map((name) => [name, Infinity])) as Times,
  );
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of OPERATIONS) {
      times.forEach((best, index) => {
        const perTurn = timeTurns(turns[index][name], millis / ROUNDS / OPERATIONS.length);
        best[name] = Math.min(best[name], perTurn / records.length);
      });
    }
  }
  return times;
}

function repeated<T>(samples: readonly T[], serializer: TypeSerializer<T>): T[] {
  const copies = Math.min(
    SMALLEST_TURN_BYTES / serializer.encodeAll(samples).length,
    MOST_REPEATED_RECORDS / samples.length,
  );
  return Array.from(
    { length: Math.ceil(copies) * samples.length },
    (_, index) => samples[index % samples.length],
  );
}

/** Each loop is compiled for its serializer alone: a shared one would favour whichever it met first. */
function turnsOf<T>(serializer: TypeSerializer<T>, records: readonly T[]): Record<Operation, () => unknown> {
  const loop = (items: readonly unknown[], call: Code): (() => unknown) => {
    const scope = new Scope();
    scope.declare(js`const serializer = ${scope.constant(serializer)}, items = ${scope.constant(items)};`);
    // The results are kept, or the optimiser could skip making them.
    scope.declare(js`const kept = [null];`);
    return scope.compile(js`() => { for (const item of items) kept[0] = ${call}; }`);
  };
  return {
    encode: loop(records, js`serializer.encode(item)`),
    decode: loop(
      records.map((record) => serializer.encode(record)),
      js`serializer.decode(item)`,
    ),
    roundTrip: loop(records, js`serializer.decode(serializer.encode(item))`),
    batchRoundTrip: loop([records], js`serializer.decodeAll(serializer.encodeAll(item))`),
    copy: loop(records, js`serializer.copy(item)`),
  };
}

/** Nanoseconds per turn. */
function timeTurns(turn: () => unknown, millis: number): number {
  const start = performance.now();
  for (let count = 1; ; count++) {
    turn();
    const elapsed = performance.now() - start;
    if (elapsed >= millis) return (elapsed * 1e6) / count;
  }
}
