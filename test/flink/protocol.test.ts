import { readFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import test from 'ava';
import fc from 'fast-check';
import { messageReader, messageSender } from '../../src/flink/host/connection.js';
import { MESSAGE_TYPES } from '../../src/flink/host/messages.js';

test('Java and TypeScript number the messages alike', (t) => {
  const inJava = readFileSync('bridge/drey/Message.java', 'utf8').match(/(?<=^ {8})[A-Z_]+(?=,$)/gm);
  t.deepEqual(inJava, [...MESSAGE_TYPES, 'GONE']);
});

test('messages arrive whole, however the connection cuts them', (t) => {
  const messages = fc.array(fc.tuple(fc.constantFrom(...MESSAGE_TYPES), fc.uint8Array()), { minLength: 1 });
  const property = fc.property(messages, fc.integer({ min: 1, max: 40 }), (sent, size) => {
    const wire = new PassThrough();
    for (const [type, bytes] of sent) messageSender(wire)(type, bytes.subarray(0, 2), bytes.subarray(2));
    const all = wire.read();
    const received = [];
    const read = messageReader((type, bytes) => received.push([type, new Uint8Array(bytes)]));
    for (let start = 0; start < all.length; start += size) read(all.subarray(start, start + size));
    t.deepEqual(received, sent);
  });
  fc.assert(property, { seed: 7 });
});
