// Random schemas and values, with avsc as the independent reader and writer.
import test from 'ava';
import avsc from 'avsc';
import { avroSchemaOf, readAvroContainer, Types, writeAvroContainer } from 'drey';
import fc from 'fast-check';
import { avroMode, bytesOf, everything, everyValue, hex, SAMPLES } from './samples.js';

const exactLong = avsc.types.LongType.__with({
  fromBuffer: (bytes) => bytes.readBigInt64LE(),
  toBuffer: (value) => Buffer.from(BigInt64Array.of(value).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value) => typeof value === 'bigint',
  compare: (first, second) => Math.sign(Number(first - second)),
});
const typeHook = (schema) => (schema === 'long' || schema.type === 'long' ? exactLong : undefined);
const avscType = (schema) => avsc.Type.forSchema(schema, { wrapUnions: true, typeHook });

// Each case has a schema, and an arbitrary of pairs: a value as drey has it, and as avsc has it.
const leaf = (schema, values, forAvsc = (value) => value) => ({
  schema,
  pairs: values.map((value) => [value, forAvsc(value)]),
});
const text = fc.oneof(fc.string({ size: 'medium' }), fc.string({ unit: 'binary', size: 'medium' }));
const longs = fc
  .tuple(fc.integer({ min: 1, max: 64 }), fc.bigInt())
  .map(([bits, value]) => BigInt.asIntN(bits, value));
const side = (pairs, index) => pairs.map((pair) => pair[index]);

let nameCount = 0;
const { anyCase } = fc.letrec((tie) => ({
  anyCase: fc.oneof({ maxDepth: 3 }, tie('leaf'), tie('array'), tie('map'), tie('record'), tie('union')),
  leaf: fc.oneof(
    fc.constantFrom(
      leaf('boolean', fc.boolean()),
      leaf('int', fc.integer()),
      leaf('long', longs),
      leaf('float', fc.float({ noNaN: true })),
      leaf('double', fc.double({ noNaN: true })),
      leaf('string', text),
      leaf('bytes', fc.uint8Array({ size: 'medium' }), Buffer.from),
    ),
    fc
      .nat(3)
      .map((size) =>
        leaf(
          { type: 'fixed', name: `F${nameCount++}`, size },
          fc.uint8Array({ minLength: size, maxLength: size }),
          Buffer.from,
        ),
      ),
  ),
  array: tie('anyCase').map(({ schema, pairs }) => ({
    schema: { type: 'array', items: schema },
    pairs: fc.array(pairs, { maxLength: 4 }).map((items) => [side(items, 0), side(items, 1)]),
  })),
  map: tie('anyCase').map(({ schema, pairs }) => ({
    schema: { type: 'map', values: schema },
    pairs: fc.array(fc.tuple(text, pairs), { maxLength: 3 }).map((entries) => {
      const sideOf = (index) => entries.map(([key, pair]) => [`k${key}`, pair[index]]);
      return [new Map(sideOf(0)), Object.fromEntries(sideOf(1))];
    }),
  })),
  record: fc.array(tie('anyCase'), { maxLength: 6 }).map((fields) => ({
    schema: {
      type: 'record',
      name: `R${nameCount++}`,
      fields: fields.map(({ schema }, index) => ({ name: `f${index}`, type: schema })),
    },
    pairs: fc
      .tuple(...fields.map(({ pairs }) => pairs))
      .map((values) =>
        [0, 1].map((index) => Object.fromEntries(side(values, index).map((value, at) => [`f${at}`, value]))),
      ),
  })),
  union: fc.tuple(tie('leaf'), fc.oneof(tie('array'), tie('map'), tie('record'))).map((branches) => ({
    schema: [...branches.map(({ schema }) => schema), 'null'],
    pairs: fc.oneof(
      fc.constant([null, null]),
      ...branches.map(({ schema, pairs }) =>
        pairs.map(([ours, theirs]) => [ours, { [schema.name ?? schema.type ?? schema]: theirs }]),
      ),
    ),
  })),
}));

test('random schemas: the same bytes as avsc, and the same value back', (t) => {
  for (const { schema, pairs } of fc.sample(anyCase, { seed: 1, numRuns: 250 })) {
    const [ours, theirs] = [Types.AVRO(schema).createSerializer(), avscType(schema)];
    for (const [value, theirValue] of fc.sample(pairs, { seed: 2, numRuns: 8 })) {
      const bytes = theirs.toBuffer(theirValue);
      t.is(hex(ours.encode(value)), hex(bytes), JSON.stringify(schema));
      t.deepEqual(ours.decode(bytes), value);
      t.deepEqual(ours.copy(value), value);
    }
  }
});

test('safe integers have the bytes of their bigints', (t) => {
  const numbers = Types.AVRO('long', { longs: 'number' }).createSerializer();
  for (let bits = 0n; bits <= 53n; bits++) {
    for (const value of [-2n, -1n, 0n, 1n].flatMap((step) => [2n ** bits + step, -(2n ** bits) - step])) {
      const bytes = exactLong.toBuffer(value);
      if (!Number.isSafeInteger(Number(value))) t.throws(() => numbers.decode(bytes));
      else
        t.deepEqual([hex(numbers.encode(Number(value))), numbers.decode(bytes)], [hex(bytes), Number(value)]);
    }
  }
});

test('avsc reads Avro mode with the exported schema, and what it writes again is the same value', (t) => {
  // avsc's maps are plain objects, which lose __proto__ and reorder numeric keys.
  const values = everyValue.map((value) => ({ ...value, map: new Map([['a', 1]]) }));
  const [ours, theirs] = [everything.createSerializer(avroMode()), avscType(avroSchemaOf(everything))];
  for (const value of values)
    t.deepEqual(ours.decode(theirs.toBuffer(theirs.fromBuffer(Buffer.from(ours.encode(value))))), value);
});

// Each is a type, then some of its values.
const { described } = fc.letrec((tie) => {
  const pair = fc.tuple(tie('described'), tie('described'));
  return {
    described: fc.oneof(
      { maxDepth: 3 },
      // In a union, STRING would be given the lone surrogate among the samples of CHAR.
      fc.constantFrom(...Object.values({ ...SAMPLES, char: [Types.CHAR, 'a'] })),
      tie('described').map(([type, ...values]) => [Types.LIST(type), values]),
      tie('described').map(([type, ...values]) => [Types.NULLABLE(Types.LAZY(() => type)), null, ...values]),
      tie('described').map(([type, ...values]) => [Types.OPTIONAL(type), undefined, ...values]),
      pair.map(([[a, ...as], [b, ...bs]]) => [Types.UNION(a, b), ...as, ...bs]),
      pair.map(([[a, left], [b, right]]) => [Types.EITHER(a, b), { left }, { right }]),
      pair.map(([[a, key], [b, value]]) => [Types.MAP(a, b), new Map([[key, value]])]),
      pair.map(([[a, first], [b, second]]) => [
        Types.POJO('Pair', { a: Types.TUPLE(a), b: Types.TUPLE(b) }),
        { a: [first], b: [second] },
      ]),
    ),
  };
});

test('random described types: avsc accepts the schema and the bytes, and files and snapshots give the values back', async (t) => {
  for (const [inner, ...innerValues] of fc.sample(described, { seed: 3, numRuns: 120 })) {
    const type = Types.POJO('Root', { value: Types.TUPLE(inner) });
    const values = innerValues.map((value) => ({ value: [value] }));
    const ours = type.createSerializer(avroMode());
    const theirs = avscType(avroSchemaOf(type));
    for (const value of values) t.notThrows(() => theirs.fromBuffer(Buffer.from(ours.encode(value))));
    t.deepEqual(
      await readAvroContainer(await bytesOf(writeAvroContainer(values, type)), type).toArray(),
      values,
      String(inner),
    );
    const { reader } = type.createSerializer().resolveCompatibility(ours.snapshot());
    t.deepEqual(reader.decodeAll(ours.encodeAll(values)), values, String(inner));
  }
});
