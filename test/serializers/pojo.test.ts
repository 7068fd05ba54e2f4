import { MessageChannel } from 'node:worker_threads';
import test from 'ava';
import {
  BigDecimal,
  DataInput,
  ExecutionConfig,
  Instant,
  LocalDate,
  SerializationError,
  TypeDeclarationError,
  Types,
} from 'drey';
import { configFor, hexOf, MODES, roundTrip } from './modes.js';

class Item {
  constructor(sku, price) {
    if (sku === undefined) throw new Error('the constructor ran');
    this.sku = sku;
    this.price = price;
  }
}
const item = Types.POJO(Item, { sku: Types.STRING, price: Types.INT });
const order = Types.POJO('Order', { items: Types.LIST(item), notes: Types.MAP(Types.STRING, Types.DATE) });
const orderOf = (...items) => ({ items, notes: new Map() });

function refuses(t, type, value, message) {
  const serializer = type.createSerializer();
  for (const method of ['encode', 'copy'])
    t.throws(() => serializer[method](value), { instanceOf: SerializationError, message }, method);
}

for (const mode of MODES) {
  test(`${mode} mode rebuilds instances without their constructor`, (t) => {
    const serializer = order.createSerializer(configFor(mode));
    t.is(serializer.kind, mode);
    t.deepEqual(roundTrip(serializer, orderOf(new Item('a', 1))), orderOf(new Item('a', 1)));
  });

  test(`${mode} mode leaves out transient fields`, (t) => {
    const serializer = Types.POJO(Item, { sku: Types.STRING }, { transient: ['price'] }).createSerializer(
      configFor(mode),
    );
    t.deepEqual({ ...roundTrip(serializer, new Item('a', () => 1)) }, { sku: 'a' });
  });
}

test('a bad value names its path, what was expected, what came and the remedy', (t) => {
  refuses(
    t,
    order,
    orderOf(new Item('a', 1), new Item('b', 1.5)),
    'Order.items[1].price: expected a 32-bit integer, got 1.5. Use Types.DOUBLE for fractions and -0, or Types.LONG for more range.',
  );
  refuses(
    t,
    order,
    { items: [], notes: new Map([['due', null]]) },
    "Order.notes['due']: expected a valid Date, got null. Set it, or describe it with Types.NULLABLE for null and Types.OPTIONAL for undefined.",
  );
  refuses(
    t,
    order,
    orderOf({ sku: 'a', price: 1 }),
    "Order.items[0]: expected an instance of Item, got a plain object. Create it with new Item(), or describe plain objects with Types.POJO('Item', fields).",
  );
  t.is(
    t.throws(() => item.createSerializer().encodeAll([new Item('a', 1), new Item(2, 2)])).path,
    'values[1].sku',
  );
});

test('every record is checked for undescribed fields', (t) => {
  const serializer = item.createSerializer();
  for (let price = 0; price < 20_000; price++) serializer.encode(new Item('a', price));
  t.throws(() => serializer.encode(Object.assign(new Item('a', 1), { extra: 1 })), {
    message:
      'Item.extra: expected only the fields that Item describes, got another field. Describe the field with @field or in its type, or mark it as transient.',
  });
});

test('an undescribed field cannot hide behind an optional one that is missing', (t) => {
  refuses(t, Types.POJO('P', { a: Types.OPTIONAL(Types.INT) }), { b: 1 }, /^P\.b: expected only/);
});

test('symbol keys and non-enumerable fields are undescribed too', (t) => {
  refuses(
    t,
    item,
    Object.assign(new Item('a', 1), { [Symbol('secret')]: 1 }),
    /^Item\["Symbol\(secret\)"\]: expected only/,
  );
  refuses(
    t,
    item,
    Object.defineProperty(new Item('a', 1), 'hidden', { value: 1 }),
    /^Item\.hidden: expected only/,
  );
});

test('a class with hidden state is refused when its serializer is made', (t) => {
  class Account {
    #pin = 1;
    check = () => this.#pin;
  }
  class Bag extends Map {}
  t.throws(() => Types.POJO(Account, {}).createSerializer(), {
    instanceOf: TypeDeclarationError,
    message:
      'Account: expected a class whose state is all in its fields, got one with the private member Account.#pin. Use ordinary fields, or register a serializer for Account.',
  });
  t.throws(() => Types.POJO(Bag, {}).createSerializer(), { message: /the internal state of Map/ });
});

test('a # in a string or a static member is not private state', (t) => {
  class Swatch {
    static #count = 0;
    static next = () => Swatch.#count++;
    colour = '#fff';
  }
  t.deepEqual(
    roundTrip(Types.POJO(Swatch, { colour: Types.STRING }).createSerializer(), new Swatch()),
    new Swatch(),
  );
});

const REFUSED = {
  BOOLEAN: [0, 'true'],
  BYTE: [128, -129, -0],
  SHORT: [32_768, 0.5],
  INT: [2 ** 31, NaN, -0, 1n, '1'],
  LONG: [2 ** 53, 0.1, -0, 1n],
  INT64: [2n ** 63n, 1],
  FLOAT: [1e39, '1'],
  DOUBLE: [1n, '1'],
  CHAR: ['', 'ab', '😀'],
  STRING: [1, new String('a'), () => 'a'],
  DATE: [new Date(NaN), 0, new (class Later extends Date {})()],
  BYTES: [[1], new Int8Array(1)],
  BIG_DEC: ['1.5', 1.5],
  INSTANT: [new Date()],
};

for (const [name, values] of Object.entries(REFUSED)) {
  test(`${name} refuses what it would change`, (t) => {
    for (const value of [...values, null, undefined])
      refuses(t, Types[name], value, new RegExp(`^${name}: expected`));
  });
}

test('containers refuse holes, subclasses and the wrong length', (t) => {
  refuses(
    t,
    Types.LIST(Types.INT),
    new Array(1),
    /^LIST\(INT\)\[0\]: expected a 32-bit integer, got undefined/,
  );
  refuses(
    t,
    Types.SET(Types.INT),
    new (class Tags extends Set {})(),
    /expected a Set, got an instance of Tags/,
  );
  refuses(t, Types.TUPLE(Types.INT), [1, 2], /expected an array of length 1, got an array of length 2/);
  refuses(
    t,
    Types.EITHER(Types.INT, Types.INT),
    { left: 1, right: 2 },
    /expected either \{ left \} or \{ right \}/,
  );
});

test('FLOAT rounds alike in bytes and in copies, and NaN has one spelling', (t) => {
  const serializer = Types.FLOAT.createSerializer();
  t.deepEqual([roundTrip(serializer, 0.1), serializer.copy(0.1)], [Math.fround(0.1), Math.fround(0.1)]);
  const oddNaN = new Float64Array(BigUint64Array.of(0xfff8000000000001n).buffer);
  t.is(
    hexOf(Types.PRIMITIVE_ARRAY(Types.DOUBLE).createSerializer().encode(oddNaN)),
    '000000017ff8000000000000',
  );
});

test('null and undefined stay apart', (t) => {
  const serializer = Types.LIST(Types.OPTIONAL(Types.NULLABLE(Types.STRING))).createSerializer();
  t.deepEqual(roundTrip(serializer, [null, undefined, '']), [null, undefined, '']);
  refuses(t, Types.NULLABLE(Types.INT), undefined, /got undefined/);
});

test('a TypeScript enum is written by its order of declaration', (t) => {
  enum Level {
    High = 10,
    Low = -1,
    Named = 'High',
  }
  const serializer = Types.ENUM(Level).createSerializer();
  t.deepEqual(
    [Level.High, Level.Low, Level.Named].map((level) => hexOf(serializer.encode(level))),
    ['00000000', '00000001', '00000002'],
  );
  refuses(t, Types.ENUM(Level), 'Low', /^ENUM: expected one of 10, -1, 'High', got 'Low'/);
});

test('a union takes the member that holds the value exactly', (t) => {
  const shape = (kind, size) => Types.POJO(kind, { kind: Types.ENUM([kind]), [size]: Types.INT });
  const union = Types.UNION(
    Types.FLOAT,
    Types.DOUBLE,
    Types.LIST(Types.INT),
    Types.LIST(Types.STRING),
    shape('circle', 'radius'),
    shape('square', 'side'),
    item,
  );
  const values = [0.5, 0.1, [1], ['a'], { kind: 'square', side: 2 }, new Item('a', 1)];
  t.deepEqual(roundTrip(Types.LIST(union).createSerializer(), values), values);
  refuses(t, union, new Item('a', 'free'), /\.price: expected a 32-bit integer/);
  refuses(
    t,
    Types.UNION(Types.INT, item),
    'x',
    "UNION(INT, Item): expected one of INT, Item, got 'x'. Correct the value, or add its type to the union.",
  );
});

test('a union of plain objects goes by their keys when none holds the value exactly', (t) => {
  const union = Types.UNION(Types.POJO('A', { x: Types.INT }), Types.POJO('B', { z: Types.FLOAT }));
  t.deepEqual(roundTrip(union.createSerializer(), { z: 0.1 }), { z: Math.fround(0.1) });
  refuses(t, union, { z: 'a' }, /\.z: expected a number/);
});

test('names stay text in generated code', (t) => {
  const name = '"); globalThis.injected = true; // */ ` ${x} \\ \u2028';
  const serializer = Types.POJO(name, { [name]: Types.ENUM([name]) }).createSerializer();
  t.deepEqual(serializer.copy(roundTrip(serializer, { [name]: name })), { [name]: name });
  t.false('injected' in globalThis);
});

class Discounted extends Item {
  percent = 10;
}
class Renamed extends Item {}

test('a subclass keeps its class, and its extra fields are never dropped', (t) => {
  t.true(roundTrip(item.createSerializer(), new Renamed('a', 1)) instanceof Renamed);
  refuses(
    t,
    order,
    orderOf(new Discounted('a', 1)),
    /^Order\.items\[0\]\.percent: expected only the fields that Discounted describes/,
  );
});

test('another reader builds a subclass only if it knows it', (t) => {
  const bytes = item.createSerializer().encode(new Renamed('a', 1));
  t.throws(() => item.createSerializer().decode(bytes), {
    message:
      "Item: expected a known subclass of Item, got 'Renamed'. Register the subclasses with registerPojoType, as the writer did.",
  });
  const config = new ExecutionConfig();
  config.registerPojoType(Renamed);
  t.deepEqual(item.createSerializer(config).decode(bytes), new Renamed('a', 1));
  t.true(item.createSerializer(config).encode(new Renamed('a', 1)).length < bytes.length);
});

test('two subclasses with one name are never confused', (t) => {
  const [First, Second] = [0, 1].map(() => class Twin extends Item {});
  const serializer = item.createSerializer();
  serializer.encode(new First('a', 1));
  t.throws(() => serializer.encode(new Second('a', 1)), {
    message: /one subclass of Item named Twin, got two/,
  });
  t.true(roundTrip(serializer, new First('a', 1)) instanceof First);
});

test('an instance offered for reuse is overwritten, unless it is frozen', (t) => {
  const serializer = item.createSerializer();
  const read = (reuse) => serializer.deserialize(new DataInput(serializer.encode(new Item('new', 2))), reuse);
  const reuse = new Item('old', 1);
  t.is(read(reuse), reuse);
  t.deepEqual([reuse, read(Object.freeze(new Item('old', 1)))], [new Item('new', 2), new Item('new', 2)]);
});

test('pooled bytes are never rewritten, and survive a transfer', (t) => {
  const serializer = Types.STRING.createSerializer();
  const messages = Array.from({ length: 30_000 }, (_, index) => serializer.encode(`text ${index}`));
  const { port1 } = new MessageChannel();
  t.teardown(() => port1.close());
  try {
    port1.postMessage(null, [messages.at(-1).buffer]);
  } catch (error) {
    t.is(error.name, 'DataCloneError');
  }
  t.true(messages.every((bytes, index) => serializer.decode(bytes) === `text ${index}`));
  const owned = serializer.encodeOwned('text');
  t.is(owned.buffer.byteLength, owned.length);
});

test('repeated strings that differ in one place stay apart', (t) => {
  const texts = ['a', 'é', '', 'a\0'].flatMap((mark) =>
    Array.from({ length: 34 }, (_, length) => 'x'.repeat(length) + mark),
  );
  const values = texts.flatMap((text) => new Array(40).fill(text));
  t.deepEqual(roundTrip(Types.LIST(Types.STRING).createSerializer(), values), values);
});

test('decimals and times print and parse without loss', (t) => {
  for (const text of ['0.00', '-123.450', '5e7', '1e-200']) t.is(String(BigDecimal.parse(text)), text);
  for (const text of ['-0044-03-15', '+999999999-12-31'])
    t.is(String(LocalDate.ofEpochDay(LocalDate.parse(text).toEpochDay())), text);
  t.is(String(new Instant(31556889864403199n, 999999999)), '+1000000000-12-31T23:59:59.999999999Z');
  t.deepEqual(Instant.parse('1969-12-31T23:59:59.5-01:00').toDate(), new Date('1969-12-31T23:59:59.5-01:00'));
  t.throws(() => new LocalDate(2023, 2, 29), {
    message: 'LocalDate.day: expected an integer from 1 to 28, got 29. Correct it.',
  });
});
