// Times the POJO, Avro and generic serializers on one type. `drey bench` does the same with samples from a file.
import { compareModes, Types } from 'drey';

const trades = Types.POJO('Trade', {
  id: Types.LONG,
  symbol: Types.STRING,
  price: Types.DOUBLE,
  at: Types.DATE,
  venues: Types.LIST(Types.STRING),
});

const samples = Array.from({ length: 1000 }, (_, id) => ({
  id,
  symbol: ['OAK', 'ELM', 'ASH'][id % 3],
  price: 100 + id / 8,
  at: new Date(Date.UTC(2026, 0, 1) + id * 1000),
  venues: id % 2 === 0 ? ['north'] : ['north', 'south'],
}));

console.log(String(compareModes(trades, samples)));
