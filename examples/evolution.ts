// Bytes that were stored with a snapshot can be read after the type has changed, or are refused with the reason.
import { Types } from 'drey';

const yesterday = Types.POJO('User', {
  name: Types.STRING,
  visits: Types.INT,
  fax: Types.STRING,
}).createSerializer();
const bytes = yesterday.encode({ name: 'Ada', visits: 3, fax: '555-0100' });
const snapshot = yesterday.snapshot();

// One field is wider, one has gone and one is new.
const today = Types.POJO('User', {
  name: Types.STRING,
  visits: Types.LONG,
  email: Types.NULLABLE(Types.STRING),
});
const compatibility = today.createSerializer().resolveCompatibility(snapshot);
if (compatibility.verdict === 'after-migration') console.log('Migrated:', compatibility.reader.decode(bytes));

const careless = Types.POJO('User', { name: Types.STRING, visits: Types.BOOLEAN });
const refusal = careless.createSerializer().resolveCompatibility(snapshot);
if (refusal.verdict === 'incompatible') console.log(`Refused at ${refusal.path}: ${refusal.reason}`);
