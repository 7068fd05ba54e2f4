// What test/fixtures/serializers holds, as the first release of each format described it.
import { BigDecimal, Instant, LocalDateTime, Row, TypeInformation, Types } from 'drey';
import { configFor } from './modes.js';
import { Money, MoneySerializer } from './money.js';

class Pet {
  name = 'Rex';
}
class Dog extends Pet {
  tricks = 2;
}
const pet = Types.POJO(Pet, { name: Types.STRING }, { subclasses: () => [dog] });
const dog = Types.POJO(Dog, { tricks: Types.INT }, { extends: pet });

const FIELDS = {
  numbers: [
    Types.TUPLE(Types.BYTE, Types.SHORT, Types.INT, Types.LONG, Types.INT64, Types.FLOAT, Types.DOUBLE),
    [1, 2, 3, 2 ** 40, -(2n ** 63n), 0.5, -0],
  ],
  texts: [
    Types.ROW(Types.CHAR, Types.STRING, Types.ENUM(['A', 'B'])),
    new Row(['中', 'café 😀', 'B'], 'DELETE'),
  ],
  exact: [
    Types.TUPLE(Types.BIG_INT, Types.BIG_DEC, Types.BYTES),
    [2n ** 70n, BigDecimal.parse('1.50'), Uint8Array.of(1, 255)],
  ],
  times: [
    Types.TUPLE(Types.DATE, Types.INSTANT, Types.LOCAL_DATE_TIME),
    [new Date(-1), new Instant(1n, 2), LocalDateTime.parse('2024-02-29T13:14:15')],
  ],
  absent: [Types.LIST(Types.OPTIONAL(Types.NULLABLE(Types.BOOLEAN))), [null, undefined, true]],
  choices: [
    Types.OBJECT_ARRAY(Types.UNION(Types.STRING, Types.EITHER(Types.INT, Types.INT))),
    ['a', { left: 1 }],
  ],
  collections: [Types.MAP(Types.STRING, Types.NULLABLE_SET(Types.INT)), new Map([['a', new Set([1])]])],
  vector: [Types.PRIMITIVE_ARRAY(Types.FLOAT), Float32Array.of(1.5)],
  pets: [Types.LIST(pet), [new Pet(), new Dog()]],
  price: [TypeInformation.of(Money), new Money(250)],
  anything: [Types.GENERIC(), { list: [1, 'a', new Date(0)] }],
};

const column = (index) =>
  Object.fromEntries(Object.entries(FIELDS).map(([name, pair]) => [name, pair[index]]));

export const storedValue = column(1);

export function serializerFor(mode, addedFields = {}) {
  const config = configFor(mode);
  config.registerPojoType(Dog);
  config.registerTypeWithKryoSerializer(Money, MoneySerializer);
  return Types.POJO('Everything', { ...column(0), ...addedFields }).createSerializer(config);
}
