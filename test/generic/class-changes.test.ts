// A described class changes while its instances are stored inside generic values, which have no snapshot.
import { readFileSync } from 'node:fs';
import test from 'ava';
import { ExecutionConfig, JsonConverter, Types } from 'drey';
import fc from 'fast-check';
import { compileProject, withoutCodeGeneration } from '../compile/compiled.js';

/** One version of the class User, with a codec for any value. */
function version(fields, options = {}, describe = (type, _make) => type) {
  const User = class User {};
  const make = (properties) => Object.assign(new User(), properties);
  const type = describe(Types.POJO(User, fields, options), make);
  const config = new ExecutionConfig().registerKryoType(type);
  return { User, type, make, config, codec: Types.GENERIC().createCodec({ config }) };
}

/** Often enough for the reader to generate code for the layout. */
function read(before, properties, after) {
  const bytes = before.codec.encode([before.make(properties)]);
  const results = Array.from({ length: 8 }, () => after.codec.decode(bytes)[0]);
  if (!results.every((user) => user instanceof after.User)) throw new Error('Another class came back');
  return results.map((user) => ({ ...user }));
}

const becomes = (t, before, stored, after, expected) =>
  t.deepEqual(read(before, stored, after), Array(8).fill(expected));

const { STRING, INT, DOUBLE } = Types;
const v1 = version({ nick: STRING, cents: INT });
const ann = { nick: 'ann', cents: 250 };

test('aliases, defaults and removed hold', (t) => {
  const v2 = version(
    { name: STRING, tags: Types.LIST(STRING), note: Types.NULLABLE(STRING), age: Types.OPTIONAL(INT) },
    { aliases: { name: ['nick'] }, defaults: { tags: ['new'] }, removed: ['cents'] },
  );
  becomes(t, v1, ann, v2, { name: 'ann', tags: ['new'], note: null });
  const [first, second] = read(v1, ann, v2);
  t.not(first.tags, second.tags);
  const [before, after] = [v1, v2].map(({ config }) => new JsonConverter(Types.GENERIC(), { config }));
  t.deepEqual(after.parse(before.stringify(v1.make(ann))), v2.make({ name: 'ann', tags: ['new'] }));
});

test('a change that may be a renaming is refused, and any other instance comes back as it was stored', (t) => {
  for (const name of [STRING, Types.OPTIONAL(STRING), Types.NULLABLE(STRING)])
    t.throws(() => read(v1, ann, version({ name, cents: INT })), {
      message: /^value\[0\]\.nick: .* give name the alias 'nick'\. If not, declare removed: \['nick'\]/,
    });
  // These are also the bytes that version 0.2 wrote for an instance whose role was never assigned.
  becomes(t, v1, ann, version({ nick: STRING, cents: INT, role: STRING }), ann);
  becomes(t, v1, ann, version({ nick: STRING }), ann);
});

test('the version that wrote an instance reads it as it was, whatever it lacks or adds', (t) => {
  const v2 = version(
    { name: STRING, role: STRING, note: Types.NULLABLE(STRING) },
    { aliases: { name: ['nick'] }, defaults: { role: 'member' }, removed: ['cents'] },
  );
  for (const odd of [
    {},
    { nick: 'ann' },
    { name: 'a', cents: 1 },
    { name: 'a', cache: 1 },
    { 7: 1, nick: 'a' },
  ])
    becomes(t, v2, odd, v2, odd);
});

test('migratedFrom runs once, in a chain, also where the fields stay the same', (t) => {
  const fields = { nick: STRING, cents: DOUBLE };
  const v2 = version(fields, {}, (type, make) =>
    type.migratedFrom(v1.type, (user) => make({ ...user, cents: user.cents / 100 })),
  );
  const v3 = version({ text: STRING }, {}, (type, make) =>
    type.migratedFrom(v2.type, ({ nick, cents }) => make({ text: `${nick} $${cents}` })),
  );
  becomes(t, v1, ann, v2, { nick: 'ann', cents: 2.5 });
  becomes(t, v2, ann, v2, ann);
  becomes(t, v1, ann, v3, { text: 'ann $2.5' });
  becomes(t, v2, ann, v3, { text: 'ann $250' });
  t.throws(() => read(v2, ann, v1), { message: /stored after a migratedFrom that today's User lacks/ });

  // Giving the value a description later does not run the function again.
  const described = Types.LIST(v2.type).createCodec({ history: [v2.codec.snapshot()] });
  t.deepEqual(described.decode(v1.codec.encode([v1.make(ann)])), [v2.make({ nick: 'ann', cents: 2.5 })]);
  t.deepEqual(described.decode(v2.codec.encode([v2.make(ann)])), [v2.make(ann)]);
});

test('the result of migratedFrom is checked', (t) => {
  const v2 = version({ dollars: DOUBLE }, {}, (type, make) =>
    type.migratedFrom(v1.type, () => make({ dollars: '2' })),
  );
  t.throws(() => read(v1, ann, v2), {
    message: /^value\[0\]\.dollars: .*Correct the function that migratedFrom/,
  });
});

test('migratedFrom on a field, otherwise and the aliases of a nested plain object hold', (t) => {
  const before = version({
    prices: Types.LIST(Types.POJO('Price', { amount: INT })),
    states: Types.SET(Types.ENUM(['NEW', 'LOST'])),
    home: Types.NULLABLE(Types.POJO('Address', { zip: STRING })),
  });
  const dollars = DOUBLE.migratedFrom(INT, (cents) => cents / 100);
  const after = version({
    prices: Types.LIST(Types.POJO('Price', { amount: dollars })),
    states: Types.SET(Types.ENUM(['NEW', 'OTHER'], { otherwise: 'OTHER' })),
    home: Types.NULLABLE(
      Types.POJO(
        'Address',
        { code: STRING, land: STRING },
        { aliases: { code: ['zip'] }, defaults: { land: 'NL' } },
      ),
    ),
  });
  const shared = { amount: 250 };
  const today = {
    prices: [{ amount: 2.5 }, { amount: 2.5 }],
    states: new Set(['NEW', 'OTHER']),
    home: { code: '1011', land: 'NL' },
  };
  const stored = { prices: [shared, shared], states: new Set(['NEW', 'LOST']), home: { zip: '1011' } };
  becomes(t, before, stored, after, today);
  becomes(t, after, today, after, today);
});

test('a mapped field may be renamed and migrated', (t) => {
  const urls = Types.MAPPED(URL, STRING, { to: (url) => url.href, from: (href) => new URL(href) });
  const hosts = STRING.migratedFrom(urls, (url) => url.host);
  const before = version({ page: urls });
  const stored = { page: new URL('https://example.org/a') };
  becomes(t, before, stored, version({ site: urls }, { aliases: { site: ['page'] } }), { site: stored.page });
  becomes(t, before, stored, version({ page: hosts }), { page: 'example.org' });
});

test('cycles, shared instances and the fields of a subclass survive a migration', (t) => {
  const before = version({ nick: STRING, boss: Types.GENERIC() });
  const after = version({ name: STRING, boss: Types.GENERIC() }, {}, (type, make) =>
    type.migratedFrom(before.type, ({ nick, boss }) => make({ name: nick, boss })),
  );
  const [Admin, LaterAdmin] = [before, after].map(({ User }) => class Admin extends User {});
  const admin = Object.assign(new Admin(), { nick: 'ann', level: 9 });
  admin.boss = admin;
  const codecOf = ({ config }, target) =>
    Types.GENERIC().createCodec({ config: config.registerKryoType(target) });
  const [first, second] = codecOf(after, LaterAdmin).decode(codecOf(before, Admin).encode([admin, admin]));
  t.true(first instanceof LaterAdmin && first === second && first.boss === first);
  t.deepEqual({ ...first, boss: null }, { name: 'ann', level: 9, boss: null });
});

test('reads the note that version 0.3 stored', (t) => {
  const stored = JSON.parse(readFileSync('test/fixtures/generic/version-note-1.json', 'utf8'));
  class Price {}
  const tax = DOUBLE.migratedFrom(INT, (cents) => cents / 100);
  const prices = Types.POJO(Price, { amount: DOUBLE, tax, note: Types.NULLABLE(STRING) }).migratedFrom(
    Types.POJO('Price', { amount: INT }),
    () => t.fail(),
  );
  const serializer = Types.GENERIC().createSerializer(new ExecutionConfig().registerKryoType(prices));
  t.deepEqual({ ...serializer.decode(Buffer.from(stored.price, 'hex')) }, { amount: 2.5, tax: 1 });
});

test('a compiled codec migrates instances too', async (t) => {
  const { load } = await compileProject(
    t,
    {
      'user.ts': `export class User { name = ''; dollars = 0; tags: string[] = []; pin = 1234 }`,
      'codecs.ts': `import { ExecutionConfig, Types } from 'drey/serializers';
        import { User } from './user.js';
        import { toDollars } from './money.js';
        const users = Types.POJO(
          User,
          { name: Types.STRING, dollars: Types.DOUBLE.migratedFrom(Types.INT, toDollars), tags: Types.LIST(Types.STRING) },
          { aliases: { name: ['nick'], dollars: ['cents'] }, defaults: { tags: ['new'] }, transient: ['pin'] },
        );
        export const anything = Types.GENERIC().createCodec({ config: new ExecutionConfig().registerKryoType(users) });`,
      'money.ts': 'export const toDollars = (cents: number) => cents / 100;',
    },
    '-o',
    'codecs.compiled.js',
  );
  const [{ anything }, { User }] = [await load('codecs.compiled.js'), await load('user.ts')];
  const bytes = v1.codec.encode(v1.make(ann));
  const [migrated, copied] = withoutCodeGeneration(() => [anything.decode(bytes), anything.copy(new User())]);
  t.deepEqual({ ...migrated }, { name: 'ann', dollars: 2.5, tags: ['new'] });
  t.deepEqual({ ...copied }, { name: '', dollars: 0, tags: [] });
});

// In the model, field number n always means n times the scale that its version stores it in.
const CHANGES = {
  rename: (fields, at, step) =>
    fields.with(at, { ...fields[at], name: `f${step}`, aliases: [...fields[at].aliases, fields[at].name] }),
  renameUndeclared: (fields, at, step) =>
    fields.with(at, { ...fields[at], name: `f${step}`, aliases: [], hasDefault: true }),
  add: (fields, _at, step) => [
    ...fields,
    { id: 10 + step, name: `f${step}`, aliases: [], type: DOUBLE, scale: 1, hasDefault: true },
  ],
  rescale: (fields, at) =>
    fields.with(at, {
      ...fields[at],
      scale: 2 * fields[at].scale,
      type: DOUBLE.migratedFrom(fields[at].type, (value) => 2 * value),
    }),
};

test('through random changes and in both directions, a value keeps its meaning or is refused', (t) => {
  const valueOf = (fields) => Object.fromEntries(fields.map(({ name, id, scale }) => [name, id * scale]));
  const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(CHANGES)), fc.nat()), { maxLength: 5 });
  const property = fc.property(steps, (changes) => {
    const models = [[1, 2].map((id) => ({ id, name: `a${id}`, aliases: [], type: DOUBLE, scale: 1 }))];
    for (const [step, [kind, at]] of changes.entries())
      models.push(CHANGES[kind](models.at(-1), at % models.at(-1).length, step));
    const versions = models.map((fields) => {
      const byName = (part, among = fields) =>
        Object.fromEntries(among.map((field) => [field.name, part(field)]));
      const defaults = byName(
        () => -1,
        fields.filter(({ hasDefault }) => hasDefault),
      );
      return version(
        byName(({ type }) => type),
        { aliases: byName(({ aliases }) => aliases), defaults },
      );
    });
    for (const [from, writer] of versions.entries()) {
      for (const [to, reader] of versions.entries()) {
        const isDeclared =
          from <= to && changes.slice(from, to).every(([kind]) => kind !== 'renameUndeclared');
        let user;
        try {
          user = reader.codec.decode(writer.codec.encode(writer.make(valueOf(models[from]))));
        } catch (error) {
          if (isDeclared || error.name !== 'DeserializationError') throw error;
          continue;
        }
        for (const { id, name, scale } of models[to])
          if (user[name] !== (models[from].some((field) => field.id === id) ? id * scale : -1)) return false;
      }
    }
    return true;
  });
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 100 }));
});

const dollars = DOUBLE.migratedFrom(DOUBLE, (cents) => cents / 100);

test('migratedFrom holds in a member of a union, and in the rest of an open object', (t) => {
  const holder = (amount) =>
    version({
      price: Types.UNION(STRING, amount),
      tip: Types.UNION(Types.BOOLEAN, Types.NULLABLE(amount)),
      taxes: Types.POJO('Taxes', {}, { rest: amount }),
    });
  const today = { price: 2.5, tip: 1, taxes: { vat: 0.5 } };
  becomes(t, holder(DOUBLE), { price: 250, tip: 100, taxes: { vat: 50 } }, holder(dollars), today);
  becomes(t, holder(dollars), today, holder(dollars), today);
});

test('a value that two members could be is refused only while one of them has yet to migrate it', (t) => {
  const holder = (amount) => version({ prices: Types.UNION(Types.LIST(STRING), Types.LIST(amount)) });
  t.throws(() => read(holder(DOUBLE), { prices: [250] }, holder(dollars)), { message: /several members/ });
  becomes(t, holder(dollars), { prices: [2.5] }, holder(dollars), { prices: [2.5] });
});

test('a migratedFrom inside a mapped field is refused for the instances of another version', (t) => {
  const money = (base) => Types.MAPPED('Money', base, { to: Number, from: String });
  const [before, after] = [DOUBLE, dollars].map((base) => version({ price: money(base) }));
  const message = /Declare migratedFrom on the MAPPED type itself/;
  t.throws(() => read(before, { price: '250' }, after), { message });
  t.throws(() => read(after, { price: '2.5' }, before), { message });
  becomes(t, after, { price: '2.5' }, after, { price: '2.5' });
  const declared = money(DOUBLE).migratedFrom(money(DOUBLE), (cents) => String(Number(cents) / 100));
  becomes(t, before, { price: '250' }, version({ price: declared }), { price: '2.5' });
});

test('a migrated type that is used in one more place is not taken for the same version', (t) => {
  const holder = (...amounts) => version({ range: Types.TUPLE(...amounts) });
  const today = holder(dollars, dollars);
  becomes(t, holder(DOUBLE, DOUBLE), { range: [100, 200] }, today, { range: [1, 2] });
  becomes(t, today, { range: [1, 2] }, today, { range: [1, 2] });
  t.throws(() => read(holder(dollars, DOUBLE), { range: [1, 200] }, today), { message: /only some of/ });
});

test("one member's declarations leave the values of the union's other members alone", (t) => {
  const changed = Types.POJO('Changed', { size: INT }, { defaults: { size: 1 }, removed: ['old'] });
  const others = [
    [Types.GENERIC(), { old: 1 }],
    [Types.EITHER(INT, INT), { left: 1 }],
    [
      Types.MAPPED('Old', INT, { to: ({ old }: { old: number }) => old, from: (old) => ({ old }) }),
      { old: 1 },
    ],
  ] as const;
  for (const [other, item] of others) {
    const same = version({ item: Types.UNION(changed, other) });
    becomes(t, same, { item }, same, { item });
  }
});

test('an open object keeps a property that has the name of a removed field', (t) => {
  const same = version({ labels: Types.POJO('Labels', {}, { rest: STRING, removed: ['old'] }) });
  becomes(t, same, { labels: { old: 'kept' } }, same, { labels: { old: 'kept' } });
});
