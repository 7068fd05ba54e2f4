// A job to watch, interrupt and resume. Arguments: [--orders COUNT]
//   npx drey run examples/resumable-job.ts --ui -D execution.checkpointing.dir=checkpoints
import {
  field,
  FileSink,
  ParameterTool,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
  TypeInformation,
  Types,
  WatermarkStrategy,
} from 'drey';

class Order {
  @field(Types.STRING) shop: string;
  @field(Types.LONG) time: number;
  @field(Types.LONG) cents: number;

  constructor(shop: string, time: number, cents: number) {
    this.shop = shop;
    this.time = time;
    this.cents = cents;
  }
}

const parameters = ParameterTool.fromArgs();
const env = StreamExecutionEnvironment.getExecutionEnvironment().enableCheckpointing('1 s');
env.getConfig().setGlobalJobParameters(parameters);

env
  .generateSequence(1, parameters.getLong('orders', 500_000_000))
  .uid('numbers')
  .map((n) => new Order(`shop-${n % 5}`, n, n % 1000))
  .returns(TypeInformation.of(Order))
  .name('orders')
  .assignTimestampsAndWatermarks(
    WatermarkStrategy.forMonotonousTimestamps<Order>().withTimestampAssigner((order) => order.time),
  )
  .keyBy((order) => order.shop)
  .window(TumblingEventTimeWindows.of('1 h'))
  .sum('cents')
  .name('hourly takings')
  .uid('takings')
  .sinkTo(FileSink.jsonLines('takings'));

await env.execute('Takings');
