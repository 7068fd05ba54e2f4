export { checkFunction, checkMethods, checkText, checkType, invalidArgument } from './api/arguments.js';
export {
  type AggregateFunction,
  type AsyncMapFunction,
  type Collector,
  type FilterFunction,
  type FlatMapFunction,
  type KeyedProcessContext,
  KeyedProcessFunction,
  type KeySelector,
  type LongCounter,
  type MapFunction,
  type OnTimerContext,
  type ProcessContext,
  ProcessFunction,
  ProcessWindowFunction,
  type ReduceFunction,
  type Results,
  RichAsyncMapFunction,
  RichFilterFunction,
  RichFlatMapFunction,
  RichFunction,
  RichMapFunction,
  RichReduceFunction,
  RichSinkFunction,
  type RuntimeContext,
  type SinkFunction,
  type TimeDomain,
  type TimerService,
  type WindowContext,
} from './api/functions.js';
export {
  CheckpointError,
  isRecoverable,
  JobCancelledError,
  JobError,
  messageOf,
  type Culprit,
  nameCulprit,
} from './api/job-error.js';
export { OutputTag } from './api/output-tag.js';
export type { Sink, SinkContext, SinkWriter } from './api/sink.js';
export type {
  SideRecord,
  Source,
  SourceBatch,
  SourceContext,
  SplitDiscovery,
  SplitHints,
  SplitPosition,
} from './api/source.js';
export {
  type ListState,
  ListStateDescriptor,
  type MapState,
  MapStateDescriptor,
  type StateDescriptor,
  type ValueState,
  ValueStateDescriptor,
} from './api/state-descriptors.js';
export {
  StateTtlConfig,
  type StateTtlConfigBuilder,
  type TtlStateVisibility,
  type TtlUpdateType,
} from './api/state-ttl-config.js';
export {
  type CoFlatMapFunction,
  type CoGroupFunction,
  type CoMapFunction,
  CoProcessFunction,
  type CoProcessMethods,
  type FlatJoinFunction,
  type IntervalJoinContext,
  type JoinFunction,
  KeyedCoProcessFunction,
  ProcessJoinFunction,
  RichCoFlatMapFunction,
  RichCoMapFunction,
} from './api/two-input-functions.js';
export { type TimestampAssigner, WatermarkStrategy } from './api/watermark-strategy.js';
export {
  EventTimeSessionWindows,
  type FixedWindows,
  type GapWindows,
  ProcessingTimeSessionWindows,
  type SessionWindows,
  signedMillis,
  SlidingEventTimeWindows,
  SlidingProcessingTimeWindows,
  type SlidingWindows,
  TimeWindow,
  TumblingEventTimeWindows,
  TumblingProcessingTimeWindows,
  type TumblingWindows,
  type WindowAssigner,
} from './api/window-assigners.js';
export { CollectionSource } from './built-in/collection-source.js';
export { type Aggregation, FieldAggregator, FieldSelector, SingleKey } from './built-in/field-functions.js';
export { IterableSource } from './built-in/iterable-source.js';
export { PrintSink } from './built-in/print-sink.js';
export { SequenceSource } from './built-in/sequence-source.js';
export { fileIn, readCheckpoint } from './checkpoints/checkpoint-file.js';
export type { CheckpointStore } from './checkpoints/checkpoint-store.js';
export {
  addCounters,
  type Checkpoint,
  type Entries,
  type OperatorState,
  type StoredCheckpoint,
} from './checkpoints/checkpoint.js';
export { describeSavepoint, type OperatorContents, type SavepointContents } from './checkpoints/contents.js';
export { assertInputUnchanged, fingerprintOf, inputChanges, listChanges } from './checkpoints/manifest.js';
export { initialSourceState, unreplayableSource } from './checkpoints/recovery.js';
export { CollectedResults } from './exchange/collected-results.js';
export {
  type Barrier,
  type ChannelAddress,
  type ChannelMessage,
  type Credit,
  creditFor,
  type Failure,
  type Frame,
  nameOf,
  type RecordsFrame,
  type RestoredState,
  type Snapshot,
  type Transport,
} from './exchange/messages.js';
export { createMeters, type Meters } from './exchange/meters.js';
export { PortTransport } from './exchange/port-transport.js';
export { runFreely } from './exchange/run-freely.js';
export { Subtask } from './exchange/subtask.js';
export { prepareInline } from './inline/executor.js';
export { loadInline } from './inline/load-inline.js';
export { Scheduler } from './inline/scheduler.js';
export { encodeBatch, type EncodedBatch } from './job/caller-batches.js';
export {
  type Chain,
  consumerName,
  downstreamOf,
  type Edge,
  edgesOutOf,
  upstreamInChain,
  type JobGraph,
  type OperatorNode,
  type Outlet,
  type Partitioning,
  producerOf,
  widthOf,
} from './job/graph.js';
export {
  type CheckpointSummary,
  type Executor,
  isService,
  type Job,
  type JobOutcome,
  type JobProgress,
  type JobStatus,
  LATE_RECORDS_DROPPED,
  type OperatorReport,
  type Resumption,
  type RunningJob,
  type SavepointRequest,
  type Traffic,
} from './job/job.js';
export { type LoadedProgram, loadProgram } from './job/load-program.js';
export {
  type CountWindowSpec,
  inputsOf,
  isBatch,
  type KeySpec,
  type LatePolicies,
  type LatePolicy,
  type OperatorProgram,
  type OperatorSpec,
  typeOf,
  userCodeOf,
  type WindowFunctions,
  type WindowSpec,
} from './job/program.js';
export { endingAt } from './job/read-split.js';
export { assertHasSavepoints, noRestartWith, noSavepointWhile } from './job/refusals.js';
export type { Serializers } from './job/serializers.js';
export { type PackedJob, packJob } from './job/shipping.js';
export { Attempt } from './local/attempt.js';
export { type KeyedSchema, schemaOf, type StoredState, writeEntry } from './state/entry-codec.js';
export { matchStoredUid, type Marks, marksOf, ambiguousStateMessage } from './state/operator-matching.js';
export { defaultMaxParallelism, subtaskOfHash } from './state/key-groups.js';
export type { KeyedSnapshot } from './state/keyed-snapshot.js';
export type { KeyedStore, KeyEntry } from './state/keyed-store.js';
export { keyTypeOf } from './state/keys.js';
export { LIST, type Reader } from './state/layouts.js';
export { plainStateReader, snapshotReader } from './state/undeclared-state.js';
export { decodeUnkeyed, encodeUnkeyed } from './state/unkeyed-state.js';
export { randomId } from './support/digest.js';
export { type FailurePlace, placeOf } from './support/failure-place.js';
export { absolutePath, syncFolder } from './support/files.js';
export type { Latch } from './support/latch.js';
export { Queue } from './support/queue.js';
export { pause } from './support/waiting.js';
export { createGauges, type GAUGES, indexOf, indexOfSent } from './task/probe.js';
export { Task, type TaskHost } from './task/task.js';
export { type Assignment, ThreadHost } from './threads/thread-host.js';
