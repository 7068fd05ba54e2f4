// Times one contestant on one workload. It has a process to itself, so that nothing else shapes its optimised code.
import { deepStrictEqual } from 'node:assert';
import type { Contestant } from './contestant.js';
import { MODES, PEERS } from './contestants.js';
import type { Operation, Sizes, Times } from './protocol.js';
import { WORKLOADS } from './workloads.js';

const BATCH = 1000;
const DISTINCT_BATCHES = 4;
const WARM_UP_ROUNDS = 4;
const WARM_UP_MILLIS = 25;
const ROUND_MILLIS = 10;

const [workloadName, contestantName, history] = process.argv.slice(2);
const enter = { ...MODES, ...PEERS }[contestantName];
const workload = WORKLOADS[workloadName];
const contestant = enter(workload.type);
if (history === 'busy') handleEveryWorkload();

const { prepare = (record) => record, normalize = (value) => value, encode, copy } = contestant;
const { encodeAll } = contestant;
const decode = contestant.decode as (bytes: Uint8Array) => unknown;
const decodeAll = contestant.decodeAll as (bytes: Uint8Array) => unknown[];

const records = workload.records(BATCH * DISTINCT_BATCHES).map((record) => prepare(record));
const batches = Array.from({ length: DISTINCT_BATCHES }, (_, index) => {
  const values = records.slice(index * BATCH, (index + 1) * BATCH);
  return { values, messages: values.map((value) => encode(value)), message: encodeAll(values) };
});
type Batch = (typeof batches)[number];

// Results go here, or the optimiser could skip making them.
const kept = new Array<unknown>(16).fill(null);

const operations: Partial<Record<Operation, (batch: Batch) => void>> = {
  encode({ values }) {
    for (let index = 0; index < BATCH; index++) kept[index & 15] = encode(values[index]);
  },
  decode({ messages }) {
    for (let index = 0; index < BATCH; index++) kept[index & 15] = decode(messages[index]);
  },
  roundTrip({ values }) {
    for (let index = 0; index < BATCH; index++)
      kept[index & 15] = decode((kept[(index + 8) & 15] = encode(values[index])));
  },
  batchEncode: ({ values }) => (kept[0] = encodeAll(values)),
  batchDecode: ({ message }) => (kept[0] = decodeAll(message)),
  batchRoundTrip: ({ values }) => (kept[0] = decodeAll(encodeAll(values))),
  ...(copy && {
    copy({ values }: Batch) {
      for (let index = 0; index < BATCH; index++) kept[index & 15] = copy(values[index]);
    },
  }),
};

/** As in an application: the process has seen every type, and every representation that V8 has for strings. */
function handleEveryWorkload(): void {
  const disguises = [
    () => 'literal',
    (text: string) => `${text}-joined-to-a-long-suffix`,
    (text: string) => `a long prefix, sliced off: ${text}`.slice(9),
    (text: string) => `é中${text}`,
    (text: string) => `中 a two-byte string, sliced: ${text}`.slice(1, 20),
  ];
  for (const other of Object.values(WORKLOADS)) {
    const current: Contestant = other === workload ? contestant : enter(other.type);
    const values = (other.records(300) as Record<string, unknown>[]).map((record, index) => {
      for (const [name, value] of Object.entries(record)) {
        if (typeof value === 'string' && name !== 'status')
          record[name] = disguises[index % disguises.length](value);
      }
      return current.prepare?.(record) ?? record;
    });
    for (let turn = 0; turn < 5; turn++) {
      for (const value of values) current.decode(current.encode(value) as Buffer);
      current.decodeAll(current.encodeAll(values) as Buffer);
    }
  }
}

function cpuMicros(): number {
  const { user, system } = process.cpuUsage();
  return user + system;
}

let turn = 0;

function timeRound(millis: number): Times {
  const times = Object.entries(operations).map(([name, operate]) => {
    const [startedAt, cpuAtStart] = [performance.now(), cpuMicros()];
    let count = 0;
    do {
      operate(batches[turn++ % DISTINCT_BATCHES]);
      count += BATCH;
    } while (performance.now() - startedAt < millis || cpuMicros() - cpuAtStart < millis * 1000);
    return [name, ((cpuMicros() - cpuAtStart) * 1000) / count];
  });
  return Object.fromEntries(times) as Times;
}

function verify({ values, messages, message }: Batch): void {
  const expected = values.map((value) => normalize(value));
  const outcomes = [
    messages.map((bytes) => decode(bytes)),
    decodeAll(message),
    values.map((value) => decode(encode(value))),
    decodeAll(encodeAll(values)),
  ];
  for (const decoded of outcomes)
    deepStrictEqual(
      decoded.map((value) => normalize(value)),
      expected,
    );
  if (copy)
    deepStrictEqual(
      values.map((value) => normalize(copy(value))),
      expected,
    );
}

for (let round = 0; round < WARM_UP_ROUNDS; round++) timeRound(WARM_UP_MILLIS);

process.on('message', (request) => {
  if (request === 'round') return process.send?.(timeRound(ROUND_MILLIS));
  // Last, as comparing would change what the optimiser has seen.
  verify(batches[0]);
  return process.send?.('verified', () => process.disconnect());
});
const [{ messages, message }] = batches;
process.send?.({
  bytes: messages.reduce((sum, bytes) => sum + bytes.length, 0) / BATCH,
  batchBytes: message.length / BATCH,
} satisfies Sizes);
