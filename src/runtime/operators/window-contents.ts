// What a window keeps of its records, and what it emits for them.
import type { Either } from '../../../serializers/model/index.js';
import type { TypeInformation } from '../../types/index.js';
import type { WindowContext } from '../api/functions.js';
import { TimeWindow } from '../api/window-assigners.js';
import type { UserFunction, WindowFunctions } from '../job/program.js';
import { LIST, type StateLayout, VALUE } from '../state/layouts.js';
import type { OperatorContext } from '../task/operator.js';
import {
  arityOf,
  collecting,
  createCollector,
  createSideOutput,
  type ScopedCollector,
  synchronous,
} from '../task/user-code.js';
import { inputCopiers } from './retain.js';
import { reducer } from './transforms.js';

export interface WindowContents {
  readonly layout: StateLayout;
  readonly type: TypeInformation<unknown>;
  create(value: unknown): unknown;
  add(contents: unknown, value: unknown): unknown;
  merge(earlier: unknown, later: unknown): unknown;
  /** What the window function gets, or what is emitted without one. */
  elements(contents: unknown): readonly unknown[];
}

export function contentsOf(
  context: OperatorContext,
  spec: WindowFunctions,
  recordType: TypeInformation<unknown>,
): WindowContents {
  const { aggregate } = spec;
  if (spec.reduce !== undefined) {
    const reduce = reducer(context, spec.reduce);
    return {
      layout: VALUE,
      type: recordType,
      create: (value) => value,
      add: reduce,
      merge: reduce,
      elements: (value) => [value],
    };
  }
  if (aggregate === undefined) return allRecords(recordType);
  const [createAccumulator, add, getResult] = ['createAccumulator', 'add', 'getResult'].map((method) =>
    synchronous(context, aggregate, method, { needsResult: true }),
  );
  const merge = aggregate.merge && synchronous(context, aggregate, 'merge', { needsResult: true });
  return {
    layout: VALUE,
    type: spec.accumulatorType!,
    create: (value) => add(value, createAccumulator()),
    add: (accumulator, value) => add(value, accumulator),
    merge: (earlier, later) => merge!(earlier, later),
    elements: (accumulator) => [getResult(accumulator)],
  };
}

/** Stands in a session's list for the records of one that it has absorbed, so that merging copies none. */
class MergedSession {
  constructor(readonly records: unknown[]) {}
}

export function allRecords(type: TypeInformation<unknown>): WindowContents {
  const append = (list: unknown[], item: unknown): unknown[] => (list.push(item), list);
  return {
    layout: { ...LIST, write: (list: unknown[], ...rest) => LIST.write(flatten(list), ...rest) },
    type,
    create: (value) => [value],
    add: append,
    merge: (earlier: unknown[], later: unknown[]) => append(earlier, new MergedSession(later)),
    elements: flatten,
  };
}

/** Works in place, and without recursion: sessions may have absorbed one another to any depth. */
function flatten(list: unknown[]): unknown[] {
  const first = list.findIndex((item) => item instanceof MergedSession);
  const pending = first < 0 ? [] : list.splice(first).reverse();
  while (pending.length > 0) {
    const item = pending.pop();
    if (item instanceof MergedSession) for (const record of item.records.reverse()) pending.push(record);
    else list.push(item);
  }
  return list;
}

export type EmitWindow = (key: unknown, start: number, end: number, elements: readonly unknown[]) => void;

export function windowEmitter(context: OperatorContext, { fn, pairing }: WindowFunctions): EmitWindow {
  if (fn === undefined) return (_key, _start, _end, [result]) => context.emit(result);
  const out = createCollector(context.emit);
  if (pairing !== undefined) {
    const pair =
      pairing === 'join'
        ? joiner(context, fn, out)
        : collecting(context, synchronous(context, fn, pairing), out);
    return (_key, _start, _end, elements) => pair(...groupsOf(elements as Either<unknown, unknown>[]), out);
  }
  const process = collecting(context, synchronous(context, fn, 'process'), out);
  const output = createSideOutput(context, out);
  const currentWatermark = (): number => context.store!.watermark;
  const currentProcessingTime = context.task.now;
  return (key, start, end, elements) => {
    const window = new TimeWindow(start, end);
    const windowContext: WindowContext = {
      window: () => window,
      currentProcessingTime,
      currentWatermark,
      output,
    };
    process(key, windowContext, elements, out);
  };
}

function groupsOf(records: readonly Either<unknown, unknown>[]): [unknown[], unknown[]] {
  const groups: [unknown[], unknown[]] = [[], []];
  for (const record of records) {
    if ('left' in record) groups[0].push(record.left);
    else groups[1].push(record.right);
  }
  return groups;
}

type Pairing = (lefts: unknown[], rights: unknown[], out: ScopedCollector) => void;

/** A function that declares no collector returns one record for each pair. */
function joiner(context: OperatorContext, fn: UserFunction, out: ScopedCollector): Pairing {
  const takesCollector = arityOf(fn, 'join') > 2;
  const join = synchronous(context, fn, 'join', { needsResult: !takesCollector });
  const emitPair = takesCollector
    ? collecting(context, join, out)
    : (left: unknown, right: unknown) => context.emit(join(left, right));
  const [copyLeft, copyRight] = inputCopiers(context);
  return (lefts, rights) => {
    for (const left of lefts) {
      for (const right of rights)
        emitPair(rights.length > 1 ? copyLeft(left) : left, lefts.length > 1 ? copyRight(right) : right, out);
    }
  };
}
