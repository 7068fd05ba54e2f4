// The job behind an OperatorHarness: the user's operators, between inputs that a test feeds and outputs that it reads.
import type { ConfigurationSource } from '../../config/index.js';
import {
  invalidArgument,
  type Job,
  type OutputTag,
  type Source,
  WatermarkStrategy,
} from '../../runtime/index.js';
import { DataStream, SingleOutputStreamOperator, StreamExecutionEnvironment } from '../../stream/index.js';
import type { TypeInformation } from '../../types/index.js';

/** A record that an operator has emitted. */
export interface StreamRecord<T> {
  /** The record. */
  readonly value: T;
  /** Its event time, if it has one. */
  readonly timestamp: number | undefined;
}

/** What a harness puts around the operator. */
export interface HarnessSetup<In, Second> {
  /** The type of the input; generic if absent. */
  readonly type?: TypeInformation<In>;
  /** The type of the second input. */
  readonly secondType?: TypeInformation<Second>;
  /** The side outputs that the test reads. */
  readonly sideOutputs?: readonly OutputTag<unknown>[];
  /** Options by Flink's keys. For other settings, the function that adds the operator has `getExecutionEnvironment()`. */
  readonly configuration?: ConfigurationSource;
}

/** Adds the operator under test, or several, and gives their output. */
export type AddOperator<In, Out, Second> = (
  input: DataStream<In>,
  second: DataStream<Second>,
) => DataStream<Out>;

/** By the id of a side output's tag; undefined for the main output. */
export type Outputs = Map<string | undefined, StreamRecord<unknown>[]>;

/** The ids of the operators that give the two inputs their event time. Their sources come just before them. */
const TIMESTAMP_OPERATOR_IDS = [1, 3];

export function harnessJob<In, Out, Second>(
  addOperator: AddOperator<In, Out, Second>,
  { type, secondType, sideOutputs = [], configuration }: HarnessSetup<In, Second>,
  outputs: Outputs,
): Job {
  const env = StreamExecutionEnvironment.createLocalEnvironment(1, configuration).configure({
    'execution.target': 'inline',
  });
  const output = addOperator(inputOf(env, 'input', type), inputOf(env, 'second input', secondType));
  if (!(output instanceof DataStream))
    throw invalidArgument('OperatorHarness.open', 'a function that returns a stream', output);
  record(output, undefined, outputs);
  for (const tag of sideOutputs)
    record((output as SingleOutputStreamOperator<Out>).getSideOutput(tag), tag.id, outputs);

  // The test sets the event time itself. These operators were needed only to mark the inputs as having timestamps.
  const job = env.plan();
  const operators = job.graph.operators.map((node) =>
    TIMESTAMP_OPERATOR_IDS.includes(node.id) ? { ...node, kind: 'pass' as const } : node,
  );
  const programs = job.program.operators.map((program, id) =>
    TIMESTAMP_OPERATOR_IDS.includes(id) ? { ...program, spec: { kind: 'pass' as const } } : program,
  );
  return { ...job, graph: { ...job.graph, operators }, program: { ...job.program, operators: programs } };
}

function inputOf<T>(
  env: StreamExecutionEnvironment,
  name: string,
  type: TypeInformation<T> | undefined,
): DataStream<T> {
  const silent: Source<T> = {
    name,
    type,
    bounded: false,
    createSplits: () => [null],
    read: () => ({ [Symbol.asyncIterator]: () => ({ next: () => new Promise(() => {}) }) }),
  };
  return env.fromSource(silent).uid(name).assignTimestampsAndWatermarks(WatermarkStrategy.noWatermarks());
}

function record<T>(stream: DataStream<T>, id: string | undefined, outputs: Outputs): void {
  const records: StreamRecord<unknown>[] = [];
  outputs.set(id, records);
  stream
    .process((value, context) => void records.push({ value, timestamp: context.timestamp() ?? undefined }))
    .name('output')
    .uid(`output ${id ?? ''}`);
}
