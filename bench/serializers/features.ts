// Times the serializers' other features at two sizes, each beside a plain way to do the same.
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
import { avsc } from './schema-peers.js';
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

const viaV8 = (value: unknown) => (): unknown => v8.deserialize(v8.serialize(value));

const LARGE_FIELDS: Record<string, (bytes: number) => [TypeInformation, unknown]> = {
  text: (bytes) => [STRING, Buffer.alloc(bytes, 'lorem ipsum ').toString()],
  bytes: (bytes) => [Types.BYTES, new Uint8Array(bytes).fill(7)],
  Float64Array: (bytes) => [Types.PRIMITIVE_ARRAY(DOUBLE), new Float64Array(bytes / 8).fill(0.5)],
  orders: (bytes) => [LIST(WORKLOADS.order.type), WORKLOADS.order.records(bytes / 250)],
};

const largeRecords = Object.entries(MODES).flatMap(([mode, options]) =>
  Object.entries(LARGE_FIELDS).map(([field, make]): Feature => ({
    name: `one record of ${field}, ${mode} (bytes)`,
    against: 'v8.serialize',
    size: 1e6,
    prepare(size) {
      const [type, content] = make(size);
      const serializer = POJO('Large', { content: type }).createSerializer(new ExecutionConfig(options));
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

console.table(
  Object.fromEntries(
    [...largeRecords, custom, ...migrations, creation].map(({ name, against, size, prepare }) => {
      const [small, large] = [size, 10 * size].map((each) => {
        const { ours, theirs } = prepare(each);
        return { ours: bestMillis(ours), theirs: bestMillis(theirs) };
      });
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
    }),
  ),
);
