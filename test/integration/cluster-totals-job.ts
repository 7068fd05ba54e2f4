// The job behind the stored savepoint in test/fixtures/flink, before and after its state type changed.
import { FileSink, KeyedProcessFunction, Types, ValueStateDescriptor, WatermarkStrategy } from 'drey';
import { gatedNumbers } from './cluster-helpers.js';

export const LAST = 2000;
export const KEYS = 20;

export const BEFORE = { count: Types.INT, sum: Types.LONG, note: Types.NULLABLE(Types.STRING) };
export const AFTER = { count: Types.INT, sum: Types.LONG, highest: Types.NULLABLE(Types.LONG) };

class Totals extends KeyedProcessFunction {
  constructor(fields) {
    super();
    this.descriptor = new ValueStateDescriptor(
      'total',
      Types.POJO('Total', fields, { removed: 'note' in fields ? [] : ['note'] }),
    );
    this.extra = Object.keys(fields).at(-1);
  }
  open() {
    this.total = this.getRuntimeContext().getState(this.descriptor);
  }
  processElement(n, context) {
    const total = this.total.value() ?? { count: 0, sum: 0, [this.extra]: null };
    this.total.update({ ...total, count: total.count + 1, sum: total.sum + n });
    context.timerService().registerEventTimeTimer(2 * LAST);
  }
  onTimer(_time, context, out) {
    out.collect({ key: context.getCurrentKey(), ...this.total.value() });
  }
}

/** Gives each key's total when the input ends. With a folder, it also writes every number there. */
export function totalsJob(env, { fields, gate, folder = undefined, uid = 'totals' }) {
  const numbers = env
    .fromSource(gatedNumbers(LAST, gate))
    .uid('numbers')
    .assignTimestampsAndWatermarks(
      WatermarkStrategy.forMonotonousTimestamps().withTimestampAssigner((n) => n),
    );
  if (folder !== undefined) numbers.sinkTo(FileSink.jsonLines(folder)).uid('copy');
  return numbers
    .keyBy((n) => `key-${n % KEYS}`)
    .process(new Totals(fields))
    .uid(uid);
}

export function expectedTotals(extra) {
  const totals = Array.from({ length: KEYS }, (_, key) => ({
    key: `key-${key}`,
    count: 0,
    sum: 0,
    ...extra,
  }));
  for (let n = 1; n <= LAST; n++) {
    totals[n % KEYS].count++;
    totals[n % KEYS].sum += n;
  }
  return totals;
}
