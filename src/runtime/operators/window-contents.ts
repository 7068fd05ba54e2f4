import type { TypeInformation } from '../../types/index.js';
import type { WindowSpec } from '../job/program.js';
import { LIST, VALUE, type StateLayout } from '../state/layouts.js';
import type { OperatorContext } from '../task/operator.js';
import { synchronous } from '../task/user-code.js';
import { reducer } from './transforms.js';

/** What a window keeps of its records. */
export interface WindowContents {
  readonly layout: StateLayout;
  readonly type: TypeInformation<unknown>;
  create(value: unknown): unknown;
  add(contents: unknown, value: unknown): unknown;
  merge(earlier: unknown, later: unknown): unknown;
  /** What the window function gets, or what is emitted without one. */
  elements(contents: unknown): readonly unknown[];
}

export function contentsOf(context: OperatorContext, spec: WindowSpec): WindowContents {
  const type = spec.accumulatorType ?? context.program.inputType;
  const { aggregate } = spec;
  if (spec.reduce !== undefined) {
    const reduce = reducer(context, spec.reduce);
    return {
      layout: VALUE,
      type,
      create: (value) => value,
      add: reduce,
      merge: reduce,
      elements: (value) => [value],
    };
  }
  if (aggregate !== undefined) {
    const [createAccumulator, add, getResult] = ['createAccumulator', 'add', 'getResult'].map((method) =>
      synchronous(context, aggregate, method, { needsResult: true }),
    );
    const merge = aggregate.merge && synchronous(context, aggregate, 'merge', { needsResult: true });
    return {
      layout: VALUE,
      type,
      create: (value) => add(value, createAccumulator()),
      add: (accumulator, value) => add(value, accumulator),
      merge: (earlier, later) => merge!(earlier, later),
      elements: (accumulator) => [getResult(accumulator)],
    };
  }
  return {
    layout: LIST,
    type,
    create: (value) => [value],
    add(list: unknown[], value) {
      list.push(value);
      return list;
    },
    merge(earlier: unknown[], later: unknown[]) {
      for (const value of later) earlier.push(value);
      return earlier;
    },
    elements: (list: unknown[]) => list,
  };
}
