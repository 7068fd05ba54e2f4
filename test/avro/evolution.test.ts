import test from 'ava';
import { BigDecimal, DeserializationError, Instant, LocalDate, Types } from 'drey';
import { avroMode, field, logical, Point, record } from './samples.js';

function evolve(before, after, options) {
  const old = Types.AVRO(before).createSerializer();
  const compatibility = Types.AVRO(after, options).createSerializer().resolveCompatibility(old.snapshot());
  return { ...compatibility, migrate: (value) => compatibility.reader.decode(old.encode(value)) };
}

const colours = (symbols, more) => ({ type: 'enum', name: 'Colour', symbols, ...more });
const decimal = (precision, scale) => logical('bytes', 'decimal', { precision, scale });

test('documentation, defaults and classes do not change the bytes', (t) => {
  const after = record('R', { a: field('long', { default: 1, doc: 'New.' }) });
  t.is(evolve(record('R', { a: 'long' }), after, { longs: 'number' }).verdict, 'as-is');
});

test('fields are reordered, dropped and renamed', (t) => {
  const before = record('old.R', { a: 'int', gone: { type: 'map', values: 'string' }, b: 'int', c: 'int' });
  const after = record(
    'S',
    { b: 'int', a: 'int', d: field('int', { aliases: ['a', 'c'] }) },
    { aliases: ['old.R'] },
  );
  t.deepEqual(
    evolve(before, after).migrate({ a: 1, gone: new Map(Object.entries({ x: '', y: '' })), b: 2, c: 3 }),
    { b: 2, a: 1, d: 3 },
  );
});

test('added fields take their defaults, each a fresh value', (t) => {
  const point = record('Point', { x: 'int', y: field('int', { default: 2 }) });
  const after = record('R', {
    long: field('long', { default: 2n ** 63n - 1n }),
    later: field(['null', 'string'], { default: 'x' }),
    bytes: field('bytes', { default: '\u00ff' }),
    day: field(logical('int', 'date'), { default: 1 }),
    points: field({ type: 'map', values: point }, { default: { p: { x: 1 } } }),
  });
  const { migrate } = evolve(record('R', {}), after, { classes: { Point } });
  t.deepEqual(migrate({}), {
    long: 2n ** 63n - 1n,
    later: 'x',
    bytes: new Uint8Array([255]),
    day: new LocalDate(1970, 1, 2),
    points: new Map([['p', new Point(1, 2)]]),
  });
  t.not(migrate({}).points.get('p'), migrate({}).points.get('p'));
});

test("the defaults that Java accepts are accepted, and used if the field's values include them", (t) => {
  const adding = (type, value) =>
    evolve(record('R', {}), record('R', { a: field(type, { default: value }) }));
  const usable = [
    [decimal(4, 2), '', new BigDecimal(0n, 2)],
    [{ ...decimal(4, 2), type: 'fixed', name: 'F', size: 3 }, '\u0000', new BigDecimal(0n, 2)],
    [logical('string', 'uuid'), '', ''],
    ['double', '1.5', 1.5],
    [['double', 'string'], '1.5', '1.5'],
    ['float', 0.1, Math.fround(0.1)],
    [[colours(['RED']), 'string'], 'BLUE', 'BLUE'],
  ];
  for (const [type, json, a] of usable) t.deepEqual(adding(type, json).migrate({}), { a });
  for (const [type, json] of [
    [logical('int', 'time-millis'), -1],
    [colours(['RED']), 'BLUE'],
  ])
    t.like(adding(type, json), { verdict: 'incompatible', path: 'R.a' });
  const ids = Types.AVRO(
    record('R', { a: field(['null', logical('string', 'uuid')], { default: '' }) }),
  ).createSerializer();
  t.deepEqual(ids.decode(ids.encode({ a: '' })), { a: '' });
});

test('a default in text keeps all its digits', (t) => {
  const after =
    '{"type":"record","name":"R","fields":[{"name":"a","type":"long","default":-9223372036854775807}]}';
  t.deepEqual(evolve(record('R', {}), after).migrate({}), { a: -9223372036854775807n });
});

test('values are promoted', (t) => {
  const cases = [
    ['int', 'long', 1, 1n],
    ['int', 'float', 1, 1],
    ['long', 'double', 2n ** 60n, 2 ** 60],
    ['float', 'double', 0.5, 0.5],
    ['string', 'bytes', 'a', new Uint8Array([97])],
    ['bytes', 'string', new Uint8Array([97]), 'a'],
    ['int', ['null', 'double', 'int'], 1, 1],
    [['int', 'long'], 'long', 1, 1n],
    [['null', 'int'], ['string', 'long', 'null'], null, null],
    [colours(['RED', 'BLUE']), colours(['BLUE', 'RED']), 'RED', 'RED'],
    [colours(['RED', 'BLUE']), colours(['BLUE', 'OTHER'], { default: 'OTHER' }), 'RED', 'OTHER'],
    [decimal(3, 1), decimal(5, 1), BigDecimal.parse('1.5'), BigDecimal.parse('1.5')],
    [
      logical('long', 'timestamp-millis'),
      logical('long', 'timestamp-micros'),
      new Date(1),
      new Instant(0n, 1e6),
    ],
  ];
  for (const [before, after, stored, expected] of cases)
    t.deepEqual(evolve(before, after).migrate(stored), expected);
});

test('a promotion that would round is an error', (t) => {
  t.throws(() => evolve('long', 'double').migrate(2n ** 53n + 1n), {
    instanceOf: DeserializationError,
    message: /expected an integer that a double holds exactly, got 9007199254740993/,
  });
});

test('what cannot be resolved has a path and a reason', (t) => {
  const retype = 'Use a type that holds every such value, or give the new field a new name.';
  const cases = [
    ['long', 'int', '', `stored as long, but today it is int. ${retype}`],
    [['null', 'int'], 'int', '', `stored as null, but today it is int. ${retype}`],
    [decimal(5, 2), decimal(5, 1), '', `stored as decimal(5, 2), but today it is decimal(5, 1). ${retype}`],
    [
      logical('long', 'timestamp-micros'),
      logical('long', 'timestamp-millis'),
      '',
      `stored as timestamp-micros, but today it is timestamp-millis. ${retype}`,
    ],
    [
      { type: 'fixed', name: 'F', size: 1 },
      { type: 'fixed', name: 'F', size: 2 },
      '',
      `stored as fixed F of 1 bytes, but today it is fixed F of 2 bytes. ${retype}`,
    ],
    [
      record('A', {}),
      record('B', {}),
      '',
      "stored as record A, but today it is record B. If it was renamed, give it the alias 'A'.",
    ],
    [
      colours(['RED', 'BLUE']),
      colours(['BLUE']),
      '',
      'stored data may hold the symbol RED, which is gone. Keep it, or give the enum a default.',
    ],
    [
      record('A', {}),
      record('A', { b: ['null', 'int'] }),
      '.b',
      'stored data has no such field. Give the field a default that its type holds, or list its old name as an alias.',
    ],
  ];
  for (const [before, after, step, reason] of cases) {
    const inList = (items) => record('R', { list: { type: 'array', items } });
    t.like(evolve(inList(before), inList(after)), {
      verdict: 'incompatible',
      path: `R.list[]${step}`,
      reason,
    });
  }
});

test('recursive records evolve', (t) => {
  const before = record('Link', { next: ['null', 'Link'] });
  const after = record('Link', { n: field('int', { default: 0 }), next: ['null', 'Link'] });
  t.deepEqual(evolve(before, after).migrate({ next: { next: null } }), { n: 0, next: { n: 0, next: null } });
});

test('a schema inside a POJO evolves or is dropped, across modes', (t) => {
  const holder = (fields) => Types.POJO('Holder', { ...fields, after: Types.INT });
  for (const [from, to] of [
    [avroMode(), undefined],
    [undefined, avroMode()],
  ]) {
    const old = holder({ inner: Types.AVRO(record('R', { a: 'int' })) }).createSerializer(from);
    const migrate = (type) =>
      type
        .createSerializer(to)
        .resolveCompatibility(old.snapshot())
        .reader.decode(old.encode({ inner: { a: 1 }, after: 2 }));
    t.deepEqual(migrate(holder({ inner: Types.AVRO(record('R', { a: 'long' })) })), {
      inner: { a: 1n },
      after: 2,
    });
    t.deepEqual(migrate(holder({})), { after: 2 });
  }
});

test('in Avro mode, a member added to an inner union leaves the bytes as they are', (t) => {
  const holder = (...inner) =>
    Types.POJO('Holder', { value: Types.UNION(Types.UNION(...inner), Types.STRING) }).createSerializer(
      avroMode(),
    );
  const [before, after] = [holder(Types.INT), holder(Types.INT, Types.BOOLEAN)];
  t.is(after.resolveCompatibility(before.snapshot()).verdict, 'as-is');
  t.deepEqual(after.decode(before.encode({ value: 'a' })), { value: 'a' });
});
