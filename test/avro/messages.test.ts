import test from 'ava';
import { AvroMessages, Types } from 'drey';

const before = Types.POJO('Note', { gone: Types.GENERIC(), kept: Types.GENERIC() });
const today = Types.POJO('Note', { kept: Types.GENERIC() });

test('a generic field is read although the one before it is skipped', (t) => {
  const bytes = new AvroMessages(before).encodeOwned({ gone: { x: 1 }, kept: { x: 2 } });
  t.deepEqual(new AvroMessages(today, { writtenWith: [before] }).decode(bytes), { kept: { x: 2 } });
});

test('a snapshot is compatible only if its schema is known', (t) => {
  const snapshot = new AvroMessages(before).snapshot();
  t.like(new AvroMessages(today).resolveCompatibility(snapshot), { verdict: 'incompatible', path: 'Note' });
  t.is(new AvroMessages(today, { writtenWith: [before] }).resolveCompatibility(snapshot).verdict, 'as-is');
});
