// The three jobs of FlinkBaseline.java, as a user would write them.
import {
  RichSinkFunction,
  TumblingEventTimeWindows,
  Types,
  WatermarkStrategy,
  type DataStream,
  type LongCounter,
  type StreamExecutionEnvironment,
} from 'drey';

export class Event {
  constructor(
    readonly id: number,
    readonly user: string,
    readonly amount: number,
    readonly ts: number,
  ) {}
}

export const eventType = Types.POJO(Event, {
  id: Types.LONG,
  user: Types.STRING,
  amount: Types.DOUBLE,
  ts: Types.LONG,
});

export const toEvent = (id: number): Event => new Event(id, 'user-' + (id % 10000), (id % 1000) / 4, id);

export const sum = (a: Event, b: Event): Event => new Event(b.id, a.user, a.amount + b.amount, b.ts);

export const byEventTime = WatermarkStrategy.forMonotonousTimestamps<Event>().withTimestampAssigner(
  (event) => event.ts,
);

/** Amounts are multiples of 0.25, so the checksum is an exact integer. */
export class CountingSink extends RichSinkFunction<Event> {
  private count!: LongCounter;
  private checksum!: LongCounter;

  override open(): void {
    this.count = this.getRuntimeContext().getLongCounter('count');
    this.checksum = this.getRuntimeContext().getLongCounter('checksum');
  }

  invoke(event: Event): void {
    this.count.add(1);
    this.checksum.add(event.amount * 4);
  }
}

/** Gives the stream that goes to the counting sink. */
export type BuildJob = (env: StreamExecutionEnvironment, records: number) => DataStream<Event>;

export const events: BuildJob = (env, records) =>
  env.fromSequence(1, records).map(toEvent).returns(eventType);

export const runningSums = (input: DataStream<Event>): DataStream<Event> =>
  input.keyBy((event) => event.user).reduce(sum);

export const FLINK_JOBS = {
  chain: (env, records) => events(env, records).filter((event) => event.amount >= 25),
  keyed: (env, records) => runningSums(events(env, records)),
  window: (env, records) =>
    events(env, records)
      .assignTimestampsAndWatermarks(byEventTime)
      .keyBy((event) => event.user)
      .window(TumblingEventTimeWindows.of(100_000))
      .reduce(sum),
  'keyed, generic': (env, records) => runningSums(env.fromSequence(1, records).map(toEvent)),
  'keyed, checkpoints': (env, records) => runningSums(events(env.enableCheckpointing('1 s'), records)),
} satisfies Record<string, BuildJob>;
