// Times the serializers' other features at two sizes, each beside a plain way to do the same.
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import v8 from 'node:v8';
import {
  type DataInput,
  type DataOutput,
  ExecutionConfig,
  type FieldTypes,
  type TypeInformation,
  TypeSerializer,
  Types,
} from 'drey';
import { Packr } from 'msgpackr';
import superjson from 'superjson';
import { z } from 'zod';
import { Random } from './random.js';
import { avsc, avscType } from './schema-peers.js';
import { WORKLOADS } from './workloads.js';

interface Feature {
  readonly name: string;
  readonly against: string;
  /** The smaller of the two sizes; the other is ten times it. */
  readonly size: number;
  prepare(this: void, size: number): { ours: () => unknown; theirs: () => unknown };
}

const { DOUBLE, INT, INT64, LIST, POJO, STRING } = Types;
const MODES = { POJO: {}, Avro: { 'pipeline.force-avro': true }, generic: { 'pipeline.force-kryo': true } };

/** What v8 reads may be a view of its input, which ours never is. */
const viaV8 = (value: unknown) => (): unknown => v8.deserialize(Buffer.from(v8.serialize(value)));

const LARGE_FIELDS: Record<string, (bytes: number) => [TypeInformation, unknown]> = {
  text: (bytes) => [STRING, Buffer.alloc(bytes, 'lorem ipsum ').toString()],
  bytes: (bytes) => [Types.BYTES, new Uint8Array(bytes).fill(7)],
  Float64Array: (bytes) => [Types.PRIMITIVE_ARRAY(DOUBLE), new Float64Array(bytes / 8).fill(0.5)],
  orders: (bytes) => [LIST(WORKLOADS.order.type), WORKLOADS.order.records(bytes / 250)],
};

const CARRIERS: Record<string, (type: TypeInformation) => TypeSerializer<unknown>> = {
  codec: (type) => type.createCodec(),
  ...Object.fromEntries(
    Object.entries(MODES).map(([mode, options]) => [
      mode,
      (type: TypeInformation) => type.createSerializer(new ExecutionConfig(options)),
    ]),
  ),
};

const largeRecords = Object.entries(CARRIERS).flatMap(([carrier, create]) =>
  Object.entries(LARGE_FIELDS).map(([field, make]): Feature => ({
    name: `one record of ${field}, ${carrier} (bytes)`,
    against: 'v8.serialize, copied',
    size: 1e6,
    prepare(size) {
      const [type, content] = make(size);
      const serializer = create(POJO('Large', { content: type }));
      return { ours: () => serializer.decode(serializer.encode({ content })), theirs: viaV8({ content }) };
    },
  })),
);

interface Price {
  cents: number;
  currency: string;
}

class PriceSerializer extends TypeSerializer<Price> {
  serialize(value: Price, output: DataOutput): void {
    output.writeInt(value.cents);
    output.writeString(value.currency);
  }

  deserialize(input: DataInput): Price {
    return { cents: input.readInt(), currency: input.readString() };
  }
}

const pricesOf = (count: number): Price[] =>
  Array.from({ length: count }, (_, cents) => ({ cents, currency: 'EUR' }));
const price = POJO('Price', { cents: INT, currency: STRING });

const custom: Feature = {
  name: 'custom serializer, round trips (records)',
  against: 'avsc',
  size: 1e4,
  prepare(size) {
    const [prices, serializer, peer] = [pricesOf(size), new PriceSerializer(), avsc('long')(price)];
    return {
      ours: () => prices.map((each) => serializer.decode(serializer.encode(each))),
      theirs: () => prices.map((each) => peer.decode(peer.encode(each) as Buffer)),
    };
  },
};

const migrations = Object.entries(MODES).map(([mode, options]): Feature => ({
  name: `migration from ${mode} (records)`,
  against: 'JSON.parse and map',
  size: 1e4,
  prepare(size) {
    const before = price.createSerializer(new ExecutionConfig(options));
    const today = POJO(
      'Price',
      { cents: INT64, currency: STRING, tax: INT },
      { defaults: { tax: 0 } },
    ).createSerializer();
    const [bytes, text] = [before.encodeAll(pricesOf(size)), JSON.stringify(pricesOf(size))];
    const result = today.resolveCompatibility(before.snapshot());
    if (result.verdict !== 'after-migration') throw new Error(`Expected a migration, got ${result.verdict}.`);
    return {
      ours: () => result.reader.decodeAll(bytes),
      theirs: () =>
        (JSON.parse(text) as Price[]).map(({ cents, currency }) => ({
          cents: BigInt(cents),
          currency,
          tax: 0,
        })),
    };
  },
}));

const olderVersions = (['decode', 'decodeAll'] as const).map((method): Feature => ({
  name: `a codec's ${method} of an older version (records)`,
  against: "today's version",
  size: 1e4,
  prepare(size) {
    const fields = { id: INT64, customer: STRING, items: LIST(price), note: Types.NULLABLE(STRING) };
    const before = POJO('Sale', { id: INT, buyer: STRING, items: LIST(price), gone: DOUBLE }).createCodec();
    const today = POJO('Sale', fields, { aliases: { customer: ['buyer'] }, removed: ['gone'] }).createCodec({
      history: [before],
    });
    const sales = Array.from({ length: size }, (_, id) => ({
      id,
      buyer: `user${id}`,
      items: pricesOf(id % 4),
      gone: 0.5,
    }));
    const readingOf = <T>(writer: TypeSerializer<T>, values: T[]): (() => unknown) => {
      const [messages, batch] = [values.map((value) => writer.encode(value)), writer.encodeAll(values)];
      return method === 'decode'
        ? () => messages.map((bytes) => today.decode(bytes))
        : () => today.decodeAll(batch);
    };
    return {
      ours: readingOf(before, sales),
      theirs: readingOf(today, today.decodeAll(before.encodeAll(sales))),
    };
  },
}));

const narrowerReader: Feature = {
  name: 'reading 2 fields of 50 with a narrower type (records)',
  against: "avsc's resolver",
  size: 1e3,
  prepare(size) {
    const { type, records } = WORKLOADS.wide;
    const narrow = POJO('Wide', { f05: INT, f42: STRING });
    const [writer, reader] = [type.createCodec(), narrow.createCodec({ history: [type] })];
    const [peerWriter, peerReader] = [avscType(type.descriptor), avscType(narrow.descriptor)];
    const resolver = peerReader.createResolver(peerWriter);
    const values = records(size);
    const messages = values.map((value) => writer.encode(value));
    const peerMessages = values.map((value) => peerWriter.toBuffer(value));
    const ours = (): unknown[] => messages.map((bytes) => reader.decode(bytes));
    // Told not to check for bytes left over, avsc stops after the last field that it needs.
    const theirs = (): object[] =>
      peerMessages.map((bytes) => peerReader.fromBuffer(bytes, resolver, true) as object);
    deepStrictEqual(
      ours(),
      theirs().map((record) => ({ ...record })),
    );
    return { ours, theirs };
  },
};

const Account = z.object({
  id: z.uuid(),
  email: z.string(),
  joined: z.coerce.date(),
  plan: z.enum(['free', 'team', 'business']),
  seats: z.int(),
  labels: z.record(z.string(), z.string()),
  events: z.array(
    z.discriminatedUnion('kind', [
      z.object({ kind: z.literal('login'), at: z.coerce.date(), device: z.string().optional() }),
      z.object({ kind: z.literal('payment'), at: z.coerce.date(), amount: z.number() }),
    ]),
  ),
});

function accountsOf(count: number): z.output<typeof Account>[] {
  const random = new Random();
  return random.list(count, count, () => ({
    id: random.uuid(),
    email: random.identifier(5, 12, '', '@example.com'),
    joined: new Date(random.millis()),
    plan: random.pick(Account.shape.plan.options),
    seats: random.integer(1, 500),
    labels: Object.fromEntries(
      random.list(0, 3, () => [random.word('region|tier|owner'), random.identifier(3, 9)]),
    ),
    events: random.list(0, 5, () =>
      random.chance(0.5)
        ? { kind: 'login' as const, at: new Date(random.millis()), device: random.word('phone|laptop') }
        : { kind: 'payment' as const, at: new Date(random.millis()), amount: random.integer(1, 1e5) / 100 },
    ),
  }));
}

const ZOD_PEERS: Record<string, (account: unknown) => unknown> = {
  'JSON and schema.parse': (account) => Account.parse(JSON.parse(JSON.stringify(account))),
  superjson: (account) => superjson.parse(superjson.stringify(account)),
};

const zodDescribed = Object.entries(ZOD_PEERS).map(([against, roundTrip]): Feature => ({
  name: `a codec from zod, round trips beside ${against} (records)`,
  against,
  size: 1e3,
  prepare(size) {
    const [accounts, codec] = [accountsOf(size), Types.from(Account).createCodec()];
    return {
      ours: () => accounts.map((each) => codec.decode(codec.encode(each))),
      theirs: () => accounts.map(roundTrip),
    };
  },
}));

const Request = z.looseObject({
  id: z.int(),
  method: z.string(),
  path: z.string(),
  status: z.int32(),
  millis: z.number(),
});

/** Half of them have only the named fields, and the others up to three more properties. */
function requestsOf(count: number): z.output<typeof Request>[] {
  const random = new Random();
  const others = (): [string, unknown][] =>
    random.list(1, 3, () => [
      random.word('region|retries|cached|tenant|traceId|queueMillis'),
      random.pick([random.identifier(3, 12), random.integer(0, 1000), random.chance(0.5)]),
    ]);
  return random.list(count, count, () => ({
    id: 5e9 + random.integer(0, 1e9),
    method: random.word('GET|POST|PUT'),
    path: random.identifier(5, 24, '/api/'),
    status: random.pick([200, 201, 404, 500]),
    millis: random.fraction() * 300,
    ...Object.fromEntries(random.chance(0.5) ? others() : []),
  }));
}

const openObjects = (['round trips', 'one batch'] as const).map((how): Feature => ({
  name: `a codec of open objects, ${how} (records)`,
  against: 'msgpackr',
  size: 1e3,
  prepare(size) {
    const [requests, codec] = [requestsOf(size), Types.from(Request).createCodec()];
    const packr = new Packr({ structures: [] });
    const [ours, theirs] =
      how === 'round trips'
        ? [
            () => requests.map((each) => codec.decode(codec.encode(each))),
            () => requests.map((each) => packr.unpack(packr.pack(each)) as unknown),
          ]
        : [
            () => codec.decodeAll(codec.encodeAll(requests)),
            () => packr.unpack(packr.pack(requests)) as unknown,
          ];
    deepStrictEqual(ours(), theirs());
    return { ours, theirs };
  },
}));

const creation: Feature = {
  name: 'createSerializer and a first round trip (fields)',
  against: 'avsc',
  size: 20,
  prepare(size) {
    let turn = 0;
    // New names on each turn, or V8 would reuse the peer's compiled code.
    const fresh = (): [TypeInformation, unknown] => {
      const names = Array.from({ length: size }, () => `field${turn++}`);
      const fields: FieldTypes = Object.fromEntries(
        names.map((name, index) => [name, index % 2 ? INT : STRING]),
      );
      return [
        POJO('Fresh', fields),
        Object.fromEntries(names.map((name, index) => [name, index % 2 ? index : name])),
      ];
    };
    return {
      ours() {
        const [type, value] = fresh();
        const serializer = type.createSerializer();
        return serializer.decode(serializer.encode(value));
      },
      theirs() {
        const [type, value] = fresh();
        const peer = avsc('long')(type);
        return peer.decode(peer.encode(value) as Buffer);
      },
    };
  },
};

const SHORTEST_TIMING_MILLIS = 150;

function bestMillis(work: () => unknown): number {
  const times: number[] = [];
  for (
    const deadline = performance.now() + SHORTEST_TIMING_MILLIS;
    times.length < 5 || performance.now() < deadline;
  ) {
    const start = performance.now();
    work();
    times.push(performance.now() - start);
  }
  return Math.min(...times);
}

const FEATURES = [
  ...largeRecords,
  custom,
  ...migrations,
  ...olderVersions,
  narrowerReader,
  ...zodDescribed,
  ...openObjects,
  creation,
];

/** In a process of its own, as the garbage of one feature would be collected on another's time. */
function timeApart(index: number, size: number): { ours: number; theirs: number } {
  const parameters = [...process.execArgv, process.argv[1], '--time', String(index), String(size)];
  return JSON.parse(execFileSync(process.execPath, parameters, { encoding: 'utf8' })) as never;
}

function rowFor(feature: Feature): [string, object] {
  const { name, against, size } = feature;
  const [small, large] = [size, 10 * size].map((each) => timeApart(FEATURES.indexOf(feature), each));
  const rounded = (value: number): number => Number(value.toPrecision(2));
  return [
    name,
    {
      size,
      ms: rounded(small.ours),
      'ms at 10x': rounded(large.ours),
      against,
      speed: rounded(small.theirs / small.ours),
      'speed at 10x': rounded(large.theirs / large.ours),
    },
  ];
}

// `npm run bench:features -- codec` times only the features whose names match.
const [pattern = '', index, size] = process.argv.slice(2);
if (pattern === '--time') {
  const { ours, theirs } = FEATURES[Number(index)].prepare(Number(size));
  // Each side gets a turn on a warm heap.
  const turns = [0, 1].map(() => [bestMillis(ours), bestMillis(theirs)]);
  const best = (side: number): number => Math.min(...turns.map((turn) => turn[side]));
  console.log(JSON.stringify({ ours: best(0), theirs: best(1) }));
} else
  console.table(
    Object.fromEntries(FEATURES.filter(({ name }) => new RegExp(pattern).test(name)).map(rowFor)),
  );
