export { AsyncDataStream } from './async-data-stream.js';
export { defaultParallelism } from './build-graph.js';
export { ConnectedStreams, type KeyOf } from './connected-streams.js';
export { DataStreamSink } from './data-stream-sink.js';
export {
  type AsyncMapOptions,
  DataStream,
  KeyedStream,
  type Related,
  SingleOutputStreamOperator,
} from './data-stream.js';
export { type ExecuteOptions, type IterableOptions, StreamExecutionEnvironment } from './environment.js';
export type { FieldAt, FieldPath } from './fields.js';
export { cancellationOf, JobClient } from './job-client.js';
export { type Exchange, JobExecutionResult } from './job-execution-result.js';
export { hasWebView, jobHooks } from './job-hooks.js';
export type {
  CoGroupedWindows,
  IntervalJoin,
  IntervalJoined,
  JoinedWindows,
  PairedStreams,
  PairedWindows,
} from './joins.js';
export type { LateData, LateJoinData } from './late-data.js';
export { ResultIterator } from './result-iterator.js';
export { WindowedStream, type WindowFunction } from './windowed-stream.js';
export { checkSavepoint } from './executors.js';
