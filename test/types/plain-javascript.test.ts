import test from 'ava';
import { field, Types, TypeInformation, TypeSerializer } from 'drey';

const { INT, POJO } = Types;

class Late extends TypeSerializer {
  async serialize() {}
  deserialize() {}
}

const MISTAKES = [
  [
    () => POJO('P', { a: INT }, { alias: { a: ['b'] } }),
    "P: expected one of the options name, formerNames, javaClass, removed, subclasses, extends, rest, transient, defaults, aliases, got 'alias'. Correct its name.",
  ],
  [
    () => POJO('P', { a: INT }, { aliases: { a: 'b' } }),
    'P, aliases: expected an array of names for each field, got a plain object. Correct it.',
  ],
  [
    () => POJO('P', {}, { transient: 'cache' }),
    "P, transient: expected an array of names, got 'cache'. Correct it.",
  ],
  [
    () => POJO('P', {}, { subclasses: [] }),
    'P, subclasses: expected a function that returns types, got an array of length 0. Correct it.',
  ],
  [() => POJO(() => {}, {}), 'Types.POJO: expected a class, got a function.'],
  [() => Types.GENERIC(INT), 'Types.GENERIC: expected a class, got an instance of TypeInformation.'],
  [
    () => Types.JSON(Late, { group: [] }),
    "Types.JSON: expected one of the options groups, version, got 'group'.",
  ],
  [
    () => Types.ENUM('ON', 'OFF'),
    "Types.ENUM: expected at least one member, got 'ON'. Write Types.ENUM(['A', 'B'])",
  ],
  [
    () => Types.LAZY(() => Late).createSerializer(),
    'Types.LAZY: expected its function to return a type, got a function.',
  ],
  [
    () => Types.CUSTOM(Late),
    'Types.CUSTOM: expected a serializer or its class, got a function. Extend TypeSerializer, and implement serialize and deserialize, without async.',
  ],
  [
    () => INT.createSerializer({ forceAvro: true }),
    'config: expected an ExecutionConfig, got a plain object.',
  ],
  [() => INT.createSerializer().resolveCompatibility(), 'snapshot: expected a Uint8Array, got undefined.'],
  [
    () => {
      class Note {}
      field(INT, { alias: ['b'] })(Note.prototype, 'a');
      TypeInformation.of(Note);
    },
    "Note.a: expected one of the options default, aliases, got 'alias'.",
  ],
];

for (const [mistake, start] of MISTAKES)
  test(start, (t) => t.is(t.throws(mistake).message.slice(0, start.length), start));
