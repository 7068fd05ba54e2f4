// The job behind the stored savepoints in test/fixtures/stream, before and after its state type changed.
import {
  EventTimeSessionWindows,
  KeyedProcessFunction,
  Types,
  ValueStateDescriptor,
  WatermarkStrategy,
} from 'drey';
import { block, environment } from './helpers.js';

export const LAST = 2000;
export const KEYS = 20;

export const totalBefore = () => {
  class Total {}
  return [Total, { count: Types.INT, sum: Types.LONG, note: Types.STRING }, { note: 'old' }];
};

export const totalAfter = () => {
  class Total {}
  return [
    Total,
    { count: Types.INT, sum: Types.LONG, highest: Types.NULLABLE(Types.LONG) },
    { highest: null },
  ];
};

class Totals extends KeyedProcessFunction {
  constructor([Total, fields, initial], stateName) {
    super();
    Object.assign(this, {
      Total,
      initial,
      descriptor: new ValueStateDescriptor(
        stateName,
        Types.POJO(Total, fields, { removed: 'note' in fields ? [] : ['note'] }),
      ),
    });
  }
  open() {
    this.total = this.getRuntimeContext().getState(this.descriptor);
  }
  processElement(n, context) {
    const total = this.total.value() ?? Object.assign(new this.Total(), { count: 0, sum: 0 }, this.initial);
    total.count++;
    total.sum += n;
    this.total.update(total);
    context.timerService().registerEventTimeTimer(2 * LAST);
  }
  onTimer(_time, context, out) {
    const total = this.total.value();
    out.collect(['total', context.getCurrentKey(), total instanceof this.Total && { ...total }]);
  }
}

/** Emits progress while it runs, and each key's total and session count when its input ends. */
export function totalsJob({
  parallelism,
  configuration,
  total,
  pause = 0,
  uid = 'totals',
  stateName = 'total',
}) {
  const numbers = environment(parallelism, configuration)
    .generateSequence(1, LAST)
    .uid('numbers')
    .filter(() => (pause > 0 && block(pause), true))
    .assignTimestampsAndWatermarks(
      WatermarkStrategy.forMonotonousTimestamps().withTimestampAssigner((n) => n),
    );
  const totals = numbers
    .keyBy((n) => `key-${n % KEYS}`)
    .process(new Totals(total, stateName))
    .uid(uid);
  const sessions = numbers
    .keyBy((n) => [n % KEYS])
    .window(EventTimeSessionWindows.withGap(KEYS))
    .process((key, _context, elements, out) => out.collect(['session', key[0], elements.length]))
    .uid('sessions');
  return totals.union(
    sessions,
    numbers.filter((n) => n % 100 === 0).map((n) => ['progress', n]),
  );
}

/** Stops the job part of the way, at parallelism 2 and in generic mode. */
export async function takeSavepoint(directory) {
  const configuration = { 'pipeline.force-kryo': true };
  const results = totalsJob({
    parallelism: 2,
    configuration,
    total: totalBefore(),
    pause: 2,
  }).executeAndCollect();
  await results.next();
  return (await results.client).stopWithSavepoint(directory);
}
