export const LAST = 2000;

/** Sums 1 to LAST by parity, with the count as a field of that type. It crawls while a file named `slow` exists. */
export const countingJob = ({ countType = 'INT', before = '' } = {}) => `
import { existsSync } from 'node:fs';
import { StreamExecutionEnvironment, Types } from 'drey';
${before}
const pause = () => existsSync('slow') && Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
const type = Types.POJO('Total', { parity: Types.INT, sum: Types.LONG, count: Types.${countType} });
const env = StreamExecutionEnvironment.getExecutionEnvironment();
const totals = env
  .generateSequence(1, ${LAST}).uid('numbers')
  .map((n) => (pause(), { parity: n % 2, sum: n, count: 1 }))
  .returns(type)
  .keyBy((total) => total.parity)
  .reduce((a, b) => ({ parity: a.parity, sum: a.sum + b.sum, count: a.count + b.count })).uid('totals')
  .executeAndCollect('Counting');
const sums = [];
let seen = 0;
try {
  for await (const { parity, sum } of totals) {
    if (seen++ === 0) console.log('first');
    sums[parity] = sum;
  }
  console.log('sums', sums, 'from', seen === ${LAST} ? 'the start' : 'the middle');
} finally {
  console.log('cleaned up');
}`;
