import test from 'ava';
import { JsonConverter, ProtobufSerializer, Types } from 'drey';
import fc from 'fast-check';
import { decodeMutations } from '../json/mutations.js';
import { message, order, plain, record, sources } from './schemas.js';

const int32 = fc.integer();
const uint32 = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const int64 = fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n);
const uint64 = fc.bigInt(0n, 2n ** 64n - 1n);
const keys = {
  ...{ int32, sint32: int32, sfixed32: int32, uint32, fixed32: uint32 },
  ...{ int64, sint64: int64, sfixed64: int64, uint64, fixed64: uint64 },
  bool: fc.boolean(),
  string: fc.string({ unit: 'grapheme', size: 'medium' }),
};
const scalars = { ...keys, float: fc.float(), double: fc.double(), bytes: fc.uint8Array() };

const field = fc
  .tuple(fc.constantFrom(...Object.keys(scalars)), fc.constantFrom(...Object.keys(keys)))
  .chain(([type, key]) =>
    fc.constantFrom(
      { declaration: type, values: scalars[type] },
      { declaration: `optional ${type}`, values: scalars[type] },
      { declaration: `repeated ${type}`, values: fc.array(scalars[type]) },
      {
        declaration: `map<${key}, ${type}>`,
        values: fc.array(fc.tuple(keys[key], scalars[type])).map(Object.fromEntries),
      },
    ),
  );

const schemaWithValue = fc.array(field, { maxLength: 6 }).chain((fields) => {
  const declarations = fields.map(
    ({ declaration }, index) => `${declaration} f${index} = ${2 + 7 * index ** 3};`,
  );
  const flat = fc.record(Object.fromEntries(fields.map(({ values }, index) => [`f${index}`, values])), {
    noNullPrototype: true,
  });
  const value = fc.tuple(flat, flat).map(([outer, inner]) => ({ ...outer, inner }));
  return fc.tuple(fc.constant(`M inner = 1; ${declarations.join(' ')}`), value);
});

test('random messages of random schemas come back: directly, through protobufjs and through JSON', (t) => {
  fc.assert(
    fc.property(schemaWithValue, ([fields, value]) => {
      const type = message(fields);
      const serializer = new ProtobufSerializer(type);
      const json = new JsonConverter(Types.PROTOBUF(type));
      const bytes = serializer.encodeMessage(value);
      t.deepEqual(plain(serializer.decode(serializer.encode(value))), value);
      t.deepEqual(plain(serializer.decodeMessage(type.encode(type.decode(bytes)).finish())), value);
      t.deepEqual(plain(json.parse(json.stringify(value))), value);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('damaged bytes give a value or a DeserializationError', (t) => {
  const { Order, Record } = sources['a .proto file'];
  const serializer = Types.TUPLE(Types.PROTOBUF(Order), Types.PROTOBUF(Record)).createSerializer();
  const bytes = serializer.encode([{ ...order, voucher: {} }, record]);
  const { read, refused } = decodeMutations(bytes, (damaged) => serializer.decode(damaged));
  t.true(read > 1000 && refused > 1000);
});
