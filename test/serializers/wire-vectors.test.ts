import { readFileSync } from 'node:fs';
import test from 'ava';
import { DeserializationError, SerializationError } from 'drey';
import { fromNotation } from './flink-notation.js';

const { cases, rejected } = JSON.parse(readFileSync('test/fixtures/flink/wire-vectors.json', 'utf8'));

const UNREPRESENTABLE = new Map([
  [
    'map/double-int/zero-and-minus-zero-are-two-keys',
    {
      reason: 'a Map has one key for 0 and -0',
      message: /expected keys that JavaScript tells apart, got a repeated key/,
    },
  ],
]);

for (const { name, type, value, hex } of cases.filter(({ name }) => !UNREPRESENTABLE.has(name))) {
  test(`reads and writes Flink's bytes: ${name}`, (t) => {
    const { serializer, valueOf } = fromNotation(type);
    t.is(Buffer.from(serializer.encode(valueOf(value))).toString('hex'), hex);
    t.deepEqual(serializer.decode(Buffer.from(hex, 'hex')), valueOf(value));
    t.deepEqual(serializer.copy(valueOf(value)), valueOf(value));
  });
}

for (const [name, { reason, message }] of UNREPRESENTABLE) {
  test(`refuses ${name}: ${reason}`, (t) => {
    const { type, hex } = cases.find((candidate) => candidate.name === name);
    t.throws(() => fromNotation(type).serializer.decode(Buffer.from(hex, 'hex')), {
      instanceOf: DeserializationError,
      message,
    });
  });
}

for (const { name, type, value } of rejected) {
  test(`refuses what Flink refuses: ${name}`, (t) => {
    const { serializer, valueOf } = fromNotation(type);
    t.throws(() => serializer.encode(valueOf(value)), { instanceOf: SerializationError });
  });
}
