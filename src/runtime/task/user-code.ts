// Calls into the user's functions. The functions handed to `monomorphic` use only their parameters.
import { describeValue } from '../../../serializers/core/index.js';
import type { Collector, ProcessContext } from '../api/functions.js';
import { JobError } from '../api/job-error.js';
import type { UserFunction } from '../job/program.js';
import { monomorphic } from './monomorphic.js';
import type { Emit, OperatorContext } from './operator.js';

export type Callable = (...parameters: unknown[]) => unknown;

/** The function itself, or the object's method. */
export function callable(fn: UserFunction, method: string): Callable {
  return typeof fn === 'function' ? (fn as Callable) : (fn as Record<string, Callable>)[method].bind(fn);
}

export function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}

/** As `callable`, for a function that must not return a promise. */
export function synchronous(
  { node }: OperatorContext,
  fn: UserFunction,
  method: string,
  { needsResult = false } = {},
): Callable {
  const refuse = (result: PromiseLike<unknown> | undefined): never => {
    if (result === undefined)
      throw new JobError(`The ${method} function of "${node.name}" returned nothing. Return its result.`);
    // Its rejection would otherwise be reported in place of this error.
    result.then(undefined, () => {});
    throw new JobError(
      `The ${method} function of "${node.name}" returned a promise, where a value was expected. ` +
        'Make it synchronous, and wait for I/O in mapAsync() or a sink.',
    );
  };
  return monomorphic(checking)(callable(fn, method), needsResult, refuse);
}

function checking(
  call: Callable,
  needsResult: boolean,
  refuse: (result: PromiseLike<unknown> | undefined) => never,
): Callable {
  return (...parameters) => {
    const result = call(...parameters) as PromiseLike<unknown> | undefined;
    if (result === undefined ? needsResult : typeof result?.then === 'function') refuse(result);
    return result;
  };
}

/** A collector that works only while its operator says so. A record emitted later would belong to no checkpoint. */
export interface ScopedCollector extends Collector<unknown> {
  isOpen: boolean;
  wasUsed: boolean;
  wasSideOutputUsed: boolean;
}

export function createCollector(emit: Emit): ScopedCollector {
  return monomorphic(scoping)(emit, refuseStrayRecord);
}

function scoping(emit: Emit, refuse: () => never): ScopedCollector {
  const collector: ScopedCollector = {
    isOpen: false,
    wasUsed: false,
    wasSideOutputUsed: false,
    collect(value) {
      if (!collector.isOpen) refuse();
      collector.wasUsed = true;
      emit(value);
    },
  };
  return collector;
}

/** Emits the records that are not in an array. */
export type Spread = (records: Iterable<unknown>) => void;

/**
 * Returns the function that opens the collector for `call`, which it is to be passed, and emits what that returns. A
 * collection from a function that also collects may be there by accident, and is refused. So is one that grows, as
 * from `seen.add(x)`.
 */
export function collecting(
  { node, emit }: OperatorContext,
  call: Callable,
  out: ScopedCollector,
  spread: Spread = (records) => {
    for (const record of records) emit(record);
  },
): (...parameters: unknown[]) => void {
  const refuse = (result: unknown, accident?: string): never => {
    throw accident
      ? new JobError(`The function of "${node.name}" ${accident} to return nothing, put its body in braces.`)
      : notRecords(node.name, result);
  };
  return monomorphic(emittingResults)(call, out, emit, spread, refuse);
}

export function notRecords(operatorName: string, result: unknown): JobError {
  return new JobError(
    `The function of "${operatorName}" returned ${describeValue(result)}. ` +
      'Return an array or another iterable of records, or hand them to the collector and return nothing.',
  );
}

function emittingResults(
  call: Callable,
  out: ScopedCollector,
  emit: Emit,
  spread: Spread,
  refuse: (result: unknown, accident?: string) => never,
): (...parameters: unknown[]) => void {
  const mixed = 'both returns records and hands them to its collector. Do only one:';
  const growing = 'returns the same Set or Map again, with more in it. To emit it all, return a copy;';
  const sizes = new WeakMap<object, number>();
  let hasCollected = false;
  let hasReturned = false;
  const emitAll = (result: unknown): void => {
    if (Array.isArray(result)) {
      // As from `items.map((item) => out.collect(item))`.
      const isEcho = (out.wasUsed || out.wasSideOutputUsed) && result.every((item) => item === undefined);
      hasReturned ||= result.length > 0 && !isEcho;
      if (hasCollected && hasReturned) refuse(result, mixed);
      if (isEcho) return;
      for (let index = 0; index < result.length; index++) emit(result[index]);
    } else emitOther(result ?? false);
  };
  // False is what `isWanted && out.collect(value)` gives.
  const emitOther = (result: NonNullable<unknown>): void => {
    if (result !== false && (typeof result !== 'object' || !(Symbol.iterator in result))) refuse(result);
    hasReturned ||= result !== false && !('next' in result);
    if (hasCollected && hasReturned) refuse(result, mixed);
    if (result === false) return;
    if ('size' in result) {
      if ((sizes.get(result) ?? Infinity) < Number(result.size)) refuse(result, growing);
      sizes.set(result, Number(result.size));
    }
    spread(result as Iterable<unknown>);
  };
  // Kept short, so that the optimiser inlines it.
  return (...parameters) => {
    out.isOpen = true;
    out.wasUsed = out.wasSideOutputUsed = false;
    const result = call(...parameters);
    hasCollected ||= out.wasUsed;
    if (result !== undefined || hasReturned) emitAll(result);
    out.isOpen = false;
  };
}

/** How many parameters the function, or the object's method, declares. */
export function arityOf(fn: UserFunction, method: string): number {
  return callable(fn, method).length;
}

function refuseStrayRecord(): never {
  throw new JobError(
    'A function emitted a record after it had returned. Wait for I/O in mapAsync() instead.',
  );
}

/** The `output` method of a function's context. It works while `out` does, and drops what nothing reads. */
export function createSideOutput(
  { sideOutputs }: OperatorContext,
  out: ScopedCollector,
): ProcessContext['output'] {
  return (tag, value) => {
    if (!out.isOpen) refuseStrayRecord();
    out.wasSideOutputUsed = true;
    sideOutputs.get(tag.id)?.(value);
  };
}
