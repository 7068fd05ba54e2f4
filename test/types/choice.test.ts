import test from 'ava';
import {
  DeserializationError,
  ExecutionConfig,
  TypeDeclarationError,
  TypeInformation,
  TypeSerializer,
  Types,
} from 'drey';
import { verifySerializer } from 'drey/testing';
import { configFor, hexOf, MODES, roundTrip } from '../serializers/modes.js';
import { Money, MoneySerializer } from '../serializers/money.js';

class Animal {
  by = '';
}
class Dog extends Animal {}
class Puppy extends Dog {}
const typeOf = (Class) => Types.POJO(Class, { by: Types.STRING });

/** Signs what it reads, which shows who carried a value. */
class Signing extends TypeSerializer<Animal> {
  constructor(private readonly signature) {
    super();
  }
  serialize(value, output) {
    output.writeByte([Animal, Dog, Puppy].indexOf(value.constructor));
  }
  deserialize(input) {
    return Object.assign(new [Animal, Dog, Puppy][input.readByte()](), { by: this.signature });
  }
}

function configWith(configure, mode = 'pojo') {
  const config = configFor(mode);
  configure(config);
  return config;
}

const carrier = (type, config, value) => roundTrip(type.createSerializer(config), value).by;

test('each rule beats those after it', (t) => {
  const config = new ExecutionConfig();
  const kinds = [];
  const steps = [() => {}, () => config.enableForceAvro(), () => config.enableForceKryo()];
  for (const step of steps) {
    step();
    kinds.push(typeOf(Dog).createSerializer(config).kind);
  }
  t.deepEqual(kinds, ['pojo', 'avro', 'generic']);
  config.addDefaultKryoSerializer(Dog, new Signing('default'));
  t.is(carrier(typeOf(Dog), config, new Dog()), 'default');
  config.registerTypeWithKryoSerializer(Dog, new Signing('exact'));
  t.is(carrier(typeOf(Dog), config, new Dog()), 'exact');
  t.is(carrier(typeOf(Puppy), config, new Puppy()), 'default');
  t.is(carrier(Types.CUSTOM(new Signing('explicit')), config, new Dog()), 'explicit');
});

test('basic types and containers keep their own bytes under every flag', (t) => {
  for (const mode of MODES)
    t.is(hexOf(Types.LIST(Types.INT).createSerializer(configFor(mode)).encode([1])), '0000000100000001');
});

test('the most specific default serializer wins, whatever is declared and in any order', (t) => {
  for (const order of [
    [Animal, Dog],
    [Dog, Animal],
  ]) {
    const config = configWith((each) =>
      order.forEach((Class) => each.addDefaultKryoSerializer(Class, new Signing(Class.name))),
    );
    for (const type of [typeOf(Animal), TypeInformation.of(Animal), Types.GENERIC()]) {
      t.deepEqual(
        [new Animal(), new Dog(), new Puppy()].map((value) => carrier(type, config, value)),
        ['Animal', 'Dog', 'Dog'],
      );
    }
  }
});

test('a serializer for a subclass carries it where the parent is declared', (t) => {
  const config = configWith((each) => each.registerTypeWithKryoSerializer(Dog, new Signing('dog')));
  t.deepEqual(
    [new Animal(), new Dog()].map((value) => carrier(typeOf(Animal), config, value)),
    ['', 'dog'],
  );
});

test('an exact registration is not given a subclass', (t) => {
  const config = configWith((each) => each.registerTypeWithKryoSerializer(Dog, new Signing('dog')));
  t.throws(() => carrier(typeOf(Dog), config, new Puppy()), {
    message:
      'Dog: expected an instance of Dog itself, got an instance of Puppy. Signing carries that class alone; addDefaultKryoSerializer covers subclasses too.',
  });
});

for (const mode of MODES) {
  test(`registered and explicit serializers carry nested values in ${mode} mode`, (t) => {
    const config = configWith((each) => each.registerTypeWithKryoSerializer(Money, MoneySerializer), mode);
    const type = Types.POJO('Bill', {
      prices: Types.LIST(TypeInformation.of(Money)),
      pet: Types.NULLABLE(Types.CUSTOM(new Signing('explicit'))),
    });
    const serializer = type.createSerializer(config);
    const bill = { prices: [new Money(5)], pet: new Dog() };
    for (const { prices, pet } of [roundTrip(serializer, bill), serializer.copy(bill)])
      t.deepEqual([prices[0].cents, pet.by], [5, 'explicit']);
  });
}

test('disableGenericTypes names each field and the remedy', (t) => {
  const type = Types.POJO('Pet', {
    owner: Types.GENERIC(),
    kin: Types.LIST(TypeInformation.of(Dog)),
    price: TypeInformation.of(Money),
  });
  const config = configWith((each) => each.registerTypeWithKryoSerializer(Money, MoneySerializer));
  config.disableGenericTypes();
  t.deepEqual(t.throws(() => type.createSerializer(config), { instanceOf: TypeDeclarationError }).mistakes, [
    'Pet.owner: expected a described type, as generic types are disabled, but it is declared as Types.GENERIC. Give it a type from Types: in @field(…) for a field, or in returns(…) for a stream.',
    'Pet.kin[]: expected a described type, as generic types are disabled, but Dog has no described fields. Describe Dog with @field or Types.POJO, or register a serializer for it.',
  ]);
  config.enableForceKryo();
  t.is(type.createSerializer(config).kind, 'generic');
});

test('a serializer keeps the config that it was made with', (t) => {
  const config = new ExecutionConfig();
  const serializer = Types.LIST(typeOf(Dog)).createSerializer(config);
  config.registerTypeWithKryoSerializer(Dog, new Signing('late'));
  t.is(roundTrip(serializer, [new Dog()])[0].by, '');
});

test('serializers may call each other while one is running', (t) => {
  const inner = Types.LIST(Types.STRING).createSerializer();
  class Nested extends TypeSerializer<string[]> {
    serialize(value, output) {
      const bytes = inner.encode(inner.decodeAll(inner.encodeAll([value]))[0]);
      output.writeVarUint(bytes.length);
      output.writeBytes(bytes);
    }
    deserialize(input) {
      return inner.decode(input.readBytes(input.readVarUint()));
    }
  }
  const outer = Types.TUPLE(Types.STRING, Types.CUSTOM(Nested), Types.STRING).createSerializer();
  t.notThrows(() =>
    verifySerializer(outer, [
      ['before', ['é', 'x'.repeat(70_000)], 'after'],
      ['a', [], 'b'],
    ]),
  );
});

test("a custom serializer's failures get a path and drey's error classes", (t) => {
  const type = Types.POJO('Bill', {
    total: Types.CUSTOM(MoneySerializer),
    pet: Types.CUSTOM(new Signing('')),
  });
  t.throws(() => type.createSerializer().encode({ total: new Money(0.5), pet: new Dog() }), {
    message: /^Bill\.total: expected a 32-bit integer, got 0\.5/,
  });
  const error = t.throws(() => type.createSerializer().decode(Uint8Array.of(2, 0, 9)), {
    instanceOf: DeserializationError,
  });
  t.deepEqual([error.path, error.cause.name], ['Bill.pet', 'TypeError']);
});

test('the contract names each rule that a serializer breaks', (t) => {
  class Careless extends TypeSerializer<{ sizes: number[] }> {
    serialize({ sizes }, output) {
      for (const size of sizes) output.writeByte(size);
    }
    deserialize(input) {
      return { sizes: [...input.readBytes(input.remaining)] };
    }
    override copy(value) {
      return { ...value };
    }
  }
  const { errors } = t.throws(() => verifySerializer(new Careless(), [{ sizes: [1] }, { sizes: [2] }]), {
    instanceOf: AggregateError,
  });
  t.deepEqual(
    errors.map(({ message }) => message.split(':')[0]),
    [
      'a batch comes back as it went in',
      'records can follow each other, and each reads only its own bytes',
      'a copy is equal, and shares nothing that can change',
      'bytes that are cut short are refused',
      'bytes after the value are refused',
    ],
  );
  t.notThrows(() =>
    verifySerializer(new MoneySerializer(), [new Money(1), new Money(-1)], {
      equals: (actual, expected) => actual.cents === expected.cents,
    }),
  );
});
