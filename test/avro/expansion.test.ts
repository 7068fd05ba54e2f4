import test from 'ava';
import { DeserializationError, readAvroContainer, Types, writeAvroContainer } from 'drey';
import { record } from './samples.js';

const each = (item) => Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`n${index}`, item]));
const sparse = record('Sparse', { on: 'boolean', ...each('null') });
const value = { on: false, ...each(null) };
const TOO_MANY = /at most 1000000 elements that take no bytes/;

test('one byte cannot stand for thousands of fields again and again', (t) => {
  const bytes = Types.AVRO({ type: 'array', items: 'boolean' })
    .createSerializer()
    .encode(Array(100_000).fill(false));
  const items = Types.AVRO({ type: 'array', items: sparse }).createSerializer();
  t.throws(() => items.decode(bytes), { instanceOf: DeserializationError, message: TOO_MANY });
  t.throws(() => items.encode(Array(1000).fill(value)), { message: TOO_MANY });

  const branches = Types.AVRO({
    type: 'array',
    items: [record('Empty', each('null')), 'int'],
  }).createSerializer();
  t.throws(() => branches.decode(bytes), { instanceOf: DeserializationError, message: TOO_MANY });
});

test('a file of such records has blocks that can be read', async (t) => {
  const file = writeAvroContainer(Array(600).fill(value), Types.AVRO(sparse));
  t.is((await readAvroContainer(file).toArray()).length, 600);
});
