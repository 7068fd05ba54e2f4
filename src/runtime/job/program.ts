import type { Configuration, ExecutionConfig } from '../../config/index.js';
import type { TypeInformation } from '../../types/index.js';
import type { AggregateFunction } from '../api/functions.js';
import type { Sink } from '../api/sink.js';
import type { Source } from '../api/source.js';
import type { WatermarkStrategy } from '../api/watermark-strategy.js';
import type { WindowAssigner } from '../api/window-assigners.js';
import type { Outlet } from './graph.js';

/** Everything that a worker needs besides the graph: the user's functions, types and configuration. */
export interface Program {
  readonly config: ExecutionConfig;
  readonly workerSetup: readonly (() => unknown)[];
  /** By operator id. */
  readonly operators: readonly OperatorProgram[];
}

export interface OperatorInput {
  readonly inputType: TypeInformation<unknown>;
  /** Present when the input is keyed. */
  readonly key: KeySpec | undefined;
}

export interface OperatorProgram extends OperatorInput {
  readonly spec: OperatorSpec;
  /** Present when the operator has two inputs. Either both are keyed, or neither is. */
  readonly second?: OperatorInput;
  readonly outputType: TypeInformation<unknown>;
  /** The types of the side outputs that something reads, by tag id. */
  readonly sideTypes: ReadonlyMap<string, TypeInformation<unknown>>;
  /** From `withParameters`. */
  readonly parameters: Configuration | undefined;
}

export interface KeySpec {
  readonly selector: UserFunction;
  readonly type: TypeInformation<unknown> | undefined;
}

/** A plain function, or an object with the method that the operator calls. */
export type UserFunction = object;

export type OperatorSpec =
  | { readonly kind: 'source'; readonly source: Source<unknown> | CallerSource }
  | { readonly kind: 'map' | 'filter' | 'flatMap' | 'process' | 'reduce'; readonly fn: UserFunction }
  | { readonly kind: 'timestamps'; readonly strategy: WatermarkStrategy<unknown> }
  | { readonly kind: 'sink'; readonly sink: Sink<unknown> }
  | { readonly kind: 'sinkFunction'; readonly fn: UserFunction }
  | { readonly kind: 'pass' }
  | AsyncMapSpec
  | WindowSpec
  | CountWindowSpec
  | IntervalJoinSpec;

/** Stands in, on workers, for a source that is read on the caller's thread. */
export type CallerSource = Pick<Source<unknown>, 'bounded' | 'replayable'> & { readonly read?: undefined };

export interface AsyncMapSpec {
  readonly kind: 'asyncMap';
  readonly fn: UserFunction;
  readonly concurrency: number;
  readonly timeout: number | undefined;
  readonly ordered: boolean;
}

export interface WindowFunctions {
  /** At most one of these two folds records as they come; otherwise the window keeps them all. */
  readonly reduce?: UserFunction;
  readonly aggregate?: AggregateFunction<unknown, unknown, unknown>;
  /** The type of what the window holds, where that is not its input. */
  readonly accumulatorType?: TypeInformation<unknown>;
  /** Sees a window's contents when it fires. */
  readonly fn?: UserFunction;
  /** With two inputs: the method of `fn`, which gets each pair, or both groups. */
  readonly pairing?: 'join' | 'coGroup';
}

export type LatePolicy = 'fail' | 'drop' | { readonly sideOutput: string };

export interface LatePolicies {
  readonly lateRecords: LatePolicy;
  readonly secondLateRecords: LatePolicy;
}

export interface WindowSpec extends WindowFunctions, LatePolicies {
  readonly kind: 'window';
  readonly assigner: WindowAssigner;
  readonly allowedLateness: number;
}

/**
 * At the input's end, the records of an unfilled window follow the late policy. Under the policy `fail`, the window
 * fires instead.
 */
export interface CountWindowSpec extends WindowFunctions, LatePolicies {
  readonly kind: 'countWindow';
  readonly size: number;
  readonly slide: number;
}

export interface IntervalJoinSpec extends LatePolicies {
  readonly kind: 'intervalJoin';
  readonly fn: UserFunction;
  /** The least and the most by which a right record's time exceeds a left one's, both included. */
  readonly lowerBound: number;
  readonly upperBound: number;
}

/** The functions and objects in a spec that come from the user. */
export function userCodeOf(spec: OperatorSpec): object[] {
  switch (spec.kind) {
    case 'source':
      return [spec.source];
    case 'sink':
      return [spec.sink];
    case 'timestamps':
      return [spec.strategy.timestampAssigner].filter((code) => code !== undefined);
    case 'window':
    case 'countWindow':
      return [spec.reduce, spec.aggregate, spec.fn].filter((code) => code !== undefined);
    case 'pass':
      return [];
    default:
      return [spec.fn];
  }
}

export function inputsOf(operator: OperatorProgram): OperatorInput[] {
  return operator.second === undefined ? [operator] : [operator, operator.second];
}

export function selectorsOf(operator: OperatorProgram): UserFunction[] {
  return inputsOf(operator).flatMap(({ key }) => key?.selector ?? []);
}

export function typeOf(program: Program, { operator, sideOutput }: Outlet): TypeInformation<unknown> {
  const { outputType, sideTypes } = program.operators[operator];
  return (sideOutput === undefined ? undefined : sideTypes.get(sideOutput)) ?? outputType;
}

export function isBatch({ program }: { readonly program: Program }): boolean {
  return program.config.getExecutionMode() === 'BATCH';
}
