import { deepStrictEqual } from 'node:assert';
import test from 'ava';
import { TypeSerializer, Types } from 'drey';
import fc from 'fast-check';
import protobuf from 'protobufjs';
import { configFor, MODES, roundTrip } from './modes.js';
import { typeWithSamples } from './random-types.js';

const { DATE, DOUBLE, FLOAT, INSTANT, INT, INT64, LAZY, LIST, LITERAL, LONG, MAP } = Types;
const { NULLABLE, POJO, STRING, TUPLE, UNION } = Types;

function migrated(before, today, value, [from, to] = ['pojo', 'pojo']) {
  const [writer, serializer] = [
    before.createSerializer(configFor(from)),
    today.createSerializer(configFor(to)),
  ];
  const bytes = writer.encode(value);
  const result = serializer.resolveCompatibility(writer.snapshot());
  if (result.verdict === 'incompatible') throw new Error(`${result.path}: ${result.reason}`);
  return (result.reader ?? serializer).decode(bytes);
}

const nested = (depth, wrap, inner) => (depth === 0 ? inner : wrap(nested(depth - 1, wrap, inner)));

test('members that differ only far down are told apart', (t) => {
  const type = UNION(...[FLOAT, DOUBLE, STRING].map((leaf) => nested(8, LIST, leaf)));
  for (const leaf of [0.5, 0.1, 'a']) {
    const value = nested(8, (item) => [item], leaf);
    for (const mode of MODES)
      t.deepEqual(roundTrip(POJO('Box', { value: type }).createSerializer(configFor(mode)), { value }), {
        value,
      });
  }
});

test('an error names the field of the closest member', (t) => {
  const address = POJO('Address', { zip: INT });
  const serializer = UNION(
    POJO('Pickup', { id: INT, store: NULLABLE(STRING), slot: Types.OPTIONAL(INT) }),
    POJO('Delivery', { id: INT, store: NULLABLE(STRING), to: address }),
  ).createSerializer();
  t.regex(t.throws(() => serializer.encode({ id: 1, store: null, to: { zip: '1' } })).path, /\.to\.zip$/);
  t.regex(t.throws(() => serializer.encode({ id: 1, store: null, slot: 0.5 })).path, /\.slot$/);
});

test('a literal field picks the member, takes no bytes, and is named when it is wrong', (t) => {
  const serializer = UNION(
    POJO('Circle', { kind: LITERAL('circle'), size: INT }),
    POJO('Square', { kind: LITERAL('square'), size: INT }),
  ).createSerializer();
  t.deepEqual([...serializer.encode({ kind: 'square', size: 3 })], [1, 2, 0, 0, 0, 0, 3]);
  t.deepEqual(roundTrip(serializer, { kind: 'square', size: 3 }), { kind: 'square', size: 3 });
  t.throws(() => serializer.encode({ kind: 'oval', size: 3 }), {
    message: /\.kind: expected one of 'circle', 'square', got 'oval'/,
  });
  t.regex(t.throws(() => serializer.encode({ kind: 'square', size: '3' })).path, /\.size$/);
});

test('recursive members that look alike take no exponential time', (t) => {
  const tree = LAZY(() => union);
  const union = UNION(...[INT, STRING].map((leaf, at) => POJO(`Node${at}`, { child: NULLABLE(tree), leaf })));
  const chain = (end) => nested(100, (child) => ({ child, leaf: 'a' }), end);
  t.deepEqual(roundTrip(union.createSerializer(), chain(null)), chain(null));
  t.regex(
    t.throws(() => union.createSerializer().encode(chain({ child: null, leaf: true }))).path,
    /\.leaf$/,
  );
});

test('a serializer or a mapping that would write anything gets only what it gives back', (t) => {
  class Text extends TypeSerializer {
    serialize = (value, output) => output.writeString(String(value));
    deserialize = (input) => input.readString();
  }
  const digits = Types.MAPPED('Digits', INT, { to: Number, from: String });
  for (const value of [5, '5', '007']) {
    t.is(roundTrip(UNION(Types.CUSTOM(Text), INT).createSerializer(), value), value);
    t.is(roundTrip(UNION(digits, STRING, INT).createSerializer(), value), value);
  }
  t.true(Buffer.isBuffer(roundTrip(UNION(Types.BYTES, Types.BUFFER).createSerializer(), Buffer.from('a'))));
});

test('reordered members keep their values', (t) => {
  const { root } = protobuf.parse(
    'syntax="proto3"; message In { int32 amount = 1; } message Out { int32 fee = 1; }',
  );
  const [deposits, withdrawals] = ['In', 'Out'].map((name) => LIST(Types.PROTOBUF(root.lookupType(name))));
  class Paid {}
  class Refunded {}
  const swapped = (first, second, value) => migrated(UNION(first, second), UNION(second, first), value);
  t.like(swapped(deposits, withdrawals, [root.lookupType('In').create({ amount: 5 })])[0], { amount: 5 });
  t.deepEqual(swapped(LIST(INT), LIST(INT64), [1]), [1]);
  t.deepEqual(swapped(TUPLE(DATE), TUPLE(INSTANT), [new Date(0)]), [new Date(0)]);
  t.deepEqual(swapped(POJO('E', { x: NULLABLE(INT) }), POJO('E', { y: NULLABLE(INT) }), { x: 1 }), { x: 1 });
  t.true(swapped(Types.JSON(Paid), Types.JSON(Refunded), new Paid()) instanceof Paid);
});

test('a member that is gone does not pass for another', (t) => {
  const [withX, withY] = ['x', 'y'].map((name) => POJO('E', { [name]: NULLABLE(INT) }));
  t.throws(() => migrated(UNION(withX, withY), UNION(withY, STRING), { x: 1 }), { message: /no member/ });
  const urls = Types.MAPPED(URL, STRING, { to: String, from: (href) => new URL(href) });
  t.throws(() => migrated(UNION(urls, STRING), UNION(STRING, INT), 'a'), { message: /no member/ });
  t.throws(() => migrated(UNION(INT, STRING), UNION(STRING, Types.BIG_DEC, LONG), 1), {
    message: /several members/,
  });
  t.is(migrated(UNION(INT, STRING), UNION(STRING, DOUBLE, LONG), 1), 1);
});

test('random unions that are reordered, or gain a member, give the stored value or a refusal', (t) => {
  const mode = fc.constantFrom(...MODES);
  const members = fc.array(typeWithSamples, { minLength: 2, maxLength: 4 });
  let refusals = 0;
  const property = fc.property(members, typeWithSamples, mode, mode, (parts, added, from, to) => {
    const types = parts.map(({ type }) => type);
    const box = (union) => POJO('Box', { values: MAP(STRING, union) });
    const before = box(UNION(...types));
    const today = box(UNION(added.type, ...types.toReversed()));
    const samples = parts.flatMap((part) => part.samples);
    const value = { values: new Map(samples.map((sample, index) => [`k${index}`, sample])) };
    deepStrictEqual(roundTrip(before.createSerializer(configFor(from)), value), value);
    let result;
    try {
      result = migrated(before, today, value, [from, to]);
    } catch {
      return void refusals++;
    }
    deepStrictEqual(result, value);
  });
  fc.assert(property, { seed: 4, numRuns: 200, includeErrorInReport: true });
  t.true(refusals < 10, `${refusals} refusals`);
});

test('random widenings of keys, members and fields give the value that a plain conversion does', (t) => {
  const leaves = fc.constantFrom(
    { from: INT, to: INT64, values: fc.integer(), convert: BigInt },
    { from: Types.SHORT, to: DOUBLE, values: fc.nat(999), convert: (value) => value },
    { from: Types.UUID, to: STRING, values: fc.uuid(), convert: (value) => value },
    { from: Types.BYTES, to: Types.BUFFER, values: fc.uint8Array(), convert: (value) => Buffer.from(value) },
    {
      from: Types.ENUM({ A: 0, B: 1 }),
      to: Types.ENUM({ B: 0, A: 1 }),
      values: fc.nat(1),
      convert: (value) => 1 - value,
    },
  );
  const around = (make, values, convert) => (part) => ({
    from: make(part.from, false),
    to: make(part.to, true),
    values: values(part.values),
    convert: convert(part.convert),
  });
  const few = (values) => fc.uniqueArray(values, { maxLength: 3 });
  const wrappers = fc.constantFrom(
    around(LIST, few, (item) => (list) => list.map((each) => item(each))),
    around(
      (key) => MAP(key, INT),
      (keys) => few(keys).map((list) => new Map(list.map((key, index) => [key, index]))),
      (key) => (map) => new Map([...map].map(([each, index]) => [key(each), index])),
    ),
    around(
      (item, isToday) => (isToday ? Types.RECORD(item) : MAP(STRING, item)),
      (items) => items.map((item) => new Map([['a', item]])),
      (item) => (map) => ({ a: item(map.get('a')) }),
    ),
    around(
      (item, isToday) => (isToday ? UNION(Types.BOOLEAN, TUPLE(item)) : UNION(TUPLE(item), Types.BOOLEAN)),
      (items) => fc.oneof(fc.boolean(), fc.tuple(items)),
      (item) => (value) => (Array.isArray(value) ? [item(value[0])] : value),
    ),
    around(
      (item, isToday) =>
        isToday
          ? POJO(
              'Inner',
              { kind: LITERAL(1), now: NULLABLE(item) },
              { aliases: { now: ['then'] }, removed: ['gone'] },
            )
          : POJO('Inner', { then: NULLABLE(item), gone: INT }),
      (items) => fc.option(items).map((then) => ({ then, gone: 1 })),
      (item) =>
        ({ then }) => ({ kind: 1, now: then === null ? null : item(then) }),
    ),
  );
  const changes = fc
    .tuple(leaves, fc.array(wrappers, { maxLength: 3 }))
    .map(([leaf, wraps]) => wraps.reduce((part, wrap) => wrap(part), leaf))
    .chain((change) => change.values.map((value) => ({ ...change, value })));
  const mode = fc.constantFrom(...MODES);
  const property = fc.property(changes, mode, mode, ({ from, to, value, convert }, ...modes) => {
    const [before, today] = [from, to].map((type) => POJO('Box', { value: type }));
    deepStrictEqual(migrated(before, today, { value }, modes), { value: convert(value) });
    const [writer, reader] = [before, today].map((type, at) =>
      type.createCodec({ config: configFor(modes[at]) }),
    );
    deepStrictEqual(reader.decodeAll(writer.encodeAll([{ value }])), [{ value: convert(value) }]);
  });
  t.notThrows(() => fc.assert(property, { seed: 5, numRuns: 300, includeErrorInReport: true }));
});

test('a nullable type may be put in a union', (t) => {
  for (const value of [null, 1]) t.is(migrated(NULLABLE(INT), UNION(STRING, NULLABLE(INT)), value), value);
});
