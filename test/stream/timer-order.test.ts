import test from 'ava';
import { WatermarkStrategy } from 'drey';
import { collect, environment, range } from './helpers.js';

test('a timer fires before the records that follow its watermark, also across exchanges', async (t) => {
  const times = range(1, 50).map((second) => second * 1000);
  const events = environment()
    .fromCollection(times)
    .assignTimestampsAndWatermarks(
      WatermarkStrategy.forMonotonousTimestamps().withTimestampAssigner((time) => time),
    )
    .rebalance()
    .map((time) => time)
    .keyBy(() => 'all')
    .process({
      processElement(time, context, out) {
        context.timerService().registerEventTimeTimer(time + 500);
        out.collect(time);
      },
      onTimer: (time, _context, out) => out.collect(time),
    });
  // Each record moves the watermark past the timer of the record before it.
  const expected = times.flatMap((time, index) => (index === 0 ? [time] : [time, time - 500]));
  t.deepEqual(await collect(events), [...expected, 50_500]);
});
