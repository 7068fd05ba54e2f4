// Jobs that go wrong, or branch, in ways that the view has to show.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  OutputTag,
  RichMapFunction,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
  Types,
  WatermarkStrategy,
} from 'drey';

export const LONG_NAMES = ['north', 'south', 'east', 'west'].map(
  (side) => `orders-from-the-regional-warehouse-${side}-v2`,
);

export const viewed = (configuration = {}) =>
  StreamExecutionEnvironment.getExecutionEnvironment({
    'drey.web.enabled': true,
    'parallelism.default': 1,
    ...configuration,
  });

/** Counts for ever: `size` numbers every `millis`. */
export class Ticks {
  bounded = false;
  type = Types.LONG;

  constructor(name, size, millis) {
    Object.assign(this, { name, size, millis });
  }

  createSplits() {
    return [0];
  }

  async *read(_split, position = 0) {
    for (;;) {
      await sleep(this.millis);
      yield { records: Array.from({ length: this.size }, () => position++), position };
    }
  }
}

/** Keeps the thread, without keeping a core. */
function block(millis) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, millis);
}

/** source → enrich → store, of which one is slow. */
export function slowJob(env, slow, isChained) {
  const source = env.fromSource(new Ticks('orders', 1000, 1));
  const enriched = (isChained ? source : source.rebalance())
    .map((n) => (slow === 'enrich' && block(2), n))
    .name('enrich');
  (isChained ? enriched : enriched.rebalance())
    .addSink(() => (slow === 'store' ? sleep(2) : undefined))
    .name('store');
  return env;
}

class Score extends RichMapFunction {
  open() {
    this.large = this.getRuntimeContext().getLongCounter('large payments');
  }

  map(payment) {
    block(1);
    if (payment.cents > 90) this.large.add();
    return payment;
  }
}

export function branchingJob(env) {
  const invalid = new OutputTag('invalid', Types.LONG);
  const start = Date.now();
  const payments = env
    .fromSource(new Ticks('payments', 200, 1))
    .process((n, context, out) => {
      if (n % 50 === 0) context.output(invalid, n);
      else
        out.collect({ shop: `shop-${n % 7}`, cents: n % 100, time: start + (n % 40 === 1 ? n - 5000 : n) });
    })
    .returns(Types.POJO('Payment', { shop: Types.STRING, cents: Types.LONG, time: Types.LONG }))
    .name('parse');
  payments
    .getSideOutput(invalid)
    .addSink(() => {})
    .name('dead letters');
  const scored = payments
    .map(new Score())
    .returns(Types.POJO('Payment', { shop: Types.STRING, cents: Types.LONG, time: Types.LONG }))
    .name('score fraud')
    .assignTimestampsAndWatermarks(
      WatermarkStrategy.forBoundedOutOfOrderness(10).withTimestampAssigner(({ time }) => time),
    );
  scored.addSink(() => {}).name('archive');
  scored
    .keyBy('shop')
    .window(TumblingEventTimeWindows.of(100))
    .dropLateData()
    .sum('cents')
    .name('takings')
    .addSink(() => {})
    .name('dashboard');
  return env;
}

export function fourSources(env) {
  const [first, ...others] = LONG_NAMES.map((name, index) =>
    env.fromSource(new Ticks(name, 1, index === 0 ? 2500 : 100)),
  );
  first
    .union(...others)
    .addSink(() => {})
    .name('store');
  return env;
}

/** Gives the present time from each region but those that are silent, or that fall silent after one record. */
export class Regions {
  bounded = false;
  type = Types.LONG;

  constructor(regions) {
    this.regions = regions;
  }

  createSplits() {
    return Object.keys(this.regions);
  }

  async *read(region, _position, { signal }) {
    for (let count = 0; !signal.aborted; count++) {
      await sleep(20);
      yield { records: count < this.regions[region] ? [Date.now()] : [], position: count };
    }
  }

  lagOf(positions) {
    return positions.map(({ split }) => split.length);
  }
}

/** A window over two sources, and an operator whose keys grow without end. */
export function waitingJob(env, regions, strategy = WatermarkStrategy.forMonotonousTimestamps()) {
  const timed = strategy.withTimestampAssigner((time) => time);
  const web = env.fromSource(new Regions({ web: Infinity }), timed).name('web orders');
  const shops = env.fromSource(new Regions(regions), timed).name('shop orders');
  const orders = web.union(shops);
  orders
    .keyBy(() => 0)
    .window(TumblingEventTimeWindows.of(500))
    .reduce((a) => a)
    .name('takings')
    .addSink(() => {});
  orders
    .keyBy((time) => time)
    .reduce((a) => a)
    .name('seen before')
    .addSink(() => {});
  return env;
}
