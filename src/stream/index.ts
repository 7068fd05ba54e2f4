export { ClosureError } from '../runtime/closures/closure-error.js';
export { perWorker, type PerWorker } from '../runtime/closures/per-worker.js';
export {
  KeyedProcessFunction,
  ProcessFunction,
  ProcessWindowFunction,
  RichAsyncMapFunction,
  RichFilterFunction,
  RichFlatMapFunction,
  RichFunction,
  RichMapFunction,
  RichReduceFunction,
  RichSinkFunction,
  type AggregateFunction,
  type AsyncMapFunction,
  type Collector,
  type FilterFunction,
  type FlatMapFunction,
  type KeySelector,
  type KeyedProcessContext,
  type LongCounter,
  type MapFunction,
  type OnTimerContext,
  type ProcessContext,
  type ReduceFunction,
  type RuntimeContext,
  type SinkFunction,
  type TimeDomain,
  type TimerService,
  type WindowContext,
} from '../runtime/api/functions.js';
export { CheckpointError, JobCancelledError, JobError } from '../runtime/api/job-error.js';
export type { JobStatus } from '../runtime/job/job.js';
export { OutputTag } from '../runtime/api/output-tag.js';
export type { Sink, SinkContext, SinkWriter } from '../runtime/api/sink.js';
export type { SideRecord, Source, SourceBatch, SourceContext, SplitHints } from '../runtime/api/source.js';
export {
  ListStateDescriptor,
  MapStateDescriptor,
  ValueStateDescriptor,
  type ListState,
  type MapState,
  type ValueState,
} from '../runtime/api/state-descriptors.js';
export { WatermarkStrategy, type TimestampAssigner } from '../runtime/api/watermark-strategy.js';
export {
  EventTimeSessionWindows,
  ProcessingTimeSessionWindows,
  SlidingEventTimeWindows,
  SlidingProcessingTimeWindows,
  TimeWindow,
  TumblingEventTimeWindows,
  TumblingProcessingTimeWindows,
  type FixedWindows,
  type GapWindows,
  type SessionWindows,
  type SlidingWindows,
  type TumblingWindows,
  type WindowAssigner,
} from '../runtime/api/window-assigners.js';
export {
  DataStream,
  KeyedStream,
  SingleOutputStreamOperator,
  type AsyncMapOptions,
  type Related,
} from './data-stream.js';
export { AsyncDataStream } from './async-data-stream.js';
export { DataStreamSink } from './data-stream-sink.js';
export { StreamExecutionEnvironment, type ExecuteOptions, type IterableOptions } from './environment.js';
export { JobClient } from './job-client.js';
export { JobExecutionResult, type Exchange } from './job-execution-result.js';
export { ResultIterator } from './result-iterator.js';
export { WindowedStream, type WindowFunction } from './windowed-stream.js';
