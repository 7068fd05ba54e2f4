// What a change needs to declare, and what is refused without it. Each case runs in codecs, state and Avro files.
import test from 'ava';
import { BigDecimal, Instant, TypeDeclarationError, Types } from 'drey';
import { reads, refuses } from './everywhere.js';

const { BOOLEAN, DOUBLE, ENUM, INT, INT64, LIST, LITERAL, NULLABLE, OPTIONAL, POJO, STRING, TUPLE, UNION } =
  Types;
const object = (fields, options = {}) => POJO('Object', fields, options);

test('a field that is dropped while another is added needs an alias or removed', async (t) => {
  const before = POJO('User', { id: INT, nick: STRING });
  const today = (options) => POJO('User', { id: INT, name: OPTIONAL(STRING) }, options);
  const ann = { id: 1, nick: 'ann' };
  await refuses(t, before, today(), ann, /has the field nick and lacks name, which may be a renaming/);
  await reads(t, before, today({ aliases: { name: ['nick'] } }), ann, { id: 1, name: 'ann' });
  await reads(t, before, today({ removed: ['nick'] }), ann, { id: 1 });
  await reads(t, before, POJO('User', { id: INT }), ann, { id: 1 });
});

test('that holds value by value for an optional field, and for data with no description', async (t) => {
  const today = POJO('User', { id: INT, name: OPTIONAL(STRING) });
  await refuses(t, POJO('User', { id: INT, nick: OPTIONAL(STRING) }), today, { id: 1 }, /renaming/, {
    expected: { id: 1 },
  });
  await reads(t, Types.GENERIC(), today, { id: 1, nick: 'ann' }, /nick and lacks name/);
  await reads(t, Types.GENERIC(), today, { id: 1, nick: 'ann', name: 'Ann' }, { id: 1, name: 'Ann' });
  await reads(t, Types.GENERIC(), today, { id: 1 }, { id: 1 });
});

test('old code reads a version that renamed a field, replaced one, or renamed the type', async (t) => {
  const old = POJO('Account', { balance: INT, note: OPTIONAL(STRING) }, { defaults: { balance: 0 } });
  const options = { aliases: { cents: ['balance'] }, removed: ['note'], formerNames: ['Account'] };
  const newer = POJO('Wallet', { cents: INT, owner: STRING }, options);
  const value = { cents: 500, owner: 'ann' };
  await reads(t, newer, old, value, { balance: 500 });
  await reads(t, UNION(STRING, newer), UNION(old, STRING), value, { balance: 500 });
  t.is(
    newer.createCodec().fingerprint,
    POJO('Wallet', { cents: INT, owner: STRING }).createCodec().fingerprint,
  );
});

test('old code reads a version that renamed the tag of a union', async (t) => {
  const union = (tag, options = {}) =>
    UNION(...['a', 'b'].map((value) => object({ [tag]: LITERAL(value), n: INT }, options)));
  await reads(
    t,
    union('kind', { aliases: { kind: ['type'] } }),
    union('type'),
    { kind: 'b', n: 1 },
    { type: 'b', n: 1 },
  );
});

test('a codec follows the aliases of the versions in its history', (t) => {
  const user = (name, ...aliases) =>
    POJO('User', { [name]: OPTIONAL(STRING) }, { aliases: { [name]: aliases } });
  const [first, second, today] = [user('nick'), user('name', 'nick'), user('fullName', 'name')];
  const bytes = first.createCodec().encode({ nick: 'ann' });
  t.deepEqual(today.createCodec({ history: [first, second] }).decode(bytes), { fullName: 'ann' });
  t.throws(() => today.createCodec({ history: [first] }).decode(bytes), { message: /may be a renaming/ });
});

test("one message's aliases do not decide how another message is read", (t) => {
  const old = POJO('P', { a: OPTIONAL(INT), b: OPTIONAL(INT) }).createCodec();
  const [asA, asB, bare] = [['a'], ['b'], []].map((aliases) =>
    POJO('P', { c: OPTIONAL(INT) }, { aliases: { c: aliases } })
      .createCodec({ selfDescribing: true })
      .encode({ c: 1 }),
  );
  for (let round = 0; round < 2; round++) {
    t.throws(() => old.decode(bare), { message: /may be a renaming/ });
    t.deepEqual([old.decode(asA), old.decode(asB)], [{ a: 1 }, { b: 1 }]);
  }
});

test('objects of one structure do not share their aliases', (t) => {
  const old = TUPLE(...['a', 'b'].map(() => object({ balance: OPTIONAL(INT) })));
  const newer = TUPLE(object({ cents: INT }, { aliases: { cents: ['balance'] } }), object({ cents: INT }));
  const bytes = newer.createCodec().encodeAll([[{ cents: 1 }, { cents: 2 }]]);
  t.throws(() => old.createCodec().decodeAll(bytes), { message: /may be a renaming/ });
});

test('a default beats an invented null', async (t) => {
  const today = object({ days: NULLABLE(INT) }, { defaults: { days: 30 } });
  await reads(t, object({ days: OPTIONAL(INT) }), today, {}, { days: 30 });
  await reads(t, object({ days: NULLABLE(OPTIONAL(INT)) }), today, {}, { days: 30 });
  await reads(t, object({ days: OPTIONAL(NULLABLE(INT)) }), today, { days: null }, { days: null });
  await reads(t, Types.GENERIC(), today, { days: undefined }, { days: 30 });
  const anything = (n) => object({ any: Types.GENERIC(), n }, { defaults: { any: 30 } });
  await reads(t, anything(INT), anything(INT64), { any: undefined, n: 1 }, { any: undefined, n: 1n });
});

test('an enum widens to STRING, and a member that it lacks fails only the values that hold it', async (t) => {
  const [few, more] = [ENUM(['NEW', 'PAID']), ENUM(['NEW', 'PAID', 'LOST'])];
  await reads(t, few, STRING, 'PAID', 'PAID');
  await reads(t, ENUM({ Low: 'low' }), STRING, 'low', 'low');
  await refuses(t, more, few, 'PAID', /member LOST/, { expected: 'PAID' });
  await refuses(t, more, few, 'LOST', /member LOST/);
  await refuses(t, STRING, few, 'PAID', /stored as STRING/, { expected: 'PAID' });
  await refuses(t, STRING, few, 'LOST', /stored as STRING/);
});

test('otherwise stands for any member that the enum lacks', async (t) => {
  const today = ENUM(['NEW', 'OTHER'], { otherwise: 'OTHER' });
  for (const before of [
    ENUM(['LOST', 'NEW']),
    STRING,
    Types.GENERIC(),
    UNION(LITERAL('LOST'), LITERAL('NEW')),
  ]) {
    await reads(t, before, today, 'LOST', 'OTHER');
    await reads(t, before, today, 'NEW', 'NEW');
  }
  await reads(t, ENUM({ A: 1, B: 2 }), ENUM({ None: 0, A: 2 }, { otherwise: 0 }), 2, 0);
  await reads(t, UNION(ENUM(['LOST', 'NEW']), INT), UNION(INT, today), 'LOST', 'OTHER');
  t.throws(() => today.createCodec().encode('LOST'), { name: 'SerializationError' });
});

test('old code reads those values of a wider type that it can hold', async (t) => {
  for (const [wide, narrow, fits, expected, beyond] of [
    [INT64, INT, 5n, 5, 2n ** 40n],
    [DOUBLE, INT, 5, 5, 0.5],
    [DOUBLE, Types.FLOAT, 0.5, 0.5, 0.1],
    [Types.BIG_DEC, INT64, new BigDecimal(5n), 5n, BigDecimal.parse('5.0')],
    [Types.INSTANT, Types.DATE, new Instant(1n), new Date(1000), new Instant(1n, 1)],
    [NULLABLE(INT), INT, 5, 5, null],
    [UNION(INT, STRING), INT, 5, 5, 'five'],
    [UNION(INT, INT64), UNION(INT, STRING), 5, 5, 5n],
    [LIST(INT), LIST(BOOLEAN), [], [], [1]],
    [Types.TUPLE_WITH_REST([INT], INT), TUPLE(INT), [1], [1], [1, 2]],
  ]) {
    await refuses(t, wide, narrow, fits, /^stored/, { expected });
    await refuses(t, wide, narrow, beyond, /stored/);
  }
});

const entry = (kind, more = {}, options = {}) =>
  object({ kind: LITERAL(kind), cents: INT, ...more }, options);

test('no tag is invented where two members could take the value', async (t) => {
  const entries = UNION(entry('deposit'), entry('withdrawal', { fee: INT }, { defaults: { fee: 0 } }));
  await refuses(t, object({ cents: INT }), entries, { cents: 5 }, /several members/);
  await refuses(
    t,
    object({ type: ENUM(['deposit', 'withdrawal']), cents: INT }),
    entries,
    { type: 'withdrawal', cents: 5 },
    /no member/,
  );
  await reads(
    t,
    object({ cents: INT, fee: INT }),
    entries,
    { cents: 5, fee: 1 },
    { kind: 'withdrawal', cents: 5, fee: 1 },
  );
  await refuses(
    t,
    UNION(object({ cents: INT }), entry('deposit')),
    UNION(entry('deposit'), STRING),
    { cents: 5 },
    /no member/,
  );
  await refuses(
    t,
    object({ cents: INT64 }),
    UNION(entry('a'), entry('b', { cents: INT64 })),
    { cents: 5n },
    /several members/,
  );
  await reads(t, Types.GENERIC(), entries, { cents: 5 }, /several members/);
  await reads(
    t,
    Types.GENERIC(),
    entries,
    { kind: 'withdrawal', cents: 5 },
    { kind: 'withdrawal', cents: 5, fee: 0 },
  );
});

test('a member goes by its tag, whatever else changed', async (t) => {
  const version = { version: LITERAL(1) };
  const before = UNION(entry('a', { ...version, gone: INT }), entry('b', version));
  const today = UNION(
    entry('b', { ...version, gone: OPTIONAL(INT) }),
    entry('a', version),
    entry('c', version),
  );
  await reads(
    t,
    before,
    today,
    { kind: 'a', version: 1, cents: 5, gone: 1 },
    { kind: 'a', version: 1, cents: 5 },
  );
  await reads(
    t,
    UNION(entry('a'), entry('b')),
    object({ kind: ENUM(['b', 'a']), cents: INT }),
    { kind: 'a', cents: 5 },
    { kind: 'a', cents: 5 },
  );
  const pair = (tag, type) => TUPLE(LITERAL(tag), type);
  await reads(
    t,
    UNION(pair('a', INT), pair('b', INT)),
    UNION(pair('b', INT64), pair('a', DOUBLE)),
    ['b', 1],
    ['b', 1n],
  );
});

test('an enum is a tag where every member has one, and naming a member keeps it', async (t) => {
  const before = UNION(object({ kind: ENUM(['a', 'b']), gone: INT }), object({ kind: LITERAL('c') }));
  await reads(
    t,
    before,
    UNION(object({ kind: LITERAL('c') }), object({ kind: ENUM(['a', 'b']) })),
    { kind: 'b', gone: 1 },
    { kind: 'b' },
  );
  const members = [{ x: INT }, { x: INT, y: OPTIONAL(INT) }];
  const named = members.map((fields, at) => POJO(`Member${at}`, fields, { formerNames: ['Object'] }));
  await reads(t, UNION(...members.map((fields) => object(fields))), UNION(...named), { x: 1 }, { x: 1 });
});

test('keys that a change would make one are refused', async (t) => {
  const lowered = STRING.migratedFrom(STRING, (text) => text.toLowerCase());
  await reads(t, Types.SET(STRING), Types.SET(lowered), new Set(['a', 'B']), new Set(['a', 'b']));
  await reads(t, Types.SET(STRING), Types.SET(lowered), new Set(['a', 'A']), /two that become one/);
});

test('a member without a name or a tag goes only where it is held whole', async (t) => {
  const before = UNION(object({ id: INT, iban: STRING }), object({ id: INT, card: STRING }));
  const today = (options) => object({ id: INT, iban: OPTIONAL(STRING) }, options);
  await refuses(t, before, today(), { id: 1, card: '4111' }, /\{ .*card: STRING.* \}, which no member/);
  await refuses(t, before, today(), { id: 1, iban: 'DE' }, /no member/, { expected: { id: 1, iban: 'DE' } });
  await reads(t, before, today({ removed: ['card'] }), { id: 1, card: '4111' }, { id: 1 });
  await reads(t, Types.GENERIC(), UNION(today(), STRING), { id: 1, card: '4111' }, /no member/);
});

test('a minified class that is gone is not read as another that has its fields', (t) => {
  const minified = (target) => POJO(Object.defineProperty(target, 'name', { value: 'e' }), { cents: INT });
  const deposits = minified(
    class {
      credit() {}
    },
  );
  const withdrawals = minified(
    class {
      debit() {}
    },
  );
  const snapshot = UNION(deposits, withdrawals).createSerializer().snapshot();
  t.regex(UNION(deposits, STRING).createSerializer().resolveCompatibility(snapshot).reason, /no member/);
});

test('a number that two members would give different forms is refused', async (t) => {
  await refuses(t, INT, UNION(INT64, DOUBLE), 1, /several members/);
  await reads(t, INT, UNION(INT64, DOUBLE).migratedFrom(INT, BigInt), 1, 1n);
  await reads(t, ENUM(['a', 'b']), UNION(LITERAL('b'), INT, ENUM(['a', 'c'])), 'b', 'b');
});

test('a union of 2,000 members that all change is matched without comparing each with all', (t) => {
  const union = (member) => {
    const groups = Array.from({ length: 10 }, (_, group) =>
      UNION(...Array.from({ length: 200 }, (_unused, at) => member(group * 200 + at))),
    );
    return UNION(...groups);
  };
  for (const fields of [
    (n) => ({ kind: LITERAL(n) }),
    (n) => ({ [`own${n}`]: INT }),
    (n) => ({ body: LIST(object({ kind: LITERAL(n) })) }),
  ]) {
    let looks = 0;
    const counted = (n) => {
      const { descriptor } = object({ id: INT, ...fields(1999 - n), added: OPTIONAL(INT) });
      const { fields: own } = descriptor;
      return { descriptor: Object.defineProperty(descriptor, 'fields', { get: () => (looks++, own) }) };
    };
    const today = union(counted).createSerializer();
    const { verdict } = today.resolveCompatibility(
      union((n) => object({ id: INT, ...fields(n) }))
        .createSerializer()
        .snapshot(),
    );
    t.is(verdict, 'after-migration');
    t.true(looks < 2000 * 50, `${looks} looks at a member's fields`);
  }
});

const open = (fields, rest = STRING, options = {}) => object(fields, { rest, ...options });

test('a property moves between the fields and the rest of an open object', async (t) => {
  const value = { id: 1, colour: 'red', size: 'L' };
  await reads(t, open({ id: INT }), open({ id: INT, colour: OPTIONAL(ENUM(['red'])) }), value, value);
  await reads(t, open({ id: INT }), open({ id: INT, colour: OPTIONAL(INT) }), value, /colour: expected/);
  await reads(
    t,
    open({ id: INT }),
    open({ id: INT, hue: OPTIONAL(STRING) }, STRING, { aliases: { hue: ['colour'] } }),
    value,
    { id: 1, hue: 'red', size: 'L' },
  );
  await reads(t, open({ id: INT, colour: STRING }), open({ id: INT }), value, value);
  await reads(
    t,
    object({ id: INT, colour: STRING, size: OPTIONAL(STRING) }),
    open({ id: INT }, Types.GENERIC()),
    { id: 1, colour: 'red' },
    { id: 1, colour: 'red' },
  );
  await reads(
    t,
    object({ id: INT, colour: STRING, size: STRING }),
    open({ id: INT }, STRING, { removed: ['size'] }),
    value,
    { id: 1, colour: 'red' },
  );
  await reads(t, open({}, INT), open({}, INT64), { a: 1 }, { a: 1n });
  await reads(t, Types.GENERIC(), open({ id: INT64 }), value, { ...value, id: 1n });
  await refuses(t, open({ id: INT }), object({ id: INT }), value, /other properties/);
  await refuses(t, open({ id: INT }), object({ id: INT }), { id: 1 }, /other properties/, {
    expected: { id: 1 },
  });
  await reads(t, TUPLE(INT, INT), Types.TUPLE_WITH_REST([INT], INT64), [1, 2], [1, 2n]);
});

test('declarations that contradict each other are refused', (t) => {
  for (const [declare, message] of [
    [
      () => POJO('P', { a: INT }, { removed: ['a'] }),
      /'a' is listed as removed, but it stands for the field a/,
    ],
    [() => POJO('P', { a: INT }, { removed: 'b' }), /removed: expected an array of names/],
    [
      () => POJO('P', { b: INT }, { extends: POJO('Q', { a: INT }), aliases: { b: ['a'] } }),
      /alias 'a' also stands/,
    ],
    [() => ENUM(['A'], { otherwise: 'B' }), /otherwise: expected a member of the enum, got 'B'/],
    [() => INT.migratedFrom(STRING), /expected a function/],
    [
      () => INT.migratedFrom(STRING, Number).migratedFrom(DOUBLE, Number),
      /one migratedFrom for each version/,
    ],
  ])
    t.throws(declare, { instanceOf: TypeDeclarationError, message });
});
