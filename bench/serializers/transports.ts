// Times streams against msgpackr's, text against superjson, and self-describing messages against plain ones.
// Usage: npm run bench:transports -- [-w event order] [-t 'stream|text']
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { Command } from 'commander';
import type { TypeInformation } from 'drey';
import { PackrStream, UnpackrStream } from 'msgpackr';
import superjson from 'superjson';
import { toShape } from './shapes.js';
import { WORKLOADS } from './workloads.js';

/** One pass over all the records. It returns the last value, or the count of bytes, so that the work is used. */
type Pass = () => unknown;
type Prepare = (type: TypeInformation, records: unknown[]) => Pass | Promise<Pass>;

const RECORDS = 20_000;
const TIMING_MILLIS = 500;
/** The size of the chunks that a file stream gives. */
const CHUNK_BYTES = 64 * 1024;

const plainly = (type: TypeInformation, records: unknown[]): unknown[] =>
  records.map(toShape(type.descriptor, {}));
const forMsgpackr = (type: TypeInformation, records: unknown[]): unknown[] =>
  records.map(toShape(type.descriptor, { dates: 'numbers' }));

function chunksOf(bytes: Buffer): Buffer[] {
  return Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, index) =>
    bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES),
  );
}

const discard = (): Writable => new Writable({ write: (_chunk, _encoding, done) => done() });

async function lastOf(values: AsyncIterable<unknown>): Promise<unknown> {
  let last: unknown;
  for await (const value of values) last = value;
  return last;
}

/** Checks that a pass ends on the last record. */
async function verified(pass: Pass, records: unknown[]): Promise<Pass> {
  deepStrictEqual(await pass(), records.at(-1));
  return pass;
}

const unpacking =
  (consume: (stream: Readable) => Promise<unknown>): Prepare =>
  async (type, records) => {
    const values = forMsgpackr(type, records);
    const chunks = chunksOf(await buffer(Readable.from(values).pipe(new PackrStream())));
    return verified(() => consume(Readable.from(chunks).pipe(new UnpackrStream())), values);
  };

function lastEventOf(stream: Readable): Promise<unknown> {
  let last: unknown;
  stream.on('data', (value) => (last = value));
  return new Promise((resolve) => stream.on('end', () => resolve(last)));
}

function eachOf<Item>(items: Item[], action: (item: Item) => unknown): Pass {
  return () => {
    let last: unknown;
    for (const item of items) last = action(item);
    return last;
  };
}

const decoding =
  (selfDescribing: boolean): Prepare =>
  (type, records) => {
    const codec = type.createCodec({ selfDescribing });
    const messages = records.map((record) => codec.encode(record));
    return verified(
      eachOf(messages, (message) => codec.decode(message)),
      records,
    );
  };

/** The first contestant of each task is the one that is measured against the others. */
const TASKS: Record<string, Record<string, Prepare>> = {
  'read a stream': {
    async drey(type, records) {
      const codec = type.createCodec();
      const chunks = chunksOf(await buffer(codec.encodeStream(records)));
      return verified(() => lastOf(codec.decodeStream(Readable.from(chunks))), records);
    },
    'msgpackr, for await': unpacking(lastOf),
    'msgpackr, data events': unpacking(lastEventOf),
  },
  'write a stream': {
    drey(type, records) {
      const codec = type.createCodec();
      return () => pipeline(codec.encodeStream(records), discard());
    },
    msgpackr(type, records) {
      const values = forMsgpackr(type, records);
      return () => pipeline(values, new PackrStream(), discard());
    },
  },
  'encode text': {
    drey(type, records) {
      const codec = type.createCodec();
      return eachOf(records, (record) => codec.encodeText(record));
    },
    superjson: (type, records) => eachOf(plainly(type, records), superjson.stringify),
  },
  'decode text': {
    drey(type, records) {
      const codec = type.createCodec();
      const texts = records.map((record) => codec.encodeText(record));
      return verified(
        eachOf(texts, (text) => codec.decodeText(text)),
        records,
      );
    },
    superjson(type, records) {
      const values = plainly(type, records);
      const texts = values.map((value) => superjson.stringify(value));
      return verified(eachOf(texts, superjson.parse), values);
    },
  },
  'round trip through text': {
    drey(type, records) {
      const codec = type.createCodec();
      return eachOf(records, (record) => codec.decodeText(codec.encodeText(record)));
    },
    superjson: (type, records) =>
      eachOf(plainly(type, records), (value) => superjson.parse(superjson.stringify(value))),
  },
  'decode a self-describing message': { drey: decoding(true), 'a plain message': decoding(false) },
};

async function nanosPerRecord(workload: string, task: string, contestant: string): Promise<number> {
  const records = WORKLOADS[workload].records(RECORDS);
  const pass = await TASKS[task][contestant](WORKLOADS[workload].type, records);
  const times: number[] = [];
  for (
    const deadline = performance.now() + TIMING_MILLIS;
    times.length < 3 || performance.now() < deadline;
  ) {
    const start = performance.now();
    await pass();
    times.push(performance.now() - start);
  }
  return (Math.min(...times) * 1e6) / records.length;
}

/** In a process of its own, as V8 would otherwise optimise one contestant for another's data. */
function timeApart(...contest: string[]): number {
  return Number(
    execFileSync(process.execPath, [process.argv[1], '--time', ...contest], { encoding: 'utf8' }),
  );
}

function rowsFor(workload: string, task: string): object[] {
  const [ours, ...peers] = Object.keys(TASKS[task]).map((name) => ({
    name,
    nanos: timeApart(workload, task, name),
  }));
  return peers.map(({ name, nanos }) => ({
    workload,
    task,
    'drey, ns': Math.round(ours.nanos),
    against: name,
    ns: Math.round(nanos),
    speed: Number((nanos / ours.nanos).toFixed(2)),
  }));
}

const { workloads, tasks, time } = new Command()
  .option('-w, --workloads <names...>', 'the workloads to time', ['event', 'order', 'log'])
  .option('-t, --tasks <pattern>', 'time only the tasks whose names match', '')
  .option('--time <contest...>', 'time one workload, task and contestant in this process')
  .parse()
  .opts<{ workloads: string[]; tasks: string; time?: [string, string, string] }>();

if (time) console.log(await nanosPerRecord(...time));
else {
  const chosen = Object.keys(TASKS).filter((task) => new RegExp(tasks).test(task));
  console.table(chosen.flatMap((task) => workloads.flatMap((workload) => rowsFor(workload, task))));
}
