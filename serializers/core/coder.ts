import { deferred, madeBy, withOrigin } from './codegen/origin.js';
import type { DataInput } from './io/data-input.js';
import type { DataOutput } from './io/data-output.js';
import { coderOnFirstCall, functionOnFirstCall } from './first-call.js';

/** What a family of serializers implements for one type. */
export interface Coder {
  write(value: unknown, output: DataOutput): void;
  /** `reuse` is an instance that the coder may overwrite and return. */
  read(input: DataInput, reuse?: unknown): unknown;
  /** `depth` counts the recursive levels above the value. */
  copy(value: unknown, depth: number): unknown;
}

/** A function that makes each method of a coder. */
export type CoderBuilders = { readonly [Name in keyof Coder]: () => Coder[Name] };

/**
 * Builds each function on its first call. Types can then refer to each other before either is compiled, and a
 * thread that only reads never compiles a writer.
 */
export function lazyCoder(build: CoderBuilders): Coder {
  return madeBy(coderOnFirstCall, {
    write: deferred(build.write),
    read: deferred(build.read),
    copy: deferred(build.copy),
  });
}

/** As `lazyCoder`, for one function of up to three parameters. */
export function lazyFunction<Target extends (first: never, second: never, third: never) => unknown>(
  build: () => Target,
): Target {
  return madeBy(functionOnFirstCall<Target>, deferred(build));
}

/** Returns a stand-in for the coder, for which `drey compile` writes only this one method. */
export function onlyMethod(coder: Coder, key: keyof Coder): Coder {
  const standIn: Coder = {
    write: (value, output) => coder.write(value, output),
    read: (input, reuse) => coder.read(input, reuse),
    copy: (value, depth) => coder.copy(value, depth),
  };
  return withOrigin(standIn, { kind: 'method', coder, key });
}
