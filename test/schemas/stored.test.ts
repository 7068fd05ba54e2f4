import { readFileSync } from 'node:fs';
import test from 'ava';
import { JsonConverter, Types } from 'drey';
import { STORED, WIDENED } from './stored-schemas.js';

const stored = JSON.parse(
  readFileSync(new URL('../fixtures/schemas/stored-0.2.json', import.meta.url), 'utf8'),
);

for (const [name, [schema, value]] of Object.entries({ ...STORED, ...WIDENED })) {
  test(`the message and the JSON that 0.2.0 wrote are read: ${name}`, (t) => {
    const type = Types.from(schema);
    const codec = type.createCodec();
    t.is(codec.fingerprint === stored[name].fingerprint, name in STORED);
    t.deepEqual(codec.decode(Buffer.from(stored[name].message, 'base64')), value);
    t.deepEqual(new JsonConverter(type).parse(stored[name].json), value);
  });
}
