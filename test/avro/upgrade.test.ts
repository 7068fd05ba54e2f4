// What earlier releases stored. Never rewrite these files: add a folder for each new format.
import { readFileSync } from 'node:fs';
import test from 'ava';
import { AvroMessages, readAvroContainer } from 'drey';
import { avroMode, everything, everyValue, hex, logicals, logicalValue } from './samples.js';

const stored = (name) => readFileSync(new URL(`../fixtures/avro/v1/${name}`, import.meta.url));

const cases = {
  derived: { type: everything, values: everyValue },
  given: { type: logicals, values: [logicalValue] },
};

for (const [name, { type, values }] of Object.entries(cases)) {
  test(`${name} schema: stored bytes are today's, and their snapshot says so`, (t) => {
    const serializer = type.createSerializer(avroMode());
    t.is(serializer.resolveCompatibility(stored(`${name}.snapshot`)).verdict, 'as-is');
    t.deepEqual(serializer.decodeAll(stored(`${name}.data`)), values);
    t.is(hex(serializer.encodeAll(values)), hex(stored(`${name}.data`)));
  });

  test(`${name} schema: a stored file and message open`, async (t) => {
    t.deepEqual(await readAvroContainer(stored(`${name}.avro`), type).toArray(), values);
    t.deepEqual(new AvroMessages(type).decode(stored(`${name}.message`)), values[0]);
  });
}
