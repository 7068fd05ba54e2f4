import test from 'ava';
import avsc from 'avsc';
import { BigDecimal, LocalDate, LocalTime } from 'drey';
import { project } from '../cli/project.js';
import { generated } from './compile.js';

const FILES = {
  'idl/shop.avdl': `/** A licence. */
    @namespace("shop") protocol Shop {
      import idl "common/money.avdl";
      import idl "common/ids.avdl";
      import schema "limit.avsc";
      import protocol "geo.avpr";
      /** What somebody bought. */
      record Order {
        uuid id; // The key.
        State state = "NEW";
        array<bank.Money> payments = [];
        union { null, Order } @aliases(["parent"]) replaces = null;
        date day; time_ms time; timestamp_ms at;
        bank.Hash hash; limits.Limit limit; geo.Place place;
      }
      enum State { NEW, PAID } = NEW;
      error Refused { string reason; }
      Order find(string id) throws Refused;
    }`.replaceAll('\n', '\r'),
  'idl/common/money.avdl': `\ufeff@namespace("bank") protocol Bank { import idl "ids.avdl";
    record Money { @logicalType("decimal") @precision(9) @scale(2) bytes amount; } }`,
  'idl/common/ids.avdl': 'protocol bank.Ids { fixed Hash(2); }',
  'idl/limit.avsc':
    '{"type":"record","name":"limits.Limit","fields":[{"name":"most","type":"long","default":9223372036854775807}]}',
  'idl/geo.avpr':
    '{"protocol":"Geo","namespace":"geo","types":[{"type":"enum","name":"Place","symbols":["HERE"]}]}',
};

test('an .avdl file gives its types and those of its imports', async (t) => {
  const { module, complaints } = await generated(t, FILES, 'idl/shop.avdl', 'idl/common/money.avdl');
  t.is(await complaints(), '');
  t.deepEqual(Object.keys(module), ['Hash', 'Limit', 'Money', 'Order', 'Place', 'Refused', 'State']);
  const order = {
    id: '123e4567-e89b-12d3-a456-426614174000',
    state: 'PAID',
    payments: [{ amount: BigDecimal.parse('1.50') }],
    replaces: null,
    day: LocalDate.parse('2026-03-01'),
    time: LocalTime.parse('12:30:00'),
    at: new Date(5),
    hash: new Uint8Array([1, 2]),
    limit: { most: 7n },
    place: 'HERE',
  };
  const orders = module.Order.createSerializer();
  t.deepEqual(orders.decode(orders.encode(order)), order);
  const bytes = Buffer.from(module.Refused.createSerializer().encode({ reason: 'late' }));
  t.is(avsc.Type.forSchema('string').fromBuffer(bytes), 'late');
});

test('syntax that avsc lacks is named by its line, with the older spelling', async (t) => {
  const inRecord = (field) => `protocol P {\n record R {\n  int first;\n  ${field}\n }\n}`;
  const cases = [
    [inRecord('string? note;'), /0.avdl:4: .* got '\?'. For string\?, write union { null, string }/],
    [inRecord('array<string?> notes;'), /1.avdl:4: .* union { null, string }/],
    [inRecord('decimal(9, 2) price;'), /2.avdl:4: .* @precision\(9\) @scale\(2\) bytes/],
    [inRecord('int x, y;'), /3.avdl:4: .* write int x; int y;/],
    [inRecord('double x = NaN;'), /4.avdl: invalid JSON. .* no NaN/],
    [inRecord('long x = 9223372036854775807;'), /5.avdl: R.x: .* import schema/],
    [
      '// A licence\n\nnamespace shop;\nrecord R {}',
      /6.avdl:3: .* got 'namespace'. Put the types in a protocol/,
    ],
    ['protocol P { import idl "0.avdl"; }', /0.avdl:4: /],
    ['protocol P { import idl "gone.avdl"; }', /gone.avdl: ENOENT/],
    [
      'protocol P { void ping(); }',
      /9.avdl: expected a record, an enum or a fixed type, got a file that defines none/,
    ],
    ['', /10.avdl:1: .* got the end of the file/],
    [Buffer.from('\ufeffprotocol P {}', 'utf16le'), /11.avdl: the file is not UTF-8 text. Save it as UTF-8./],
  ];
  const { drey } = project(t, Object.fromEntries(cases.map(([text], index) => [`${index}.avdl`, text])));
  for (const [index, [, message]] of cases.entries()) {
    const { code, stderr } = await drey('generate', `${index}.avdl`);
    t.is(code, 2);
    t.regex(stderr, message);
  }
});
