import { readFileSync } from 'node:fs';
import test from 'ava';
import { BigDecimal } from 'drey';
import { field, logical, record } from '../avro/samples.js';
import { project } from '../cli/project.js';
import { generated } from './compile.js';

const enumOf = (name, ...symbols) => ({ type: 'enum', name, symbols });
const json = JSON.stringify;

const FILES = {
  'avro/order.avsc': `// A licence\n${json(
    record(
      'shop.Order',
      {
        id: field('long', { doc: 'Ends */ early', default: 'MAX' }),
        total: 'bank.Money',
        lines: { type: 'array', items: ['null', 'Line'] },
        state: [enumOf('Paid', 'YES', 'NO'), enumOf('Date', 'NO')],
        ['__proto__']: field(
          { type: 'map', values: 'string' },
          { default: { ['__proto__']: '\'"\\\n${a}' } },
        ),
      },
      { doc: 'An order.\nIt has lines.' },
    ),
  ).replace('"MAX"', '9223372036854775807')}`,
  'avro/any-name.avsc': json(
    record('shop.Line', { of: ['null', 'Order'], at: logical('long', 'timestamp-millis') }),
  ),
  'avro/all-events.avsc': json([
    record('a.Created', { id: 'int' }),
    record('b.Created', { id: 'int' }),
    record('class', {}),
  ]),
  'common/money.avsc': json(
    record('bank.Money', { amount: logical('bytes', 'decimal', { precision: 9, scale: 2 }) }),
  ),
  'proto/shop/cart.proto': `syntax = "proto3"; package shop;
    import "shop/item.proto"; import "google/protobuf/timestamp.proto";
    // What somebody may buy.
    message Cart {
      enum State { OPEN = 0; PAID = 1; }
      int64 cart_id = 1; State state = 2; repeated Item items = 3; map<int32, bytes> notes = 4;
      google.protobuf.Timestamp at = 5;
      oneof payer { string name = 6; bool is_guest = 7; }
    }`,
  'proto/shop/item.proto':
    'syntax = "proto2"; package shop; message Item { required string sku = 1; repeated int32 sizes = 2; }',
};

const PROGRAM = `
import { BigDecimal, type Infer } from 'drey';
export const order: Infer<typeof s.Order> = {
  id: 1n, total: { amount: BigDecimal.parse('1.50') }, lines: [null, { of: null, at: new Date() }],
  state: { 'shop.Date': 'NO' }, ['__proto__']: new Map(),
};
export const event: Infer<typeof s.AllEvents> = { 'b.Created': { id: 1 } };
export const cart: Infer<typeof s.Cart> = { cartId: 1n, state: s.State.PAID, items: [{ sku: '', sizes: [] }], notes: {}, name: '' };
s.Cart.createCodec().encode({ ...cart, at: new Date(0) });
export const seconds: bigint | undefined = s.Cart.createCodec().copy(cart).at?.seconds;
// @ts-expect-error
export const wrongId: s.Order['id'] = 1;
// @ts-expect-error
export const wrongSymbol: s.Paid = 'MAYBE';
// @ts-expect-error
export const noSku: s.Item = { sizes: [] };
`;

const inputs = ['avro/order.avsc', 'avro/all-events.avsc', 'proto/shop/cart.proto', '-I', 'common'];

test('one module has the types and descriptions of the files and of all that they use', async (t) => {
  const { path, module, complaints } = await generated(t, FILES, ...inputs);
  t.is(await complaints(PROGRAM), '');
  t.true(
    readFileSync(path, 'utf8').includes(
      '/** What somebody may buy. */\nexport interface Cart {\n  cartId: bigint;',
    ),
  );

  const order = {
    id: 1n,
    total: { amount: BigDecimal.parse('1.50') },
    lines: [{ of: null, at: new Date(1) }],
    state: { 'shop.Date': 'NO' },
    ['__proto__']: new Map(),
  };
  for (const [name, value] of Object.entries({
    Order: order,
    Line: { of: order, at: new Date(2) },
    shop_Date: 'NO',
    b_Created: { id: 1 },
    class_2: {},
  })) {
    const serializer = module[name].createSerializer();
    t.deepEqual(serializer.decode(serializer.encode(value)), value);
  }
  t.is(
    Buffer.from(module.Item.createSerializer().encode({ sku: 'a', sizes: [1, 2] })).toString('hex'),
    '070a016110011002',
  );
  const carts = module.Cart.createSerializer();
  const cart = { cartId: 2n ** 60n, state: module.State.PAID, isGuest: false };
  t.like(carts.decode(carts.encode({ ...cart, at: { seconds: 1n } })), {
    ...cart,
    at: { seconds: 1n, nanos: 0 },
  });
});

test('defaults keep their digits and their text, and longs may be numbers', async (t) => {
  const { drey } = project(t, FILES);
  const { stdout } = await drey('generate', 'avro/order.avsc', '-I', 'common', '--longs', 'number');
  for (const text of [
    '9223372036854775807n',
    String.raw`{ ['__proto__']: '\'"\\\n` + "${a}' }",
    '  id: number;',
    "longs: 'number'",
  ])
    t.true(stdout.includes(text), text);
});

test('custom options may be optional, lines may end in CR, and an unset field has no value', async (t) => {
  const lines = [
    'syntax = "proto3"; import "google/protobuf/descriptor.proto";',
    '// Options, as the APIs of Temporal and etcd declare them.',
    'extend google.protobuf.FieldOptions { optional bool personal = 50001; }',
    'message Pay {',
    '  extend google.protobuf.MessageOptions { optional string since = 50002; }',
    '  oneof how { string voucher = 1 [(personal) = true]; int64 cents = 2; bool free = 3; }',
    '  optional int64 tip = 4;',
    '}',
  ];
  const { module, complaints } = await generated(t, { 'pay.proto': lines.join('\r') }, 'pay.proto');
  t.is(await complaints('export const unset: s.Pay = { tip: undefined, cents: null };'), '');
  const codec = module.Pay.createCodec();
  const { voucher, cents, free, tip, how } = codec.decode(codec.encode({ free: false }));
  t.deepEqual([voucher, cents, free, tip, how], [undefined, undefined, false, undefined, 'free']);
});

test('a file that cannot be used is named, with the remedy', async (t) => {
  const { drey } = project(t, {
    ...FILES,
    'a.avsc': '{',
    'b.avsc': '["int", "int"]',
    'c.proto': 'import "gone.proto";',
    'empty.proto': 'syntax = "proto3";',
    'wide.proto': Buffer.from('\ufeffmessage A {}', 'utf16le'),
    'd.proto': 'message A { optional B b = 1; }',
  });
  const cases = {
    'avro/order.avsc': /order.avsc: expected a definition of bank.Money, got none. .*--include/,
    'a.avsc': /a.avsc: .*JSON/,
    'b.avsc': /b.avsc: .*duplicate union branch/,
    'c.proto': /c.proto: expected the imported file gone.proto, got none. .*--include/,
    'd.proto': /d.proto: .*'B'/,
    'e.proto': /e.proto.*ENOENT/,
    'empty.proto': /empty.proto: expected a message or an enum, got a file that defines none/,
    'wide.proto': /wide.proto.*UTF-8/,
    'package.json': /package.json: expected a .ts, .avsc, .avdl or .proto file/,
  };
  for (const [file, message] of Object.entries(cases)) {
    const { code, stdout, stderr } = await drey('generate', file);
    t.deepEqual([code, stdout], [2, '']);
    t.regex(stderr, message);
  }
});
