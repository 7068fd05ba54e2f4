// The fixtures are what users have stored. They never change: a new format version adds its own.
import { readFileSync } from 'node:fs';
import test from 'ava';
import { Types } from 'drey';
import { MODES } from './modes.js';
import { serializerFor, storedValue } from './stored-samples.js';

for (const storedMode of MODES) {
  const [snapshot, data] = ['snapshot', 'data'].map((part) =>
    readFileSync(`test/fixtures/serializers/v1-${storedMode}.${part}`),
  );

  test(`version 1 of ${storedMode} mode reads as it is`, (t) => {
    const serializer = serializerFor(storedMode);
    t.deepEqual(serializer.resolveCompatibility(snapshot), { verdict: 'as-is' });
    t.deepEqual(serializer.decodeAll(data), [storedValue, storedValue]);
    t.is(serializer.decodeAll(data)[1].price.cents, 250);
  });

  test(`version 1 of ${storedMode} mode migrates to an evolved type in every mode`, (t) => {
    for (const mode of MODES) {
      const { reader } = serializerFor(mode, { added: Types.NULLABLE(Types.INT) }).resolveCompatibility(
        snapshot,
      );
      t.deepEqual(reader.decodeAll(data)[1], { ...storedValue, added: null }, mode);
    }
  });
}
