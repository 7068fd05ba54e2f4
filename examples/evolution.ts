// A codec reads what an earlier version of its type stored, or refuses it with the reason.
import { Types } from 'drey/serializers';

const yesterday = Types.POJO('User', { name: Types.STRING, visits: Types.INT, fax: Types.STRING });
const bytes = yesterday.createCodec().encode({ name: 'Ada', visits: 3, fax: '555-0100' });

// One field is wider, one has gone and one is new. `drey lock` keeps the history for you.
const today = Types.POJO(
  'User',
  {
    name: Types.STRING,
    visits: Types.LONG,
    email: Types.NULLABLE(Types.STRING),
  },
  { removed: ['fax'] },
);
console.log('Migrated:', today.createCodec({ history: [yesterday] }).decode(bytes));

const careless = Types.POJO('User', { name: Types.STRING, visits: Types.BOOLEAN });
try {
  careless.createCodec({ history: [yesterday] }).decode(bytes);
} catch (error) {
  console.log('Refused:', (error as Error).message);
}
