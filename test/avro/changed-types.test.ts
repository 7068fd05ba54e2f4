// A file that is read with another described type gives what a snapshot gives.
import { readFileSync } from 'node:fs';
import test from 'ava';
import {
  AvroMessages,
  BigDecimal,
  DeserializationError,
  ExecutionConfig,
  readAvroContainer,
  Types,
  writeAvroContainer,
} from 'drey';
import { avroMode, bytesOf, SAMPLES } from './samples.js';

const holding = (value) => Types.POJO('Box', { value });

async function agree(t, before, today, values) {
  const boxes = values.map((value) => ({ value }));
  const [old, now] = [before, today].map((type) => holding(type).createSerializer(avroMode()));
  const { verdict, reader = now } = now.resolveCompatibility(old.snapshot());
  const file = await bytesOf(writeAvroContainer(boxes, holding(before)));
  const read = readAvroContainer(file, holding(today)).toArray();
  const title = `${before} to ${today}`;
  const outcome = await read.catch((error) => (error instanceof DeserializationError ? 'refused' : error));
  // A file, like a codec, refuses only the values that it cannot hold.
  const byCodec = async () =>
    holding(today).createCodec().decodeAll(holding(before).createCodec().encodeAll(boxes));
  const expected =
    verdict === 'incompatible'
      ? await byCodec().catch(() => 'refused')
      : reader.decodeAll(old.encodeAll(boxes));
  t.deepEqual(outcome, expected, title);
  return verdict;
}

test('every pair of basic types, enums and typed arrays', async (t) => {
  const samples = Object.values(SAMPLES).slice(0, Object.keys(SAMPLES).indexOf('list'));
  for (const [before, ...values] of samples)
    for (const [today] of samples) await agree(t, before, today, values);
});

const { INT, INT64, CHAR, LONG, DATE, STRING, LIST, SET, MAP, UNION, NULLABLE, OPTIONAL, TUPLE, ENUM } =
  Types;
const tree = (leaf) => {
  const type = UNION(leaf, LIST(Types.LAZY(() => type)));
  return type;
};

const MIGRATIONS = {
  'union of one Avro type': [UNION(INT, CHAR), UNION(CHAR, INT), 1, 'a'],
  'union of longs': [UNION(LONG, DATE), UNION(DATE, INT64), 1, new Date(1)],
  'union of lists': [UNION(LIST(INT), LIST(CHAR)), UNION(LIST(CHAR), LIST(INT)), [1], ['a']],
  'union of collections': [UNION(LIST(INT), SET(INT)), UNION(SET(LONG), LIST(LONG)), [1], new Set([1])],
  'union of tuples': [UNION(TUPLE(CHAR), TUPLE(INT)), UNION(TUPLE(INT64), TUPLE(STRING)), ['a'], [1]],
  'union of enums': [UNION(ENUM(['A']), ENUM(['B'])), UNION(ENUM(['C', 'B']), ENUM(['D', 'A'])), 'A', 'B'],
  'inner union': [UNION(UNION(INT, CHAR), DATE), UNION(DATE, UNION(STRING, INT64)), 1, 'a', new Date(1)],
  absent: [LIST(NULLABLE(OPTIONAL(INT))), LIST(OPTIONAL(NULLABLE(INT))), [null, undefined, 1]],
  keys: [MAP(CHAR, INT), MAP(STRING, Types.BIG_DEC), new Map([['a', 1]])],
  recursion: [tree(INT), tree(Types.BIG_INT), [1, [2, []]]],
  'from generic': [Types.GENERIC(), LIST(INT64), [1, 2]],
  'from generic to a union': [Types.GENERIC(), NULLABLE(UNION(INT, STRING)), 1, 'a', null],
};

for (const [name, [before, today, ...values]] of Object.entries(MIGRATIONS))
  test(name, async (t) => t.not(await agree(t, before, today, values), 'incompatible'));

test('a list does not become a set', async (t) =>
  t.is(await agree(t, LIST(INT), SET(INT), [[1]]), 'incompatible'));

test('a refusal names the described types', async (t) => {
  const file = await bytesOf(writeAvroContainer([{ value: 'a' }], holding(CHAR)));
  await t.throwsAsync(readAvroContainer(file, holding(INT)).toArray(), {
    message: /^Box\.value: .* stored as CHAR, but today it is INT,/,
  });
});

test('a file that does not name its described types widens too', async (t) => {
  const file = readFileSync(new URL('../fixtures/avro/v1/derived.avro', import.meta.url));
  const [first] = await readAvroContainer(
    file,
    Types.POJO('Wider', { int: Types.BIG_INT, int64: Types.BIG_DEC }),
  ).toArray();
  t.deepEqual(first, { int: -(2n ** 31n), int64: new BigDecimal(-(2n ** 63n)) });
});

test('in such a file, members of one Avro type keep their places', async (t) => {
  const type = UNION(Types.BYTE, CHAR, Types.SHORT, INT);
  const values = [1, 'a', 1000, 100_000];
  const file = await bytesOf(writeAvroContainer(values, type));
  file.write('else', file.indexOf('drey.schema'));
  t.deepEqual(await readAvroContainer(file, type).toArray(), values);
  t.notThrows(() => new AvroMessages(type, { writtenWith: [type] }));
});

/** One build of a program, in which a minifier has named the two subclasses. */
function minified(depositName, withdrawalName, names = []) {
  class Entry {
    amount = 1;
  }
  const Deposit = class extends Entry {
    credit() {}
  };
  const Withdrawal = class extends Entry {
    debit() {}
  };
  const config = new ExecutionConfig();
  const subclasses = [
    [Deposit, depositName],
    [Withdrawal, withdrawalName],
  ].map(([target, value], index) => {
    Object.defineProperty(target, 'name', { value });
    config.registerPojoType(target, { name: names[index] });
    return () => Types.POJO(target, {}, { extends: type });
  });
  const type = Types.POJO(
    Entry,
    { amount: INT },
    { subclasses: () => subclasses.map((describe) => describe()) },
  );
  return { type, config, values: [new Deposit(), new Withdrawal()] };
}

test('classes whose minified names were swapped are not confused', async (t) => {
  for (const names of [[], ['Deposit', 'Withdrawal']]) {
    const [before, today] = [minified('t', 'r', names), minified('r', 't', names)];
    const file = await bytesOf(writeAvroContainer(before.values, before.type, { config: before.config }));
    t.deepEqual(await readAvroContainer(file, today.type, { config: today.config }).toArray(), today.values);
  }
});

test('objects without a name, as schemas of zod give them, go by their fields', async (t) => {
  const object = (fields) => Types.POJO('Object', { id: INT, ...fields });
  const tagged = (key, ...tags) => UNION(...tags.map((tag) => object({ [key]: Types.LITERAL(tag) })));
  const [card, iban] = [{ card: OPTIONAL(STRING) }, { iban: OPTIONAL(STRING) }];
  const changes = [
    [
      UNION(object(card), object(iban)),
      UNION(object(card), object({ ...iban, bic: OPTIONAL(STRING) })),
      { id: 1, iban: 'x' },
    ],
    [tagged('type', 'a', 'b'), tagged('kind', 'b', 'a'), { id: 1, type: 'a' }],
    [
      tagged('type', 'a', 'b'),
      UNION(...['b', 'a'].map((tag) => object({ type: Types.LITERAL(tag), version: Types.LITERAL(2) }))),
      { id: 1, type: 'a' },
    ],
    [object({}), tagged('type', 'b', 'a'), { id: 1 }],
  ];
  const verdicts = [];
  for (const [before, today, value] of changes) verdicts.push(await agree(t, before, today, [value]));
  t.deepEqual(verdicts, ['after-migration', 'incompatible', 'after-migration', 'incompatible']);
});

/** A file as release 0.2.0 wrote it, whose schema names its described types and carries no snapshot. */
async function earlierFile(values, type) {
  const file = await bytesOf(writeAvroContainer(values, type));
  file.write('else', file.indexOf('drey.description'));
  return file;
}

test('a file whose schema carries no snapshot is held to the same declarations', async (t) => {
  const object = (fields, options = {}) => Types.POJO('Object', fields, options);
  const read = async (before, today, value) =>
    (await readAvroContainer(await earlierFile([value], before), today).toArray())[0];
  const [named, renamed] = [object({ nick: STRING }), { name: OPTIONAL(STRING) }];
  await t.throwsAsync(read(named, object(renamed), { nick: 'a' }), { message: /may be a renaming/ });
  t.deepEqual(await read(named, object(renamed, { removed: ['nick'] }), { nick: 'a' }), {});
  t.is(
    await read(
      named,
      INT.migratedFrom(named, ({ nick }) => nick.length),
      { nick: 'ann' },
    ),
    3,
  );
  t.is(await read(ENUM(['A', 'B']), ENUM(['A', 'OTHER'], { otherwise: 'OTHER' }), 'B'), 'OTHER');
  const days = object({ days: NULLABLE(INT) }, { defaults: { days: 30 } });
  t.deepEqual(await read(object({ days: OPTIONAL(NULLABLE(INT)) }), days, {}), { days: 30 });
  t.deepEqual(await read(object({ days: OPTIONAL(NULLABLE(INT)) }), days, { days: null }), { days: null });
  await t.throwsAsync(read(INT, UNION(INT64, Types.DOUBLE), 1), { message: /several members/ });
  await t.throwsAsync(read(TUPLE(INT, INT), TUPLE(INT), [1, 2]), { message: /would lose/ });
  const [untagged, tagged] = [object({ id: INT }), object({ kind: Types.LITERAL('a'), id: INT })];
  await t.throwsAsync(read(UNION(untagged, tagged), UNION(tagged, STRING), { id: 1 }), {
    message: /no member/,
  });
});
