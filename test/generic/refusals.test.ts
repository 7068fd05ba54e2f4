import { EventEmitter } from 'node:events';
import test from 'ava';
import { BigDecimal, SerializationError, Types } from 'drey';

class Account {
  #balance = 0;
  get balance() {
    return this.#balance;
  }
}
class Price extends BigDecimal {}

const LEAVE_IT_OUT =
  'Leave it out, mark the field as transient, or register a serializer for the class that holds it.';
const hiddenState = (state, name) =>
  `expected an object whose state is all in its properties, got one with ${state}. Register a serializer for ${name}, or mark the field that holds it as transient.`;
const WITHOUT_CLASS =
  'expected a plain object or an instance of a class, got an object whose prototype belongs to no class. Copy its data into a plain object, or the items of an iterator into an array.';
const SYMBOL_KEY =
  'expected a string as the key, got a symbol. Give the field a string as its name, or register a serializer.';

const cases = {
  'a function': [{ a: [1, { run() {} }] }, `value.a[1].run: expected data, got a function. ${LEAVE_IT_OUT}`],
  'a symbol': [
    new Map([['k', new Set([1, Symbol('s')])]]),
    `value['k'][1]: expected data, got Symbol(s). ${LEAVE_IT_OUT}`,
  ],
  'a function as a key': [
    new Map([[() => {}, 1]]),
    `value<key>: expected data, got a function. ${LEAVE_IT_OUT}`,
  ],
  'a symbol as a key': [{ a: { [Symbol('id')]: 1 } }, `value.a[Symbol(id)]: ${SYMBOL_KEY}`],
  'a getter': [
    {
      get 'a b'() {
        return 1;
      },
    },
    'value["a b"]: expected a property that holds a value, got a getter or setter. Move it to a class, or store its value.',
  ],
  'private members': [
    [new Account()],
    `value[0]: ${hiddenState('the private member Account.#balance', 'Account')}`,
  ],
  'a subclass of a frozen class': [
    new Price(1n),
    `value: ${hiddenState('the frozen state of BigDecimal', 'Price')}`,
  ],
  'an iterator': [[1].values(), `value: ${WITHOUT_CLASS}`],
  'inherited data': [Object.create({ a: 1 }), `value: ${WITHOUT_CLASS}`],
  'a resizable buffer': [
    new ArrayBuffer(1, { maxByteLength: 2 }),
    'value: expected an ArrayBuffer of a fixed size, got a resizable one. Pass buffer.slice(0).',
  ],
};

for (const [name, [value, message]] of Object.entries(cases)) {
  test(`refuses ${name}`, (t) => {
    const serializer = Types.GENERIC().createSerializer();
    t.throws(() => serializer.encode(value), { instanceOf: SerializationError, message });
    t.throws(() => serializer.copy(value), { instanceOf: SerializationError, message });
  });
}

test('refuses objects whose state only the platform sees', (t) => {
  const serializer = Types.GENERIC().createSerializer();
  const values = [
    Promise.resolve(),
    new WeakMap(),
    new WeakRef({}),
    new SharedArrayBuffer(1),
    Object(Symbol()),
    new Intl.NumberFormat(),
    new DOMException('gone'),
    new AbortController(),
    new Blob([]),
    new Headers(),
    new TextEncoder(),
    new EventEmitter(),
    Object.create(Map.prototype),
    (function* () {})(),
  ];
  for (const value of values)
    t.throws(() => serializer.encode({ value }), {
      instanceOf: SerializationError,
      message: /^value\.value/,
    });
});

test('a compiled shape refuses what an uncompiled one does', (t) => {
  const serializer = Types.GENERIC().createSerializer();
  for (let round = 0; round < 20; round++)
    serializer.copy(serializer.decode(serializer.encode({ a: 1, b: 'b' })));
  t.throws(() => serializer.encode({ a: 1, b: () => {} }), { message: /^value\.b: expected data/ });
  t.throws(() => serializer.copy({ a: Symbol(), b: 'b' }), { message: /^value\.a: expected data/ });
  const marked = { a: 1, b: 'b', [Symbol('id')]: 1 };
  t.throws(() => serializer.encode(marked), { message: `value[Symbol(id)]: ${SYMBOL_KEY}` });
});

test("carries Node's own errors", (t) => {
  const serializer = Types.GENERIC().createSerializer();
  const error = t.throws(() => Buffer.alloc(-1));
  const { code, message, stack } = error;
  t.like(serializer.decode(serializer.encode(error)), { code, message, stack });
});
