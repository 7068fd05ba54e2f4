// The warmest reading of each sensor in each hour of event time. Arguments: [--input FILE]
import {
  field,
  FileSource,
  ParameterTool,
  StreamExecutionEnvironment,
  TumblingEventTimeWindows,
  TypeInformation,
  Types,
  WatermarkStrategy,
} from 'drey';

class Reading {
  @field(Types.STRING) sensor!: string;
  @field(Types.DATE) time!: Date;
  @field(Types.DOUBLE) celsius!: number;
}

const parameters = ParameterTool.fromArgs();
const input = parameters.has('input')
  ? parameters.getRequired('input')
  : new URL('readings.csv', import.meta.url);
const watermarks = WatermarkStrategy.forBoundedOutOfOrderness<Reading>('5 min').withTimestampAssigner(
  (reading) => reading.time.getTime(),
);

const warmest = await StreamExecutionEnvironment.getExecutionEnvironment()
  .fromSource(FileSource.csv(input, TypeInformation.of(Reading)), watermarks)
  .keyBy((reading) => reading.sensor)
  .window(TumblingEventTimeWindows.of('1 h'))
  .reduce((a, b) => (b.celsius > a.celsius ? b : a))
  .executeAndCollect('Warmest readings')
  .toArray();

for (const { sensor, time, celsius } of warmest.sort((a, b) => a.time.getTime() - b.time.getTime()))
  console.log(`${time.toISOString()} ${sensor} ${celsius} °C`);
