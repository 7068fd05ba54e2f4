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

export interface OperatorProgram {
  readonly spec: OperatorSpec;
  readonly inputType: TypeInformation<unknown>;
  readonly outputType: TypeInformation<unknown>;
  /** The types of the side outputs that something reads, by tag id. */
  readonly sideTypes: ReadonlyMap<string, TypeInformation<unknown>>;
  /** Present when the input is keyed. */
  readonly key: KeySpec | undefined;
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
  | WindowSpec;

/** Stands in, on workers, for a source that is read on the caller's thread. */
export type CallerSource = Pick<Source<unknown>, 'bounded' | 'replayable'> & { readonly read?: undefined };

export interface AsyncMapSpec {
  readonly kind: 'asyncMap';
  readonly fn: UserFunction;
  readonly concurrency: number;
  readonly timeout: number | undefined;
  readonly ordered: boolean;
}

export interface WindowSpec {
  readonly kind: 'window';
  readonly assigner: WindowAssigner;
  /** At most one of these two folds records as they come; otherwise the window keeps them all. */
  readonly reduce?: UserFunction;
  readonly aggregate?: AggregateFunction<unknown, unknown, unknown>;
  /** The type of what the window holds, where that is not its input. */
  readonly accumulatorType?: TypeInformation<unknown>;
  /** Sees a window's contents when it fires. */
  readonly fn?: UserFunction;
  readonly allowedLateness: number;
  readonly lateRecords: 'fail' | 'drop' | { readonly sideOutput: string };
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
      return [spec.reduce, spec.aggregate, spec.fn].filter((code) => code !== undefined);
    case 'pass':
      return [];
    default:
      return [spec.fn];
  }
}

export function typeOf(program: Program, { operator, sideOutput }: Outlet): TypeInformation<unknown> {
  const { outputType, sideTypes } = program.operators[operator];
  return (sideOutput === undefined ? undefined : sideTypes.get(sideOutput)) ?? outputType;
}

export function isBatch({ program }: { readonly program: Program }): boolean {
  return program.config.getExecutionMode() === 'BATCH';
}
