import test from 'ava';
import {
  DeserializationError,
  ExecutionConfig,
  JsonConverter,
  ProtobufSerializer,
  SerializationError,
  TypeDeclarationError,
  Types,
} from 'drey';
import protobuf from 'protobufjs';
import { classOf, message, order, plain, record, root, sources } from './schemas.js';

const bytesOf = (hex) => new Uint8Array(Buffer.from(hex, 'hex'));
const reference = sources['a .proto file'];

for (const [source, { Order, Record }] of Object.entries(sources)) {
  const orders = new ProtobufSerializer(Order);

  test(`${source}: messages come back as instances, with every field`, (t) => {
    for (const [type, value] of [
      [Order, order],
      [Record, record],
    ]) {
      const serializer = Types.PROTOBUF(type).createSerializer();
      const decoded = serializer.decode(serializer.encode(value));
      t.is(serializer.kind, 'protobuf');
      t.true(decoded instanceof classOf(type));
      t.deepEqual(plain(decoded), value);
      t.deepEqual(serializer.copy(decoded), decoded);
      t.deepEqual(serializer.decodeAll(serializer.encodeAll([value, decoded])), [decoded, decoded]);
    }
  });

  test(`${source}: the bytes are protobufjs's, and what it decodes can be written`, (t) => {
    for (const [name, type, value] of [
      ['Order', Order, order],
      ['Record', Record, record],
    ]) {
      const serializer = new ProtobufSerializer(type);
      const bytes = Buffer.from(serializer.encodeMessage(value));
      t.deepEqual(Buffer.from(type.encode(type.decode(bytes)).finish()), bytes);
      t.deepEqual(Buffer.from(serializer.encodeMessage(type.decode(bytes))), bytes);
      t.deepEqual(
        reference[name].decodeDelimited(Buffer.from(serializer.encode(value))),
        reference[name].decode(bytes),
      );
    }
  });

  test(`${source}: the schema is the same as the file's`, (t) => {
    t.deepEqual(orders.snapshot(), new ProtobufSerializer(reference.Order).snapshot());
    t.deepEqual(
      new ProtobufSerializer(Record).snapshot(),
      new ProtobufSerializer(reference.Record).snapshot(),
    );
  });

  test(`${source}: an enum member may be given by name`, (t) => {
    t.is(orders.copy({ status: 'PAID' }).status, 1);
    t.is(orders.copy({ status: 7 }).status, 7);
  });

  test(`${source}: zeros are own properties, and unset optional fields are not`, (t) => {
    const decoded = orders.copy({ rating: null, card: 'c' });
    t.deepEqual(
      { ...decoded },
      { id: 0n, userId: '', status: 0, items: [], totals: {}, token: new Uint8Array(), card: 'c' },
    );
    t.is(decoded.payment, 'card');
  });
}

const orders = new ProtobufSerializer(reference.Order);
const records = new ProtobufSerializer(reference.Record);

const refused = test.macro({
  title: (_, _serializer, _value, text) => `refuses ${text}`,
  exec: (t, serializer, value, text) =>
    void t.throws(() => serializer.encode(value), { instanceOf: SerializationError, message: text }),
});

test(
  refused,
  orders,
  { rating: 2 ** 31 },
  "Order.rating: expected a 32-bit integer, got 2147483648. Correct the value, or the field's type.",
);
test(
  refused,
  orders,
  { items: [{}, { count: 'abc' }] },
  /^Order.items\[1\].count: expected an integer from 0 to 4294967295, got 'abc'/,
);
test(
  refused,
  orders,
  { user_id: 'x' },
  'Order.user_id: expected only the fields of Order, got another field. Its name here is userId.',
);
test(refused, orders, { id: 2 ** 53 }, /^Order.id: expected a signed 64-bit integer, got 9007199254740992/);
test(
  refused,
  orders,
  { totals: { eur: 2n ** 63n } },
  /^Order.totals\['eur'\]: expected a signed 64-bit integer/,
);
test(
  refused,
  orders,
  { status: 'PAYED' },
  /^Order.status: expected a 32-bit integer or one of 'NEW', 'PAID', got 'PAYED'/,
);
test(
  refused,
  orders,
  { card: 'c', voucher: {} },
  /^Order.voucher: expected one field of the oneof payment, got a second/,
);
test(refused, orders, { userId: '\ud800' }, /^Order.userId: expected a string that UTF-8 can carry/);
test(refused, orders, { token: 'AA==' }, /^Order.token: expected a Uint8Array/);
test(
  refused,
  orders,
  { items: [null] },
  /^Order.items\[0\]: expected an instance of Item or a plain object, got null/,
);
test(
  refused,
  orders,
  { replaces: new Date() },
  /^Order.replaces: expected an instance of Order or a plain object/,
);
test(
  refused,
  orders,
  { $unknowns: [bytesOf('08')] },
  /^Order.\$unknowns: expected the bytes of whole fields/,
);
test(
  refused,
  records,
  { length: 1 },
  'Record.key: expected a value, got undefined. Set it: the field is required.',
);
test(
  refused,
  records,
  { ...record, scalars: { aFloat: 1e39 } },
  /^Record.scalars.aFloat: expected a number within the range/,
);
test(refused, records, { ...record, flags: { yes: 1 } }, /^Record.flags\['yes'\]: expected a boolean/);

test('a cycle is refused', (t) => {
  const cyclic = {};
  cyclic.replaces = cyclic;
  t.throws(() => orders.encode(cyclic), { instanceOf: SerializationError, message: /at most 1000 levels/ });
});

test('a map may be a Map, and may have any key', (t) => {
  const { totals } = orders.copy({
    totals: new Map([
      ['__proto__', 1],
      ['constructor', '2'],
    ]),
  });
  t.deepEqual(Object.entries(totals), [
    ['__proto__', 1n],
    ['constructor', 2n],
  ]);
});

test('decoded bytes share no memory with their input', (t) => {
  const bytes = Buffer.from(orders.encode({ token: new Uint8Array(10_000).fill(1) }));
  const { token } = orders.decode(bytes);
  bytes.fill(0);
  t.true(token.every((byte) => byte === 1));
});

test('unknown fields are kept, also through a spread and through JSON', (t) => {
  const newer = new ProtobufSerializer(message('int32 a = 1; string b = 2; M c = 3; double d = 4;'));
  const olderType = message('int32 a = 1; M c = 3;');
  const older = new ProtobufSerializer(olderType);
  const json = new JsonConverter(Types.PROTOBUF(olderType));
  const value = newer.copy({ a: 1, b: 'x', c: { d: 0.5 } });
  const read = older.decode(newer.encode(value));
  for (const kept of [read, { ...read }, older.copy(read), json.parse(json.stringify(read))])
    t.deepEqual(newer.decode(older.encode(kept)), value);
});

test('reading follows the rules of the wire format', (t) => {
  const serializer = new ProtobufSerializer(
    message(
      'repeated int32 list = 1; M part = 2; map<string, M> map = 3; oneof o { bool a = 4; bool b = 5; }',
    ),
  );
  const read = (hex) => plain(serializer.decodeMessage(bytesOf(hex)));
  t.deepEqual(read('08010a020203').list, [1, 2, 3], 'packed and not');
  t.deepEqual(read('1202080112020802').part.list, [1, 2], 'a message in two parts');
  t.deepEqual(read('1a00').map, { '': { list: [], map: {} } }, 'an entry with neither key nor value');
  t.deepEqual(read('20012801'), { list: [], map: {}, b: true }, 'the last of a oneof');
});

const damaged = test.macro({
  title: (_, _serializer, hex) => `refuses the bytes ${hex.slice(0, 40)}`,
  exec: (t, serializer, hex, text) =>
    void t.throws(() => serializer.decodeMessage(bytesOf(hex)), {
      instanceOf: DeserializationError,
      message: text,
    }),
});

test(damaged, orders, '1201ff', /^Order.userId: expected UTF-8 text/);
test(damaged, orders, '3affffffff07', /^Order.token: expected at least 2147483653 bytes/);
test(damaged, orders, '8880808080800001', /^Order: expected an integer of at most 32 bits/);
test(damaged, orders, '22011001', /^Order.items.count: expected fields that end with their length/);
test(damaged, orders, '00', /expected a field's tag, got 0/);
test(damaged, orders, '7b'.repeat(100_000), /at most 1000 levels/);
test(damaged, records, '1001', /^Record.key: expected a required field, got none/);
test(damaged, records, '333a00', /^Record.note.text: expected the end of a group/);

test('a message without its length points to decodeMessage', (t) => {
  t.throws(() => orders.decode(orders.encodeMessage({ userId: 'x' })), { message: /decodeMessage/ });
});

test('a serializer can be registered for a message class', (t) => {
  const { Order } = sources['a static-module'];
  const config = new ExecutionConfig();
  config.registerTypeWithKryoSerializer(Order, new ProtobufSerializer(Order));
  const serializer = Types.POJO('Sale', { order: Types.GENERIC(Order) }).createSerializer(config);
  t.deepEqual(plain(serializer.decode(serializer.encode({ order: new Order(order) }))), { order });
});

test('anything but a message type is refused', (t) => {
  for (const wrong of [undefined, root, root.lookupEnum('shop.Status'), class {}])
    t.throws(() => Types.PROTOBUF(wrong), {
      instanceOf: TypeDeclarationError,
      message: /expected a protobufjs message type/,
    });
  t.throws(() => Types.PROTOBUF(message('Missing m = 1;')), {
    instanceOf: TypeDeclarationError,
    message: /Missing/,
  });
});

test('a Map with one key in two forms is refused', (t) => {
  const serializer = Types.PROTOBUF(message('map<int64, string> m = 1;')).createSerializer();
  t.throws(
    () =>
      serializer.encode({
        m: new Map([
          [1, 'a'],
          [1n, 'b'],
        ]),
      }),
    { message: /\.m: expected each key once/ },
  );
});

test('of the members of a oneof the last counts, and starts afresh', (t) => {
  const type = message('message Part { int32 x = 1; int32 y = 2; } oneof o { Part a = 1; int32 b = 2; }');
  const read = (hex) => new ProtobufSerializer(type).decodeMessage(Buffer.from(hex, 'hex'));
  t.deepEqual(plain(read('0a0208011005')), { b: 5 });
  t.deepEqual(plain(read('0a0208010a021002')), { a: { x: 1, y: 2 } });
  t.deepEqual(plain(read('0a02080110050a021002')), { a: { x: 0, y: 2 } });
});

test('a varint that is too wide for its field is cast', (t) => {
  const of = (type) => new ProtobufSerializer(message(`${type} n = 1;`));
  for (const [written, value, read, expected] of [
    ['int32', -1, 'uint32', 4294967295],
    ['int64', 2n ** 33n, 'bool', true],
    ['int64', 2n ** 33n + 7n, 'int32', 7],
    ['sint64', 2n ** 33n + 7n, 'sint32', 7],
  ])
    t.is(of(read).decodeMessage(of(written).encodeMessage({ n: value })).n, expected);
});

test('required fields are checked once the parts of a message have merged', (t) => {
  const fields = 'optional In one = 1; repeated In list = 2; map<int32, In> map = 3; optional M next = 4;';
  const type = message(`message In { required int32 a = 1; required int32 b = 2; } ${fields}`, 'proto2');
  const read = (hex) => plain(new ProtobufSerializer(type).decodeMessage(bytesOf(hex)));
  t.deepEqual(read('0a0208010a021002').one, { a: 1, b: 2 });
  t.deepEqual(read('22040a02080122040a021002').next.one, { a: 1, b: 2 });
  t.throws(() => read('22040a020801'), { message: /^M.next.one.b: expected a required field/ });
  t.throws(() => read('1202080112021002'), { message: /^M.list.b: expected a required field/ });
  t.throws(() => read('1a00'), { message: /^M.map.a: expected a required field/ });
});

test('a Date is accepted for a Timestamp', (t) => {
  const serializer = new ProtobufSerializer(message('google.protobuf.Timestamp at = 1;'));
  t.deepEqual(plain(serializer.copy({ at: new Date(-1) }).at), { seconds: -1n, nanos: 999_000_000 });
  t.throws(() => serializer.copy({ at: new Date(NaN) }), { message: /^M.at: .* got an invalid Date/ });
});

test('unknown fields share one array, however they are scattered', (t) => {
  const serializer = new ProtobufSerializer(message('int32 a = 1; M part = 3;'));
  const read = (hex) => serializer.decodeMessage(bytesOf(hex.repeat(20_000)));
  for (const { $unknowns } of [read('1001'), read('08011001'), read('1a021001').part]) {
    t.is($unknowns.length, 1);
    t.true(Buffer.from($unknowns[0]).equals(bytesOf('1001'.repeat(20_000))));
    t.true($unknowns[0].buffer.byteLength <= 80_000);
  }
});

test('lengths of every size follow each other, also where the output grows', (t) => {
  const type = message(
    'repeated M parts = 1; bytes data = 2; repeated int32 ints = 3; map<string, bytes> map = 4;',
  );
  const serializer = new ProtobufSerializer(type);
  const part = (size) => ({
    data: Buffer.alloc(size, 1),
    ints: Array(size).fill(-1),
    map: { k: Buffer.alloc(size) },
  });
  for (const size of [1, 20_000, 5, 125, 126, 127, 128, 16_380, 1]) {
    const value = { parts: [part(size), part(1), { parts: [part(size)] }] };
    t.true(Buffer.from(serializer.encode(value)).equals(type.encodeDelimited(value).finish()));
  }
});

test("an instance's own fields are told from its class's defaults, in any order", (t) => {
  const type = message(
    'optional int32 a = 1 [default = 7]; optional double b = 2 [default = nan]; optional int32 valueOf = 3; optional int32 d = 4;',
    'proto2',
  );
  const serializer = new ProtobufSerializer(type);
  for (const fields of [{}, { a: 7 }, { d: 1, a: 7 }, { b: NaN, valueOf: 0, d: 0 }])
    for (const value of [fields, type.create(fields)]) t.deepEqual({ ...serializer.copy(value) }, fields);
  t.throws(() => serializer.copy(type.create({ typo: 1, d: 1 })), { message: /^M.typo: expected only/ });
});

test('an unset optional or oneof field is undefined, and the class keeps its defaults', (t) => {
  const M = message(
    'oneof how { string voucher = 1; int64 cents = 2; bool free = 3; } optional int64 tip = 4;',
  );
  const serializer = Types.PROTOBUF(M).createSerializer();
  const decoded = serializer.decode(serializer.encode({ free: true }));
  const anything = Types.GENERIC().createSerializer();
  for (const pay of [
    decoded,
    serializer.copy(decoded),
    anything.copy(decoded),
    anything.decode(anything.encode(decoded)),
  ]) {
    t.true(pay instanceof M.ctor);
    t.deepEqual([pay.voucher, pay.cents, pay.tip, pay.how], [undefined, undefined, undefined, 'free']);
    t.deepEqual(Object.keys(pay), ['free']);
  }
  decoded.tip = 0n;
  t.deepEqual({ ...serializer.copy(decoded) }, { free: true, tip: 0n });
  t.is(M.create().voucher, '');
});

test('an optional extension leaves a root that can be sent to a worker', (t) => {
  const M = message('extensions 10 to 20; extend M { optional bool personal = 10; }');
  const serializer = Types.PROTOBUF(M).createSerializer();
  t.deepEqual({ ...serializer.copy({ '.M.personal': false }) }, { '.M.personal': false });
  t.notThrows(() => protobuf.Root.fromJSON(M.root.toJSON()).resolveAll());
});
