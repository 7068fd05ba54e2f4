// Codecs that hold the user's classes, functions and serializers, run by a Node that may generate no code.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { CHECKOUT, project } from '../cli/project.js';
import { compileProject } from './compiled.js';

const TSX = import.meta.resolve('tsx');

const HEADER = `import assert from 'node:assert/strict';
import { verifySerializer } from 'drey/testing';
import * as compiled from './codecs.compiled.js';
const bytesOf = (hex) => Buffer.from(hex, 'hex');
const { expected, stored } = JSON.parse(process.argv[2]);
for (const [name, values] of Object.entries(samples)) {
  verifySerializer(compiled[name], values);
  assert.equal(compiled[name].encodeAll(values).toString('hex'), expected[name], name);
}
`;

const WRITER = `import * as codecs from './codecs.ts';
import * as data from './samples.ts';
const hexOf = (entries) => Object.fromEntries(entries.map(([name, bytes]) => [name, bytes.toString('hex')]));
const expected = hexOf(Object.entries(data.samples).map(([name, values]) => [name, codecs[name].encodeAll(values)]));
console.log(JSON.stringify({ expected, stored: hexOf(Object.entries(data.store?.() ?? {})) }));`;

/**
 * samples.ts exports `samples`, by codec, and may export `store`, which gives older bytes. The compiled codecs must meet
 * the contract, write the bytes of the originals, and pass `checks`. The result is the files that the module imports.
 */
async function compileAndRun(t, files, checks = '') {
  const check = `import { samples } from './samples.ts';\n${HEADER}${checks}`;
  const { folder, drey, node } = project(t, { ...files, 'write.ts': WRITER, 'check.ts': check });
  for (const name of ['zod', 'decimal.js'])
    symlinkSync(join(CHECKOUT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
  t.like(await drey('compile', 'codecs.ts'), { code: 0, stderr: '' });
  t.is((await drey('compile', 'codecs.ts', '--check')).code, 0, 'a second run writes the same file');
  const { stdout, stderr } = await node('--import', TSX, 'write.ts').ended;
  t.is(stderr, '');
  const strictly = node('--disallow-code-generation-from-strings', '--import', TSX, 'check.ts', stdout);
  t.like(await strictly.ended, { code: 0, stderr: '' });
  const code = readFileSync(join(folder, 'codecs.compiled.js'), 'utf8');
  return Array.from(code.matchAll(/^import .* from "(.*)";$/gm), ([, specifier]) => specifier);
}

test('plain objects from zod import only the small runtime', async (t) => {
  const imports = await compileAndRun(t, {
    'codecs.ts': `import { Types } from 'drey/serializers';
      import { z } from 'zod';
      const Tree = z.object({ name: z.string(), get children() { return z.array(Tree); } });
      export const orders = Types.from(z.object({
        id: z.uuid(), count: z.int32(), big: z.bigint(), at: z.date().default(new Date(5)), day: z.iso.date(),
        status: z.enum(['NEW', 'PAID']).default('NEW'), note: z.string().nullish(), tags: z.set(z.string()),
        totals: z.record(z.string(), z.number()), pair: z.tuple([z.string()], z.number()), tree: Tree,
        extra: z.object({ a: z.string() }).catchall(z.number()), byId: z.map(z.number(), z.boolean()),
        payment: z.discriminatedUnion('kind', [z.object({ kind: z.literal('cash') }), z.object({ kind: z.literal('card'), last: z.string() })]),
        either: z.union([z.array(z.string()), z.array(z.number()), z.object({ a: z.number() })]),
      })).createCodec();`,
    'samples.ts': `export const samples = { orders: [{
      id: '123e4567-e89b-12d3-a456-426614174000', count: 1, big: 2n ** 70n, at: new Date(0), day: '2024-02-29', status: 'PAID',
      note: null, tags: new Set(['a']), totals: { net: 1.5 }, pair: ['a', 1, 2], tree: { name: 'a', children: [{ name: 'b', children: [] }] },
      extra: { a: 'a', b: 2 }, byId: new Map([[1, true]]), payment: { kind: 'card', last: '42' }, either: [1],
    }] };`,
  });
  t.deepEqual(imports, ['drey/compiled']);
});

const SHAPES = `export class Shape { name = 'shape'; }
  export class Circle extends Shape { radius = 1; area() { return 3 * this.radius ** 2; } }
  export class Square extends Shape { side = 1; }
  export class Currency { static EUR = new Currency('EUR'); constructor(code) { this.code = code; } }`;

const MONEY = `import { TypeSerializer } from 'drey/serializers';
  export class Money { #cents; constructor(cents) { this.#cents = cents; } get cents() { return this.#cents; } }
  export class MoneySerializer extends TypeSerializer {
    serialize(money, output) { output.writeString(String(money.cents)); }
    deserialize(input) { return new Money(Number(input.readString())); }
  }`;

test('classes, subclasses, constants and serializers come from the modules that export them', async (t) => {
  const imports = await compileAndRun(
    t,
    {
      'shapes.ts': SHAPES,
      'money.ts': MONEY,
      'all.ts': "export * from './shapes.ts'; export * from './money.ts';",
      'codecs.ts': `import { ExecutionConfig, TypeInformation, Types } from 'drey/serializers';
        import { Circle, Currency, Money, MoneySerializer, Shape } from './all.ts';
        const circle = Types.POJO(Circle, { name: Types.STRING, radius: Types.DOUBLE });
        export const shapes = Types.POJO(Shape, { name: Types.STRING }, { subclasses: () => [circle] }).createCodec();
        export const prices = Types.TUPLE(TypeInformation.of(Money), Types.POJO(Currency, { code: Types.STRING }))
          .createCodec({ config: new ExecutionConfig().registerTypeWithKryoSerializer(Money, MoneySerializer) });`,
      'samples.ts': `import { Circle, Currency, Money, Shape } from './all.ts';
        export const samples = { shapes: [new Shape(), new Circle()], prices: [[new Money(5), Currency.EUR], [new Money(1), new Currency('X')]] };`,
    },
    `const { Currency, Square } = await import('./shapes.ts');
    assert.equal(compiled.prices.decode(compiled.prices.encode(samples.prices[0]))[1], Currency.EUR);
    assert.throws(() => compiled.shapes.encode(new Square()), { message: /^Shape: expected an instance of Shape, or of a subclass that the codec was made with, got one of Square/ });`,
  );
  t.deepEqual(imports, ['drey/compiled', './money.ts', './shapes.ts']);
});

test('what no module exports comes from the codec in the source, which then generates no code', async (t) => {
  const imports = await compileAndRun(t, {
    'money.ts': MONEY,
    'codecs.ts': `import { Decimal } from 'decimal.js';
      import { field, TypeInformation, Types } from 'drey/serializers';
      import { MoneySerializer } from './money.ts';
      const decimals = Types.MAPPED(Decimal, Types.STRING, { to: String, from: (text) => new Decimal(text) });
      export class Invoice {
        @field(decimals, { default: new Decimal(0) }) total = new Decimal('1.10');
        @field(Types.CUSTOM(new MoneySerializer())) fee;
        @field(Types.CUSTOM(Types.LIST(Types.STRING).createSerializer())) notes = ['a', 'é'];
        @field(Types.NULLABLE(Types.LAZY(() => TypeInformation.of(Invoice)))) replaces = null;
      }
      export const invoices = TypeInformation.of(Invoice).createCodec();`,
    'samples.ts': `import { Invoice } from './codecs.ts';
      import { Money } from './money.ts';
      const invoice = (replaces) => Object.assign(new Invoice(), { fee: new Money(5), replaces });
      export const samples = { invoices: [invoice(invoice(null))] };`,
  });
  t.deepEqual(imports, ['drey/compiled', './codecs.ts']);
});

test('generic values keep their classes, cycles, registered serializers and mapped fields', async (t) => {
  const imports = await compileAndRun(t, {
    'shapes.ts': SHAPES,
    'money.ts': MONEY,
    'link.ts': `import { field, typeInfo, Types } from 'drey/serializers';
      export class Id { #text; constructor(text) { this.#text = text; } toString() { return this.#text; } }
      typeInfo(() => Types.MAPPED(Id, Types.STRING, { to: String, from: (text) => new Id(text) }))(Id);
      const url = Types.MAPPED(URL, Types.STRING, { to: String, from: (text) => new URL(text) });
      export class Link { @field(Types.UNION(Types.INT, url)) target = new URL('https://example.com'); }`,
    'codecs.ts': `import { ExecutionConfig, Types } from 'drey/serializers';
      import { Id, Link } from './link.ts';
      import { Money, MoneySerializer } from './money.ts';
      import { Circle } from './shapes.ts';
      const config = new ExecutionConfig().registerKryoType(Circle).registerKryoType(Link).registerKryoType(Id).addDefaultKryoSerializer(Money, MoneySerializer);
      export const events = Types.POJO('Event', { first: Types.GENERIC(), second: Types.GENERIC() }).createCodec({ config });`,
    'samples.ts': `import { Id, Link } from './link.ts';
      import { Money } from './money.ts';
      import { Circle, Square } from './shapes.ts';
      const cycle = { items: new Map([[1n, new Date(0)]]) };
      cycle.self = cycle;
      const rows = Array.from({ length: 20 }, (_, id) => ({ id, name: 'row', shape: new Circle() }));
      export const samples = { events: [{ first: cycle, second: rows }, { first: [new Money(5), new Link(), new Id('a')], second: new Square() }] };`,
  });
  t.true(imports.includes('drey/compiled/formats'));
});

test('migratedFrom, defaults and older serializers read the history', async (t) => {
  await compileAndRun(
    t,
    {
      'versions.ts': `import { Instant, TypeSerializer, Types } from 'drey/serializers';
        class Text extends TypeSerializer {
          snapshotName = 'Text';
          constructor(version) { super(); this.version = version; }
          serialize(text, output) { output.writeString(text); }
          deserialize(input) { return input.readString(); }
          deserializeVersion(input) { return input.readString().toUpperCase(); }
        }
        export class Gone { size = 1; }
        export const first = Types.POJO('User', { name: Types.STRING, cents: Types.INT, role: Types.ENUM(['guest', 'user']),
          code: Types.CUSTOM(new Text(1)), gone: Types.POJO(Gone, { size: Types.INT }), extra: Types.GENERIC() });
        export const second = Types.POJO('User', { name: Types.STRING, cents: Types.INT64, role: Types.ENUM(['user', 'other'], { otherwise: 'other' }),
          code: Types.CUSTOM(new Text(2)), since: Types.INSTANT, extra: Types.GENERIC() }, { removed: ['gone'], defaults: { since: new Instant(5n, 0) } });`,
      'codecs.ts': `import { Types } from 'drey/serializers';
        import { first, second } from './versions.ts';
        export const users = Types.POJO('User', { label: Types.STRING, dollars: Types.DOUBLE })
          .migratedFrom(second, ({ name, cents, role, code, since, extra }) => ({ label: [name, role, code, since, extra.a].join(), dollars: Number(cents) / 100 }))
          .createCodec({ history: [first, Types.STRING] });`,
      'samples.ts': `import { Types } from 'drey/serializers';
        import { first, Gone, second } from './versions.ts';
        export const samples = { users: [{ label: 'Ann', dollars: 1 }] };
        const user = { name: 'Ann', cents: 150, role: 'guest', code: 'x', gone: new Gone(), extra: { a: 1 } };
        export const store = () => {
          const bytes = first.createCodec().encode(user);
          const later = second.createCodec({ history: [first] });
          return { first: bytes, second: later.encode(later.decode(bytes)), text: Types.STRING.createCodec().encode('Ann') };
        };`,
    },
    `for (const bytes of [stored.first, stored.second])
      assert.deepEqual(compiled.users.decode(bytesOf(bytes)), { label: 'Ann,other,X,1970-01-01T00:00:05Z,1', dollars: 1.5 });
    assert.throws(() => compiled.users.decode(bytesOf(stored.text)), { message: /expected a version that today's type can read/ });`,
  );
});

test('a default that has holes keeps them', async (t) => {
  const { load } = await compileProject(t, {
    'codecs.ts': `import { Types } from 'drey/serializers';
      export const before = Types.POJO('Board', { id: Types.INT }).createCodec();
      export const boards = Types.POJO('Board', { id: Types.INT, cells: Types.GENERIC() }, { defaults: { cells: new Array(2) } })
        .createCodec({ history: [before] });`,
  });
  const { before, boards } = await load('codecs.compiled.js');
  const { cells } = boards.decode(before.encode({ id: 1 }));
  t.deepEqual([cells.length, Object.keys(cells)], [2, []]);
});

const withZodDefault = (byDefault) => ({
  'codecs.ts': `import { Types } from 'drey/serializers';
    import { z } from 'zod';
    export const earlier = Types.from(z.object({ id: z.number() })).createCodec();
    export const events = Types.from(z.object({ id: z.number(), process: z.number().default(${byDefault}) })).createCodec({ history: [earlier] });`,
  'samples.ts': 'export const samples = { events: [{ id: 1, process: 2 }] };',
});
const readsAs = (expected) =>
  `assert.equal(compiled.events.decode(compiled.earlier.encode({ id: 1 })).process, ${expected});`;

test("zod's default is written to the module if it is a value, and asked each time if it is a function", async (t) => {
  t.deepEqual(await compileAndRun(t, withZodDefault('7'), readsAs('7')), ['drey/compiled']);
  await compileAndRun(t, withZodDefault('() => process.pid'), readsAs('process.pid'));
});

test('a given Avro schema is compiled with its logical types and its earlier version', async (t) => {
  await compileAndRun(
    t,
    {
      'codecs.ts': `import { Types } from 'drey/serializers';
        const fields = [
          { name: 'price', type: { type: 'bytes', logicalType: 'decimal', precision: 5, scale: 2 } },
          { name: 'hash', type: { type: 'fixed', name: 'Hash', size: 2 } },
          { name: 'id', type: { type: 'string', logicalType: 'uuid' } },
          { name: 'next', type: ['null', 'Sale'] },
        ];
        export const earlier = Types.AVRO({ type: 'record', name: 'Sale', fields }).createCodec();
        export const sales = Types.AVRO({ type: 'record', name: 'Sale', fields: [...fields, { name: 'note', type: 'string', default: 'none' }] })
          .createCodec({ history: [earlier] });`,
      'samples.ts': `import { BigDecimal } from 'drey/serializers';
        const sale = { price: BigDecimal.parse('1.50'), hash: Uint8Array.of(1, 2), id: '123e4567-e89b-12d3-a456-426614174000', next: null };
        export const samples = { earlier: [{ ...sale, next: sale }], sales: [{ ...sale, note: 'a' }] };`,
    },
    "assert.equal(compiled.sales.decode(compiled.earlier.encode(samples.earlier[0])).next.note, 'none');",
  );
});

test('an instance inside a generic value is migrated by what its class declares', async (t) => {
  const userWith = (members) =>
    `import { field, migratedFrom, pojo, Types } from 'drey/serializers'; ${members}`;
  await compileAndRun(
    t,
    {
      'before.ts': userWith("@pojo({ name: 'User' }) export class User { @field(Types.INT) cents = 150; }"),
      'user.ts': userWith(`@pojo({ name: 'User' })
        @migratedFrom(Types.POJO('User', { cents: Types.INT }), ({ cents }) => Object.assign(new User(), { dollars: cents / 100 }))
        export class User { @field(Types.DOUBLE) dollars = 0; }`),
      'codecs.ts': `import { ExecutionConfig, Types } from 'drey/serializers';
        import { User as Before } from './before.ts';
        import { User } from './user.ts';
        const codecFor = (target, history) => Types.GENERIC().createCodec({ config: new ExecutionConfig().registerKryoType(target), history });
        export const earlier = codecFor(Before, []);
        export const values = codecFor(User, [earlier]);`,
      'samples.ts': `import { User as Before } from './before.ts';
        import { User } from './user.ts';
        export const samples = { earlier: [new Before()], values: [[new User()]] };`,
    },
    'assert.equal(compiled.values.decode(compiled.earlier.encode(samples.earlier[0])).dollars, 1.5);',
  );
});
