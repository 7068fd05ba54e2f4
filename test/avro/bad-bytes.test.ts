import test from 'ava';
import { readAvroContainer, Types, writeAvroContainer } from 'drey';
import { mutateFiles, mutateValues } from './mutations.js';
import { bytesOf, record } from './samples.js';

test('mutated values and files give a value or a DeserializationError', async (t) => {
  for (const { values, errors } of [await mutateValues(10_000), await mutateFiles(800)])
    t.true(values > 0 && errors > values);
});

test('a schema cannot make a vast value out of no bytes', (t) => {
  let schema = record('R0', {});
  for (let level = 1; level < 50; level++) schema = record(`R${level}`, { a: schema, b: `R${level - 1}` });
  t.throws(() => Types.AVRO(schema).createSerializer().decode(new Uint8Array()), {
    message: /elements that take no bytes/,
  });
});

test('a value of 100 MB goes through a file', async (t) => {
  const value = new Uint8Array(100_000_000).fill(7);
  const [back] = await readAvroContainer(await bytesOf(writeAvroContainer([value], Types.BYTES))).toArray();
  t.is(Buffer.compare(back, value), 0);
});
