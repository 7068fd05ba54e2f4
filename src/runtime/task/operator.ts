import type { TypeInformation } from '../../types/index.js';
import type { TimeDomain } from '../api/functions.js';
import type { Predecessor } from '../checkpoints/checkpoint.js';
import type { OperatorNode } from '../job/graph.js';
import type { OperatorReport } from '../job/job.js';
import type { OperatorProgram } from '../job/program.js';
import type { KeyedStore } from '../state/keyed-store.js';
import type { KeyKinds } from './key-kinds.js';
import type { Task } from './task.js';

export type Emit = (value: unknown) => void;

/** The timestamp of results that are emitted at the end of the input: the last moment that a `Date` can hold. */
export const END_OF_TIME = 8.64e15;

/** Event time at one place in a chain. Records are passed alone, and whoever needs their time reads it here. */
export class StreamTime {
  /** Of the record at hand; NaN in a stream without timestamps. */
  timestamp = NaN;
  watermark = -Infinity;
  /** Whether consumers should stop waiting for this stream's watermark. */
  idle = false;
}

/** One subtask of one operator. The task calls the methods in this order, leaving out what does not apply. */
export interface Operator {
  /** Takes over what every earlier subtask returned from `snapshot`, by subtask index. */
  restore?(states: readonly unknown[]): void;
  /** Discards the output that earlier jobs wrote and did not commit. */
  discardUncommitted?(predecessors: readonly Predecessor[]): Promise<void>;
  /** Runs once every task has restored its state: the place for effects on the outside world. */
  start?(): void | Promise<void>;
  readonly process: Emit;
  /** Takes the records of the second input, if there are two. */
  readonly processSecond?: Emit;
  /** Whether timers that set further timers are sure to come to an end. */
  readonly hasFiniteTimers?: boolean;
  /** Runs with the timer's key selected. */
  onTimer?(time: number, domain: TimeDomain): void;
  /** Emits what is left when the input has ended, after the last timer. */
  finish?(): void;
  /** Brings the output's watermark up to date. */
  propagate?(): void;
  /** Gives plain data, or undefined for nothing. */
  snapshot?(checkpointId: number): unknown;
  commit?(checkpointId: number): Promise<void>;
  /** Called at any time after `start`, while the job is watched. */
  report?(): Omit<OperatorReport, 'operator' | 'keys'>;
  close?(): void | Promise<void>;
}

export interface OperatorContext {
  readonly task: Task;
  readonly node: OperatorNode;
  readonly program: OperatorProgram;
  readonly inputTime: StreamTime;
  /** The same object as `inputTime`, unless the operator changes time or the order of records. */
  readonly outputTime: StreamTime;
  readonly emit: Emit;
  /** The side outputs that something reads, by tag id. */
  readonly sideOutputs: ReadonlyMap<string, Emit>;
  /** Present when the input is keyed. */
  readonly store: KeyedStore | undefined;
  /** Present when two inputs have keys without a type. */
  readonly keyKinds: KeyKinds | undefined;
  /** One, or two. */
  readonly inputs: readonly InputContext[];
}

export interface InputContext {
  readonly index: number;
  /** Follows the name of the user's method: `map`, or `map1` and `map2`. */
  readonly suffix: string;
  readonly type: TypeInformation<unknown>;
  /** Present when the input is keyed. */
  readonly keyOf: KeyOf | undefined;
}

export type KeyOf = (value: unknown) => unknown;

export function forEachInput(
  { inputs }: OperatorContext,
  create: (input: InputContext) => Emit,
): Pick<Operator, 'process' | 'processSecond'> {
  const [process, processSecond] = inputs.map(create);
  return { process, processSecond };
}
